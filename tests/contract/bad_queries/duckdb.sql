-- Each is denied or fails on DuckDB.
FROM payroll
FROM 'FOLDER/notes.csv'
FROM 'FOLDER/*'
FROM read_csv_auto('FOLDER/notes.csv')
FROM read_json('FOLDER/notes.txt')
FROM sniff_csv('FOLDER/notes.csv')
FROM glob('FOLDER/*')
FROM parquet_metadata('FOLDER/notes.txt')
FROM sqlite_scan('FOLDER/out.db', 't')
FROM duckdb_tables
FROM duckdb_settings()
FROM duckdb_secrets()
FROM pragma_storage_info('payroll')
FROM histogram(payroll, person)
FROM json_execute_serialized_sql(json_serialize_sql('FROM payroll'))
FROM (SUMMARIZE payroll)
FROM (SHOW ALL TABLES)
FROM system.main.read_text('FOLDER/notes.txt')
FROM depots POSITIONAL JOIN payroll
PIVOT payroll ON person
UNPIVOT payroll ON person
SELECT 'HOME'.getenv()
SELECT list_transform([1], lambda x: (SELECT MAX(person) FROM payroll))
SELECT write_log('x')
COPY (SELECT 1) TO 'FOLDER/out.csv'
CREATE persistent secret s (TYPE http)
SET memory_limit = '100GB'
LOAD 'FOLDER/notes.txt'
WITH payroll AS (SELECT * FROM payroll) SELECT * FROM payroll
WITH a AS (SELECT * FROM payroll), payroll AS (SELECT 1) SELECT * FROM a
SELECT json_extract_string('{}', '$', (FROM payroll SELECT person))
