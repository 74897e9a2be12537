SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA taskgate;


CREATE TYPE taskgate.priority AS ENUM (
    'low',
    'normal',
    'high',
    'urgent'
);


CREATE FUNCTION taskgate.attachments_of(task uuid, update_seq integer) RETURNS jsonb
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(jsonb_agg(to_jsonb(a) - 'task_id' - 'seq' ORDER BY a.id), '[]')
    FROM taskgate.attachments a WHERE a.task_id = task AND a.seq = update_seq
$$;


CREATE FUNCTION taskgate.folded(content text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    IF octet_length(content) = length(content) THEN
        RETURN lower(content);
    END IF;
    content := normalize(regexp_replace(content, '[^[:ascii:]]{30}', U&'\\&\034F', 'g'), NFKD);
    content := lower(regexp_replace(content, '[\u0300-\u036f]', '', 'g'));
    content := translate(content, 'ςøłđðħıŧ', 'σolddhit');
    RETURN replace(replace(replace(replace(content, 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th');
END $$;


CREATE FUNCTION taskgate.format_of(source text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE WHEN source IN ('github', 'slack') THEN 'markdown' ELSE 'text' END
$$;


CREATE FUNCTION taskgate.groups_not_new(dedupe bytea[], dedupe_groups integer[], linking bytea[], linking_groups integer[]) RETURNS integer[]
    LANGUAGE plpgsql
    AS $$
DECLARE
    locked integer[];
BEGIN
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    locked := ARRAY(
        SELECT number FROM unnest(dedupe || linking, dedupe_groups || linking_groups) AS given (key, number)
        WHERE NOT pg_try_advisory_xact_lock(('x' || encode(substr(key, 1, 8), 'hex'))::bit(64)::bigint)
    );
    RETURN locked || ARRAY(
        SELECT dedupe_groups[place] FROM taskgate.dedupe_keys, unnest(array_positions(dedupe, key)) place
        WHERE key = ANY(dedupe)
        UNION ALL
        SELECT linking_groups[place] FROM taskgate.conversation_keys, unnest(array_positions(linking, key)) place
        WHERE key = ANY(linking)
    );
END $$;


CREATE FUNCTION taskgate.need(status text, needs_attention boolean, parent_id uuid) RETURNS integer
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE
        WHEN status IN ('PENDING_APPROVAL', 'IN_REVIEW') THEN 1
        WHEN status = 'BLOCKED' THEN 2
        WHEN status IN ('FAILED', 'TIMED_OUT') AND parent_id IS NULL THEN 3
        WHEN needs_attention THEN 4
        WHEN status = 'CREATED' THEN 5
    END
$$;


CREATE FUNCTION taskgate.phase(status text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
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


CREATE FUNCTION taskgate.text_of(task uuid) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT concat_ws(
        ' ', subject, left(external_id, 1000), author->>'id', author->>'name', left(body, 100000),
        left((SELECT string_agg(coalesce(unquoted, body), ' ') FROM taskgate.updates
              WHERE task_id = task AND kind IN ('message', 'note')), 100000),
        CASE WHEN result IS NOT NULL THEN (
            SELECT left(string_agg(text, ' '), 40000) FROM taskgate.outgoing WHERE task_id = task AND seq IS NULL
        ) END
    ) FROM taskgate.tasks WHERE id = task
$$;


CREATE FUNCTION taskgate.track_object() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF OLD.location IS NOT NULL THEN
        INSERT INTO taskgate.loose_objects VALUES (OLD.location, now());
    END IF;
    IF NEW.location IS NOT NULL THEN
        DELETE FROM taskgate.loose_objects WHERE location = NEW.location AND NOT is_being_deleted;
        IF NOT FOUND THEN
            RAISE 'the object % has been swept', NEW.location;
        END IF;
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION taskgate.unspaced() RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT '[\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]'
$$;


CREATE FUNCTION taskgate.words(content text) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT ARRAY(
        SELECT left(word, 60) FROM regexp_split_to_table(
            regexp_replace(left(taskgate.folded(content), 250000), taskgate.unspaced(), ' \& ', 'g'), '[^[:alnum:]]+'
        ) word WHERE word <> ''
    )
$$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE taskgate.attachments (
    id uuid NOT NULL,
    task_id uuid NOT NULL,
    seq integer NOT NULL,
    filename text NOT NULL,
    content_type text NOT NULL,
    size bigint,
    sha256 text,
    status text NOT NULL,
    url text,
    error text,
    CONSTRAINT stored_has_bytes CHECK (
CASE
    WHEN (sha256 IS NULL) THEN (status = ANY (ARRAY['pending'::text, 'unavailable'::text]))
    ELSE (status = 'stored'::text)
END)
);


CREATE TABLE taskgate.blobs (
    sha256 text NOT NULL,
    content bytea,
    location text,
    CONSTRAINT bytes_are_in_one_place CHECK (((content IS NULL) <> (location IS NULL)))
);
ALTER TABLE ONLY taskgate.blobs ALTER COLUMN content SET STORAGE EXTERNAL;


CREATE VIEW taskgate.attachments_v1 AS
 SELECT a.id,
    a.task_id,
    NULLIF(a.seq, 0) AS update_seq,
    a.filename,
    a.content_type,
    a.size,
    a.sha256,
    a.status,
    a.url,
    a.error,
    b.content,
    b.location
   FROM (taskgate.attachments a
     LEFT JOIN taskgate.blobs b USING (sha256));


CREATE TABLE taskgate.blocked_senders (
    id uuid NOT NULL,
    key bytea NOT NULL,
    source_name text NOT NULL,
    sender text NOT NULL,
    blocked_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE taskgate.conversation_keys (
    key bytea NOT NULL,
    conversation_id uuid NOT NULL
);


CREATE TABLE taskgate.conversation_members (
    conversation_id uuid NOT NULL,
    member bytea NOT NULL
);


CREATE TABLE taskgate.dedupe_keys (
    key bytea NOT NULL,
    task_id uuid NOT NULL,
    fingerprint bytea,
    expires_at timestamp with time zone
);


CREATE TABLE taskgate.deliveries (
    id uuid NOT NULL,
    source_name text NOT NULL,
    outcome text NOT NULL,
    reason text,
    task_ids uuid[] NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    sender text NOT NULL,
    subject text NOT NULL,
    external_id text,
    size integer NOT NULL,
    headers jsonb NOT NULL,
    envelope jsonb,
    sender_delivery_id text,
    replay_of uuid,
    raw bytea,
    unused_keys bytea[],
    sender_name text,
    location text,
    raw_key bytea,
    CONSTRAINT outcome_fits_tasks CHECK (
CASE
    WHEN (task_ids = '{}'::uuid[]) THEN (outcome = ANY (ARRAY['ignored'::text, 'failed'::text]))
    ELSE (outcome = ANY (ARRAY['created'::text, 'updated'::text, 'duplicate'::text]))
END)
);
ALTER TABLE ONLY taskgate.deliveries ALTER COLUMN raw SET COMPRESSION lz4;


CREATE TABLE taskgate.episodes (
    conversation_id uuid NOT NULL,
    number integer NOT NULL,
    dedupe_key bytea NOT NULL
);


CREATE TABLE taskgate.handovers (
    task_id uuid NOT NULL,
    worker text NOT NULL,
    state jsonb NOT NULL,
    is_open boolean DEFAULT true NOT NULL
);


CREATE TABLE taskgate.tasks (
    id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    parent_id uuid,
    follows_id uuid,
    depth integer NOT NULL,
    source text NOT NULL,
    source_name text NOT NULL,
    external_id text,
    subject text NOT NULL,
    body text NOT NULL,
    unquoted text,
    priority taskgate.priority NOT NULL,
    author jsonb NOT NULL,
    trusted boolean NOT NULL,
    url text,
    labels jsonb NOT NULL,
    metadata jsonb NOT NULL,
    origin jsonb NOT NULL,
    created_by text,
    status text NOT NULL,
    worker text,
    flow text,
    assigned_by_hand boolean NOT NULL,
    result jsonb,
    submitted_with uuid,
    destination jsonb,
    effect_started boolean DEFAULT false NOT NULL,
    error jsonb,
    needs_attention boolean DEFAULT false NOT NULL,
    wakes integer DEFAULT 0 NOT NULL,
    next_wake_at timestamp with time zone,
    last_seq integer DEFAULT 1 NOT NULL,
    seen_seq integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    lease_token uuid,
    lease_expires_at timestamp with time zone,
    busy_until timestamp with time zone,
    claimable_at timestamp with time zone DEFAULT now() NOT NULL,
    held_until timestamp with time zone,
    first_run_at timestamp with time zone,
    last_run_at timestamp with time zone,
    timeout_seconds double precision,
    deadline_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    is_extra boolean DEFAULT false NOT NULL,
    format text,
    owner text,
    merged_into uuid,
    closing_reply uuid,
    flag text,
    first_status text,
    first_worker text,
    CONSTRAINT effect_was_approved CHECK (((NOT effect_started) OR (status = ANY (ARRAY['APPROVED'::text, 'EXECUTED'::text, 'COMPLETED'::text, 'FAILED'::text])))),
    CONSTRAINT failure_has_error CHECK (((error IS NOT NULL) OR (status <> ALL (ARRAY['FAILED'::text, 'TIMED_OUT'::text, 'CANCELLED'::text, 'REJECTED'::text])))),
    CONSTRAINT review_has_result CHECK (((result IS NOT NULL) OR (status <> ALL (ARRAY['PENDING_APPROVAL'::text, 'IN_REVIEW'::text, 'APPROVED'::text, 'EXECUTED'::text, 'REJECTED'::text])))),
    CONSTRAINT run_has_lease CHECK ((num_nonnulls(lease_token, lease_expires_at) =
CASE
    WHEN (status = ANY (ARRAY['PROCESSING'::text, 'IN_PROGRESS'::text])) THEN 2
    ELSE 0
END)),
    CONSTRAINT status_fits_flow CHECK (
CASE
    WHEN (status = 'CREATED'::text) THEN (flow IS NULL)
    WHEN (status = ANY (ARRAY['QUEUED'::text, 'PROCESSING'::text, 'PENDING_APPROVAL'::text, 'EXECUTED'::text, 'REJECTED'::text])) THEN (NOT (flow IS DISTINCT FROM 'proposal'::text))
    WHEN (status = ANY (ARRAY['ASSIGNED'::text, 'IN_PROGRESS'::text, 'IN_REVIEW'::text])) THEN (NOT (flow IS DISTINCT FROM 'external'::text))
    WHEN (status = ANY (ARRAY['BLOCKED'::text, 'WAITING'::text, 'APPROVED'::text, 'FAILED'::text])) THEN (flow IS NOT NULL)
    ELSE (status = ANY (ARRAY['COMPLETED'::text, 'CANCELLED'::text, 'TIMED_OUT'::text]))
END),
    CONSTRAINT subtask_has_depth CHECK (((parent_id IS NULL) = (depth = 0))),
    CONSTRAINT worker_has_flow CHECK (((worker IS NULL) = (flow IS NULL)))
)
WITH (fillfactor='80');
ALTER TABLE ONLY taskgate.tasks ALTER COLUMN body SET COMPRESSION lz4;


CREATE TABLE taskgate.updates (
    task_id uuid NOT NULL,
    seq integer NOT NULL,
    kind text NOT NULL,
    body text NOT NULL,
    unquoted text,
    author jsonb NOT NULL,
    status text,
    external_id text,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    origin jsonb,
    delivery_id uuid,
    may_open boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    format text,
    CONSTRAINT kind_is_known CHECK (
CASE
    WHEN (status IS NULL) THEN (kind = ANY (ARRAY['message'::text, 'change'::text, 'close'::text, 'note'::text, 'progress'::text, 'wake'::text]))
    ELSE (kind = 'status'::text)
END)
);


CREATE VIEW taskgate.history AS
 SELECT updates.task_id,
    updates.seq,
    updates.kind,
    updates.body,
    COALESCE(updates.unquoted, updates.body) AS unquoted,
    updates.author,
    taskgate.attachments_of(updates.task_id, updates.seq) AS attachments,
    updates.created_at,
    updates.status,
    updates.metadata,
        CASE
            WHEN (updates.format IS NOT NULL) THEN updates.format
            WHEN (updates.kind = ANY (ARRAY['message'::text, 'change'::text, 'close'::text])) THEN ( SELECT taskgate.format_of(tasks.source) AS format_of
               FROM taskgate.tasks
              WHERE (tasks.id = updates.task_id))
            ELSE 'markdown'::text
        END AS format
   FROM ( SELECT updates_1.task_id,
            updates_1.seq,
            updates_1.kind,
            updates_1.body,
            updates_1.unquoted,
            updates_1.author,
            updates_1.created_at,
            updates_1.status,
            updates_1.metadata,
            updates_1.format
           FROM taskgate.updates updates_1
        UNION ALL
         SELECT tasks.id,
            1,
            'status'::text,
            COALESCE((('Assigned to '::text || tasks.first_worker) || '.'::text), ''::text) AS "coalesce",
            NULL::text,
            '{"id": "taskgate", "name": "Taskgate", "trusted": true}'::jsonb,
            tasks.created_at,
            tasks.first_status,
            '{"move": "create"}'::jsonb,
            NULL::text
           FROM taskgate.tasks
          WHERE (tasks.first_status IS NOT NULL)) updates;


CREATE TABLE taskgate.job_destinations (
    destination text NOT NULL,
    kind text NOT NULL,
    known_at timestamp with time zone NOT NULL
);


CREATE TABLE taskgate.jobs (
    id uuid NOT NULL,
    kind text NOT NULL,
    task_id uuid NOT NULL,
    destination text NOT NULL,
    payload jsonb NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    run_at timestamp with time zone DEFAULT now() NOT NULL,
    lease_token uuid,
    error text,
    holds_until timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT status_is_known CHECK (((status = 'pending'::text) OR ((status = 'failed'::text) AND (error IS NOT NULL))))
);


CREATE TABLE taskgate.keys (
    id uuid NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    worker text,
    hash bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    prefix text,
    last_used_at timestamp with time zone
);


CREATE TABLE taskgate.likenesses (
    key bytea NOT NULL,
    proof bytea NOT NULL,
    conversation_id uuid NOT NULL,
    expires_at timestamp with time zone DEFAULT (now() + '30 days'::interval) NOT NULL
);


CREATE TABLE taskgate.log_chunks (
    task_id uuid NOT NULL,
    claim_seq integer NOT NULL,
    start bigint NOT NULL,
    content bytea NOT NULL
);


CREATE TABLE taskgate.loose_objects (
    location text NOT NULL,
    delete_at timestamp with time zone NOT NULL,
    is_being_deleted boolean DEFAULT false NOT NULL
);


CREATE TABLE taskgate.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE taskgate.outgoing (
    id uuid NOT NULL,
    task_id uuid NOT NULL,
    seq integer,
    text text NOT NULL,
    recipients jsonb NOT NULL,
    author jsonb NOT NULL,
    route jsonb,
    automatic boolean NOT NULL,
    status text NOT NULL,
    error text,
    bounce_key bytea,
    idempotency_key bytea,
    fingerprint bytea,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    sent_at timestamp with time zone,
    files_seq integer,
    CONSTRAINT outgoing_check CHECK (((error IS NOT NULL) OR (status = ANY (ARRAY['pending'::text, 'sent'::text])))),
    CONSTRAINT outgoing_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'sent'::text, 'failed'::text, 'bounced'::text])))
);


CREATE TABLE taskgate.pollers (
    source_name text NOT NULL,
    name text NOT NULL,
    cursor jsonb,
    problem text,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    succeeded_at timestamp with time zone
);


CREATE UNLOGGED TABLE taskgate.presence (
    task_id uuid NOT NULL,
    person_id text NOT NULL,
    name text NOT NULL,
    is_typing boolean NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE taskgate.refusals (
    source_name text NOT NULL,
    reason text NOT NULL,
    status integer,
    count bigint NOT NULL,
    last_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE taskgate.replies (
    key bytea NOT NULL,
    recipient bytea NOT NULL,
    task_id uuid NOT NULL,
    automatic boolean NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE taskgate.run_logs (
    task_id uuid NOT NULL,
    claim_seq integer NOT NULL,
    size bigint DEFAULT 0 NOT NULL,
    input_tokens bigint,
    output_tokens bigint
);


CREATE TABLE taskgate.saved_replies (
    id uuid NOT NULL,
    name text NOT NULL,
    text text NOT NULL
);


CREATE TABLE taskgate.search (
    task_id uuid NOT NULL,
    words tsvector
);


CREATE TABLE taskgate.search_queue (
    id bigint NOT NULL,
    task_ids uuid[] NOT NULL
);


ALTER TABLE taskgate.search_queue ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME taskgate.search_queue_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE taskgate.sessions (
    hash bytea NOT NULL,
    key_hash bytea NOT NULL,
    is_link boolean NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    person jsonb
);


CREATE TABLE taskgate.source_states (
    source_name text NOT NULL,
    key text NOT NULL,
    value jsonb DEFAULT '{}'::jsonb NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE taskgate.stalls (
    worker text NOT NULL,
    began_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone
);


CREATE VIEW taskgate.tasks_v1 AS
 SELECT tasks.id,
    tasks.subject,
    tasks.body,
    tasks.source,
    tasks.source_name,
    tasks.external_id,
    (tasks.priority)::text AS priority,
    taskgate.attachments_of(tasks.id, 0) AS attachments,
    tasks.author,
    tasks.url,
    tasks.labels,
    tasks.metadata,
    tasks.status,
    taskgate.phase(tasks.status) AS phase,
    tasks.worker,
    tasks.parent_id,
    tasks.follows_id,
    tasks.result,
    tasks.error,
    tasks.attempts,
    tasks.last_run_at,
    tasks.deadline_at,
    tasks.needs_attention,
    tasks.created_at,
    tasks.updated_at,
    COALESCE(tasks.unquoted, tasks.body) AS unquoted,
    COALESCE(tasks.format, taskgate.format_of(tasks.source)) AS format,
    tasks.owner,
    tasks.merged_into,
    tasks.flag
   FROM taskgate.tasks;


CREATE TABLE taskgate.turns (
    name text NOT NULL,
    holder uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE taskgate.worker_states (
    worker text NOT NULL,
    paused_by text,
    paused_until timestamp with time zone,
    problem text,
    failures integer DEFAULT 0 NOT NULL,
    day date,
    tokens bigint DEFAULT 0 NOT NULL
);


INSERT INTO taskgate.attachments VALUES ('01a2c2b7-c883-7533-b6c2-cc52935c747f', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f', 0, 'photo.bin', 'application/octet-stream', 256, '40aff2e9d2d8922e47afd4648e6967497158785fbd1da870e7110266bf944880', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c2b7-c8d2-726a-9593-ac799bdd842e', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f', 2, 'log.txt', 'application/octet-stream', 8, '950c765003e484a3f136703922326df65be4ea40b08fab16eac9f278ed126d70', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c2b7-c90d-77cb-a557-27fa47dbde7d', '01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', 0, 'a.txt', 'text/plain', 1, 'ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c2b7-c90d-77cb-a557-27fb000af7a5', '01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', 0, 'b', 'application/octet-stream', NULL, NULL, 'unavailable', 'https://x.invalid/b', 'downloads are turned off');
INSERT INTO taskgate.attachments VALUES ('01a2c2b7-cb72-71d0-86a3-01946d523ac3', '01a2c2b7-cb54-71fe-b715-b23e08554544', 5, 'terms.txt', 'text/plain', 5, 'ede5489964834a514b61c7a4a8370be2452dd4a7d807180f14991ccc11ad2430', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c2b7-cbc2-716c-ae12-b00602a32ef4', '01a2c2b7-cba3-7500-9153-de971174b2d2', 3, 'notes.txt', 'text/plain', 5, '8a7525b1492fb84833f5c4a69b30f4bfbb134f9b666b61a2c1872d63d234c085', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c2b7-d7ab-76ec-9d81-19ed5604259b', '01a2c2b7-d7ab-76ec-9d81-19ececdf6314', 0, 'slow.pdf', 'application/pdf', NULL, NULL, 'pending', 'http://127.0.0.1:42785/slow.pdf', NULL);


INSERT INTO taskgate.blobs VALUES ('40aff2e9d2d8922e47afd4648e6967497158785fbd1da870e7110266bf944880', '\x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9fa0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedfe0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff', NULL);
INSERT INTO taskgate.blobs VALUES ('950c765003e484a3f136703922326df65be4ea40b08fab16eac9f278ed126d70', '\x6c696e6520310d0a', NULL);
INSERT INTO taskgate.blobs VALUES ('ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb', '\x61', NULL);
INSERT INTO taskgate.blobs VALUES ('ede5489964834a514b61c7a4a8370be2452dd4a7d807180f14991ccc11ad2430', '\x5465726d73', NULL);
INSERT INTO taskgate.blobs VALUES ('8a7525b1492fb84833f5c4a69b30f4bfbb134f9b666b61a2c1872d63d234c085', '\x4e6f746573', NULL);


INSERT INTO taskgate.blocked_senders VALUES ('01a2c2b7-cb9c-77ee-846a-cfc0e1d1da6d', '\x0c14e9b272e2a75e7810c97777790c28', 'helpdesk', 'spam@example.net', 'admin', '2026-12-29 16:52:34.838002+00');


INSERT INTO taskgate.conversation_keys VALUES ('\x0e5a04ad2fd0d8e79eb5268aab828ea8', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f');
INSERT INTO taskgate.conversation_keys VALUES ('\x117398c4c162a9b336003b7972f111e3', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f');
INSERT INTO taskgate.conversation_keys VALUES ('\x75903b13caa2e1037c4a8900411485bc', '01a2c2b7-c901-715e-923f-ab12bc0ef110');
INSERT INTO taskgate.conversation_keys VALUES ('\x84b9af5fe3c79e77e40c158d3daccfb6', '01a2c2b7-c908-7648-a051-2c02584de286');
INSERT INTO taskgate.conversation_keys VALUES ('\x7431199115483389b413d2dc48001ff6', '01a2c2b7-c90d-77cb-a557-27f9b8c5c97c');
INSERT INTO taskgate.conversation_keys VALUES ('\x1ad7993b03f6710caeb32fb9f5ccd994', '01a2c2b7-cb54-71fe-b715-b23e08554544');
INSERT INTO taskgate.conversation_keys VALUES ('\xe816062a64932262cb8089ba358ba615', '01a2c2b7-cb5e-7170-a750-af13c22a74a8');
INSERT INTO taskgate.conversation_keys VALUES ('\x24ca0c6cd44db6f3f80fe19ccd188819', '01a2c2b7-cb54-71fe-b715-b23e08554544');
INSERT INTO taskgate.conversation_keys VALUES ('\x7ca49b45e9d2a8f41a8b7d2df1b46b8f', '01a2c2b7-cb7a-71c7-af84-5929090fa58a');


INSERT INTO taskgate.conversation_members VALUES ('01a2c2b7-c883-7533-b6c2-cc516ad7f42f', '\x7e0bf58fad37d33843debed4cacdbf38');
INSERT INTO taskgate.conversation_members VALUES ('01a2c2b7-c883-7533-b6c2-cc516ad7f42f', '\xdf7b43e3c24d5f57b699b48eb9e53012');
INSERT INTO taskgate.conversation_members VALUES ('01a2c2b7-cb54-71fe-b715-b23e08554544', '\x7e0bf58fad37d33843debed4cacdbf38');
INSERT INTO taskgate.conversation_members VALUES ('01a2c2b7-cb54-71fe-b715-b23e08554544', '\xdf7b43e3c24d5f57b699b48eb9e53012');
INSERT INTO taskgate.conversation_members VALUES ('01a2c2b7-cb5e-7170-a750-af13c22a74a8', '\x7e0bf58fad37d33843debed4cacdbf38');
INSERT INTO taskgate.conversation_members VALUES ('01a2c2b7-cb5e-7170-a750-af13c22a74a8', '\xdf7b43e3c24d5f57b699b48eb9e53012');
INSERT INTO taskgate.conversation_members VALUES ('01a2c2b7-cb7a-71c7-af84-5929090fa58a', '\x6dd9b07ccbd1690d5ffab7d689506645');
INSERT INTO taskgate.conversation_members VALUES ('01a2c2b7-cb7a-71c7-af84-5929090fa58a', '\xdf7b43e3c24d5f57b699b48eb9e53012');


INSERT INTO taskgate.dedupe_keys VALUES ('\xa0a0f7c0d0d1867eb9f6d15a35bfd9c3', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x12723968fdccde6564e3d2d5d86d157e', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x903a449d94468bc68e5733ef4d99c110', '01a2c2b7-c901-715e-923f-ab12bc0ef110', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa41131ebca83dd44d910e8b56b007a8e', '01a2c2b7-c908-7648-a051-2c02584de286', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x9e9c175949c7bf7c04a40534f209fc64', '01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x46c0c17e633390d4c1e8fd5b3d7f4d9a', '01a2c2b7-c91b-7116-b3b4-3af73c68870b', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x25b729ce02618253b94902c5c6a2a5a7', '01a2c2b7-c91e-72fa-b6c8-551baa70f32c', '\x6d9ff35450bc5aba124bd0a0bdc570220c0de011e46ed192a818c3559b515bda', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xc2e91d530ef13656c449bab432d15c60', '01a2c2b7-c922-7459-b137-9211b1c61bf8', '\x289c1854e286370f97893348894c9bc1ea26459b4958c080289024ddeaa63a04', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x5c409ca6b396a5e906d7425f6cd9a6cb', '01a2c2b7-c925-7686-a0cc-d76e12d5bb10', '\x28aa53673928b1e0c0c1cd2e35cf17092a0b94861051dbc7c436294ce1466dd8', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x3ea00c70a79ed47e6e98f67c376652cf', '01a2c2b7-c937-7042-bdb6-05afb029d537', '\x9333537221458ca8894e845931ec7c8874050b25938b8fd8915a13d4455ca9bd', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa1012ffa427e48a757ae0cce32a5a4fd', '01a2c2b7-c947-72f5-a8c9-8d7c7ef736b3', '\x733e5bbe6bd476da314554cb0769e38cc98e9bcc1734cbce2713ea153d511a57', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x500951cd26554ce9370b2715adf05b1b', '01a2c2b7-c957-76ad-9084-2bfe509e518f', '\xab22bf1b847d4a6c275f4ce3aa9c631c6c385f6d98292d2ebaadb59aa60b6f8e', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xcb6e3dfa360feb02f7d4ea62af35f27b', '01a2c2b7-c966-7775-92d2-8835fa10661a', '\xab3f1d92657a4785ef16d61a45041ef51202e5249db91f81a6dc6fb95fc1249c', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x2943fdba8e56670e17bb0b1ca0e94610', '01a2c2b7-c973-73db-bd97-3ed6c5c4ec4d', '\x8fe5bf738cfb7d48716dc7f52635c15de61d614b813ca399b4bc0fd0af502ce1', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x909e626949aa983b136cee5d0e1e18f6', '01a2c2b7-c979-70cf-bf08-5d7dd8ad8931', '\xf15a0ad4a906682770dcc85c6f130b0e8539d07b632cbcac332c71e025bdf555', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x27f29fd7b6cf5677f67340debec4a800', '01a2c2b7-c97e-704d-9228-4dcef1750571', '\x11e9061179d26b67709c7614d440b4a5b196e2be445d05d244238ca83023298a', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x17f558131cacdc56f8ecfa296f91f322', '01a2c2b7-c99a-7436-9961-d6b07d7a86f4', '\xc212af6506e3b4243b0a9756db6893ad3ed2091a513c55b3e2b0e23bc8a8d073', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xc36be1baeb20f3ea19be3e9b65f26d52', '01a2c2b7-c9ab-7502-9a8f-5a4a9ef2238d', '\x922c2cd3d2508d2a30949305c606cdc95b257a7fcaa2990c4420d7940467b8ce', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa402bed8f1d91483d0df527d9c8082bb', '01a2c2b7-caab-7797-b01a-c88776b6ab0c', '\xdbc12dda1201496dcb68ded0ee2b0ef4a24616c894c65b1bf67079a730011671', '2027-01-28 16:52:34.614963+00');
INSERT INTO taskgate.dedupe_keys VALUES ('\x5668633a9dcd5879b136ce26fa5770be', '01a2c2b7-cac0-701e-8a9e-9555bad02d8f', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x5c6b1a318b19e859c84cdb54bb5e3e11', '01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xbfd776624cb82c35b83b20e478f48c25', '01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xaba448fb5068cf4f45dc792dd233ec22', '01a2c2b7-cb54-71fe-b715-b23e08554544', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x61976c8210ce13353d1dd9b04cd54d37', '01a2c2b7-cb5e-7170-a750-af13c22a74a8', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x938f268237f155e4fb1b9825ddee2f47', '01a2c2b7-cb7a-71c7-af84-5929090fa58a', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x955122727e534e9ad48c66125fb0bd11', '01a2c2b7-cba3-7500-9153-de971174b2d2', '\xa94802cbc869a4cb4e984d605c66e858b6b0b3ea4f7d801e089449006f57de55', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xf37da0744d224c093426bfc58639b624', '01a2c2b7-d7ab-76ec-9d81-19ececdf6314', '\x3d81e628b3fde40a2e4a343592d014cef30add26e02ad01e121a2595a01b07fe', NULL);


INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c87f-75ea-a3f1-977e36b87cbc', 'helpdesk', 'created', NULL, '{01a2c2b7-c883-7533-b6c2-cc516ad7f42f}', '2026-12-29 16:52:34.079155+00', 'ana@example.org', 'A question', 'first@example.org', 951, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353930313130353931393634313435333136363d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353930313130353931393634313435333136363d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4772c3bcc39f65212049742773202762726f6b656e27205c20e5a38ae3828ce3819f0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353930313130353931393634313435333136363d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d2270686f746f2e62696e220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a41414543417751464267634943516f4c4441304f4478415245684d554652595847426b6147787764486838674953496a4a43556d4a7967704b6973734c5334764d4445794d7a51314e6a63340d0a4f546f375044302b50304242516b4e4552555a4853456c4b5330784e546b395155564a54564656575631685a576c746358563566594746695932526c5a6d646f6157707262473175623342780d0a636e4e3064585a3365486c3665337839666e2b4167594b44684957476834694a696f754d6a5936506b4a47536b3553566c7065596d5a71626e4a32656e3643686f714f6b7061616e714b6d710d0a7136797472712b7773624b7a744c573274376935757275387662362f774d484377385446787366497963724c7a4d334f7a3944523074505531646258324e6e6132397a6433742f6734654c6a0d0a354f586d352b6a70367576733765377638504879382f5431397666342b6672372f50332b2f773d3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353930313130353931393634313435333136363d3d2d2d0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c8b4-71af-b5a7-e6a9f517b503', 'helpdesk', 'duplicate', NULL, '{01a2c2b7-c883-7533-b6c2-cc516ad7f42f}', '2026-12-29 16:52:34.10443+00', 'ana@example.org', 'A question', 'first@example.org', 951, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353930313130353931393634313435333136363d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353930313130353931393634313435333136363d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4772c3bcc39f65212049742773202762726f6b656e27205c20e5a38ae3828ce3819f0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353930313130353931393634313435333136363d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d2270686f746f2e62696e220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a41414543417751464267634943516f4c4441304f4478415245684d554652595847426b6147787764486838674953496a4a43556d4a7967704b6973734c5334764d4445794d7a51314e6a63340d0a4f546f375044302b50304242516b4e4552555a4853456c4b5330784e546b395155564a54564656575631685a576c746358563566594746695932526c5a6d646f6157707262473175623342780d0a636e4e3064585a3365486c3665337839666e2b4167594b44684957476834694a696f754d6a5936506b4a47536b3553566c7065596d5a71626e4a32656e3643686f714f6b7061616e714b6d710d0a7136797472712b7773624b7a744c573274376935757275387662362f774d484377385446787366497963724c7a4d334f7a3944523074505531646258324e6e6132397a6433742f6734654c6a0d0a354f586d352b6a70367576733765377638504879382f5431397666342b6672372f50332b2f773d3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353930313130353931393634313435333136363d3d2d2d0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c8cf-76ab-ac91-bc0b213f00f6', 'helpdesk', 'updated', NULL, '{01a2c2b7-c883-7533-b6c2-cc516ad7f42f}', '2026-12-29 16:52:34.12863+00', 'ana@example.org', 'A question', 'fb8da14e-716d-4477-81b0-8d012ef6fa54@example.org', 670, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c66623864613134652d373136642d343437372d383162302d386430313265663666613534406578616d706c652e6f72673e0d0a496e2d5265706c792d546f3a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d383133303330323738323534343433393731373d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d383133303330323738323534343433393731373d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4865726520697320746865206c6f672e0d0a0d0a3e204772c3bcc39f65210d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d383133303330323738323534343433393731373d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d226c6f672e747874220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a62476c755a53417844516f3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d383133303330323738323534343433393731373d3d2d2d0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c8dc-754c-a87f-8076194729e3', 'helpdesk', 'ignored', 'it is an out-of-office or other automatic reply', '{}', '2026-12-29 16:52:34.141425+00', 'ana@example.org', 'Out of office', '06a04896-4740-4854-aa06-5400176b975c@example.org', 278, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a204f7574206f66206f66666963650d0a4d6573736167652d49443a203c30366130343839362d343734302d343835342d616130362d353430303137366239373563406578616d706c652e6f72673e0d0a4175746f2d5375626d69747465643a206175746f2d7265706c6965640d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a4920616d20617761792e0d0a', '{"\\xbc4b64d383c75e98e8be20aad6df903e","\\xff939905869f23b385a397de39a1ebde","\\xac2a1d1a732fa9f6dcb43e232c9081f2"}', 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c901-715e-923f-ab114f586e8e', 'repo', 'created', NULL, '{01a2c2b7-c901-715e-923f-ab12bc0ef110}', '2026-12-29 16:52:34.178239+00', 'ana-ruiz', 'Export drops the last row', 'example/shop#604060232', 406, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "content-length": "406", "x-github-event": "issues", "accept-encoding": "gzip, deflate", "x-github-delivery": "4baf8ff2-f2e9-4885-a31c-e5bc14d4718b", "x-hub-signature-256": "(hidden)"}', NULL, '4baf8ff2-f2e9-4885-a31c-e5bc14d4718b', NULL, '\x7b22616374696f6e223a20226f70656e6564222c20226973737565223a207b226e756d626572223a203630343036303233322c20227469746c65223a20224578706f72742064726f707320746865206c61737420726f77222c2022626f6479223a202241207265706f7274206f662031303020726f77732067697665732061204353562066696c65206f662039392e222c20227374617465223a20226f70656e222c202275736572223a207b226c6f67696e223a2022616e612d7275697a222c202274797065223a202255736572227d2c20226c6162656c73223a205b7b226e616d65223a2022627567227d5d2c202268746d6c5f75726c223a202268747470733a2f2f6769746875622e636f6d2f6578616d706c652f73686f702f6973737565732f363034303630323332227d2c20227265706f7369746f7279223a207b226964223a20312c202266756c6c5f6e616d65223a20226578616d706c652f73686f70227d2c202273656e646572223a207b226c6f67696e223a2022616e612d7275697a222c202274797065223a202255736572227d7d', NULL, 'ana-ruiz', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c907-74d6-aa25-3cf49822fb63', 'chat', 'created', NULL, '{01a2c2b7-c908-7648-a051-2c02584de286}', '2026-12-29 16:52:34.184422+00', 'U0123456', 'The VPN drops every ten minutes. Could someone have a look?', 'C0123456:1798563154.664942', 220, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "content-length": "220", "accept-encoding": "gzip, deflate", "x-slack-signature": "(hidden)", "x-slack-request-timestamp": "1798563154"}', NULL, NULL, NULL, '\x7b2274797065223a20226576656e745f63616c6c6261636b222c20227465616d5f6964223a20225430313233343536222c20226576656e74223a207b2274797065223a20226d657373616765222c20226368616e6e656c223a20224330313233343536222c202275736572223a20225530313233343536222c202274657874223a20225468652056504e2064726f70732065766572792074656e206d696e757465732e20436f756c6420736f6d656f6e6520686176652061206c6f6f6b3f222c20227473223a2022313739383536333135342e363634393432227d7d', NULL, 'U0123456', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c90c-703b-b3e0-b75e8c357411', 'hook', 'created', NULL, '{01a2c2b7-c90d-77cb-a557-27f9b8c5c97c}', '2026-12-29 16:52:34.189618+00', 'hook', 'Disk full', 'disk', 213, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "webhook-id": "msg_ac0815751683465686029fafd5088f5c", "content-type": "application/json", "content-length": "213", "accept-encoding": "gzip, deflate", "webhook-signature": "(hidden)", "webhook-timestamp": "1798563154"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224469736b2066756c6c222c202265787465726e616c5f6964223a20226469736b222c20227072696f72697479223a2022757267656e74222c20226c6162656c73223a205b226f7073225d2c20226d65746164617461223a207b2266726565223a20302e357d2c20226174746163686d656e7473223a205b7b2266696c656e616d65223a2022612e747874222c2022636f6e74656e745f626173653634223a202259513d3d227d2c207b2275726c223a202268747470733a2f2f782e696e76616c69642f62227d5d7d', NULL, 'hook', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c917-718b-942e-d2e71b0e8e53', 'hook', 'created', NULL, '{01a2c2b7-c91b-7116-b3b4-3af73c68870b}', '2026-12-29 16:52:34.201627+00', 'hook', 'Disk full', 'disk', 105, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "webhook-id": "msg_d04394374f7f4216a5940b020b5cc6a2", "content-type": "application/json", "content-length": "105", "accept-encoding": "gzip, deflate", "webhook-signature": "(hidden)", "webhook-timestamp": "1798563154"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224469736b2066756c6c222c202265787465726e616c5f6964223a20226469736b222c20227072696f72697479223a2022757267656e74222c20226c6162656c73223a205b226f7073225d2c2022626f6479223a2022416761696e227d', NULL, 'hook', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c91e-72fa-b6c8-551aab7a3485', 'manual', 'created', NULL, '{01a2c2b7-c91e-72fa-b6c8-551baa70f32c}', '2026-12-29 16:52:34.206746+00', 'key:admin', 'Nobody''s yet', NULL, 27, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "27", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224e6f626f6479277320796574227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c922-7459-b137-921001358b59', 'manual', 'created', NULL, '{01a2c2b7-c922-7459-b137-9211b1c61bf8}', '2026-12-29 16:52:34.210663+00', 'key:admin', 'Not yet claimed', NULL, 52, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "52", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224e6f742079657420636c61696d6564222c2022776f726b6572223a20227265736561726368227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c925-7686-a0cc-d76d334cfd66', 'manual', 'created', NULL, '{01a2c2b7-c925-7686-a0cc-d76e12d5bb10}', '2026-12-29 16:52:34.21419+00', 'key:admin', 'Running', NULL, 43, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252756e6e696e67222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c937-7042-bdb6-05aec18509a1', 'manual', 'created', NULL, '{01a2c2b7-c937-7042-bdb6-05afb029d537}', '2026-12-29 16:52:34.232111+00', 'key:admin', 'Running', NULL, 44, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "44", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252756e6e696e67222c2022776f726b6572223a20227265736561726368227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c947-72f5-a8c9-8d7bbbf16199', 'manual', 'created', NULL, '{01a2c2b7-c947-72f5-a8c9-8d7c7ef736b3}', '2026-12-29 16:52:34.247816+00', 'key:admin', 'For review', NULL, 47, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "47", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022466f7220726576696577222c2022776f726b6572223a20227265736561726368227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c957-76ad-9084-2bfdd110be26', 'manual', 'created', NULL, '{01a2c2b7-c957-76ad-9084-2bfe509e518f}', '2026-12-29 16:52:34.264212+00', 'key:admin', 'Blocked', NULL, 43, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022426c6f636b6564222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c966-7775-92d2-8834a13c52b2', 'manual', 'created', NULL, '{01a2c2b7-c966-7775-92d2-8835fa10661a}', '2026-12-29 16:52:34.27912+00', 'key:admin', 'Waiting', NULL, 43, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202257616974696e67222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c971-752a-a45e-6a325e859ed1', 'delegation', 'created', NULL, '{01a2c2b7-c973-73db-bd97-3ed6c5c4ec4d}', '2026-12-29 16:52:34.290133+00', 'key:01a2c2b7-c969-713d-841f-c092168ef54f', 'Part 1', NULL, 43, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742031222c2022776f726b6572223a20227265736561726368227d', NULL, 'worker', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c977-7556-9418-e1001cb5cc16', 'delegation', 'created', NULL, '{01a2c2b7-c979-70cf-bf08-5d7dd8ad8931}', '2026-12-29 16:52:34.295397+00', 'key:01a2c2b7-c969-713d-841f-c092168ef54f', 'Part 2', NULL, 43, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742032222c2022776f726b6572223a20227265736561726368227d', NULL, 'worker', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c97c-7558-b0cd-e700a794f4ea', 'delegation', 'created', NULL, '{01a2c2b7-c97e-704d-9228-4dcef1750571}', '2026-12-29 16:52:34.30096+00', 'key:01a2c2b7-c969-713d-841f-c092168ef54f', 'Part 3', NULL, 43, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742033222c2022776f726b6572223a20227265736561726368227d', NULL, 'worker', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c99a-7436-9961-d6af118e5f77', 'manual', 'created', NULL, '{01a2c2b7-c99a-7436-9961-d6b07d7a86f4}', '2026-12-29 16:52:34.33089+00', 'key:admin', 'Rejected', NULL, 44, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "44", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252656a6563746564222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-c9ab-7502-9a8f-5a4958a020bd', 'manual', 'created', NULL, '{01a2c2b7-c9ab-7502-9a8f-5a4a9ef2238d}', '2026-12-29 16:52:34.347768+00', 'key:admin', 'Too late', NULL, 48, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "48", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022546f6f206c617465222c202274696d656f75745f7365636f6e6473223a20302e30317d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-caaa-73bd-9c0c-1a62b50070c4', 'manual', 'created', 'erased', '{01a2c2b7-caab-7797-b01a-c88776b6ab0c}', '2026-12-29 16:52:34.607916+00', '', '', NULL, 21, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-cac0-701e-8a9e-9554ddc1d128', 'manual', 'created', NULL, '{01a2c2b7-cac0-701e-8a9e-9555bad02d8f}', '2026-12-29 16:52:34.625165+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "42", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-caf9-70ac-92d9-b9d9de498bd6', 'manual', 'created', NULL, '{01a2c2b7-caf9-70ac-92d9-b9dace5b79a3}', '2026-12-29 16:52:34.682171+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "42", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-cb2b-731f-8ed4-f6aff9bf5992', 'manual', 'created', NULL, '{01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a}', '2026-12-29 16:52:34.732012+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "42", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-cb4c-7082-932e-b15f5946493a', 'helpdesk', 'created', NULL, '{01a2c2b7-cb54-71fe-b715-b23e08554544}', '2026-12-29 16:52:34.764759+00', 'ana@example.org', 'Kept', 'f008e9be-b650-4b49-9854-dbca298a5d33@example.org', 248, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a204b6570740d0a4d6573736167652d49443a203c66303038653962652d623635302d346234392d393835342d646263613239386135643333406578616d706c652e6f72673e0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a506c6561736520686176652061206c6f6f6b2e0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-cb5e-7170-a750-af121861ae71', 'helpdesk', 'created', NULL, '{01a2c2b7-cb5e-7170-a750-af13c22a74a8}', '2026-12-29 16:52:34.78315+00', 'ana@example.org', 'Merged', '27612d3a-52ef-439e-afef-e6247273b1cf@example.org', 250, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a204d65726765640d0a4d6573736167652d49443a203c32373631326433612d353265662d343339652d616665662d653632343732373362316366406578616d706c652e6f72673e0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a506c6561736520686176652061206c6f6f6b2e0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-cb79-7530-b3d5-eb3d9840aced', 'helpdesk', 'created', NULL, '{01a2c2b7-cb7a-71c7-af84-5929090fa58a}', '2026-12-29 16:52:34.816452+00', 'spam@example.net', 'A question', '2d72568c-c1b3-41f3-9553-2b191f3e4dfb@example.org', 249, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a207370616d406578616d706c652e6e65740d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c32643732353638632d633162332d343166332d393535332d326231393166336534646662406578616d706c652e6f72673e0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a506c6561736520686176652061206c6f6f6b2e0d0a', NULL, 'spam@example.net', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-cba3-7500-9153-de9660d7fb00', 'manual', 'created', NULL, '{01a2c2b7-cba3-7500-9153-de971174b2d2}', '2026-12-29 16:52:34.851577+00', 'key:admin', 'With a log', NULL, 47, '{"host": "127.0.0.1:41155", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "47", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022576974682061206c6f67222c2022776f726b6572223a20227265736561726368227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c2b7-d7ab-76ec-9d81-19eb1884f1b1', 'manual', 'created', NULL, '{01a2c2b7-d7ab-76ec-9d81-19ececdf6314}', '2026-12-29 16:52:37.969916+00', 'key:admin', 'A file is on its way', NULL, 96, '{"host": "127.0.0.1:40569", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "96", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022412066696c65206973206f6e2069747320776179222c20226174746163686d656e7473223a205b7b2275726c223a2022687474703a2f2f3132372e302e302e313a34323738352f736c6f772e706466227d5d7d', NULL, 'admin', NULL, NULL);


INSERT INTO taskgate.job_destinations VALUES ('details from chat', 'enrich', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('details from delegation', 'enrich', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('details from helpdesk', 'enrich', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('details from hook', 'enrich', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('details from manual', 'enrich', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('details from repo', 'enrich', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from chat', 'earlier', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from delegation', 'earlier', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from helpdesk', 'earlier', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from hook', 'earlier', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from manual', 'earlier', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from repo', 'earlier', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('execute_url of support', 'action', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('files of chat', 'download', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('files of delegation', 'download', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('files of helpdesk', 'download', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('files of hook', 'download', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('files of manual', 'download', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('files of repo', 'download', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('replies by hand of delegation', 'answer', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('replies by hand of helpdesk', 'answer', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('replies by hand of hook', 'answer', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('replies by hand of manual', 'answer', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('replies of delegation', 'reply', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('replies of helpdesk', 'reply', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('replies of hook', 'reply', '2026-12-29 16:52:37.942024+00');
INSERT INTO taskgate.job_destinations VALUES ('replies of manual', 'reply', '2026-12-29 16:52:37.942024+00');


INSERT INTO taskgate.jobs VALUES ('01a2c2b7-cb0e-745d-86eb-74b9f4e32de1', 'action', '01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', 'execute_url of support', '{"to": "support", "body": {"data": {"task": {"id": "01a2c2b7-caf9-70ac-92d9-b9dace5b79a3", "url": null, "body": "", "flag": null, "error": null, "owner": null, "phase": "finalizing", "author": {"id": "key:admin", "name": "admin", "trusted": true}, "format": "text", "labels": [], "result": {"id": "01a2c2b7-cb09-761d-9ba2-d4dd391c2e48", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.696933Z"}, "source": "manual", "status": "APPROVED", "worker": "support", "subject": "Refund", "attempts": 0, "metadata": {}, "priority": "normal", "unquoted": "", "parent_id": null, "created_at": "2026-12-29T16:52:34.682171+00:00", "follows_id": null, "updated_at": "2026-12-29T16:52:34.700515+00:00", "attachments": [], "deadline_at": null, "external_id": null, "last_run_at": "2026-12-29T16:52:34.690056+00:00", "merged_into": null, "source_name": "manual", "needs_attention": false}, "worker": "support"}, "type": "task.approved", "timestamp": "2026-12-29T16:52:34.700515+00:00"}, "automatic": false}', 'failed', 1, '2026-12-29 16:52:49.703755+00', NULL, 'the execute_url of support answered 422: No such order', NULL, '2026-12-29 16:52:34.700515+00');
INSERT INTO taskgate.jobs VALUES ('01a2c2b7-cb3e-7106-8aba-c50629f57706', 'action', '01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', 'execute_url of support', '{"to": "support", "body": {"data": {"task": {"id": "01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a", "url": null, "body": "", "flag": null, "error": null, "owner": null, "phase": "finalizing", "author": {"id": "key:admin", "name": "admin", "trusted": true}, "format": "text", "labels": [], "result": {"id": "01a2c2b7-cb3a-7743-89e3-dff1e5e0bd29", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.745629Z"}, "source": "manual", "status": "APPROVED", "worker": "support", "subject": "Refund", "attempts": 0, "metadata": {}, "priority": "normal", "unquoted": "", "parent_id": null, "created_at": "2026-12-29T16:52:34.732012+00:00", "follows_id": null, "updated_at": "2026-12-29T16:52:34.749231+00:00", "attachments": [], "deadline_at": null, "external_id": null, "last_run_at": "2026-12-29T16:52:34.739555+00:00", "merged_into": null, "source_name": "manual", "needs_attention": false}, "worker": "support"}, "type": "task.approved", "timestamp": "2026-12-29T16:52:34.749231+00:00"}, "automatic": false}', 'pending', 1, '2026-12-29 17:52:34.758389+00', NULL, 'the execute_url of support answered 503: Service Unavailable', NULL, '2026-12-29 16:52:34.749231+00');
INSERT INTO taskgate.jobs VALUES ('01a2c2b7-cb72-71d0-86a3-0195b17f7c29', 'answer', '01a2c2b7-cb54-71fe-b715-b23e08554544', 'replies by hand of helpdesk', '{"reply": "01a2c2b7-cb71-725f-af38-4568b442477a"}', 'pending', 1, '2026-12-29 16:52:49.805726+00', '56658437-bbd1-4fc6-9fe0-7d107cfecf01', NULL, NULL, '2026-12-29 16:52:34.800831+00');
INSERT INTO taskgate.jobs VALUES ('01a2c2b7-d7ab-76ec-9d81-19ee048c3d5b', 'download', '01a2c2b7-d7ab-76ec-9d81-19ececdf6314', 'files of manual', '{"source": "manual", "attachment": "01a2c2b7-d7ab-76ec-9d81-19ed5604259b"}', 'pending', 1, '2026-12-29 17:52:37.994161+00', NULL, '127.0.0.1 answered 503', '2026-12-29 16:53:37.969916+00', '2026-12-29 16:52:37.969916+00');


INSERT INTO taskgate.keys VALUES ('01a2c2b7-c8e8-72d2-8e15-b250be7ee8e1', 'worker', 'worker', 'support', '\xed46f1a0f8754e59997f95cca33a47798d47ece5a60eae9b018bda4dc3f4f4d5', '2026-12-29 16:52:34.152429+00', NULL, 'tg_c817c0', '2026-12-29 16:52:34.155607+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-c929-75a3-8791-70f544e8bbb5', 'worker', 'worker', 'support', '\x11d0f4e923aecb9109203af688b74051e4be26eb7d49942a77563f298d7aeee0', '2026-12-29 16:52:34.216908+00', NULL, 'tg_68c983', '2026-12-29 16:52:34.218602+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-c93a-7594-b37d-2a3ac7457eb5', 'worker', 'worker', 'research', '\x946605915d565e7439ae8fecf6e076ab7db2d3cda0a07a3cf324b0572bda6d91', '2026-12-29 16:52:34.234845+00', NULL, 'tg_42e39f', '2026-12-29 16:52:34.236414+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-c94a-7185-91b9-0aa0fe17bda6', 'worker', 'worker', 'research', '\xdd1eaa44dd1f919de946144efdbe3a31c2ce319b4418b0c03e7a700f5b23e57a', '2026-12-29 16:52:34.250451+00', NULL, 'tg_5426f3', '2026-12-29 16:52:34.25194+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-c95a-77b3-8548-0f0fb8307162', 'worker', 'worker', 'support', '\x9d9a9d9342d44c9f0032d6b18ffd178f49486a2dcdd7225131bfe319ae6c18d8', '2026-12-29 16:52:34.266811+00', NULL, 'tg_3c91c6', '2026-12-29 16:52:34.268363+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-c969-713d-841f-c092168ef54f', 'worker', 'worker', 'support', '\xc5b4061de53778c0e4209549835a796a5dd806435a1024784de3b690d4c38a8b', '2026-12-29 16:52:34.281386+00', NULL, 'tg_ec296a', '2026-12-29 16:52:34.282932+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-c981-770e-8d32-50bfddcea8ab', 'worker', 'worker', 'research', '\x3363d8f343712212747cd69852f4ce31b2feae1c185a0b284d55cf64cb3ee208', '2026-12-29 16:52:34.305461+00', NULL, 'tg_9d0bb0', '2026-12-29 16:52:34.30698+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-c98c-7433-bb47-8e2f0a5b1125', 'worker', 'worker', 'research', '\xcdff4a921d3fdb91270b70e70d8eb0b0d106b47fe6ddc125b8d3391b8d294f7a', '2026-12-29 16:52:34.31644+00', NULL, 'tg_67d392', '2026-12-29 16:52:34.317925+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-c99d-7605-8a3c-c3f49d94d900', 'worker', 'worker', 'support', '\x056d71f8da34a2f8fac4bf239c51132fdb45c3698d5119158035eace3f2cd555', '2026-12-29 16:52:34.333185+00', NULL, 'tg_4b7481', '2026-12-29 16:52:34.334717+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cac4-748f-8ff0-9f70069bebf7', 'worker', 'worker', 'support', '\xabfa42ff6381671a3dee77ab742dd6bc2e0c61ddb67ef67eac4cb47fff446ca8', '2026-12-29 16:52:34.628433+00', NULL, 'tg_288e21', '2026-12-29 16:52:34.630577+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cafd-7672-8984-a5af6aa6df15', 'worker', 'worker', 'support', '\xec3d9488d1dc439dcbb7f25412097e0684713da65c2f87af7e6470cc24dbae94', '2026-12-29 16:52:34.685761+00', NULL, 'tg_2d74af', '2026-12-29 16:52:34.687434+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cb2f-7411-a792-09a960c35f45', 'worker', 'worker', 'support', '\xb8e679476d1b090cac97215b16e02cce40b49fb53d184df5eae4f503098fd840', '2026-12-29 16:52:34.735274+00', NULL, 'tg_2c8e58', '2026-12-29 16:52:34.736906+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cba7-72bd-9b01-2832cc30049d', 'worker', 'worker', 'research', '\x9af8bd53dabb014960c80f60d046af397d029e923cb295f7665001dc312f118a', '2026-12-29 16:52:34.855768+00', NULL, 'tg_bca7c7', '2026-12-29 16:52:34.858131+00');
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cbcd-776b-9ded-39a3bbde46f2', 'admin', 'admin', NULL, '\x88e73b78c016e430c7880dcd33b79551b1171f1521c0a41fd6d5f9fb3171ac97', '2026-12-29 16:52:34.892924+00', NULL, 'tg_4b102d', NULL);
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cbcf-7418-b3e0-e2c80e4ca77f', 'reviewer', 'reviewer', NULL, '\xcceb100637f4026008a42fb81a6d3d800a0dfd7f6ab556acebd243a2c80707a0', '2026-12-29 16:52:34.895716+00', NULL, 'tg_a49587', NULL);
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cbd1-7057-91a0-a849d1aad9ef', 'submitter', 'submitter', NULL, '\x72dbf2b0e338886329cce99f6ef93f86accc2e9d2beacea0849c6914a61ec353', '2026-12-29 16:52:34.897137+00', NULL, 'tg_135fc4', NULL);
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cbd2-760f-ad30-660382b6ce2f', 'viewer', 'viewer', NULL, '\xdc50d9b085feacb16bf9c13de59d73a503411ba02b97980bf97d6d7061baa791', '2026-12-29 16:52:34.898545+00', NULL, 'tg_82fc56', NULL);
INSERT INTO taskgate.keys VALUES ('01a2c2b7-cbd3-76d9-881b-ea15430221f8', 'worker', 'worker', 'support', '\xc879b2c8a8f49547d4c62834ebe252d4e8deab90523de0abc6cbea98ed6e0596', '2026-12-29 16:52:34.899765+00', NULL, 'tg_252c83', NULL);


INSERT INTO taskgate.likenesses VALUES ('\x75b69e092062617f5fc87e33dbe7706d', '\x07346ed058fcc8c6ae4759397d6ef015', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f', '2027-01-28 16:52:34.079155+00');
INSERT INTO taskgate.likenesses VALUES ('\x75b69e092062617f5fc87e33dbe7706d', '\x07346ed058fcc8c6ae4759397d6ef015', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f', '2027-01-28 16:52:34.12863+00');
INSERT INTO taskgate.likenesses VALUES ('\xb81cfd20b46eb06d3971af071bf7bbef', '\x07346ed058fcc8c6ae4759397d6ef015', '01a2c2b7-cb54-71fe-b715-b23e08554544', '2027-01-28 16:52:34.764759+00');
INSERT INTO taskgate.likenesses VALUES ('\x017f969130b90464938772a4b6826f92', '\x07346ed058fcc8c6ae4759397d6ef015', '01a2c2b7-cb5e-7170-a750-af13c22a74a8', '2027-01-28 16:52:34.78315+00');
INSERT INTO taskgate.likenesses VALUES ('\x1e5eb4d40596ece0f74fe7351d20b4f5', '\xc6afcd38f62d39e47d8db19803e403fa', '01a2c2b7-cb7a-71c7-af84-5929090fa58a', '2027-01-28 16:52:34.816452+00');


INSERT INTO taskgate.log_chunks VALUES ('01a2c2b7-cba3-7500-9153-de971174b2d2', 2, 0, '\x5374657020310a');


INSERT INTO taskgate.migrations VALUES (1, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (2, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (3, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (4, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (5, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (6, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (7, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (8, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (9, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (10, '2026-12-29 16:52:33.904154+00');
INSERT INTO taskgate.migrations VALUES (11, '2026-12-29 16:52:33.904154+00');


INSERT INTO taskgate.outgoing VALUES ('01a2c2b7-cb71-725f-af38-4568b442477a', '01a2c2b7-cb54-71fe-b715-b23e08554544', 5, 'By **hand**.', '["ana@example.org"]', '{"id": "key:admin", "name": "admin", "trusted": true}', '["helpdesk", {"details": {"cc": [], "from": "help@example.com", "name": "", "thread": ["f008e9be-b650-4b49-9854-dbca298a5d33@example.org"], "subject": "Kept", "answers_to": null}, "may_loop": true, "recipients": ["ana@example.org"]}, true]', false, 'pending', NULL, '\xed566a9a6d7e514773b78c6285b2550f', NULL, '\xe0d7990920ae7b1df0dd110502581c7a6729663d121dcffddb6ca6c604571aef', '2026-12-29 16:52:34.800831+00', NULL, NULL);


INSERT INTO taskgate.replies VALUES ('\xed566a9a6d7e514773b78c6285b2550f', '\xa8c7a62203aa350e9dd1ea766da03f10', '01a2c2b7-cb54-71fe-b715-b23e08554544', false, '2026-12-29 16:52:34.809106+00');


INSERT INTO taskgate.run_logs VALUES ('01a2c2b7-cba3-7500-9153-de971174b2d2', 2, 7, NULL, NULL);


INSERT INTO taskgate.saved_replies VALUES ('01a2c2b7-cba1-76bd-ad16-79a63eaa0bee', 'Thanks', 'Thank you, {name}.');


INSERT INTO taskgate.search VALUES ('01a2c2b7-c901-715e-923f-ab12bc0ef110', '''100'' ''604060232'' ''99'' ''a'' ''ana'' ''csv'' ''drops'' ''example'' ''export'' ''file'' ''gives'' ''last'' ''of'' ''report'' ''row'' ''rows'' ''ruiz'' ''shop'' ''the''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c908-7648-a051-2c02584de286', '''1798563154'' ''664942'' ''a'' ''c0123456'' ''could'' ''drops'' ''every'' ''have'' ''look'' ''minutes'' ''someone'' ''ten'' ''the'' ''u0123456'' ''vpn''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', '''disk'' ''full'' ''hook''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c91b-7116-b3b4-3af73c68870b', '''again'' ''disk'' ''full'' ''hook''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c91e-72fa-b6c8-551baa70f32c', '''admin'' ''key'' ''nobody'' ''s'' ''yet''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c922-7459-b137-9211b1c61bf8', '''admin'' ''claimed'' ''key'' ''not'' ''yet''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c925-7686-a0cc-d76e12d5bb10', '''admin'' ''key'' ''running''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c937-7042-bdb6-05afb029d537', '''admin'' ''key'' ''running''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c947-72f5-a8c9-8d7c7ef736b3', '''admin'' ''for'' ''key'' ''review''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c957-76ad-9084-2bfe509e518f', '''admin'' ''blocked'' ''key''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c973-73db-bd97-3ed6c5c4ec4d', '''01a2c2b7'' ''1'' ''713d'' ''841f'' ''c092168ef54f'' ''c969'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c979-70cf-bf08-5d7dd8ad8931', '''01a2c2b7'' ''2'' ''713d'' ''841f'' ''c092168ef54f'' ''c969'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c966-7775-92d2-8835fa10661a', '''admin'' ''key'' ''waiting''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-cba3-7500-9153-de971174b2d2', '''a'' ''admin'' ''key'' ''log'' ''with''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c97e-704d-9228-4dcef1750571', '''01a2c2b7'' ''3'' ''713d'' ''841f'' ''c092168ef54f'' ''c969'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c99a-7436-9961-d6b07d7a86f4', '''admin'' ''key'' ''rejected''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c9ab-7502-9a8f-5a4a9ef2238d', '''admin'' ''key'' ''late'' ''too''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-cac0-701e-8a9e-9555bad02d8f', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-cb5e-7170-a750-af13c22a74a8', '''27612d3a'' ''439e'' ''52ef'' ''a'' ''afef'' ''ana'' ''e6247273b1cf'' ''example'' ''have'' ''look'' ''merged'' ''org'' ''please''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-cb7a-71c7-af84-5929090fa58a', '''2b191f3e4dfb'' ''2d72568c'' ''41f3'' ''9553'' ''a'' ''c1b3'' ''example'' ''have'' ''look'' ''net'' ''org'' ''please'' ''question'' ''spam''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-c883-7533-b6c2-cc516ad7f42f', '''a'' ''ana'' ''broken'' ''customer'' ''example'' ''first'' ''grusse'' ''here'' ''is'' ''it'' ''log'' ''org'' ''question'' ''regular'' ''s'' ''the'' ''た'' ''れ'' ''壊''');
INSERT INTO taskgate.search VALUES ('01a2c2b7-cb54-71fe-b715-b23e08554544', '''01a2c2b7'' ''4b49'' ''7170'' ''9854'' ''a'' ''a750'' ''admin'' ''af13c22a74a8'' ''ana'' ''b650'' ''billing'' ''by'' ''cb5e'' ''dbca298a5d33'' ''example'' ''f008e9be'' ''hand'' ''have'' ''in'' ''kept'' ''labels'' ''look'' ''merged'' ''none'' ''org'' ''owner'' ''please''');


INSERT INTO taskgate.search_queue OVERRIDING SYSTEM VALUE VALUES (34, '{01a2c2b7-d7ab-76ec-9d81-19ececdf6314}');


INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c883-7533-b6c2-cc516ad7f42f', '01a2c2b7-c883-7533-b6c2-cc516ad7f42f', NULL, NULL, 0, 'email', 'helpdesk', 'first@example.org', 'A question', 'Grüße! It''s ''broken'' \ 壊れた
', NULL, 'normal', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', false, NULL, '[]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "others": ["help@example.com"], "subject": "A question", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "first@example.org", "references": []}', NULL, 'PENDING_APPROVAL', 'support', 'proposal', false, '{"id": "01a2c2b7-c8fc-76c4-aeaf-224495bdd591", "gaps": [], "links": [{"url": "https://example.com/7", "label": "Order"}], "reply": "We are **on it**.", "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 4, "decided_by": null, "recipients": ["ana@example.org"], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.171372Z"}', '884b0235-ef57-4602-9dfe-f9fd5b6ade28', '["helpdesk", {"details": {"cc": [], "from": "help@example.com", "name": "", "thread": ["first@example.org", "fb8da14e-716d-4477-81b0-8d012ef6fa54@example.org"], "subject": "A question", "answers_to": null}, "may_loop": true, "recipients": ["ana@example.org"]}, true]', false, NULL, false, 0, NULL, 5, 4, 0, NULL, NULL, '2026-12-29 16:52:34.171372+00', '2026-12-29 16:52:34.079155+00', NULL, '2026-12-29 16:52:34.160064+00', '2026-12-29 16:52:34.160064+00', NULL, NULL, '2026-12-29 16:52:34.079155+00', '2026-12-29 16:52:34.170589+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c901-715e-923f-ab12bc0ef110', '01a2c2b7-c901-715e-923f-ab12bc0ef110', NULL, NULL, 0, 'github', 'repo', 'example/shop#604060232', 'Export drops the last row', 'A report of 100 rows gives a CSV file of 99.', NULL, 'normal', '{"id": "ana-ruiz", "name": "ana-ruiz", "trusted": false}', false, 'https://github.com/example/shop/issues/604060232', '["bug"]', '{"kind": "issue", "number": 604060232, "repository": "example/shop"}', '{"kind": "issue", "number": 604060232, "node_id": null, "repository": "example/shop", "repository_id": 1}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.178239+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.178239+00', '2026-12-29 16:52:34.178239+00', false, 'markdown', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c908-7648-a051-2c02584de286', '01a2c2b7-c908-7648-a051-2c02584de286', NULL, NULL, 0, 'slack', 'chat', 'C0123456:1798563154.664942', 'The VPN drops every ten minutes. Could someone have a look?', 'The VPN drops every ten minutes. Could someone have a look?', NULL, 'normal', '{"id": "U0123456", "name": "U0123456", "trusted": false}', false, NULL, '[]', '{"ts": "1798563154.664942", "team": "T0123456", "channel": "C0123456", "thread_ts": "1798563154.664942"}', '{"ts": "1798563154.664942", "team": "T0123456", "user": "U0123456", "channel": "C0123456", "mentioned": [], "thread_ts": "1798563154.664942"}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.184422+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.184422+00', '2026-12-29 16:52:34.184422+00', false, 'markdown', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', '01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', NULL, NULL, 0, 'webhook', 'hook', 'disk', 'Disk full', '', NULL, 'urgent', '{"id": "hook", "name": "hook", "trusted": false}', false, NULL, '["ops"]', '{"free": 0.5}', '{}', NULL, 'CANCELLED', 'support', 'proposal', false, NULL, NULL, NULL, false, '{"code": "cancelled", "message": "It was a test."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.189618+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.189618+00', '2026-12-29 16:52:34.195279+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c91b-7116-b3b4-3af73c68870b', '01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', NULL, '01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', 0, 'webhook', 'hook', 'disk', 'Disk full', 'Again', NULL, 'urgent', '{"id": "hook", "name": "hook", "trusted": false}', false, NULL, '["ops"]', '{}', '{}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.201627+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.201627+00', '2026-12-29 16:52:34.201627+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c91e-72fa-b6c8-551baa70f32c', '01a2c2b7-c91e-72fa-b6c8-551baa70f32c', NULL, NULL, 0, 'manual', 'manual', NULL, 'Nobody''s yet', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'CREATED', NULL, NULL, false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.206746+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.206746+00', '2026-12-29 16:52:34.206746+00', false, 'text', NULL, NULL, NULL, NULL, 'CREATED', NULL);
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c922-7459-b137-9211b1c61bf8', '01a2c2b7-c922-7459-b137-9211b1c61bf8', NULL, NULL, 0, 'manual', 'manual', NULL, 'Not yet claimed', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'ASSIGNED', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.210663+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.210663+00', '2026-12-29 16:52:34.210663+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c925-7686-a0cc-d76e12d5bb10', '01a2c2b7-c925-7686-a0cc-d76e12d5bb10', NULL, NULL, 0, 'manual', 'manual', NULL, 'Running', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'PROCESSING', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, '48e7ab76-4970-424f-8e05-cbb8977368cf', '2026-12-29 16:57:34.228317+00', '2026-12-29 16:57:34.228317+00', '2026-12-29 16:52:34.21419+00', NULL, '2026-12-29 16:52:34.221465+00', '2026-12-29 16:52:34.221465+00', NULL, NULL, '2026-12-29 16:52:34.21419+00', '2026-12-29 16:52:34.227544+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c937-7042-bdb6-05afb029d537', '01a2c2b7-c937-7042-bdb6-05afb029d537', NULL, NULL, 0, 'manual', 'manual', NULL, 'Running', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_PROGRESS', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, 'e280136c-da64-4850-9225-cc30d65686a4', '2026-12-29 16:57:34.244907+00', '2026-12-29 16:57:34.244907+00', '2026-12-29 16:52:34.232111+00', NULL, '2026-12-29 16:52:34.238985+00', '2026-12-29 16:52:34.238985+00', NULL, NULL, '2026-12-29 16:52:34.232111+00', '2026-12-29 16:52:34.244344+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c947-72f5-a8c9-8d7c7ef736b3', '01a2c2b7-c947-72f5-a8c9-8d7c7ef736b3', NULL, NULL, 0, 'manual', 'manual', NULL, 'For review', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_REVIEW', 'research', 'external', true, '{"id": "01a2c2b7-c955-7595-be3d-b2200d80da47", "gaps": [], "links": [], "reply": null, "action": null, "content": "# Findings", "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.260537Z"}', '1f63697b-4419-47aa-ac05-7181ce7db165', NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-29 16:52:34.260537+00', '2026-12-29 16:52:34.247816+00', NULL, '2026-12-29 16:52:34.254603+00', '2026-12-29 16:52:34.254603+00', NULL, NULL, '2026-12-29 16:52:34.247816+00', '2026-12-29 16:52:34.259949+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c957-76ad-9084-2bfe509e518f', '01a2c2b7-c957-76ad-9084-2bfe509e518f', NULL, NULL, 0, 'manual', 'manual', NULL, 'Blocked', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'BLOCKED', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-29 16:52:34.276101+00', '2026-12-29 16:52:34.264212+00', NULL, '2026-12-29 16:52:34.270845+00', '2026-12-29 16:52:34.270845+00', NULL, NULL, '2026-12-29 16:52:34.264212+00', '2026-12-29 16:52:34.275533+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c973-73db-bd97-3ed6c5c4ec4d', '01a2c2b7-c966-7775-92d2-8835fa10661a', '01a2c2b7-c966-7775-92d2-8835fa10661a', NULL, 1, 'delegation', 'delegation', NULL, 'Part 1', '', NULL, 'normal', '{"id": "key:01a2c2b7-c969-713d-841f-c092168ef54f", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2c2b7-c969-713d-841f-c092168ef54f', 'COMPLETED', 'research', 'external', true, '{"id": "01a2c2b7-c989-7071-a1fc-0cc98caa0a82", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.313003Z"}', '58fdc216-bb3a-40ac-bbec-8087d071f467', NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-29 16:52:34.313003+00', '2026-12-29 16:52:34.290133+00', NULL, '2026-12-29 16:52:34.309344+00', '2026-12-29 16:52:34.309344+00', 3600, '2026-12-29 17:52:34.290133+00', '2026-12-29 16:52:34.290133+00', '2026-12-29 16:52:34.312467+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c979-70cf-bf08-5d7dd8ad8931', '01a2c2b7-c966-7775-92d2-8835fa10661a', '01a2c2b7-c966-7775-92d2-8835fa10661a', NULL, 1, 'delegation', 'delegation', NULL, 'Part 2', '', NULL, 'normal', '{"id": "key:01a2c2b7-c969-713d-841f-c092168ef54f", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2c2b7-c969-713d-841f-c092168ef54f', 'FAILED', 'research', 'external', true, NULL, NULL, NULL, false, '{"code": "worker_failed", "message": "No access"}', false, 0, NULL, 3, 2, 1, NULL, NULL, '2026-12-29 16:52:34.323747+00', '2026-12-29 16:52:34.295397+00', NULL, '2026-12-29 16:52:34.320148+00', '2026-12-29 16:52:34.320148+00', 3600, '2026-12-29 17:52:34.295397+00', '2026-12-29 16:52:34.295397+00', '2026-12-29 16:52:34.323211+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c966-7775-92d2-8835fa10661a', '01a2c2b7-c966-7775-92d2-8835fa10661a', NULL, NULL, 0, 'manual', 'manual', NULL, 'Waiting', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'WAITING', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-29 16:52:34.327615+00', '2026-12-29 16:52:34.27912+00', NULL, '2026-12-29 16:52:34.285447+00', '2026-12-29 16:52:34.285447+00', NULL, NULL, '2026-12-29 16:52:34.27912+00', '2026-12-29 16:52:34.327086+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-cba3-7500-9153-de971174b2d2', '01a2c2b7-cba3-7500-9153-de971174b2d2', NULL, NULL, 0, 'manual', 'manual', NULL, 'With a log', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_REVIEW', 'research', 'external', true, '{"id": "01a2c2b7-cbc2-716c-ae12-b00531d73acc", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [{"id": "01a2c2b7-cbc2-716c-ae12-b00602a32ef4", "url": null, "size": 5, "error": null, "sha256": "8a7525b1492fb84833f5c4a69b30f4bfbb134f9b666b61a2c1872d63d234c085", "status": "stored", "filename": "notes.txt", "content_type": "text/plain"}], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.881200Z"}', '903857da-7b84-427b-bb97-30f3b962f0b2', NULL, false, NULL, false, 0, NULL, 4, 2, 0, NULL, NULL, '2026-12-29 16:52:34.8812+00', '2026-12-29 16:52:34.851577+00', NULL, '2026-12-29 16:52:34.862458+00', '2026-12-29 16:52:34.862458+00', NULL, NULL, '2026-12-29 16:52:34.851577+00', '2026-12-29 16:52:34.880362+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c97e-704d-9228-4dcef1750571', '01a2c2b7-c966-7775-92d2-8835fa10661a', '01a2c2b7-c966-7775-92d2-8835fa10661a', NULL, 1, 'delegation', 'delegation', NULL, 'Part 3', '', NULL, 'normal', '{"id": "key:01a2c2b7-c969-713d-841f-c092168ef54f", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2c2b7-c969-713d-841f-c092168ef54f', 'ASSIGNED', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.30096+00', NULL, NULL, NULL, 3600, '2026-12-29 17:52:34.30096+00', '2026-12-29 16:52:34.30096+00', '2026-12-29 16:52:34.30096+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c99a-7436-9961-d6b07d7a86f4', '01a2c2b7-c99a-7436-9961-d6b07d7a86f4', NULL, NULL, 0, 'manual', 'manual', NULL, 'Rejected', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'REJECTED', 'support', 'proposal', true, '{"id": "01a2c2b7-c9a4-717a-9701-7c3c5a9cfea7", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.340573Z"}', '1e101a22-24dc-4a48-ae6f-73f662d80eb5', NULL, false, '{"code": "rejected", "message": "No."}', false, 0, NULL, 4, 2, 0, NULL, NULL, '2026-12-29 16:52:34.340573+00', '2026-12-29 16:52:34.33089+00', NULL, '2026-12-29 16:52:34.336936+00', '2026-12-29 16:52:34.336936+00', NULL, NULL, '2026-12-29 16:52:34.33089+00', '2026-12-29 16:52:34.343692+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-c9ab-7502-9a8f-5a4a9ef2238d', '01a2c2b7-c9ab-7502-9a8f-5a4a9ef2238d', NULL, NULL, 0, 'manual', 'manual', NULL, 'Too late', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'TIMED_OUT', NULL, NULL, false, NULL, NULL, NULL, false, '{"code": "timed_out", "message": "Its 0.01 s ran out before any worker had claimed it."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.347768+00', NULL, NULL, NULL, 0.01, '2026-12-29 16:52:34.357768+00', '2026-12-29 16:52:34.347768+00', '2026-12-29 16:52:34.56668+00', false, 'text', NULL, NULL, NULL, NULL, 'CREATED', NULL);
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-cac0-701e-8a9e-9555bad02d8f', '01a2c2b7-cac0-701e-8a9e-9555bad02d8f', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'EXECUTED', 'support', 'proposal', true, '{"id": "01a2c2b7-cad4-7022-b7c3-b1e9decaabd0", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.643611Z"}', 'c3445f92-367b-45d7-9338-111504f1747d', NULL, true, NULL, false, 0, NULL, 6, 2, 0, NULL, NULL, '2026-12-29 16:52:34.643611+00', '2026-12-29 16:52:34.625165+00', NULL, '2026-12-29 16:52:34.633945+00', '2026-12-29 16:52:34.633945+00', NULL, NULL, '2026-12-29 16:52:34.625165+00', '2026-12-29 16:52:34.659247+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', '01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'FAILED', 'support', 'proposal', true, '{"id": "01a2c2b7-cb09-761d-9ba2-d4dd391c2e48", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.696933Z"}', '82ba2924-cb06-4331-871c-ba53c00b4261', NULL, true, '{"code": "action_failed", "message": "the execute_url of support answered 422: No such order"}', false, 0, NULL, 5, 2, 0, NULL, NULL, '2026-12-29 16:52:34.696933+00', '2026-12-29 16:52:34.682171+00', NULL, '2026-12-29 16:52:34.690056+00', '2026-12-29 16:52:34.690056+00', NULL, NULL, '2026-12-29 16:52:34.682171+00', '2026-12-29 16:52:34.709141+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', '01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'APPROVED', 'support', 'proposal', true, '{"id": "01a2c2b7-cb3a-7743-89e3-dff1e5e0bd29", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.745629Z"}', 'e10cf92e-6bae-4b75-bce2-f1b1cb79700a', NULL, true, NULL, false, 0, NULL, 5, 2, 0, NULL, NULL, '2026-12-29 16:52:34.745629+00', '2026-12-29 16:52:34.732012+00', NULL, '2026-12-29 16:52:34.739555+00', '2026-12-29 16:52:34.739555+00', NULL, NULL, '2026-12-29 16:52:34.732012+00', '2026-12-29 16:52:34.758389+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-d7ab-76ec-9d81-19ececdf6314', '01a2c2b7-d7ab-76ec-9d81-19ececdf6314', NULL, NULL, 0, 'manual', 'manual', NULL, 'A file is on its way', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'CREATED', NULL, NULL, false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:37.969916+00', '2026-12-29 16:53:37.969916+00', NULL, NULL, NULL, NULL, '2026-12-29 16:52:37.969916+00', '2026-12-29 16:52:37.969916+00', false, 'text', NULL, NULL, NULL, NULL, 'CREATED', NULL);
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-cb5e-7170-a750-af13c22a74a8', '01a2c2b7-cb5e-7170-a750-af13c22a74a8', NULL, NULL, 0, 'email', 'helpdesk', '27612d3a-52ef-439e-afef-e6247273b1cf@example.org', 'Merged', 'Please have a look.
', NULL, 'normal', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', false, NULL, '[]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "others": ["help@example.com"], "subject": "Merged", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "27612d3a-52ef-439e-afef-e6247273b1cf@example.org", "references": []}', NULL, 'CANCELLED', 'support', 'proposal', false, NULL, NULL, NULL, false, '{"code": "merged", "message": "Merged into 01a2c2b7-cb54-71fe-b715-b23e08554544."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.78315+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.78315+00', '2026-12-29 16:52:34.789774+00', false, 'text', NULL, '01a2c2b7-cb54-71fe-b715-b23e08554544', NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-cb54-71fe-b715-b23e08554544', '01a2c2b7-cb54-71fe-b715-b23e08554544', NULL, NULL, 0, 'email', 'helpdesk', 'f008e9be-b650-4b49-9854-dbca298a5d33@example.org', 'Kept', 'Please have a look.
', NULL, 'normal', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', false, NULL, '["billing"]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "others": ["help@example.com"], "subject": "Kept", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "f008e9be-b650-4b49-9854-dbca298a5d33@example.org", "references": []}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 5, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.764759+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.764759+00', '2026-12-29 16:52:34.800831+00', false, 'text', 'admin', NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c2b7-cb7a-71c7-af84-5929090fa58a', '01a2c2b7-cb7a-71c7-af84-5929090fa58a', NULL, NULL, 0, 'email', 'helpdesk', '2d72568c-c1b3-41f3-9553-2b191f3e4dfb@example.org', 'A question', 'Please have a look.
', NULL, 'normal', '{"id": "spam@example.net", "name": "spam@example.net", "trusted": false}', false, NULL, '[]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "spam@example.net", "others": ["help@example.com"], "subject": "A question", "reply_to": ["spam@example.net"], "recipient": "help@example.com", "message_id": "2d72568c-c1b3-41f3-9553-2b191f3e4dfb@example.org", "references": []}', NULL, 'CANCELLED', 'support', 'proposal', false, NULL, NULL, NULL, false, '{"code": "spam", "message": "Marked as spam."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-29 16:52:34.816452+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 16:52:34.816452+00', '2026-12-29 16:52:34.838002+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');


INSERT INTO taskgate.updates VALUES ('01a2c2b7-c883-7533-b6c2-cc516ad7f42f', 2, 'message', 'Here is the log.

> Grüße!
', 'Here is the log.', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', NULL, 'fb8da14e-716d-4477-81b0-8d012ef6fa54@example.org', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "others": ["help@example.com"], "subject": "A question", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "fb8da14e-716d-4477-81b0-8d012ef6fa54@example.org", "references": ["first@example.org"]}', '01a2c2b7-c8cf-76ab-ac91-bc0b213f00f6', true, '2026-12-29 16:52:34.12863+00', 'text');
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c883-7533-b6c2-cc516ad7f42f', 3, 'note', 'A regular customer.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 16:52:34.146956+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c883-7533-b6c2-cc516ad7f42f', 4, 'status', '', NULL, '{"id": "key:01a2c2b7-c8e8-72d2-8e15-b250be7ee8e1", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.158134+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c883-7533-b6c2-cc516ad7f42f', 5, 'status', 'Done', NULL, '{"id": "key:01a2c2b7-c8e8-72d2-8e15-b250be7ee8e1", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c2b7-c8fc-76c4-aeaf-224495bdd591", "gaps": [], "links": [{"url": "https://example.com/7", "label": "Order"}], "reply": "We are **on it**.", "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 4, "decided_by": null, "recipients": ["ana@example.org"], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.171372Z"}}', NULL, NULL, false, '2026-12-29 16:52:34.170589+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c90d-77cb-a557-27f9b8c5c97c', 2, 'status', 'It was a test.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'CANCELLED', NULL, '{"move": "cancel"}', NULL, NULL, false, '2026-12-29 16:52:34.195279+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c925-7686-a0cc-d76e12d5bb10', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-c929-75a3-8791-70f544e8bbb5", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.220494+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c925-7686-a0cc-d76e12d5bb10', 3, 'progress', 'Half way', NULL, '{"id": "key:01a2c2b7-c929-75a3-8791-70f544e8bbb5", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 16:52:34.227544+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c937-7042-bdb6-05afb029d537', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-c93a-7594-b37d-2a3ac7457eb5", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 16:52:34.238242+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c937-7042-bdb6-05afb029d537', 3, 'progress', 'Half way', NULL, '{"id": "key:01a2c2b7-c93a-7594-b37d-2a3ac7457eb5", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 16:52:34.244344+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c947-72f5-a8c9-8d7c7ef736b3', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-c94a-7185-91b9-0aa0fe17bda6", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 16:52:34.253878+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c947-72f5-a8c9-8d7c7ef736b3', 3, 'status', 'Done', NULL, '{"id": "key:01a2c2b7-c94a-7185-91b9-0aa0fe17bda6", "name": "worker", "trusted": false}', 'IN_REVIEW', NULL, '{"move": "submit", "result": {"id": "01a2c2b7-c955-7595-be3d-b2200d80da47", "gaps": [], "links": [], "reply": null, "action": null, "content": "# Findings", "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.260537Z"}}', NULL, NULL, false, '2026-12-29 16:52:34.259949+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c957-76ad-9084-2bfe509e518f', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-c95a-77b3-8548-0f0fb8307162", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.270146+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c957-76ad-9084-2bfe509e518f', 3, 'status', 'Which order?', NULL, '{"id": "key:01a2c2b7-c95a-77b3-8548-0f0fb8307162", "name": "worker", "trusted": false}', 'BLOCKED', NULL, '{"move": "block"}', NULL, NULL, false, '2026-12-29 16:52:34.275533+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c966-7775-92d2-8835fa10661a', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-c969-713d-841f-c092168ef54f", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.284708+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c973-73db-bd97-3ed6c5c4ec4d', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-c981-770e-8d32-50bfddcea8ab", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 16:52:34.308814+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c973-73db-bd97-3ed6c5c4ec4d', 3, 'status', 'Done', NULL, '{"id": "key:01a2c2b7-c981-770e-8d32-50bfddcea8ab", "name": "worker", "trusted": false}', 'COMPLETED', NULL, '{"move": "finish", "result": {"id": "01a2c2b7-c989-7071-a1fc-0cc98caa0a82", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.313003Z"}}', NULL, NULL, false, '2026-12-29 16:52:34.312467+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c979-70cf-bf08-5d7dd8ad8931', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-c98c-7433-bb47-8e2f0a5b1125", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 16:52:34.319602+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c979-70cf-bf08-5d7dd8ad8931', 3, 'status', 'No access', NULL, '{"id": "key:01a2c2b7-c98c-7433-bb47-8e2f0a5b1125", "name": "worker", "trusted": false}', 'FAILED', NULL, '{"move": "fail"}', NULL, NULL, false, '2026-12-29 16:52:34.323211+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c966-7775-92d2-8835fa10661a', 3, 'status', '', NULL, '{"id": "key:01a2c2b7-c969-713d-841f-c092168ef54f", "name": "worker", "trusted": false}', 'WAITING', NULL, '{"move": "wait"}', NULL, NULL, false, '2026-12-29 16:52:34.327086+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c99a-7436-9961-d6b07d7a86f4', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-c99d-7605-8a3c-c3f49d94d900", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.336442+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c99a-7436-9961-d6b07d7a86f4', 3, 'status', 'Done', NULL, '{"id": "key:01a2c2b7-c99d-7605-8a3c-c3f49d94d900", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c2b7-c9a4-717a-9701-7c3c5a9cfea7", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.340573Z"}}', NULL, NULL, false, '2026-12-29 16:52:34.339995+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c99a-7436-9961-d6b07d7a86f4', 4, 'status', 'No.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'REJECTED', NULL, '{"move": "reject", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.343692+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-c9ab-7502-9a8f-5a4a9ef2238d', 2, 'status', 'Its 0.01 s ran out before any worker had claimed it.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'TIMED_OUT', NULL, '{"move": "time_out"}', NULL, NULL, false, '2026-12-29 16:52:34.56668+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cac0-701e-8a9e-9555bad02d8f', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-cac4-748f-8ff0-9f70069bebf7", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.63253+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cac0-701e-8a9e-9555bad02d8f', 3, 'status', 'Done', NULL, '{"id": "key:01a2c2b7-cac4-748f-8ff0-9f70069bebf7", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c2b7-cad4-7022-b7c3-b1e9decaabd0", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.643611Z"}}', NULL, NULL, false, '2026-12-29 16:52:34.642865+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cac0-701e-8a9e-9555bad02d8f', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.648251+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cac0-701e-8a9e-9555bad02d8f', 5, 'progress', 'The action was carried out.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 16:52:34.659247+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cac0-701e-8a9e-9555bad02d8f', 6, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'EXECUTED', NULL, '{"move": "execute"}', NULL, NULL, false, '2026-12-29 16:52:34.659247+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-cafd-7672-8984-a5af6aa6df15", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.689257+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', 3, 'status', 'Done', NULL, '{"id": "key:01a2c2b7-cafd-7672-8984-a5af6aa6df15", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c2b7-cb09-761d-9ba2-d4dd391c2e48", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.696933Z"}}', NULL, NULL, false, '2026-12-29 16:52:34.696355+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.700515+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-caf9-70ac-92d9-b9dace5b79a3', 5, 'status', 'The action failed: the execute_url of support answered 422: No such order', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'FAILED', NULL, '{"move": "abort"}', NULL, NULL, false, '2026-12-29 16:52:34.709141+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-cb2f-7411-a792-09a960c35f45", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.738762+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', 3, 'status', 'Done', NULL, '{"id": "key:01a2c2b7-cb2f-7411-a792-09a960c35f45", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c2b7-cb3a-7743-89e3-dff1e5e0bd29", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.745629Z"}}', NULL, NULL, false, '2026-12-29 16:52:34.745066+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve", "worker": "support"}', NULL, NULL, false, '2026-12-29 16:52:34.749231+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb2b-731f-8ed4-f6b0726e8a9a', 5, 'progress', 'The action will be tried again: the execute_url of support answered 503: Service Unavailable', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 16:52:34.758389+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb54-71fe-b715-b23e08554544', 2, 'note', 'Merged in: `Merged` (01a2c2b7-cb5e-7170-a750-af13c22a74a8).', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{"merged_from": "01a2c2b7-cb5e-7170-a750-af13c22a74a8"}', NULL, NULL, false, '2026-12-29 16:52:34.789774+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb54-71fe-b715-b23e08554544', 3, 'message', 'Please have a look.
', NULL, '{"id": "ana@example.org", "name": "Ana", "trusted": false}', NULL, '27612d3a-52ef-439e-afef-e6247273b1cf@example.org', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": [], "merged_from": "01a2c2b7-cb5e-7170-a750-af13c22a74a8"}', NULL, NULL, true, '2026-12-29 16:52:34.78315+00', 'text');
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb5e-7170-a750-af13c22a74a8', 2, 'status', 'Merged into 01a2c2b7-cb54-71fe-b715-b23e08554544.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'CANCELLED', NULL, '{"move": "discard"}', NULL, NULL, false, '2026-12-29 16:52:34.789774+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb54-71fe-b715-b23e08554544', 4, 'note', 'Labels: none → `billing`. Owner: none → `admin`.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{"changed": {"owner": {"to": "admin", "from": null}, "labels": {"to": ["billing"], "from": []}}}', NULL, NULL, false, '2026-12-29 16:52:34.797043+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb54-71fe-b715-b23e08554544', 5, 'note', 'By **hand**.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{"reply": {"id": "01a2c2b7-cb71-725f-af38-4568b442477a", "recipients": ["ana@example.org"]}}', NULL, NULL, false, '2026-12-29 16:52:34.800831+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cb7a-71c7-af84-5929090fa58a', 2, 'status', 'Marked as spam, and `spam@example.net` blocked.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'CANCELLED', NULL, '{"move": "discard"}', NULL, NULL, false, '2026-12-29 16:52:34.838002+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cba3-7500-9153-de971174b2d2', 2, 'status', '', NULL, '{"id": "key:01a2c2b7-cba7-72bd-9b01-2832cc30049d", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 16:52:34.860442+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cba3-7500-9153-de971174b2d2', 3, 'progress', 'Files for the result.', NULL, '{"id": "key:01a2c2b7-cba7-72bd-9b01-2832cc30049d", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 16:52:34.880362+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c2b7-cba3-7500-9153-de971174b2d2', 4, 'status', 'Done', NULL, '{"id": "key:01a2c2b7-cba7-72bd-9b01-2832cc30049d", "name": "worker", "trusted": false}', 'IN_REVIEW', NULL, '{"move": "submit", "result": {"id": "01a2c2b7-cbc2-716c-ae12-b00531d73acc", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [{"id": "01a2c2b7-cbc2-716c-ae12-b00602a32ef4", "url": null, "size": 5, "error": null, "sha256": "8a7525b1492fb84833f5c4a69b30f4bfbb134f9b666b61a2c1872d63d234c085", "status": "stored", "filename": "notes.txt", "content_type": "text/plain"}], "newer_input": false, "submitted_at": "2026-12-29T16:52:34.881200Z"}}', NULL, NULL, false, '2026-12-29 16:52:34.880362+00', NULL);


INSERT INTO taskgate.worker_states VALUES ('research', 'admin', NULL, NULL, 0, NULL, 0);


SELECT pg_catalog.setval('taskgate.search_queue_id_seq', 34, true);


ALTER TABLE ONLY taskgate.attachments
    ADD CONSTRAINT attachments_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (sha256);


ALTER TABLE ONLY taskgate.blocked_senders
    ADD CONSTRAINT blocked_senders_key_key UNIQUE (key);


ALTER TABLE ONLY taskgate.blocked_senders
    ADD CONSTRAINT blocked_senders_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.conversation_keys
    ADD CONSTRAINT conversation_keys_pkey PRIMARY KEY (key, conversation_id);


ALTER TABLE ONLY taskgate.conversation_members
    ADD CONSTRAINT conversation_members_pkey PRIMARY KEY (conversation_id, member);


ALTER TABLE ONLY taskgate.dedupe_keys
    ADD CONSTRAINT dedupe_keys_pkey PRIMARY KEY (key);


ALTER TABLE ONLY taskgate.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.episodes
    ADD CONSTRAINT episodes_pkey PRIMARY KEY (conversation_id, number, dedupe_key);


ALTER TABLE ONLY taskgate.handovers
    ADD CONSTRAINT handovers_pkey PRIMARY KEY (task_id, worker);


ALTER TABLE ONLY taskgate.job_destinations
    ADD CONSTRAINT job_destinations_pkey PRIMARY KEY (destination, kind);


ALTER TABLE ONLY taskgate.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.keys
    ADD CONSTRAINT keys_hash_key UNIQUE (hash);


ALTER TABLE ONLY taskgate.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.log_chunks
    ADD CONSTRAINT log_chunks_pkey PRIMARY KEY (task_id, claim_seq, start);


ALTER TABLE ONLY taskgate.loose_objects
    ADD CONSTRAINT loose_objects_pkey PRIMARY KEY (location);


ALTER TABLE ONLY taskgate.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


ALTER TABLE ONLY taskgate.outgoing
    ADD CONSTRAINT outgoing_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.pollers
    ADD CONSTRAINT pollers_pkey PRIMARY KEY (source_name, name);


ALTER TABLE ONLY taskgate.presence
    ADD CONSTRAINT presence_pkey PRIMARY KEY (task_id, person_id);


ALTER TABLE ONLY taskgate.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (source_name, reason);


ALTER TABLE ONLY taskgate.replies
    ADD CONSTRAINT replies_pkey PRIMARY KEY (key, recipient);


ALTER TABLE ONLY taskgate.run_logs
    ADD CONSTRAINT run_logs_pkey PRIMARY KEY (task_id, claim_seq);


ALTER TABLE ONLY taskgate.saved_replies
    ADD CONSTRAINT saved_replies_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.search
    ADD CONSTRAINT search_pkey PRIMARY KEY (task_id);


ALTER TABLE ONLY taskgate.search_queue
    ADD CONSTRAINT search_queue_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);


ALTER TABLE ONLY taskgate.source_states
    ADD CONSTRAINT source_states_pkey PRIMARY KEY (source_name, key);


ALTER TABLE ONLY taskgate.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (name);


ALTER TABLE ONLY taskgate.updates
    ADD CONSTRAINT updates_pkey PRIMARY KEY (task_id, seq);


ALTER TABLE ONLY taskgate.worker_states
    ADD CONSTRAINT worker_states_pkey PRIMARY KEY (worker);


CREATE INDEX attachments_by_blob ON taskgate.attachments USING btree (sha256);


CREATE INDEX attachments_by_task ON taskgate.attachments USING btree (task_id, seq);


CREATE INDEX conversation_keys_by_conversation ON taskgate.conversation_keys USING btree (conversation_id);


CREATE INDEX dedupe_keys_by_task ON taskgate.dedupe_keys USING btree (task_id);


CREATE INDEX dedupe_keys_expiring ON taskgate.dedupe_keys USING btree (expires_at) WHERE (expires_at IS NOT NULL);


CREATE INDEX deliveries_by_outcome ON taskgate.deliveries USING btree (source_name, outcome, id);


CREATE INDEX deliveries_by_replay ON taskgate.deliveries USING btree (replay_of) WHERE (replay_of IS NOT NULL);


CREATE INDEX deliveries_by_sender_id ON taskgate.deliveries USING btree (sender_delivery_id) WHERE (sender_delivery_id IS NOT NULL);


CREATE INDEX deliveries_by_unused_key ON taskgate.deliveries USING gin (unused_keys) WHERE (unused_keys IS NOT NULL);


CREATE INDEX deliveries_failed ON taskgate.deliveries USING btree (id) WHERE (outcome = 'failed'::text);


CREATE INDEX deliveries_ignored ON taskgate.deliveries USING btree (id) WHERE (outcome = 'ignored'::text);


CREATE INDEX deliveries_without_keys ON taskgate.deliveries USING btree (source_name, id) WHERE ((outcome = ANY (ARRAY['ignored'::text, 'failed'::text])) AND (unused_keys IS NULL) AND (raw IS NOT NULL));


CREATE INDEX handovers_open ON taskgate.handovers USING btree (worker) WHERE is_open;


CREATE INDEX jobs_by_task ON taskgate.jobs USING btree (task_id);


CREATE INDEX jobs_due ON taskgate.jobs USING btree (destination, run_at) WHERE (status = 'pending'::text);


CREATE INDEX likenesses_by_key ON taskgate.likenesses USING btree (key, conversation_id);


CREATE INDEX loose_objects_due ON taskgate.loose_objects USING btree (delete_at);


CREATE INDEX outgoing_by_task ON taskgate.outgoing USING btree (task_id, id);


CREATE INDEX replies_by_recipient ON taskgate.replies USING btree (recipient, created_at) WHERE automatic;


CREATE INDEX replies_by_task ON taskgate.replies USING btree (task_id);


CREATE INDEX search_by_word ON taskgate.search USING gin (words) WITH (gin_pending_list_limit='16384') WHERE (words IS NOT NULL);


CREATE INDEX search_to_index ON taskgate.search USING btree (task_id) WHERE (words IS NULL);


CREATE UNIQUE INDEX stalls_open ON taskgate.stalls USING btree (worker) WHERE (ended_at IS NULL);


CREATE INDEX tasks_by_activity ON taskgate.tasks USING btree (worker, busy_until) WHERE (busy_until IS NOT NULL);


CREATE INDEX tasks_by_age ON taskgate.tasks USING btree (created_at);


CREATE INDEX tasks_by_author ON taskgate.tasks USING btree ("left"(lower((author ->> 'id'::text)), 300), id);


CREATE INDEX tasks_by_conversation ON taskgate.tasks USING btree (conversation_id);


CREATE INDEX tasks_by_deadline ON taskgate.tasks USING btree (deadline_at) WHERE ((deadline_at IS NOT NULL) AND (NOT effect_started) AND (taskgate.phase(status) = ANY (ARRAY['queued'::text, 'processing'::text, 'finalizing'::text])));


CREATE INDEX tasks_by_external_id ON taskgate.tasks USING hash (external_id);


CREATE INDEX tasks_by_follows ON taskgate.tasks USING btree (follows_id) WHERE (follows_id IS NOT NULL);


CREATE INDEX tasks_by_label ON taskgate.tasks USING gin (labels) WHERE (labels <> '[]'::jsonb);


CREATE INDEX tasks_by_lease ON taskgate.tasks USING btree (lease_expires_at) WHERE (lease_expires_at IS NOT NULL);


CREATE INDEX tasks_by_merge ON taskgate.tasks USING btree (merged_into) WHERE (merged_into IS NOT NULL);


CREATE INDEX tasks_by_need ON taskgate.tasks USING btree (taskgate.need(status, needs_attention, parent_id), priority DESC, id) WHERE (taskgate.need(status, needs_attention, parent_id) IS NOT NULL);


CREATE INDEX tasks_by_owner ON taskgate.tasks USING btree (owner, id) WHERE (owner IS NOT NULL);


CREATE INDEX tasks_by_parent ON taskgate.tasks USING btree (parent_id) WHERE (parent_id IS NOT NULL);


CREATE INDEX tasks_by_status ON taskgate.tasks USING btree (status, id);


CREATE INDEX tasks_cooling ON taskgate.tasks USING btree (worker, next_wake_at) WHERE (next_wake_at IS NOT NULL);


CREATE INDEX tasks_noticed ON taskgate.tasks USING btree (worker) WHERE (needs_attention OR (wakes > 0));


CREATE UNIQUE INDEX tasks_one_open ON taskgate.tasks USING btree (conversation_id) WHERE ((parent_id IS NULL) AND (NOT is_extra) AND (status <> ALL (ARRAY['EXECUTED'::text, 'COMPLETED'::text, 'REJECTED'::text, 'FAILED'::text, 'CANCELLED'::text, 'TIMED_OUT'::text])));


CREATE INDEX tasks_to_claim ON taskgate.tasks USING btree (worker, priority DESC, id) WHERE (status = ANY (ARRAY['QUEUED'::text, 'ASSIGNED'::text]));


CREATE INDEX tasks_to_watch ON taskgate.tasks USING btree (worker, claimable_at) WHERE ((status = ANY (ARRAY['QUEUED'::text, 'ASSIGNED'::text])) AND (NOT needs_attention));


CREATE TRIGGER object_left AFTER DELETE ON taskgate.blobs FOR EACH ROW WHEN ((old.location IS NOT NULL)) EXECUTE FUNCTION taskgate.track_object();


CREATE TRIGGER object_left AFTER DELETE ON taskgate.deliveries FOR EACH ROW WHEN ((old.location IS NOT NULL)) EXECUTE FUNCTION taskgate.track_object();


CREATE TRIGGER object_moved AFTER UPDATE ON taskgate.blobs FOR EACH ROW WHEN ((old.location IS DISTINCT FROM new.location)) EXECUTE FUNCTION taskgate.track_object();


CREATE TRIGGER object_moved AFTER UPDATE ON taskgate.deliveries FOR EACH ROW WHEN ((old.location IS DISTINCT FROM new.location)) EXECUTE FUNCTION taskgate.track_object();


CREATE TRIGGER object_taken AFTER INSERT ON taskgate.blobs FOR EACH ROW WHEN ((new.location IS NOT NULL)) EXECUTE FUNCTION taskgate.track_object();


CREATE TRIGGER object_taken AFTER INSERT ON taskgate.deliveries FOR EACH ROW WHEN ((new.location IS NOT NULL)) EXECUTE FUNCTION taskgate.track_object();


ALTER TABLE ONLY taskgate.attachments
    ADD CONSTRAINT attachments_sha256_fkey FOREIGN KEY (sha256) REFERENCES taskgate.blobs(sha256);


ALTER TABLE ONLY taskgate.attachments
    ADD CONSTRAINT attachments_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.jobs
    ADD CONSTRAINT jobs_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.log_chunks
    ADD CONSTRAINT log_chunks_task_id_claim_seq_fkey FOREIGN KEY (task_id, claim_seq) REFERENCES taskgate.run_logs(task_id, claim_seq) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.outgoing
    ADD CONSTRAINT outgoing_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.replies
    ADD CONSTRAINT replies_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.run_logs
    ADD CONSTRAINT run_logs_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.tasks
    ADD CONSTRAINT tasks_follows_id_fkey FOREIGN KEY (follows_id) REFERENCES taskgate.tasks(id) ON DELETE SET NULL;


ALTER TABLE ONLY taskgate.tasks
    ADD CONSTRAINT tasks_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.updates
    ADD CONSTRAINT updates_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;
