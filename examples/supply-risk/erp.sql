-- The ids of parts, products and suppliers are those of network.cypher.
CREATE TABLE orders (
  order_id INTEGER PRIMARY KEY, product_id INTEGER, units INTEGER, unit_price INTEGER, due DATE, status VARCHAR(10)
);
INSERT INTO orders VALUES
  (1, 1, 120, 1500, '2025-12-10', 'shipped'), (2, 2, 30, 4200, '2025-12-18', 'shipped'),
  (3, 4, 90, 600, '2026-01-08', 'shipped'), (4, 1, 100, 1500, '2026-02-02', 'open'),
  (5, 3, 40, 3100, '2026-02-09', 'open'), (6, 2, 25, 4200, '2026-02-16', 'open'),
  (7, 4, 150, 600, '2026-02-20', 'open'), (8, 1, 80, 1450, '2026-03-09', 'open'),
  (9, 2, 45, 4000, '2026-03-12', 'open'), (10, 3, 35, 3100, '2026-03-30', 'open'),
  (11, 1, 60, 1500, '2026-04-14', 'open');

CREATE TABLE stock (part_id VARCHAR(3) PRIMARY KEY, units INTEGER, daily_use INTEGER);
INSERT INTO stock VALUES
  ('P01', 10000, 200), ('P02', 3300, 60), ('P03', 720, 9), ('P04', 480, 12), ('P05', 840, 42), ('P06', 60, 4),
  ('P07', 45, 1), ('P08', 70, 2);

CREATE TABLE audits (supplier_id VARCHAR(2), audited_on DATE, score INTEGER, PRIMARY KEY (supplier_id, audited_on));
INSERT INTO audits VALUES
  ('S1', '2025-09-04', 88), ('S2', '2024-10-15', 74), ('S2', '2025-10-21', 58), ('S3', '2024-11-12', 81),
  ('S4', '2024-06-03', 55), ('S4', '2025-06-17', 79), ('S5', '2025-03-25', 91), ('S6', '2024-08-27', 95),
  ('S7', '2025-11-06', 63);
