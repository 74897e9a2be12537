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
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT replace(replace(lower(regexp_replace(
        normalize(regexp_replace(content, '[^[:ascii:]]{30}', U&'\\&\034F', 'g'), NFKD), '[\u0300-\u036f]', '', 'g'
    )), 'ς', 'σ'), 'ß', 'ss')
$$;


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
              WHERE task_id = task AND kind IN ('message', 'note')), 100000)
    ) FROM taskgate.tasks WHERE id = task
$$;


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
    error text
);


CREATE TABLE taskgate.blobs (
    sha256 text NOT NULL,
    content bytea NOT NULL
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
    b.content
   FROM (taskgate.attachments a
     LEFT JOIN taskgate.blobs b USING (sha256));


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
    raw bytea
);
ALTER TABLE ONLY taskgate.deliveries ALTER COLUMN raw SET COMPRESSION lz4;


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
    created_at timestamp with time zone DEFAULT now() NOT NULL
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
    updates.metadata
   FROM taskgate.updates;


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
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE taskgate.keys (
    id uuid NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    worker text,
    hash bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone
);


CREATE TABLE taskgate.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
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


CREATE TABLE taskgate.search (
    task_id uuid NOT NULL,
    words tsvector
);


CREATE TABLE taskgate.sessions (
    hash bytea NOT NULL,
    key_hash bytea NOT NULL,
    is_link boolean NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE taskgate.stalls (
    worker text NOT NULL,
    began_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone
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
    updated_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY taskgate.tasks ALTER COLUMN body SET COMPRESSION lz4;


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
    COALESCE(tasks.unquoted, tasks.body) AS unquoted
   FROM taskgate.tasks;


CREATE TABLE taskgate.turns (
    name text NOT NULL,
    holder uuid NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


INSERT INTO taskgate.attachments VALUES ('01a2b12e-2bb5-722a-a42b-680b94c8f3f9', '01a2b12e-2bb1-76ae-b281-2b478ac9d113', 0, 'photo.bin', 'application/octet-stream', 256, '40aff2e9d2d8922e47afd4648e6967497158785fbd1da870e7110266bf944880', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2b12e-2bf3-7551-aef7-171410bdb325', '01a2b12e-2bb1-76ae-b281-2b478ac9d113', 2, 'log.txt', 'application/octet-stream', 8, '950c765003e484a3f136703922326df65be4ea40b08fab16eac9f278ed126d70', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2b12e-2c77-72f5-ad83-93482b6339de', '01a2b12e-2c75-7589-82cf-ef29636c8fe7', 0, 'a.txt', 'text/plain', 1, 'ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2b12e-2c77-72f5-ad83-9349b9d7d9d2', '01a2b12e-2c75-7589-82cf-ef29636c8fe7', 0, 'b', 'application/octet-stream', NULL, NULL, 'unavailable', 'https://x.invalid/b', 'downloads are turned off');
INSERT INTO taskgate.attachments VALUES ('01a2b12e-3165-73e1-b481-1c3d8d7157d2', '01a2b12e-315f-70dc-a0b6-164f24056fd3', 0, 'slow.pdf', 'application/pdf', NULL, NULL, 'pending', 'http://127.0.0.1:37455/slow.pdf', NULL);


INSERT INTO taskgate.blobs VALUES ('40aff2e9d2d8922e47afd4648e6967497158785fbd1da870e7110266bf944880', '\x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9fa0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedfe0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff');
INSERT INTO taskgate.blobs VALUES ('950c765003e484a3f136703922326df65be4ea40b08fab16eac9f278ed126d70', '\x6c696e6520310d0a');
INSERT INTO taskgate.blobs VALUES ('ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb', '\x61');


INSERT INTO taskgate.conversation_keys VALUES ('\x0e5a04ad2fd0d8e79eb5268aab828ea8', '01a2b12e-2bb1-76ae-b281-2b478ac9d113');
INSERT INTO taskgate.conversation_keys VALUES ('\xc39083406afc71956b116a0285f70b4b', '01a2b12e-2bb1-76ae-b281-2b478ac9d113');
INSERT INTO taskgate.conversation_keys VALUES ('\xfdc5c89e8afed37b45a9d1007b876da2', '01a2b12e-2c50-7042-bf90-10374c590fd6');
INSERT INTO taskgate.conversation_keys VALUES ('\x641ba58c1a6c2ae15e22766281c735f7', '01a2b12e-2c65-7531-bed8-bc4a12b5fbca');
INSERT INTO taskgate.conversation_keys VALUES ('\x7431199115483389b413d2dc48001ff6', '01a2b12e-2c75-7589-82cf-ef29636c8fe7');


INSERT INTO taskgate.conversation_members VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', '\xdf7b43e3c24d5f57b699b48eb9e53012');
INSERT INTO taskgate.conversation_members VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', '\x7e0bf58fad37d33843debed4cacdbf38');


INSERT INTO taskgate.dedupe_keys VALUES ('\xa0a0f7c0d0d1867eb9f6d15a35bfd9c3', '01a2b12e-2bb1-76ae-b281-2b478ac9d113', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xc1d2cc5fe8c30f1e581116828a81705e', '01a2b12e-2bb1-76ae-b281-2b478ac9d113', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x6634d7efd023134eee6c6d569d210587', '01a2b12e-2c50-7042-bf90-10374c590fd6', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x3413d781fc794ef52fd461df70a31c5e', '01a2b12e-2c65-7531-bed8-bc4a12b5fbca', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa63e261f1505c36ac48e9c1f6d038c25', '01a2b12e-2c75-7589-82cf-ef29636c8fe7', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xc9092111fea9981afe281dbeea169842', '01a2b12e-2c8d-73cc-856a-057ed2640a33', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xd07c86741744fa5c62abdb2f24bb230d', '01a2b12e-2c96-71cd-9501-d332f774337c', '\x6d9ff35450bc5aba124bd0a0bdc570220c0de011e46ed192a818c3559b515bda', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xcd7362d0bfe8bfcfcd02789d8b74a272', '01a2b12e-2c9f-73ce-b51a-83ee72871aa0', '\x289c1854e286370f97893348894c9bc1ea26459b4958c080289024ddeaa63a04', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x1ede8d305dc996b145c8e250003c6ed7', '01a2b12e-2caa-71fd-9729-e26619e63b21', '\x28aa53673928b1e0c0c1cd2e35cf17092a0b94861051dbc7c436294ce1466dd8', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x9218f702eb0ea2d67c1a46b78175be1b', '01a2b12e-2cda-72cb-a31d-72455d204e82', '\x9333537221458ca8894e845931ec7c8874050b25938b8fd8915a13d4455ca9bd', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa05ce406af0e306bc8645557dfd3555e', '01a2b12e-2d00-7796-8a15-d3849cad228d', '\x733e5bbe6bd476da314554cb0769e38cc98e9bcc1734cbce2713ea153d511a57', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xcee1e6b5d4320fcd76d22db09d6fb734', '01a2b12e-2d23-73f5-adb9-a2b6e258835b', '\xab22bf1b847d4a6c275f4ce3aa9c631c6c385f6d98292d2ebaadb59aa60b6f8e', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x32ebd2f31baddf9b1dca1be403cfc6d2', '01a2b12e-2d4c-759c-ad6a-c33c69274dcc', '\xab3f1d92657a4785ef16d61a45041ef51202e5249db91f81a6dc6fb95fc1249c', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x5586903c50f0179c1f691c15fd1f8f14', '01a2b12e-2d6e-77fa-ab49-4029fae77384', '\x8fe5bf738cfb7d48716dc7f52635c15de61d614b813ca399b4bc0fd0af502ce1', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x7e40ce5922f9d91c5c80e1bc0c32ebed', '01a2b12e-2d80-7539-b268-1a21f287b23a', '\xf15a0ad4a906682770dcc85c6f130b0e8539d07b632cbcac332c71e025bdf555', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x20670dbc10d8d1e415fdd672715ea250', '01a2b12e-2dac-75e0-b4f1-8bd5a4cd5eb3', '\x11e9061179d26b67709c7614d440b4a5b196e2be445d05d244238ca83023298a', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x1ce26f074c8351415d016d436b27ab58', '01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf', '\xc212af6506e3b4243b0a9756db6893ad3ed2091a513c55b3e2b0e23bc8a8d073', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x89af6d79082eb61627bbbcc0aa25b410', '01a2b12e-2e54-76de-a909-c244217e5806', '\x922c2cd3d2508d2a30949305c606cdc95b257a7fcaa2990c4420d7940467b8ce', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa5c7eab1eb8bb9478a765edfe7bceca0', '01a2b12e-2fc2-72cb-8d76-3773b73d5137', '\xdbc12dda1201496dcb68ded0ee2b0ef4a24616c894c65b1bf67079a730011671', '2027-01-25 07:08:43.84915+00');
INSERT INTO taskgate.dedupe_keys VALUES ('\x609224aa840db020f14002d723e82015', '01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xc4753711dd96965e9ef180fd7b04f4b2', '01a2b12e-3033-7374-bde9-0bf379dfeae8', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x4e81df8adcba76e31ae2d869acc56a82', '01a2b12e-30a8-74fe-907f-d8adc0acf183', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xe397fd1967a288921db4040e5373e7cd', '01a2b12e-315f-70dc-a0b6-164f24056fd3', '\x253a8040cb7c5baac1ce0ab0fbd75bb67ee1ecfc794912fd5944cfe08ef6f603', NULL);


INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2b97-700e-a8ec-401c953c8950', 'helpdesk', 'created', NULL, '{01a2b12e-2bb1-76ae-b281-2b478ac9d113}', '2026-12-26 07:08:42.780633+00', 'ana@example.org', 'A question', 'first@example.org', 951, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d323933343038373739393536333636323131333d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d323933343038373739393536333636323131333d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4772c3bcc39f65212049742773202762726f6b656e27205c20e5a38ae3828ce3819f0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d323933343038373739393536333636323131333d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d2270686f746f2e62696e220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a41414543417751464267634943516f4c4441304f4478415245684d554652595847426b6147787764486838674953496a4a43556d4a7967704b6973734c5334764d4445794d7a51314e6a63340d0a4f546f375044302b50304242516b4e4552555a4853456c4b5330784e546b395155564a54564656575631685a576c746358563566594746695932526c5a6d646f6157707262473175623342780d0a636e4e3064585a3365486c3665337839666e2b4167594b44684957476834694a696f754d6a5936506b4a47536b3553566c7065596d5a71626e4a32656e3643686f714f6b7061616e714b6d710d0a7136797472712b7773624b7a744c573274376935757275387662362f774d484377385446787366497963724c7a4d334f7a3944523074505531646258324e6e6132397a6433742f6734654c6a0d0a354f586d352b6a70367576733765377638504879382f5431397666342b6672372f50332b2f773d3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d323933343038373739393536333636323131333d3d2d2d0d0a');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2bd8-727b-8988-c3784820b97c', 'helpdesk', 'duplicate', NULL, '{01a2b12e-2bb1-76ae-b281-2b478ac9d113}', '2026-12-26 07:08:42.84218+00', 'ana@example.org', 'A question', 'first@example.org', 951, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d323933343038373739393536333636323131333d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d323933343038373739393536333636323131333d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4772c3bcc39f65212049742773202762726f6b656e27205c20e5a38ae3828ce3819f0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d323933343038373739393536333636323131333d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d2270686f746f2e62696e220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a41414543417751464267634943516f4c4441304f4478415245684d554652595847426b6147787764486838674953496a4a43556d4a7967704b6973734c5334764d4445794d7a51314e6a63340d0a4f546f375044302b50304242516b4e4552555a4853456c4b5330784e546b395155564a54564656575631685a576c746358563566594746695932526c5a6d646f6157707262473175623342780d0a636e4e3064585a3365486c3665337839666e2b4167594b44684957476834694a696f754d6a5936506b4a47536b3553566c7065596d5a71626e4a32656e3643686f714f6b7061616e714b6d710d0a7136797472712b7773624b7a744c573274376935757275387662362f774d484377385446787366497963724c7a4d334f7a3944523074505531646258324e6e6132397a6433742f6734654c6a0d0a354f586d352b6a70367576733765377638504879382f5431397666342b6672372f50332b2f773d3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d323933343038373739393536333636323131333d3d2d2d0d0a');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2be7-706f-b3bd-3dfab8b99808', 'helpdesk', 'updated', NULL, '{01a2b12e-2bb1-76ae-b281-2b478ac9d113}', '2026-12-26 07:08:42.857113+00', 'ana@example.org', 'A question', '77162ba6-35ae-47e0-81eb-4fe8d5b5d394@example.org', 670, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c37373136326261362d333561652d343765302d383165622d346665386435623564333934406578616d706c652e6f72673e0d0a496e2d5265706c792d546f3a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d393136343935393335363637363730353731323d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d393136343935393335363637363730353731323d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4865726520697320746865206c6f672e0d0a0d0a3e204772c3bcc39f65210d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d393136343935393335363637363730353731323d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d226c6f672e747874220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a62476c755a53417844516f3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d393136343935393335363637363730353731323d3d2d2d0d0a');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2bff-700c-a724-d5959645aff5', 'helpdesk', 'ignored', 'it is an out-of-office or other automatic reply', '{}', '2026-12-26 07:08:42.880572+00', 'ana@example.org', 'Out of office', '93a50c5c-5c10-4ed5-b564-72682c732807@example.org', 278, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a204f7574206f66206f66666963650d0a4d6573736167652d49443a203c39336135306335632d356331302d346564352d623536342d373236383263373332383037406578616d706c652e6f72673e0d0a4175746f2d5375626d69747465643a206175746f2d7265706c6965640d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a4920616d20617761792e0d0a');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2c41-730a-8e09-6181cfba206d', 'repo', 'created', NULL, '{01a2b12e-2c50-7042-bf90-10374c590fd6}', '2026-12-26 07:08:42.949684+00', 'ana-ruiz', 'Export drops the last row', 'example/shop#516235388', 406, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "content-length": "406", "x-github-event": "issues", "accept-encoding": "gzip, deflate", "x-github-delivery": "ed62fb17-33e2-4394-9de2-9ca9e133b2d9", "x-hub-signature-256": "(hidden)"}', NULL, 'ed62fb17-33e2-4394-9de2-9ca9e133b2d9', NULL, '\x7b22616374696f6e223a20226f70656e6564222c20226973737565223a207b226e756d626572223a203531363233353338382c20227469746c65223a20224578706f72742064726f707320746865206c61737420726f77222c2022626f6479223a202241207265706f7274206f662031303020726f77732067697665732061204353562066696c65206f662039392e222c20227374617465223a20226f70656e222c202275736572223a207b226c6f67696e223a2022616e612d7275697a222c202274797065223a202255736572227d2c20226c6162656c73223a205b7b226e616d65223a2022627567227d5d2c202268746d6c5f75726c223a202268747470733a2f2f6769746875622e636f6d2f6578616d706c652f73686f702f6973737565732f353136323335333838227d2c20227265706f7369746f7279223a207b226964223a20312c202266756c6c5f6e616d65223a20226578616d706c652f73686f70227d2c202273656e646572223a207b226c6f67696e223a2022616e612d7275697a222c202274797065223a202255736572227d7d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2c60-7158-80ff-e601f7e2fcc7', 'chat', 'created', NULL, '{01a2b12e-2c65-7531-bed8-bc4a12b5fbca}', '2026-12-26 07:08:42.977655+00', 'U0123456', 'The VPN drops every ten minutes. Could someone have a look?', 'C0123456:1798268922.404253', 220, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "content-length": "220", "accept-encoding": "gzip, deflate", "x-slack-signature": "(hidden)", "x-slack-request-timestamp": "1798268922"}', NULL, NULL, NULL, '\x7b2274797065223a20226576656e745f63616c6c6261636b222c20227465616d5f6964223a20225430313233343536222c20226576656e74223a207b2274797065223a20226d657373616765222c20226368616e6e656c223a20224330313233343536222c202275736572223a20225530313233343536222c202274657874223a20225468652056504e2064726f70732065766572792074656e206d696e757465732e20436f756c6420736f6d656f6e6520686176652061206c6f6f6b3f222c20227473223a2022313739383236383932322e343034323533227d7d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2c72-7708-9ba5-82a776c8ffe0', 'hook', 'created', NULL, '{01a2b12e-2c75-7589-82cf-ef29636c8fe7}', '2026-12-26 07:08:42.995404+00', 'hook', 'Disk full', 'disk', 213, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "webhook-id": "msg_646bd88f948e444f8d31a191a4d8a1ce", "content-type": "application/json", "content-length": "213", "accept-encoding": "gzip, deflate", "webhook-signature": "(hidden)", "webhook-timestamp": "1798268922"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224469736b2066756c6c222c202265787465726e616c5f6964223a20226469736b222c20227072696f72697479223a2022757267656e74222c20226c6162656c73223a205b226f7073225d2c20226d65746164617461223a207b2266726565223a20302e357d2c20226174746163686d656e7473223a205b7b2266696c656e616d65223a2022612e747874222c2022636f6e74656e745f626173653634223a202259513d3d227d2c207b2275726c223a202268747470733a2f2f782e696e76616c69642f62227d5d7d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2c89-744c-8737-598309fa6b0a', 'hook', 'created', NULL, '{01a2b12e-2c8d-73cc-856a-057ed2640a33}', '2026-12-26 07:08:43.018091+00', 'hook', 'Disk full', 'disk', 105, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "webhook-id": "msg_f03f7f61d6b3494782db180232ea2d70", "content-type": "application/json", "content-length": "105", "accept-encoding": "gzip, deflate", "webhook-signature": "(hidden)", "webhook-timestamp": "1798268923"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224469736b2066756c6c222c202265787465726e616c5f6964223a20226469736b222c20227072696f72697479223a2022757267656e74222c20226c6162656c73223a205b226f7073225d2c2022626f6479223a2022416761696e227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2c92-773f-9da5-329189f08c21', 'manual', 'created', NULL, '{01a2b12e-2c96-71cd-9501-d332f774337c}', '2026-12-26 07:08:43.02725+00', 'key:admin', 'Nobody''s yet', NULL, 27, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "27", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224e6f626f6479277320796574227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2c9e-71f0-98e4-f686eb9ea3f4', 'manual', 'created', NULL, '{01a2b12e-2c9f-73ce-b51a-83ee72871aa0}', '2026-12-26 07:08:43.038609+00', 'key:admin', 'Not yet claimed', NULL, 52, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "52", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224e6f742079657420636c61696d6564222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2ca8-773b-920a-578f48702c65', 'manual', 'created', NULL, '{01a2b12e-2caa-71fd-9729-e26619e63b21}', '2026-12-26 07:08:43.049122+00', 'key:admin', 'Running', NULL, 43, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252756e6e696e67222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2cd8-7294-bf29-8c42b1706f91', 'manual', 'created', NULL, '{01a2b12e-2cda-72cb-a31d-72455d204e82}', '2026-12-26 07:08:43.096589+00', 'key:admin', 'Running', NULL, 44, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "44", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252756e6e696e67222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2cf9-7029-bb22-6ff5f4e4b04b', 'manual', 'created', NULL, '{01a2b12e-2d00-7796-8a15-d3849cad228d}', '2026-12-26 07:08:43.129522+00', 'key:admin', 'For review', NULL, 47, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "47", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022466f7220726576696577222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2d21-7435-916f-3a63b2410704', 'manual', 'created', NULL, '{01a2b12e-2d23-73f5-adb9-a2b6e258835b}', '2026-12-26 07:08:43.170339+00', 'key:admin', 'Blocked', NULL, 43, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022426c6f636b6564222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2d49-7012-a659-d6bf9c63098c', 'manual', 'created', NULL, '{01a2b12e-2d4c-759c-ad6a-c33c69274dcc}', '2026-12-26 07:08:43.210649+00', 'key:admin', 'Waiting', NULL, 43, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202257616974696e67222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2d69-72ad-b474-babdb3c03086', 'delegation', 'created', NULL, '{01a2b12e-2d6e-77fa-ab49-4029fae77384}', '2026-12-26 07:08:43.243807+00', 'key:01a2b12e-2d55-708b-bc03-5c696492d258', 'Part 1', NULL, 43, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "taskgate-scope": "01a2b12e-2d4c-759c-ad6a-c33c69274dcc", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742031222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2d7e-71d5-869e-b8c22ca465ad', 'delegation', 'created', NULL, '{01a2b12e-2d80-7539-b268-1a21f287b23a}', '2026-12-26 07:08:43.262517+00', 'key:01a2b12e-2d55-708b-bc03-5c696492d258', 'Part 2', NULL, 43, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "taskgate-scope": "01a2b12e-2d4c-759c-ad6a-c33c69274dcc", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742032222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2d90-70e3-b1be-6e0885404e2d', 'delegation', 'created', NULL, '{01a2b12e-2dac-75e0-b4f1-8bd5a4cd5eb3}', '2026-12-26 07:08:43.281036+00', 'key:01a2b12e-2d55-708b-bc03-5c696492d258', 'Part 3', NULL, 43, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "taskgate-scope": "01a2b12e-2d4c-759c-ad6a-c33c69274dcc", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742033222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2e1f-7084-b216-a5eecca9bb2c', 'manual', 'created', NULL, '{01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf}', '2026-12-26 07:08:43.424291+00', 'key:admin', 'Rejected', NULL, 44, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "44", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252656a6563746564222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2e52-7619-8e5e-fc392dd02840', 'manual', 'created', NULL, '{01a2b12e-2e54-76de-a909-c244217e5806}', '2026-12-26 07:08:43.475202+00', 'key:admin', 'Too late', NULL, 48, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "48", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022546f6f206c617465222c202274696d656f75745f7365636f6e6473223a20302e30317d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2fc0-763f-8b48-639f893bb76d', 'manual', 'created', 'erased', '{01a2b12e-2fc2-72cb-8d76-3773b73d5137}', '2026-12-26 07:08:43.840449+00', '', '', NULL, 21, '{}', NULL, NULL, NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-2fd7-7059-a8d4-c6ca020ce826', 'manual', 'created', NULL, '{01a2b12e-2fd9-77c2-bbf9-6acaf3d68557}', '2026-12-26 07:08:43.864008+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "42", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-3032-720e-bd49-70f049a99385', 'manual', 'created', NULL, '{01a2b12e-3033-7374-bde9-0bf379dfeae8}', '2026-12-26 07:08:43.954625+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "42", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-30a6-764e-8c50-9054d089f4cc', 'manual', 'created', NULL, '{01a2b12e-30a8-74fe-907f-d8adc0acf183}', '2026-12-26 07:08:44.071403+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:39193", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "42", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2b12e-312e-7200-bba8-6cd3eb8f4b0b', 'manual', 'created', NULL, '{01a2b12e-315f-70dc-a0b6-164f24056fd3}', '2026-12-26 07:08:44.225727+00', 'key:admin', 'A file is on its way', NULL, 96, '{"host": "127.0.0.1:42381", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "96", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022412066696c65206973206f6e2069747320776179222c20226174746163686d656e7473223a205b7b2275726c223a2022687474703a2f2f3132372e302e302e313a33373435352f736c6f772e706466227d5d7d');


INSERT INTO taskgate.jobs VALUES ('01a2b12e-3068-733b-a143-a024b106690e', 'action', '01a2b12e-3033-7374-bde9-0bf379dfeae8', 'execute_url of support', '{"to": "support", "body": {"data": {"task": {"id": "01a2b12e-3033-7374-bde9-0bf379dfeae8", "url": null, "body": "", "error": null, "phase": "finalizing", "author": {"id": "key:admin", "name": "admin", "trusted": true}, "labels": [], "result": {"id": "01a2b12e-305f-701a-be49-063db2edbb08", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.998441Z"}, "source": "manual", "status": "APPROVED", "worker": "support", "subject": "Refund", "attempts": 0, "metadata": {}, "priority": "normal", "unquoted": "", "parent_id": null, "created_at": "2026-12-26T07:08:43.954625+00:00", "follows_id": null, "updated_at": "2026-12-26T07:08:44.00431+00:00", "attachments": [], "deadline_at": null, "external_id": null, "last_run_at": "2026-12-26T07:08:43.984844+00:00", "source_name": "manual", "needs_attention": false}, "worker": "support"}, "type": "task.approved", "timestamp": "2026-12-26T07:08:44.00431+00:00"}, "automatic": false}', 'failed', 1, '2026-12-26 07:08:59.011257+00', NULL, 'the execute_url of support answered 422: No such order', NULL, '2026-12-26 07:08:44.00431+00');
INSERT INTO taskgate.jobs VALUES ('01a2b12e-30d9-71bb-b0f4-1c10b9752ca1', 'action', '01a2b12e-30a8-74fe-907f-d8adc0acf183', 'execute_url of support', '{"to": "support", "body": {"data": {"task": {"id": "01a2b12e-30a8-74fe-907f-d8adc0acf183", "url": null, "body": "", "error": null, "phase": "finalizing", "author": {"id": "key:admin", "name": "admin", "trusted": true}, "labels": [], "result": {"id": "01a2b12e-30cb-75dc-bd0b-62602c340f5a", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:44.106686Z"}, "source": "manual", "status": "APPROVED", "worker": "support", "subject": "Refund", "attempts": 0, "metadata": {}, "priority": "normal", "unquoted": "", "parent_id": null, "created_at": "2026-12-26T07:08:44.071403+00:00", "follows_id": null, "updated_at": "2026-12-26T07:08:44.114446+00:00", "attachments": [], "deadline_at": null, "external_id": null, "last_run_at": "2026-12-26T07:08:44.09811+00:00", "source_name": "manual", "needs_attention": false}, "worker": "support"}, "type": "task.approved", "timestamp": "2026-12-26T07:08:44.114446+00:00"}, "automatic": false}', 'pending', 1, '2026-12-26 08:08:44.14665+00', NULL, 'the execute_url of support answered 503: Service Unavailable', NULL, '2026-12-26 07:08:44.114446+00');
INSERT INTO taskgate.jobs VALUES ('01a2b12e-3166-77fd-90ad-e54bd282b0e4', 'download', '01a2b12e-315f-70dc-a0b6-164f24056fd3', 'files of manual', '{"source": "manual", "attachment": "01a2b12e-3165-73e1-b481-1c3d8d7157d2"}', 'pending', 1, '2026-12-26 08:08:44.296128+00', NULL, '127.0.0.1 answered 503', '2026-12-26 07:09:44.225727+00', '2026-12-26 07:08:44.225727+00');


INSERT INTO taskgate.keys VALUES ('01a2b12e-2c14-71a1-8750-3dd6dac6f571', 'worker', 'worker', 'support', '\xcb40a5ccb76e6d7adca1d2be5decdf525d48965ab43e23ae19d9420870436ce0', '2026-12-26 07:08:42.899843+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2cb5-7798-afd0-c2ad18f1bd75', 'worker', 'worker', 'support', '\xa5f5199fd590f8d9b31f88f641a73003afca0d2998c3e4dbeff1cf1bf1eae14c', '2026-12-26 07:08:43.060768+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2ce4-77a4-a9ba-8b9917562a50', 'worker', 'worker', 'research', '\x505c2777e0d1f4a6960ea5ad4674ba4ccb7ddde667ea46cf891098b3b2323e58', '2026-12-26 07:08:43.107427+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2d07-76af-a1a9-c89cc729ece9', 'worker', 'worker', 'research', '\xec95ed9cd54b2388d79871ef834f70f8141b5f59611b139400205affda9b70d8', '2026-12-26 07:08:43.143432+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2d30-77d4-ac03-460c48219ea7', 'worker', 'worker', 'support', '\x9d74c838f150adf1b3f3c63e41f512b8c1215b1f7292fd7586107d29a52b8f07', '2026-12-26 07:08:43.183439+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2d55-708b-bc03-5c696492d258', 'worker', 'worker', 'support', '\x180a1363539618b467981d11850a1ce4f984de3efbf3c95d2e2e7095838823cf', '2026-12-26 07:08:43.22119+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2dca-7521-bd74-5b83d49c425c', 'worker', 'worker', 'research', '\xbeb1589ab2a94504bc3758870f2f5dd43cd967927ec8ad893a536cace07afa79', '2026-12-26 07:08:43.338057+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2df5-7500-8dc4-635e07313283', 'worker', 'worker', 'research', '\xf79d71d86f819ae9e11c2513ab4a7c0a3c8047c9e3ded31d4766052127ce4684', '2026-12-26 07:08:43.380909+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2e2c-746c-9d47-33d5d91b39ea', 'worker', 'worker', 'support', '\xa7fae7ba1aa91c1a6a4b96265fbb0af0b2117abbed03fc8a7ade4bd9071d2606', '2026-12-26 07:08:43.436259+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-2fdf-7153-ab2f-347fb8b3d985', 'worker', 'worker', 'support', '\xc2bd57c12a0a4c228fcb780a5d720d101546ad7e13f66165601db4c243776eb0', '2026-12-26 07:08:43.870741+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-303e-736b-b684-8a9fd3a79757', 'worker', 'worker', 'support', '\x2877794b5261546e838361491a936c585318406284dd454908f64f498aaa1fec', '2026-12-26 07:08:43.96587+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-30b2-72c0-bbe6-3ea222048354', 'worker', 'worker', 'support', '\xe499284fd8415a26ac9eb514a6e356ba606a8aa8d5e097f4b449e06eb7cd01a7', '2026-12-26 07:08:44.080749+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-3109-7206-93f8-26cc320a3b6b', 'admin', 'admin', NULL, '\x033c87af1f252b903dc81486dd97c476fb9637964397d659509793f1f1908e57', '2026-12-26 07:08:44.165055+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-310c-7730-8393-ed06d361444a', 'reviewer', 'reviewer', NULL, '\x1a6b4f06ce31227f25158044bb1d1fef1a27fa7c4b01cd621233c7efb464c6b7', '2026-12-26 07:08:44.172585+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-310f-72af-aae6-26c795f2e99a', 'submitter', 'submitter', NULL, '\x890bd4fef4c021204fb04358c864267a098c356a368cd83e7993a08127be0230', '2026-12-26 07:08:44.175379+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2b12e-3112-76cc-aa81-06ab65da94ae', 'worker', 'worker', 'support', '\x41d28cfaf3727560585dd26b6976bf54be6ff69c3d0f90debaf6be4813e92c1d', '2026-12-26 07:08:44.178376+00', NULL);


INSERT INTO taskgate.migrations VALUES (1, '2026-12-26 07:08:42.665131+00');


INSERT INTO taskgate.search VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', '''a'' ''ana'' ''broken'' ''customer'' ''example'' ''first'' ''grusse'' ''here'' ''is'' ''it'' ''log'' ''org'' ''question'' ''regular'' ''s'' ''the'' ''た'' ''れ'' ''壊''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2c50-7042-bf90-10374c590fd6', '''100'' ''516235388'' ''99'' ''a'' ''ana'' ''csv'' ''drops'' ''example'' ''export'' ''file'' ''gives'' ''last'' ''of'' ''report'' ''row'' ''rows'' ''ruiz'' ''shop'' ''the''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2c65-7531-bed8-bc4a12b5fbca', '''1798268922'' ''404253'' ''a'' ''c0123456'' ''could'' ''drops'' ''every'' ''have'' ''look'' ''minutes'' ''someone'' ''ten'' ''the'' ''u0123456'' ''vpn''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2c75-7589-82cf-ef29636c8fe7', '''disk'' ''full'' ''hook''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2c8d-73cc-856a-057ed2640a33', '''again'' ''disk'' ''full'' ''hook''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2c96-71cd-9501-d332f774337c', '''admin'' ''key'' ''nobody'' ''s'' ''yet''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2c9f-73ce-b51a-83ee72871aa0', '''admin'' ''claimed'' ''key'' ''not'' ''yet''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2caa-71fd-9729-e26619e63b21', '''admin'' ''key'' ''running''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2cda-72cb-a31d-72455d204e82', '''admin'' ''key'' ''running''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2d00-7796-8a15-d3849cad228d', '''admin'' ''for'' ''key'' ''review''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2d23-73f5-adb9-a2b6e258835b', '''admin'' ''blocked'' ''key''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2d4c-759c-ad6a-c33c69274dcc', '''admin'' ''key'' ''waiting''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2d6e-77fa-ab49-4029fae77384', '''01a2b12e'' ''1'' ''2d55'' ''5c696492d258'' ''708b'' ''bc03'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2d80-7539-b268-1a21f287b23a', '''01a2b12e'' ''2'' ''2d55'' ''5c696492d258'' ''708b'' ''bc03'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2dac-75e0-b4f1-8bd5a4cd5eb3', '''01a2b12e'' ''2d55'' ''3'' ''5c696492d258'' ''708b'' ''bc03'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf', '''admin'' ''key'' ''rejected''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2e54-76de-a909-c244217e5806', '''admin'' ''key'' ''late'' ''too''');
INSERT INTO taskgate.search VALUES ('01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2b12e-3033-7374-bde9-0bf379dfeae8', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2b12e-30a8-74fe-907f-d8adc0acf183', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2b12e-315f-70dc-a0b6-164f24056fd3', NULL);


INSERT INTO taskgate.tasks VALUES ('01a2b12e-2c50-7042-bf90-10374c590fd6', '01a2b12e-2c50-7042-bf90-10374c590fd6', NULL, NULL, 0, 'github', 'repo', 'example/shop#516235388', 'Export drops the last row', 'A report of 100 rows gives a CSV file of 99.', NULL, 'normal', '{"id": "ana-ruiz", "name": "ana-ruiz", "trusted": false}', false, 'https://github.com/example/shop/issues/516235388', '["bug"]', '{"kind": "issue", "number": 516235388, "repository": "example/shop"}', '{"kind": "issue", "number": 516235388, "repository": "example/shop", "repository_id": 1}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:42.949684+00', NULL, NULL, NULL, NULL, NULL, '2026-12-26 07:08:42.949684+00', '2026-12-26 07:08:42.949684+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2c65-7531-bed8-bc4a12b5fbca', '01a2b12e-2c65-7531-bed8-bc4a12b5fbca', NULL, NULL, 0, 'slack', 'chat', 'C0123456:1798268922.404253', 'The VPN drops every ten minutes. Could someone have a look?', 'The VPN drops every ten minutes. Could someone have a look?', NULL, 'normal', '{"id": "U0123456", "name": "U0123456", "trusted": false}', false, NULL, '[]', '{"ts": "1798268922.404253", "team": "T0123456", "channel": "C0123456", "thread_ts": "1798268922.404253"}', '{"ts": "1798268922.404253", "team": "T0123456", "user": "U0123456", "channel": "C0123456", "mentioned": [], "thread_ts": "1798268922.404253"}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:42.977655+00', NULL, NULL, NULL, NULL, NULL, '2026-12-26 07:08:42.977655+00', '2026-12-26 07:08:42.977655+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2caa-71fd-9729-e26619e63b21', '01a2b12e-2caa-71fd-9729-e26619e63b21', NULL, NULL, 0, 'manual', 'manual', NULL, 'Running', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'PROCESSING', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, '22ae1eb2-19ba-466d-b057-b32c9cc9ee1e', '2026-12-26 07:13:43.087819+00', '2026-12-26 07:13:43.087819+00', '2026-12-26 07:08:43.049122+00', NULL, '2026-12-26 07:08:43.073281+00', '2026-12-26 07:08:43.073281+00', NULL, NULL, '2026-12-26 07:08:43.049122+00', '2026-12-26 07:08:43.084603+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', '01a2b12e-2bb1-76ae-b281-2b478ac9d113', NULL, NULL, 0, 'email', 'helpdesk', 'first@example.org', 'A question', 'Grüße! It''s ''broken'' \ 壊れた
', NULL, 'normal', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', false, NULL, '[]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "subject": "A question", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "first@example.org", "references": []}', NULL, 'PENDING_APPROVAL', 'support', 'proposal', false, '{"id": "01a2b12e-2c36-77db-be9a-cca156c1c530", "gaps": [], "links": [{"url": "https://example.com/7", "label": "Order"}], "reply": "We are **on it**.", "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 4, "decided_by": null, "recipients": ["ana@example.org"], "newer_input": false, "submitted_at": "2026-12-26T07:08:42.931259Z"}', '2fbf4d74-d74d-4a65-8a8f-10e8444419fb', '["helpdesk", {"details": {"from": "help@example.com", "name": "", "thread": ["first@example.org", "77162ba6-35ae-47e0-81eb-4fe8d5b5d394@example.org"], "subject": "A question", "answers_to": null}, "may_loop": true, "recipients": ["ana@example.org"]}, true]', false, NULL, false, 0, NULL, 5, 4, 0, NULL, NULL, '2026-12-26 07:08:42.931259+00', '2026-12-26 07:08:42.780633+00', NULL, '2026-12-26 07:08:42.912474+00', '2026-12-26 07:08:42.912474+00', NULL, NULL, '2026-12-26 07:08:42.780633+00', '2026-12-26 07:08:42.92888+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2c75-7589-82cf-ef29636c8fe7', '01a2b12e-2c75-7589-82cf-ef29636c8fe7', NULL, NULL, 0, 'webhook', 'hook', 'disk', 'Disk full', '', NULL, 'urgent', '{"id": "hook", "name": "hook", "trusted": false}', false, NULL, '["ops"]', '{"free": 0.5}', '{}', NULL, 'CANCELLED', 'support', 'proposal', false, NULL, NULL, NULL, false, '{"code": "cancelled", "message": "It was a test."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:42.995404+00', NULL, NULL, NULL, NULL, NULL, '2026-12-26 07:08:42.995404+00', '2026-12-26 07:08:43.008832+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2c8d-73cc-856a-057ed2640a33', '01a2b12e-2c75-7589-82cf-ef29636c8fe7', NULL, '01a2b12e-2c75-7589-82cf-ef29636c8fe7', 0, 'webhook', 'hook', 'disk', 'Disk full', 'Again', NULL, 'urgent', '{"id": "hook", "name": "hook", "trusted": false}', false, NULL, '["ops"]', '{}', '{}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:43.018091+00', NULL, NULL, NULL, NULL, NULL, '2026-12-26 07:08:43.018091+00', '2026-12-26 07:08:43.018091+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2c96-71cd-9501-d332f774337c', '01a2b12e-2c96-71cd-9501-d332f774337c', NULL, NULL, 0, 'manual', 'manual', NULL, 'Nobody''s yet', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'CREATED', NULL, NULL, false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:43.02725+00', NULL, NULL, NULL, NULL, NULL, '2026-12-26 07:08:43.02725+00', '2026-12-26 07:08:43.02725+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2c9f-73ce-b51a-83ee72871aa0', '01a2b12e-2c9f-73ce-b51a-83ee72871aa0', NULL, NULL, 0, 'manual', 'manual', NULL, 'Not yet claimed', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'ASSIGNED', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:43.038609+00', NULL, NULL, NULL, NULL, NULL, '2026-12-26 07:08:43.038609+00', '2026-12-26 07:08:43.038609+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2d00-7796-8a15-d3849cad228d', '01a2b12e-2d00-7796-8a15-d3849cad228d', NULL, NULL, 0, 'manual', 'manual', NULL, 'For review', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_REVIEW', 'research', 'external', true, '{"id": "01a2b12e-2d1c-7414-89c8-15ffff7f95aa", "gaps": [], "links": [], "reply": null, "action": null, "content": "# Findings", "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.162882Z"}', '83057438-b66a-4c74-b2e9-fe6ea5a7542c', NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-26 07:08:43.162882+00', '2026-12-26 07:08:43.129522+00', NULL, '2026-12-26 07:08:43.151921+00', '2026-12-26 07:08:43.151921+00', NULL, NULL, '2026-12-26 07:08:43.129522+00', '2026-12-26 07:08:43.161423+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2cda-72cb-a31d-72455d204e82', '01a2b12e-2cda-72cb-a31d-72455d204e82', NULL, NULL, 0, 'manual', 'manual', NULL, 'Running', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_PROGRESS', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, 'a2a7196b-fea3-42b5-b2ed-a348632db868', '2026-12-26 07:13:43.124788+00', '2026-12-26 07:13:43.124788+00', '2026-12-26 07:08:43.096589+00', NULL, '2026-12-26 07:08:43.115413+00', '2026-12-26 07:08:43.115413+00', NULL, NULL, '2026-12-26 07:08:43.096589+00', '2026-12-26 07:08:43.123186+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2d23-73f5-adb9-a2b6e258835b', '01a2b12e-2d23-73f5-adb9-a2b6e258835b', NULL, NULL, 0, 'manual', 'manual', NULL, 'Blocked', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'BLOCKED', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-26 07:08:43.203845+00', '2026-12-26 07:08:43.170339+00', NULL, '2026-12-26 07:08:43.19495+00', '2026-12-26 07:08:43.19495+00', NULL, NULL, '2026-12-26 07:08:43.170339+00', '2026-12-26 07:08:43.202693+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2dac-75e0-b4f1-8bd5a4cd5eb3', '01a2b12e-2d4c-759c-ad6a-c33c69274dcc', '01a2b12e-2d4c-759c-ad6a-c33c69274dcc', NULL, 1, 'delegation', 'delegation', NULL, 'Part 3', '', NULL, 'normal', '{"id": "key:01a2b12e-2d55-708b-bc03-5c696492d258", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2b12e-2d55-708b-bc03-5c696492d258', 'ASSIGNED', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:43.281036+00', NULL, NULL, NULL, 3600, '2026-12-26 08:08:43.281036+00', '2026-12-26 07:08:43.281036+00', '2026-12-26 07:08:43.281036+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2d6e-77fa-ab49-4029fae77384', '01a2b12e-2d4c-759c-ad6a-c33c69274dcc', '01a2b12e-2d4c-759c-ad6a-c33c69274dcc', NULL, 1, 'delegation', 'delegation', NULL, 'Part 1', '', NULL, 'normal', '{"id": "key:01a2b12e-2d55-708b-bc03-5c696492d258", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2b12e-2d55-708b-bc03-5c696492d258', 'COMPLETED', 'research', 'external', true, '{"id": "01a2b12e-2dec-77f4-909b-1122a827bf56", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.369728Z"}', '20b6717d-5d88-4b86-8bb8-1e458f34eaae', NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-26 07:08:43.369728+00', '2026-12-26 07:08:43.243807+00', NULL, '2026-12-26 07:08:43.35606+00', '2026-12-26 07:08:43.35606+00', 3600, '2026-12-26 08:08:43.243807+00', '2026-12-26 07:08:43.243807+00', '2026-12-26 07:08:43.367041+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2d80-7539-b268-1a21f287b23a', '01a2b12e-2d4c-759c-ad6a-c33c69274dcc', '01a2b12e-2d4c-759c-ad6a-c33c69274dcc', NULL, 1, 'delegation', 'delegation', NULL, 'Part 2', '', NULL, 'normal', '{"id": "key:01a2b12e-2d55-708b-bc03-5c696492d258", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2b12e-2d55-708b-bc03-5c696492d258', 'FAILED', 'research', 'external', true, NULL, NULL, NULL, false, '{"code": "worker_failed", "message": "No access"}', false, 0, NULL, 3, 2, 1, NULL, NULL, '2026-12-26 07:08:43.402416+00', '2026-12-26 07:08:43.262517+00', NULL, '2026-12-26 07:08:43.389455+00', '2026-12-26 07:08:43.389455+00', 3600, '2026-12-26 08:08:43.262517+00', '2026-12-26 07:08:43.262517+00', '2026-12-26 07:08:43.399539+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2d4c-759c-ad6a-c33c69274dcc', '01a2b12e-2d4c-759c-ad6a-c33c69274dcc', NULL, NULL, 0, 'manual', 'manual', NULL, 'Waiting', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'WAITING', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-26 07:08:43.415521+00', '2026-12-26 07:08:43.210649+00', NULL, '2026-12-26 07:08:43.232772+00', '2026-12-26 07:08:43.232772+00', NULL, NULL, '2026-12-26 07:08:43.210649+00', '2026-12-26 07:08:43.412724+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf', '01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf', NULL, NULL, 0, 'manual', 'manual', NULL, 'Rejected', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'REJECTED', 'support', 'proposal', true, '{"id": "01a2b12e-2e43-7040-9fbe-1744e3350509", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.457632Z"}', '4d3f7785-6b29-4302-a448-1be9efcf399f', NULL, false, '{"code": "rejected", "message": "No."}', false, 0, NULL, 4, 2, 0, NULL, NULL, '2026-12-26 07:08:43.457632+00', '2026-12-26 07:08:43.424291+00', NULL, '2026-12-26 07:08:43.446351+00', '2026-12-26 07:08:43.446351+00', NULL, NULL, '2026-12-26 07:08:43.424291+00', '2026-12-26 07:08:43.466646+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2e54-76de-a909-c244217e5806', '01a2b12e-2e54-76de-a909-c244217e5806', NULL, NULL, 0, 'manual', 'manual', NULL, 'Too late', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'TIMED_OUT', NULL, NULL, false, NULL, NULL, NULL, false, '{"code": "timed_out", "message": "Its 0.01 s ran out before any worker had claimed it."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:43.475202+00', NULL, NULL, NULL, 0.01, '2026-12-26 07:08:43.485202+00', '2026-12-26 07:08:43.475202+00', '2026-12-26 07:08:43.796272+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', '01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'EXECUTED', 'support', 'proposal', true, '{"id": "01a2b12e-2ff9-702e-8a74-1c7a68dde334", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.896280Z"}', 'bbac648d-e167-408e-9edd-d62352b4b663', NULL, true, NULL, false, 0, NULL, 6, 2, 0, NULL, NULL, '2026-12-26 07:08:43.89628+00', '2026-12-26 07:08:43.864008+00', NULL, '2026-12-26 07:08:43.878783+00', '2026-12-26 07:08:43.878783+00', NULL, NULL, '2026-12-26 07:08:43.864008+00', '2026-12-26 07:08:43.931663+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-3033-7374-bde9-0bf379dfeae8', '01a2b12e-3033-7374-bde9-0bf379dfeae8', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'FAILED', 'support', 'proposal', true, '{"id": "01a2b12e-305f-701a-be49-063db2edbb08", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.998441Z"}', '06f8d672-7417-4112-af4e-caadd3fdae6e', NULL, true, '{"code": "action_failed", "message": "the execute_url of support answered 422: No such order"}', false, 0, NULL, 5, 2, 0, NULL, NULL, '2026-12-26 07:08:43.998441+00', '2026-12-26 07:08:43.954625+00', NULL, '2026-12-26 07:08:43.984844+00', '2026-12-26 07:08:43.984844+00', NULL, NULL, '2026-12-26 07:08:43.954625+00', '2026-12-26 07:08:44.02397+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-30a8-74fe-907f-d8adc0acf183', '01a2b12e-30a8-74fe-907f-d8adc0acf183', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'APPROVED', 'support', 'proposal', true, '{"id": "01a2b12e-30cb-75dc-bd0b-62602c340f5a", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:44.106686Z"}', 'a7ee0b41-b770-401c-9a4e-89bd06f852ec', NULL, true, NULL, false, 0, NULL, 5, 2, 0, NULL, NULL, '2026-12-26 07:08:44.106686+00', '2026-12-26 07:08:44.071403+00', NULL, '2026-12-26 07:08:44.09811+00', '2026-12-26 07:08:44.09811+00', NULL, NULL, '2026-12-26 07:08:44.071403+00', '2026-12-26 07:08:44.14665+00');
INSERT INTO taskgate.tasks VALUES ('01a2b12e-315f-70dc-a0b6-164f24056fd3', '01a2b12e-315f-70dc-a0b6-164f24056fd3', NULL, NULL, 0, 'manual', 'manual', NULL, 'A file is on its way', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'CREATED', NULL, NULL, false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-26 07:08:44.225727+00', '2026-12-26 07:09:44.225727+00', NULL, NULL, NULL, NULL, '2026-12-26 07:08:44.225727+00', '2026-12-26 07:08:44.225727+00');


INSERT INTO taskgate.updates VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:42.780633+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', 2, 'message', 'Here is the log.

> Grüße!
', 'Here is the log.', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', NULL, '77162ba6-35ae-47e0-81eb-4fe8d5b5d394@example.org', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "subject": "A question", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "77162ba6-35ae-47e0-81eb-4fe8d5b5d394@example.org", "references": ["first@example.org"]}', '01a2b12e-2be7-706f-b3bd-3dfab8b99808', true, '2026-12-26 07:08:42.857113+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', 3, 'note', 'A regular customer.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-26 07:08:42.889665+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', 4, 'status', '', NULL, '{"id": "key:01a2b12e-2c14-71a1-8750-3dd6dac6f571", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:42.908372+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2bb1-76ae-b281-2b478ac9d113', 5, 'status', 'Done', NULL, '{"id": "key:01a2b12e-2c14-71a1-8750-3dd6dac6f571", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2b12e-2c36-77db-be9a-cca156c1c530", "gaps": [], "links": [{"url": "https://example.com/7", "label": "Order"}], "reply": "We are **on it**.", "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 4, "decided_by": null, "recipients": ["ana@example.org"], "newer_input": false, "submitted_at": "2026-12-26T07:08:42.931259Z"}}', NULL, NULL, false, '2026-12-26 07:08:42.92888+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2c50-7042-bf90-10374c590fd6', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:42.949684+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2c65-7531-bed8-bc4a12b5fbca', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:42.977655+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2c75-7589-82cf-ef29636c8fe7', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:42.995404+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2c75-7589-82cf-ef29636c8fe7', 2, 'status', 'It was a test.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'CANCELLED', NULL, '{"move": "cancel"}', NULL, NULL, false, '2026-12-26 07:08:43.008832+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2c8d-73cc-856a-057ed2640a33', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.018091+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2c96-71cd-9501-d332f774337c', 1, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'CREATED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.02725+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2c9f-73ce-b51a-83ee72871aa0', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.038609+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2caa-71fd-9729-e26619e63b21', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.049122+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2caa-71fd-9729-e26619e63b21', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2cb5-7798-afd0-c2ad18f1bd75", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.07121+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2caa-71fd-9729-e26619e63b21', 3, 'progress', 'Half way', NULL, '{"id": "key:01a2b12e-2cb5-7798-afd0-c2ad18f1bd75", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-26 07:08:43.084603+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2cda-72cb-a31d-72455d204e82', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.096589+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2cda-72cb-a31d-72455d204e82', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2ce4-77a4-a9ba-8b9917562a50", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.113741+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2cda-72cb-a31d-72455d204e82', 3, 'progress', 'Half way', NULL, '{"id": "key:01a2b12e-2ce4-77a4-a9ba-8b9917562a50", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-26 07:08:43.123186+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d00-7796-8a15-d3849cad228d', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.129522+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d00-7796-8a15-d3849cad228d', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2d07-76af-a1a9-c89cc729ece9", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.149745+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d00-7796-8a15-d3849cad228d', 3, 'status', 'Done', NULL, '{"id": "key:01a2b12e-2d07-76af-a1a9-c89cc729ece9", "name": "worker", "trusted": false}', 'IN_REVIEW', NULL, '{"move": "submit", "result": {"id": "01a2b12e-2d1c-7414-89c8-15ffff7f95aa", "gaps": [], "links": [], "reply": null, "action": null, "content": "# Findings", "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.162882Z"}}', NULL, NULL, false, '2026-12-26 07:08:43.161423+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d23-73f5-adb9-a2b6e258835b', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.170339+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d23-73f5-adb9-a2b6e258835b', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2d30-77d4-ac03-460c48219ea7", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.192711+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d23-73f5-adb9-a2b6e258835b', 3, 'status', 'Which order?', NULL, '{"id": "key:01a2b12e-2d30-77d4-ac03-460c48219ea7", "name": "worker", "trusted": false}', 'BLOCKED', NULL, '{"move": "block"}', NULL, NULL, false, '2026-12-26 07:08:43.202693+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d4c-759c-ad6a-c33c69274dcc', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.210649+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d4c-759c-ad6a-c33c69274dcc', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2d55-708b-bc03-5c696492d258", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.22937+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d6e-77fa-ab49-4029fae77384', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.243807+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d80-7539-b268-1a21f287b23a', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.262517+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2dac-75e0-b4f1-8bd5a4cd5eb3', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.281036+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d6e-77fa-ab49-4029fae77384', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2dca-7521-bd74-5b83d49c425c", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.351441+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d6e-77fa-ab49-4029fae77384', 3, 'status', 'Done', NULL, '{"id": "key:01a2b12e-2dca-7521-bd74-5b83d49c425c", "name": "worker", "trusted": false}', 'COMPLETED', NULL, '{"move": "finish", "result": {"id": "01a2b12e-2dec-77f4-909b-1122a827bf56", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.369728Z"}}', NULL, NULL, false, '2026-12-26 07:08:43.367041+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d80-7539-b268-1a21f287b23a', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2df5-7500-8dc4-635e07313283", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.386339+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d80-7539-b268-1a21f287b23a', 3, 'status', 'No access', NULL, '{"id": "key:01a2b12e-2df5-7500-8dc4-635e07313283", "name": "worker", "trusted": false}', 'FAILED', NULL, '{"move": "fail"}', NULL, NULL, false, '2026-12-26 07:08:43.399539+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2d4c-759c-ad6a-c33c69274dcc', 3, 'status', '', NULL, '{"id": "key:01a2b12e-2d55-708b-bc03-5c696492d258", "name": "worker", "trusted": false}', 'WAITING', NULL, '{"move": "wait"}', NULL, NULL, false, '2026-12-26 07:08:43.412724+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.424291+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2e2c-746c-9d47-33d5d91b39ea", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.444306+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf', 3, 'status', 'Done', NULL, '{"id": "key:01a2b12e-2e2c-746c-9d47-33d5d91b39ea", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2b12e-2e43-7040-9fbe-1744e3350509", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.457632Z"}}', NULL, NULL, false, '2026-12-26 07:08:43.455595+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2e22-76dc-9ae0-a8cc53d79bbf', 4, 'status', 'No.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'REJECTED', NULL, '{"move": "reject"}', NULL, NULL, false, '2026-12-26 07:08:43.466646+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2e54-76de-a909-c244217e5806', 1, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'CREATED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.475202+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2e54-76de-a909-c244217e5806', 2, 'status', 'Its 0.01 s ran out before any worker had claimed it.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'TIMED_OUT', NULL, '{"move": "time_out"}', NULL, NULL, false, '2026-12-26 07:08:43.796272+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.864008+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', 2, 'status', '', NULL, '{"id": "key:01a2b12e-2fdf-7153-ab2f-347fb8b3d985", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.875925+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', 3, 'status', 'Done', NULL, '{"id": "key:01a2b12e-2fdf-7153-ab2f-347fb8b3d985", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2b12e-2ff9-702e-8a74-1c7a68dde334", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.896280Z"}}', NULL, NULL, false, '2026-12-26 07:08:43.890751+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve"}', NULL, NULL, false, '2026-12-26 07:08:43.905248+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', 5, 'progress', 'The action was carried out.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-26 07:08:43.931663+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-2fd9-77c2-bbf9-6acaf3d68557', 6, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'EXECUTED', NULL, '{"move": "execute"}', NULL, NULL, false, '2026-12-26 07:08:43.931663+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-3033-7374-bde9-0bf379dfeae8', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:43.954625+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-3033-7374-bde9-0bf379dfeae8', 2, 'status', '', NULL, '{"id": "key:01a2b12e-303e-736b-b684-8a9fd3a79757", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:43.980968+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-3033-7374-bde9-0bf379dfeae8', 3, 'status', 'Done', NULL, '{"id": "key:01a2b12e-303e-736b-b684-8a9fd3a79757", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2b12e-305f-701a-be49-063db2edbb08", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:43.998441Z"}}', NULL, NULL, false, '2026-12-26 07:08:43.996837+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-3033-7374-bde9-0bf379dfeae8', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve"}', NULL, NULL, false, '2026-12-26 07:08:44.00431+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-3033-7374-bde9-0bf379dfeae8', 5, 'status', 'The action failed: the execute_url of support answered 422: No such order', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'FAILED', NULL, '{"move": "abort"}', NULL, NULL, false, '2026-12-26 07:08:44.02397+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-30a8-74fe-907f-d8adc0acf183', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:44.071403+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-30a8-74fe-907f-d8adc0acf183', 2, 'status', '', NULL, '{"id": "key:01a2b12e-30b2-72c0-bbe6-3ea222048354", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-26 07:08:44.095591+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-30a8-74fe-907f-d8adc0acf183', 3, 'status', 'Done', NULL, '{"id": "key:01a2b12e-30b2-72c0-bbe6-3ea222048354", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2b12e-30cb-75dc-bd0b-62602c340f5a", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-26T07:08:44.106686Z"}}', NULL, NULL, false, '2026-12-26 07:08:44.104575+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-30a8-74fe-907f-d8adc0acf183', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve"}', NULL, NULL, false, '2026-12-26 07:08:44.114446+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-30a8-74fe-907f-d8adc0acf183', 5, 'progress', 'The action will be tried again: the execute_url of support answered 503: Service Unavailable', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-26 07:08:44.14665+00');
INSERT INTO taskgate.updates VALUES ('01a2b12e-315f-70dc-a0b6-164f24056fd3', 1, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'CREATED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-26 07:08:44.225727+00');


ALTER TABLE ONLY taskgate.attachments
    ADD CONSTRAINT attachments_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.blobs
    ADD CONSTRAINT blobs_pkey PRIMARY KEY (sha256);


ALTER TABLE ONLY taskgate.conversation_keys
    ADD CONSTRAINT conversation_keys_pkey PRIMARY KEY (key, conversation_id);


ALTER TABLE ONLY taskgate.conversation_members
    ADD CONSTRAINT conversation_members_pkey PRIMARY KEY (conversation_id, member);


ALTER TABLE ONLY taskgate.dedupe_keys
    ADD CONSTRAINT dedupe_keys_pkey PRIMARY KEY (key);


ALTER TABLE ONLY taskgate.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.keys
    ADD CONSTRAINT keys_hash_key UNIQUE (hash);


ALTER TABLE ONLY taskgate.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);


ALTER TABLE ONLY taskgate.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (source_name, reason);


ALTER TABLE ONLY taskgate.replies
    ADD CONSTRAINT replies_pkey PRIMARY KEY (key, recipient);


ALTER TABLE ONLY taskgate.search
    ADD CONSTRAINT search_pkey PRIMARY KEY (task_id);


ALTER TABLE ONLY taskgate.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);


ALTER TABLE ONLY taskgate.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);


ALTER TABLE ONLY taskgate.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (name);


ALTER TABLE ONLY taskgate.updates
    ADD CONSTRAINT updates_pkey PRIMARY KEY (task_id, seq);


CREATE INDEX attachments_by_blob ON taskgate.attachments USING btree (sha256);


CREATE INDEX attachments_by_task ON taskgate.attachments USING btree (task_id, seq);


CREATE INDEX conversation_keys_by_conversation ON taskgate.conversation_keys USING btree (conversation_id);


CREATE INDEX dedupe_keys_by_task ON taskgate.dedupe_keys USING btree (task_id);


CREATE INDEX dedupe_keys_expiring ON taskgate.dedupe_keys USING btree (expires_at) WHERE (expires_at IS NOT NULL);


CREATE INDEX deliveries_by_outcome ON taskgate.deliveries USING btree (source_name, outcome, id);


CREATE INDEX deliveries_by_replay ON taskgate.deliveries USING btree (replay_of) WHERE (replay_of IS NOT NULL);


CREATE INDEX deliveries_by_sender_id ON taskgate.deliveries USING btree (sender_delivery_id) WHERE (sender_delivery_id IS NOT NULL);


CREATE INDEX deliveries_ignored ON taskgate.deliveries USING btree (id) WHERE (outcome = 'ignored'::text);


CREATE INDEX jobs_by_task ON taskgate.jobs USING btree (task_id);


CREATE INDEX jobs_due ON taskgate.jobs USING btree (destination, run_at) WHERE (status = 'pending'::text);


CREATE INDEX replies_by_recipient ON taskgate.replies USING btree (recipient, created_at) WHERE automatic;


CREATE INDEX replies_by_task ON taskgate.replies USING btree (task_id);


CREATE INDEX search_by_word ON taskgate.search USING gin (words) WITH (gin_pending_list_limit='256') WHERE (words IS NOT NULL);


CREATE INDEX search_to_index ON taskgate.search USING btree (task_id) WHERE (words IS NULL);


CREATE UNIQUE INDEX stalls_open ON taskgate.stalls USING btree (worker) WHERE (ended_at IS NULL);


CREATE INDEX tasks_by_activity ON taskgate.tasks USING btree (worker, busy_until) WHERE (busy_until IS NOT NULL);


CREATE INDEX tasks_by_conversation ON taskgate.tasks USING btree (conversation_id);


CREATE INDEX tasks_by_deadline ON taskgate.tasks USING btree (deadline_at) WHERE ((deadline_at IS NOT NULL) AND (NOT effect_started) AND (taskgate.phase(status) = ANY (ARRAY['queued'::text, 'processing'::text, 'finalizing'::text])));


CREATE INDEX tasks_by_external_id ON taskgate.tasks USING hash (external_id);


CREATE INDEX tasks_by_follows ON taskgate.tasks USING btree (follows_id) WHERE (follows_id IS NOT NULL);


CREATE INDEX tasks_by_lease ON taskgate.tasks USING btree (lease_expires_at) WHERE (lease_expires_at IS NOT NULL);


CREATE INDEX tasks_by_need ON taskgate.tasks USING btree (taskgate.need(status, needs_attention, parent_id), priority DESC, id) WHERE (taskgate.need(status, needs_attention, parent_id) IS NOT NULL);


CREATE INDEX tasks_by_parent ON taskgate.tasks USING btree (parent_id) WHERE (parent_id IS NOT NULL);


CREATE INDEX tasks_by_status ON taskgate.tasks USING btree (status, id);


CREATE INDEX tasks_cooling ON taskgate.tasks USING btree (worker, next_wake_at) WHERE (next_wake_at IS NOT NULL);


CREATE INDEX tasks_noticed ON taskgate.tasks USING btree (worker) WHERE (needs_attention OR (wakes > 0));


CREATE INDEX tasks_to_claim ON taskgate.tasks USING btree (worker, priority DESC, id) WHERE (status = ANY (ARRAY['QUEUED'::text, 'ASSIGNED'::text]));


CREATE INDEX tasks_to_watch ON taskgate.tasks USING btree (worker, claimable_at) WHERE ((status = ANY (ARRAY['QUEUED'::text, 'ASSIGNED'::text])) AND (NOT needs_attention));


ALTER TABLE ONLY taskgate.attachments
    ADD CONSTRAINT attachments_sha256_fkey FOREIGN KEY (sha256) REFERENCES taskgate.blobs(sha256);


ALTER TABLE ONLY taskgate.attachments
    ADD CONSTRAINT attachments_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.jobs
    ADD CONSTRAINT jobs_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.replies
    ADD CONSTRAINT replies_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.tasks
    ADD CONSTRAINT tasks_follows_id_fkey FOREIGN KEY (follows_id) REFERENCES taskgate.tasks(id) ON DELETE SET NULL;


ALTER TABLE ONLY taskgate.tasks
    ADD CONSTRAINT tasks_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;


ALTER TABLE ONLY taskgate.updates
    ADD CONSTRAINT updates_task_id_fkey FOREIGN KEY (task_id) REFERENCES taskgate.tasks(id) ON DELETE CASCADE;
