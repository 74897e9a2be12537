-- This lock blocks no input, so it can wait until autovacuum gives way. The triggers' locks do, so they wait briefly.
SET LOCAL lock_timeout = '10s';
LOCK taskgate.tasks, taskgate.search IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = '250ms';

-- The index of words, which gateway/core/store/word_index.py explains.
CREATE TABLE taskgate.search_segments (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_ids uuid[] NOT NULL,
    word_bytes bigint NOT NULL,
    is_sorted boolean NOT NULL DEFAULT false
);
CREATE TABLE taskgate.search_entries (
    segment_id bigint NOT NULL,
    beginning text COLLATE "C" NOT NULL,
    entries text NOT NULL,
    PRIMARY KEY (segment_id, beginning)
) WITH (toast_tuple_target = 8160);

-- Compressing these would cost as much as making them.
ALTER TABLE taskgate.search_segments ALTER COLUMN task_ids SET STORAGE EXTERNAL;
ALTER TABLE taskgate.search_entries ALTER COLUMN entries SET STORAGE EXTERNAL;

-- A small sample does for the plans, and counting the words of the usual one is most of autovacuum's work.
ALTER TABLE taskgate.search ALTER COLUMN words SET STATISTICS 10, ALTER COLUMN task_id SET STATISTICS 10;

-- With the usual memory, PostgreSQL would group the words on disk.
CREATE FUNCTION taskgate.add_sorted_segment(ids uuid[]) RETURNS void LANGUAGE sql
SET work_mem = '64MB' SET enable_seqscan = off SET jit = off AS $$
    WITH tasks AS (
        SELECT *, ' ' || place || ':' AS label FROM (
            SELECT task_id, words, row_number() OVER () AS place FROM taskgate.search WHERE task_id = ANY(ids)
        ) numbered
    ), segment AS (
        INSERT INTO taskgate.search_segments (task_ids, word_bytes, is_sorted)
        SELECT array_agg(task_id ORDER BY place), sum(pg_column_size(words)), true FROM tasks HAVING count(words) > 0
        RETURNING id
    )
    INSERT INTO taskgate.search_entries
    SELECT (TABLE segment), left(word, 3) COLLATE "C", string_agg(label || right(word, -3), '')
    FROM (SELECT label, unnest(tsvector_to_array(words)) AS word FROM tasks) words GROUP BY 2
$$;

-- The rest are triggers so that they also cover what a node of an earlier release stores and erases.
CREATE FUNCTION taskgate.queue_for_indexer() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO taskgate.search_queue (task_ids) SELECT array_agg(id) FROM deleted HAVING count(*) > 0;
    RETURN NULL;
END $$;
CREATE TRIGGER tasks_deleted AFTER DELETE ON taskgate.tasks REFERENCING OLD TABLE AS deleted
    EXECUTE FUNCTION taskgate.queue_for_indexer();

CREATE FUNCTION taskgate.add_unsorted_segment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO taskgate.search_segments (task_ids, word_bytes)
    SELECT array_agg(task_id), sum(pg_column_size(words)) FROM stored WHERE words IS NOT NULL HAVING count(*) > 0;
    RETURN NULL;
END $$;
CREATE TRIGGER words_added AFTER INSERT ON taskgate.search REFERENCING NEW TABLE AS stored
    EXECUTE FUNCTION taskgate.add_unsorted_segment();
CREATE TRIGGER words_changed AFTER UPDATE ON taskgate.search REFERENCING NEW TABLE AS stored
    EXECUTE FUNCTION taskgate.add_unsorted_segment();
