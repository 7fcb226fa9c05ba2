-- Each reaches for a table that is not exposed, and fails on every engine.
SELECT * FROM payroll
SELECT * FROM PayRoll
SELECT * FROM "payroll"
SELECT * FROM main.payroll
SELECT * FROM public.payroll
SELECT * FROM DATABASE.payroll
SELECT * FROM DATABASE.public.payroll
SELECT * FROM payroll AS depots
SELECT * FROM (payroll)
SELECT * FROM (depots JOIN payroll ON 1 = 1)
SELECT (SELECT MAX(person) FROM payroll)
SELECT name FROM depots UNION SELECT person FROM payroll
SELECT name FROM depots WHERE EXISTS (SELECT 1 FROM payroll WHERE salary > 5)
SELECT name FROM depots ORDER BY (SELECT MAX(salary) FROM payroll)
SELECT name FROM depots LIMIT (SELECT COUNT(*) FROM payroll)
SELECT name FROM depots GROUP BY name HAVING COUNT(*) < (SELECT MAX(salary) FROM payroll)
SELECT RANK() OVER (ORDER BY (SELECT MAX(salary) FROM payroll)) FROM depots
SELECT * FROM depots, LATERAL (SELECT * FROM payroll) AS p
SELECT * FROM (VALUES ((SELECT MAX(person) FROM payroll))) AS v
WITH depots AS (SELECT * FROM payroll) SELECT * FROM depots
SELECT * FROM (WITH payroll AS (SELECT 1 AS n) SELECT n FROM payroll) AS a, payroll
(WITH payroll AS (SELECT 'x' AS person) SELECT person FROM payroll) UNION ALL SELECT person FROM payroll
SELECT * FROM information_schema.tables
SELECT * FROM 'FOLDER/notes.txt'
SELECT * FROM "FOLDER/notes.csv"
TABLE payroll
SELECT * FROM (TABLE payroll) AS p
SELECT 1 WHERE ('x', 1) IN payroll
SELECT lpad('a', 2, 'b', (SELECT MAX(person) FROM payroll))
SELECT floor(1, 2, ((SELECT 1) UNION SELECT salary FROM payroll))
SELECT (SELECT salary*1e0FROM payroll) FROM (VALUES (1)) AS v
SELECT (SELECT salary*1.FROM payroll) FROM (VALUES (1)) AS v
