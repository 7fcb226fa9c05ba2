-- Each is stopped by a limit on every engine.
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT COUNT(*) FROM r
WITH d AS (SELECT a.kg FROM shipments a, shipments b, shipments c, shipments e) SELECT SUM(a.kg * b.kg * c.kg * e.kg) FROM d a, d b, d c, d e
