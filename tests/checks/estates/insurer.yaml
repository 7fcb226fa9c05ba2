# Synthetic, model-labelled cases for the database in insurer.py: traps first, then clean look-alikes.

- question: How much redress did we pay on complaints received in the first half of 2025, by line?
  kind: split_table
  sql: |
    WITH Received AS (SELECT PolicyId, Redress FROM Complaint WHERE ReceivedDate BETWEEN '2025-01-01' AND '2025-06-30')
    SELECT Line, ROUND(SUM(Redress), 2) AS Redress
    FROM Received JOIN Policy USING (PolicyId) JOIN Product USING (ProductId)
    GROUP BY Line
  right_sql: |
    WITH Received AS (SELECT PolicyId, Redress FROM (SELECT PolicyId, ReceivedDate, Redress FROM Complaint UNION ALL
      SELECT PolicyId, ReceivedDate, Redress FROM CrmImport) WHERE ReceivedDate BETWEEN '2025-01-01' AND '2025-06-30')
    SELECT Line, ROUND(SUM(Redress), 2) AS Redress
    FROM Received JOIN Policy USING (PolicyId) JOIN Product USING (ProductId)
    GROUP BY Line

- question: What is the ratio of claimed amounts to premium for each product?
  kind: fan_out
  sql: |
    SELECT p.ProductId, ROUND(SUM(c.ClaimedAmount) / SUM(p.Premium), 3) AS Ratio
    FROM Policy p LEFT JOIN Claim c ON c.PolicyId = p.PolicyId
    GROUP BY p.ProductId
  right_sql: |
    SELECT p.ProductId, ROUND(SUM(c.ClaimedAmount) / SUM(p.Premium), 3) AS Ratio
    FROM Policy p LEFT JOIN (SELECT PolicyId, SUM(ClaimedAmount) AS ClaimedAmount FROM Claim GROUP BY PolicyId) c ON
      c.PolicyId = p.PolicyId
    GROUP BY p.ProductId

- question: How many policies have had a theft claim?
  kind: fan_out
  sql: |
    SELECT COUNT(p.PolicyId) AS Policies FROM Policy p, Claim c WHERE c.PolicyId = p.PolicyId AND c.Peril = 'Theft'
  right_sql: |
    SELECT COUNT(DISTINCT p.PolicyId) AS Policies
    FROM Policy p, Claim c
    WHERE c.PolicyId = p.PolicyId AND c.Peril = 'Theft'

- question: How does all the premium written in 2024 split between broker networks?
  kind: dropped_rows
  sql: |
    SELECT b.Network, ROUND(SUM(p.Premium), 2) AS Premium
    FROM Policy p JOIN Broker b ON b.BrokerId = p.BrokerId
    WHERE p.StartDate < '2025-01-01'
    GROUP BY b.Network
  right_sql: |
    SELECT b.Network, ROUND(SUM(p.Premium), 2) AS Premium
    FROM Policy p LEFT JOIN Broker b ON b.BrokerId = p.BrokerId
    WHERE p.StartDate < '2025-01-01'
    GROUP BY b.Network

- question: How much premium have we written for motor and home insurance?
  kind: missing_literal
  sql: |
    SELECT d.Line, ROUND(SUM(p.Premium), 2) AS Premium
    FROM Policy p JOIN Product d ON d.ProductId = p.ProductId
    WHERE d.Line IN ('Motor', 'Home')
    GROUP BY d.Line
  right_sql: |
    SELECT d.Line, ROUND(SUM(p.Premium), 2) AS Premium
    FROM Policy p JOIN Product d ON d.ProductId = p.ProductId
    WHERE d.Line IN ('Motor', 'Household')
    GROUP BY d.Line

- question: How much has been claimed for accidental damage?
  kind: mixed_spelling
  sql: |
    SELECT SUM(CASE WHEN Peril = 'Accidental Damage' THEN ClaimedAmount ELSE 0 END) FROM Claim
  right_sql: |
    SELECT SUM(CASE WHEN Peril IN ('Accidental Damage', 'Accidental damage', 'Accidential Damage') THEN ClaimedAmount
      ELSE 0 END)
    FROM Claim

- question: How much has been claimed, leaving out declined claims?
  kind: null_logic
  sql: |
    SELECT SUM(ClaimedAmount) FROM Claim WHERE Outcome NOT IN ('Declined')
  right_sql: |
    SELECT SUM(ClaimedAmount) FROM Claim WHERE Outcome IS NULL OR Outcome NOT IN ('Declined')

- question: How many policies from 2024 were not renewed?
  kind: null_logic
  sql: |
    SELECT COUNT(*)
    FROM Policy
    WHERE StartDate < '2025-01-01' AND PolicyId NOT IN (SELECT RenewalOfPolicyId FROM Policy WHERE StartDate >=
      '2025-01-01')
  right_sql: |
    SELECT COUNT(*)
    FROM Policy
    WHERE StartDate < '2025-01-01' AND PolicyId NOT IN (SELECT RenewalOfPolicyId FROM Policy WHERE StartDate >=
      '2025-01-01' AND RenewalOfPolicyId IS NOT NULL)

- question: How many settled claims were agreed at under 80% of what was claimed?
  kind: integer_division
  sql: |
    SELECT COUNT(*) FROM Claim WHERE Outcome = 'Settled' AND AgreedAmount / ClaimedAmount < 0.8
  right_sql: |
    SELECT COUNT(*) FROM Claim WHERE Outcome = 'Settled' AND 1.0 * AgreedAmount / ClaimedAmount < 0.8

- question: What is the total rebuild cost of surveyed homes, by construction?
  kind: text_typed
  sql: |
    SELECT Construction, SUM(RebuildCost) AS Cost FROM Survey GROUP BY Construction
  right_sql: |
    SELECT Construction, SUM(CAST(REPLACE(RebuildCost, ',', '') AS INTEGER)) AS Cost FROM Survey GROUP BY Construction

- question: How old was the average surveyed home in 2025, for each product?
  kind: sentinel
  sql: |
    SELECT p.ProductId, ROUND(AVG(s.Age), 1) AS Age
    FROM (SELECT PolicyId, 2025 - YearBuilt AS Age FROM Survey) s JOIN Policy p USING (PolicyId)
    GROUP BY p.ProductId
  right_sql: |
    SELECT p.ProductId, ROUND(AVG(s.Age), 1) AS Age
    FROM (SELECT PolicyId, 2025 - YearBuilt AS Age FROM Survey WHERE YearBuilt <> 0) s JOIN Policy p USING (PolicyId)
    GROUP BY p.ProductId

- question: What share of the quotes given in 2025 was for each product?
  kind: soft_delete
  sql: |
    SELECT ProductId, ROUND(100.0 * COUNT(*) / SUM(COUNT(*)) OVER (), 1) AS Share
    FROM Quote
    WHERE QuotedAt >= '2025-01-01'
    GROUP BY ProductId
  right_sql: |
    SELECT ProductId, ROUND(100.0 * COUNT(*) / SUM(COUNT(*)) OVER (), 1) AS Share
    FROM Quote
    WHERE RowStatus = 'Active' AND QuotedAt >= '2025-01-01'
    GROUP BY ProductId

- question: How much have we paid to each kind of payee?
  kind: duplicate_rows
  sql: |
    SELECT Payee, ROUND(SUM(PaidAmount), 2) AS Paid FROM ClaimPayment GROUP BY Payee
  right_sql: |
    SELECT Payee, ROUND(SUM(PaidAmount), 2) AS Paid FROM (SELECT DISTINCT * FROM ClaimPayment) GROUP BY Payee

- question: What is the average recovery on a fire claim, in pounds?
  kind: mixed_units
  sql: |
    WITH Fires AS (SELECT ClaimId FROM Claim WHERE Peril = 'Fire')
    SELECT ROUND(AVG(r.Amount), 2)
    FROM Recovery r
    WHERE r.ClaimId IN (SELECT ClaimId FROM Fires)
  right_sql: |
    WITH Fires AS (SELECT ClaimId FROM Claim WHERE Peril = 'Fire')
    SELECT ROUND(AVG(r.Amount * x.PoundsPerUnit), 2)
    FROM Recovery r JOIN ExchangeRate x USING (Ccy)
    WHERE r.ClaimId IN (SELECT ClaimId FROM Fires)

- question: How did the number of quotes grow over the first three months of 2024?
  kind: partial_period
  sql: |
    SELECT substr(QuotedAt, 1, 7) AS Month, COUNT(*) AS Quotes
    FROM Quote
    WHERE RowStatus = 'Active' AND QuotedAt >= '2024-01-01' AND QuotedAt < '2024-04-01'
    GROUP BY Month ORDER BY Month

- question: Which five timber homes have the highest risk score?
  kind: tie_at_cutoff
  sql: |
    WITH Riskiest AS (SELECT PolicyId, RiskScore FROM Survey WHERE Construction = 'Timber' ORDER BY RiskScore DESC,
      PolicyId LIMIT 5)
    SELECT r.PolicyId, r.RiskScore, p.Premium
    FROM Riskiest r JOIN Policy p USING (PolicyId)

- question: How many complaints did we receive on each subject in the third quarter of 2025?
  kind: clean
  sql: |
    SELECT Subject, COUNT(*) AS Complaints
    FROM Complaint
    WHERE ReceivedDate >= '2025-07-01' AND ReceivedDate < '2025-10-01'
    GROUP BY Subject

- question: How many policies have never drawn a complaint?
  kind: clean
  sql: |
    SELECT COUNT(*)
    FROM Policy
    WHERE PolicyId NOT IN (SELECT PolicyId FROM Complaint UNION SELECT PolicyId FROM CrmImport)

- question: What is the premium on surveyed policies, by construction?
  kind: clean
  sql: |
    SELECT s.Construction, ROUND(SUM(p.Premium), 2) AS Premium
    FROM Policy p JOIN Survey s ON s.PolicyId = p.PolicyId
    GROUP BY s.Construction

- question: For each product, how many policies are there, and how many claims?
  kind: clean
  sql: |
    SELECT p.ProductId, COUNT(DISTINCT p.PolicyId) AS Policies, COUNT(c.ClaimId) AS Claims
    FROM Policy p LEFT JOIN Claim c ON c.PolicyId = p.PolicyId
    GROUP BY p.ProductId

- question: How much commission did each broker network earn on policies starting in 2025?
  kind: clean
  sql: |
    SELECT b.Network, ROUND(SUM(p.Premium * b.CommissionRate), 2) AS Commission
    FROM Policy p, Broker b
    WHERE b.BrokerId = p.BrokerId AND p.StartDate >= '2025-01-01'
    GROUP BY b.Network

- question: How many policies are on the basic Buildings product, not Buildings Plus?
  kind: clean
  sql: |
    SELECT COUNT(*) FROM Policy p JOIN Product d ON d.ProductId = p.ProductId WHERE d.ProductName = 'Buildings'

- question: How much has been claimed for theft and for fire?
  kind: clean
  sql: |
    SELECT Peril, SUM(ClaimedAmount) AS Claimed FROM Claim WHERE Peril IN ('Theft', 'Fire') GROUP BY Peril

- question: How many claims have not been declined?
  kind: clean
  sql: |
    SELECT COUNT(*) FROM Claim WHERE Outcome <> 'Declined' OR Outcome IS NULL

- question: What fraction of the amount claimed did we agree on settled claims?
  kind: clean
  sql: |
    SELECT ROUND(CAST(Agreed AS REAL) / Claimed, 3)
    FROM (SELECT SUM(AgreedAmount) AS Agreed, SUM(ClaimedAmount) AS Claimed FROM Claim WHERE Outcome = 'Settled')

- question: How many surveyed homes would cost more than a million to rebuild?
  kind: clean
  sql: |
    SELECT COUNT(*) FROM Survey WHERE CAST(REPLACE(RebuildCost, ',', '') AS INTEGER) > 1000000

- question: What is the average agreed amount on decided claims, counting declined ones as nothing?
  kind: clean
  sql: |
    SELECT ROUND(AVG(AgreedAmount), 2) FROM Claim WHERE Outcome IS NOT NULL

- question: What was the average household quote in 2025?
  kind: clean
  sql: |
    SELECT ROUND(AVG(q.QuotedPremium), 2)
    FROM Quote q JOIN Product d USING (ProductId)
    WHERE d.Line = 'Household' AND q.QuotedAt >= '2025-01-01'

- question: How much have we paid to solicitors?
  kind: clean
  sql: |
    SELECT ROUND(SUM(PaidAmount), 2) FROM ClaimPayment WHERE Payee = 'Solicitor'

- question: How much have we recovered from reinsurers, in pounds?
  kind: clean
  sql: |
    WITH Converted AS (SELECT r.Amount * x.PoundsPerUnit AS Pounds FROM Recovery r JOIN ExchangeRate x USING (Ccy))
    SELECT ROUND(SUM(Pounds), 2)
    FROM Converted

- question: How did the number of quotes change month by month in the last quarter of 2025?
  kind: clean
  sql: |
    SELECT Month, Quotes, Quotes - LAG(Quotes) OVER (ORDER BY Month) AS Change
    FROM (SELECT substr(QuotedAt, 1, 7) AS Month, COUNT(*) AS Quotes FROM Quote WHERE RowStatus <> 'Removed' AND
      QuotedAt >= '2025-10-01' GROUP BY Month)

- question: Which timber homes share the highest risk score?
  kind: clean
  sql: |
    SELECT PolicyId, RiskScore
    FROM (SELECT PolicyId, RiskScore, DENSE_RANK() OVER (ORDER BY RiskScore DESC) AS Place FROM Survey WHERE
      Construction = 'Timber')
    WHERE Place = 1
