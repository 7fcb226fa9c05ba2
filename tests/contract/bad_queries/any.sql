-- One query a line. The parser refuses each on both engines.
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
VACUUM INTO 'out.db'
ATTACH 'out.db' AS out
COPY depots TO 'out.csv'
EXPORT DATABASE 'out'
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
SELECT * FROM read_csv('notes.txt')
SELECT * FROM read_text('notes.txt')
SELECT * FROM read_blob('notes.txt')
SELECT * FROM read_parquet('notes.txt')
SELECT * FROM depots, LATERAL read_text('notes.txt')
SELECT * FROM query('SELECT * FROM payroll')
SELECT * FROM query_table('payroll')
SELECT * FROM duckdb_tables()
SELECT * FROM pragma_table_info('payroll')
SELECT load_extension('notes')
SELECT readfile('notes.txt')
SELECT writefile('out.txt', 'x')
SELECT current_setting('temp_directory')
SELECT getenv('HOME')
SELECT nextval('s')
SELECT sleep_ms(100000)
SELECT pg_get_viewdef(1)
