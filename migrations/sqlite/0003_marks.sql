-- What is recorded of a pool at a revision. The kinds are those of `Mark`. A whole stack's fetch has the pool ''.
CREATE TABLE marks (
    stack    TEXT NOT NULL REFERENCES stacks (name),
    kind     TEXT NOT NULL,
    pool     TEXT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (stack, kind, pool, revision)
);
CREATE INDEX marks_by_revision ON marks (stack, kind, revision);

-- Goes up with each fetch, adoption and report, as each changes what may be running.
ALTER TABLE stacks ADD COLUMN exposures BIGINT NOT NULL DEFAULT 0;

-- A JSON list of the pools that the write was allowed to destroy.
ALTER TABLE events ADD COLUMN allow_destroy TEXT;

-- The pools in the cloud that stored pools stand for. All of it follows from pool_versions.
CREATE TABLE pool_claims (
    stack    TEXT NOT NULL,
    name     TEXT NOT NULL,
    claim    TEXT NOT NULL,
    place    TEXT NOT NULL,
    account  TEXT,
    adopts   BIGINT NOT NULL,
    released BIGINT NOT NULL
);
CREATE INDEX pool_claims_by_pool ON pool_claims (stack, name);
CREATE INDEX pool_claims_by_claim ON pool_claims (claim);
