CREATE TYPE taskgate.priority AS ENUM ('low', 'normal', 'high', 'urgent');

CREATE FUNCTION taskgate.phase(status text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN status IN ('CREATED', 'QUEUED', 'ASSIGNED') THEN 'queued'
        WHEN status IN ('PROCESSING', 'IN_PROGRESS', 'BLOCKED', 'WAITING') THEN 'processing'
        WHEN status IN ('PENDING_APPROVAL', 'IN_REVIEW', 'APPROVED') THEN 'finalizing'
        WHEN status IN ('EXECUTED', 'COMPLETED') THEN 'completed'
        WHEN status IN ('CANCELLED', 'REJECTED') THEN 'cancelled'
        WHEN status = 'FAILED' THEN 'failed'
        WHEN status = 'TIMED_OUT' THEN 'timed_out'
    END
$$;

CREATE TABLE taskgate.tasks (
    id uuid PRIMARY KEY,
    -- The id of the conversation's first task. Subtasks share their root's, so one lock covers a whole tree.
    conversation_id uuid NOT NULL,
    parent_id uuid REFERENCES taskgate.tasks ON DELETE CASCADE,
    follows_id uuid REFERENCES taskgate.tasks ON DELETE SET NULL,
    depth integer NOT NULL,
    source text NOT NULL,
    source_name text NOT NULL,
    external_id text,
    subject text NOT NULL,
    body text NOT NULL,
    unquoted text,  -- null where it equals the body
    priority taskgate.priority NOT NULL,
    author jsonb NOT NULL,
    trusted boolean NOT NULL,  -- all outside input on this one task is
    url text,
    labels jsonb NOT NULL,
    metadata jsonb NOT NULL,
    origin jsonb NOT NULL,  -- the adapter's own note of where to answer
    created_by text,  -- an API key's id

    status text NOT NULL,
    worker text,
    flow text,  -- the worker's when it was assigned, so that a config change strands nothing
    assigned_by_hand boolean NOT NULL,  -- rules then leave the worker alone
    result jsonb,
    error jsonb,
    needs_attention boolean NOT NULL DEFAULT false,

    last_seq integer NOT NULL DEFAULT 1,
    seen_seq integer NOT NULL DEFAULT 0,  -- the last update that a worker is known to have seen
    attempts integer NOT NULL DEFAULT 0,
    lease_token uuid,
    lease_expires_at timestamptz,

    claimable_at timestamptz NOT NULL DEFAULT now(),
    first_run_at timestamptz,
    last_run_at timestamptz,
    timeout_seconds double precision,
    deadline_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX tasks_by_conversation ON taskgate.tasks (conversation_id);
CREATE INDEX tasks_by_parent ON taskgate.tasks (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX tasks_by_follows ON taskgate.tasks (follows_id) WHERE follows_id IS NOT NULL;
CREATE INDEX tasks_by_status ON taskgate.tasks (status, id);
-- A hash index, because a B-tree refuses a very long id.
CREATE INDEX tasks_by_external_id ON taskgate.tasks USING hash (external_id);

CREATE TABLE taskgate.updates (
    task_id uuid NOT NULL REFERENCES taskgate.tasks ON DELETE CASCADE,
    seq integer NOT NULL,
    kind text NOT NULL,
    body text NOT NULL,
    unquoted text,
    author jsonb NOT NULL,
    status text,
    external_id text,
    metadata jsonb NOT NULL DEFAULT '{}',
    origin jsonb,
    delivery_id uuid,
    may_open boolean NOT NULL DEFAULT false,  -- if no worker sees it, it opens a follow-up
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (task_id, seq)
);

CREATE TABLE taskgate.blobs (
    sha256 text PRIMARY KEY,
    content bytea NOT NULL
);
-- Most files are compressed already, and trying again halves the rate of intake.
ALTER TABLE taskgate.blobs ALTER content SET STORAGE EXTERNAL;

CREATE TABLE taskgate.attachments (
    id uuid PRIMARY KEY,
    task_id uuid NOT NULL REFERENCES taskgate.tasks ON DELETE CASCADE,
    seq integer NOT NULL,  -- the update that brought it; 0 for the task's own
    filename text NOT NULL,
    content_type text NOT NULL,
    size bigint,
    sha256 text REFERENCES taskgate.blobs,
    status text NOT NULL,
    url text,
    error text
);
CREATE INDEX attachments_by_task ON taskgate.attachments (task_id, seq);
CREATE INDEX attachments_by_blob ON taskgate.attachments (sha256);

CREATE TABLE taskgate.dedupe_keys (
    key bytea PRIMARY KEY,
    task_id uuid NOT NULL,  -- no foreign key: a key outlives the erasure of its task
    fingerprint bytea,  -- of the request, for an Idempotency-Key
    expires_at timestamptz
);
CREATE INDEX dedupe_keys_by_task ON taskgate.dedupe_keys (task_id);

-- A key can name several conversations: a stranger who quotes a Message-ID gets one of their own.
CREATE TABLE taskgate.conversation_keys (
    key bytea NOT NULL,
    conversation_id uuid NOT NULL,
    PRIMARY KEY (key, conversation_id)
);
CREATE INDEX conversation_keys_by_conversation ON taskgate.conversation_keys (conversation_id);

CREATE TABLE taskgate.conversation_members (
    conversation_id uuid NOT NULL,
    member bytea NOT NULL,
    PRIMARY KEY (conversation_id, member)
);

CREATE TABLE taskgate.deliveries (
    id uuid PRIMARY KEY,
    source_name text NOT NULL,
    outcome text NOT NULL,
    reason text,
    task_ids uuid[] NOT NULL,
    received_at timestamptz NOT NULL DEFAULT now(),
    sender text NOT NULL,
    subject text NOT NULL,
    external_id text,
    size integer NOT NULL,
    headers jsonb NOT NULL,
    envelope jsonb,
    replay_of uuid,
    raw bytea NOT NULL
);
ALTER TABLE taskgate.deliveries ALTER raw SET STORAGE EXTERNAL;
CREATE INDEX deliveries_by_outcome ON taskgate.deliveries (source_name, outcome, id);
CREATE INDEX deliveries_by_replay ON taskgate.deliveries (replay_of) WHERE replay_of IS NOT NULL;

CREATE FUNCTION taskgate.attachments_of(task uuid, update_seq integer) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_agg(to_jsonb(a) - 'task_id' - 'seq' ORDER BY a.id), '[]')
    FROM taskgate.attachments a WHERE a.task_id = task AND a.seq = update_seq
$$;

-- The two views are public and stable. A later release may add columns to them, and changes none.
CREATE VIEW taskgate.tasks_v1 AS
SELECT id, subject, body, source, source_name, external_id, priority::text AS priority,
       taskgate.attachments_of(id, 0) AS attachments, author, url, labels, metadata,
       status, taskgate.phase(status) AS phase, worker, parent_id, follows_id, result, error, attempts,
       last_run_at, deadline_at, needs_attention, created_at, updated_at, coalesce(unquoted, body) AS unquoted
FROM taskgate.tasks;

CREATE VIEW taskgate.attachments_v1 AS
SELECT a.id, a.task_id, nullif(a.seq, 0) AS update_seq, a.filename, a.content_type, a.size, a.sha256,
       a.status, a.url, a.error, b.content
FROM taskgate.attachments a LEFT JOIN taskgate.blobs b USING (sha256);

CREATE VIEW taskgate.history AS
SELECT task_id, seq, kind, body, coalesce(unquoted, body) AS unquoted, author,
       taskgate.attachments_of(task_id, seq) AS attachments, created_at, status, metadata
FROM taskgate.updates;
