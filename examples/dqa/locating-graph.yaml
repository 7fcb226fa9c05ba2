name: merchant-placement-graph
description: >
  Finds the trade node at which one merchant sends the most extra value to the country's home node. A merchant adds to
  the country's trading power there, and steers it along the best route. Countries with no merchant follow the
  steered flow, so the node's whole outflow takes that route instead of spreading over all.
asks:
  - >
    Assume that you are the ruler of the country named "{country}". You and your competitions are on the system of trade
    in {year}. You have one merchant to work on trade system. Our home node is "{home}". where should I allocate my
    merchant to steer trade to "{home}"? Note that my goal is maximizing my profit on "{home}".
  - Where should {country} place its merchant to steer trade to {home}?
params:
  country: {type: string, values: Country.name}
  home: {type: string, values: Trade_node.name, description: the country's home node}
  year: {type: integer, default: 1445, description: only names the scenario; the database is one year's state}
steps:
  - id: nodes
    goal: Each node's value, and the country's trading power there
    kind: cypher
    query: |
      MATCH (c:Country {name: $country}), (t:Trade_node)
      OPTIONAL MATCH (c)-[n:NodeCountry]->(t)
      RETURN t.name AS trade_node, t.local_value + t.ingoing AS value, t.outgoing AS outgoing,
             t.total_power AS total_power, t.is_inland AS is_inland, c.development AS development,
             coalesce(n.calculated_trading_power, 0.0) AS power
    expect: {unique: [trade_node], min_rows: 1}
  - id: flows
    goal: The routes between nodes
    kind: cypher
    query: MATCH (a:Trade_node)-[r:source]->(b:Trade_node) RETURN a.name AS source, b.name AS dest, r.flow AS flow
    expect: {unique: [source, dest]}
  - id: paths
    goal: Every way home of up to six routes, with the flow on each route and the value of each node on it
    kind: cypher
    query: |
      MATCH p = (t:Trade_node)-[:source*1..6]->(:Trade_node {name: $home})
      RETURN t.name AS trade_node, [r IN relationships(p) | r.flow] AS flows,
             [n IN nodes(p) | n.local_value + n.ingoing] AS node_values
  - id: reach
    goal: How much of a unit of value at each node arrives at home, growing by 5% on each route
    kind: compute
    query: |
      SELECT trade_node,
             SUM(list_product([1.05 * COALESCE(flows[i] / NULLIF(node_values[i], 0), 0) FOR i IN range(1, len(flows) + 1)])) AS share
      FROM paths GROUP BY trade_node
      UNION ALL SELECT $home, 1
  - id: gains
    goal: The extra value that reaches home with the merchant at each upstream node
    kind: compute
    query: |
      WITH routes AS (
        SELECT f.source AS trade_node, MAX(COALESCE(r.share, 0)) AS best, AVG(COALESCE(r.share, 0)) AS usual,
               bool_or(d.is_inland) FILTER (r.share IS NOT NULL) AS leads_inland
        FROM flows f JOIN nodes d ON d.trade_node = f.dest LEFT JOIN reach r ON r.trade_node = f.dest
        GROUP BY f.source
      ), placed AS (
        SELECT *, 1.05 * (power + 2 + IF(is_inland OR leads_inland, GREATEST(development / 3, 50), 0)) AS new_power
        FROM nodes JOIN routes USING (trade_node)
        WHERE trade_node IN (SELECT trade_node FROM reach) AND trade_node <> $home
      )
      SELECT trade_node,
             1.05 * (best * (outgoing * total_power + value * (new_power - power)) / (total_power + new_power - power)
                     - usual * outgoing) AS extra_value_at_home,
             value AS node_value, power, new_power AS power_with_merchant
      FROM placed
      ORDER BY trade_node
  - id: choice
    goal: The node with the largest gain
    kind: decide
    from: gains
    option: trade_node
    rank: [{by: extra_value_at_home, order: desc}]
    take: 1
