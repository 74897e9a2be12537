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
ALTER TABLE ONLY taskgate.deliveries ALTER COLUMN raw SET STORAGE EXTERNAL;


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


INSERT INTO taskgate.attachments VALUES ('01a2af22-9994-71c6-90a5-902ef788e13a', '01a2af22-998f-7136-a9a8-ef1d80eadeb2', 0, 'photo.bin', 'application/octet-stream', 256, '40aff2e9d2d8922e47afd4648e6967497158785fbd1da870e7110266bf944880', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2af22-99e9-77f8-878b-063bf058f090', '01a2af22-998f-7136-a9a8-ef1d80eadeb2', 2, 'log.txt', 'application/octet-stream', 8, '950c765003e484a3f136703922326df65be4ea40b08fab16eac9f278ed126d70', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2af22-9a3f-7605-9277-0ae16ae62db0', '01a2af22-9a3e-7170-8838-15746000b48e', 0, 'a.txt', 'text/plain', 1, 'ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb', 'stored', NULL, NULL);
INSERT INTO taskgate.attachments VALUES ('01a2af22-9a3f-7605-9277-0ae2f90350f1', '01a2af22-9a3e-7170-8838-15746000b48e', 0, 'b', 'application/octet-stream', NULL, NULL, 'unavailable', 'https://x.invalid/b', 'downloads are turned off');
INSERT INTO taskgate.attachments VALUES ('01a2af22-9d70-71d8-9355-833556358b90', '01a2af22-9d6b-70fd-9a39-b72bb5fa2ea7', 0, 'slow.pdf', 'application/pdf', NULL, NULL, 'pending', 'http://127.0.0.1:38905/slow.pdf', NULL);


INSERT INTO taskgate.blobs VALUES ('40aff2e9d2d8922e47afd4648e6967497158785fbd1da870e7110266bf944880', '\x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9fa0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedfe0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff');
INSERT INTO taskgate.blobs VALUES ('950c765003e484a3f136703922326df65be4ea40b08fab16eac9f278ed126d70', '\x6c696e6520310d0a');
INSERT INTO taskgate.blobs VALUES ('ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb', '\x61');


INSERT INTO taskgate.conversation_keys VALUES ('\x0e5a04ad2fd0d8e79eb5268aab828ea8', '01a2af22-998f-7136-a9a8-ef1d80eadeb2');
INSERT INTO taskgate.conversation_keys VALUES ('\x3d56620b8f960bdd7f3b838b23cd3f9b', '01a2af22-998f-7136-a9a8-ef1d80eadeb2');
INSERT INTO taskgate.conversation_keys VALUES ('\xb9aa3a9117e4cf87c5c4330a9ad52008', '01a2af22-9a2a-7240-9f01-6af9f60b3f7f');
INSERT INTO taskgate.conversation_keys VALUES ('\x8b3def8cedb7d053b8f3c61a04605782', '01a2af22-9a34-7342-a80a-8c72e1d7d5c5');
INSERT INTO taskgate.conversation_keys VALUES ('\x7431199115483389b413d2dc48001ff6', '01a2af22-9a3e-7170-8838-15746000b48e');


INSERT INTO taskgate.conversation_members VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', '\xdf7b43e3c24d5f57b699b48eb9e53012');
INSERT INTO taskgate.conversation_members VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', '\x7e0bf58fad37d33843debed4cacdbf38');


INSERT INTO taskgate.dedupe_keys VALUES ('\xa0a0f7c0d0d1867eb9f6d15a35bfd9c3', '01a2af22-998f-7136-a9a8-ef1d80eadeb2', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x793ac03a20bf36bc245bda9cc7c7f31d', '01a2af22-998f-7136-a9a8-ef1d80eadeb2', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x47a49b9dd040ee116dc8eaa1910c5146', '01a2af22-9a2a-7240-9f01-6af9f60b3f7f', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x97fcef8106119dd018e1fde3a4ee2aeb', '01a2af22-9a34-7342-a80a-8c72e1d7d5c5', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xeb20cb35c1232cc3afe4084c1e05c5e5', '01a2af22-9a3e-7170-8838-15746000b48e', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x1b3e7e5d81670ac2a42e9d3e2ef6e270', '01a2af22-9a52-746a-b11b-74e077f1359e', NULL, NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x7b2ed162f630cd8fe4eea401c9fd6913', '01a2af22-9a59-7211-8e36-2e834f7eb0b3', '\x6d9ff35450bc5aba124bd0a0bdc570220c0de011e46ed192a818c3559b515bda', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xcf4ba8d665aa51f294ec311eaa166070', '01a2af22-9a5e-7366-8b7a-c12195cff2bb', '\x289c1854e286370f97893348894c9bc1ea26459b4958c080289024ddeaa63a04', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x670a342cc444edf4f0099f6f10f3755c', '01a2af22-9a65-7321-8ab5-7842dba44f91', '\x28aa53673928b1e0c0c1cd2e35cf17092a0b94861051dbc7c436294ce1466dd8', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xbc3d363d3d75675489b8ab9ce9a0db64', '01a2af22-9a80-7757-a714-6a05620abc76', '\x9333537221458ca8894e845931ec7c8874050b25938b8fd8915a13d4455ca9bd', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x48d9b4e9013b5ee317e3143161642970', '01a2af22-9a9a-775d-888b-944e79ff2a06', '\x733e5bbe6bd476da314554cb0769e38cc98e9bcc1734cbce2713ea153d511a57', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x735137eb08307b279a8aa398e383d165', '01a2af22-9ab5-73c7-9f59-32d71f7dca88', '\xab22bf1b847d4a6c275f4ce3aa9c631c6c385f6d98292d2ebaadb59aa60b6f8e', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x34e7afd49ce515aad61cf071627eaf41', '01a2af22-9ad3-7290-8903-08c8aba254f4', '\xab3f1d92657a4785ef16d61a45041ef51202e5249db91f81a6dc6fb95fc1249c', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xe86badc579aead083a1b10225a93bf17', '01a2af22-9ae7-77bb-9707-4eb95517395c', '\x8fe5bf738cfb7d48716dc7f52635c15de61d614b813ca399b4bc0fd0af502ce1', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x268c21b9bb2c9951b0684061557addc1', '01a2af22-9af1-7098-8742-abd067f3549d', '\xf15a0ad4a906682770dcc85c6f130b0e8539d07b632cbcac332c71e025bdf555', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xd566bde065c27945e0f93ce035a81412', '01a2af22-9afa-707c-b78d-d131f6bebe45', '\x11e9061179d26b67709c7614d440b4a5b196e2be445d05d244238ca83023298a', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa900394c369004bfa64350cbb63175ec', '01a2af22-9b32-737e-807c-7ff6862978e8', '\xc212af6506e3b4243b0a9756db6893ad3ed2091a513c55b3e2b0e23bc8a8d073', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x39e871915f8650eac65126e2f43fdc0f', '01a2af22-9b4b-7581-9676-9f0b8fe49e2d', '\x922c2cd3d2508d2a30949305c606cdc95b257a7fcaa2990c4420d7940467b8ce', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xe57ef69343b227d8dcbf17cf1034e686', '01a2af22-9ba3-703f-b02c-c40c80a43d8d', '\xdbc12dda1201496dcb68ded0ee2b0ef4a24616c894c65b1bf67079a730011671', '2027-01-24 21:36:50.609169+00');
INSERT INTO taskgate.dedupe_keys VALUES ('\xf3e4828d8690a1d07abd77b2775e41f6', '01a2af22-9bba-732f-9ef2-f742c164d0ba', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xfb5c34efd48e8d53e75c0c189f204372', '01a2af22-9bfb-717d-926e-ff2f1e74bc71', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\xa3e7e30b22f03ce6104d61d2e43e8aa2', '01a2af22-9c41-767d-baad-712b425d13cc', '\x8a6be6a51d15c81dc3273ca89b1f0c668bafe2ccd3f10bab2ea1932afa478fca', NULL);
INSERT INTO taskgate.dedupe_keys VALUES ('\x962a42c3c63098e127121c2d11134295', '01a2af22-9d6b-70fd-9a39-b72bb5fa2ea7', '\xe148f9ab4ee088b5eb291483dba234de91a9a4864262e16a00c9e475a66cbd9d', NULL);


INSERT INTO taskgate.deliveries VALUES ('01a2af22-9967-7320-8959-b105f2e0594b', 'helpdesk', 'created', NULL, '{01a2af22-998f-7136-a9a8-ef1d80eadeb2}', '2026-12-25 21:36:50.02974+00', 'ana@example.org', 'A question', 'first@example.org', 951, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353438373439373534363836303835383735373d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353438373439373534363836303835383735373d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4772c3bcc39f65212049742773202762726f6b656e27205c20e5a38ae3828ce3819f0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353438373439373534363836303835383735373d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d2270686f746f2e62696e220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a41414543417751464267634943516f4c4441304f4478415245684d554652595847426b6147787764486838674953496a4a43556d4a7967704b6973734c5334764d4445794d7a51314e6a63340d0a4f546f375044302b50304242516b4e4552555a4853456c4b5330784e546b395155564a54564656575631685a576c746358563566594746695932526c5a6d646f6157707262473175623342780d0a636e4e3064585a3365486c3665337839666e2b4167594b44684957476834694a696f754d6a5936506b4a47536b3553566c7065596d5a71626e4a32656e3643686f714f6b7061616e714b6d710d0a7136797472712b7773624b7a744c573274376935757275387662362f774d484377385446787366497963724c7a4d334f7a3944523074505531646258324e6e6132397a6433742f6734654c6a0d0a354f586d352b6a70367576733765377638504879382f5431397666342b6672372f50332b2f773d3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353438373439373534363836303835383735373d3d2d2d0d0a');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-99bf-71a2-b9e0-4cc1ac485829', 'helpdesk', 'duplicate', NULL, '{01a2af22-998f-7136-a9a8-ef1d80eadeb2}', '2026-12-25 21:36:50.114079+00', 'ana@example.org', 'A question', 'first@example.org', 951, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353438373439373534363836303835383735373d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353438373439373534363836303835383735373d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4772c3bcc39f65212049742773202762726f6b656e27205c20e5a38ae3828ce3819f0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353438373439373534363836303835383735373d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d2270686f746f2e62696e220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a41414543417751464267634943516f4c4441304f4478415245684d554652595847426b6147787764486838674953496a4a43556d4a7967704b6973734c5334764d4445794d7a51314e6a63340d0a4f546f375044302b50304242516b4e4552555a4853456c4b5330784e546b395155564a54564656575631685a576c746358563566594746695932526c5a6d646f6157707262473175623342780d0a636e4e3064585a3365486c3665337839666e2b4167594b44684957476834694a696f754d6a5936506b4a47536b3553566c7065596d5a71626e4a32656e3643686f714f6b7061616e714b6d710d0a7136797472712b7773624b7a744c573274376935757275387662362f774d484377385446787366497963724c7a4d334f7a3944523074505531646258324e6e6132397a6433742f6734654c6a0d0a354f586d352b6a70367576733765377638504879382f5431397666342b6672372f50332b2f773d3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d353438373439373534363836303835383735373d3d2d2d0d0a');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-99d4-7665-9f3f-9279fbecc228', 'helpdesk', 'updated', NULL, '{01a2af22-998f-7136-a9a8-ef1d80eadeb2}', '2026-12-25 21:36:50.135081+00', 'ana@example.org', 'A question', '88cdd553-7f04-4564-956d-813e0eda3ee8@example.org', 670, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a2041207175657374696f6e0d0a4d6573736167652d49443a203c38386364643535332d376630342d343536342d393536642d383133653065646133656538406578616d706c652e6f72673e0d0a496e2d5265706c792d546f3a203c6669727374406578616d706c652e6f72673e0d0a4d494d452d56657273696f6e3a20312e300d0a436f6e74656e742d547970653a206d756c7469706172742f6d697865643b20626f756e646172793d223d3d3d3d3d3d3d3d3d3d3d3d3d3d3d303532373338323835373135393231323931323d3d220d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d303532373338323835373135393231323931323d3d0d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20386269740d0a0d0a4865726520697320746865206c6f672e0d0a0d0a3e204772c3bcc39f65210d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d303532373338323835373135393231323931323d3d0d0a436f6e74656e742d547970653a206170706c69636174696f6e2f6f637465742d73747265616d0d0a436f6e74656e742d5472616e736665722d456e636f64696e673a206261736536340d0a436f6e74656e742d446973706f736974696f6e3a206174746163686d656e743b2066696c656e616d653d226c6f672e747874220d0a4d494d452d56657273696f6e3a20312e300d0a0d0a62476c755a53417844516f3d0d0a0d0a2d2d3d3d3d3d3d3d3d3d3d3d3d3d3d3d3d303532373338323835373135393231323931323d3d2d2d0d0a');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-99fa-7404-84c3-4256d012fa13', 'helpdesk', 'ignored', 'it is an out-of-office or other automatic reply', '{}', '2026-12-25 21:36:50.171676+00', 'ana@example.org', 'Out of office', '0013fcde-ab22-4225-b966-ec691807a95f@example.org', 278, '{"content-type": "message/rfc822"}', '{"tls": false, "helo": "localhost", "peer": "127.0.0.1", "mail_from": "ana@example.org", "recipients": ["help@example.com"], "authenticated_as": null}', NULL, NULL, '\x46726f6d3a20416e61203c616e61406578616d706c652e6f72673e0d0a546f3a2068656c70406578616d706c652e636f6d0d0a5375626a6563743a204f7574206f66206f66666963650d0a4d6573736167652d49443a203c30303133666364652d616232322d343232352d623936362d656336393138303761393566406578616d706c652e6f72673e0d0a4175746f2d5375626d69747465643a206175746f2d7265706c6965640d0a436f6e74656e742d547970653a20746578742f706c61696e3b20636861727365743d227574662d38220d0a436f6e74656e742d5472616e736665722d456e636f64696e673a20376269740d0a4d494d452d56657273696f6e3a20312e300d0a0d0a4920616d20617761792e0d0a');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a28-75f9-bb86-15cfce2e81b5', 'repo', 'created', NULL, '{01a2af22-9a2a-7240-9f01-6af9f60b3f7f}', '2026-12-25 21:36:50.217262+00', 'ana-ruiz', 'Export drops the last row', 'example/shop#849510390', 406, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "content-length": "406", "x-github-event": "issues", "accept-encoding": "gzip, deflate", "x-github-delivery": "fbe835ba-463d-4590-8891-d44c027ebcec", "x-hub-signature-256": "(hidden)"}', NULL, 'fbe835ba-463d-4590-8891-d44c027ebcec', NULL, '\x7b22616374696f6e223a20226f70656e6564222c20226973737565223a207b226e756d626572223a203834393531303339302c20227469746c65223a20224578706f72742064726f707320746865206c61737420726f77222c2022626f6479223a202241207265706f7274206f662031303020726f77732067697665732061204353562066696c65206f662039392e222c20227374617465223a20226f70656e222c202275736572223a207b226c6f67696e223a2022616e612d7275697a222c202274797065223a202255736572227d2c20226c6162656c73223a205b7b226e616d65223a2022627567227d5d2c202268746d6c5f75726c223a202268747470733a2f2f6769746875622e636f6d2f6578616d706c652f73686f702f6973737565732f383439353130333930227d2c20227265706f7369746f7279223a207b226964223a20312c202266756c6c5f6e616d65223a20226578616d706c652f73686f70227d2c202273656e646572223a207b226c6f67696e223a2022616e612d7275697a222c202274797065223a202255736572227d7d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a32-70eb-94c9-1101bb335911', 'chat', 'created', NULL, '{01a2af22-9a34-7342-a80a-8c72e1d7d5c5}', '2026-12-25 21:36:50.227478+00', 'U0123456', 'The VPN drops every ten minutes. Could someone have a look?', 'C0123456:1798234610.334485', 220, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "application/json", "content-length": "220", "accept-encoding": "gzip, deflate", "x-slack-signature": "(hidden)", "x-slack-request-timestamp": "1798234610"}', NULL, NULL, NULL, '\x7b2274797065223a20226576656e745f63616c6c6261636b222c20227465616d5f6964223a20225430313233343536222c20226576656e74223a207b2274797065223a20226d657373616765222c20226368616e6e656c223a20224330313233343536222c202275736572223a20225530313233343536222c202274657874223a20225468652056504e2064726f70732065766572792074656e206d696e757465732e20436f756c6420736f6d656f6e6520686176652061206c6f6f6b3f222c20227473223a2022313739383233343631302e333334343835227d7d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a3c-76e0-acf4-e18d53441801', 'hook', 'created', NULL, '{01a2af22-9a3e-7170-8838-15746000b48e}', '2026-12-25 21:36:50.237419+00', 'hook', 'Disk full', 'disk', 213, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "webhook-id": "msg_95679b14d3214b9782a66f4485f3d52b", "content-type": "application/json", "content-length": "213", "accept-encoding": "gzip, deflate", "webhook-signature": "(hidden)", "webhook-timestamp": "1798234610"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224469736b2066756c6c222c202265787465726e616c5f6964223a20226469736b222c20227072696f72697479223a2022757267656e74222c20226c6162656c73223a205b226f7073225d2c20226d65746164617461223a207b2266726565223a20302e357d2c20226174746163686d656e7473223a205b7b2266696c656e616d65223a2022612e747874222c2022636f6e74656e745f626173653634223a202259513d3d227d2c207b2275726c223a202268747470733a2f2f782e696e76616c69642f62227d5d7d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a50-76e8-a9e3-73265a84130d', 'hook', 'created', NULL, '{01a2af22-9a52-746a-b11b-74e077f1359e}', '2026-12-25 21:36:50.257076+00', 'hook', 'Disk full', 'disk', 105, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "webhook-id": "msg_eda36ee6978e4d25972e023cdfa68dfb", "content-type": "application/json", "content-length": "105", "accept-encoding": "gzip, deflate", "webhook-signature": "(hidden)", "webhook-timestamp": "1798234610"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224469736b2066756c6c222c202265787465726e616c5f6964223a20226469736b222c20227072696f72697479223a2022757267656e74222c20226c6162656c73223a205b226f7073225d2c2022626f6479223a2022416761696e227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a57-740a-a993-e5c467ee4ac1', 'manual', 'created', NULL, '{01a2af22-9a59-7211-8e36-2e834f7eb0b3}', '2026-12-25 21:36:50.264034+00', 'key:admin', 'Nobody''s yet', NULL, 27, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "27", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224e6f626f6479277320796574227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a5d-73a1-9e49-2b63bc767d54', 'manual', 'created', NULL, '{01a2af22-9a5e-7366-8b7a-c12195cff2bb}', '2026-12-25 21:36:50.270222+00', 'key:admin', 'Not yet claimed', NULL, 52, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "52", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a20224e6f742079657420636c61696d6564222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a64-77fa-8646-5b92456585b8', 'manual', 'created', NULL, '{01a2af22-9a65-7321-8ab5-7842dba44f91}', '2026-12-25 21:36:50.276596+00', 'key:admin', 'Running', NULL, 43, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252756e6e696e67222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a7f-72c0-8051-654d5afc0a30', 'manual', 'created', NULL, '{01a2af22-9a80-7757-a714-6a05620abc76}', '2026-12-25 21:36:50.303695+00', 'key:admin', 'Running', NULL, 44, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "44", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252756e6e696e67222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9a98-70c3-890f-1168603520ff', 'manual', 'created', NULL, '{01a2af22-9a9a-775d-888b-944e79ff2a06}', '2026-12-25 21:36:50.32929+00', 'key:admin', 'For review', NULL, 47, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "47", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022466f7220726576696577222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9ab4-730e-95fe-8d02653f838f', 'manual', 'created', NULL, '{01a2af22-9ab5-73c7-9f59-32d71f7dca88}', '2026-12-25 21:36:50.357233+00', 'key:admin', 'Blocked', NULL, 43, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022426c6f636b6564222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9ad1-758b-a9b0-d573bd1a0766', 'manual', 'created', NULL, '{01a2af22-9ad3-7290-8903-08c8aba254f4}', '2026-12-25 21:36:50.386334+00', 'key:admin', 'Waiting', NULL, 43, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202257616974696e67222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9ae6-7389-a635-27c95ac8d0ca', 'delegation', 'created', NULL, '{01a2af22-9ae7-77bb-9707-4eb95517395c}', '2026-12-25 21:36:50.406808+00', 'key:01a2af22-9ad8-75a8-b88c-ab02bba54628', 'Part 1', NULL, 43, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "taskgate-scope": "01a2af22-9ad3-7290-8903-08c8aba254f4", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742031222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9af0-7423-9c0d-85e96accb4ed', 'delegation', 'created', NULL, '{01a2af22-9af1-7098-8742-abd067f3549d}', '2026-12-25 21:36:50.416823+00', 'key:01a2af22-9ad8-75a8-b88c-ab02bba54628', 'Part 2', NULL, 43, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "taskgate-scope": "01a2af22-9ad3-7290-8903-08c8aba254f4", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742032222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9af9-7318-afb8-46c15837a435', 'delegation', 'created', NULL, '{01a2af22-9afa-707c-b78d-d131f6bebe45}', '2026-12-25 21:36:50.425774+00', 'key:01a2af22-9ad8-75a8-b88c-ab02bba54628', 'Part 3', NULL, 43, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "43", "taskgate-lease": "(hidden)", "taskgate-scope": "01a2af22-9ad3-7290-8903-08c8aba254f4", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022506172742033222c2022776f726b6572223a20227265736561726368227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9b31-72e3-95fc-67a66434a3e7', 'manual', 'created', NULL, '{01a2af22-9b32-737e-807c-7ff6862978e8}', '2026-12-25 21:36:50.481583+00', 'key:admin', 'Rejected', NULL, 44, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "44", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a202252656a6563746564222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9b4a-71f8-9b0d-427ae6d14461', 'manual', 'created', NULL, '{01a2af22-9b4b-7581-9676-9f0b8fe49e2d}', '2026-12-25 21:36:50.507191+00', 'key:admin', 'Too late', NULL, 48, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "48", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022546f6f206c617465222c202274696d656f75745f7365636f6e6473223a20302e30317d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9b9e-72e0-ab88-87fe5989733b', 'manual', 'created', 'erased', '{01a2af22-9ba3-703f-b02c-c40c80a43d8d}', '2026-12-25 21:36:50.590846+00', '', '', NULL, 21, '{}', NULL, NULL, NULL, NULL);
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9bba-732f-9ef2-f7419cd44a80', 'manual', 'created', NULL, '{01a2af22-9bba-732f-9ef2-f742c164d0ba}', '2026-12-25 21:36:50.618337+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "42", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9bfa-7172-b4e6-9faab4cb8578', 'manual', 'created', NULL, '{01a2af22-9bfb-717d-926e-ff2f1e74bc71}', '2026-12-25 21:36:50.682561+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "42", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9c40-7190-ab5b-81b6c50de83b', 'manual', 'created', NULL, '{01a2af22-9c41-767d-baad-712b425d13cc}', '2026-12-25 21:36:50.752988+00', 'key:admin', 'Refund', NULL, 42, '{"host": "127.0.0.1:44179", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "42", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022526566756e64222c2022776f726b6572223a2022737570706f7274227d');
INSERT INTO taskgate.deliveries VALUES ('01a2af22-9d20-7573-b420-6918ea9133fc', 'manual', 'created', NULL, '{01a2af22-9d6b-70fd-9a39-b72bb5fa2ea7}', '2026-12-25 21:36:50.999077+00', 'key:admin', 'A file is on its way', NULL, 96, '{"host": "127.0.0.1:45213", "accept": "*/*", "user-agent": "Python/3.11 aiohttp/3.14.5", "content-type": "text/plain; charset=utf-8", "authorization": "(hidden)", "content-length": "96", "taskgate-scope": "admin", "accept-encoding": "gzip, deflate"}', NULL, NULL, NULL, '\x7b227375626a656374223a2022412066696c65206973206f6e2069747320776179222c20226174746163686d656e7473223a205b7b2275726c223a2022687474703a2f2f3132372e302e302e313a33383930352f736c6f772e706466227d5d7d');


INSERT INTO taskgate.jobs VALUES ('01a2af22-9c1e-7587-95f1-ab4e945f4f56', 'action', '01a2af22-9bfb-717d-926e-ff2f1e74bc71', 'execute_url of support', '{"to": "support", "body": {"data": {"task": {"id": "01a2af22-9bfb-717d-926e-ff2f1e74bc71", "url": null, "body": "", "error": null, "phase": "finalizing", "author": {"id": "key:admin", "name": "admin", "trusted": true}, "labels": [], "result": {"id": "01a2af22-9c17-72f3-93a6-161ab57167b5", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.710306Z"}, "source": "manual", "status": "APPROVED", "worker": "support", "subject": "Refund", "attempts": 0, "metadata": {}, "priority": "normal", "unquoted": "", "parent_id": null, "created_at": "2026-12-25T21:36:50.682561+00:00", "follows_id": null, "updated_at": "2026-12-25T21:36:50.71557+00:00", "attachments": [], "deadline_at": null, "external_id": null, "last_run_at": "2026-12-25T21:36:50.702558+00:00", "source_name": "manual", "needs_attention": false}, "worker": "support"}, "type": "task.approved", "timestamp": "2026-12-25T21:36:50.71557+00:00"}, "automatic": false}', 'failed', 1, '2026-12-25 21:37:05.721716+00', NULL, 'the execute_url of support answered 422: No such order', NULL, '2026-12-25 21:36:50.71557+00');
INSERT INTO taskgate.jobs VALUES ('01a2af22-9cb3-732a-8d88-4a8fbf29f03f', 'action', '01a2af22-9c41-767d-baad-712b425d13cc', 'execute_url of support', '{"to": "support", "body": {"data": {"task": {"id": "01a2af22-9c41-767d-baad-712b425d13cc", "url": null, "body": "", "error": null, "phase": "finalizing", "author": {"id": "key:admin", "name": "admin", "trusted": true}, "labels": [], "result": {"id": "01a2af22-9cab-74b2-8d76-c29fe3458903", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.857396Z"}, "source": "manual", "status": "APPROVED", "worker": "support", "subject": "Refund", "attempts": 0, "metadata": {}, "priority": "normal", "unquoted": "", "parent_id": null, "created_at": "2026-12-25T21:36:50.752988+00:00", "follows_id": null, "updated_at": "2026-12-25T21:36:50.864252+00:00", "attachments": [], "deadline_at": null, "external_id": null, "last_run_at": "2026-12-25T21:36:50.845351+00:00", "source_name": "manual", "needs_attention": false}, "worker": "support"}, "type": "task.approved", "timestamp": "2026-12-25T21:36:50.864252+00:00"}, "automatic": false}', 'pending', 1, '2026-12-25 22:36:50.916671+00', NULL, 'the execute_url of support answered 503: Service Unavailable', NULL, '2026-12-25 21:36:50.864252+00');
INSERT INTO taskgate.jobs VALUES ('01a2af22-9d71-756c-b22f-ff5a50d6b222', 'download', '01a2af22-9d6b-70fd-9a39-b72bb5fa2ea7', 'files of manual', '{"source": "manual", "attachment": "01a2af22-9d70-71d8-9355-833556358b90"}', 'pending', 1, '2026-12-25 22:36:51.146793+00', NULL, '127.0.0.1 answered 503', '2026-12-25 21:37:50.999077+00', '2026-12-25 21:36:50.999077+00');


INSERT INTO taskgate.keys VALUES ('01a2af22-9a0a-76cd-951c-cd2e9c8cbb82', 'worker', 'worker', 'support', '\xf697faa3d66aa10c7f806d5e85032f4532449d3971523148fc60d7d9790f1a90', '2026-12-25 21:36:50.185853+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9a6a-75db-9f41-671066b9426d', 'worker', 'worker', 'support', '\xb57121b9411fb8d00c19e3e74b951f9865a634650e6f606399a940074dfdb2ac', '2026-12-25 21:36:50.282136+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9a85-7229-97be-e11b05ac60c9', 'worker', 'worker', 'research', '\x122f69990b9bb47d8ff82714ad5494b2ddf6dba3a585e6290963fd6a2a914c31', '2026-12-25 21:36:50.309768+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9a9f-738e-bb79-5f1c7221f848', 'worker', 'worker', 'research', '\x1ef093a163ed6198f87f7d10e7c4172aa81049bd653bdee8401513ffc70f05a3', '2026-12-25 21:36:50.335053+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9abb-72bd-bb3b-35959662e349', 'worker', 'worker', 'support', '\x1cf4951751b443d07e56560db374f092c93d9647afc2362597c66aebbbed901b', '2026-12-25 21:36:50.363544+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9ad8-75a8-b88c-ab02bba54628', 'worker', 'worker', 'support', '\xde04c39dcdc70407c6456c56f1d36450a99b2a58de5408913876119a26cecc21', '2026-12-25 21:36:50.392542+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9b04-75e8-8cef-03f25f077ffe', 'worker', 'worker', 'research', '\x42022dc744f64e9dcde5859f1c16e28b04be81e6d4b844db8c9ad3d028b78e4b', '2026-12-25 21:36:50.436143+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9b1d-76e8-ab35-9ad907525ed1', 'worker', 'worker', 'research', '\x90614e9c76dd75d03ccc23946ed57b0a473c0cc95722b8e2438ce1ac42234af9', '2026-12-25 21:36:50.461775+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9b37-736f-8cb8-7db87dbdc759', 'worker', 'worker', 'support', '\x878902950cbf539f2d46b7b0467fb75deae31097a11d90c62ed507adc5d7424a', '2026-12-25 21:36:50.487719+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9bbe-714f-8b01-74be294cc2cd', 'worker', 'worker', 'support', '\x3521f2c42379800a8fad5e5b4efe9a1274cf8432f1515f8045ca7cecb9ec5462', '2026-12-25 21:36:50.622713+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9c08-7513-82ab-ecd6a6aa7116', 'worker', 'worker', 'support', '\x9f6e9508eebe84ca51619e667d99ec3569a42ed465d47dedc816bb8aa731c9c4', '2026-12-25 21:36:50.696646+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9c4b-758b-b082-88cf05b94f36', 'worker', 'worker', 'support', '\x308a9c786f36c1558d52ec23c830c4492ddc990bbdd1900352ee60369ff032a2', '2026-12-25 21:36:50.763098+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9cea-778f-84cd-b9e6db98cec1', 'admin', 'admin', NULL, '\x554d9560a210c190115f6775544dbe38384c67c31546787ad979370c9ed85e7a', '2026-12-25 21:36:50.921547+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9ced-749b-88b8-c39e5bf95166', 'reviewer', 'reviewer', NULL, '\x3c579c3bc9442c33c8cc6209d1f4355ddec2757f08ea3fac8cfaf99cbbeef157', '2026-12-25 21:36:50.925074+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9cef-7714-b177-4726e445ca7b', 'submitter', 'submitter', NULL, '\x1ac4e79cc3dbc54fe36ce4f93563134514e5dd0091947f18ffc0db9d49938b67', '2026-12-25 21:36:50.92741+00', NULL);
INSERT INTO taskgate.keys VALUES ('01a2af22-9cf2-730d-819e-efe199dcfc08', 'worker', 'worker', 'support', '\xd6d238e5345d6316825907bfa89b88076a7aa7980b82989b3a621faec510a087', '2026-12-25 21:36:50.929672+00', NULL);


INSERT INTO taskgate.migrations VALUES (1, '2026-12-25 21:36:49.779401+00');


INSERT INTO taskgate.search VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', '''a'' ''ana'' ''broken'' ''customer'' ''example'' ''first'' ''grusse'' ''here'' ''is'' ''it'' ''log'' ''org'' ''question'' ''regular'' ''s'' ''the'' ''た'' ''れ'' ''壊''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a2a-7240-9f01-6af9f60b3f7f', '''100'' ''849510390'' ''99'' ''a'' ''ana'' ''csv'' ''drops'' ''example'' ''export'' ''file'' ''gives'' ''last'' ''of'' ''report'' ''row'' ''rows'' ''ruiz'' ''shop'' ''the''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a34-7342-a80a-8c72e1d7d5c5', '''1798234610'' ''334485'' ''a'' ''c0123456'' ''could'' ''drops'' ''every'' ''have'' ''look'' ''minutes'' ''someone'' ''ten'' ''the'' ''u0123456'' ''vpn''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a3e-7170-8838-15746000b48e', '''disk'' ''full'' ''hook''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a52-746a-b11b-74e077f1359e', '''again'' ''disk'' ''full'' ''hook''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a59-7211-8e36-2e834f7eb0b3', '''admin'' ''key'' ''nobody'' ''s'' ''yet''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a5e-7366-8b7a-c12195cff2bb', '''admin'' ''claimed'' ''key'' ''not'' ''yet''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a65-7321-8ab5-7842dba44f91', '''admin'' ''key'' ''running''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a80-7757-a714-6a05620abc76', '''admin'' ''key'' ''running''');
INSERT INTO taskgate.search VALUES ('01a2af22-9a9a-775d-888b-944e79ff2a06', '''admin'' ''for'' ''key'' ''review''');
INSERT INTO taskgate.search VALUES ('01a2af22-9ab5-73c7-9f59-32d71f7dca88', '''admin'' ''blocked'' ''key''');
INSERT INTO taskgate.search VALUES ('01a2af22-9ad3-7290-8903-08c8aba254f4', '''admin'' ''key'' ''waiting''');
INSERT INTO taskgate.search VALUES ('01a2af22-9ae7-77bb-9707-4eb95517395c', '''01a2af22'' ''1'' ''75a8'' ''9ad8'' ''ab02bba54628'' ''b88c'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2af22-9af1-7098-8742-abd067f3549d', '''01a2af22'' ''2'' ''75a8'' ''9ad8'' ''ab02bba54628'' ''b88c'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2af22-9afa-707c-b78d-d131f6bebe45', '''01a2af22'' ''3'' ''75a8'' ''9ad8'' ''ab02bba54628'' ''b88c'' ''key'' ''part'' ''worker''');
INSERT INTO taskgate.search VALUES ('01a2af22-9b32-737e-807c-7ff6862978e8', '''admin'' ''key'' ''rejected''');
INSERT INTO taskgate.search VALUES ('01a2af22-9b4b-7581-9676-9f0b8fe49e2d', '''admin'' ''key'' ''late'' ''too''');
INSERT INTO taskgate.search VALUES ('01a2af22-9bba-732f-9ef2-f742c164d0ba', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2af22-9bfb-717d-926e-ff2f1e74bc71', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2af22-9c41-767d-baad-712b425d13cc', '''admin'' ''key'' ''refund''');
INSERT INTO taskgate.search VALUES ('01a2af22-9d6b-70fd-9a39-b72bb5fa2ea7', NULL);


INSERT INTO taskgate.tasks VALUES ('01a2af22-9a2a-7240-9f01-6af9f60b3f7f', '01a2af22-9a2a-7240-9f01-6af9f60b3f7f', NULL, NULL, 0, 'github', 'repo', 'example/shop#849510390', 'Export drops the last row', 'A report of 100 rows gives a CSV file of 99.', NULL, 'normal', '{"id": "ana-ruiz", "name": "ana-ruiz", "trusted": false}', false, 'https://github.com/example/shop/issues/849510390', '["bug"]', '{"kind": "issue", "number": 849510390, "repository": "example/shop"}', '{"kind": "issue", "number": 849510390, "repository": "example/shop", "repository_id": 1}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.217262+00', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:36:50.217262+00', '2026-12-25 21:36:50.217262+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9a34-7342-a80a-8c72e1d7d5c5', '01a2af22-9a34-7342-a80a-8c72e1d7d5c5', NULL, NULL, 0, 'slack', 'chat', 'C0123456:1798234610.334485', 'The VPN drops every ten minutes. Could someone have a look?', 'The VPN drops every ten minutes. Could someone have a look?', NULL, 'normal', '{"id": "U0123456", "name": "U0123456", "trusted": false}', false, NULL, '[]', '{"ts": "1798234610.334485", "team": "T0123456", "channel": "C0123456", "thread_ts": "1798234610.334485"}', '{"ts": "1798234610.334485", "team": "T0123456", "user": "U0123456", "channel": "C0123456", "mentioned": [], "thread_ts": "1798234610.334485"}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.227478+00', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:36:50.227478+00', '2026-12-25 21:36:50.227478+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9a65-7321-8ab5-7842dba44f91', '01a2af22-9a65-7321-8ab5-7842dba44f91', NULL, NULL, 0, 'manual', 'manual', NULL, 'Running', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'PROCESSING', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, 'b79b5144-9040-4316-bc0f-6489a7228e4d', '2026-12-25 21:41:50.298703+00', '2026-12-25 21:41:50.298703+00', '2026-12-25 21:36:50.276596+00', NULL, '2026-12-25 21:36:50.289642+00', '2026-12-25 21:36:50.289642+00', NULL, NULL, '2026-12-25 21:36:50.276596+00', '2026-12-25 21:36:50.297089+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', '01a2af22-998f-7136-a9a8-ef1d80eadeb2', NULL, NULL, 0, 'email', 'helpdesk', 'first@example.org', 'A question', 'Grüße! It''s ''broken'' \ 壊れた
', NULL, 'normal', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', false, NULL, '[]', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "subject": "A question", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "first@example.org", "references": []}', NULL, 'PENDING_APPROVAL', 'support', 'proposal', false, '{"id": "01a2af22-9a21-73e1-b0a6-79441c84230f", "gaps": [], "links": [{"url": "https://example.com/7", "label": "Order"}], "reply": "We are **on it**.", "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 4, "decided_by": null, "recipients": ["ana@example.org"], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.207476Z"}', 'c2e84b3b-7d1c-4507-abbd-84144c7179b2', '["helpdesk", {"details": {"from": "help@example.com", "name": "", "thread": ["first@example.org", "88cdd553-7f04-4564-956d-813e0eda3ee8@example.org"], "subject": "A question", "answers_to": null}, "may_loop": true, "recipients": ["ana@example.org"]}, true]', false, NULL, false, 0, NULL, 5, 4, 0, NULL, NULL, '2026-12-25 21:36:50.207476+00', '2026-12-25 21:36:50.02974+00', NULL, '2026-12-25 21:36:50.195014+00', '2026-12-25 21:36:50.195014+00', NULL, NULL, '2026-12-25 21:36:50.02974+00', '2026-12-25 21:36:50.20597+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9a3e-7170-8838-15746000b48e', '01a2af22-9a3e-7170-8838-15746000b48e', NULL, NULL, 0, 'webhook', 'hook', 'disk', 'Disk full', '', NULL, 'urgent', '{"id": "hook", "name": "hook", "trusted": false}', false, NULL, '["ops"]', '{"free": 0.5}', '{}', NULL, 'CANCELLED', 'support', 'proposal', false, NULL, NULL, NULL, false, '{"code": "cancelled", "message": "It was a test."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.237419+00', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:36:50.237419+00', '2026-12-25 21:36:50.246716+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9a52-746a-b11b-74e077f1359e', '01a2af22-9a3e-7170-8838-15746000b48e', NULL, '01a2af22-9a3e-7170-8838-15746000b48e', 0, 'webhook', 'hook', 'disk', 'Disk full', 'Again', NULL, 'urgent', '{"id": "hook", "name": "hook", "trusted": false}', false, NULL, '["ops"]', '{}', '{}', NULL, 'QUEUED', 'support', 'proposal', false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.257076+00', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:36:50.257076+00', '2026-12-25 21:36:50.257076+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9a59-7211-8e36-2e834f7eb0b3', '01a2af22-9a59-7211-8e36-2e834f7eb0b3', NULL, NULL, 0, 'manual', 'manual', NULL, 'Nobody''s yet', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'CREATED', NULL, NULL, false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.264034+00', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:36:50.264034+00', '2026-12-25 21:36:50.264034+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9a5e-7366-8b7a-c12195cff2bb', '01a2af22-9a5e-7366-8b7a-c12195cff2bb', NULL, NULL, 0, 'manual', 'manual', NULL, 'Not yet claimed', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'ASSIGNED', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.270222+00', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:36:50.270222+00', '2026-12-25 21:36:50.270222+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9a9a-775d-888b-944e79ff2a06', '01a2af22-9a9a-775d-888b-944e79ff2a06', NULL, NULL, 0, 'manual', 'manual', NULL, 'For review', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_REVIEW', 'research', 'external', true, '{"id": "01a2af22-9ab0-715f-a79a-86254a2277f1", "gaps": [], "links": [], "reply": null, "action": null, "content": "# Findings", "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.351055Z"}', '23060fc6-3c5a-4107-96a0-1bbd4fd29208', NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-25 21:36:50.351055+00', '2026-12-25 21:36:50.32929+00', NULL, '2026-12-25 21:36:50.342042+00', '2026-12-25 21:36:50.342042+00', NULL, NULL, '2026-12-25 21:36:50.32929+00', '2026-12-25 21:36:50.349636+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9a80-7757-a714-6a05620abc76', '01a2af22-9a80-7757-a714-6a05620abc76', NULL, NULL, 0, 'manual', 'manual', NULL, 'Running', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'IN_PROGRESS', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, 'f564a11b-f6bc-485e-8427-bf0c95f55201', '2026-12-25 21:41:50.325502+00', '2026-12-25 21:41:50.325502+00', '2026-12-25 21:36:50.303695+00', NULL, '2026-12-25 21:36:50.316449+00', '2026-12-25 21:36:50.316449+00', NULL, NULL, '2026-12-25 21:36:50.303695+00', '2026-12-25 21:36:50.324134+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9ab5-73c7-9f59-32d71f7dca88', '01a2af22-9ab5-73c7-9f59-32d71f7dca88', NULL, NULL, 0, 'manual', 'manual', NULL, 'Blocked', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'BLOCKED', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-25 21:36:50.381486+00', '2026-12-25 21:36:50.357233+00', NULL, '2026-12-25 21:36:50.372974+00', '2026-12-25 21:36:50.372974+00', NULL, NULL, '2026-12-25 21:36:50.357233+00', '2026-12-25 21:36:50.380075+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9afa-707c-b78d-d131f6bebe45', '01a2af22-9ad3-7290-8903-08c8aba254f4', '01a2af22-9ad3-7290-8903-08c8aba254f4', NULL, 1, 'delegation', 'delegation', NULL, 'Part 3', '', NULL, 'normal', '{"id": "key:01a2af22-9ad8-75a8-b88c-ab02bba54628", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2af22-9ad8-75a8-b88c-ab02bba54628', 'ASSIGNED', 'research', 'external', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.425774+00', NULL, NULL, NULL, 3600, '2026-12-25 22:36:50.425774+00', '2026-12-25 21:36:50.425774+00', '2026-12-25 21:36:50.425774+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9ae7-77bb-9707-4eb95517395c', '01a2af22-9ad3-7290-8903-08c8aba254f4', '01a2af22-9ad3-7290-8903-08c8aba254f4', NULL, 1, 'delegation', 'delegation', NULL, 'Part 1', '', NULL, 'normal', '{"id": "key:01a2af22-9ad8-75a8-b88c-ab02bba54628", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2af22-9ad8-75a8-b88c-ab02bba54628', 'COMPLETED', 'research', 'external', true, '{"id": "01a2af22-9b14-76fd-b963-8c5dc2b01e2b", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.451763Z"}', 'aa030c07-c484-4b89-b8f9-05237c890dd7', NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-25 21:36:50.451763+00', '2026-12-25 21:36:50.406808+00', NULL, '2026-12-25 21:36:50.442581+00', '2026-12-25 21:36:50.442581+00', 3600, '2026-12-25 22:36:50.406808+00', '2026-12-25 21:36:50.406808+00', '2026-12-25 21:36:50.449006+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9af1-7098-8742-abd067f3549d', '01a2af22-9ad3-7290-8903-08c8aba254f4', '01a2af22-9ad3-7290-8903-08c8aba254f4', NULL, 1, 'delegation', 'delegation', NULL, 'Part 2', '', NULL, 'normal', '{"id": "key:01a2af22-9ad8-75a8-b88c-ab02bba54628", "name": "worker", "trusted": false}', true, NULL, '[]', '{}', '{}', '01a2af22-9ad8-75a8-b88c-ab02bba54628', 'FAILED', 'research', 'external', true, NULL, NULL, NULL, false, '{"code": "worker_failed", "message": "No access"}', false, 0, NULL, 3, 2, 1, NULL, NULL, '2026-12-25 21:36:50.471355+00', '2026-12-25 21:36:50.416823+00', NULL, '2026-12-25 21:36:50.466241+00', '2026-12-25 21:36:50.466241+00', 3600, '2026-12-25 22:36:50.416823+00', '2026-12-25 21:36:50.416823+00', '2026-12-25 21:36:50.470497+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9ad3-7290-8903-08c8aba254f4', '01a2af22-9ad3-7290-8903-08c8aba254f4', NULL, NULL, 0, 'manual', 'manual', NULL, 'Waiting', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'WAITING', 'support', 'proposal', true, NULL, NULL, NULL, false, NULL, false, 0, NULL, 3, 2, 0, NULL, NULL, '2026-12-25 21:36:50.477204+00', '2026-12-25 21:36:50.386334+00', NULL, '2026-12-25 21:36:50.399178+00', '2026-12-25 21:36:50.399178+00', NULL, NULL, '2026-12-25 21:36:50.386334+00', '2026-12-25 21:36:50.475818+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9b32-737e-807c-7ff6862978e8', '01a2af22-9b32-737e-807c-7ff6862978e8', NULL, NULL, 0, 'manual', 'manual', NULL, 'Rejected', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'REJECTED', 'support', 'proposal', true, '{"id": "01a2af22-9b43-7142-8ed2-c63e17c9f026", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.498693Z"}', '461e8166-3428-4a94-9b62-00891f8073d8', NULL, false, '{"code": "rejected", "message": "No."}', false, 0, NULL, 4, 2, 0, NULL, NULL, '2026-12-25 21:36:50.498693+00', '2026-12-25 21:36:50.481583+00', NULL, '2026-12-25 21:36:50.492743+00', '2026-12-25 21:36:50.492743+00', NULL, NULL, '2026-12-25 21:36:50.481583+00', '2026-12-25 21:36:50.502554+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9b4b-7581-9676-9f0b8fe49e2d', '01a2af22-9b4b-7581-9676-9f0b8fe49e2d', NULL, NULL, 0, 'manual', 'manual', NULL, 'Too late', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'TIMED_OUT', NULL, NULL, false, NULL, NULL, NULL, false, '{"code": "timed_out", "message": "Its 0.01 s ran out before any worker had claimed it."}', false, 0, NULL, 2, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.507191+00', NULL, NULL, NULL, 0.01, '2026-12-25 21:36:50.517191+00', '2026-12-25 21:36:50.507191+00', '2026-12-25 21:36:50.539302+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9bba-732f-9ef2-f742c164d0ba', '01a2af22-9bba-732f-9ef2-f742c164d0ba', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'EXECUTED', 'support', 'proposal', true, '{"id": "01a2af22-9bcd-7700-afbd-05e4536852a3", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.636412Z"}', '1361e34c-f1e1-405b-9fd4-bc063237c515', NULL, true, NULL, false, 0, NULL, 6, 2, 0, NULL, NULL, '2026-12-25 21:36:50.636412+00', '2026-12-25 21:36:50.618337+00', NULL, '2026-12-25 21:36:50.628354+00', '2026-12-25 21:36:50.628354+00', NULL, NULL, '2026-12-25 21:36:50.618337+00', '2026-12-25 21:36:50.660616+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9bfb-717d-926e-ff2f1e74bc71', '01a2af22-9bfb-717d-926e-ff2f1e74bc71', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'FAILED', 'support', 'proposal', true, '{"id": "01a2af22-9c17-72f3-93a6-161ab57167b5", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.710306Z"}', 'ec2e65ac-1c9c-46b6-ae41-3c842f285d29', NULL, true, '{"code": "action_failed", "message": "the execute_url of support answered 422: No such order"}', false, 0, NULL, 5, 2, 0, NULL, NULL, '2026-12-25 21:36:50.710306+00', '2026-12-25 21:36:50.682561+00', NULL, '2026-12-25 21:36:50.702558+00', '2026-12-25 21:36:50.702558+00', NULL, NULL, '2026-12-25 21:36:50.682561+00', '2026-12-25 21:36:50.737931+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9c41-767d-baad-712b425d13cc', '01a2af22-9c41-767d-baad-712b425d13cc', NULL, NULL, 0, 'manual', 'manual', NULL, 'Refund', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'APPROVED', 'support', 'proposal', true, '{"id": "01a2af22-9cab-74b2-8d76-c29fe3458903", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": "admin", "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.857396Z"}', 'ca4a60a4-0797-40b2-a962-cdd9455ddeb0', NULL, true, NULL, false, 0, NULL, 5, 2, 0, NULL, NULL, '2026-12-25 21:36:50.857396+00', '2026-12-25 21:36:50.752988+00', NULL, '2026-12-25 21:36:50.845351+00', '2026-12-25 21:36:50.845351+00', NULL, NULL, '2026-12-25 21:36:50.752988+00', '2026-12-25 21:36:50.916671+00');
INSERT INTO taskgate.tasks VALUES ('01a2af22-9d6b-70fd-9a39-b72bb5fa2ea7', '01a2af22-9d6b-70fd-9a39-b72bb5fa2ea7', NULL, NULL, 0, 'manual', 'manual', NULL, 'A file is on its way', '', NULL, 'normal', '{"id": "key:admin", "name": "admin", "trusted": true}', true, NULL, '[]', '{}', '{}', 'admin', 'CREATED', NULL, NULL, false, NULL, NULL, NULL, false, NULL, false, 0, NULL, 1, 0, 0, NULL, NULL, NULL, '2026-12-25 21:36:50.999077+00', '2026-12-25 21:37:50.999077+00', NULL, NULL, NULL, NULL, '2026-12-25 21:36:50.999077+00', '2026-12-25 21:36:50.999077+00');


INSERT INTO taskgate.updates VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.02974+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', 2, 'message', 'Here is the log.

> Grüße!
', 'Here is the log.', '{"id": "ana@example.org", "name": "Ana", "trusted": false}', NULL, '88cdd553-7f04-4564-956d-813e0eda3ee8@example.org', '{"cc": [], "to": ["help@example.com"], "tag": null, "date": null, "envelope": {"to": ["help@example.com"], "from": "ana@example.org"}, "reply_to": []}', '{"author": "ana@example.org", "subject": "A question", "reply_to": ["ana@example.org"], "recipient": "help@example.com", "message_id": "88cdd553-7f04-4564-956d-813e0eda3ee8@example.org", "references": ["first@example.org"]}', '01a2af22-99d4-7665-9f3f-9279fbecc228', true, '2026-12-25 21:36:50.135081+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', 3, 'note', 'A regular customer.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-25 21:36:50.178389+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', 4, 'status', '', NULL, '{"id": "key:01a2af22-9a0a-76cd-951c-cd2e9c8cbb82", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.192536+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-998f-7136-a9a8-ef1d80eadeb2', 5, 'status', 'Done', NULL, '{"id": "key:01a2af22-9a0a-76cd-951c-cd2e9c8cbb82", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2af22-9a21-73e1-b0a6-79441c84230f", "gaps": [], "links": [{"url": "https://example.com/7", "label": "Order"}], "reply": "We are **on it**.", "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 4, "decided_by": null, "recipients": ["ana@example.org"], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.207476Z"}}', NULL, NULL, false, '2026-12-25 21:36:50.20597+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a2a-7240-9f01-6af9f60b3f7f', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.217262+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a34-7342-a80a-8c72e1d7d5c5', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.227478+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a3e-7170-8838-15746000b48e', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.237419+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a3e-7170-8838-15746000b48e', 2, 'status', 'It was a test.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'CANCELLED', NULL, '{"move": "cancel"}', NULL, NULL, false, '2026-12-25 21:36:50.246716+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a52-746a-b11b-74e077f1359e', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.257076+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a59-7211-8e36-2e834f7eb0b3', 1, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'CREATED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.264034+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a5e-7366-8b7a-c12195cff2bb', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.270222+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a65-7321-8ab5-7842dba44f91', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.276596+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a65-7321-8ab5-7842dba44f91', 2, 'status', '', NULL, '{"id": "key:01a2af22-9a6a-75db-9f41-671066b9426d", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.287738+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a65-7321-8ab5-7842dba44f91', 3, 'progress', 'Half way', NULL, '{"id": "key:01a2af22-9a6a-75db-9f41-671066b9426d", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-25 21:36:50.297089+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a80-7757-a714-6a05620abc76', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.303695+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a80-7757-a714-6a05620abc76', 2, 'status', '', NULL, '{"id": "key:01a2af22-9a85-7229-97be-e11b05ac60c9", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.314907+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a80-7757-a714-6a05620abc76', 3, 'progress', 'Half way', NULL, '{"id": "key:01a2af22-9a85-7229-97be-e11b05ac60c9", "name": "worker", "trusted": false}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-25 21:36:50.324134+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a9a-775d-888b-944e79ff2a06', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.32929+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a9a-775d-888b-944e79ff2a06', 2, 'status', '', NULL, '{"id": "key:01a2af22-9a9f-738e-bb79-5f1c7221f848", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.340207+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9a9a-775d-888b-944e79ff2a06', 3, 'status', 'Done', NULL, '{"id": "key:01a2af22-9a9f-738e-bb79-5f1c7221f848", "name": "worker", "trusted": false}', 'IN_REVIEW', NULL, '{"move": "submit", "result": {"id": "01a2af22-9ab0-715f-a79a-86254a2277f1", "gaps": [], "links": [], "reply": null, "action": null, "content": "# Findings", "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.351055Z"}}', NULL, NULL, false, '2026-12-25 21:36:50.349636+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ab5-73c7-9f59-32d71f7dca88', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.357233+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ab5-73c7-9f59-32d71f7dca88', 2, 'status', '', NULL, '{"id": "key:01a2af22-9abb-72bd-bb3b-35959662e349", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.368783+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ab5-73c7-9f59-32d71f7dca88', 3, 'status', 'Which order?', NULL, '{"id": "key:01a2af22-9abb-72bd-bb3b-35959662e349", "name": "worker", "trusted": false}', 'BLOCKED', NULL, '{"move": "block"}', NULL, NULL, false, '2026-12-25 21:36:50.380075+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ad3-7290-8903-08c8aba254f4', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.386334+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ad3-7290-8903-08c8aba254f4', 2, 'status', '', NULL, '{"id": "key:01a2af22-9ad8-75a8-b88c-ab02bba54628", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.397625+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ae7-77bb-9707-4eb95517395c', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.406808+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9af1-7098-8742-abd067f3549d', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.416823+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9afa-707c-b78d-d131f6bebe45', 1, 'status', 'Assigned to research.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'ASSIGNED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.425774+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ae7-77bb-9707-4eb95517395c', 2, 'status', '', NULL, '{"id": "key:01a2af22-9b04-75e8-8cef-03f25f077ffe", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.441357+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ae7-77bb-9707-4eb95517395c', 3, 'status', 'Done', NULL, '{"id": "key:01a2af22-9b04-75e8-8cef-03f25f077ffe", "name": "worker", "trusted": false}', 'COMPLETED', NULL, '{"move": "finish", "result": {"id": "01a2af22-9b14-76fd-b963-8c5dc2b01e2b", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.451763Z"}}', NULL, NULL, false, '2026-12-25 21:36:50.449006+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9af1-7098-8742-abd067f3549d', 2, 'status', '', NULL, '{"id": "key:01a2af22-9b1d-76e8-ab35-9ad907525ed1", "name": "worker", "trusted": false}', 'IN_PROGRESS', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.465467+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9af1-7098-8742-abd067f3549d', 3, 'status', 'No access', NULL, '{"id": "key:01a2af22-9b1d-76e8-ab35-9ad907525ed1", "name": "worker", "trusted": false}', 'FAILED', NULL, '{"move": "fail"}', NULL, NULL, false, '2026-12-25 21:36:50.470497+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9ad3-7290-8903-08c8aba254f4', 3, 'status', '', NULL, '{"id": "key:01a2af22-9ad8-75a8-b88c-ab02bba54628", "name": "worker", "trusted": false}', 'WAITING', NULL, '{"move": "wait"}', NULL, NULL, false, '2026-12-25 21:36:50.475818+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9b32-737e-807c-7ff6862978e8', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.481583+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9b32-737e-807c-7ff6862978e8', 2, 'status', '', NULL, '{"id": "key:01a2af22-9b37-736f-8cb8-7db87dbdc759", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.491738+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9b32-737e-807c-7ff6862978e8', 3, 'status', 'Done', NULL, '{"id": "key:01a2af22-9b37-736f-8cb8-7db87dbdc759", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2af22-9b43-7142-8ed2-c63e17c9f026", "gaps": [], "links": [], "reply": null, "action": null, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.498693Z"}}', NULL, NULL, false, '2026-12-25 21:36:50.49753+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9b32-737e-807c-7ff6862978e8', 4, 'status', 'No.', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'REJECTED', NULL, '{"move": "reject"}', NULL, NULL, false, '2026-12-25 21:36:50.502554+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9b4b-7581-9676-9f0b8fe49e2d', 1, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'CREATED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.507191+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9b4b-7581-9676-9f0b8fe49e2d', 2, 'status', 'Its 0.01 s ran out before any worker had claimed it.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'TIMED_OUT', NULL, '{"move": "time_out"}', NULL, NULL, false, '2026-12-25 21:36:50.539302+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bba-732f-9ef2-f742c164d0ba', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.618337+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bba-732f-9ef2-f742c164d0ba', 2, 'status', '', NULL, '{"id": "key:01a2af22-9bbe-714f-8b01-74be294cc2cd", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.626574+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bba-732f-9ef2-f742c164d0ba', 3, 'status', 'Done', NULL, '{"id": "key:01a2af22-9bbe-714f-8b01-74be294cc2cd", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2af22-9bcd-7700-afbd-05e4536852a3", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.636412Z"}}', NULL, NULL, false, '2026-12-25 21:36:50.635341+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bba-732f-9ef2-f742c164d0ba', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve"}', NULL, NULL, false, '2026-12-25 21:36:50.641957+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bba-732f-9ef2-f742c164d0ba', 5, 'progress', 'The action was carried out.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-25 21:36:50.660616+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bba-732f-9ef2-f742c164d0ba', 6, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'EXECUTED', NULL, '{"move": "execute"}', NULL, NULL, false, '2026-12-25 21:36:50.660616+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bfb-717d-926e-ff2f1e74bc71', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.682561+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bfb-717d-926e-ff2f1e74bc71', 2, 'status', '', NULL, '{"id": "key:01a2af22-9c08-7513-82ab-ecd6a6aa7116", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.701265+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bfb-717d-926e-ff2f1e74bc71', 3, 'status', 'Done', NULL, '{"id": "key:01a2af22-9c08-7513-82ab-ecd6a6aa7116", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2af22-9c17-72f3-93a6-161ab57167b5", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.710306Z"}}', NULL, NULL, false, '2026-12-25 21:36:50.709216+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bfb-717d-926e-ff2f1e74bc71', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve"}', NULL, NULL, false, '2026-12-25 21:36:50.71557+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9bfb-717d-926e-ff2f1e74bc71', 5, 'status', 'The action failed: the execute_url of support answered 422: No such order', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'FAILED', NULL, '{"move": "abort"}', NULL, NULL, false, '2026-12-25 21:36:50.737931+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9c41-767d-baad-712b425d13cc', 1, 'status', 'Assigned to support.', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'QUEUED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.752988+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9c41-767d-baad-712b425d13cc', 2, 'status', '', NULL, '{"id": "key:01a2af22-9c4b-758b-b082-88cf05b94f36", "name": "worker", "trusted": false}', 'PROCESSING', NULL, '{"move": "claim"}', NULL, NULL, false, '2026-12-25 21:36:50.843377+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9c41-767d-baad-712b425d13cc', 3, 'status', 'Done', NULL, '{"id": "key:01a2af22-9c4b-758b-b082-88cf05b94f36", "name": "worker", "trusted": false}', 'PENDING_APPROVAL', NULL, '{"move": "submit", "result": {"id": "01a2af22-9cab-74b2-8d76-c29fe3458903", "gaps": [], "links": [], "reply": null, "action": {"refund": 42}, "content": null, "summary": "Done", "based_on": [], "seen_seq": 2, "decided_by": null, "recipients": [], "newer_input": false, "submitted_at": "2026-12-25T21:36:50.857396Z"}}', NULL, NULL, false, '2026-12-25 21:36:50.855587+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9c41-767d-baad-712b425d13cc', 4, 'status', '', NULL, '{"id": "key:admin", "name": "admin", "trusted": true}', 'APPROVED', NULL, '{"move": "approve"}', NULL, NULL, false, '2026-12-25 21:36:50.864252+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9c41-767d-baad-712b425d13cc', 5, 'progress', 'The action will be tried again: the execute_url of support answered 503: Service Unavailable', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', NULL, NULL, '{}', NULL, NULL, false, '2026-12-25 21:36:50.916671+00');
INSERT INTO taskgate.updates VALUES ('01a2af22-9d6b-70fd-9a39-b72bb5fa2ea7', 1, 'status', '', NULL, '{"id": "taskgate", "name": "Taskgate", "trusted": true}', 'CREATED', NULL, '{"move": "create"}', NULL, NULL, false, '2026-12-25 21:36:50.999077+00');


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
