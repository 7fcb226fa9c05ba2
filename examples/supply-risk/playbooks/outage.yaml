name: supplier-outage
description: >
  What if a supplier delivers nothing for some days, from today? A product stops when the stock of a part that only this
  supplier delivers runs out, and its open orders that are due from then until deliveries resume are lost.
asks:
  - Which product loses the most revenue if {supplier} stops for {days} days?
params:
  supplier: {type: string, values: Supplier.name}
  days: {type: integer, default: 60}
steps:
  - id: uses
    goal: The parts that only this supplier delivers, and the products that depend on them
    kind: cypher
    query: |
      MATCH (:Supplier {name: $supplier})-[:SUPPLIES]->(p:Part)-[:USED_IN*1..5]->(product:Product)
      WHERE COUNT { (:Supplier)-[:SUPPLIES]->(p) } = 1
      RETURN DISTINCT p.id AS part_id, product.id AS product_id, product.name AS product
  - id: cover
    goal: How many days each part's stock lasts
    kind: sql
    source: erp
    query: SELECT part_id, units / daily_use AS days_of_stock FROM stock
    expect: {covers: {part_id: uses.part_id}}
  - id: due
    goal: The open orders, by the days until they are due
    kind: sql
    source: erp
    query: SELECT order_id, product_id, units * unit_price AS revenue, due - $as_of AS day FROM orders WHERE status = 'open'
  - id: losses
    goal: The day on which each product stops, and the revenue that it loses
    kind: tool
    tool: python
    args:
      uses: $uses
      cover: $cover
      orders: $due
      days: $days
      code: |
        lasts = {row["part_id"]: row["days_of_stock"] for row in cover}
        losses = []
        for product_id, product in sorted({(use["product_id"], use["product"]) for use in uses}):
            stops = min(lasts[use["part_id"]] for use in uses if use["product_id"] == product_id)
            lost = [o["revenue"] for o in orders if o["product_id"] == product_id and stops <= o["day"] < days]
            losses.append({"product": product, "stops_on_day": stops, "revenue_lost": sum(lost)})
        losses or [{"product": None, "stops_on_day": None, "revenue_lost": 0}]
  - id: choice
    goal: The product that loses most
    kind: decide
    from: losses
    option: product
    exclude: [{when: revenue_lost = 0, because: it loses nothing}]
    rank: [{by: revenue_lost}]
    take: 1
