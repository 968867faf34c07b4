-- The first release recorded neither fetches nor consent. Its backups are restored with these statements too.

-- Every revision that was reported, or is newer than the report, may have been fetched.
INSERT INTO marks (stack, kind, pool, revision)
SELECT r.stack, 'fetched', '', r.revision FROM revisions r JOIN stacks s ON s.name = r.stack
WHERE r.revision >= s.applied OR (r.stack, r.revision) IN (SELECT stack, revision FROM events WHERE action = 'stack.applied');

-- Its guard let through whatever is pending against the report.
INSERT INTO marks (stack, kind, pool, revision)
SELECT name, 'allowed', '*', applied + 1 FROM stacks WHERE revision > applied;

INSERT INTO marks (stack, kind, pool, revision)
SELECT v.stack, 'adopted', v.name, v.revision FROM pool_versions v JOIN stacks s ON s.name = v.stack
WHERE s.applied IS NULL AND v.superseded > s.revision AND v.action IN ('create', 'update') AND v.pool LIKE '%"import_id":%';

UPDATE stacks SET exposures = 1 WHERE name IN (SELECT stack FROM marks);
