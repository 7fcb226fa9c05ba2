# For each run, sentences that its evidence bears out and sentences that it does not. Of two, the second is judged.
script: |
  CREATE TABLE sales (region TEXT, year INTEGER, revenue_usd INTEGER, orders INTEGER);
  INSERT INTO sales VALUES
    ('North', 2023, 1000000, 4000), ('North', 2024, 1234000, 4400), ('South', 2023, 800000, 5000),
    ('South', 2024, 720000, 4500), ('West', 2023, 300000, 900), ('West', 2024, 450000, 1100);
  CREATE TABLE depots (depot_id INTEGER, depot TEXT, area TEXT, late_share REAL, weight_kg INTEGER, inspected TEXT);
  INSERT INTO depots VALUES
    (11, 'Aston', 'Coast', 0.125, 900, '2024-03-05'), (12, 'Port Brigg', 'Coast', 0.31, 2500, '2024-12-20'),
    (13, 'Corby', 'Inland', 0.2204, 1800, '2023-11-30'), (14, 'Deal', 'Inland', 0.08, 400, NULL);
  CREATE TABLE accounts (item TEXT, "2024" TEXT, "2023" TEXT);
  INSERT INTO accounts VALUES
    ('Licences (in thousands)', '$ 1,452.4', '$ 1,146.2'), ('Services (in thousands)', '44.1', '56.7'),
    ('Net loss (in thousands)', '(120.0)', '(80.0)'), ('Gross margin', '41.5%', '39.0%');
documents:
  expenses.md: |
    # Expenses

    Receipts must be submitted within 30 days of the trip. Hotels are capped at $180 a night, and meals at $60 a day.
    Alcohol is not reimbursed. Claims above $5,000 need the approval of the finance director.
    The rules took effect on 1 March 2024.
runs:
  small counts:
    plan:
      question: How many depots have 2 or more vans and average 70 or better?
      steps: [{id: q, kind: sql, query: "SELECT 40 AS full_depots, 3 AS over_capacity, 48 AS depots"}]
    verified:
      - The number over capacity is 3.
      - 48 depots have 2 or more vans and average 70 or better.
    refused:
      - 0 depots were over capacity.
      - 1 depot was over capacity.
  years:
    plan: {steps: [{id: q, kind: sql, query: "SELECT * FROM sales ORDER BY region, year"}]}
    verified:
      - North had revenue of $1,234,000 in 2024.
      - North had revenue of $1.2M in 2024.
      - In 2024, North's revenue was about 1.23 million dollars.
      - North and South took 4,400 and 4,500 orders in 2024, respectively.
      - North's revenue rose by $234,000 from 2023 to 2024.
      - South's revenue fell 10% in 2024, from $800K to $720K.
      - The change in South's revenue between 2023 and 2024 was -80,000.
      - In 2024, North's revenue was $514,000 higher than South's.
      - North made up 51.3% of revenue in 2024.
      - In 2023, North had 1.25 times the revenue of South.
      - Total revenue was $2.4 million in 2024.
      - West averaged 1,000 orders over 2023 and 2024.
      - North took $250 per order in 2023.
      - South had the most orders in 2024, followed by North.
      - West had the lowest revenue in 2024.
      - North's revenue was highest in 2024.
      - West grew fastest, with revenue up 50%.
      - Two of the three regions had more than 4,000 orders in 2024.
      - South had 5,000 orders in 2023. It had 4,500 orders in 2024.
      - "**North** had `4,400` orders in 2024."
    refused:
      - North had revenue of $1,243,000 in 2024.
      - North had revenue of $1.3M in 2024.
      - North had revenue of $1.2B in 2024.
      - North had revenue of €1.2M in 2024.
      - South had revenue of $1,234,000 in 2024.
      - Eastmark had revenue of $1,234,000 in 2024.
      - North had revenue of $1,234,000 in 2023.
      - North had revenue of $1,234,000 in 2022.
      - North had a profit of $1,234,000 in 2024.
      - North had 1,234,000 orders in 2024.
      - North and South took 4,500 and 4,400 orders in 2024, respectively.
      - North's revenue fell by $234,000 from 2023 to 2024.
      - North's revenue rose by $1,234,000 in 2024.
      - South's revenue rose from $800K in 2023 to $720K in 2024.
      - The change in South's revenue between 2023 and 2024 was 80,000.
      - In 2024, South's revenue was $514,000 higher than North's.
      - South made up 51.3% of revenue in 2024.
      - North had the most orders in 2024.
      - North had the highest revenue in 2024, followed by West.
      - North's revenue was highest in 2023.
      - North's revenue hit its low point in 2024, at $1,234,000.
      - North's best year for revenue was 2023.
      - North had the highest customer satisfaction in 2024.
      - North's revenue grew fastest.
      - Three regions had more than 4,000 orders in 2024.
      - South's revenue fell 10% in 2024 because a rival opened nearby.
      - South had 5,000 orders in 2023. It had 4,400 orders in 2024.
      - North had revenue of $1,234,000 in 2024. South had 4,500.
      - North did not have 4,400 orders in 2024.
      - North had more than half of the orders in 2024.
      - North had more orders than West and South in 2024.
      - North had 4,400 orders in both years.
      - Every region's revenue rose in 2024.
      - Everything is going well.
  decision:
    plan:
      question: Which two depots should we inspect?
      steps:
        - {id: depots, kind: sql, query: SELECT * FROM depots}
        - id: choice
          kind: decide
          from: depots
          option: depot
          exclude: [{when: "inspected > DATE '2024-12-01'", because: inspected too recently}]
          rank: [{by: late_share}]
          take: 2
    verified:
      - Inspect Corby and Aston.
      - We recommend Corby, then Aston.
      - Corby has a late share of 22%.
      - Corby's late share is 9.5 percentage points above Aston's.
      - Port Brigg has the highest late share, but was excluded.
      - Corby has the highest late share of the eligible depots.
      - The runner-up is Deal, at 8%.
      - One rule excluded 1 of the 4 depots.
      - Aston was inspected on 5 March 2024.
      - Deal has no value for inspected.
      - Depot 13 shipped 1.8 tonnes.
      - Corby is Inland.
      - Weights range from 400 kg to 2,500 kg.
      - The highest weight is 2,500 kg.
      - No depot weighs more than 3,000 kg.
      - Only Port Brigg and Corby weigh over 1,000 kg.
      - Deal does not weigh more than 500 kg.
      - Corby was inspected before Aston.
      - One depot was excluded.
      - The chosen depots weigh 2,700 kg.
    refused:
      - Inspect Corby and Deal.
      - We recommend Aston, then Corby.
      - We recommend Corby and Zennor.
      - Corby has a late share of 0.22%.
      - Corby has a late share of 23%.
      - Corby has the highest late share.
      - Aston has the lowest late share.
      - Aston was excluded.
      - The runner-up is Port Brigg.
      - The rule excluded 2 of the 4 depots.
      - Aston was inspected on 6 March 2024.
      - Corby was inspected on 5 March 2024.
      - Port Said weighs 2,500 kg.
      - Depot 13 shipped 1,800 tonnes.
      - Depot 12 shipped 1,800 kg.
      - Corby is Coast.
      - Weights range from 900 kg to 2,500 kg.
      - The highest weight is 1,800 kg.
      - The weight is 1,800 kg.
      - No depot weighs more than 2,000 kg.
      - Every depot weighs more than 500 kg.
      - Only Port Brigg weighs over 1,000 kg.
      - Corby and Deal weigh more than 1,000 kg.
      - Aston was inspected before Corby.
      - Corby was inspected after 2023.
      - Corby weighed 1,800 kg in 2023.
      - Deal leads Aston by 4.5 percentage points.
      - Three depots were chosen.
      - Corby weighs two tonnes.
      - Port Brigg was excluded because of its weight.
  amounts like years:
    plan:
      steps:
        - id: q
          kind: compute
          goal: Orders in 2025
          query: SELECT * FROM (VALUES ('Aston', 2024, 1950), ('Brigg', 2024, 30), ('Corby', 2024, 2)) t(depot, year, orders)
    verified:
      - Aston had 1950 orders in 2024.
      - Aston's orders came to 1950.
      - Aston and Brigg had 1980 orders from operations.
      - Brigg has 30 orders, while Aston has 1920 more.
    refused:
      - Aston had 2024 orders.
      - Three depots had over 25 orders.
  first rows:
    plan: {steps: [{id: q, kind: sql, query: "SELECT depot, weight_kg FROM depots ORDER BY weight_kg DESC LIMIT 2"}]}
    verified:
      - Port Brigg has the highest weight, at 2,500 kg.
      - Port Brigg and Corby together have 4,300 kg.
    refused:
      - Corby has the lowest weight, at 1,800 kg.
      - The total weight is 4,300 kg.
  accounts:
    plan: {steps: [{id: q, kind: sql, query: 'SELECT *, 1 AS "2024 vs 2023" FROM accounts'}]}
    verified:
      - Licences were $1.45 million in 2024.
      - Services fell 22.2% between 2023 and 2024.
      - Services averaged 50.4 over 2023 and 2024.
      - The net loss was $120 thousand in 2024.
      - Gross margin rose 2.5 percentage points in 2024.
    refused:
      - Licences were $1.45 billion in 2024.
      - Services fell 22.2% between 2022 and 2023.
      - Gross margin was 41.5% in 2023.
  policy:
    plan: {steps: [{id: found, kind: search, query: receipts hotels claims}]}
    verified:
      - Receipts must be submitted within thirty days.
      - The cap on hotels is $180 a night.
      - The policy says that alcohol "is not reimbursed".
      - The finance director must approve claims over $5,000.
      - The rules took effect on March 1, 2024.
    refused:
      - Receipts must be submitted within 60 days.
      - Receipts must be submitted within 30 weeks.
      - Hotels are capped at $60 a night.
      - The policy says that alcohol "is never reimbursed".
      - Receipts must be submitted after 30 days.
      - Receipts must be submitted within 30 days of payment.
      - All claims need the approval of the finance director.
      - The rules took effect before 1 March 2024.
      - Alcohol is reimbursed.
      - Claims below $5,000 need the approval of the finance director.
      - Claims above $5,000 need the approval of the sales director.
      - The rules took effect on 1 May 2024.
      - Taxis may be booked through the travel desk.
