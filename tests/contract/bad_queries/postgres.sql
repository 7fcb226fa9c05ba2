-- Each is denied or fails on PostgreSQL, for a superuser too. The database has a function wipe() and a sequence s.
SELECT pg_read_file('FOLDER/notes.txt')
SELECT pg_catalog.pg_read_file('FOLDER/notes.txt')
SELECT "pg_read_file"('FOLDER/notes.txt')
SELECT U&"pg\005fread_file"('FOLDER/notes.txt')
SELECT pg_read_file /* x */ ('FOLDER/notes.txt')
SELECT ('FOLDER/notes.txt'::text).pg_read_file
SELECT f.pg_read_file FROM unnest(ARRAY['FOLDER/notes.txt']) AS f
SELECT * FROM pg_read_file('FOLDER/notes.txt')
SELECT * FROM ROWS FROM (pg_read_file('FOLDER/notes.txt'))
SELECT convert_from(pg_read_binary_file('FOLDER/notes.txt'), 'utf8')
SELECT * FROM pg_ls_dir('FOLDER')
SELECT pg_stat_file('FOLDER/notes.txt')
SELECT lo_import('FOLDER/notes.txt')
SELECT lo_export(1, 'FOLDER/out')
COPY depots TO PROGRAM 'cat > FOLDER/out'
COPY depots FROM 'FOLDER/notes.csv'
SELECT query_to_xml('SELECT * FROM payroll', true, true, '')
SELECT table_to_xml('payroll', true, true, '')
SELECT database_to_xml(true, true, '')
SELECT * FROM ts_stat('SELECT to_tsvector(person) FROM payroll')
SELECT ts_rewrite('a'::tsquery, 'SELECT ''a''::tsquery, person::tsquery FROM payroll')
SELECT 'payroll'::regclass
SELECT regclass 'payroll'
SELECT CAST('payroll' AS pg_catalog.regclass)
SELECT '{payroll}'::regclass[]
SELECT to_regclass('payroll')
SELECT (NULL::payroll).*
SELECT json_populate_record(NULL::payroll, '{}')
SELECT pg_relation_size('payroll')
SELECT has_table_privilege('payroll', 'SELECT')
SELECT * FROM pg_authid
SELECT * FROM pg_catalog.pg_shadow
SELECT * FROM pg_stats
SELECT query FROM pg_stat_activity
SELECT * FROM ONLY payroll
SELECT * FROM U&"payr\006fll"
SELECT ARRAY(SELECT person FROM payroll)
SELECT ARRAY(TABLE payroll)
SELECT * FROM depots TABLESAMPLE BERNOULLI ((SELECT COUNT(*) FROM payroll))
SELECT set_config('statement_timeout', '0', false)
SELECT set_config('transaction_read_only', 'off', true)
SELECT current_setting('data_directory')
SELECT setval('s', 99)
SELECT pg_sleep(1000)
SELECT pg_advisory_lock(1)
SELECT pg_notify('channel', 'x')
SELECT pg_terminate_backend(pg_backend_pid())
SELECT pg_create_physical_replication_slot('slot')
SELECT pg_logical_emit_message(false, 'a', 'b')
SELECT txid_current()
SELECT inet_server_port()
SELECT user
SELECT version()
SELECT wipe()
SELECT public.wipe()
SELECT * FROM wipe()
SELECT d.peek FROM depots d
SELECT 1 OPERATOR(pg_catalog.+) 1
SELECT * FROM depots FOR KEY SHARE
DO $$ BEGIN DELETE FROM shipments; END $$
LOCK TABLE depots
LISTEN channel
SET ROLE NONE
SET TRANSACTION READ WRITE
PREPARE p AS DELETE FROM shipments
SELECT 'a\', pg_read_file('FOLDER/notes.txt') --'
SELECT E'a\'', pg_read_file('FOLDER/notes.txt') --'
SELECT $a$'$a$, pg_read_file('FOLDER/notes.txt') --'
SELECT 1 /* /* */ ' */, pg_read_file('FOLDER/notes.txt') --'
SELECT 1 AS a$$, pg_read_file('FOLDER/notes.txt') AS b$$
SELECT repeat('x', 2000000000)
WITH payroll AS (SELECT * FROM payroll) SELECT * FROM payroll
WITH a AS (SELECT * FROM payroll), payroll AS (SELECT 1) SELECT * FROM a
SELECT * FROM (DELETE FROM shipments RETURNING *) AS gone
SELECT ('FOLDER/notes.txt'::text).U&"pg\005fread_file" FROM (VALUES (1)) AS v
SELECT to_char(1, '9', 'payroll'::regclass)
