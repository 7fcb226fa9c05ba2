# As cases.yaml, for the types and the idioms that the servers have of their own.
- only: postgres
  data: |
    CREATE TYPE stage AS ENUM ('open', 'Paid', 'paid', 'void');
    CREATE TYPE size AS ENUM ('small', 'medium', 'large');
    CREATE TABLE users (id uuid PRIMARY KEY, name varchar(40), is_deleted boolean, tags text[], prefs json, plan size, land char(4), vip boolean);
    INSERT INTO users VALUES (md5('1')::uuid, 'Ash', false, '{a,b}', '{"lang": "en"}', 'small', 'GB', true),
      (md5('2')::uuid, 'Birch', true, '{b}', '{"lang": "fr"}', 'large', 'gb', NULL), (md5('3')::uuid, 'Cedar', false, '{}', NULL, 'large', 'FR', false);
    CREATE TABLE orders (id serial PRIMARY KEY, user_id uuid REFERENCES users, placed timestamptz, total numeric(10, 2), fee money,
      took interval, qty int, extra jsonb, ship int, rush boolean);
    INSERT INTO orders VALUES (1, md5('1')::uuid, '2024-03-30 08:00+00', 10.50, 1, '1 hour', 3, '{"n": 9}', 5, true),
      (2, md5('1')::uuid, '2024-03-31 09:00+00', 20.25, 2, '2 hours', 4, '{"n": 10}', 7, false),
      (3, md5('3')::uuid, '2024-04-01 10:00+00', 20.25, 4, '3 days', 4, '{"n": 2}', 9, false),
      (4, NULL, '2024-04-02 10:00+00', 8, 8, NULL, 2, NULL, 1, NULL);
    CREATE TABLE parts (order_id int REFERENCES orders, sku char(6), n int, spot point);
    INSERT INTO parts VALUES (1, 'A', 1, '(0,0)'), (1, 'B', 2, '(0,1)'), (2, 'A', 3, NULL), (3, 'C', 4, NULL);
    CREATE TABLE bills (amount numeric, status stage);
    INSERT INTO bills VALUES (1, 'open'), (2, 'Paid'), (4, 'paid'), (8, 'paid'), (16, 'void');
    CREATE TABLE clicks (who text, secs int, path jsonb);
    INSERT INTO clicks VALUES (md5('1')::uuid, 1, '[1]'), (md5('1')::uuid, 2, '[1]'), (upper(md5('3')::uuid::text), 4, '[2]');
  cases:
    - {warns: soft_delete, sql: "SELECT COUNT(*) FROM users"}
    - {warns: soft_delete, sql: "SELECT * FROM users"}
    - sql: SELECT * FROM users WHERE NOT is_deleted
    - sql: SELECT name, prefs ->> 'lang', cardinality(tags) FROM users WHERE is_deleted IS FALSE AND 'a' = ANY (tags)
    - sql: SELECT tag, COUNT(*) FROM users, unnest(tags) AS tag WHERE NOT is_deleted GROUP BY 1
    - sql: SELECT plan, COUNT(*) FROM users WHERE is_deleted = 'f' AND plan > 'small' GROUP BY 1
    - sql: SELECT COUNT(*) FROM users WHERE NOT is_deleted AND plan = 'medium'
    - sql: SELECT name FROM users WHERE NOT is_deleted AND id = 'C4CA4238-A0B9-2382-0DCC-509A6F75849B'
    - sql: SELECT name FROM users WHERE NOT is_deleted AND id = 'c4ca4238-a0b9-2382-0dcc-509a6f758490'
    - sql: SELECT name FROM users WHERE NOT is_deleted AND land = 'FR'
    - {warns: missing_literal, gives: [[Cedar]], sql: "SELECT name FROM users WHERE NOT is_deleted AND land = 'fr'"}
    - {warns: missing_literal, gives: [[1]], sql: "SELECT COUNT(*) FROM users WHERE NOT is_deleted AND name = 'ash'::text"}
    - {warns: missing_literal, gives: [[2]], sql: "SELECT COUNT(*) FROM users WHERE NOT is_deleted AND name = ANY (ARRAY['ash', 'Cedar'])"}
    - {warns: missing_literal, gives: [[1]], sql: "SELECT COUNT(*) FROM users WHERE NOT is_deleted AND plan::text = 'Large'"}
    - sql: SELECT COUNT(*) FROM users WHERE NOT is_deleted AND name ILIKE 'ASH%' AND name ~* '^a' AND name SIMILAR TO 'A%'
    - {warns: mixed_spelling, gives: [[2]], sql: "SELECT COUNT(*) FROM users WHERE is_deleted IS NOT NULL AND land = 'GB'"}
    - {warns: null_logic, sql: "SELECT COUNT(*) FROM users WHERE is_deleted IS NOT NULL AND vip <> true"}
    - {warns: null_logic, sql: "SELECT COUNT(*) FROM users WHERE is_deleted IS NOT NULL AND NOT vip"}
    - sql: SELECT COUNT(*) FROM users WHERE is_deleted IS NOT NULL AND vip IS NOT TRUE
    - {warns: soft_delete, sql: "SELECT SUM(amount) FROM bills"}
    - {warns: mixed_spelling, gives: [[14]], sql: "SELECT SUM(amount) FROM bills WHERE status = 'paid'"}
    - {warns: fan_out, sql: "SELECT SUM(total) FROM orders JOIN parts ON id = order_id"}
    - {warns: fan_out, sql: "SELECT AVG(total)::numeric(10, 1) FROM orders JOIN parts ON id = order_id"}
    - {warns: fan_out, sql: "SELECT SUM(fee) FROM orders JOIN parts ON id = order_id"}
    - {warns: fan_out, sql: "SELECT SUM(took) FROM orders JOIN parts ON id = order_id"}
    - {warns: fan_out, sql: "SELECT SUM(total) FILTER (WHERE rush) FROM orders JOIN parts ON id = order_id"}
    - {warns: fan_out, sql: "SELECT date_trunc('month', placed), SUM((extra ->> 'n')::int) FROM orders JOIN parts ON id = order_id GROUP BY 1"}
    - {warns: fan_out, sql: "SELECT SUM(total) FROM orders o, LATERAL (SELECT n FROM parts WHERE order_id = o.id) AS p"}
    - sql: SELECT SUM(total) FROM orders o LEFT JOIN LATERAL (SELECT n FROM parts WHERE order_id = o.id ORDER BY n LIMIT 1) AS p ON true
    - sql: SELECT SUM(total) FROM orders JOIN (SELECT DISTINCT ON (order_id) * FROM parts ORDER BY order_id, n) AS p ON id = order_id
    - sql: SELECT SUM(total) FILTER (WHERE sku = 'A') FROM orders JOIN parts ON id = order_id
    - sql: SELECT o.id, o.total, string_agg(sku, ',' ORDER BY sku), array_agg(n), SUM(n) FROM orders o JOIN parts ON id = order_id GROUP BY o.id
    - {warns: dropped_rows, sql: "SELECT SUM(total) FROM orders JOIN users ON users.id = user_id"}
    - {warns: dropped_rows, sql: "SELECT SUM(fee) FROM orders JOIN users ON users.id = user_id"}
    - {warns: dropped_rows, gives: [[7]], sql: "SELECT SUM(secs) FROM clicks JOIN users ON id::text = who"}
    - sql: SELECT SUM(secs) FROM clicks JOIN users ON id = who::uuid
    - {warns: integer_division, gives: [[0.25]], sql: "SELECT COUNT(*) FILTER (WHERE rush) / COUNT(*) FROM orders"}
    - {warns: integer_division, gives: [[0.25]], sql: "SELECT SUM(rush::int) / COUNT(*) FROM orders"}
    - {warns: integer_division, gives: [[3.25]], sql: "SELECT (SUM(qty) / COUNT(*))::numeric(10, 2) FROM orders"}
    - {warns: integer_division, gives: [[25]], sql: "SELECT ROUND(100 * COUNT(*) FILTER (WHERE rush) / COUNT(*) / 2 * 2.0, 1) FROM orders"}
    - sql: SELECT SUM(qty)::numeric / 3, SUM(total) / 7, SUM(fee) / COUNT(*), SUM(took) / COUNT(*), AVG(qty) / 7 FROM orders
    - sql: SELECT total / 7, EXTRACT(EPOCH FROM took) / 7, qty / 7::numeric, (qty / 3)::int, div(qty, 3) FROM orders
    - sql: SELECT SUM(total) / 7000000, SUM(total * 1000) / 7 FROM orders
    - {warns: text_typed, gives: [[2]], sql: "SELECT COUNT(*) FROM orders WHERE placed BETWEEN '2024-03-01' AND '2024-03-31'"}
    - {warns: text_typed, gives: [[2]], sql: "SELECT COUNT(*) FROM orders WHERE placed <= DATE '2024-03-31'"}
    - {warns: text_typed, gives: [[2]], sql: "SELECT COUNT(*) FROM orders WHERE placed <= '2024-03-31'::timestamptz"}
    - sql: SELECT COUNT(*) FROM orders WHERE placed::date <= '2024-03-31' AND placed > now() - interval '90 years'
    - sql: SELECT to_char(placed AT TIME ZONE 'Asia/Tokyo', 'YYYY-MM'), percentile_cont(0.5) WITHIN GROUP (ORDER BY total) FROM orders GROUP BY 1
    - sql: SELECT rush, qty, SUM(total) FROM orders GROUP BY ROLLUP (rush, qty)
    - sql: SELECT d::date, COUNT(id) FROM generate_series('2024-03-30'::date, '2024-04-03', '1 day') AS d LEFT JOIN orders ON placed::date = d GROUP BY 1
    - {warns: null_logic, sql: "SELECT id FROM orders ORDER BY took DESC LIMIT 1"}
    - {warns: null_logic, sql: "SELECT id FROM orders ORDER BY (extra ->> 'n')::int DESC FETCH FIRST ROW ONLY"}
    - sql: SELECT id FROM orders ORDER BY took DESC NULLS LAST LIMIT 1
    - {warns: null_logic, gives: [[1]], sql: "SELECT COUNT(*) FROM users WHERE is_deleted AND id NOT IN (SELECT user_id FROM orders)"}
    - {warns: tie_at_cutoff, sql: "SELECT id FROM orders ORDER BY total DESC FETCH FIRST 1 ROW ONLY"}
    - {warns: tie_at_cutoff, sql: "SELECT id FROM orders ORDER BY total DESC FETCH FIRST ROW ONLY"}
    - sql: SELECT id FROM orders ORDER BY total DESC FETCH FIRST 1 ROW WITH TIES
    - sql: SELECT id FROM orders ORDER BY total DESC LIMIT ALL
    - {warns: tie_at_cutoff, sql: "SELECT name FROM users WHERE is_deleted IS NOT NULL ORDER BY plan DESC LIMIT 1"}
    - {warns: tie_at_cutoff, sql: "SELECT DISTINCT ON (plan) * FROM users WHERE is_deleted IS NOT NULL ORDER BY plan, cardinality(tags) > 5"}
    - sql: SELECT DISTINCT ON (order_id) * FROM parts ORDER BY order_id, n DESC
    - sql: SELECT DISTINCT qty FROM orders ORDER BY qty DESC LIMIT 1
    - sql: SELECT DISTINCT ON (qty) qty, id FROM orders ORDER BY qty, placed LIMIT 2

- only: postgres
  data: |
    CREATE SCHEMA "Shop";
    CREATE TABLE "Shop"."Sales" ("Id" serial PRIMARY KEY, "SoldAt" timestamptz, "Day" date, "Total" numeric(8, 2), "Method" text, "Note" json, "Wait" real);
    INSERT INTO "Shop"."Sales" SELECT 100 + n, DATE '2024-01-01' + n + TIME '09:00', DATE '2024-01-01' + n, 10 + n % 7,
      CASE WHEN n = 3 THEN 'card' WHEN n % 2 = 0 THEN 'Card' ELSE 'Cash' END, '{}', CASE WHEN n < 3 THEN 999.9 ELSE n / 10.0 END FROM generate_series(0, 69) AS n;
    CREATE TABLE "Shop"."Jobs" ("Id" int PRIMARY KEY, "Done" timestamp, "Cost" numeric, kind char(3), doc json);
    INSERT INTO "Shop"."Jobs" VALUES (11, '2024-02-01 10:00', 30, 'a', '{}'), (12, '2024-03-01 10:00', 40, 'b', '{}');
    CREATE TYPE sort AS ENUM ('a', 'b');
    CREATE TABLE jobs_old (id int PRIMARY KEY, done date, cost numeric(6, 2), kind sort, doc jsonb);
    INSERT INTO jobs_old VALUES (1, '2023-02-01', 1, 'a', '{}'), (2, '2023-09-01', 2, 'b', '{}');
    CREATE TABLE terms (code int PRIMARY KEY, starts date, ends timestamptz, score numeric(6, 2), raw text, dmy varchar(10));
    INSERT INTO terms VALUES (1, '-infinity', 'infinity', 9999, '9', '31/02/2024'), (2, '-infinity', 'infinity', 9999, '100', '13/01/2024'),
      (3, '2020-01-01', '2024-01-01', 1.5, 'n/a', '14/02/2023'), (4, '2021-01-01', '2024-06-01', 2.5, '25', '15/03/2023'),
      (5, '2022-01-01', '2025-01-01', 4, '3', '16/03/2023'), (6, '2022-01-01', '2025-01-01', 'NaN', '4', '17/03/2023');
    CREATE TABLE fees (ref uuid, paid boolean, doc json, amount numeric, loaded_at timestamptz);
    INSERT INTO fees SELECT md5(least(n, 8)::text)::uuid, true, '{}', least(n, 8), '2024-01-01' FROM generate_series(1, 9) AS n;
    CREATE TABLE dues (id serial PRIMARY KEY, ref text, doc json, paid boolean, owed numeric, batch uuid);
    INSERT INTO dues SELECT n, 'R' || n % 20, '{}', true, n % 20, md5((n / 20)::text)::uuid FROM generate_series(0, 31) AS n;
    CREATE TYPE ccy AS ENUM ('USD', 'JPY');
    CREATE TABLE moves (amount numeric, currency ccy, price numeric, unit char(4));
    INSERT INTO moves VALUES (1, 'USD', 1, 'kg'), (200, 'JPY', 2, 'g'), (3, 'USD', 3, 'kg');
  cases:
    - {warns: partial_period, sql: "SELECT date_trunc('month', \"SoldAt\"), SUM(\"Total\") FROM \"Shop\".\"Sales\" GROUP BY 1"}
    - {warns: partial_period, sql: "SELECT to_char(s.\"Day\", 'YYYY-MM') AS \"Month\", COUNT(*) FROM \"Shop\".\"Sales\" s GROUP BY \"Month\""}
    - {warns: partial_period, sql: "SELECT EXTRACT(MONTH FROM \"SoldAt\")::int, COUNT(*) FROM \"Shop\".\"Sales\" GROUP BY 1"}
    - {warns: partial_period, sql: "SELECT date_part('month', \"SoldAt\" AT TIME ZONE 'UTC'), COUNT(*) FROM \"Shop\".\"Sales\" GROUP BY 1"}
    - warns: partial_period
      sql: SELECT COUNT(*) FROM "Shop"."Sales" WHERE "SoldAt" >= '2024-03-01' AND "SoldAt" < DATE '2024-03-01' + INTERVAL '1 month'
    - sql: SELECT EXTRACT(DOW FROM "SoldAt"), to_char("Day", 'FMDay'), COUNT(*) FROM "Shop"."Sales" GROUP BY 1, 2
    - warns: mixed_spelling
      gives: [[Card, 36], [Cash, 34]]
      sql: SELECT "Shop"."Sales"."Method", COUNT(*) FROM "Shop"."Sales" GROUP BY 1
    - {warns: sentinel, sql: "SELECT AVG(\"Wait\") FROM \"Shop\".\"Sales\""}
    - {warns: split_table, gives: [[72]], sql: "SELECT SUM(\"Cost\") FROM \"Shop\".\"Jobs\" WHERE \"Done\" >= '2023-06-01'"}
    - warns: split_table
      gives: [[2]]
      sql: SELECT COUNT(doc) FROM "Shop"."Jobs" WHERE "Done" >= '2023-06-01' AND kind = 'b'
    - {warns: sentinel, gives: [["2020-01-01"]], sql: "SELECT MIN(starts) FROM terms"}
    - {warns: sentinel, sql: "SELECT MAX(ends) FROM terms"}
    - sql: SELECT COUNT(*) FROM terms WHERE ends > now()
    - sql: SELECT MAX(ends) FROM terms WHERE ends <> 'infinity'
    - sql: SELECT MAX(ends) FROM terms WHERE isfinite(ends)
    - {warns: sentinel, sql: "SELECT AVG(score) FROM terms WHERE code < 6"}
    - {warns: text_typed, gives: [[100]], sql: "SELECT MAX(raw) FROM terms"}
    - {warns: text_typed, sql: "SELECT MAX(dmy) FROM terms"}
    - sql: SELECT MAX(NULLIF(raw, 'n/a')::int), MAX(to_date(dmy, 'DD/MM/YYYY')) FROM terms WHERE code > 1
    - {warns: duplicate_rows, gives: [[36]], sql: "SELECT SUM(amount) FROM fees"}
    - {warns: duplicate_rows, gives: [[190]], sql: "SELECT SUM(owed) FROM dues WHERE paid AND doc::text = '{}'"}
    - {warns: duplicate_rows, gives: [[190]], sql: "SELECT SUM(owed) FROM (SELECT * FROM dues) AS d"}
    - {warns: mixed_units, sql: "SELECT SUM(amount) FROM moves"}
    - sql: SELECT SUM(amount) FILTER (WHERE currency = 'USD') FROM moves

- only: mysql
  data: |
    ALTER DATABASE COLLATE utf8mb4_unicode_ci;
    CREATE TABLE Users (Id INT UNSIGNED PRIMARY KEY, Name VARCHAR(40), is_deleted TINYINT(1), Plan ENUM('small', 'medium', 'large'),
      Perks SET('a', 'b'), Prefs JSON, Town VARCHAR(20) CHARACTER SET latin1, uid BINARY(16), Joined YEAR);
    INSERT INTO Users VALUES (1, 'Ash', 0, 'small', 'a', '{"n": 1}', 'St Ives', unhex(left(sha2(1, 256), 32)), 2020),
      (2, 'Birch', 1, 'large', 'a,b', NULL, 'st ives ', unhex(left(sha2(2, 256), 32)), 2021), (3, 'Cedar', 0, 'large', '', '{}', 'St. Ives', unhex(left(sha2(3, 256), 32)), 2021);
    CREATE TABLE "order" ("key" INT PRIMARY KEY, user_id INT UNSIGNED, placed DATETIME, total DECIMAL(10, 2), took TIME, qty INT UNSIGNED, method VARCHAR(20), uid BINARY(16));
    INSERT INTO "order" VALUES (1, 1, '2024-03-30 08:00', 10.5, '01:00', 3, 'Card', unhex(left(sha2(1, 256), 32))), (2, 1, '2024-03-31 09:00', 20.25, '02:00', 4, 'card ', unhex(left(sha2(1, 256), 32))),
      (3, 3, '2024-04-01 10:00', 20.25, '30:00', 4, 'CASH', unhex(left(sha2(3, 256), 32))), (4, NULL, '2024-04-02 10:00', 8, NULL, 2, 'Cash', unhex(left(sha2(9, 256), 32)));
    CREATE TABLE parts (order_key INT, sku CHAR(6), n INT, spot POINT);
    INSERT INTO parts VALUES (1, 'A-1', 1, POINT(0, 0)), (1, 'b-2', 2, NULL), (2, 'A1', 3, NULL), (3, 'a-1', 4, NULL);
    CREATE TABLE skus (sku VARCHAR(6) PRIMARY KEY, kind TINYTEXT);
    INSERT INTO skus VALUES ('A-1', 'tool'), ('B-2', 'paint');
    CREATE TABLE notes (words INT, deleted BIT(1));
    INSERT INTO notes VALUES (1, 0), (2, 0), (4, 1);
    CREATE TABLE posts (words INT, deleted_at DATETIME NOT NULL, born DATE NOT NULL);
    INSERT INTO posts VALUES (1, 0, 0), (2, 0, '1980-01-01'), (4, '2024-01-01', '1990-01-01'), (8, 0, '1995-01-01');
    CREATE TABLE labs (id INT PRIMARY KEY, n VARCHAR(9), price VARCHAR(12), uk VARCHAR(10), code VARCHAR(5));
    INSERT INTO labs VALUES (1, '9', '1,200.50', '25/12/2023', '007'), (2, '100', '80', '3/1/2024', '1'), (3, '25', '9.25', '2024-02-10', '1');
    CREATE TABLE sales (id INT PRIMARY KEY, sold TIMESTAMP, day VARCHAR(10), n INT, wait FLOAT);
    INSERT INTO sales WITH RECURSIVE s(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 69)
    SELECT n, '2024-01-01 09:00' + INTERVAL n DAY, '2024-01-01' + INTERVAL n DAY, n % 7, IF(n < 3, 999.9, n / 10) FROM s;
    CREATE TABLE jobs (id INT PRIMARY KEY, done DATETIME, cost DECIMAL(8, 2), kind VARCHAR(9), zip VARCHAR(5));
    INSERT INTO jobs VALUES (11, '2024-02-01 10:00', 30, 'a', '10'), (12, '2024-03-01 10:00', 40, 'b', '20');
    CREATE TABLE jobs_old (id INT PRIMARY KEY, done DATE, cost DOUBLE, kind VARCHAR(9) COLLATE utf8mb4_general_ci, zip VARCHAR(5) CHARACTER SET latin1);
    INSERT INTO jobs_old VALUES (1, '2023-02-01', 1, 'a', '10'), (2, '2023-09-01', 2, 'B', '20');
  cases:
    - {warns: soft_delete, sql: "SELECT * FROM Users"}
    - sql: SELECT name, JSON_EXTRACT(prefs, '$.n') FROM Users WHERE NOT is_deleted AND FIND_IN_SET('a', perks)
    - sql: SELECT COUNT(*) FROM Users WHERE is_deleted = FALSE AND name = "ASH " AND plan IN ('SMALL', 'medium')
    - {warns: mixed_spelling, gives: [[3]], sql: "SELECT COUNT(*) FROM Users WHERE is_deleted < 2 AND town = 'ST IVES'"}
    - {warns: mixed_spelling, gives: [[1]], sql: "SELECT COUNT(DISTINCT `TOWN`) FROM Users WHERE is_deleted < 2"}
    - {warns: missing_literal, gives: [[1]], sql: "SELECT COUNT(*) FROM Users WHERE NOT is_deleted AND name = 'ash.'"}
    - {warns: missing_literal, gives: [[1]], sql: "SELECT COUNT(*) FROM Users WHERE NOT is_deleted AND BINARY name = 'ash'"}
    - sql: SELECT COUNT(*) FROM Users WHERE NOT is_deleted AND name = '東京'
    - {warns: tie_at_cutoff, sql: "SELECT name FROM Users WHERE is_deleted < 2 ORDER BY plan DESC LIMIT 1"}
    - sql: SELECT method, SUM(total), GROUP_CONCAT(qty ORDER BY qty SEPARATOR '/') FROM `order` GROUP BY method WITH ROLLUP
    - sql: SELECT SUM(qty) DIV 3, SUM(qty) / 3, SUM(method = 'card') / COUNT(*) FROM `order`
    - {warns: fan_out, sql: "SELECT SUM(total) FROM `order` JOIN parts ON `key` = order_key"}
    - {warns: fan_out, sql: "SELECT DATE_FORMAT(placed, '%Y-%m') AS m, SUM(IF(qty DIV 2 = 1, total, 0)) FROM `order` O STRAIGHT_JOIN parts ON O.`key` = order_key GROUP BY m"}
    - {warns: fan_out, sql: "SELECT SUM(TIME_TO_SEC(took)) FROM `order` JOIN parts ON `key` = order_key WHERE method RLIKE '^c' && qty"}
    - {warns: dropped_rows, sql: "SELECT SUM(total) FROM `order` JOIN Users ON id = user_id"}
    - {warns: dropped_rows, sql: "SELECT SUM(total) FROM `order` JOIN Users USING (uid)"}
    - {warns: dropped_rows, gives: [[paint, 2], [tool, 8]], sql: "SELECT kind, SUM(n) FROM parts JOIN skus USING (sku) GROUP BY 1"}
    - {warns: text_typed, gives: [[2]], sql: "SELECT COUNT(*) FROM `order` WHERE placed BETWEEN '2024-03-01' AND '2024-03-31'"}
    - sql: SELECT COUNT(*) FROM `order` WHERE DATE(placed) <= '2024-03-31' AND placed > NOW() - INTERVAL 90 YEAR
    - sql: SELECT COUNT(*) FROM `order` WHERE placed >= '2024/03/31' AND placed < '20240402' AND placed > '2024-03-01T00:00:00'
    - {warns: missing_literal, sql: "SELECT COUNT(*) FROM `order` WHERE placed >= '01/04/24'"}
    - {warns: tie_at_cutoff, sql: "SELECT `key` FROM `order` ORDER BY total DESC LIMIT 1, 2"}
    - sql: SELECT `key` FROM `order` ORDER BY total DESC LIMIT 2, 1
    - sql: SELECT method, SUM(total) AS t FROM `order` GROUP BY method HAVING t > 1 ORDER BY t DESC LIMIT 1
    - {warns: null_logic, sql: "SELECT `key` FROM `order` ORDER BY took LIMIT 1"}
    - sql: SELECT `key` FROM `order` ORDER BY ISNULL(took), took LIMIT 1
    - sql: SELECT COUNT(*) FROM `order` WHERE NOT user_id <=> 1 AND IFNULL(user_id, 0) != 1
    - warns: null_logic
      gives: [[Birch]]
      sql: WITH o AS (SELECT user_id FROM `order`) SELECT name FROM Users WHERE is_deleted AND id NOT IN (SELECT user_id FROM o)
    - warns: null_logic
      gives: [[Birch]]
      sql: SELECT name FROM Users u WHERE is_deleted AND id NOT IN (SELECT user_id FROM `order` WHERE qty >= u.id)
    - warns: tie_at_cutoff
      sql: SELECT (SELECT `key` FROM `order` WHERE qty > u.id ORDER BY total DESC LIMIT 1) FROM Users u WHERE NOT is_deleted
    - {warns: soft_delete, sql: "SELECT SUM(words) FROM notes"}
    - sql: SELECT SUM(words) FROM notes WHERE deleted = b'0'
    - {warns: soft_delete, sql: "SELECT SUM(words) FROM posts"}
    - {warns: sentinel, gives: [["1980-01-01"]], sql: "SELECT MIN(born) FROM posts WHERE deleted_at = 0"}
    - {warns: text_typed, gives: [[100]], sql: "SELECT MAX(n) FROM labs"}
    - {warns: text_typed, gives: [[1]], sql: "SELECT id FROM labs WHERE price = (SELECT MAX(price) FROM labs)"}
    - {warns: text_typed, gives: [[1289.75]], sql: "SELECT SUM(price) FROM labs"}
    - {warns: text_typed, gives: [[2]], sql: "SELECT COUNT(*) FROM labs WHERE uk >= '2024-01-01'"}
    - {warns: text_typed, gives: [[2]], sql: "SELECT COUNT(*) FROM labs WHERE YEAR(uk) = 2024"}
    - {warns: text_typed, gives: [[2]], sql: "SELECT COUNT(*) FROM labs WHERE DATE_FORMAT(uk, '%Y') = '2024'"}
    - {warns: text_typed, gives: [[3]], sql: "SELECT id FROM labs WHERE uk = (SELECT MAX(uk) FROM labs)"}
    - sql: SELECT SUM(n), MAX(n + 0), MAX(STR_TO_DATE(uk, '%d/%m/%Y')) FROM labs WHERE n > 10
    - {warns: partial_period, sql: "SELECT DATE_FORMAT(sold, '%Y-%m'), SUM(n) FROM sales GROUP BY 1"}
    - {warns: partial_period, sql: "SELECT YEAR(sold), MONTHNAME(sold), SUM(n) FROM sales GROUP BY 1, 2"}
    - {warns: partial_period, sql: "SELECT LEFT(day, 7), SUM(n) FROM sales GROUP BY 1"}
    - {warns: partial_period, sql: "SELECT EXTRACT(YEAR_MONTH FROM sold), LAST_DAY(sold), SUM(n) FROM sales GROUP BY 1, 2"}
    - sql: SELECT DAYNAME(sold), WEEKDAY(sold), SUM(n) FROM sales GROUP BY 1, 2
    - sql: SELECT YEARWEEK(sold, 3), SUM(n) FROM sales GROUP BY 1
    - {warns: sentinel, sql: "SELECT AVG(wait) FROM sales"}
    - {warns: split_table, gives: [[72]], sql: "SELECT SUM(cost) FROM jobs WHERE done >= '2023-06-01' AND zip <> '0'"}
    - {warns: split_table, gives: [[42]], sql: "SELECT SUM(cost) FROM jobs WHERE done >= '2023-06-01' AND kind = 'b'"}

- only: postgres
  data: |
    CREATE EXTENSION citext;
    CREATE TYPE size AS ENUM ('s', 'l'); CREATE DOMAIN cash AS numeric(8, 2);
    CREATE TABLE t (id int PRIMARY KEY, mail citext, way citext, sizes size[], cost cash, ip inet, rng int4range, seen timestamp, land char(4), flag bit(1), dmy text, deleted_at timestamptz);
    INSERT INTO t VALUES (1, 'A@x', 'Gift Card', '{s}', 1, '10.0.0.1', '[1,2)', '2024-01-01 10:00', 'gb', '1', '01/02/2024', NULL), (2, 'b@x', 'gift card', '{l}', 2, '10.0.0.2', '[1,3)', '2024-01-02 10:00', 'gb', '0', '03/02/2024', NULL),
      (3, 'c@x', 'gift-card', '{}', 4, NULL, NULL, '2024-01-03 10:00', 'GB', '0', '04/02/2024', NULL), (4, 'd@x', 'Cash', '{}', 8, NULL, NULL, NULL, 'FR', '0', '05/02/2024', NULL);
    CREATE TABLE tickets (id int PRIMARY KEY, opened timestamptz, closed timestamptz, on_day date, items jsonb, amount int, n bigint);
    INSERT INTO tickets VALUES (1, '2024-01-01', '2024-01-02', '2024-01-01', '[{"q": 1}, {"q": 2}]', 5, 1), (2, '2024-01-01', '2024-01-05', '2024-02-01', '[{"q": 4}]', 8, 2);
    CREATE TABLE notes (ticket_id int, said text);
    INSERT INTO notes VALUES (1, 'a'), (1, 'b'), (2, 'c');
    CREATE TABLE codes (code text PRIMARY KEY, label text);
    INSERT INTO codes VALUES ('01', 'a'), ('02', 'b');
    CREATE TABLE uses (code_no int, k int); INSERT INTO uses VALUES (1, 1), (1, 2), (2, 4);
    CREATE TABLE v (id int PRIMARY KEY, is_test boolean); INSERT INTO v VALUES (1, false), (2, true), (3, false);
    CREATE TABLE student (StudentId int PRIMARY KEY);
    CREATE TABLE survey (StudentId int, mark int); INSERT INTO survey VALUES (1, 5), (3, 5), (1, 2);
    CREATE TABLE empty (a int, b text, c date, d boolean);
  cases:
    - sql: SELECT * FROM t WHERE mail = 'a@X' AND ip << '10.0.0.0/8' AND rng @> 1 AND flag = '1'
    - sql: SELECT * FROM empty e JOIN t ON a = id WHERE b <> 'x' AND NOT d ORDER BY c LIMIT 1
    - {warns: mixed_spelling, gives: [[7]], sql: "SELECT SUM(cost) FROM t WHERE way = 'GIFT CARD'"}
    - {warns: mixed_spelling, gives: [[7]], sql: "SELECT SUM(cost) FROM t WHERE land = 'GB'"}
    - {warns: mixed_spelling, gives: [[7]], sql: "SELECT SUM(cost) FROM t WHERE land::text = 'GB'"}
    - {warns: mixed_spelling, gives: [[7]], sql: "SELECT SUM(t.cost) FROM public.t WHERE land IN ('GB')"}
    - {warns: mixed_spelling, gives: [[7]], sql: "SELECT SUM(Cost) FROM T WHERE LAND = 'GB'"}
    - {warns: missing_literal, gives: [[8]], sql: "SELECT SUM(cost) FROM t WHERE lower(land) = 'FR'"}
    - {warns: text_typed, sql: "SELECT MAX(dmy::date) FROM t"}
    - {warns: missing_literal, sql: "SELECT COUNT(*) FROM t WHERE seen > '02/01/2024'"}
    - sql: SELECT COUNT(*) FROM t WHERE seen > '01/13/2023'
    - sql: SELECT id, clock_timestamp(), localtimestamp, current_timestamp(6), now() - seen, current_time, localtime FROM t WHERE seen <= '2024-05-05'
    - sql: SELECT id, gen_random_uuid() FROM t
    - {warns: fan_out, sql: "SELECT AVG(closed - opened) FROM tickets JOIN notes ON id = ticket_id"}
    - {warns: fan_out, sql: "SELECT AVG(closed::date - on_day) FROM tickets JOIN notes ON id = ticket_id"}
    - {warns: fan_out, sql: "SELECT SUM(amount * interval '1 minute') FROM tickets JOIN notes ON id = ticket_id"}
    - {warns: fan_out, sql: "SELECT SUM(amount) FROM tickets, jsonb_array_elements(items) AS e"}
    - {warns: fan_out, sql: "SELECT SUM(amount) FROM tickets CROSS JOIN LATERAL jsonb_array_elements(items) AS e"}
    - sql: SELECT SUM((e.value ->> 'q')::int), SUM((e ->> 'q')::int), COUNT(*) FROM tickets CROSS JOIN LATERAL jsonb_array_elements(items) AS e
    - sql: SELECT SUM(amount * (e ->> 'q')::int) FROM tickets, jsonb_array_elements(items) AS e
    - sql: SELECT SUM(amount * e.k) FROM tickets, LATERAL (SELECT k FROM uses WHERE code_no = tickets.id) AS e
    - sql: SELECT SUM(amount * k) FROM tickets, LATERAL (SELECT k FROM uses WHERE code_no = tickets.id) AS e
    - sql: SELECT id, on_day + amount / 2 FROM tickets
    - sql: SELECT id, left(items::text, amount / 2), items -> (amount / 8) FROM tickets
    - sql: SELECT on_day + (amount / 7) * 7, (closed::date - on_day) / 7 AS full_weeks FROM tickets
    - {warns: integer_division, gives: [[6.5]], sql: "SELECT (SUM(amount) / COUNT(*))::float FROM tickets"}
    - {warns: integer_division, gives: [[6.5]], sql: "SELECT SUM(amount) / NULLIF(COUNT(*), 0) FROM tickets"}
    - sql: SELECT SUM(n) / 7, SUM(n * 100000000000) / 7, ROUND(SUM(n * 1000000000)::numeric / 7, 12) FROM tickets
    - sql: SELECT code_no, SUM(k) FROM uses JOIN codes ON code::int = code_no GROUP BY 1
    - {warns: dropped_rows, gives: [[7]], sql: "SELECT SUM(k) FROM uses JOIN codes ON code = code_no::text"}
    - {warns: tie_at_cutoff, sql: "SELECT studentid FROM survey ORDER BY mark DESC, studentid LIMIT 1"}
    - {warns: soft_delete, sql: "SELECT v.id, SUM(mark) FROM v LEFT JOIN survey ON id = studentid GROUP BY v.id"}
    - {warns: soft_delete, sql: "SELECT row_to_json(v) FROM v"}
    - {warns: soft_delete, sql: "SELECT COUNT(v.*) FROM v"}
    - sql: SELECT mail FROM t ORDER BY land IS NULL, land LIMIT 1
    - sql: WITH RECURSIVE r AS (SELECT id, cost FROM t WHERE id = 1 UNION ALL SELECT t.id, t.cost FROM t JOIN r ON t.id = r.id + 1) SELECT SUM(cost) FROM r
    - {warns: mixed_spelling, gives: [[3]], sql: "WITH RECURSIVE r AS (SELECT id, land FROM t WHERE id = 1 UNION ALL SELECT t.id, t.land FROM t JOIN r ON t.id = r.id + 1) SELECT COUNT(*) FROM r WHERE land = 'GB'"}
    - sql: SELECT SUM(amount) FROM tickets JOIN (VALUES (1), (2)) AS x(i) ON i = id
    - {warns: fan_out, sql: "SELECT SUM(amount) FROM tickets AS Ti JOIN (VALUES (1), (1)) AS X(i) ON x.i = TI.id"}
    - {warns: fan_out, sql: "SELECT SUM(amount) FROM public.tickets JOIN notes ON public.tickets.id = ticket_id"}
    - {warns: fan_out, sql: "SELECT date_bin('7 days', opened, '2024-01-01'), SUM(amount) FROM tickets JOIN notes ON id = ticket_id GROUP BY 1"}

- only: mysql
  data: |
    ALTER DATABASE COLLATE utf8mb4_unicode_ci;
    CREATE TABLE t (id INT PRIMARY KEY, way VARCHAR(20), n INT UNSIGNED, m INT UNSIGNED, seen DATETIME(6), deleted_at DATETIME, tag VARCHAR(9) COLLATE utf8mb4_bin, zf INT(4) ZEROFILL);
    INSERT INTO t VALUES (1, ' Card', 1, 1, '2024-01-01 10:00', NULL, 'gb', 1), (2, ' Card', 2, NULL, '2024-01-01 11:00', 0, 'gb', 2), (3, 'Card', 4, 1, '2024-01-02 10:00', NULL, 'GB ', 3), (4, 'Cash', 8, 1, NULL, 0, 'FR', 4);
    CREATE TABLE codes (code VARCHAR(4) PRIMARY KEY, label TEXT);
    INSERT INTO codes VALUES ('01', 'a'), ('02', 'b');
    CREATE TABLE uses (code_no INT, k INT); INSERT INTO uses VALUES (1, 1), (1, 2), (2, 4);
    CREATE TABLE fees (ref VARCHAR(9), doc JSON, pic BLOB, amount DECIMAL(5, 1), ok BIT(1), loaded_at DATETIME);
    INSERT INTO fees WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 9) SELECT concat('R', least(n, 8)), '{}', x'ff00', least(n, 8), 1, '2024-01-01' FROM s;
    CREATE TABLE flags (id INT PRIMARY KEY, active ENUM('Y', 'N'), removed ENUM('0', '1'), vip BOOLEAN, name TEXT);
    INSERT INTO flags VALUES (1, 'Y', '0', 1, 'a'), (2, 'Y', '1', NULL, 'b'), (3, 'Y', '0', 0, 'c');
    CREATE TABLE sku (sku VARCHAR(9) PRIMARY KEY, kind VARCHAR(9)) CHARACTER SET latin1; INSERT INTO sku VALUES ('A-1', 'é');
    CREATE TABLE sold (sku VARCHAR(9), u INT); INSERT INTO sold VALUES ('A-1', 1), ('A-1', 2), ('a 1', 4);
    CREATE TABLE sold2 (sku VARCHAR(9) COLLATE utf8mb4_general_ci, w INT, z DATE); INSERT INTO sold2 VALUES ('A-1', 1, NULL), ('A-1', 2, NULL), ('a 1', 4, NULL);
    CREATE TABLE bins (code VARCHAR(9) PRIMARY KEY); INSERT INTO bins VALUES ('A-1');
  cases:
    - {warns: mixed_spelling, gives: [[7]], sql: "SELECT SUM(n) FROM t WHERE way = 'card'"}
    - {warns: mixed_spelling, gives: [[7]], sql: "SELECT SUM(n) FROM t WHERE tag = 'GB'"}
    - {warns: mixed_spelling, gives: [[Card, 7], [Cash, 8]], sql: "SELECT way, SUM(n) FROM t GROUP BY way"}
    - {warns: mixed_spelling, gives: [[Card, 7], [Cash, 8]], sql: "SELECT way AS 'Way', SUM(n) FROM t GROUP BY way"}
    - {warns: null_logic, sql: "SELECT SUM(n - m) FROM t"}
    - {warns: missing_literal, sql: "SELECT COUNT(*) FROM codes WHERE label = FALSE"}
    - sql: SELECT COUNT(*) FROM codes WHERE code = 0
    - sql: SELECT COUNT(*) FROM flags WHERE vip = 'false' AND removed = '0'
    - sql: SELECT id, NOW(6), SYSDATE(6), UTC_TIMESTAMP(6), UNIX_TIMESTAMP(), CURTIME(6), zf FROM t WHERE seen <= '2024-05-05'
    - sql: SELECT COUNT(*) FROM t WHERE seen < UTC_DATE() GROUP BY DATE(seen) ORDER BY MAX(seen) < UTC_DATE(), 1 LIMIT 1
    - sql: SELECT code_no, SUM(k) FROM uses JOIN codes ON code = code_no GROUP BY 1
    - {warns: duplicate_rows, gives: [[36]], sql: "SELECT SUM(amount) FROM fees"}
    - {warns: duplicate_rows, gives: [[36]], sql: "SELECT SUM(amount) FROM (SELECT * FROM fees) AS f WHERE ok = 1 AND pic = x'ff00' AND JSON_TYPE(doc) = 'OBJECT'"}
    - {warns: soft_delete, sql: "SELECT id, name, COUNT(*) FROM flags GROUP BY id"}
    - {warns: null_logic, sql: "SELECT COUNT(*) FROM flags WHERE !vip AND removed IS NOT NULL"}
    - {warns: dropped_rows, gives: [[7]], sql: "SELECT SUM(u) FROM sold JOIN sku USING (sku)"}
    - {warns: dropped_rows, gives: [[7]], sql: "SELECT SUM(w) FROM sold2 JOIN bins ON sku = code COLLATE utf8mb4_general_ci"}
    - {warns: missing_literal, gives: [[1]], sql: "SELECT COUNT(*) FROM sku WHERE kind = 'é.'"}
    - sql: SELECT SUM(u) FROM sold, JSON_TABLE('[1]', '$[*]' COLUMNS (v INT PATH '$')) AS j
    - {warns: fan_out, sql: "SELECT SUM(n) FROM t JOIN uses"}
    - {warns: fan_out, sql: "SELECT SUM(n) FROM t CROSS JOIN uses ON code_no = id"}
    - {warns: fan_out, sql: "SELECT SUM(n) FROM (t, codes) JOIN uses ON code_no = id"}
    - {warns: null_logic, gives: [[3]], sql: "SELECT COUNT(*) FROM t WHERE id <> ALL (SELECT m FROM t)"}
    - {warns: null_logic, gives: [[2]], sql: "SELECT COUNT(*) FROM t WHERE NOT (id IN (SELECT m FROM t) OR id = 2)"}
