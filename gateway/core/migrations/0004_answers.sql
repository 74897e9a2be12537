ALTER TABLE taskgate.tasks
    ADD destination jsonb,  -- where its result's reply goes, fixed at submit
    ADD busy_until timestamptz,  -- the end of its latest lease, past or future
    ADD wakes integer NOT NULL DEFAULT 0,
    ADD next_wake_at timestamptz;

CREATE INDEX tasks_by_activity ON taskgate.tasks (worker, busy_until) WHERE busy_until IS NOT NULL;
CREATE INDEX tasks_to_watch ON taskgate.tasks (worker, claimable_at)
    WHERE status IN ('QUEUED', 'ASSIGNED') AND NOT needs_attention;
CREATE INDEX tasks_noticed ON taskgate.tasks (worker) WHERE needs_attention OR wakes > 0;
CREATE INDEX tasks_cooling ON taskgate.tasks (worker, next_wake_at) WHERE next_wake_at IS NOT NULL;

CREATE TABLE taskgate.stalls (
    worker text NOT NULL,
    began_at timestamptz NOT NULL,
    ended_at timestamptz  -- by a claim, and by nothing else
);
CREATE UNIQUE INDEX stalls_open ON taskgate.stalls (worker) WHERE ended_at IS NULL;

-- A row for each recipient of a reply: to find the task of a bounce, and to limit automatic replies.
CREATE TABLE taskgate.replies (
    key bytea NOT NULL,
    recipient bytea NOT NULL,
    task_id uuid NOT NULL REFERENCES taskgate.tasks ON DELETE CASCADE,
    automatic boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (key, recipient)
);
CREATE INDEX replies_by_recipient ON taskgate.replies (recipient, created_at) WHERE automatic;
CREATE INDEX replies_by_task ON taskgate.replies (task_id);
