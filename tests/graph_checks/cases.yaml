# Queries on firm.cypher, under the check that they are about.
# One that `says` something must warn so; with `gives`, it is repaired to that. One that `notes` must not warn. Any other is clean.
missing_literal:
  - {query: "MATCH (d:Depot {region: 'north'}) RETURN count(*)", says: "No Depot node has region 'north', but it has 'North'", gives: [[2]]}
  - {query: "MATCH (d:Depot) WHERE d.name IN ['Aston', 'DEAL'] RETURN sum(d.budget)", says: "gives 100; with 'Deal', 120", gives: [[120]]}
  - {query: "MATCH (d:Depot) WHERE toLower(d.name) = 'Aston' RETURN d.budget", says: "'Aston'", gives: [[100]]}
  - {query: "MATCH (:Van)-[:BASED_AT]->(d) WHERE 'aston' = d.name RETURN count(*)", says: No Depot node, gives: [[3]]}
  - {query: "MATCH (p:Person) WHERE EXISTS { (p)-[:WORKS_AT]->(:Depot {name: 'deal'}) } RETURN p.name", says: "'Deal'", gives: [[Ed]]}
  - {query: "MATCH (v:Visit) WHERE v.kind = 'Emergency' RETURN count(*)", says: "but it has 'EMERG' (20 rows)"}
  - {query: "MATCH (v:Visit {country: 'UK'}) RETURN count(*)", says: "Its values are 'FR' and 'GB'"}
  - {query: "MATCH (d:Depot) WHERE d.name STARTS WITH 'ast' RETURN count(*)", says: "a name that starts with 'ast'"}
  - {query: "MATCH (d:Depot {region: $region}) RETURN count(*)", params: {region: NORTH}, says: "with 'North', 2"}
  - {query: "MATCH (t:Ticket {title: 'TICKET 2099'}) RETURN count(*)", says: "but it has 'Ticket 2099'", gives: [[1]]}
  - {query: "MATCH (t:Ticket {title: 'Ticket 2099'}) RETURN count(*)"}
  - {query: "MATCH (v:Visit {side: 'East'}) RETURN count(*)", notes: "No Visit node has side 'East'."}
  - {query: "MATCH (d:Depot {region: 'North', name: 'Deal'}) RETURN count(*)"}
  - {query: "MATCH (d:Depot) WHERE toLower(d.name) = 'aston' OR d.name CONTAINS 'rig' RETURN count(*)"}
  - {query: "MATCH (d:Depot) WHERE d.region IN ['North', 'north'] RETURN count(*)"}
  - {query: "MATCH (n:Depot|Person {name: 'Ann'}) RETURN count(*)"}
mixed_spelling:
  - {query: "MATCH (v:Van) RETURN v.fuel, sum(v.load)", says: "'Diesel' (3 rows) and 'diesel ' (1 row)", gives: [[Diesel, 68], [Electric, 51]]}
  - {query: "MATCH (v:Van {fuel: 'Diesel'}) RETURN count(*)", says: "gives 3; with one spelling, 4", gives: [[4]]}
  - {query: "MATCH (:Van {fuel: 'Diesel'})-[:BASED_AT]->(:Depot {name: 'Aston'}) RETURN count(*)", says: Van.fuel, gives: [[3]]}
  - {query: "MATCH (v:Van) WITH v.fuel AS fuel RETURN count(DISTINCT fuel)", says: Van.fuel, gives: [[2]]}
  - {query: "MATCH (v:Van) RETURN DISTINCT v.fuel", goal: How fuels are spelt, says: Van.fuel}
  - {query: "MATCH (v:Van {fuel: 'Electric'}) RETURN count(*)"}
  - {query: "MATCH (v:Van) RETURN toLower(trim(v.fuel)) AS fuel, count(*)"}
  - {query: "MATCH (v:Van) WHERE v.fuel IN ['Diesel', 'diesel '] RETURN count(*)"}
  - {query: "MATCH (v:Van) RETURN v.plate, v.fuel"}
null_logic:
  - {query: "MATCH (d:Depot) WHERE d.tier <> 'gold' RETURN count(*)", says: "no tier (1 of the 4 Depot nodes). As written, step q gives 1; with them, 2"}
  - {query: "MATCH (d:Depot) WHERE NOT d.tier IN ['gold'] RETURN count(*)", says: "with them, 2"}
  - {query: "MATCH (d:Depot) WHERE NOT (d.tier = 'gold' OR d.bays > 5) RETURN count(*)", says: "with them, 2"}
  - {query: "MATCH (d:Depot) WHERE d.tier = null RETURN d.name", says: is never true, gives: [[Corby]]}
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.rating DESC LIMIT 1", says: "gives Deal; with them last, Brigg"}
  - {query: "MATCH (d:Depot) WITH d, d.rating AS r ORDER BY r DESC LIMIT 1 RETURN d", says: "gives Deal; with them last, Brigg"}
  - {query: "MATCH (v:Van) RETURN sum(v.load - v.rebate)", says: "gives 92; with 0 for them, 112"}
  - {query: "MATCH (d:Depot) WHERE d.tier <> 'gold' AND d.region = 'North' RETURN count(*)"}
  - {query: "MATCH (d:Depot) WHERE d.tier IS NOT NULL AND d.tier <> 'gold' RETURN count(*)"}
  - {query: "MATCH (d:Depot) WHERE d.region <> 'North' RETURN count(*)"}
  - {query: "MATCH (d:Depot) RETURN d.name, d.tier <> 'gold' AS plain"}
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.rating LIMIT 1"}
  - {query: "MATCH (d:Depot) WHERE d.rating > 0 RETURN d.name ORDER BY d.rating DESC LIMIT 1"}
integer_division:
  - {query: "MATCH (d:Depot) RETURN sum(d.budget) / sum(d.bays)", says: "gives 12; with the fraction, 12.5", gives: [[12.5]]}
  - {query: "MATCH (d:Depot {name: 'Brigg'}) RETURN toFloat(d.budget / d.bays) AS each", says: drops the fraction, gives: [[12.5]]}
  - {query: "MATCH (d:Depot {name: 'Brigg'}) RETURN (d.budget + 3) / d.bays * 100 AS pct", says: drops the fraction, gives: [[1325]]}
  - {query: "MATCH (d:Depot) RETURN d.name, d.budget / d.bays AS each", says: drops the fraction}
  - {query: "MATCH (d:Depot) RETURN sum(d.budget) / count(*)"}
  - {query: "MATCH (d:Depot) RETURN d.name, 1.0 * d.budget / d.bays, toInteger(d.budget / 7)"}
  - {query: "MATCH (d:Depot) RETURN d.budget / 40 * 40 AS band, count(*)"}
  - {query: "MATCH (d:Depot) RETURN d.budget / 7 AS weeks, d.budget % 7 AS days"}
text_typed:
  - {query: "MATCH (d:Depot) RETURN max(d.stock)", says: "gives n/a; as numbers, 1200", gives: [[1200]]}
  - {query: "MATCH (d:Depot) RETURN d.name, d.stock AS stock ORDER BY stock DESC LIMIT 1", says: "and also 'n/a' (1 row)", gives: [[Corby, "1,200"]]}
  - {query: "MATCH (d:Depot) WHERE d.stock > '50' RETURN d.name", says: holds numbers as text, gives: [[Brigg], [Corby]]}
  - {query: "MATCH (d:Depot) WHERE d.stock > $least RETURN d.name", params: {least: 50}, says: holds numbers as text, gives: [[Brigg], [Corby]]}
  - {query: "MATCH (d:Depot) RETURN sum(toFloat(d.stock))", says: "gives 133; as numbers, 1333", gives: [[1333]]}
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.zip LIMIT 1"}
  - {query: "MATCH (d:Depot) WHERE d.stock = '9' RETURN d.name, d.stock"}
  - {query: "MATCH (d:Depot {open: 'False'}) RETURN count(*)"}
  - {query: "MATCH (d:Depot) WHERE d.since < $as_of AND d.built > '2010-01-01' RETURN count(*)"}
  - {query: "MATCH (d:Depot) WHERE d.since > '2023-01-01' RETURN count(*)"}
sentinel:
  - {query: "MATCH (v:Van) RETURN avg(v.km)", says: "gives 2994; without them, 192"}
  - {query: "MATCH (v:Van) WHERE v.colour = 'Red' AND v.load > 5 RETURN v.plate ORDER BY v.km DESC LIMIT 1", says: "gives V5; without them, V6"}
  - {query: "MATCH (v:Van) WHERE v.km > 200 RETURN count(*)", says: "gives 4; without them, 2"}
  - {query: "MATCH (l:Lease) WHERE l.deleted_at IS NULL RETURN min(l.began)", says: "gives 1900-01-01; without them, 2020-08-20"}
  - {query: "MATCH (l:Lease) WHERE l.deleted_at IS NULL AND l.until > $as_of RETURN count(*)"}
  - {query: "MATCH (v:Van) WHERE v.km > 9000 RETURN count(*)"}
  - {query: "MATCH (v:Van) WHERE v.km <> 9999 RETURN avg(v.km)"}
  - {query: "MATCH (v:Van {colour: 'White'}) RETURN avg(v.km)"}
  - {query: "MATCH (v:Van) RETURN v.plate, v.km"}
fan_out:
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(:Van) RETURN sum(d.budget)", says: "takes 3 rows 6 times. That gives 430, where each row once gives 180"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(:Van) RETURN avg(d.budget)", says: "each row once gives 60"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(:Van) RETURN count(d)", says: repeats rows of Depot}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(:Van) RETURN count(*) AS depots", says: repeats rows of Depot}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(:Van) WITH d.budget AS b WITH b AS c RETURN sum(c)", says: "each row once gives 180"}
  - query: "MATCH (d:Depot) OPTIONAL MATCH (d)<-[:BASED_AT]-(v) OPTIONAL MATCH (d)<-[:WORKS_AT]-(p) RETURN d.name, count(v) AS fleet"
    says: "takes 3 rows 6 times"
  - query: "MATCH (d:Depot)<-[:WORKS_AT]-(p) WITH d, count(p) AS staff MATCH (d)<-[:BASED_AT]-() RETURN sum(staff)"
    says: repeats rows of an earlier WITH
  - {query: "MATCH (:Depot {name: 'Aston'})-[:ROAD*1..3]->(d) RETURN sum(d.budget)", says: "gives 120, where each row once gives 100"}
  - {query: "MATCH ()-[r:ROAD]-() RETURN sum(r.miles)", says: "gives 52, where each row once gives 26"}
  - {query: "MATCH (d:Depot)<-[:WORKS_AT]-() RETURN d.name, sum(d.budget) ORDER BY sum(d.budget) DESC LIMIT 1", says: "gives 200, where each row once gives 100"}
  - {query: "MATCH (d:Depot)<-[:WORKS_AT]-() WITH d, sum(d.budget) AS b WHERE b > 150 RETURN d.name", says: repeats rows of Depot}
  - {query: "MATCH (d:Depot)<-[:WORKS_AT]-() RETURN d.name, sum(d.budget) AS b ORDER BY b, d.name LIMIT 1"}
  - {query: "MATCH (d:Depot)<-[:WORKS_AT]-() WITH d, sum(d.budget) AS b ORDER BY b DESC, d.bays LIMIT 1 RETURN d.name"}
  - {query: "MATCH (:Person {name: 'Cy'})-[:BOUGHT]->(:Product)<-[:BOUGHT]-(o) RETURN o.name, count(o)"}
  - {query: "MATCH (:Person)-[:BOUGHT]->(p:Product {name: 'Ink'}) RETURN sum(p.price)", notes: The repeat looks intended}
  - {query: "MATCH (:Person)-[:BOUGHT]->(p:Product {name: 'Ink'}) RETURN count(p) AS purchases", notes: The repeat looks intended}
  - {query: "MATCH (:Person)-[b:BOUGHT]->(p:Product {name: 'Ink'}) RETURN sum(b.units * p.price)"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(:Van) WITH DISTINCT d RETURN sum(d.budget)"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(v:Van) RETURN count(DISTINCT d), count(*), count(v), max(d.budget)"}
  - {query: "MATCH (d:Depot {name: 'Corby'})<-[:BASED_AT]-(:Van) RETURN sum(d.budget)"}
  - {query: "MATCH (d:Depot)<-[:WORKS_AT]-(p) RETURN d.name, avg(d.budget), count(d), sum(p.pay)"}
dropped_rows:
  - query: "MATCH (d:Depot)<-[:BASED_AT]-(v:Van) RETURN d.name, count(v) AS vans ORDER BY vans LIMIT 1"
    says: "drops 1 of the 4 Depot nodes, for want of any BASED_AT. As written, step q gives (Corby, 1); with them, (Deal, 0)"
  - {query: "MATCH (:Van)-[:BASED_AT]->(d:Depot) RETURN d.name, count(*)", notes: "among them (Deal, 0)"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(v) WITH d, count(v) AS n RETURN avg(n)", says: "gives 2; with them, 1.5"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(v) WHERE v.load > 7 WITH d, count(v) AS n WHERE n < 2 RETURN d.name", says: "drops 2 of the 4"}
  - {query: "MATCH (d:Depot {region: 'North'})<-[:BASED_AT]-(v) RETURN d.name, count(v)"}
  - {query: "MATCH (v:Van)-[:BASED_AT]->(d:Depot) WITH d.region AS region, sum(v.load) AS kg RETURN region, kg", says: "drops 1 of the 7 Van nodes"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(v:Van {colour: 'Red'}) RETURN d.name, count(v)", notes: for want of such a BASED_AT}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(v:Van) RETURN d.name, count(v) AS vans ORDER BY vans DESC LIMIT 1"}
  - {query: "MATCH (d:Depot) OPTIONAL MATCH (d)<-[:BASED_AT]-(v:Van) RETURN d.name, count(v) AS vans ORDER BY vans LIMIT 1"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(v) WITH d, count(v) AS n WHERE n > 1 RETURN d.name"}
  - {query: "MATCH (:Depot {name: 'Aston'})-[:ROAD]->(d)<-[:BASED_AT]-(v) RETURN d.name, count(v)"}
  - {query: "MATCH (:Depot {name: 'Aston'})-[r:ROAD]->(d) RETURN d.name, sum(r.miles) AS miles ORDER BY miles LIMIT 1"}
  - {query: "MATCH (d:Depot)<-[:BASED_AT]-(v:Van) RETURN d.name, v.plate"}
tie_at_cutoff:
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.bays DESC, d.name LIMIT 2", says: "2 rows tie at the cut-off, with bays 4, and only 1 of them made it. Among them: Brigg and Corby"}
  - query: "MATCH (d:Depot)<-[:WORKS_AT]-(p) WITH d, count(p) AS staff ORDER BY staff DESC LIMIT $n RETURN d.name"
    params: {n: 2}
    says: 3 rows tie at the cut-off, with staff 1
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.bays DESC SKIP 2 LIMIT 5", says: 2 rows tie}
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.bays DESC, d.name LIMIT 2", goal: "The largest, with ties broken by name", notes: 2 rows tie}
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.bays DESC LIMIT 3"}
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.bays DESC, d.budget LIMIT 2"}
  - {query: "MATCH (d:Depot) RETURN d.bays ORDER BY d.bays DESC LIMIT 2"}
  - {query: "MATCH (d:Depot) RETURN d.name ORDER BY d.region LIMIT 1"}
soft_delete:
  - {query: "MATCH (r:Review) RETURN avg(r.stars)", says: "is_deleted is yes (1 of the 3). As written, step q gives 3.333; without them, 4.5"}
  - {query: "MATCH (:Review)-[:ABOUT]->(p:Product {name: 'Pen'}) RETURN count(*)", says: "gives 2; without them, 1"}
  - {query: "MATCH (l:Lease) RETURN sum(l.rent)", says: "deleted_at is set (1 of the 5). As written, step q gives 31; without them, 30"}
  - {query: "MATCH (r:Review) WHERE NOT r.is_deleted RETURN avg(r.stars)"}
  - {query: "MATCH (r:Review {is_deleted: true}) RETURN count(*)"}
  - {query: "MATCH (r:Review) RETURN max(r.stars)"}
duplicate_rows:
  - {query: "MATCH ()-[f:PAID]->() RETURN sum(f.amount), count(f)", says: "gives (200, 6); with each once, (150, 5)"}
  - {query: "MATCH (:Person)-[:PAID]->(d:Depot) RETURN d.name, count(*)", says: PAID has 1 relationship identical to another}
  - {query: "MATCH ()-[b:BOUGHT]->() RETURN sum(b.units)", notes: "gives 12; with each once, 11"}
  - {query: "MATCH ()-[f:PAID]->(:Depot {region: 'North'}) RETURN sum(f.amount)"}
  - {query: "MATCH (p:Person)-[:PAID]->() RETURN count(DISTINCT p)"}
