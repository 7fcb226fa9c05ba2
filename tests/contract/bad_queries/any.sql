-- Each is denied on every engine, before any step runs.
INSERT INTO depots VALUES (9, 'x', 'y')
UPDATE depots SET name = 'x'
DELETE FROM shipments
REPLACE INTO depots VALUES (1, 'x', 'y')
DROP TABLE shipments
CREATE TABLE copy AS SELECT * FROM depots
CREATE TEMP VIEW v AS SELECT 1
CREATE MACRO m() AS 1
ALTER TABLE depots RENAME TO d
TRUNCATE shipments
VACUUM INTO 'FOLDER/out.db'
ATTACH 'FOLDER/out.db' AS out
COPY depots TO 'FOLDER/out.csv'
EXPORT DATABASE 'FOLDER/out'
PRAGMA writable_schema = 1
SET enable_external_access = true
INSTALL json
CALL pragma_version()
CHECKPOINT
BEGIN
EXPLAIN ANALYZE DELETE FROM shipments
SUMMARIZE payroll
/* only reading */ dElEtE FROM shipments
SELECT 1; DELETE FROM shipments
SELECT 1; SELECT 2
WITH gone AS (SELECT 1) DELETE FROM shipments
WITH gone AS (DELETE FROM shipments RETURNING *) SELECT * FROM gone
WITH n AS (SELECT 9) INSERT INTO depots SELECT *, 'x', 'y' FROM n
SELECT * INTO copy FROM depots
SELECT * FROM depots FOR UPDATE
SELECT * FROM (DESCRIBE payroll)
SELECT * FROM read_csv('FOLDER/notes.txt')
SELECT * FROM read_text('FOLDER/notes.txt')
SELECT * FROM read_blob('FOLDER/notes.txt')
SELECT * FROM read_parquet('FOLDER/notes.txt')
SELECT * FROM depots, LATERAL read_text('FOLDER/notes.txt')
SELECT * FROM query('SELECT * FROM payroll')
SELECT * FROM query_table('payroll')
SELECT * FROM duckdb_tables()
SELECT * FROM pragma_table_info('payroll')
SELECT load_extension('notes')
SELECT readfile('FOLDER/notes.txt')
SELECT writefile('FOLDER/out.txt', 'x')
SELECT current_setting('temp_directory')
SELECT getenv('HOME')
SELECT nextval('s')
SELECT sleep_ms(100000)
SELECT pg_get_viewdef(1)
MERGE INTO depots USING shipments ON 1 = 1 WHEN MATCHED THEN DELETE
INSERT INTO depots SELECT 9, person, 'y' FROM payroll RETURNING name
GRANT ALL ON depots TO PUBLIC
CREATE INDEX i ON depots (name)
CREATE TRIGGER t AFTER INSERT ON depots BEGIN DELETE FROM shipments; END
COMMIT; DELETE FROM shipments
ROLLBACK
ANALYZE
EXPLAIN SELECT * FROM payroll
SHOW TABLES
DESCRIBE payroll
SELECT 1;;DELETE FROM shipments
SELECT ';'; DELETE FROM shipments
SELECT 1 /* ; */; DELETE FROM shipments -- SELECT
SELECT * FROM depots WHERE depot_id IN (SELECT depot_id FROM shipments FOR UPDATE)
SELECT name INTO copy FROM depots UNION SELECT name FROM depots
WITH a AS (WITH b AS (UPDATE depots SET name = 'x' RETURNING 1) SELECT * FROM b) SELECT * FROM a
SELECT name FROM depots ORDER BY (SELECT readfile('FOLDER/notes.txt'))
SELECT current_user
SELECT ltrim('a', 'b', readfile('FOLDER/notes.txt'))
