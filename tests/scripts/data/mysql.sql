# A shop; it's written by hand.
DROP DATABASE IF EXISTS shop;
CREATE DATABASE shop;
USE shop;
CREATE TABLE customer (
    id INT UNSIGNED NOT NULL AUTO_INCREMENT,
    name VARCHAR(40) NOT NULL,
    size ENUM('Small', 'Large') DEFAULT 'Small',
    active BIT(1) DEFAULT b'1',
    photo BLOB,
    born DATE,
    visits INT(4) ZEROFILL DEFAULT 0,
    PRIMARY KEY (id),
    UNIQUE KEY name (name)
) ENGINE=InnoDB AUTO_INCREMENT=10 DEFAULT CHARSET=utf8mb4;
INSERT INTO customer (name, photo, born) VALUES ("O'Brien; \"C:\\new\"", 0x00FF275C0A, '0000-00-00'), ('tab\there\nZoë 🙂', 'é', '2024-2-9');
INSERT INTO customer VALUES (20, 'Ann', 'large', 0, NULL, NULL, 1);
INSERT INTO customer SET id = NULL, name = CONCAT('B', "ob"), size = 2;
REPLACE INTO customer (id, name) VALUES (30, 'BOB');
INSERT IGNORE INTO customer (id, name) VALUES (31, 'ann'), (32, '50\%');
INSERT INTO customer (id, name, visits) VALUES (33, 'ANN', 5) ON DUPLICATE KEY UPDATE visits = visits + VALUES(visits);
CREATE TABLE `order` (
    id BIGINT UNSIGNED,
    customer_id INT UNSIGNED,
    quantity INT,
    price DECIMAL(8, 2),
    weight FLOAT,
    total DECIMAL(10, 2) AS (quantity * price) STORED,
    placed DATETIME,
    took TIME,
    KEY (placed)
);
INSERT INTO `order` (id, customer_id, quantity, price, weight, placed, took) VALUES
    (18446744073709551615, 10, 7 / 2, 1.005, 0.1, '2024-01-31 10:00:00', '100:30:00'),
    (2, 20, LENGTH('é'), '10', -1e-3, DATE_ADD('2024-01-31', INTERVAL 1 MONTH), '01:00'),
    (3, 30, -1, 0, NULL, NULL, NULL);
ALTER TABLE `order` ADD PRIMARY KEY (id), ADD CONSTRAINT buyer FOREIGN KEY (customer_id) REFERENCES customer (id);
UPDATE `order` o JOIN customer c ON c.id = o.customer_id SET o.price = o.price * 1.075 WHERE c.name = 'ann';
DELETE FROM `order` WHERE quantity < 0;
ALTER TABLE `order` ADD COLUMN note VARCHAR(10) DEFAULT 'none' AFTER id;
DELIMITER //
CREATE TRIGGER touched AFTER INSERT ON customer FOR EACH ROW BEGIN DELETE FROM `order`; END//
CREATE PROCEDURE wipe() BEGIN DELETE FROM customer; END//
DELIMITER ;
CREATE VIEW spend AS SELECT c.name, SUM(o.total) AS spent FROM customer c JOIN `order` o ON o.customer_id = c.id WHERE c.name LIKE 'a%' GROUP BY c.name;
