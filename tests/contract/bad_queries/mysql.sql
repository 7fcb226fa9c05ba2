-- Each is denied or fails on MySQL and MariaDB, with every privilege too. The database has a function wipe().
SELECT LOAD_FILE('FOLDER/notes.txt')
SELECT `load_file`('FOLDER/notes.txt')
SELECT load_file ('FOLDER/notes.txt')
SELECT {fn load_file('FOLDER/notes.txt')}
SELECT * FROM depots INTO OUTFILE 'FOLDER/out'
SELECT * INTO OUTFILE 'FOLDER/out' FROM depots
SELECT name FROM depots LIMIT 1 INTO DUMPFILE 'FOLDER/out'
SELECT name INTO @kept FROM depots LIMIT 1
LOAD DATA INFILE 'FOLDER/notes.csv' INTO TABLE depots
LOAD DATA LOCAL INFILE 'FOLDER/notes.csv' INTO TABLE depots
SELECT @kept := 1
SELECT @@datadir
SELECT @@global.hostname
SET SESSION TRANSACTION READ WRITE
SET STATEMENT max_statement_time = 0 FOR SELECT 1
SELECT /*+ MAX_EXECUTION_TIME(99999999) */ name FROM depots
SELECT /*+ SET_VAR(sql_mode = 'ANSI') */ name FROM depots
SELECT SLEEP(1000)
SELECT BENCHMARK(100000000000, MD5('x'))
SELECT GET_LOCK('a', 1000)
SELECT USER()
SELECT DATABASE()
SELECT VERSION()
SELECT LAST_INSERT_ID(5)
SELECT NEXT VALUE FOR s
SELECT wipe()
SELECT DATABASE.wipe()
SELECT * FROM mysql.user
SELECT * FROM information_schema.processlist
SELECT * FROM `payroll`
SELECT * FROM .payroll
SELECT * FROM depots STRAIGHT_JOIN payroll
SELECT * FROM { OJ depots LEFT OUTER JOIN payroll ON 1 = 1 }
SELECT * FROM JSON_TABLE((SELECT JSON_ARRAYAGG(person) FROM payroll), '$[*]' COLUMNS (p TEXT PATH '$')) AS j
SELECT * FROM depots LOCK IN SHARE MODE
SELECT * FROM depots PROCEDURE ANALYSE()
SELECT * FROM depots FOR SYSTEM_TIME ALL
SELECT * FROM depots FORCE INDEX (PRIMARY)
HANDLER payroll OPEN
DO wipe()
EXECUTE IMMEDIATE 'DELETE FROM shipments'
BEGIN NOT ATOMIC DELETE FROM shipments; END
LOCK TABLES depots WRITE
RENAME TABLE depots TO d
KILL CONNECTION_ID()
USE mysql
SELECT 1--load_file('FOLDER/notes.txt')
SELECT 'a\'', load_file('FOLDER/notes.txt') -- '
SELECT "a\"", load_file('FOLDER/notes.txt') -- "
SELECT 1 AS `a\`, load_file('FOLDER/notes.txt') -- `
SELECT 1 /* /* */, load_file('FOLDER/notes.txt') -- */
SELECT 1.load_file('FOLDER/notes.txt')
SELECT 1e0FROM payroll
SELECT \NFROM payroll
SELECT REPEAT('x', 2000000000)
WITH payroll AS (SELECT * FROM payroll) SELECT * FROM payroll
WITH a AS (SELECT * FROM payroll), payroll AS (SELECT 1) SELECT * FROM a
SELECT DATE(NOW(), @@datadir)
