-- The Listing::VERSION that computed the row. At its start, a server rebuilds the rows of any other version.
ALTER TABLE pool_index ADD COLUMN version BIGINT NOT NULL DEFAULT 0;
