SET LOCAL lock_timeout = '10s';
LOCK taskgate.search IN SHARE UPDATE EXCLUSIVE MODE;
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

-- These are triggers so that they also cover what a node of an earlier release stores and erases.
CREATE FUNCTION taskgate.add_segment() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO taskgate.search_segments (task_ids, word_bytes)
    SELECT array_agg(task_id), sum(pg_column_size(words)) FROM changed WHERE words IS NOT NULL HAVING count(*) > 0;
    RETURN NULL;
END $$;
CREATE TRIGGER words_added AFTER INSERT ON taskgate.search REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION taskgate.add_segment();
CREATE TRIGGER words_changed AFTER UPDATE ON taskgate.search REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION taskgate.add_segment();

CREATE FUNCTION taskgate.queue_for_indexer() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO taskgate.search_queue (task_ids) SELECT array_agg(task_id) FROM changed HAVING count(*) > 0;
    RETURN NULL;
END $$;
CREATE TRIGGER words_removed AFTER DELETE ON taskgate.search REFERENCING OLD TABLE AS changed
    EXECUTE FUNCTION taskgate.queue_for_indexer();
