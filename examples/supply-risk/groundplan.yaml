# A made-up maker of electric bicycles. In this folder:
#   groundplan ask "Which part should we find a second supplier for first?"
#   groundplan ask "Which product loses the most revenue if Kestrel Cells stops for 60 days?"
as_of: 2026-01-15
playbooks: playbooks/
sources:
  erp: erp.sql
  network:
    url: network.cypher
    business_rules:
      - A product depends on every part that is used in it, directly or through other parts.
  policies: policies/
tools:
  resupply_days: {function: "purchasing.py:resupply_days"}
  hold_supplier: {function: "purchasing.py:hold_supplier", side_effects: true}
  python:
