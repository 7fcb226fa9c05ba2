name: merchant-placement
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
  country: {type: string, values: country.country_name}
  home: {type: string, values: trade_node.trade_node, description: the country's home node}
  year: {type: integer, default: 1445, description: only names the scenario; the database is one year's state}
steps:
  - id: nodes
    goal: Each node's value, and the country's trading power there
    kind: sql
    query: |
      SELECT t.trade_node, t.local_value + t.ingoing AS value, t.outgoing, t.total_power, t.is_inland, c.development,
             COALESCE(n.calculated_trading_power, 0) AS power
      FROM trade_node t
      JOIN country c ON c.country_name = $country
      LEFT JOIN node_country n ON n.trade_node = t.trade_node AND n.country_name = c.country_name
    expect: {unique: [trade_node], min_rows: 1}
  - id: flows
    goal: The routes between nodes
    kind: sql
    query: SELECT source, dest, flow FROM flow
    expect: {unique: [source, dest]}
  - id: reach
    goal: How much of a unit of value at each node arrives at home, growing by 5% on each route
    kind: compute
    query: |
      WITH RECURSIVE paths(trade_node, share, hops) AS (
        SELECT CAST($home AS VARCHAR), CAST(1 AS DOUBLE), 0
        UNION ALL
        SELECT f.source, p.share * 1.05 * COALESCE(f.flow / NULLIF(n.value, 0), 0), p.hops + 1
        FROM paths p JOIN flows f ON f.dest = p.trade_node JOIN nodes n ON n.trade_node = f.source
        WHERE p.hops < 6
      )
      SELECT trade_node, SUM(share) AS share FROM paths GROUP BY trade_node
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
