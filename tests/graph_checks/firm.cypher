// A firm with one of each fault. Deal has no vans, and van V7 no depot.
CREATE (a:Depot {name: 'Aston', region: 'North', budget: 100, bays: 7, tier: 'gold', rating: 4, stock: '9', open: 'True', zip: '0123', since: '2020-03-01', built: date('2001-05-01')}),
  (b:Depot {name: 'Brigg', region: 'North', budget: 50, bays: 4, tier: 'silver', rating: 5, stock: '124', open: 'False', zip: '0099', since: '2023-06-01', built: date('2011-05-01')}),
  (c:Depot {name: 'Corby', region: 'South', budget: 30, bays: 4, rating: 3, stock: '1,200', open: 'True', zip: '4500', since: '2024-01-15', built: date('2021-05-01')}),
  (d:Depot {name: 'Deal', region: 'South', budget: 20, bays: 1, tier: 'gold', stock: 'n/a', open: 'False', zip: '777', since: '2024-02-15', built: date('2022-05-01')}),
  (v1:Van {plate: 'V1', fuel: 'Diesel', load: 10, km: 120, rebate: 1, colour: 'White'}),
  (v2:Van {plate: 'V2', fuel: 'Diesel', load: 20, km: 300, colour: 'White'}),
  (v3:Van {plate: 'V3', fuel: 'diesel ', load: 30, km: 180, rebate: 2, colour: 'White'}),
  (v4:Van {plate: 'V4', fuel: 'Electric', load: 5, km: 9999, rebate: 2, colour: 'Red'}),
  (v5:Van {plate: 'V5', fuel: 'Electric', load: 6, km: 9999, rebate: 2, colour: 'Red'}),
  (v6:Van {plate: 'V6', fuel: 'Diesel', load: 8, km: 210, rebate: 0, colour: 'Red'}),
  (v7:Van {plate: 'V7', fuel: 'Electric', load: 40, km: 150, rebate: 0, colour: 'Blue'}),
  (v1)-[:BASED_AT]->(a), (v2)-[:BASED_AT]->(a), (v3)-[:BASED_AT]->(a),
  (v4)-[:BASED_AT]->(b), (v5)-[:BASED_AT]->(b), (v6)-[:BASED_AT]->(c),
  (p1:Person {name: 'Ann', pay: 10}), (p2:Person {name: 'Bo', pay: 20}), (p3:Person {name: 'Cy', pay: 35}),
  (p4:Person {name: 'Di', pay: 41}), (p5:Person {name: 'Ed', pay: 52}),
  (p1)-[:WORKS_AT]->(a), (p2)-[:WORKS_AT]->(a), (p3)-[:WORKS_AT]->(b), (p4)-[:WORKS_AT]->(c), (p5)-[:WORKS_AT]->(d),
  (a)-[:ROAD {miles: 5}]->(b), (a)-[:ROAD {miles: 6}]->(c), (b)-[:ROAD {miles: 7}]->(d), (c)-[:ROAD {miles: 8}]->(d),
  (pen:Product {name: 'Pen', price: 2}), (ink:Product {name: 'Ink', price: 3}),
  (p1)-[:BOUGHT {units: 1}]->(pen), (p1)-[:BOUGHT {units: 4}]->(pen), (p1)-[:BOUGHT {units: 1}]->(pen),
  (p2)-[:BOUGHT {units: 2}]->(ink), (p3)-[:BOUGHT {units: 2}]->(ink), (p4)-[:BOUGHT {units: 1}]->(pen), (p5)-[:BOUGHT {units: 1}]->(ink),
  (p1)-[:PAID {ref: 'F1', amount: 10}]->(a), (p2)-[:PAID {ref: 'F2', amount: 20}]->(a), (p3)-[:PAID {ref: 'F3', amount: 30}]->(b),
  (p4)-[:PAID {ref: 'F4', amount: 40}]->(c), (p5)-[:PAID {ref: 'F5', amount: 50}]->(d), (p5)-[:PAID {ref: 'F5', amount: 50}]->(d),
  (:Review {stars: 5, is_deleted: false})-[:ABOUT]->(pen), (:Review {stars: 4, is_deleted: false})-[:ABOUT]->(ink),
  (:Review {stars: 1, is_deleted: true})-[:ABOUT]->(pen);
UNWIND range(1, 20) AS n
CREATE (:Visit {serial: n, kind: 'EMERG', country: 'GB', side: 'North'}), (:Visit {serial: n + 20, kind: 'ELECT', country: 'FR', side: 'South'});
UNWIND range(1001, 2100) AS n
CREATE (:Ticket {title: 'Ticket ' + toString(n)});
CREATE (:Lease {rent: 1, began: date('2020-01-10'), until: date('2021-01-10'), deleted_at: '2021-02-01'}),
  (:Lease {rent: 2, began: date('2020-03-05'), until: date('2021-06-10'), deleted_at: ''}),
  (:Lease {rent: 4, began: date('2020-08-20'), until: date('2022-01-10')}),
  (:Lease {rent: 8, began: date('1900-01-01'), until: date('9999-12-31')}),
  (:Lease {rent: 16, began: date('1900-01-01'), until: date('9999-12-31')});
