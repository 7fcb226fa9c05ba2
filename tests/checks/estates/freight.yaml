# Synthetic, model-labelled cases for the database in freight.py: traps first, then clean look-alikes.

- question: What did damage cost each depot in the second half of 2024?
  kind: split_table
  sql: |
    SELECT d.name, ROUND(SUM(r.repair_cost), 2) AS cost
    FROM damage_reports r JOIN depots d USING (depot_id)
    WHERE r.reported_on >= '2024-07-01' AND r.reported_on < '2025-01-01'
    GROUP BY d.name
  right_sql: |
    SELECT d.name, ROUND(SUM(r.repair_cost), 2) AS cost
    FROM (SELECT depot_id, reported_on, cause, repair_cost FROM damage_reports UNION ALL SELECT depot_id, report_date,
      cause, repair_cost FROM legacy_damage) r JOIN depots d USING (depot_id)
    WHERE r.reported_on >= '2024-07-01' AND r.reported_on < '2025-01-01'
    GROUP BY d.name

- question: What did we charge, and how far did we drive, for each service?
  kind: fan_out
  sql: |
    SELECT c.service, ROUND(SUM(c.charge), 2) AS charged, SUM(l.km) AS km
    FROM consignments c, legs l
    WHERE l.consignment_id = c.consignment_id
    GROUP BY c.service
  right_sql: |
    SELECT c.service, ROUND(SUM(c.charge), 2) AS charged, SUM(l.km) AS km
    FROM consignments c, (SELECT consignment_id, SUM(km) AS km FROM legs GROUP BY consignment_id) l
    WHERE l.consignment_id = c.consignment_id
    GROUP BY c.service

- question: How far did all our freight travel, split by type of vehicle?
  kind: dropped_rows
  sql: |
    SELECT v.body, SUM(l.km) AS km FROM legs l JOIN vehicles v ON v.vehicle_id = l.vehicle_id GROUP BY v.body
  right_sql: |
    SELECT v.body, SUM(l.km) AS km FROM legs l LEFT JOIN vehicles v ON v.vehicle_id = l.vehicle_id GROUP BY v.body

- question: What did each depot's vehicles pay in tolls in 2024?
  kind: dropped_rows
  sql: |
    WITH paid AS (SELECT plate, fee FROM tolls WHERE passed_at < '2025-01-01')
    SELECT v.depot_id, ROUND(SUM(p.fee), 2) AS fees
    FROM paid p JOIN vehicles v ON v.plate = p.plate
    GROUP BY v.depot_id
  right_sql: |
    WITH paid AS (SELECT plate, fee FROM tolls WHERE passed_at < '2025-01-01')
    SELECT v.depot_id, ROUND(SUM(p.fee), 2) AS fees
    FROM paid p JOIN vehicles v ON REPLACE(v.plate, ' ', '') = REPLACE(p.plate, ' ', '')
    GROUP BY v.depot_id

- question: How many pallets went next day in 2025?
  kind: missing_literal
  sql: |
    SELECT SUM(pallets) FROM consignments WHERE service = 'Next Day' AND booked_on >= '2025-01-01'
  right_sql: |
    SELECT SUM(pallets) FROM consignments WHERE service = 'next_day' AND booked_on >= '2025-01-01'

- question: What did we charge food and drink shippers?
  kind: mixed_spelling
  sql: |
    SELECT ROUND(SUM(charge), 2)
    FROM consignments
    WHERE shipper_id IN (SELECT shipper_id FROM shippers WHERE sector = 'Food & Drink')
  right_sql: |
    SELECT ROUND(SUM(charge), 2)
    FROM consignments
    WHERE shipper_id IN (SELECT shipper_id FROM shippers WHERE sector IN ('Food & Drink', 'Food and Drink'))

- question: Which vehicles have never run a leg?
  kind: null_logic
  sql: |
    WITH used AS (SELECT vehicle_id FROM legs)
    SELECT plate
    FROM vehicles
    WHERE vehicle_id NOT IN (SELECT vehicle_id FROM used)
  right_sql: |
    WITH used AS (SELECT vehicle_id FROM legs WHERE vehicle_id IS NOT NULL)
    SELECT plate
    FROM vehicles
    WHERE vehicle_id NOT IN (SELECT vehicle_id FROM used)

- question: How many shippers are there, leaving out those on hold for a dispute?
  kind: null_logic
  sql: |
    SELECT COUNT(*) FROM shippers WHERE NOT (credit_hold_reason = 'disputed')
  right_sql: |
    SELECT COUNT(*) FROM shippers WHERE credit_hold_reason IS NOT 'disputed'

- question: What share of each depot's consignments went same day?
  kind: integer_division
  sql: |
    WITH counts AS (SELECT depot_id, COUNT(*) AS total, SUM(CASE WHEN service = 'same_day' THEN 1 ELSE 0 END) AS urgent
      FROM consignments GROUP BY depot_id)
    SELECT depot_id, ROUND(urgent / total * 100.0, 1) AS percent
    FROM counts
  right_sql: |
    WITH counts AS (SELECT depot_id, COUNT(*) AS total, SUM(CASE WHEN service = 'same_day' THEN 1 ELSE 0 END) AS urgent
      FROM consignments GROUP BY depot_id)
    SELECT depot_id, ROUND(100.0 * urgent / total, 1) AS percent
    FROM counts

- question: How many vehicles can carry more than 7,500 kg?
  kind: text_typed
  sql: |
    SELECT COUNT(*) FROM vehicles WHERE payload_kg > 7500
  right_sql: |
    SELECT COUNT(*) FROM vehicles WHERE CAST(payload_kg AS INTEGER) > 7500

- question: What was the average temperature in each refrigerated vehicle in 2024?
  kind: sentinel
  sql: |
    SELECT v.plate, ROUND(AVG(r.temp_c), 2) AS temp_c
    FROM reefer_readings r JOIN vehicles v ON v.vehicle_id = r.vehicle_id
    WHERE r.read_on < '2025-01-01'
    GROUP BY v.plate
  right_sql: |
    SELECT v.plate, ROUND(AVG(NULLIF(r.temp_c, -999)), 2) AS temp_c
    FROM reefer_readings r JOIN vehicles v ON v.vehicle_id = r.vehicle_id
    WHERE r.read_on < '2025-01-01'
    GROUP BY v.plate

- question: How much did we invoice in 2025?
  kind: soft_delete
  sql: |
    SELECT ROUND(SUM(net_amount), 2) FROM invoices WHERE strftime('%Y', issued_on) = '2025'
  right_sql: |
    SELECT ROUND(SUM(net_amount), 2) FROM invoices WHERE deleted_at IS NULL AND strftime('%Y', issued_on) = '2025'

- question: What did we pay at each crossing in the second quarter of 2025?
  kind: duplicate_rows
  sql: |
    SELECT crossing, ROUND(SUM(fee), 2) AS fees
    FROM tolls
    WHERE passed_at >= '2025-04-01' AND passed_at < '2025-07-01'
    GROUP BY crossing
  right_sql: |
    SELECT crossing, ROUND(SUM(fee), 2) AS fees
    FROM (SELECT DISTINCT plate, passed_at, crossing, fee FROM tolls)
    WHERE passed_at >= '2025-04-01' AND passed_at < '2025-07-01'
    GROUP BY crossing

- question: How many litres of fuel did each depot's vehicles take?
  kind: mixed_units
  sql: |
    SELECT v.depot_id, ROUND(SUM(f.volume)) AS litres
    FROM fuel_purchases f JOIN vehicles v USING (vehicle_id)
    GROUP BY v.depot_id
  right_sql: |
    SELECT v.depot_id, ROUND(SUM(f.volume * CASE f.volume_unit WHEN 'gal' THEN 4.546 ELSE 1 END)) AS litres
    FROM fuel_purchases f JOIN vehicles v USING (vehicle_id)
    GROUP BY v.depot_id

- question: How have refrigerated door openings changed month on month since August 2025?
  kind: partial_period
  sql: |
    WITH monthly AS (SELECT strftime('%Y-%m', read_on) AS month, SUM(door_openings) AS openings FROM reefer_readings
      WHERE read_on >= '2025-08-01' GROUP BY 1)
    SELECT month, openings, openings - LAG(openings) OVER (ORDER BY month) AS change
    FROM monthly

- question: Which ten consignments had the most pallets?
  kind: tie_at_cutoff
  sql: |
    SELECT consignment_id, pallets FROM consignments ORDER BY pallets DESC LIMIT 10

- question: What did each cause of damage cost in 2025?
  kind: clean
  sql: |
    SELECT cause, ROUND(SUM(repair_cost), 2) AS cost
    FROM damage_reports
    WHERE strftime('%Y', reported_on) = '2025'
    GROUP BY cause

- question: How many damage reports has each depot ever had?
  kind: clean
  sql: |
    WITH reports AS (SELECT depot_id FROM damage_reports UNION ALL SELECT depot_id FROM legacy_damage)
    SELECT d.name, COUNT(*) AS reports
    FROM reports JOIN depots d USING (depot_id)
    GROUP BY d.name

- question: What did we charge per kilometre for each service?
  kind: clean
  sql: |
    WITH distance AS (SELECT consignment_id, SUM(km) AS km FROM legs GROUP BY consignment_id)
    SELECT c.service, ROUND(SUM(c.charge) / SUM(d.km), 3) AS per_km
    FROM consignments c JOIN distance d USING (consignment_id)
    GROUP BY c.service

- question: How many pallet-kilometres did each service run?
  kind: clean
  sql: |
    SELECT c.service, SUM(c.pallets * l.km) AS pallet_km
    FROM consignments c JOIN legs l ON l.consignment_id = c.consignment_id
    GROUP BY c.service

- question: How far did same-day freight travel, split by type of vehicle?
  kind: clean
  sql: |
    SELECT v.body, SUM(l.km) AS km
    FROM consignments c, legs l, vehicles v
    WHERE l.consignment_id = c.consignment_id AND v.vehicle_id = l.vehicle_id AND c.service = 'same_day'
    GROUP BY v.body

- question: What did each depot's vehicles pay at the Humber crossing in 2024?
  kind: clean
  sql: |
    SELECT v.depot_id, ROUND(SUM(t.fee), 2) AS fees
    FROM tolls t JOIN vehicles v ON v.plate = t.plate
    WHERE t.crossing = 'Humber' AND t.passed_at < '2025-01-01'
    GROUP BY v.depot_id

- question: Which vans have sent refrigeration readings?
  kind: clean
  sql: |
    SELECT DISTINCT v.plate FROM vehicles v JOIN reefer_readings r ON r.vehicle_id = v.vehicle_id WHERE v.body = 'van'

- question: How many shippers are in food and drink?
  kind: clean
  sql: |
    SELECT COUNT(*) FROM shippers WHERE sector IN ('Food & Drink', 'Food and Drink')

- question: Which vehicles have no leg on record?
  kind: clean
  sql: |
    SELECT v.plate FROM vehicles v WHERE NOT EXISTS (SELECT 1 FROM legs l WHERE l.vehicle_id = v.vehicle_id)

- question: How many legs fall in each band of 100 km?
  kind: clean
  sql: |
    SELECT km / 100 * 100 AS band, COUNT(*) AS legs FROM legs GROUP BY band ORDER BY band

- question: What is the largest payload for each type of vehicle?
  kind: clean
  sql: |
    SELECT body, MAX(CAST(payload_kg AS INTEGER)) AS kg FROM vehicles GROUP BY body

- question: What is the highest temperature that each refrigerated vehicle recorded in 2024?
  kind: clean
  sql: |
    SELECT vehicle_id, MAX(temp_c) AS temp_c FROM reefer_readings WHERE read_on < '2025-01-01' GROUP BY vehicle_id

- question: Which five shippers have we invoiced the most?
  kind: clean
  sql: |
    WITH live AS (SELECT * FROM invoices WHERE deleted_at IS NULL)
    SELECT s.name, ROUND(SUM(i.net_amount), 2) AS invoiced
    FROM live i JOIN shippers s USING (shipper_id)
    GROUP BY s.name ORDER BY invoiced DESC LIMIT 5

- question: What is the highest fee that we have paid at each crossing?
  kind: clean
  sql: |
    SELECT crossing, MAX(fee) AS fee FROM tolls GROUP BY crossing

- question: What did we spend on fuel at each station?
  kind: clean
  sql: |
    SELECT station, ROUND(SUM(cost), 2) AS spent FROM fuel_purchases GROUP BY station

- question: What were the average door openings per vehicle and day in October and November 2025?
  kind: clean
  sql: |
    SELECT strftime('%Y-%m', read_on) AS month, ROUND(AVG(door_openings), 1) AS openings
    FROM reefer_readings
    WHERE read_on >= '2025-10-01'
    GROUP BY month
