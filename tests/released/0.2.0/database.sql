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


INSERT INTO taskgate.attachments VALUES ('01a2c270-afc8-72b6-a0b7-869626ac191c', '01a2c270-afc8-72b6-a0b7-86950862d7cd', 0, 'photo.bin', 'application/octet-stream', 256, '40aff2e9d2d8922e47afd4648e6967497158785fbd1da870e7110266bf944880', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c270-b023-73b8-b8a2-ad7c1c8698f1', '01a2c270-afc8-72b6-a0b7-86950862d7cd', 2, 'log.txt', 'application/octet-stream', 8, '950c765003e484a3f136703922326df65be4ea40b08fab16eac9f278ed126d70', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c270-b06a-7436-864a-0cb3402005bc', '01a2c270-b06a-7436-864a-0cb2213500f6', 0, 'a.txt', 'text/plain', 1, 'ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c270-b06a-7436-864a-0cb469c755bc', '01a2c270-b06a-7436-864a-0cb2213500f6', 0, 'b', 'application/octet-stream', NULL, NULL, 'unavailable', 'https://x.invalid/b', 'downloads are turned off');
INSERT INTO taskgate.attachments VALUES ('01a2c270-b2dc-7196-b8f9-b740e0913105', '01a2c270-b2be-704c-b6ad-8b98ec401a69', 5, 'terms.txt', 'text/plain', 5, 'ede5489964834a514b61c7a4a8370be2452dd4a7d807180f14991ccc11ad2430', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c270-b354-7016-b3ef-31f0ed67ed81', '01a2c270-b31e-7239-8fa0-d282b8d9a406', 3, 'notes.txt', 'text/plain', 5, '8a7525b1492fb84833f5c4a69b30f4bfbb134f9b666b61a2c1872d63d234c085', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2c270-bf51-72eb-b856-d4d1ec3fe988', '01a2c270-bf51-72eb-b856-d4d06f646a37', 0, 'slow.pdf', 'application/pdf', NULL, NULL, 'pending', 'http://127.0.0.1:39149/slow.pdf', NULL);


INSERT INTO taskgate.blobs VALUES ('40aff2e9d2d8922e47afd4648e6967497158785fbd1da870e7110266bf944880', '\x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9fa0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedfe0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff', NULL);
INSERT INTO taskgate.blobs VALUES ('950c765003e484a3f136703922326df65be4ea40b08fab16eac9f278ed126d70', '\x6c696e6520310d0a', NULL);
INSERT INTO taskgate.blobs VALUES ('ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb', '\x61', NULL);
INSERT INTO taskgate.blobs VALUES ('ede5489964834a514b61c7a4a8370be2452dd4a7d807180f14991ccc11ad2430', '\x5465726d73', NULL);
INSERT INTO taskgate.blobs VALUES ('8a7525b1492fb84833f5c4a69b30f4bfbb134f9b666b61a2c1872d63d234c085', '\x4e6f746573', NULL);


INSERT INTO taskgate.blocked_senders VALUES ('01a2c270-b30d-7018-8f66-cd83d3679373', '\x0c14e9b272e2a75e7810c97777790c28', 'helpdesk', 'spam@example.net', 'admin', '2026-12-29 15:34:55.491425+00');


INSERT INTO taskgate.conversation_keys VALUES ('\x0e5a04ad2fd0d8e79eb5268aab828ea8', '01a2c270-afc8-72b6-a0b7-86950862d7cd');
INSERT INTO taskgate.conversation_keys VALUES ('\x294d66b55d8a4325309d6263669065af', '01a2c270-afc8-72b6-a0b7-86950862d7cd');
INSERT INTO taskgate.conversation_keys VALUES ('\xf19e3f4225fa7c6bc204fbe45bdbdeac', '01a2c270-b060-771b-9c0d-32bd1fb5c13e');
INSERT INTO taskgate.conversation_keys VALUES ('\x65aaf339b37c90eaa722eb6d9b4ea4ee', '01a2c270-b065-73b3-a109-a48f8f675d58');
INSERT INTO taskgate.conversation_keys VALUES ('\x7431199115483389b413d2dc48001ff6', '01a2c270-b06a-7436-864a-0cb2213500f6');
INSERT INTO taskgate.conversation_keys VALUES ('\xa7def1c74a2acec9bf4724aa426a0c0d', '01a2c270-b2be-704c-b6ad-8b98ec401a69');
INSERT INTO taskgate.conversation_keys VALUES ('\x4bcf623cf8bac954b393c44fc0989c2c', '01a2c270-b2c8-718c-b4a1-bf410eb1b687');
INSERT INTO taskgate.conversation_keys VALUES ('\x9e735aa7cfbcbeb13484811bd3052aa1', '01a2c270-b2be-704c-b6ad-8b98ec401a69');
INSERT INTO taskgate.conversation_keys VALUES ('\xbf9f400e6fe39822827332a9c1ef78e0', '01a2c270-b2e4-756b-b024-808ebcbc72f8');


INSERT INTO taskgate.conversation_members VALUES ('01a2c270-afc8-72b6-a0b7-86950862d7cd', '\x7e0bf58fad37d33843debed4cacdbf38');
INSERT INTO taskgate.conversation_members VALUES ('01a2c270-afc8-72b6-a0b7-86950862d7cd', '\xdf7b43e3c24d5f57b699b48eb9e53012');
INSERT INTO taskgate.conversation_members VALUES ('01a2c270-b2be-704c-b6ad-8b98ec401a69', '\x7e0bf58fad37d33843debed4cacdbf38');
INSERT INTO taskgate.conversation_members VALUES ('01a2c270-b2be-704c-b6ad-8b98ec401a69', '\xdf7b43e3c24d5f57b699b48eb9e53012');
INSERT INTO taskgate.conversation_members VALUES ('01a2c270-b2c8-718c-b4a1-bf410eb1b687', '\x7e0bf58fad37d33843debed4cacdbf38');
INSERT INTO taskgate.conversation_members VALUES ('01a2c270-b2c8-718c-b4a1-bf410eb1b687', '\xdf7b43e3c24d5f57b699b48eb9e53012');
INSERT INTO taskgate.conversation_members VALUES ('01a2c270-b2e4-756b-b024-808ebcbc72f8', '\x6dd9b07ccbd1690d5ffab7d689506645');
INSERT INTO taskgate.conversation_members VALUES ('01a2c270-b2e4-756b-b024-808ebcbc72f8', '\xdf7b43e3c24d5f57b699b48eb9e53012');


INSERT INTO taskgate.dedupe_keys VALUES ('\xa0a0f7c0d0d1867eb9f6d15a35bfd9c3', '01a2c270-afc8-72b6-a0b7-86950862d7cd', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa7fa4fd351ef830006d1cd69306e33da', '01a2c270-afc8-72b6-a0b7-86950862d7cd', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x75eb2667e425f7044ed8259736da70fa', '01a2c270-b060-771b-9c0d-32bd1fb5c13e', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa3038a77d4e63de6020a33e66620bac8', '01a2c270-b065-73b3-a109-a48f8f675d58', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xf088132f02a7bb90097f7a19bb57c144', '01a2c270-b06a-7436-864a-0cb2213500f6', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xd58c709d821d353ac262015b8f341913', '01a2c270-b0b7-72ef-bfcf-f2c6bc8213e8', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x2c9516854bce66b8cb8e85e54beaf8d1', '01a2c270-b0bd-77ee-bf2d-ed833de87707', '\x6d9ff35450bc5aba124bd0a0bdc570220c0de011e46ed192a818c3559b515bda', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x258f38752f044c8c5815e60ab363240f', '01a2c270-b0c1-7207-a5a9-4b0f1b616737', '\x289c1854e286370f97893348894c9bc1ea26459b4958c080289024ddeaa63a04', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xfe8c7515b20d1248251b95afe1d0ec52', '01a2c270-b0c4-764f-821c-b3c6cf92776c', '\x28aa53673928b1e0c0c1cd2e35cf17092a0b94861051dbc7c436294ce1466dd8', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x19edb2da4de880eb57a0c72d64c10a74', '01a2c270-b0d6-73b2-8c13-104fde51005b', '\x9333537221458ca8894e845931ec7c8874050b25938b8fd8915a13d4455ca9bd', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xd95e49a88735476e1f1dae8b8415f24b', '01a2c270-b0e7-744d-8758-75a346b36f3f', '\x733e5bbe6bd476da314554cb0769e38cc98e9bcc1734cbce2713ea153d511a57', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x23fc1105f79d0b3511f766c69d2bcc6b', '01a2c270-b0f8-77de-935b-070e5f343164', '\xab22bf1b847d4a6c275f4ce3aa9c631c6c385f6d98292d2ebaadb59aa60b6f8e', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xb0f9a2f35f664e9a3799cdaf748e985c', '01a2c270-b109-75b6-a608-4b649b9a07ed', '\xab3f1d92657a4785ef16d61a45041ef51202e5249db91f81a6dc6fb95fc1249c', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xd5266add00303ca7a5c17ef5820942a7', '01a2c270-b116-758e-8989-d064ea490da5', '\x8fe5bf738cfb7d48716dc7f52635c15de61d614b813ca399b4bc0fd0af502ce1', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x03a179f81b1d4875b31fee4a0a08a87d', '01a2c270-b11d-7203-97be-ef1a819d8f76', '\xf15a0ad4a906682770dcc85c6f130b0e8539d07b632cbcac332c71e025bdf555', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xe79152e4e5956fe91e7f3b0f9281e6fd', '01a2c270-b122-76cf-baf6-becf2515386d', '\x11e9061179d26b67709c7614d440b4a5b196e2be445d05d244238ca83023298a', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x2f0d5d4c37c60cfa791302960b907f7c', '01a2c270-b14a-720d-a637-819377f3572c', '\xc212af6506e3b4243b0a9756db6893ad3ed2091a513c55b3e2b0e23bc8a8d073', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x4695359e2baa70412546fc42ab4bc168', '01a2c270-b15d-757e-975d-e41c01b63a01', '\x922c2cd3d2508d2a30949305c606cdc95b257a7fcaa2990c4420d7940467b8ce', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x460f92f851153007780836033f735637', '01a2c270-b1ee-7043-84f3-bfdbfcaf93b7', '\xdbc12dda1201496dcb68ded0ee2b0ef4a24616c894c65b1bf67079a730011671', '2027-01-28 15:34:55.224698+00');
INSERT INTO taskgate.dedupe_keys VALUES ('\x880139ed76089e395604b88887cac0ef', '01a2c270-b203-76a8-9e17-be5bda044f3d', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x8a72fabca5679767c4452c1651303066', '01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x4aa32125d8e574d8680677437ff4e893', '01a2c270-b275-74f1-84d0-12abe576a232', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x832db693d7d8f9f6e12e7f59c27c2e69', '01a2c270-b2be-704c-b6ad-8b98ec401a69', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x210537431db916f12bb35e946289858a', '01a2c270-b2c8-718c-b4a1-bf410eb1b687', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x7f119cc80f4ff784413db2ef218d548a', '01a2c270-b2e4-756b-b024-808ebcbc72f8', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x1a871a335a3cb77e0056db1d1ce4c237', '01a2c270-b31e-7239-8fa0-d282b8d9a406', '\xa94802cbc869a4cb4e984d605c66e858b6b0b3ea4f7d801e089449006f57de55', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x864200aa5fbb28356406ddaf6ba221b6', '01a2c270-bf51-72eb-b856-d4d06f646a37', '\x14c7b154b336dc7931733b9b12c2520f386fbffed92c885ff0c61fe8d0486473', NULL);


INSERT INTO taskgate.deliveries VALUES ('01a2c270-afb7-71e0-8162-dfeea08c3ea1', 'helpdesk', 'created', NULL, '{01a2c270-afc8-72b6-a0b7-86950862d7cd}', '2026-12-29 15:34:54.704453+00', 'ana@example.org', 'A question', 'first@example.org', 951, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d333031303131313033363430313633393333313d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d333031303131313033363430313633393333313d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4772c3bcc39f65212049742773202762726f6b656e27205c20e5a38ae3828ce3819f0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d333031303131313033363430313633393333313d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d2270686f746f2e62696e220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a41414543417751464267634943516f4c4441304f4478415245684d554652595847426b6147787764486838674953496a4a43556d4a7967704b6973734c5334764d4445794d7a51314e6a63340d0a4f546f375044302b50304242516b4e4552555a4853456c4b5330784e546b395155564a54564656575631685a576c746358563566594746695932526c5a6d646f6157707262473175623342780d0a636e4e3064585a3365486c3665337839666e2b4167594b44684957476834694a696f754d6a5936506b4a47536b3553566c7065596d5a71626e4a32656e3643686f714f6b7061616e714b6d710d0a7136797472712b7773624b7a744c573274376935757275387662362f774d484377385446787366497963724c7a4d334f7a3944523074505531646258324e6e6132397a6433742f6734654c6a0d0a354f586d352b6a70367576733765377638504879382f5431397666342b6672372f50332b2f773d3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d333031303131313033363430313633393333313d3d2d2d0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b006-7771-9da6-85c74648a4b5', 'helpdesk', 'duplicate', NULL, '{01a2c270-afc8-72b6-a0b7-86950862d7cd}', '2026-12-29 15:34:54.729872+00', 'ana@example.org', 'A question', 'first@example.org', 951, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d333031303131313033363430313633393333313d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d333031303131313033363430313633393333313d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4772c3bcc39f65212049742773202762726f6b656e27205c20e5a38ae3828ce3819f0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d333031303131313033363430313633393333313d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d2270686f746f2e62696e220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a41414543417751464267634943516f4c4441304f4478415245684d554652595847426b6147787764486838674953496a4a43556d4a7967704b6973734c5334764d4445794d7a51314e6a63340d0a4f546f375044302b50304242516b4e4552555a4853456c4b5330784e546b395155564a54564656575631685a576c746358563566594746695932526c5a6d646f6157707262473175623342780d0a636e4e3064585a3365486c3665337839666e2b4167594b44684957476834694a696f754d6a5936506b4a47536b3553566c7065596d5a71626e4a32656e3643686f714f6b7061616e714b6d710d0a7136797472712b7773624b7a744c573274376935757275387662362f774d484377385446787366497963724c7a4d334f7a3944523074505531646258324e6e6132397a6433742f6734654c6a0d0a354f586d352b6a70367576733765377638504879382f5431397666342b6672372f50332b2f773d3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d333031303131313033363430313633393333313d3d2d2d0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b020-7665-9110-c668287eca4e', 'helpdesk', 'updated', NULL, '{01a2c270-afc8-72b6-a0b7-86950862d7cd}', '2026-12-29 15:34:54.753488+00', 'ana@example.org', 'A question', '917a127a-76df-4301-aef3-2040cba2ce02@example.org', 670, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c39313761313237612d373664662d343330312d616566332d323034306362613263653032406578616d706c652e6f72673e0d0a496e2d5265706c792d546f3a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353234333236313132373133373636313237323d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353234333236313132373133373636313237323d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4865726520697320746865206c6f672e0d0a0d0a3e204772c3bcc39f65210d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353234333236313132373133373636313237323d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d226c6f672e747874220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a62476c755a53417844516f3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353234333236313132373133373636313237323d3d2d2d0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b02b-71aa-b114-fe018f33d182', 'helpdesk', 'ignored', 'it is an out-of-office or other automatic reply', '{}', '2026-12-29 15:34:54.764862+00', 'ana@example.org', 'Out of office', '7d6dab9e-65f9-467d-89e3-9f19fc7599c3@example.org', 278, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a204f7574206f66206f66666963650d0a4d6573736167652d49443a203c37643664616239652d363566392d343637642d383965332d396631396663373539396333406578616d706c652e6f72673e0d0a4175746f2d5375626d69747465643a206175746f2d7265706c6965640d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a4920616d20617761792e0d0a', '{"\\xbccf0472c15b6fb56103eae1f90184a2","\\x4bc053252fb0476859d54e1a942e688f","\\x08b213cecf124ab1bc479c91f39bd0dc"}', 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b05f-7407-b7ef-69ddc59bbd78', 'repo', 'created', NULL, '{01a2c270-b060-771b-9c0d-32bd1fb5c13e}', '2026-12-29 15:34:54.816453+00', 'ana-ruiz', 'Export drops the last row', 'example/shop#903339007', 406, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "content-length": "406", "x-github-event": "issues", "accept-encoding": "gzip, deflate", "x-github-delivery": "0e7cb7d6-81f4-425a-af85-8ff419ccc6f0", "x-hub-signature-256": "(hidden)"}', NULL, '0e7cb7d6-81f4-425a-af85-8ff419ccc6f0', NULL, '\x7b22616374696f6e223a20226f70656e6564222c20226973737565223a207b226e756d626572223a203930333333393030372c20227469746c65223a20224578706f72742064726f707320746865206c61737420726f77222c2022626f6479223a202241207265706f7274206f662031303020726f77732067697665732061204353562066696c65206f662039392e222c20227374617465223a20226f70656e222c202275736572223a207b226c6f67696e223a2022616e612d7275697a222c202274797065223a202255736572227d2c20226c6162656c73223a205b7b226e616d65223a2022627567227d5d2c202268746d6c5f75726c223a202268747470733a2f2f6769746875622e636f6d2f6578616d706c652f73686f702f6973737565732f393033333339303037227d2c20227265706f7369746f7279223a207b226964223a20312c202266756c6c5f6e616d65223a20226578616d706c652f73686f70227d2c202273656e646572223a207b226c6f67696e223a2022616e612d7275697a222c202274797065223a202255736572227d7d', NULL, 'ana-ruiz', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b065-73b3-a109-a48e43301416', 'chat', 'created', NULL, '{01a2c270-b065-73b3-a109-a48f8f675d58}', '2026-12-29 15:34:54.822028+00', 'U0123456', 'The VPN drops every ten minutes. Could someone have a look?', 'C0123456:1798558494.583673', 220, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "content-length": "220", "accept-encoding": "gzip, deflate", "x-slack-signature": "(hidden)", "x-slack-request-timestamp": "1798558494"}', NULL, NULL, NULL, '\x7b2274797065223a20226576656e745f63616c6c6261636b222c20227465616d5f6964223a20225430313233343536222c20226576656e74223a207b2274797065223a20226d657373616765222c20226368616e6e656c223a20224330313233343536222c202275736572223a20225530313233343536222c202274657874223a20225468652056504e2064726f70732065766572792074656e206d696e757465732e20436f756c6420736f6d656f6e6520686176652061206c6f6f6b3f222c20227473223a2022313739383535383439342e353833363733227d7d', NULL, 'U0123456', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b069-76e2-91ad-0b6988aaa80d', 'hook', 'created', NULL, '{01a2c270-b06a-7436-864a-0cb2213500f6}', '2026-12-29 15:34:54.826621+00', 'hook', 'Disk full', 'disk', 213, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "webhook-id": "msg_d071608619d4425ab43b0b374b10684b", "content-type": "application/json", "content-length": "213", "accept-encoding": "gzip, deflate", "webhook-signature": "(hidden)", "webhook-timestamp": "1798558494"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224469736b2066756c6c222c202265787465726e616c5f6964223a20226469736b222c20227072696f72697479223a2022757267656e74222c20226c6162656c73223a205b226f7073225d2c20226d65746164617461223a207b2266726565223a20302e357d2c20226174746163686d656e7473223a205b7b2266696c656e616d65223a2022612e747874222c2022636f6e74656e745f626173653634223a202259513d3d227d2c207b2275726c223a202268747470733a2f2f782e696e76616c69642f62227d5d7d', NULL, 'hook', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b074-7771-80d0-bc1f52829ae6', 'hook', 'created', NULL, '{01a2c270-b0b7-72ef-bfcf-f2c6bc8213e8}', '2026-12-29 15:34:54.900692+00', 'hook', 'Disk full', 'disk', 105, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "webhook-id": "msg_9a1312af9c7a48edbf0996a75d6b8f95", "content-type": "application/json", "content-length": "105", "accept-encoding": "gzip, deflate", "webhook-signature": "(hidden)", "webhook-timestamp": "1798558494"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224469736b2066756c6c222c202265787465726e616c5f6964223a20226469736b222c20227072696f72697479223a2022757267656e74222c20226c6162656c73223a205b226f7073225d2c2022626f6479223a2022416761696e227d', NULL, 'hook', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b0bc-77b1-addb-9b88b5edb1cf', 'manual', 'created', NULL, '{01a2c270-b0bd-77ee-bf2d-ed833de87707}', '2026-12-29 15:34:54.909493+00', 'key:admin', 'Nobody''s yet', NULL, 27, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "27", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224e6f626f6479277320796574227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b0c1-7207-a5a9-4b0e251ef3a6', 'manual', 'created', NULL, '{01a2c270-b0c1-7207-a5a9-4b0f1b616737}', '2026-12-29 15:34:54.913909+00', 'key:admin', 'Not yet claimed', NULL, 52, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "52", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224e6f742079657420636c61696d6564222c2022776f726b6572223a20227265736561726368227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b0c4-764f-821c-b3c594ba2948', 'manual', 'created', NULL, '{01a2c270-b0c4-764f-821c-b3c6cf92776c}', '2026-12-29 15:34:54.917148+00', 'key:admin', 'Running', NULL, 43, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252756e6e696e67222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b0d6-73b2-8c13-104e4b93af59', 'manual', 'created', NULL, '{01a2c270-b0d6-73b2-8c13-104fde51005b}', '2026-12-29 15:34:54.935316+00', 'key:admin', 'Running', NULL, 44, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "44", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252756e6e696e67222c2022776f726b6572223a20227265736561726368227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b0e7-744d-8758-75a25ee64b72', 'manual', 'created', NULL, '{01a2c270-b0e7-744d-8758-75a346b36f3f}', '2026-12-29 15:34:54.95164+00', 'key:admin', 'For review', NULL, 47, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "47", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022466f7220726576696577222c2022776f726b6572223a20227265736561726368227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b0f8-77de-935b-070d62fd9305', 'manual', 'created', NULL, '{01a2c270-b0f8-77de-935b-070e5f343164}', '2026-12-29 15:34:54.969145+00', 'key:admin', 'Blocked', NULL, 43, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022426c6f636b6564222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b108-7775-b009-bfdc85e60620', 'manual', 'created', NULL, '{01a2c270-b109-75b6-a608-4b649b9a07ed}', '2026-12-29 15:34:54.985266+00', 'key:admin', 'Waiting', NULL, 43, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202257616974696e67222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b114-761f-8b28-1447dd3403ef', 'delegation', 'created', NULL, '{01a2c270-b116-758e-8989-d064ea490da5}', '2026-12-29 15:34:54.997061+00', 'key:01a2c270-b10c-72b0-92b4-e1ec62e662d6', 'Part 1', NULL, 43, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742031222c2022776f726b6572223a20227265736561726368227d', NULL, 'worker', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b11a-73d4-a77a-2b649e1013b0', 'delegation', 'created', NULL, '{01a2c270-b11d-7203-97be-ef1a819d8f76}', '2026-12-29 15:34:55.002887+00', 'key:01a2c270-b10c-72b0-92b4-e1ec62e662d6', 'Part 2', NULL, 43, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742032222c2022776f726b6572223a20227265736561726368227d', NULL, 'worker', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b120-73c0-8654-e329bc26e79a', 'delegation', 'created', NULL, '{01a2c270-b122-76cf-baf6-becf2515386d}', '2026-12-29 15:34:55.008437+00', 'key:01a2c270-b10c-72b0-92b4-e1ec62e662d6', 'Part 3', NULL, 43, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742033222c2022776f726b6572223a20227265736561726368227d', NULL, 'worker', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b149-7568-96d3-52c28ab2960c', 'manual', 'created', NULL, '{01a2c270-b14a-720d-a637-819377f3572c}', '2026-12-29 15:34:55.050327+00', 'key:admin', 'Rejected', NULL, 44, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "44", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252656a6563746564222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b15d-757e-975d-e41b45b284a6', 'manual', 'created', NULL, '{01a2c270-b15d-757e-975d-e41c01b63a01}', '2026-12-29 15:34:55.06947+00', 'key:admin', 'Too late', NULL, 48, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "48", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022546f6f206c617465222c202274696d656f75745f7365636f6e6473223a20302e30317d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b1ed-7531-97f1-3a60b26edd8b', 'manual', 'created', 'erased', '{01a2c270-b1ee-7043-84f3-bfdbfcaf93b7}', '2026-12-29 15:34:55.218497+00', '', '', NULL, 21, '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b202-730f-b24b-32465f4c48e8', 'manual', 'created', NULL, '{01a2c270-b203-76a8-9e17-be5bda044f3d}', '2026-12-29 15:34:55.23526+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "42", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b23e-75c2-a5ad-cd9dfd4874ff', 'manual', 'created', NULL, '{01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1}', '2026-12-29 15:34:55.294689+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "42", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b274-76b1-8a81-b1f7bf9ad1e9', 'manual', 'created', NULL, '{01a2c270-b275-74f1-84d0-12abe576a232}', '2026-12-29 15:34:55.349275+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "42", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b2b5-77b9-b83d-53fb37006a5c', 'helpdesk', 'created', NULL, '{01a2c270-b2be-704c-b6ad-8b98ec401a69}', '2026-12-29 15:34:55.414215+00', 'ana@example.org', 'Kept', 'f95a3800-0920-4f85-a6f8-1dc657b69154@example.org', 248, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a204b6570740d0a4d6573736167652d49443a203c66393561333830302d303932302d346638352d613666382d316463363537623639313534406578616d706c652e6f72673e0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a506c6561736520686176652061206c6f6f6b2e0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b2c8-718c-b4a1-bf40c000f93f', 'helpdesk', 'created', NULL, '{01a2c270-b2c8-718c-b4a1-bf410eb1b687}', '2026-12-29 15:34:55.432773+00', 'ana@example.org', 'Merged', '369d6ddb-ce7e-4e9f-965f-7063eb809bf6@example.org', 250, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a204d65726765640d0a4d6573736167652d49443a203c33363964366464622d636537652d346539662d393635662d373036336562383039626636406578616d706c652e6f72673e0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a506c6561736520686176652061206c6f6f6b2e0d0a', NULL, 'Ana', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b2e3-734f-81d2-588530d30da3', 'helpdesk', 'created', NULL, '{01a2c270-b2e4-756b-b024-808ebcbc72f8}', '2026-12-29 15:34:55.466621+00', 'spam@example.net', 'A question', '4630b640-9d51-41e7-898d-646ee5580d8a@example.org', 249, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a207370616d406578616d706c652e6e65740d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c34363330623634302d396435312d343165372d383938642d363436656535353830643861406578616d706c652e6f72673e0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a506c6561736520686176652061206c6f6f6b2e0d0a', NULL, 'spam@example.net', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-b31e-7239-8fa0-d281c249f911', 'manual', 'created', NULL, '{01a2c270-b31e-7239-8fa0-d282b8d9a406}', '2026-12-29 15:34:55.518951+00', 'key:admin', 'With a log', NULL, 47, '{"host": "127.0.0.1:36345", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "47", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022576974682061206c6f67222c2022776f726b6572223a20227265736561726368227d', NULL, 'admin', NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2c270-bf4f-7393-af81-bd82a4307700', 'manual', 'created', NULL, '{01a2c270-bf51-72eb-b856-d4d06f646a37}', '2026-12-29 15:34:58.684198+00', 'key:admin', 'A file is on its way', NULL, 96, '{"host": "127.0.0.1:45339", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "authorization": "(hidden)", "content-length": "96", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022412066696c65206973206f6e2069747320776179222c20226174746163686d656e7473223a205b7b2275726c223a2022687474703a2f2f3132372e302e302e313a33393134392f736c6f772e706466227d5d7d', NULL, 'admin', NULL, NULL);


INSERT INTO taskgate.job_destinations VALUES ('details from chat', 'enrich', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('details from delegation', 'enrich', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('details from helpdesk', 'enrich', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('details from hook', 'enrich', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('details from manual', 'enrich', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('details from repo', 'enrich', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from chat', 'earlier', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from delegation', 'earlier', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from helpdesk', 'earlier', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from hook', 'earlier', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from manual', 'earlier', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('earlier messages from repo', 'earlier', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('execute_url of support', 'action', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('files of chat', 'download', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('files of delegation', 'download', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('files of helpdesk', 'download', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('files of hook', 'download', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('files of manual', 'download', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('files of repo', 'download', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('replies by hand of delegation', 'answer', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('replies by hand of helpdesk', 'answer', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('replies by hand of hook', 'answer', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('replies by hand of manual', 'answer', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('replies of delegation', 'reply', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('replies of helpdesk', 'reply', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('replies of hook', 'reply', '2026-12-29 15:34:58.643321+00');
INSERT INTO taskgate.job_destinations VALUES ('replies of manual', 'reply', '2026-12-29 15:34:58.643321+00');


INSERT INTO taskgate.jobs VALUES ('01a2c270-b252-777a-a357-457f477d8a13', 'action', '01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', 'execute_url of support', '{"to": "support", "body": {"data": {"task": {"id": "01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1", "url": null, "body": "", "flag": null, "error": null, "owner": null, "phase": "finalizing", "author": {"id": "key:admin", "name": "admin", "trusted": true}, "format": "text", "labels": [], "result": {"id": "01a2c270-b24e-7669-9569-06b19d77f685", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.309603Z"}, "source": "manual", "status": "APPROVED", "worker": "support", "subject": "Refund", "attempts": 0, "metadata": {}, "priority": "normal", "unquoted": "", "parent_id": null, "created_at": "2026-12-29T15:34:55.294689+00:00", "follows_id": null, "updated_at": "2026-12-29T15:34:55.313293+00:00", "attachments": [], "deadline_at": null, "external_id": null, "last_run_at": "2026-12-29T15:34:55.302849+00:00", "merged_into": null, "source_name": "manual", "needs_attention": false}, "worker": "support"}, "type": "task.approved", "timestamp": "2026-12-29T15:34:55.313293+00:00"}, "automatic": false}', 'failed', 1, '2026-12-29 15:35:10.317261+00', NULL, 'the execute_url of support answered 422: No such order', NULL, '2026-12-29 15:34:55.313293+00');
INSERT INTO taskgate.jobs VALUES ('01a2c270-b28e-70d7-980c-5ec16e052a5a', 'action', '01a2c270-b275-74f1-84d0-12abe576a232', 'execute_url of support', '{"to": "support", "body": {"data": {"task": {"id": "01a2c270-b275-74f1-84d0-12abe576a232", "url": null, "body": "", "flag": null, "error": null, "owner": null, "phase": "finalizing", "author": {"id": "key:admin", "name": "admin", "trusted": true}, "format": "text", "labels": [], "result": {"id": "01a2c270-b285-77c0-a927-564abd8156ac", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.364446Z"}, "source": "manual", "status": "APPROVED", "worker": "support", "subject": "Refund", "attempts": 0, "metadata": {}, "priority": "normal", "unquoted": "", "parent_id": null, "created_at": "2026-12-29T15:34:55.349275+00:00", "follows_id": null, "updated_at": "2026-12-29T15:34:55.37292+00:00", "attachments": [], "deadline_at": null, "external_id": null, "last_run_at": "2026-12-29T15:34:55.357997+00:00", "merged_into": null, "source_name": "manual", "needs_attention": false}, "worker": "support"}, "type": "task.approved", "timestamp": "2026-12-29T15:34:55.37292+00:00"}, "automatic": false}', 'pending', 1, '2026-12-29 16:34:55.390164+00', NULL, 'the execute_url of support answered 503: Service Unavailable', NULL, '2026-12-29 15:34:55.37292+00');
INSERT INTO taskgate.jobs VALUES ('01a2c270-b2dc-7196-b8f9-b7415854786d', 'answer', '01a2c270-b2be-704c-b6ad-8b98ec401a69', 'replies by hand of helpdesk', '{"reply": "01a2c270-b2db-716b-9f7d-58cc6fb49474"}', 'pending', 1, '2026-12-29 15:35:10.456139+00', 'e18983c2-fb67-471f-bdea-d0d18a57855f', NULL, NULL, '2026-12-29 15:34:55.450558+00');
INSERT INTO taskgate.jobs VALUES ('01a2c270-bf51-72eb-b856-d4d25362248f', 'download', '01a2c270-bf51-72eb-b856-d4d06f646a37', 'files of manual', '{"source": "manual", "attachment": "01a2c270-bf51-72eb-b856-d4d1ec3fe988"}', 'pending', 1, '2026-12-29 16:34:58.720583+00', NULL, '127.0.0.1 answered 503', '2026-12-29 15:35:58.684198+00', '2026-12-29 15:34:58.684198+00');


INSERT INTO taskgate.keys VALUES ('01a2c270-b042-707c-9b91-25d774a4e3b9', 'worker', 'worker', 'support', '\xcad170da995e48d29e06d247c28c809f4baa7249f4b196c723e73dfeb98e4124', '2026-12-29 15:34:54.786646+00', NULL, 'tg_6f909b', '2026-12-29 15:34:54.789227+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b0c8-734c-b603-62c34e9177a5', 'worker', 'worker', 'support', '\x107fd44eb7e3441aecde5680164e09c8a304c8183aaf28fb5f6b3f2b90a787ca', '2026-12-29 15:34:54.91997+00', NULL, 'tg_7abeb1', '2026-12-29 15:34:54.921749+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b0da-737f-9e23-9b4af62ad357', 'worker', 'worker', 'research', '\x7f08b8a6a7ca114372680d397aff15400e4296644453e5d92707d4e13a9943cd', '2026-12-29 15:34:54.938102+00', NULL, 'tg_c8a68a', '2026-12-29 15:34:54.939675+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b0ea-77f3-a2f5-fe16dba1c350', 'worker', 'worker', 'research', '\xa69950427862a9d943f90605d322589a2eea651d5b5ae2444947869df14f6e53', '2026-12-29 15:34:54.954325+00', NULL, 'tg_99df82', '2026-12-29 15:34:54.956211+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b0fc-7497-a232-1a64abfb6681', 'worker', 'worker', 'support', '\x259579fb18e784f78e422924f579aca48a4343ed9a369e8804025015f5226a3f', '2026-12-29 15:34:54.972144+00', NULL, 'tg_f5bf1b', '2026-12-29 15:34:54.973767+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b10c-72b0-92b4-e1ec62e662d6', 'worker', 'worker', 'support', '\x0a9499954e6cd6f95f7de9629ccb97ed199d41476b34a8b17888bc023451bed9', '2026-12-29 15:34:54.987895+00', NULL, 'tg_c1a4ab', '2026-12-29 15:34:54.98953+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b125-7285-b50d-762041fbdd9b', 'worker', 'worker', 'research', '\x61cc484b181ac24950fe45707a15352beb29c5b5430bfb133e5ba7ca7cb51b88', '2026-12-29 15:34:55.013435+00', NULL, 'tg_b21e5d', '2026-12-29 15:34:55.015576+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b135-7439-bcc6-4862c12aff15', 'worker', 'worker', 'research', '\x2a2616f5d4f37c62c94856f61202ad76723a13d2091ddd14cb2ba47ffe85b9a4', '2026-12-29 15:34:55.029427+00', NULL, 'tg_1c21f0', '2026-12-29 15:34:55.03348+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b14d-7119-a815-47e83880f810', 'worker', 'worker', 'support', '\x780fa07b1652a900753ac3da4fbba7477510b107e422dbe745dd180046a3e9a4', '2026-12-29 15:34:55.053047+00', NULL, 'tg_ff7e29', '2026-12-29 15:34:55.055449+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b206-7415-b4bb-fee1445a8652', 'worker', 'worker', 'support', '\x05f400d2e90eec6aa4e0a86f2383fadb8db03c5a21d7998c77f835f6973ab737', '2026-12-29 15:34:55.238504+00', NULL, 'tg_b06509', '2026-12-29 15:34:55.240623+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b242-7686-84a7-93d7747a5c39', 'worker', 'worker', 'support', '\x21d90c5634f51f2db20b7e42da769ab78b28a5c6cd580123c350e7d72c4afe57', '2026-12-29 15:34:55.298049+00', NULL, 'tg_848310', '2026-12-29 15:34:55.299839+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b279-76ea-9acc-ea906f8d5b03', 'worker', 'worker', 'support', '\xd034ae6cedfb38619dfdf594958f5dbf7031db4de1da72d156a6852129f1bd57', '2026-12-29 15:34:55.353112+00', NULL, 'tg_1b4857', '2026-12-29 15:34:55.355007+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b324-76fe-a964-8eecac9bec5a', 'worker', 'worker', 'research', '\x8d75bd0f1646ba039cca038f4c00a274af611ef7020458e4ce6d08f90132afab', '2026-12-29 15:34:55.524859+00', NULL, 'tg_bf62b7', '2026-12-29 15:34:55.529691+00');
INSERT INTO taskgate.keys VALUES ('01a2c270-b35e-75cf-b5d0-919ebc7e9249', 'admin', 'admin', NULL, '\xbe083c6c2167b2f2133356f62332ffca7f4754d3e70fa6c1679cd6f5d02e3a6a', '2026-12-29 15:34:55.58283+00', NULL, 'tg_a599c2', NULL);
INSERT INTO taskgate.keys VALUES ('01a2c270-b361-75be-93cf-99fdf4887cf8', 'reviewer', 'reviewer', NULL, '\x031de6b1ec602e8b7fa32ce15b714981b7d33c7a649d329811c637c655557a6f', '2026-12-29 15:34:55.585569+00', NULL, 'tg_0c3eaf', NULL);
INSERT INTO taskgate.keys VALUES ('01a2c270-b362-7009-ae9a-73393419d00f', 'submitter', 'submitter', NULL, '\x4aed6df14d9020f262e5915a9d16cca9b08fa4608b117e9cb1e825eb4f9167cf', '2026-12-29 15:34:55.58684+00', NULL, 'tg_a65dec', NULL);
INSERT INTO taskgate.keys VALUES ('01a2c270-b364-7347-b486-e1e40aded47d', 'viewer', 'viewer', NULL, '\x5340bbcfda4e96312baddc8511857ec7b50e67346849e53fa602a246797deae9', '2026-12-29 15:34:55.588131+00', NULL, 'tg_3129ae', NULL);
INSERT INTO taskgate.keys VALUES ('01a2c270-b365-755a-bce7-7c7855d5bda5', 'worker', 'worker', 'support', '\x501c68518d7960436814fc3d94fe216faa33fdf0b3b67b8ec43b8fc15b9b38b0', '2026-12-29 15:34:55.589364+00', NULL, 'tg_3ec9d8', NULL);


INSERT INTO taskgate.likenesses VALUES ('\x75b69e092062617f5fc87e33dbe7706d', '\x07346ed058fcc8c6ae4759397d6ef015', '01a2c270-afc8-72b6-a0b7-86950862d7cd', '2027-01-28 15:34:54.704453+00');
INSERT INTO taskgate.likenesses VALUES ('\x75b69e092062617f5fc87e33dbe7706d', '\x07346ed058fcc8c6ae4759397d6ef015', '01a2c270-afc8-72b6-a0b7-86950862d7cd', '2027-01-28 15:34:54.753488+00');
INSERT INTO taskgate.likenesses VALUES ('\xb81cfd20b46eb06d3971af071bf7bbef', '\x07346ed058fcc8c6ae4759397d6ef015', '01a2c270-b2be-704c-b6ad-8b98ec401a69', '2027-01-28 15:34:55.414215+00');
INSERT INTO taskgate.likenesses VALUES ('\x017f969130b90464938772a4b6826f92', '\x07346ed058fcc8c6ae4759397d6ef015', '01a2c270-b2c8-718c-b4a1-bf410eb1b687', '2027-01-28 15:34:55.432773+00');
INSERT INTO taskgate.likenesses VALUES ('\x1e5eb4d40596ece0f74fe7351d20b4f5', '\xc6afcd38f62d39e47d8db19803e403fa', '01a2c270-b2e4-756b-b024-808ebcbc72f8', '2027-01-28 15:34:55.466621+00');


INSERT INTO taskgate.log_chunks VALUES ('01a2c270-b31e-7239-8fa0-d282b8d9a406', 2, 0, '\x5374657020310a');


INSERT INTO taskgate.migrations VALUES (1, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (2, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (3, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (4, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (5, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (6, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (7, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (8, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (9, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (10, '2026-12-29 15:34:54.484418+00');
INSERT INTO taskgate.migrations VALUES (11, '2026-12-29 15:34:54.484418+00');


INSERT INTO taskgate.outgoing VALUES ('01a2c270-b2db-716b-9f7d-58cc6fb49474', '01a2c270-b2be-704c-b6ad-8b98ec401a69', 5, 'By **hand**.', '["ana@example.org"]', '{"id": "key:admin", "name": "admin", "trusted": true}', '["helpdesk", {"details": {"cc": [], "from": "help@example.com", "name": "", "thread": ["f95a3800-0920-4f85-a6f8-1dc657b69154@example.org"], "subject": "Kept", "answers_to": null}, "may_loop": true, "recipients": ["ana@example.org"]}, true]', false, 'pending', NULL, '\xdfe9788fbd3f1686a6aa487466deda1f', NULL, '\xe0d7990920ae7b1df0dd110502581c7a6729663d121dcffddb6ca6c604571aef', '2026-12-29 15:34:55.450558+00', NULL, NULL);


INSERT INTO taskgate.replies VALUES ('\xdfe9788fbd3f1686a6aa487466deda1f', '\xa8c7a62203aa350e9dd1ea766da03f10', '01a2c270-b2be-704c-b6ad-8b98ec401a69', false, '2026-12-29 15:34:55.459374+00');


INSERT INTO taskgate.run_logs VALUES ('01a2c270-b31e-7239-8fa0-d282b8d9a406', 2, 7, NULL, NULL);


INSERT INTO taskgate.saved_replies VALUES ('01a2c270-b316-7242-a2f1-cacf464149a8', 'Thanks', 'Thank you, {name}.');


INSERT INTO taskgate.search VALUES ('01a2c270-b060-771b-9c0d-32bd1fb5c13e', '''100'' ''903339007'' ''99'' ''a'' ''ana'' ''csv'' ''drops'' ''example'' ''export'' ''file'' ''gives'' ''last'' ''of'' ''report'' ''row'' ''rows'' ''ruiz'' ''shop'' ''the''');
INSERT INTO taskgate.search VALUES ('01a2c270-b065-73b3-a109-a48f8f675d58', '''1798558494'' ''583673'' ''a'' ''c0123456'' ''could'' ''drops'' ''every'' ''have'' ''look'' ''minutes'' ''someone'' ''ten'' ''the'' ''u0123456'' ''vpn''');
INSERT INTO taskgate.search VALUES ('01a2c270-b06a-7436-864a-0cb2213500f6', '''disk'' ''full'' ''hook''');
INSERT INTO taskgate.search VALUES ('01a2c270-b0b7-72ef-bfcf-f2c6bc8213e8', '''again'' ''disk'' ''full'' ''hook''');
INSERT INTO taskgate.search VALUES ('01a2c270-b0bd-77ee-bf2d-ed833de87707', '''admin'' ''key'' ''nobody'' ''s'' ''yet''');
INSERT INTO taskgate.search VALUES ('01a2c270-b0c1-7207-a5a9-4b0f1b616737', '''admin'' ''claimed'' ''key'' ''not'' ''yet''');
INSERT INTO taskgate.search VALUES ('01a2c270-b0c4-764f-821c-b3c6cf92776c', '''admin'' ''key'' ''running''');
INSERT INTO taskgate.search VALUES ('01a2c270-b0d6-73b2-8c13-104fde51005b', '''admin'' ''key'' ''running''');
INSERT INTO taskgate.search VALUES ('01a2c270-b0e7-744d-8758-75a346b36f3f', '''admin'' ''for'' ''key'' ''review''');
INSERT INTO taskgate.search VALUES ('01a2c270-b0f8-77de-935b-070e5f343164', '''admin'' ''blocked'' ''key''');
INSERT INTO taskgate.search VALUES ('01a2c270-b116-758e-8989-d064ea490da5', '''01a2c270'' ''1'' ''72b0'' ''92b4'' ''b10c'' ''e1ec62e662d6'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2c270-b11d-7203-97be-ef1a819d8f76', '''01a2c270'' ''2'' ''72b0'' ''92b4'' ''b10c'' ''e1ec62e662d6'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2c270-b109-75b6-a608-4b649b9a07ed', '''admin'' ''key'' ''waiting''');
INSERT INTO taskgate.search VALUES ('01a2c270-b31e-7239-8fa0-d282b8d9a406', '''a'' ''admin'' ''key'' ''log'' ''with''');
INSERT INTO taskgate.search VALUES ('01a2c270-b122-76cf-baf6-becf2515386d', '''01a2c270'' ''3'' ''72b0'' ''92b4'' ''b10c'' ''e1ec62e662d6'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2c270-b14a-720d-a637-819377f3572c', '''admin'' ''key'' ''rejected''');
INSERT INTO taskgate.search VALUES ('01a2c270-b15d-757e-975d-e41c01b63a01', '''admin'' ''key'' ''late'' ''too''');
INSERT INTO taskgate.search VALUES ('01a2c270-b203-76a8-9e17-be5bda044f3d', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2c270-b275-74f1-84d0-12abe576a232', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2c270-bf51-72eb-b856-d4d06f646a37', '''a'' ''admin'' ''file'' ''is'' ''its'' ''key'' ''on'' ''way''');
INSERT INTO taskgate.search VALUES ('01a2c270-b2c8-718c-b4a1-bf410eb1b687', '''369d6ddb'' ''4e9f'' ''7063eb809bf6'' ''965f'' ''a'' ''ana'' ''ce7e'' ''example'' ''have'' ''look'' ''merged'' ''org'' ''please''');
INSERT INTO taskgate.search VALUES ('01a2c270-b2e4-756b-b024-808ebcbc72f8', '''41e7'' ''4630b640'' ''646ee5580d8a'' ''898d'' ''9d51'' ''a'' ''example'' ''have'' ''look'' ''net'' ''org'' ''please'' ''question'' ''spam''');
INSERT INTO taskgate.search VALUES ('01a2c270-afc8-72b6-a0b7-86950862d7cd', '''a'' ''ana'' ''broken'' ''customer'' ''example'' ''first'' ''grusse'' ''here'' ''is'' ''it'' ''log'' ''org'' ''question'' ''regular'' ''s'' ''the'' ''た'' ''れ'' ''壊''');
INSERT INTO taskgate.search VALUES ('01a2c270-b2be-704c-b6ad-8b98ec401a69', '''01a2c270'' ''0920'' ''1dc657b69154'' ''4f85'' ''718c'' ''a'' ''a6f8'' ''admin'' ''ana'' ''b2c8'' ''b4a1'' ''bf410eb1b687'' ''billing'' ''by'' ''example'' ''f95a3800'' ''hand'' ''have'' ''in'' ''kept'' ''labels'' ''look'' ''merged'' ''none'' ''org'' ''owner'' ''please''');


INSERT INTO taskgate.tasks VALUES ('01a2c270-afc8-72b6-a0b7-86950862d7cd', '01a2c270-afc8-72b6-a0b7-86950862d7cd', NULL, NULL, 0, 'email', 'helpdesk', 'first@example.org', 'A question', 'Grüße! It''s ''broken'' \ 壊れた
', NULL, 'normal', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', false, NULL, '[]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "others": ["help@example.com"], "subject": "A question", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "first@example.org", "references": []}', NULL, 'PENDING_APPROVAL', 'support', 'proposal', false, '{"id": "01a2c270-b05b-774a-9926-632073cd4237", "gaps": [], "links": [{"url": "https://example.com/7", "label": "Order"}], "reply": "We are **on it**.", "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 4, "decided_by": null, "recipients": ["ana@example.org"], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:54.810089Z"}', 'b6f44824-f57a-4148-b1a2-09be5a4e3350', '["helpdesk", {"details": {"cc": [], "from": "help@example.com", "name": "", "thread": ["first@example.org", "917a127a-76df-4301-aef3-2040cba2ce02@example.org"], "subject": "A question", "answers_to": null}, "may_loop": true, "recipients": ["ana@example.org"]}, true]', false, NULL, false, 0, NULL, 5, 4, 0, NULL, NULL, '2026-12-29 15:34:54.810089+00', '2026-12-29 15:34:54.704453+00', NULL, '2026-12-29 15:34:54.793337+00', '2026-12-29 15:34:54.793337+00', NULL, NULL, '2026-12-29 15:34:54.704453+00', '2026-12-29 15:34:54.809247+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b060-771b-9c0d-32bd1fb5c13e', '01a2c270-b060-771b-9c0d-32bd1fb5c13e', NULL, NULL, 0, 'github', 'repo', 'example/shop#903339007', 'Export drops the last row', 'A report of 100 rows gives a CSV file of 99.', NULL, 'normal', '{"id": "ana-ruiz", "name": "ana-ruiz", "trusted": false}', false, 'https://github.com/example/shop/issues/903339007', '["bug"]', '{"kind": "issue", "number": 903339007, "repository": "example/shop"}', '{"kind": "issue", "number": 903339007, "node_id": null, "repository": "example/shop", "repository_id": 1}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:54.816453+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:54.816453+00', '2026-12-29 15:34:54.816453+00', false, 'markdown', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b065-73b3-a109-a48f8f675d58', '01a2c270-b065-73b3-a109-a48f8f675d58', NULL, NULL, 0, 'slack', 'chat', 'C0123456:1798558494.583673', 'The VPN drops every ten minutes. Could someone have a look?', 'The VPN drops every ten minutes. Could someone have a look?', NULL, 'normal', '{"id": "U0123456", "name": "U0123456", "trusted": false}', false, NULL, '[]', '{"ts": "1798558494.583673", "team": "T0123456", "channel": "C0123456", "thread_ts": "1798558494.583673"}', '{"ts": "1798558494.583673", "team": "T0123456", "user": "U0123456", "channel": "C0123456", "mentioned": [], "thread_ts": "1798558494.583673"}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:54.822028+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:54.822028+00', '2026-12-29 15:34:54.822028+00', false, 'markdown', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b06a-7436-864a-0cb2213500f6', '01a2c270-b06a-7436-864a-0cb2213500f6', NULL, NULL, 0, 'webhook', 'hook', 'disk', 'Disk full', '', NULL, 'urgent', '{"id": "hook", "name": "hook", "trusted": false}', false, NULL, '["ops"]', '{"free": 0.5}', '{}', NULL, 'CANCELLED', 'support', 'proposal', false, NULL, NULL, NULL, false, '{"code": "cancelled", "message": "It was a test."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:54.826621+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:54.826621+00', '2026-12-29 15:34:54.831876+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b0b7-72ef-bfcf-f2c6bc8213e8', '01a2c270-b06a-7436-864a-0cb2213500f6', NULL, '01a2c270-b06a-7436-864a-0cb2213500f6', 0, 'webhook', 'hook', 'disk', 'Disk full', 'Again', NULL, 'urgent', '{"id": "hook", "name": "hook", "trusted": false}', false, NULL, '["ops"]', '{}', '{}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:54.900692+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:54.900692+00', '2026-12-29 15:34:54.900692+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b0bd-77ee-bf2d-ed833de87707', '01a2c270-b0bd-77ee-bf2d-ed833de87707', NULL, NULL, 0, 'manual', 'manual', NULL, 'Nobody''s yet', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'CREATED', NULL, NULL, false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:54.909493+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:54.909493+00', '2026-12-29 15:34:54.909493+00', false, 'text', NULL, NULL, NULL, NULL, 'CREATED', NULL);
INSERT INTO taskgate.tasks VALUES ('01a2c270-b0c1-7207-a5a9-4b0f1b616737', '01a2c270-b0c1-7207-a5a9-4b0f1b616737', NULL, NULL, 0, 'manual', 'manual', NULL, 'Not yet claimed', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'ASSIGNED', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:54.913909+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:54.913909+00', '2026-12-29 15:34:54.913909+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b0c4-764f-821c-b3c6cf92776c', '01a2c270-b0c4-764f-821c-b3c6cf92776c', NULL, NULL, 0, 'manual', 'manual', NULL, 'Running', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'PROCESSING', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, '91da43b4-d40b-4e1e-a507-befd9fabac65', '2026-12-29 15:39:54.931669+00', '2026-12-29 15:39:54.931669+00', '2026-12-29 15:34:54.917148+00', NULL, '2026-12-29 15:34:54.924836+00', '2026-12-29 15:34:54.924836+00', NULL, NULL, '2026-12-29 15:34:54.917148+00', '2026-12-29 15:34:54.930885+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b0d6-73b2-8c13-104fde51005b', '01a2c270-b0d6-73b2-8c13-104fde51005b', NULL, NULL, 0, 'manual', 'manual', NULL, 'Running', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_PROGRESS', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, '0f628933-04ea-49f7-a86d-b2ca71e99b78', '2026-12-29 15:39:54.948708+00', '2026-12-29 15:39:54.948708+00', '2026-12-29 15:34:54.935316+00', NULL, '2026-12-29 15:34:54.942472+00', '2026-12-29 15:34:54.942472+00', NULL, NULL, '2026-12-29 15:34:54.935316+00', '2026-12-29 15:34:54.948072+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b0e7-744d-8758-75a346b36f3f', '01a2c270-b0e7-744d-8758-75a346b36f3f', NULL, NULL, 0, 'manual', 'manual', NULL, 'For review', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_REVIEW', 'research', 'external', true, '{"id": "01a2c270-b0f6-734b-b0f0-23fc526daec7", "gaps": [], "links": [], "reply": null, "action": null, "content": "# Findings", "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:54.965242Z"}', 'be430a5b-6cf4-479c-9675-5d06c5268d6b', NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-29 15:34:54.965242+00', '2026-12-29 15:34:54.95164+00', NULL, '2026-12-29 15:34:54.959052+00', '2026-12-29 15:34:54.959052+00', NULL, NULL, '2026-12-29 15:34:54.95164+00', '2026-12-29 15:34:54.964605+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b0f8-77de-935b-070e5f343164', '01a2c270-b0f8-77de-935b-070e5f343164', NULL, NULL, 0, 'manual', 'manual', NULL, 'Blocked', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'BLOCKED', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-29 15:34:54.982155+00', '2026-12-29 15:34:54.969145+00', NULL, '2026-12-29 15:34:54.976532+00', '2026-12-29 15:34:54.976532+00', NULL, NULL, '2026-12-29 15:34:54.969145+00', '2026-12-29 15:34:54.981528+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b116-758e-8989-d064ea490da5', '01a2c270-b109-75b6-a608-4b649b9a07ed', '01a2c270-b109-75b6-a608-4b649b9a07ed', NULL, 1, 'delegation', 'delegation', NULL, 'Part 1', '', NULL, 'normal', '{"id": "key:01a2c270-b10c-72b0-92b4-e1ec62e662d6", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2c270-b10c-72b0-92b4-e1ec62e662d6', 'COMPLETED', 'research', 'external', true, '{"id": "01a2c270-b130-72a4-ade2-493a0ced6773", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.024311Z"}', '768d868c-dbbe-4467-9341-96370844636d', NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-29 15:34:55.024311+00', '2026-12-29 15:34:54.997061+00', NULL, '2026-12-29 15:34:55.020134+00', '2026-12-29 15:34:55.020134+00', 3600, '2026-12-29 16:34:54.997061+00', '2026-12-29 15:34:54.997061+00', '2026-12-29 15:34:55.02365+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b11d-7203-97be-ef1a819d8f76', '01a2c270-b109-75b6-a608-4b649b9a07ed', '01a2c270-b109-75b6-a608-4b649b9a07ed', NULL, 1, 'delegation', 'delegation', NULL, 'Part 2', '', NULL, 'normal', '{"id": "key:01a2c270-b10c-72b0-92b4-e1ec62e662d6", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2c270-b10c-72b0-92b4-e1ec62e662d6', 'FAILED', 'research', 'external', true, NULL, NULL, NULL, false, '{"code": "worker_failed", "message": "No access"}', false, 0, NULL, 3, 2, 1, NULL, NULL, '2026-12-29 15:34:55.042492+00', '2026-12-29 15:34:55.002887+00', NULL, '2026-12-29 15:34:55.03668+00', '2026-12-29 15:34:55.03668+00', 3600, '2026-12-29 16:34:55.002887+00', '2026-12-29 15:34:55.002887+00', '2026-12-29 15:34:55.041872+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b109-75b6-a608-4b649b9a07ed', '01a2c270-b109-75b6-a608-4b649b9a07ed', NULL, NULL, 0, 'manual', 'manual', NULL, 'Waiting', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'WAITING', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-29 15:34:55.046818+00', '2026-12-29 15:34:54.985266+00', NULL, '2026-12-29 15:34:54.992288+00', '2026-12-29 15:34:54.992288+00', NULL, NULL, '2026-12-29 15:34:54.985266+00', '2026-12-29 15:34:55.046196+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b31e-7239-8fa0-d282b8d9a406', '01a2c270-b31e-7239-8fa0-d282b8d9a406', NULL, NULL, 0, 'manual', 'manual', NULL, 'With a log', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_REVIEW', 'research', 'external', true, '{"id": "01a2c270-b354-7016-b3ef-31ef96ca8556", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [{"id": "01a2c270-b354-7016-b3ef-31f0ed67ed81", "url": null, "size": 5, "error": null, "sha256": "8a7525b1492fb84833f5c4a69b30f4bfbb134f9b666b61a2c1872d63d234c085", "status": "stored", "filename": "notes.txt", "content_type": "text/plain"}], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.571139Z"}', '39937735-6c26-4766-aca4-56bd011fb415', NULL, false, NULL, false, 0, NULL, 4, 2, 0, NULL, NULL, '2026-12-29 15:34:55.571139+00', '2026-12-29 15:34:55.518951+00', NULL, '2026-12-29 15:34:55.537609+00', '2026-12-29 15:34:55.537609+00', NULL, NULL, '2026-12-29 15:34:55.518951+00', '2026-12-29 15:34:55.5702+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b122-76cf-baf6-becf2515386d', '01a2c270-b109-75b6-a608-4b649b9a07ed', '01a2c270-b109-75b6-a608-4b649b9a07ed', NULL, 1, 'delegation', 'delegation', NULL, 'Part 3', '', NULL, 'normal', '{"id": "key:01a2c270-b10c-72b0-92b4-e1ec62e662d6", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2c270-b10c-72b0-92b4-e1ec62e662d6', 'ASSIGNED', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:55.008437+00', NULL, NULL, NULL, 3600, '2026-12-29 16:34:55.008437+00', '2026-12-29 15:34:55.008437+00', '2026-12-29 15:34:55.008437+00', false, 'text', NULL, NULL, NULL, NULL, 'ASSIGNED', 'research');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b14a-720d-a637-819377f3572c', '01a2c270-b14a-720d-a637-819377f3572c', NULL, NULL, 0, 'manual', 'manual', NULL, 'Rejected', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'REJECTED', 'support', 'proposal', true, '{"id": "01a2c270-b156-73f9-b9a6-39b1c0b4a205", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.061924Z"}', '3c4dbb66-9217-45ba-9875-3f3a799b584c', NULL, false, '{"code": "rejected", "message": "No."}', false, 0, NULL, 4, 2, 0, NULL, NULL, '2026-12-29 15:34:55.061924+00', '2026-12-29 15:34:55.050327+00', NULL, '2026-12-29 15:34:55.057941+00', '2026-12-29 15:34:55.057941+00', NULL, NULL, '2026-12-29 15:34:55.050327+00', '2026-12-29 15:34:55.065231+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b15d-757e-975d-e41c01b63a01', '01a2c270-b15d-757e-975d-e41c01b63a01', NULL, NULL, 0, 'manual', 'manual', NULL, 'Too late', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'TIMED_OUT', NULL, NULL, false, NULL, NULL, NULL, false, '{"code": "timed_out", "message": "Its 0.01 s ran out before any worker had claimed it."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:55.06947+00', NULL, NULL, NULL, 0.01, '2026-12-29 15:34:55.07947+00', '2026-12-29 15:34:55.06947+00', '2026-12-29 15:34:55.173224+00', false, 'text', NULL, NULL, NULL, NULL, 'CREATED', NULL);
INSERT INTO taskgate.tasks VALUES ('01a2c270-b203-76a8-9e17-be5bda044f3d', '01a2c270-b203-76a8-9e17-be5bda044f3d', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'EXECUTED', 'support', 'proposal', true, '{"id": "01a2c270-b217-73fb-8231-b892b78b714b", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.254393Z"}', 'd3ce0780-bd99-4eaa-b979-98ac68aac045', NULL, true, NULL, false, 0, NULL, 6, 2, 0, NULL, NULL, '2026-12-29 15:34:55.254393+00', '2026-12-29 15:34:55.23526+00', NULL, '2026-12-29 15:34:55.244549+00', '2026-12-29 15:34:55.244549+00', NULL, NULL, '2026-12-29 15:34:55.23526+00', '2026-12-29 15:34:55.272529+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', '01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'FAILED', 'support', 'proposal', true, '{"id": "01a2c270-b24e-7669-9569-06b19d77f685", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.309603Z"}', '8f1afe22-957f-484c-9b0e-1d34c22f35d4', NULL, true, '{"code": "action_failed", "message": "the execute_url of support answered 422: No such order"}', false, 0, NULL, 5, 2, 0, NULL, NULL, '2026-12-29 15:34:55.309603+00', '2026-12-29 15:34:55.294689+00', NULL, '2026-12-29 15:34:55.302849+00', '2026-12-29 15:34:55.302849+00', NULL, NULL, '2026-12-29 15:34:55.294689+00', '2026-12-29 15:34:55.323328+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b275-74f1-84d0-12abe576a232', '01a2c270-b275-74f1-84d0-12abe576a232', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'APPROVED', 'support', 'proposal', true, '{"id": "01a2c270-b285-77c0-a927-564abd8156ac", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.364446Z"}', '1baf4b2e-d3e3-4e8a-a3b6-a457c81553bb', NULL, true, NULL, false, 0, NULL, 5, 2, 0, NULL, NULL, '2026-12-29 15:34:55.364446+00', '2026-12-29 15:34:55.349275+00', NULL, '2026-12-29 15:34:55.357997+00', '2026-12-29 15:34:55.357997+00', NULL, NULL, '2026-12-29 15:34:55.349275+00', '2026-12-29 15:34:55.390164+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-bf51-72eb-b856-d4d06f646a37', '01a2c270-bf51-72eb-b856-d4d06f646a37', NULL, NULL, 0, 'manual', 'manual', NULL, 'A file is on its way', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'CREATED', NULL, NULL, false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:58.684198+00', '2026-12-29 15:35:58.684198+00', NULL, NULL, NULL, NULL, '2026-12-29 15:34:58.684198+00', '2026-12-29 15:34:58.684198+00', false, 'text', NULL, NULL, NULL, NULL, 'CREATED', NULL);
INSERT INTO taskgate.tasks VALUES ('01a2c270-b2c8-718c-b4a1-bf410eb1b687', '01a2c270-b2c8-718c-b4a1-bf410eb1b687', NULL, NULL, 0, 'email', 'helpdesk', '369d6ddb-ce7e-4e9f-965f-7063eb809bf6@example.org', 'Merged', 'Please have a look.
', NULL, 'normal', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', false, NULL, '[]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "others": ["help@example.com"], "subject": "Merged", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "369d6ddb-ce7e-4e9f-965f-7063eb809bf6@example.org", "references": []}', NULL, 'CANCELLED', 'support', 'proposal', false, NULL, NULL, NULL, false, '{"code": "merged", "message": "Merged into 01a2c270-b2be-704c-b6ad-8b98ec401a69."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:55.432773+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:55.432773+00', '2026-12-29 15:34:55.439097+00', false, 'text', NULL, '01a2c270-b2be-704c-b6ad-8b98ec401a69', NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b2be-704c-b6ad-8b98ec401a69', '01a2c270-b2be-704c-b6ad-8b98ec401a69', NULL, NULL, 0, 'email', 'helpdesk', 'f95a3800-0920-4f85-a6f8-1dc657b69154@example.org', 'Kept', 'Please have a look.
', NULL, 'normal', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', false, NULL, '["billing"]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "others": ["help@example.com"], "subject": "Kept", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "f95a3800-0920-4f85-a6f8-1dc657b69154@example.org", "references": []}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 5, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:55.414215+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:55.414215+00', '2026-12-29 15:34:55.450558+00', false, 'text', 'admin', NULL, NULL, NULL, 'QUEUED', 'support');
INSERT INTO taskgate.tasks VALUES ('01a2c270-b2e4-756b-b024-808ebcbc72f8', '01a2c270-b2e4-756b-b024-808ebcbc72f8', NULL, NULL, 0, 'email', 'helpdesk', '4630b640-9d51-41e7-898d-646ee5580d8a@example.org', 'A question', 'Please have a look.
', NULL, 'normal', '{"id": "spam@example.net", "name": "spam@example.net", "trusted": false}', false, NULL, '[]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "spam@example.net", "others": ["help@example.com"], "subject": "A question", "reply_to": ["spam@example.net"], "recipient": "help@example.com", "message_id": "4630b640-9d51-41e7-898d-646ee5580d8a@example.org", "references": []}', NULL, 'CANCELLED', 'support', 'proposal', false, NULL, NULL, NULL, false, '{"code": "spam", "message": "Marked as spam."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-29 15:34:55.466621+00', NULL, NULL, NULL, NULL, NULL, '2026-12-29 15:34:55.466621+00', '2026-12-29 15:34:55.491425+00', false, 'text', NULL, NULL, NULL, NULL, 'QUEUED', 'support');


INSERT INTO taskgate.updates VALUES ('01a2c270-afc8-72b6-a0b7-86950862d7cd', 2, 'message', 'Here is the log.

> Grüße!
', 'Here is the log.', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', NULL, '917a127a-76df-4301-aef3-2040cba2ce02@example.org', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "others": ["help@example.com"], "subject": "A question", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "917a127a-76df-4301-aef3-2040cba2ce02@example.org", "references": ["first@example.org"]}', '01a2c270-b020-7665-9110-c668287eca4e', true, '2026-12-29 15:34:54.753488+00', 'text');
INSERT INTO taskgate.updates VALUES ('01a2c270-afc8-72b6-a0b7-86950862d7cd', 3, 'note', 'A regular customer.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 15:34:54.782028+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-afc8-72b6-a0b7-86950862d7cd', 4, 'status', '', NULL, '{"id": "key:01a2c270-b042-707c-9b91-25d774a4e3b9", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:54.791517+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-afc8-72b6-a0b7-86950862d7cd', 5, 'status', 'Done', NULL, '{"id": "key:01a2c270-b042-707c-9b91-25d774a4e3b9", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c270-b05b-774a-9926-632073cd4237", "gaps": [], "links": [{"url": "https://example.com/7", "label": "Order"}], "reply": "We are **on it**.", "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 4, "decided_by": null, "recipients": ["ana@example.org"], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:54.810089Z"}}', NULL, NULL, false, '2026-12-29 15:34:54.809247+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b06a-7436-864a-0cb2213500f6', 2, 'status', 'It was a test.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'CANCELLED', NULL, '{"move": "cancel"}', NULL, NULL, false, '2026-12-29 15:34:54.831876+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b0c4-764f-821c-b3c6cf92776c', 2, 'status', '', NULL, '{"id": "key:01a2c270-b0c8-734c-b603-62c34e9177a5", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:54.923673+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b0c4-764f-821c-b3c6cf92776c', 3, 'progress', 'Half way', NULL, '{"id": "key:01a2c270-b0c8-734c-b603-62c34e9177a5", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 15:34:54.930885+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b0d6-73b2-8c13-104fde51005b', 2, 'status', '', NULL, '{"id": "key:01a2c270-b0da-737f-9e23-9b4af62ad357", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 15:34:54.941576+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b0d6-73b2-8c13-104fde51005b', 3, 'progress', 'Half way', NULL, '{"id": "key:01a2c270-b0da-737f-9e23-9b4af62ad357", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 15:34:54.948072+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b0e7-744d-8758-75a346b36f3f', 2, 'status', '', NULL, '{"id": "key:01a2c270-b0ea-77f3-a2f5-fe16dba1c350", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 15:34:54.958147+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b0e7-744d-8758-75a346b36f3f', 3, 'status', 'Done', NULL, '{"id": "key:01a2c270-b0ea-77f3-a2f5-fe16dba1c350", "name": "worker", "trusted": false}', 'IN_REVIEW', NULL, '{"move": "submit", "result": {"id": "01a2c270-b0f6-734b-b0f0-23fc526daec7", "gaps": [], "links": [], "reply": null, "action": null, "content": "# Findings", "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:54.965242Z"}}', NULL, NULL, false, '2026-12-29 15:34:54.964605+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b0f8-77de-935b-070e5f343164', 2, 'status', '', NULL, '{"id": "key:01a2c270-b0fc-7497-a232-1a64abfb6681", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:54.975629+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b0f8-77de-935b-070e5f343164', 3, 'status', 'Which order?', NULL, '{"id": "key:01a2c270-b0fc-7497-a232-1a64abfb6681", "name": "worker", "trusted": false}', 'BLOCKED', NULL, '{"move": "block"}', NULL, NULL, false, '2026-12-29 15:34:54.981528+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b109-75b6-a608-4b649b9a07ed', 2, 'status', '', NULL, '{"id": "key:01a2c270-b10c-72b0-92b4-e1ec62e662d6", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:54.991389+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b116-758e-8989-d064ea490da5', 2, 'status', '', NULL, '{"id": "key:01a2c270-b125-7285-b50d-762041fbdd9b", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 15:34:55.019439+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b116-758e-8989-d064ea490da5', 3, 'status', 'Done', NULL, '{"id": "key:01a2c270-b125-7285-b50d-762041fbdd9b", "name": "worker", "trusted": false}', 'COMPLETED', NULL, '{"move": "finish", "result": {"id": "01a2c270-b130-72a4-ade2-493a0ced6773", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.024311Z"}}', NULL, NULL, false, '2026-12-29 15:34:55.02365+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b11d-7203-97be-ef1a819d8f76', 2, 'status', '', NULL, '{"id": "key:01a2c270-b135-7439-bcc6-4862c12aff15", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 15:34:55.03593+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b11d-7203-97be-ef1a819d8f76', 3, 'status', 'No access', NULL, '{"id": "key:01a2c270-b135-7439-bcc6-4862c12aff15", "name": "worker", "trusted": false}', 'FAILED', NULL, '{"move": "fail"}', NULL, NULL, false, '2026-12-29 15:34:55.041872+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b109-75b6-a608-4b649b9a07ed', 3, 'status', '', NULL, '{"id": "key:01a2c270-b10c-72b0-92b4-e1ec62e662d6", "name": "worker", "trusted": false}', 'WAITING', NULL, '{"move": "wait"}', NULL, NULL, false, '2026-12-29 15:34:55.046196+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b14a-720d-a637-819377f3572c', 2, 'status', '', NULL, '{"id": "key:01a2c270-b14d-7119-a815-47e83880f810", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:55.057294+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b14a-720d-a637-819377f3572c', 3, 'status', 'Done', NULL, '{"id": "key:01a2c270-b14d-7119-a815-47e83880f810", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c270-b156-73f9-b9a6-39b1c0b4a205", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.061924Z"}}', NULL, NULL, false, '2026-12-29 15:34:55.061297+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b14a-720d-a637-819377f3572c', 4, 'status', 'No.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'REJECTED', NULL, '{"move": "reject", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:55.065231+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b15d-757e-975d-e41c01b63a01', 2, 'status', 'Its 0.01 s ran out before any worker had claimed it.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'TIMED_OUT', NULL, '{"move": "time_out"}', NULL, NULL, false, '2026-12-29 15:34:55.173224+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b203-76a8-9e17-be5bda044f3d', 2, 'status', '', NULL, '{"id": "key:01a2c270-b206-7415-b4bb-fee1445a8652", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:55.242823+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b203-76a8-9e17-be5bda044f3d', 3, 'status', 'Done', NULL, '{"id": "key:01a2c270-b206-7415-b4bb-fee1445a8652", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c270-b217-73fb-8231-b892b78b714b", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.254393Z"}}', NULL, NULL, false, '2026-12-29 15:34:55.253575+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b203-76a8-9e17-be5bda044f3d', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:55.259052+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b203-76a8-9e17-be5bda044f3d', 5, 'progress', 'The action was carried out.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 15:34:55.272529+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b203-76a8-9e17-be5bda044f3d', 6, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'EXECUTED', NULL, '{"move": "execute"}', NULL, NULL, false, '2026-12-29 15:34:55.272529+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', 2, 'status', '', NULL, '{"id": "key:01a2c270-b242-7686-84a7-93d7747a5c39", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:55.301956+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', 3, 'status', 'Done', NULL, '{"id": "key:01a2c270-b242-7686-84a7-93d7747a5c39", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c270-b24e-7669-9569-06b19d77f685", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.309603Z"}}', NULL, NULL, false, '2026-12-29 15:34:55.30898+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:55.313293+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b23e-75c2-a5ad-cd9eb6e3f1a1', 5, 'status', 'The action failed: the execute_url of support answered 422: No such order', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'FAILED', NULL, '{"move": "abort"}', NULL, NULL, false, '2026-12-29 15:34:55.323328+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b275-74f1-84d0-12abe576a232', 2, 'status', '', NULL, '{"id": "key:01a2c270-b279-76ea-9acc-ea906f8d5b03", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:55.357077+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b275-74f1-84d0-12abe576a232', 3, 'status', 'Done', NULL, '{"id": "key:01a2c270-b279-76ea-9acc-ea906f8d5b03", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2c270-b285-77c0-a927-564abd8156ac", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.364446Z"}}', NULL, NULL, false, '2026-12-29 15:34:55.363787+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b275-74f1-84d0-12abe576a232', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve", "worker": "support"}', NULL, NULL, false, '2026-12-29 15:34:55.37292+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b275-74f1-84d0-12abe576a232', 5, 'progress', 'The action will be tried again: the execute_url of support answered 503: Service Unavailable', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 15:34:55.390164+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b2be-704c-b6ad-8b98ec401a69', 2, 'note', 'Merged in: `Merged` (01a2c270-b2c8-718c-b4a1-bf410eb1b687).', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{"merged_from": "01a2c270-b2c8-718c-b4a1-bf410eb1b687"}', NULL, NULL, false, '2026-12-29 15:34:55.439097+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b2be-704c-b6ad-8b98ec401a69', 3, 'message', 'Please have a look.
', NULL, '{"id": "ana@example.org", "name": "Ana", "trusted": false}', NULL, '369d6ddb-ce7e-4e9f-965f-7063eb809bf6@example.org', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": [], "merged_from": "01a2c270-b2c8-718c-b4a1-bf410eb1b687"}', NULL, NULL, true, '2026-12-29 15:34:55.432773+00', 'text');
INSERT INTO taskgate.updates VALUES ('01a2c270-b2c8-718c-b4a1-bf410eb1b687', 2, 'status', 'Merged into 01a2c270-b2be-704c-b6ad-8b98ec401a69.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'CANCELLED', NULL, '{"move": "discard"}', NULL, NULL, false, '2026-12-29 15:34:55.439097+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b2be-704c-b6ad-8b98ec401a69', 4, 'note', 'Labels: none → `billing`. Owner: none → `admin`.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{"changed": {"owner": {"to": "admin", "from": null}, "labels": {"to": ["billing"], "from": []}}}', NULL, NULL, false, '2026-12-29 15:34:55.446571+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b2be-704c-b6ad-8b98ec401a69', 5, 'note', 'By **hand**.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{"reply": {"id": "01a2c270-b2db-716b-9f7d-58cc6fb49474", "recipients": ["ana@example.org"]}}', NULL, NULL, false, '2026-12-29 15:34:55.450558+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b2e4-756b-b024-808ebcbc72f8', 2, 'status', 'Marked as spam, and `spam@example.net` blocked.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'CANCELLED', NULL, '{"move": "discard"}', NULL, NULL, false, '2026-12-29 15:34:55.491425+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b31e-7239-8fa0-d282b8d9a406', 2, 'status', '', NULL, '{"id": "key:01a2c270-b324-76fe-a964-8eecac9bec5a", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim", "worker": "research"}', NULL, NULL, false, '2026-12-29 15:34:55.533841+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b31e-7239-8fa0-d282b8d9a406', 3, 'progress', 'Files for the result.', NULL, '{"id": "key:01a2c270-b324-76fe-a964-8eecac9bec5a", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-29 15:34:55.5702+00', NULL);
INSERT INTO taskgate.updates VALUES ('01a2c270-b31e-7239-8fa0-d282b8d9a406', 4, 'status', 'Done', NULL, '{"id": "key:01a2c270-b324-76fe-a964-8eecac9bec5a", "name": "worker", "trusted": false}', 'IN_REVIEW', NULL, '{"move": "submit", "result": {"id": "01a2c270-b354-7016-b3ef-31ef96ca8556", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "attachments": [{"id": "01a2c270-b354-7016-b3ef-31f0ed67ed81", "url": null, "size": 5, "error": null, "sha256": "8a7525b1492fb84833f5c4a69b30f4bfbb134f9b666b61a2c1872d63d234c085", "status": "stored", "filename": "notes.txt", "content_type": "text/plain"}], "newer_input": false, "submitted_at": "2026-12-29T15:34:55.571139Z"}}', NULL, NULL, false, '2026-12-29 15:34:55.5702+00', NULL);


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


CREATE INDEX search_by_word ON taskgate.search USING gin (words) WITH (gin_pending_list_limit='4096') WHERE (words IS NOT NULL);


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
