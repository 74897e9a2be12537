ALTER TABLE taskgate.tasks
    ADD submitted_with uuid,  -- the lease that gave the result, so that repeating the submit is harmless
    ADD effect_started boolean NOT NULL DEFAULT false;

CREATE INDEX tasks_to_claim ON taskgate.tasks (worker, priority DESC, id) WHERE status IN ('QUEUED', 'ASSIGNED');
CREATE INDEX tasks_by_lease ON taskgate.tasks (lease_expires_at) WHERE lease_expires_at IS NOT NULL;
CREATE INDEX tasks_by_deadline ON taskgate.tasks (deadline_at)
    WHERE deadline_at IS NOT NULL AND NOT effect_started
      AND taskgate.phase(status) IN ('queued', 'processing', 'finalizing');

-- Null once erased. The row stays, so that a sender's catch-up does not fetch the delivery again.
ALTER TABLE taskgate.deliveries ALTER raw DROP NOT NULL;

CREATE TABLE taskgate.keys (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    role text NOT NULL,
    worker text,
    hash bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
