-- Work after a commit. A job is written in the transaction that causes it, and deleted in the one that records it.
CREATE TABLE taskgate.jobs (
    id uuid PRIMARY KEY,
    kind text NOT NULL,
    task_id uuid NOT NULL REFERENCES taskgate.tasks ON DELETE CASCADE,
    destination text NOT NULL,
    payload jsonb NOT NULL,
    status text NOT NULL DEFAULT 'pending',  -- or 'failed'
    attempts integer NOT NULL DEFAULT 0,
    run_at timestamptz NOT NULL DEFAULT now(),  -- while it runs, the end of its lease
    lease_token uuid,
    error text,
    holds_until timestamptz,  -- its task is not claimable before this, unless the job ends
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX jobs_due ON taskgate.jobs (destination, run_at) WHERE status = 'pending';
CREATE INDEX jobs_by_task ON taskgate.jobs (task_id);

ALTER TABLE taskgate.tasks ADD held_until timestamptz;

ALTER TABLE taskgate.deliveries ADD sender_delivery_id text;
CREATE INDEX deliveries_by_sender_id ON taskgate.deliveries (sender_delivery_id) WHERE sender_delivery_id IS NOT NULL;

-- Requests that were turned away, and (with no status) trouble of a source's own listener.
CREATE TABLE taskgate.refusals (
    source_name text NOT NULL,
    reason text NOT NULL,
    status integer,
    count bigint NOT NULL,
    last_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (source_name, reason)
);

-- Work that one node does at a time. A row with an expiry, since PgBouncer cannot keep a session's lock.
CREATE TABLE taskgate.turns (
    name text PRIMARY KEY,
    holder uuid NOT NULL,
    expires_at timestamptz NOT NULL
);
