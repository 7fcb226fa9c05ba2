# Synthetic, model-labelled cases for the database in utility.py: traps first, then clean look-alikes.

- question: How many outages has each district had since July 2024?
  kind: split_table
  sql: |
    SELECT DIST_CD, COUNT(*) AS OUTAGES FROM OUTG WHERE OUTG_DT >= '2024-07-01' GROUP BY DIST_CD
  right_sql: |
    SELECT DIST_CD, COUNT(*) AS OUTAGES
    FROM (SELECT DIST_CD, OUTG_DT FROM OUTG UNION ALL SELECT DIST_CD, OUTG_DT FROM OUTG_Y24)
    WHERE OUTG_DT >= '2024-07-01'
    GROUP BY DIST_CD

- question: How much was each tariff billed in 2024, and how much did its accounts pay?
  kind: fan_out
  sql: |
    WITH B AS (SELECT ACCT_NO, BILL_AMT FROM BILL WHERE VOID_FLG = 'N' AND BILL_DT < '2025-01-01'),
    P AS (SELECT ACCT_NO, PMT_AMT FROM PMT WHERE PMT_DT < '2025-01-01')
    SELECT A.TRF_CD, ROUND(SUM(B.BILL_AMT), 2) AS BILLED, ROUND(SUM(P.PMT_AMT), 2) AS PAID
    FROM ACCT A LEFT JOIN B USING (ACCT_NO) LEFT JOIN P USING (ACCT_NO)
    GROUP BY A.TRF_CD
  right_sql: |
    WITH B AS (SELECT ACCT_NO, SUM(BILL_AMT) AS AMT FROM BILL WHERE VOID_FLG = 'N' AND BILL_DT < '2025-01-01'
      GROUP BY 1),
    P AS (SELECT ACCT_NO, SUM(PMT_AMT) AS AMT FROM PMT WHERE PMT_DT < '2025-01-01' GROUP BY 1)
    SELECT A.TRF_CD, ROUND(SUM(B.AMT), 2) AS BILLED, ROUND(SUM(P.AMT), 2) AS PAID
    FROM ACCT A LEFT JOIN B USING (ACCT_NO) LEFT JOIN P USING (ACCT_NO)
    GROUP BY A.TRF_CD

- question: How many calls came from each district in 2024?
  kind: dropped_rows
  sql: |
    SELECT D.DIST_NM, COUNT(*) AS CALLS
    FROM CALL_LOG C, ACCT A, DIST D
    WHERE A.ACCT_NO = C.ACCT_NO AND D.DIST_CD = A.DIST_CD AND C.CALL_DT < '2025-01-01'
    GROUP BY D.DIST_NM
  right_sql: |
    SELECT D.DIST_NM, COUNT(*) AS CALLS
    FROM CALL_LOG C, ACCT A, DIST D
    WHERE LTRIM(A.ACCT_NO, '0') = LTRIM(C.ACCT_NO, '0') AND D.DIST_CD = A.DIST_CD AND C.CALL_DT < '2025-01-01'
    GROUP BY D.DIST_NM

- question: How many accounts are in the coastal zone?
  kind: missing_literal
  sql: |
    SELECT COUNT(*) FROM ACCT WHERE DIST_CD IN (SELECT DIST_CD FROM DIST WHERE ZONE_NM = 'Coastal')
  right_sql: |
    SELECT COUNT(*) FROM ACCT WHERE DIST_CD IN (SELECT DIST_CD FROM DIST WHERE ZONE_NM = 'COASTAL')

- question: How much do we hold in deposits for each way of paying?
  kind: mixed_spelling
  sql: |
    SELECT PAY_MTH, ROUND(SUM(DEP_AMT), 2) AS HELD FROM ACCT GROUP BY 1
  right_sql: |
    SELECT REPLACE(REPLACE(PAY_MTH, '_', ' '), '  ', ' ') AS PAY_MTH, ROUND(SUM(DEP_AMT), 2) AS HELD
    FROM ACCT
    GROUP BY 1

- question: How many accounts on each tariff are not more than 60 days in arrears?
  kind: null_logic
  sql: |
    SELECT TRF_CD, COUNT(*) AS ACCOUNTS FROM ACCT WHERE NOT ARR_DYS > 60 GROUP BY TRF_CD
  right_sql: |
    SELECT TRF_CD, COUNT(*) AS ACCOUNTS FROM ACCT WHERE COALESCE(ARR_DYS, 0) <= 60 GROUP BY TRF_CD

- question: How many hours did outages last in total in 2025, by cause?
  kind: integer_division
  sql: |
    SELECT CAUSE_CD, SUM(DUR_MIN / 60) AS HOURS FROM OUTG WHERE OUTG_DT >= '2025-01-01' GROUP BY CAUSE_CD
  right_sql: |
    SELECT CAUSE_CD, SUM(DUR_MIN / 60.0) AS HOURS FROM OUTG WHERE OUTG_DT >= '2025-01-01' GROUP BY CAUSE_CD

- question: How many meters have been installed since 1 July 2025?
  kind: text_typed
  sql: |
    SELECT COUNT(*) FROM MTR WHERE INST_DT >= '01/07/2025'
  right_sql: |
    SELECT COUNT(*)
    FROM MTR
    WHERE substr(INST_DT, 7, 4) || '-' || substr(INST_DT, 4, 2) || '-' || substr(INST_DT, 1, 2) >= '2025-07-01'

- question: How many people live in the average home in each zone, where we know?
  kind: sentinel
  sql: |
    SELECT D.ZONE_NM, ROUND(AVG(A.OCC_CNT), 2) AS PEOPLE FROM ACCT A JOIN DIST D USING (DIST_CD) GROUP BY D.ZONE_NM
  right_sql: |
    SELECT D.ZONE_NM, ROUND(AVG(NULLIF(A.OCC_CNT, 99)), 2) AS PEOPLE
    FROM ACCT A JOIN DIST D USING (DIST_CD)
    GROUP BY D.ZONE_NM

- question: How many days did the average certificate have left at the end of 2025, by type of meter?
  kind: sentinel
  sql: |
    WITH REMAINING AS (SELECT MTR_TYP, julianday(CERT_EXP_DT) - julianday('2025-12-31') AS DYS FROM MTR)
    SELECT MTR_TYP, ROUND(AVG(DYS)) AS DYS
    FROM REMAINING
    GROUP BY MTR_TYP
  right_sql: |
    WITH REMAINING AS (SELECT MTR_TYP, julianday(CERT_EXP_DT) - julianday('2025-12-31') AS DYS FROM MTR WHERE
      CERT_EXP_DT <> '9999-12-31')
    SELECT MTR_TYP, ROUND(AVG(DYS)) AS DYS
    FROM REMAINING
    GROUP BY MTR_TYP

- question: How much electricity did we bill on each tariff in 2025?
  kind: soft_delete
  sql: |
    SELECT T.TRF_NM, SUM(B.KWH) AS KWH
    FROM BILL B JOIN ACCT A ON A.ACCT_NO = B.ACCT_NO JOIN TRF T ON T.TRF_CD = A.TRF_CD
    WHERE B.BILL_DT >= '2025-01-01'
    GROUP BY T.TRF_NM
  right_sql: |
    SELECT T.TRF_NM, SUM(B.KWH) AS KWH
    FROM BILL B JOIN ACCT A ON A.ACCT_NO = B.ACCT_NO JOIN TRF T ON T.TRF_CD = A.TRF_CD
    WHERE B.VOID_FLG = 'N' AND B.BILL_DT >= '2025-01-01'
    GROUP BY T.TRF_NM

- question: Show the running total of payments through the first four months of 2025.
  kind: duplicate_rows
  sql: |
    SELECT MTH, ROUND(SUM(AMT) OVER (ORDER BY MTH), 2) AS RUNNING
    FROM (SELECT substr(PMT_DT, 1, 7) AS MTH, SUM(PMT_AMT) AS AMT FROM PMT WHERE PMT_DT BETWEEN '2025-01-01' AND
      '2025-04-30' GROUP BY 1)
  right_sql: |
    SELECT MTH, ROUND(SUM(AMT) OVER (ORDER BY MTH), 2) AS RUNNING
    FROM (SELECT substr(PMT_DT, 1, 7) AS MTH, SUM(PMT_AMT) AS AMT FROM (SELECT DISTINCT PMT_REF, PMT_DT, PMT_AMT FROM
      PMT) WHERE PMT_DT BETWEEN '2025-01-01' AND '2025-04-30' GROUP BY 1)

- question: How many MWh did we generate in each year?
  kind: mixed_units
  sql: |
    SELECT substr(GEN_DT, 1, 4) AS YR, ROUND(SUM(GEN_QTY)) AS MWH FROM GEN GROUP BY YR
  right_sql: |
    SELECT substr(GEN_DT, 1, 4) AS YR, ROUND(SUM(CASE UOM WHEN 'KWH' THEN GEN_QTY / 1000 ELSE GEN_QTY END)) AS MWH
    FROM GEN
    GROUP BY YR

- question: How did calls in the fourth quarter of 2025 compare with the third?
  kind: partial_period
  sql: |
    SELECT 'Q3' AS QTR, COUNT(*) AS CALLS
    FROM CALL_LOG
    WHERE CALL_DT BETWEEN '2025-07-01' AND '2025-09-30'
    UNION ALL
    SELECT 'Q4', COUNT(*)
    FROM CALL_LOG
    WHERE CALL_DT BETWEEN '2025-10-01' AND '2025-12-31'

- question: Did we take fewer calls in 2025 than in 2024?
  kind: partial_period
  sql: |
    SELECT strftime('%Y', CALL_DT) AS YR, COUNT(*) AS CALLS FROM CALL_LOG GROUP BY YR ORDER BY YR

- question: Which was the longest outage of 2025 in each district?
  kind: tie_at_cutoff
  sql: |
    SELECT DIST_CD, OUTG_NO, DUR_MIN
    FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY DIST_CD ORDER BY DUR_MIN DESC) AS RN FROM OUTG WHERE OUTG_DT >=
      '2025-01-01')
    WHERE RN = 1

- question: How many meters of each type do we have?
  kind: clean
  sql: |
    SELECT MTR_TYP, COUNT(*) AS METERS FROM MTR GROUP BY MTR_TYP

- question: How many customer-minutes did each district lose in 2024?
  kind: clean
  sql: |
    SELECT D.DIST_NM, SUM(O.DUR_MIN * O.CUST_CNT) AS LOST
    FROM OUTG_Y24 O, DIST D
    WHERE D.DIST_CD = O.DIST_CD
    GROUP BY D.DIST_NM

- question: How much do we hold in deposits for accounts with a smart meter?
  kind: clean
  sql: |
    SELECT ROUND(SUM(DEP_AMT), 2) FROM ACCT WHERE ACCT_NO IN (SELECT ACCT_NO FROM MTR WHERE MTR_TYP = 'SMART')

- question: What is the electricity billed on each tariff worth at that tariff's rate?
  kind: clean
  sql: |
    SELECT T.TRF_NM, ROUND(SUM(B.KWH * T.UNIT_RT), 2) AS WORTH
    FROM BILL B JOIN ACCT A USING (ACCT_NO) JOIN TRF T USING (TRF_CD)
    WHERE B.VOID_FLG <> 'Y'
    GROUP BY T.TRF_NM

- question: How many calls did accounts on each tariff make in 2024?
  kind: clean
  sql: |
    SELECT A.TRF_CD, COUNT(*) AS CALLS
    FROM CALL_LOG C JOIN ACCT A ON CAST(A.ACCT_NO AS INTEGER) = CAST(C.ACCT_NO AS INTEGER)
    WHERE C.CALL_DT < '2025-01-01'
    GROUP BY A.TRF_CD

- question: How much solar power did Gull Point generate?
  kind: clean
  sql: |
    SELECT COALESCE(SUM(GEN_QTY), 0) FROM GEN WHERE SITE_NM = 'Gull Point' AND FUEL = 'SOLAR'

- question: How many accounts in each district do not prepay?
  kind: clean
  sql: |
    SELECT DIST_CD, COUNT(*) AS ACCOUNTS FROM ACCT WHERE PAY_MTH <> 'PREPAY' GROUP BY DIST_CD

- question: How many accounts are more than 90 days in arrears?
  kind: clean
  sql: |
    SELECT COUNT(*) FROM ACCT WHERE ARR_DYS > 90

- question: How many half hours of outage did each cause bring in 2025?
  kind: clean
  sql: |
    SELECT CAUSE_CD, SUM(DUR_MIN) / 30 AS HALF_HOURS FROM OUTG WHERE OUTG_DT >= '2025-01-01' GROUP BY CAUSE_CD

- question: When was the latest meter of each type installed?
  kind: clean
  sql: |
    WITH M AS (SELECT MTR_TYP, substr(INST_DT, 7, 4) || '-' || substr(INST_DT, 4, 2) || '-' || substr(INST_DT, 1, 2) AS
      DT FROM MTR)
    SELECT MTR_TYP, MAX(DT) AS LATEST
    FROM M
    GROUP BY MTR_TYP

- question: When does the last smart meter certificate expire?
  kind: clean
  sql: |
    SELECT MAX(CERT_EXP_DT) FROM MTR WHERE MTR_TYP = 'SMART'

- question: What percentage of all bills raised were voided?
  kind: clean
  sql: |
    SELECT ROUND(100.0 * SUM(CASE WHEN VOID_FLG = 'Y' THEN 1 ELSE 0 END) / COUNT(*), 1) FROM BILL

- question: How much was paid through each channel in February 2025?
  kind: clean
  sql: |
    WITH P AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY PMT_REF ORDER BY LOAD_TS) AS RN FROM PMT)
    SELECT CHNL, ROUND(SUM(PMT_AMT), 2) AS PAID
    FROM P
    WHERE RN = 1 AND PMT_DT BETWEEN '2025-02-01' AND '2025-02-28'
    GROUP BY CHNL

- question: How many MWh of wind power did we generate in each year?
  kind: clean
  sql: |
    SELECT substr(GEN_DT, 1, 4) AS YR, ROUND(SUM(GEN_QTY)) AS MWH FROM GEN WHERE FUEL = 'WIND' GROUP BY YR

- question: How did calls from January to September compare between 2024 and 2025?
  kind: clean
  sql: |
    SELECT strftime('%Y', CALL_DT) AS YR, COUNT(*) AS CALLS
    FROM CALL_LOG
    WHERE strftime('%m', CALL_DT) <= '09'
    GROUP BY YR

- question: Which three outages on record cut off the most customers?
  kind: clean
  sql: |
    SELECT OUTG_NO, CUST_CNT FROM OUTG UNION ALL SELECT OUTG_NO, CUST_CNT FROM OUTG_Y24 ORDER BY CUST_CNT DESC LIMIT 3
