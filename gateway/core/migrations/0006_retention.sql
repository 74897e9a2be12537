CREATE INDEX deliveries_ignored ON taskgate.deliveries (id) WHERE outcome = 'ignored';
CREATE INDEX dedupe_keys_expiring ON taskgate.dedupe_keys (expires_at) WHERE expires_at IS NOT NULL;
