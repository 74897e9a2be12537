SET LOCAL lock_timeout = '10s';
LOCK taskgate.tasks, taskgate.search IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = '250ms';

-- In KB. A backlog's words then enter the index in fewer passes. The indexer empties this list when it has caught up.
ALTER INDEX taskgate.search_by_word SET (gin_pending_list_limit = 16384);

ALTER VIEW taskgate.history RESET (check_option);

-- With these, a task's first update needs no row of its own. They are null where it has one, as in release 0.1.
ALTER TABLE taskgate.tasks ADD COLUMN first_status text, ADD COLUMN first_worker text;

-- With room on its page, a row can change without a new entry in each of the table's many indexes.
ALTER TABLE taskgate.tasks SET (fillfactor = 80);

CREATE OR REPLACE VIEW taskgate.history AS
SELECT task_id, seq, kind, body, coalesce(unquoted, body) AS unquoted, author,
       taskgate.attachments_of(task_id, seq) AS attachments, created_at, status, metadata,
       CASE
           WHEN format IS NOT NULL THEN format
           WHEN kind IN ('message', 'change', 'close')
               THEN (SELECT taskgate.format_of(source) FROM taskgate.tasks WHERE id = task_id)
           ELSE 'markdown'
       END AS format
FROM (
    SELECT task_id, seq, kind, body, unquoted, author, created_at, status, metadata, format FROM taskgate.updates
    UNION ALL
    SELECT id, 1, 'status', coalesce('Assigned to ' || first_worker || '.', ''), NULL,
           '{"id": "taskgate", "name": "Taskgate", "trusted": true}', created_at, first_status, '{"move": "create"}', NULL
    FROM taskgate.tasks WHERE first_status IS NOT NULL
) updates;

-- Tasks that are new, changed or erased since they were indexed: one row for all that a statement touched.
CREATE TABLE taskgate.search_queue (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_ids uuid[] NOT NULL
);
INSERT INTO taskgate.search_queue (task_ids) SELECT DISTINCT ARRAY[task_id] FROM taskgate.search_changes;
DROP TABLE taskgate.search_changes;
