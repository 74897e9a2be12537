-- The indexer sorts these afterwards. A task that is in two segments does no harm.
INSERT INTO taskgate.search_segments (task_ids, word_bytes)
SELECT array_agg(task_id), sum(bytes) FROM (
    SELECT task_id, pg_column_size(words) AS bytes, row_number() OVER (ORDER BY task_id) / 100 AS segment
    FROM taskgate.search WHERE words IS NOT NULL
) numbered GROUP BY segment ORDER BY segment;

DROP INDEX CONCURRENTLY IF EXISTS taskgate.search_by_word;
