name: building-to-expand
description: >
  Finds the building whose extra levels lower the price of a good the most. The price is
  base_price * (1 + 0.75 * (demand - supply) / max(demand, supply)), so it falls as supply grows. More levels raise a
  building's capacity, but also its demand for inputs, which are shared out in proportion to demand.
asks:
  - Which building id should we increase a level by {levels} to maximally decrease the market price of {goods}?
  - Which building should we expand to lower the price of {goods} the most?
params:
  goods: {type: string, values: goods.goods_name, description: the good whose price should fall}
  levels: {type: integer, default: 5, description: levels to add}
steps:
  - id: market
    goal: Demand and supply of every good
    kind: sql
    query: |
      SELECT g.code, g.goods_name, g.base_price,
             g.pop_demand + COALESCE((SELECT SUM(max_demand) FROM demand d WHERE d.goods_id = g.code), 0) AS demand,
             COALESCE((SELECT SUM(current_output) FROM supply s WHERE s.goods_id = g.code), 0) AS supply
      FROM goods g
    expect: {unique: [code]}
  - id: producers
    goal: The buildings that supply the good, and the factor by which the extra levels grow them
    kind: sql
    query: |
      SELECT b.id AS building_id, b.name, b.level, s.goods_id, s.max_supply, s.current_output,
             (b.level + $levels) / NULLIF(b.level, 0) AS growth
      FROM supply s JOIN building b ON b.id = s.building_id JOIN goods g ON g.code = s.goods_id
      WHERE g.goods_name = $goods
    expect: {unique: [building_id], min_rows: 1}
  - id: inputs
    goal: What those buildings consume
    kind: sql
    query: SELECT building_id, goods_id, max_demand FROM demand WHERE building_id IN ($producers.building_id)
  - id: output
    goal: Each producer's output once expanded, limited by its share of its inputs
    kind: compute
    query: |
      SELECT p.building_id,
             p.max_supply * p.growth * COALESCE(
               AVG(CASE WHEN i.max_demand > 0 THEN LEAST(1, m.supply / (m.demand + i.max_demand * (p.growth - 1))) END), 1
             ) - p.current_output AS extra_supply,
             COALESCE(SUM(i.max_demand) FILTER (i.goods_id = p.goods_id), 0) * (p.growth - 1) AS extra_demand
      FROM producers p LEFT JOIN inputs i USING (building_id) LEFT JOIN market m ON m.code = i.goods_id
      GROUP BY p.building_id, p.max_supply, p.growth, p.current_output
  - id: prices
    goal: The good's price after each expansion
    kind: compute
    query: |
      SELECT building_id, name, level, extra_supply,
             base_price * (1 + 0.75 * (demand - supply) / GREATEST(demand, supply)) AS new_price
      FROM (
        SELECT p.building_id, p.name, p.level, o.extra_supply, m.base_price,
               m.demand + o.extra_demand AS demand, m.supply + o.extra_supply AS supply
        FROM producers p JOIN output o USING (building_id) JOIN market m ON m.code = p.goods_id
      )
      ORDER BY building_id
  - id: choice
    goal: The expansion that gives the lowest price
    kind: decide
    from: prices
    option: building_id
    rank: [{by: new_price, order: asc}, {by: extra_supply, order: desc}]
    take: 1
