SET LOCAL lock_timeout = '10s';
LOCK taskgate.deliveries IN SHARE UPDATE EXCLUSIVE MODE;
SET LOCAL lock_timeout = '250ms';

-- The files that `raw` lacks, since they are among the blobs: see gateway/core/store/cut_files.py. `raw_key` is then the
-- hash of the whole.
ALTER TABLE taskgate.deliveries ADD COLUMN cut_files jsonb;
