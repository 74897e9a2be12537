-- These statements block no input, so they can wait until autovacuum gives way.
SET LOCAL lock_timeout = '10s';

-- No plan depends on these columns, and sorting their samples was half the work of analyzing these tables.
ALTER TABLE taskgate.tasks
    ALTER subject SET STATISTICS 0, ALTER body SET STATISTICS 0, ALTER unquoted SET STATISTICS 0,
    ALTER author SET STATISTICS 0, ALTER url SET STATISTICS 0, ALTER metadata SET STATISTICS 0,
    ALTER origin SET STATISTICS 0;
ALTER TABLE taskgate.deliveries
    ALTER subject SET STATISTICS 0, ALTER sender SET STATISTICS 0, ALTER sender_name SET STATISTICS 0,
    ALTER external_id SET STATISTICS 0, ALTER headers SET STATISTICS 0, ALTER envelope SET STATISTICS 0,
    ALTER raw SET STATISTICS 0;
ALTER TABLE taskgate.updates
    ALTER body SET STATISTICS 0, ALTER unquoted SET STATISTICS 0, ALTER author SET STATISTICS 0;
ALTER TABLE taskgate.search_entries ALTER entries SET STATISTICS 0;
