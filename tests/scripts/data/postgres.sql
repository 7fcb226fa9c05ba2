-- A shop; it's written by hand.
CREATE SCHEMA sales;
CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE DOMAIN cost AS numeric(8, 2) CHECK (VALUE >= 0);
CREATE SEQUENCE tickets START WITH 100 INCREMENT BY 10;
BEGIN;
CREATE TABLE customer (
    id serial PRIMARY KEY,
    name varchar(40) NOT NULL UNIQUE,
    feeling mood DEFAULT 'ok',
    active boolean DEFAULT true,
    ticket bigint DEFAULT nextval('tickets'),
    photo bytea,
    tags text[],
    seen timestamp(3) with time zone
);
INSERT INTO customer (name, photo, tags, seen) VALUES
    ('O''Brien; C:\new', '\x00ff27', '{a,"b c"}', '2024-03-01 10:00:00.5+02'),
    (E'tab\there\nZoë', NULL, ARRAY['x', 'y z'], NULL);
INSERT INTO customer (name, feeling, active) VALUES ($$it's$$ || upper('x'), 'happy', 'no'), ('', DEFAULT, NULL);
INSERT INTO customer (name) VALUES ('it''sX') ON CONFLICT (name) DO UPDATE SET ticket = excluded.ticket + customer.id;
INSERT INTO customer (name) VALUES (''), ('last') ON CONFLICT DO NOTHING;
COMMIT;
CREATE TABLE sales."Order" (
    id integer GENERATED ALWAYS AS IDENTITY (START WITH 5),
    customer_id integer,
    quantity integer,
    price cost,
    rate numeric,
    weight real,
    total numeric(10, 2) GENERATED ALWAYS AS (quantity * price) STORED,
    placed date,
    wait interval,
    paid money
);
ALTER TABLE sales."Order" ADD PRIMARY KEY (id), ADD CONSTRAINT buyer FOREIGN KEY (customer_id) REFERENCES customer;
INSERT INTO sales."Order" (customer_id, quantity, price, rate, weight, placed, wait, paid) VALUES
    (1, 7 / 2, 1.005, 0.123456789012345678901, 0.1, '2024-01-31', '1 mon -2 days 3 hours', 1234.5),
    (2, 2.5, 10, 12345678901.5, 1e-3, DATE '2024-01-31' + 1, NULL, NULL),
    (3, -1, 0, NULL, 'NaN', NULL, NULL, NULL);
UPDATE sales."Order" AS o SET rate = rate * 1.075 FROM customer c WHERE c.id = o.customer_id AND c.name LIKE 'tab%';
DELETE FROM sales."Order" WHERE quantity < 0;
CREATE TABLE totals AS SELECT customer_id, sum(total) AS spent FROM sales."Order" GROUP BY 1;
ALTER TABLE totals ADD COLUMN note text DEFAULT 'none';
ALTER TABLE totals RENAME COLUMN spent TO amount;
INSERT INTO totals SELECT id, 0 FROM customer WHERE id > 3;
CREATE UNIQUE INDEX ON totals (customer_id);
CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $body$ BEGIN DELETE FROM totals; RETURN NEW; END; $body$;
CREATE TRIGGER touched AFTER INSERT ON customer FOR EACH ROW EXECUTE FUNCTION touch();
CREATE VIEW halves AS
    SELECT c.name, o.quantity / 2 AS half, round(o.quantity * o.rate, 4) AS worth
    FROM customer c JOIN sales."Order" o ON o.customer_id = c.id WHERE c.name IN ('x', 'O''Brien; C:\new');
COMMENT ON TABLE customer IS 'People; mostly';
