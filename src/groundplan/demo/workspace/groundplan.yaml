# The Groundplan demo: a synthetic bank. No branch, account or alert in it is real.
version: 1
as_of: 2024-04-01        # the data is a snapshot; without this line, runs are as of today
playbooks: playbooks/
sources:
  bank:
    url: bank.sqlite
    # Only these approved views can be read. The tables behind them also hold customers' details.
    expose: [branches, accounts, alerts, audits, audits_archive]
    business_rules:      # for a language model, when you name one with --model
      - Branches are chosen for an anti-money-laundering (AML) audit by their alert rate, which is the alerts raised
        in the last two full quarters per 1,000 active accounts.
      - An account is active from the day it is opened until the day it is closed.
  policies: policies/
roles:
  regional:
    bank:
      tables: [branches, accounts, alerts, audits, audits_archive]
      rows:
        branches: region = $user.region
        accounts: &in_region branch_id IN (SELECT branch_id FROM branches WHERE region = $user.region)
        alerts: *in_region
        audits: *in_region
        audits_archive: *in_region
    policies: {documents: "*"}
  reviewer:              # may not see the archive, and so gets a qualified answer
    bank: {tables: [branches, accounts, alerts, audits]}
    policies: {documents: "*"}
users:
  north_analyst: {roles: [regional], attributes: {region: North}}
  external_reviewer: {roles: [reviewer]}
