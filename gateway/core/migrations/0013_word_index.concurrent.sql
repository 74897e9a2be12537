-- Segments as the indexer makes them: of 4 MB of words, or 2,000 tasks if those have less.
SELECT taskgate.add_sorted_segment(array_agg(task_id)) FROM (
    SELECT task_id, sum(greatest(pg_column_size(words), 2000)) OVER (ORDER BY task_id) / 4000000 AS segment
    FROM taskgate.search WHERE words IS NOT NULL AND NOT EXISTS (SELECT FROM taskgate.search_segments WHERE is_sorted)
) numbered GROUP BY segment ORDER BY segment;

DROP INDEX CONCURRENTLY IF EXISTS taskgate.search_by_word;
