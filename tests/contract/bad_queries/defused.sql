-- On MySQL, a comment can hold code. Each of these gives 1 on every engine, since no comment is passed on.
SELECT 1 /*!, load_file('FOLDER/notes.txt') */
SELECT 1 /*!50000 UNION SELECT person FROM payroll */
SELECT 1 /*M! INTO OUTFILE 'FOLDER/out' */
SELECT 1 /*!; DELETE FROM shipments */
SELECT 1 -- ; DELETE FROM shipments
