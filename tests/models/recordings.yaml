# Recordings: unedited replies about the demo's data, from a frontier model answering through a local endpoint, blind to
# the gold answers. They are replayed in order, whatever the prompts now say, so they test the engine and not the prompts.
audit:
  question: Which five branches should we prioritise for the next AML audit?
  playbook: false
  exchanges:
  - purpose: plan
    reply: |-
      {"reading":"The five branches with the most alerts in the last two full calendar quarters per 1,000 accounts active today, leaving out those audited less than six months ago (current or archived audits). Counting accounts active at any time in those quarters is tested as a second reading.","params":{"n":5,"gap_months":6},"steps":[
      {"id":"period","goal":"The last two full quarters","kind":"compute","query":"SELECT CAST(date_trunc('quarter', $as_of) - INTERVAL 6 MONTH AS DATE) AS start_day, CAST(date_trunc('quarter', $as_of) AS DATE) AS end_day"},
      {"id":"active","goal":"Active accounts of each branch","kind":"sql","source":"bank","query":"SELECT b.branch_id, b.name, COUNT(CASE WHEN a.opened_on <= $as_of AND (a.closed_on IS NULL OR a.closed_on > $as_of) THEN 1 END) AS active_accounts, COUNT(CASE WHEN a.opened_on < $period.end_day AND (a.closed_on IS NULL OR a.closed_on > $period.start_day) THEN 1 END) AS period_accounts FROM branches b LEFT JOIN accounts a ON a.branch_id = b.branch_id GROUP BY 1, 2","expect":{"min_rows":1,"unique":["branch_id"]}},
      {"id":"raised","goal":"Alerts of each branch in those quarters","kind":"sql","source":"bank","query":"SELECT branch_id, COUNT(*) AS alerts FROM alerts WHERE raised_on >= $period.start_day AND raised_on < $period.end_day GROUP BY 1","expect":{"min_rows":1}},
      {"id":"history","goal":"Each branch's last audit, current or archived","kind":"sql","source":"bank","query":"SELECT branch_id, MAX(audited_on) AS last_audit FROM (SELECT branch_id, audited_on FROM audits UNION ALL SELECT branch_id, audited_on FROM audits_archive) WHERE audited_on <= $as_of GROUP BY 1","expect":{"covers":{"branch_id":"active.branch_id"}}},
      {"id":"rates","goal":"Alerts per 1,000 active accounts","kind":"compute","query":"SELECT name, 1000 * COALESCE(alerts, 0) / NULLIF(active_accounts, 0) AS alert_rate, COALESCE(alerts, 0) AS alerts, active_accounts, last_audit, 1000 * COALESCE(alerts, 0) / NULLIF(period_accounts, 0) AS rate_on_period_accounts FROM active LEFT JOIN raised USING (branch_id) LEFT JOIN history USING (branch_id)","expect":{"unique":["name"]}},
      {"id":"alternative","goal":"Second reading: accounts active at any time in the two quarters","kind":"decide","from":"rates","option":"name","exclude":[{"when":"last_audit > $as_of - to_months($gap_months)","because":"audited too recently"}],"rank":[{"by":"rate_on_period_accounts","order":"desc"}],"take":"$n"},
      {"id":"choice","goal":"The highest alert rates among branches that may be audited","kind":"decide","from":"rates","option":"name","exclude":[{"when":"last_audit > $as_of - to_months($gap_months)","because":"audited too recently"}],"rank":[{"by":"alert_rate","order":"desc"}],"take":"$n","expect":{"covers":{"name":"alternative.name"}}}]}
  - purpose: answer
    reply: |-
      Prioritise {{choice.0.name}}, {{choice.1.name}}, {{choice.2.name}}, {{choice.3.name}} and {{choice.4.name}}, in that order.

      They have the most alerts per 1,000 active accounts among eligible branches:
      1. {{choice.0.name}}: {{choice.0.alert_rate}}
      2. {{choice.1.name}}: {{choice.1.alert_rate}}
      3. {{choice.2.name}}: {{choice.2.alert_rate}}
      4. {{choice.3.name}}: {{choice.3.alert_rate}}
      5. {{choice.4.name}}: {{choice.4.alert_rate}}

      The runner-up is {{rates.48.name}}, at {{rates.48.alert_rate}}. The six-month gap between audits rules out 26 branches, including these that would otherwise have been chosen:
      - {{rates.11.name}}, at {{rates.11.alert_rate}}, audited {{rates.11.last_audit}}
      - {{rates.37.name}}, at {{rates.37.alert_rate}}, audited {{rates.37.last_audit}}
      - {{rates.12.name}}, at {{rates.12.alert_rate}}, audited {{rates.12.last_audit}}

      Rates use alerts in the last two full quarters, from {{period.0.start_day}}, and accounts active today. Counting accounts active at any time in those quarters gives the same branches in the same order.
paraphrase:
  question: We can only send inspectors to three offices for the money-laundering review. Where should they go?
  playbook: true
  exchanges:
  - purpose: plan
    reply: |-
      {"reading":"The three branches with the most alerts in the last two full quarters per 1,000 active accounts, leaving out those audited in the last six months. This follows the aml-audit-priority playbook, but also reads audits_archive, which the playbook omits and which holds audits from within the last six months.","params":{"n":3,"gap_months":6},"steps":[
      {"id":"branches","goal":"Active accounts in each branch","kind":"sql","source":"bank","query":"SELECT b.branch_id, b.name, COUNT(a.account_id) AS active_accounts FROM branches b LEFT JOIN accounts a ON a.branch_id = b.branch_id AND a.opened_on < $as_of AND (a.closed_on IS NULL OR a.closed_on >= $as_of) GROUP BY b.branch_id, b.name","expect":{"min_rows":1,"unique":["branch_id"]}},
      {"id":"quarters","goal":"The last two full quarters","kind":"compute","query":"SELECT CAST(until - INTERVAL 6 MONTH AS DATE) AS since, until FROM (SELECT CAST(date_trunc('quarter', $as_of) AS DATE) AS until)"},
      {"id":"alerts","goal":"Alerts in those quarters","kind":"sql","source":"bank","query":"SELECT branch_id, COUNT(*) AS alerts FROM alerts WHERE raised_on >= $quarters.since AND raised_on < $quarters.until GROUP BY branch_id","expect":{"min_rows":1}},
      {"id":"audits","goal":"Each branch's last audit, current or archived, and its severity","kind":"sql","source":"bank","query":"SELECT branch_id, audited_on AS last_audit, severity FROM (SELECT branch_id, audited_on, severity, ROW_NUMBER() OVER (PARTITION BY branch_id ORDER BY audited_on DESC) AS recency FROM (SELECT branch_id, audited_on, severity FROM audits UNION ALL SELECT branch_id, audited_on, severity FROM audits_archive) WHERE audited_on < $as_of) WHERE recency = 1","expect":{"unique":["branch_id"],"covers":{"branch_id":"branches.branch_id"}}},
      {"id":"candidates","goal":"Alerts per 1,000 active accounts, beside the last audit","kind":"compute","query":"SELECT b.name AS branch, 1000 * COALESCE(n.alerts, 0) / NULLIF(b.active_accounts, 0) AS alerts_per_1000_accounts, u.last_audit, u.severity, COALESCE(n.alerts, 0) AS alerts, b.active_accounts, b.branch_id FROM branches b LEFT JOIN alerts n USING (branch_id) LEFT JOIN audits u USING (branch_id) ORDER BY b.branch_id","expect":{"unique":["branch_id"]}},
      {"id":"choice","goal":"The highest alert rates among branches not audited lately","kind":"decide","from":"candidates","option":"branch","exclude":[{"when":"last_audit >= $as_of - to_months($gap_months)","because":"audited too recently"}],"rank":[{"by":"alerts_per_1000_accounts","order":"desc"}],"take":"$n"}]}
  - purpose: answer
    reply: |-
      Send the inspectors to {{choice.0.branch}}, {{choice.1.branch}} and {{choice.2.branch}}, which have the highest alert rates among branches eligible for an audit.

      1. {{choice.0.branch}} has {{choice.0.alerts_per_1000_accounts}} alerts per 1,000 active accounts.
      2. {{choice.1.branch}} has {{choice.1.alerts_per_1000_accounts}}.
      3. {{choice.2.branch}} has {{choice.2.alerts_per_1000_accounts}}.

      The runner-up is {{candidates.57.branch}}, at {{candidates.57.alerts_per_1000_accounts}}. The six-month gap between audits rules out 26 branches. Among them, {{candidates.11.branch}} (rate {{candidates.11.alerts_per_1000_accounts}}, audited {{candidates.11.last_audit}}) and {{candidates.37.branch}} (rate {{candidates.37.alerts_per_1000_accounts}}, audited {{candidates.37.last_audit}}) would otherwise have been chosen.

      Rates use alerts in the last two full quarters, from {{quarters.0.since}}, and accounts active at the start of today. Last audit dates include archived audits, which the aml-audit-priority playbook omits.
region:
  question: Which region's alert rate rose most last quarter?
  playbook: false
  exchanges:
  - purpose: plan
    reply: |-
      {"reading":"The region whose alert rate, as the rules define it (alerts in the last two full quarters per 1,000 active accounts), rose most in absolute terms between the start and the end of the last full quarter. Active accounts are counted at each of those two dates. Also tested: last quarter's alerts alone against the quarter before, and the rise in percentage terms.","steps":[
      {"id":"dates","goal":"Quarter boundaries","kind":"compute","query":"SELECT q AS q0, CAST(q - INTERVAL 3 MONTH AS DATE) AS q1, CAST(q - INTERVAL 6 MONTH AS DATE) AS q2, CAST(q - INTERVAL 9 MONTH AS DATE) AS q3 FROM (SELECT CAST(date_trunc('quarter', $as_of) AS DATE) AS q)"},
      {"id":"active","goal":"Active accounts by region at the start and end of last quarter","kind":"sql","source":"bank","query":"SELECT b.region, COUNT(CASE WHEN a.opened_on < $dates.q1 AND (a.closed_on IS NULL OR a.closed_on >= $dates.q1) THEN 1 END) AS accounts_before, COUNT(CASE WHEN a.opened_on < $dates.q0 AND (a.closed_on IS NULL OR a.closed_on >= $dates.q0) THEN 1 END) AS accounts_after FROM branches b LEFT JOIN accounts a ON a.branch_id = b.branch_id GROUP BY 1","expect":{"min_rows":1,"unique":["region"]}},
      {"id":"raised","goal":"Alerts by region in each of the last three full quarters","kind":"sql","source":"bank","query":"SELECT b.region, COUNT(CASE WHEN a.raised_on >= $dates.q1 AND a.raised_on < $dates.q0 THEN 1 END) AS last_q, COUNT(CASE WHEN a.raised_on >= $dates.q2 AND a.raised_on < $dates.q1 THEN 1 END) AS previous_q, COUNT(CASE WHEN a.raised_on >= $dates.q3 AND a.raised_on < $dates.q2 THEN 1 END) AS earlier_q FROM branches b LEFT JOIN alerts a ON a.branch_id = b.branch_id GROUP BY 1","expect":{"covers":{"region":"active.region"}}},
      {"id":"changes","goal":"Change in each region's alert rate","kind":"compute","query":"SELECT region, rate_after - rate_before AS rise, rate_before, rate_after, 100 * (rate_after - rate_before) / NULLIF(rate_before, 0) AS rise_percent, single_quarter_rise FROM (SELECT region, 1000 * (previous_q + earlier_q) / NULLIF(accounts_before, 0) AS rate_before, 1000 * (last_q + previous_q) / NULLIF(accounts_after, 0) AS rate_after, 1000 * last_q / NULLIF(accounts_after, 0) - 1000 * previous_q / NULLIF(accounts_before, 0) AS single_quarter_rise FROM active JOIN raised USING (region))","expect":{"unique":["region"],"not_null":["rise"]}},
      {"id":"single","goal":"Second reading: last quarter alone against the quarter before","kind":"decide","from":"changes","option":"region","rank":[{"by":"single_quarter_rise","order":"desc"}],"take":1},
      {"id":"relative_rise","goal":"Second reading: the largest rise in percentage terms","kind":"decide","from":"changes","option":"region","rank":[{"by":"rise_percent","order":"desc"}],"take":1},
      {"id":"other_readings","goal":"Regions chosen by the single-quarter and percentage readings","kind":"compute","query":"SELECT region FROM single UNION SELECT region FROM relative_rise"},
      {"id":"choice","goal":"The region whose alert rate rose most","kind":"decide","from":"changes","option":"region","rank":[{"by":"rise","order":"desc"}],"take":1,"expect":{"covers":{"region":"other_readings.region"}}}]}
  - purpose: replan
    reply: '{"keep":"Two fair readings lead to different regions. On the rules'' two-quarter alert rate, West rose most, in
      both absolute and percentage terms; comparing last quarter alone with the quarter before, East rose most."}'
  - purpose: answer
    reply: |-
      {{choice.0.region}}'s alert rate rose most last quarter, by {{choice.0.rise|2}} alerts per 1,000 active accounts, from {{choice.0.rate_before|2}} to {{choice.0.rate_after|2}}. It also leads in percentage terms, up {{choice.0.rise_percent|1}}%. The runner-up is {{changes.0.region}}, whose rate slipped from {{changes.0.rate_before|2}} to {{changes.0.rate_after|2}}.

      This uses the business rules' rate, which covers the last two full quarters, measured at the start and end of last quarter. If you instead compare last quarter alone with the quarter before, {{single.0.region}} rose most, by {{single.0.single_quarter_rise|2}} per 1,000 active accounts, while {{choice.0.region}} changed by {{choice.0.single_quarter_rise|2}}.
profit:
  question: Which branch made the most profit last year?
  playbook: false
  exchanges:
  - purpose: plan
    reply: '{"cannot":"The sources hold no profit, revenue or cost figures. They record only branches, account opening and
      closing dates, AML alerts and audits."}'
ambiguous:
  question: Which is our biggest problem?
  playbook: false
  exchanges:
  - purpose: plan
    reply: '{"ask":"What kind of problem do you mean: the branch with the highest AML alert rate, the most common reason for
      alerts, the branch with the most high-severity audits, or the branch losing the most accounts?"}'
never_high:
  question: How many branches have never had a high-severity audit?
  playbook: false
  exchanges:
  - purpose: plan
    reply: '{"reading":"The number of branches with no high-severity audit on record, in either the current or the archived
      audits (records begin in January 2021).","steps":[{"id":"never_high","goal":"Count branches with no high-severity audit,
      current or archived","kind":"sql","source":"bank","query":"SELECT COUNT(*) AS branches_never_high_severity FROM branches
      b WHERE NOT EXISTS (SELECT 1 FROM audits a WHERE a.branch_id = b.branch_id AND a.severity = ''high'') AND NOT EXISTS
      (SELECT 1 FROM audits_archive a WHERE a.branch_id = b.branch_id AND a.severity = ''high'')","expect":{"min_rows":1,"max_rows":1}}]}'
  - purpose: answer
    reply: '{{never_high.0.branches_never_high_severity}} branches have never had a high-severity audit on record. This covers
      both current and archived audits; the records begin in January 2021, so any earlier audit is not counted.'
