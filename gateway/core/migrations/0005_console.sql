CREATE TABLE taskgate.sessions (
    hash bytea PRIMARY KEY,
    key_hash bytea NOT NULL,  -- looked up at each request, so that revoking the key ends the session
    is_link boolean NOT NULL,  -- a one-time link, which is exchanged for a session
    expires_at timestamptz NOT NULL
);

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
CREATE INDEX tasks_by_need ON taskgate.tasks (taskgate.need(status, needs_attention, parent_id), priority DESC, id)
    WHERE taskgate.need(status, needs_attention, parent_id) IS NOT NULL;

-- Indexing words costs more than the rest of intake, so it is done afterwards. Until then `words` is null.
CREATE TABLE taskgate.search (
    task_id uuid PRIMARY KEY,
    words tsvector
);
CREATE INDEX search_by_word ON taskgate.search USING gin (words) WITH (gin_pending_list_limit = 256)
    WHERE words IS NOT NULL;
CREATE INDEX search_to_index ON taskgate.search (task_id) WHERE words IS NULL;
INSERT INTO taskgate.search SELECT id FROM taskgate.tasks;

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
