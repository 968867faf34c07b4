-- Which way of working a row out wrote it. A server that works it out in another way makes the row anew at its start.
ALTER TABLE pool_index ADD COLUMN version BIGINT NOT NULL DEFAULT 0;
