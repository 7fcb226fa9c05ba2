# groundplan run examples/chinook/campaign.yaml chinook.sqlite examples/chinook/targets.csv
# chinook.sqlite is the Chinook sample database. The targets are made up.
question: In which three countries should we run the next sales campaign?
params:
  n: 3
  quiet_days: {type: integer, default: 365, description: days without a sale that make a market dormant}
steps:
  - id: targets
    goal: Each country's revenue target and the cost of a campaign there
    kind: sql
    source: files
    query: SELECT Country AS country, "Revenue target" AS target, "Campaign cost" AS cost FROM targets
    expect: {unique: [country], between: {cost: [1, null]}}
  - id: sales
    goal: Revenue so far in those countries
    kind: sql
    source: chinook
    query: |
      SELECT BillingCountry AS country, ROUND(SUM(Total), 2) AS revenue, MAX(date(InvoiceDate)) AS last_sale
      FROM Invoice
      WHERE BillingCountry IN ($targets.country) AND InvoiceDate < $as_of
      GROUP BY BillingCountry
    expect:
      covers: {country: targets.country}
  - id: genres
    goal: The best-selling genre in each country
    kind: sql
    source: chinook
    query: |
      SELECT country, genre FROM (
        SELECT i.BillingCountry AS country, g.Name AS genre,
               ROW_NUMBER() OVER (PARTITION BY i.BillingCountry ORDER BY SUM(l.Quantity) DESC, g.Name) AS place
        FROM Invoice i JOIN InvoiceLine l USING (InvoiceId) JOIN Track USING (TrackId) JOIN Genre g USING (GenreId)
        WHERE i.InvoiceDate < $as_of
        GROUP BY i.BillingCountry, g.Name
      ) WHERE place = 1
  - id: gaps
    goal: The shortfall for each unit of campaign cost
    kind: compute
    query: |
      SELECT country, (target - revenue) / cost AS shortfall_per_cost, target - revenue AS shortfall, last_sale, genre
      FROM targets JOIN sales USING (country) LEFT JOIN genres USING (country)
      ORDER BY country
  - id: choice
    kind: decide
    from: gaps
    option: country
    exclude:
      - {when: shortfall <= 0, because: already on target}
      - {when: last_sale < (SELECT MAX(last_sale) FROM gaps) - to_days($quiet_days), because: dormant}
    rank: [{by: shortfall_per_cost, order: desc}]
    take: $n
