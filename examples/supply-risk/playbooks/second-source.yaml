name: second-source
description: >
  Among the single-sourced parts whose stock would not last until resupply with the policy's margin, finds those on which
  the most open revenue depends.
asks:
  - Which part should we find a second supplier for first?
  - Which {n} parts should we find a second supplier for first?
params:
  n: 1
steps:
  - id: sole
    goal: The parts that have only one supplier
    kind: cypher
    query: |
      MATCH (s:Supplier)-[:SUPPLIES]->(p:Part)
      WHERE COUNT { (:Supplier)-[:SUPPLIES]->(p) } = 1
      RETURN p.id AS part_id, p.name AS part, s.name AS supplier, s.country AS country
    expect: {unique: [part_id], min_rows: 1}
  - id: uses
    goal: The products that depend on each of them, at any depth
    kind: cypher
    query: |
      MATCH (p:Part)-[:USED_IN*1..5]->(product:Product)
      WHERE p.id IN $sole.part_id
      RETURN DISTINCT p.id AS part_id, product.id AS product_id
  - id: revenue
    goal: The value of each product's open orders
    kind: sql
    source: erp
    query: SELECT product_id, SUM(units * unit_price) AS revenue FROM orders WHERE status = 'open' GROUP BY product_id
  - id: cover
    goal: How many days each part's stock lasts
    kind: sql
    source: erp
    query: SELECT part_id, units / daily_use AS days_of_stock FROM stock
    expect: {covers: {part_id: sole.part_id}}
  - id: resupply
    goal: How long an order placed today would take
    kind: tool
    tool: resupply_days
    args: {countries: $sole.country, ordered_on: $as_of}
  - id: policy
    kind: search
    query: safety margin for the stock of single-sourced parts
  - id: margin
    goal: The safety margin in days
    kind: extract
    from: policy
    question: How many days is the safety margin?
    type: integer
  - id: exposure
    goal: Each part's stock against its need, and the open revenue that depends on it
    kind: compute
    query: |
      SELECT part, supplier, days_of_stock, resupply.days + $margin.value AS days_needed,
             (SELECT COALESCE(SUM(revenue), 0) FROM uses JOIN revenue USING (product_id) WHERE uses.part_id = sole.part_id)
               AS revenue_at_risk
      FROM sole JOIN cover USING (part_id) JOIN resupply USING (country)
  - id: choice
    goal: The parts that are short of stock and hold up the most revenue
    kind: decide
    from: exposure
    option: part
    exclude: [{when: days_of_stock >= days_needed, because: its stock lasts long enough}]
    rank: [{by: revenue_at_risk}, {by: days_of_stock, order: asc}]
    take: $n
