name: aml-audit-priority
description: Ranks branches for audit by the rules in policies/audit-policy.md.
asks:
  - Which five branches should we prioritise for the next AML audit?
  - Which branches are at the highest money laundering risk and need an audit?
  - Where should the AML auditors go next?
  - Which bank branches should the internal compliance team audit for suspicious transactions?
  - Which five branches should we prioritise for the next AML audit in the North region?
params:
  n: {type: integer, default: 5, description: how many branches}
  region: {default: all, values: bank.branches.region, description: choose only among this region's branches}
steps:
  - id: branches
    goal: Active accounts in each branch
    kind: sql
    source: bank
    query: |
      SELECT b.branch_id, b.name, COUNT(a.account_id) AS active_accounts
      FROM branches b
      LEFT JOIN accounts a ON a.branch_id = b.branch_id AND a.opened_on < $as_of
        AND (a.closed_on IS NULL OR a.closed_on >= $as_of)
      WHERE b.region = COALESCE(NULLIF($region, 'all'), b.region)
      GROUP BY b.branch_id, b.name
    expect: {unique: [branch_id], min_rows: 1}
  - id: quarters
    goal: The last two full quarters
    kind: compute
    query: |
      SELECT CAST(until - INTERVAL 6 MONTH AS DATE) AS since, until
      FROM (SELECT CAST(date_trunc('quarter', $as_of) AS DATE) AS until)
  - id: alerts
    goal: Suspicious-transaction alerts in those quarters
    kind: sql
    source: bank
    query: |
      SELECT branch_id, COUNT(*) AS alerts
      FROM alerts
      WHERE raised_on >= $quarters.since AND raised_on < $quarters.until
      GROUP BY branch_id
    expect: {min_rows: 1}
  - id: audits
    goal: Each branch's last audit and its severity
    kind: sql
    source: bank
    query: |
      SELECT branch_id, audited_on AS last_audit, severity
      FROM (
        SELECT branch_id, audited_on, severity,
               ROW_NUMBER() OVER (PARTITION BY branch_id ORDER BY audited_on DESC) AS recency
        FROM audits
        WHERE audited_on < $as_of
      )
      WHERE recency = 1
    expect:
      unique: [branch_id]
      covers: {branch_id: branches.branch_id}    # every branch has been audited at some time
  - id: policy
    goal: The audit policy on repeat audits
    kind: search
    source: policies
    query: interval between audits of the same branch
    depth: hybrid
  - id: gap
    goal: Months that must pass between two audits
    kind: extract
    from: policy
    question: How many months must pass between two audits of the same branch?
    type: integer
  - id: candidates
    goal: Alerts per 1,000 active accounts, beside the last audit
    kind: compute
    query: |
      SELECT b.name AS branch,
             1000 * COALESCE(n.alerts, 0) / NULLIF(b.active_accounts, 0) AS alerts_per_1000_accounts,
             u.last_audit, u.severity, COALESCE(n.alerts, 0) AS alerts, b.active_accounts, b.branch_id
      FROM branches b
      LEFT JOIN alerts n USING (branch_id)
      LEFT JOIN audits u USING (branch_id)
      ORDER BY b.branch_id
    expect: {unique: [branch_id]}
  - id: choice
    goal: The highest alert rates among branches not audited lately
    kind: decide
    from: candidates
    option: branch
    exclude:
      - when: last_audit >= $as_of - to_months($gap.value)
        because: audited too recently
    rank: [{by: alerts_per_1000_accounts, order: desc}]
    take: $n
