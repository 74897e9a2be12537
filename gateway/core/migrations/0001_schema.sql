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

-- Why a task needs a person, most pressing first; null if it does not. A failed subtask is its parent's business.
CREATE FUNCTION taskgate.need(status text, needs_attention boolean, parent_id uuid) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN status IN ('PENDING_APPROVAL', 'IN_REVIEW') THEN 1
        WHEN status = 'BLOCKED' THEN 2
        WHEN status IN ('FAILED', 'TIMED_OUT') AND parent_id IS NULL THEN 3
        WHEN needs_attention THEN 4
        WHEN status = 'CREATED' THEN 5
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
    submitted_with uuid,  -- the lease that gave the result, so that repeating the submit is harmless
    destination jsonb,  -- where the result's reply goes, fixed at submit
    effect_started boolean NOT NULL DEFAULT false,
    error jsonb,

    needs_attention boolean NOT NULL DEFAULT false,
    wakes integer NOT NULL DEFAULT 0,
    next_wake_at timestamptz,

    last_seq integer NOT NULL DEFAULT 1,
    seen_seq integer NOT NULL DEFAULT 0,  -- the last update that a worker is known to have seen
    attempts integer NOT NULL DEFAULT 0,
    lease_token uuid,
    lease_expires_at timestamptz,
    busy_until timestamptz,  -- the end of its latest lease, past or future

    claimable_at timestamptz NOT NULL DEFAULT now(),
    held_until timestamptz,  -- while its files are being fetched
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
CREATE INDEX tasks_to_claim ON taskgate.tasks (worker, priority DESC, id) WHERE status IN ('QUEUED', 'ASSIGNED');
CREATE INDEX tasks_by_lease ON taskgate.tasks (lease_expires_at) WHERE lease_expires_at IS NOT NULL;
CREATE INDEX tasks_by_deadline ON taskgate.tasks (deadline_at)
    WHERE deadline_at IS NOT NULL AND NOT effect_started
      AND taskgate.phase(status) IN ('queued', 'processing', 'finalizing');
CREATE INDEX tasks_by_activity ON taskgate.tasks (worker, busy_until) WHERE busy_until IS NOT NULL;
CREATE INDEX tasks_to_watch ON taskgate.tasks (worker, claimable_at)
    WHERE status IN ('QUEUED', 'ASSIGNED') AND NOT needs_attention;
CREATE INDEX tasks_noticed ON taskgate.tasks (worker) WHERE needs_attention OR wakes > 0;
CREATE INDEX tasks_cooling ON taskgate.tasks (worker, next_wake_at) WHERE next_wake_at IS NOT NULL;
CREATE INDEX tasks_by_need ON taskgate.tasks (taskgate.need(status, needs_attention, parent_id), priority DESC, id)
    WHERE taskgate.need(status, needs_attention, parent_id) IS NOT NULL;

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
CREATE INDEX dedupe_keys_expiring ON taskgate.dedupe_keys (expires_at) WHERE expires_at IS NOT NULL;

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
    sender_delivery_id text,
    replay_of uuid,
    raw bytea  -- null once erased; the row stays, so that a catch-up does not fetch the delivery again
);
ALTER TABLE taskgate.deliveries ALTER raw SET STORAGE EXTERNAL;
CREATE INDEX deliveries_by_outcome ON taskgate.deliveries (source_name, outcome, id);
CREATE INDEX deliveries_by_replay ON taskgate.deliveries (replay_of) WHERE replay_of IS NOT NULL;
CREATE INDEX deliveries_by_sender_id ON taskgate.deliveries (sender_delivery_id) WHERE sender_delivery_id IS NOT NULL;
CREATE INDEX deliveries_ignored ON taskgate.deliveries (id) WHERE outcome = 'ignored';

-- The default compression is too slow for intake. lz4 is not, but a server may be built without it.
DO $$ BEGIN
    ALTER TABLE taskgate.tasks ALTER body SET COMPRESSION lz4;
    ALTER TABLE taskgate.deliveries ALTER raw SET COMPRESSION lz4, ALTER raw SET STORAGE EXTENDED;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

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

CREATE TABLE taskgate.keys (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    role text NOT NULL,
    worker text,
    hash bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);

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

CREATE TABLE taskgate.sessions (
    hash bytea PRIMARY KEY,
    key_hash bytea NOT NULL,  -- looked up at each request, so that revoking the key ends the session
    is_link boolean NOT NULL,  -- a one-time link, which is exchanged for a session
    expires_at timestamptz NOT NULL
);

-- Indexing words costs more than the rest of intake, so it is done afterwards. Until then `words` is null.
CREATE TABLE taskgate.search (
    task_id uuid PRIMARY KEY,
    words tsvector
);
CREATE INDEX search_by_word ON taskgate.search USING gin (words) WITH (gin_pending_list_limit = 256)
    WHERE words IS NOT NULL;
CREATE INDEX search_to_index ON taskgate.search (task_id) WHERE words IS NULL;

-- Without case, accents or width. U+034F breaks up long runs of marks, which take quadratic time to normalize.
CREATE FUNCTION taskgate.folded(content text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT replace(replace(lower(regexp_replace(
        normalize(regexp_replace(content, '[^[:ascii:]]{30}', U&'\\&\034F', 'g'), NFKD), '[\u0300-\u036f]', '', 'g'
    )), 'ς', 'σ'), 'ß', 'ss')
$$;

-- Thai, Lao, Khmer, Chinese and Japanese put no spaces between words.
CREATE FUNCTION taskgate.unspaced() RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT '[\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]'
$$;

-- Each unspaced character counts as a word. The limit keeps the words within a tsvector's megabyte.
CREATE FUNCTION taskgate.words(content text) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT left(word, 60) FROM regexp_split_to_table(
            regexp_replace(left(taskgate.folded(content), 250000), taskgate.unspaced(), ' \& ', 'g'), '[^[:alnum:]]+'
        ) word WHERE word <> ''
    )
$$;

CREATE FUNCTION taskgate.text_of(task uuid) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT concat_ws(
        ' ', subject, left(external_id, 1000), author->>'id', author->>'name', left(body, 100000),
        left((SELECT string_agg(coalesce(unquoted, body), ' ') FROM taskgate.updates
              WHERE task_id = task AND kind IN ('message', 'note')), 100000)
    ) FROM taskgate.tasks WHERE id = task
$$;
