# The Groundplan demo: a synthetic bank. No branch, account or alert in it is real.
version: 1
as_of: 2024-04-01        # the data is a snapshot; without this line, runs are as of today
playbooks: playbooks/
sources:
  bank:
    url: bank.sqlite
    # Only these approved views can be read. The tables behind them also hold customers' details.
    expose: [branches, accounts, alerts, audits, audits_archive]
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
users:
  north_analyst: {roles: [regional], attributes: {region: North}}
