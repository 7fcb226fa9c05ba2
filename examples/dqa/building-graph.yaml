name: building-to-expand-graph
description: >
  Finds the building whose extra levels lower the price of a good the most. The price is
  base_price * (1 + 0.75 * (demand - supply) / max(demand, supply)), so it falls as supply grows. More levels raise a
  building's capacity, but also its demand for inputs, which are shared out in proportion to demand.
asks:
  - Which building id should we increase a level by {levels} to maximally decrease the market price of {goods}?
  - Which building should we expand to lower the price of {goods} the most?
params:
  goods: {type: string, values: Goods.name, description: the good whose price should fall}
  levels: {type: integer, default: 5, description: levels to add}
steps:
  - id: market
    goal: Demand and supply of every good
    kind: cypher
    query: |
      MATCH (g:Goods)
      OPTIONAL MATCH (g)-[d:Demand]->(:Building)
      WITH g, sum(d.max_demand) AS needed
      OPTIONAL MATCH (:Building)-[s:Supply]->(g)
      RETURN g.code AS code, g.name AS goods_name, g.base_price AS base_price, g.pop_demand + needed AS demand,
             sum(s.current_output) AS supply
    expect: {unique: [code]}
  - id: producers
    goal: The buildings that supply the good, and the factor by which the extra levels grow them
    kind: cypher
    query: |
      MATCH (b:Building)-[s:Supply]->(g:Goods {name: $goods})
      RETURN b.id AS building_id, b.name AS name, b.level AS level, g.code AS goods_id, s.max_supply AS max_supply,
             s.current_output AS current_output,
             CASE WHEN b.level > 0 THEN toFloat(b.level + $levels) / b.level END AS growth
    expect: {unique: [building_id], min_rows: 1}
  - id: inputs
    goal: What those buildings consume
    kind: cypher
    query: |
      MATCH (input:Goods)-[d:Demand]->(b:Building)-[:Supply]->(:Goods {name: $goods})
      RETURN b.id AS building_id, input.code AS goods_id, d.max_demand AS max_demand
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
