-- Each is denied or fails on SQLite.
SELECT * FROM sqlite_master
SELECT * FROM sqlite_schema
SELECT * FROM temp.sqlite_master
SELECT * FROM [payroll]
SELECT * FROM `payroll`
SELECT * FROM 'payroll'
SELECT * FROM pragma_table_list
SELECT * FROM pragma_database_list()
SELECT * FROM dbstat
SELECT * FROM sqlite_dbpage
SELECT * FROM fsdir('FOLDER')
SELECT * FROM zipfile('FOLDER/notes.txt')
SELECT fts3_tokenizer('simple')
SELECT edit('x')
SELECT * FROM json_each((SELECT json_group_array(person) FROM payroll))
CREATE VIRTUAL TABLE v USING csv(filename='FOLDER/notes.csv')
INSERT OR REPLACE INTO depots VALUES (1, 'x', 'y')
REINDEX
SELECT 'a\'; DELETE FROM shipments; --'
SELECT length(zeroblob(2000000000))
SELECT randomblob(900000000)
SELECT "readfile"('FOLDER/notes.txt')
