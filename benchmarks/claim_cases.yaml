# Synthetic, model-written and model-labelled. The verifier was developed on these.
- id: retail-regions
  question: How did regional sales change between the first two quarters of 2024?
  tables:
    sales:
      columns: [region, quarter, revenue_usd, orders]
      rows:
      - [North, 2024-Q1, 1243500, 15420]
      - [North, 2024-Q2, 1392720, 16875]
      - [South, 2024-Q1, 986200, 13110]
      - [South, 2024-Q2, 917166, 12480]
      - [East, 2024-Q1, 2104800, 24390]
      - [East, 2024-Q2, 2188992, 25020]
      - [West, 2024-Q1, 654300, 7260]
      - [West, 2024-Q2, 817875, 9145]
  sound: [North brought in $1.2M in the first quarter of 2024., 'East had the highest Q2 revenue, at $2,188,992.', Revenue in the West grew 25% from Q1 to Q2., South was the only region where revenue fell., 'Across the four regions, second-quarter revenue came to about $5.32 million.', 'North and South took 16,875 and 12,480 orders in Q2, respectively.', 'South''s revenue slipped from $986K to $917K, a 7% decline.', East accounted for roughly 42% of Q1 revenue., 'West handled 1,885 more orders in Q2 than in Q1.', 'In Q1, East earned more than three times as much as West.', The average order in the North was worth $82.53 in Q2., 'Although it grew fastest, West remained the smallest region by revenue.', 'Total orders rose from 60,180 in Q1 to 63,520 in Q2.', 'North added $149,220 in revenue quarter over quarter.']
  unsound:
  - [digit, 'East had the highest Q2 revenue, at $2,178,992.']
  - [digit, Revenue in the West grew 28% from Q1 to Q2.]
  - [digit, 'Across the four regions, second-quarter revenue came to about $5.62 million.']
  - [entity, South brought in $1.2M in the first quarter of 2024.]
  - [entity, 'North and South took 12,480 and 16,875 orders in Q2, respectively.']
  - [entity, 'East took 24,390 orders in the second quarter.']
  - [unit, North brought in $1.2B in the first quarter of 2024.]
  - [unit, 'North added €149,220 in revenue quarter over quarter.']
  - [direction, 'West handled 1,885 fewer orders in Q2 than in Q1.']
  - [direction, South's revenue rose 7% between the two quarters.]
  - [superlative, 'North had the fastest revenue growth of any region, at 12%.']
  - [support, South's revenue fell 7% because two stores closed for refurbishment.]
- id: freight-carriers
  question: Which two carriers should get the Rotterdam to Milan lane?
  tables:
    bids:
      columns: [carrier, rate_eur_per_load, on_time_rate, damage_claims, loads_2024]
      rows:
      - [Alpen Cargo, 1840, 0.962, 3, 412]
      - [Bluelane Freight, 1615, 0.874, 11, 530]
      - [Corvex Logistics, 1725, 0.941, 5, 388]
      - [Delta Haul, 1690, 0.928, 14, 605]
      - [Eurospan, 1910, 0.978, 2, 265]
  decide:
    from: bids
    option: carrier
    exclude:
    - {when: on_time_rate < 0.9, because: on-time rate below 90%}
    - {when: damage_claims > 12, because: more than 12 damage claims}
    rank:
    - {by: rate_eur_per_load, order: asc}
    take: 2
  passages: [Rates shall remain fixed for twelve months from the award date. Fuel surcharges may not exceed 8% of the base rate. Subcontracting is prohibited without the prior written consent of the shipper. Either party may terminate the agreement on 60 days' written notice.]
  sound: [Corvex Logistics and Alpen Cargo were selected for the lane., Bluelane Freight was excluded because its on-time rate of 87.4% is below 90%., Delta Haul was ruled out for having too many damage claims (14)., 'At €1,725 per load, Corvex Logistics is the cheapest eligible carrier.', 'Eurospan has the best on-time record, 97.8%, but also the highest rate.', Alpen Cargo charges €115 more per load than Corvex Logistics., Two of the five bidders were excluded., 'The five carriers moved 2,200 loads in 2024.', 'The average bid was €1,756 per load.', Alpen Cargo's on-time rate is 2.1 percentage points higher than that of Corvex Logistics., The tender says that rates "shall remain fixed for twelve months from the award date"., Either side can end the agreement with 60 days' written notice., Fuel surcharges are capped at 8% of the base rate., Carriers may not subcontract without the shipper's written consent.]
  unsound:
  - [digit, Alpen Cargo charges €135 more per load than Corvex Logistics.]
  - [digit, Either side can end the agreement with 90 days' written notice.]
  - [entity, Corvex Logistics and Eurospan were selected for the lane.]
  - [entity, Delta Haul was excluded because its on-time rate of 87.4% is below 90%.]
  - [unit, Either side can end the agreement with 60 weeks' written notice.]
  - [unit, Eurospan delivered 0.978% of its loads on time.]
  - [direction, Alpen Cargo charges €115 less per load than Corvex Logistics.]
  - [quote, The tender says that rates "shall remain fixed for eighteen months from the award date".]
  - [quote, Subcontracting requires "the prior verbal consent of the shipper".]
  - [superlative, 'Alpen Cargo has the best on-time record of the five bidders, at 96.2%.']
  - [support, Carriers may subcontract without the shipper's consent.]
  - [support, The shipper guarantees each carrier a minimum weekly volume.]
- id: saas-mrr
  question: How did recurring revenue and churn develop in the first half of 2025?
  tables:
    monthly:
      columns: [month, mrr_usd, new_customers, churned_customers, churn_rate]
      rows:
      - [2025-01, 412300, 86, 31, 0.024]
      - [2025-02, 428900, 94, 28, 0.021]
      - [2025-03, 451200, 121, 35, 0.025]
      - [2025-04, 446750, 67, 58, 0.039]
      - [2025-05, 473400, 109, 33, 0.022]
      - [2025-06, 502600, 132, 27, 0.017]
    plans:
      columns: [plan, june_mrr_usd, customers]
      rows:
      - [Starter, 58800, 1200]
      - [Team, 171300, 381]
      - [Enterprise, 272500, 109]
  sound: ['MRR reached $502,600 in June 2025.', Monthly recurring revenue grew 21.9% between January and June., 'Churn peaked at 3.9% in April, when 58 customers left.', April was the only month in which MRR declined., The business signed 609 new customers over the six months., 'On average, about 35 customers churned each month.', Enterprise contributes 54% of June MRR from just 109 customers., The churn rate fell by 0.5 percentage points from May to June., MRR first passed half a million dollars in June., 'Starter is the largest plan by customer count, with 1,200.', New customers outnumbered churned customers in every month., 'An Enterprise customer pays $2,500 a month on average.', June's 132 sign-ups were nearly double April's 67., 'MRR dipped by $4,450 in April before recovering to $473.4K in May.']
  unsound:
  - [digit, 'MRR reached $520,600 in June 2025.']
  - [digit, The business signed 619 new customers over the six months.]
  - [digit, Monthly recurring revenue grew 24.9% between January and June.]
  - [entity, Churn peaked at 3.9% in March.]
  - [entity, Team contributes 54% of June MRR.]
  - [entity, 'In May, 109 customers churned.']
  - [unit, The churn rate fell by 5 percentage points from May to June.]
  - [unit, 'An Enterprise customer pays $2,500 a year on average.']
  - [direction, The churn rate rose by 0.5 percentage points from May to June.]
  - [direction, Team brings in more MRR than Enterprise.]
  - [superlative, 'February had the lowest churn rate of the half, at 2.1%.']
  - [support, April's churn of 3.9% followed a price increase on the Starter plan.]
- id: emergency-waits
  question: Which emergency departments met the four-hour standard in November?
  tables:
    ed:
      columns: [Hospital, Attendances, Median wait (min), Seen within 4 h (%), Left unseen]
      rows:
      - [Riverside General, 8420, 142, 78.4, 312]
      - [Northgate, 5135, 96, 88.1, 104]
      - [Harbour View, 6780, 171, 69.5, 398]
      - [Eastfield, 3290, 84, 91.3, null]
      - [Kingsmoor, 7045, 128, 81.7, 221]
  passages: [Each department is expected to see 85% of patients within four hours. The clock starts when the patient registers at reception. A site that falls below 75% must submit a recovery plan within ten working days. Planned follow-up visits are excluded from the standard.]
  sound: ['Harbour View had the longest median wait, at 171 minutes.', Eastfield saw 91.3% of patients within four hours., Only Northgate and Eastfield met the 85% standard., 'The five departments recorded 30,670 attendances in total.', 'Riverside General was the busiest site, with about 8,400 attendances.', The median wait at Northgate was 46 minutes shorter than at Riverside General., No figure is available for patients who left Eastfield unseen., 'At Harbour View, 5.9% of those attending left without being seen.', Kingsmoor fell 3.3 points short of the 85% standard., The median wait at Harbour View was about twice that at Eastfield., Kingsmoor's median wait was just over two hours., 'Under the policy, a site below 75% "must submit a recovery plan within ten working days".', The four-hour clock starts when the patient registers at reception., Planned follow-up visits do not count towards the standard.]
  unsound:
  - [digit, 'Harbour View had the longest median wait, at 177 minutes.']
  - [digit, 'The five departments recorded 31,670 attendances in total.']
  - [entity, Northgate saw 91.3% of patients within four hours.]
  - [entity, 'At Kingsmoor, 312 patients left unseen.']
  - [unit, Northgate's median wait was 96 hours.]
  - [direction, The median wait at Northgate was 46 minutes longer than at Riverside General.]
  - [direction, Kingsmoor was 3.3 points above the 85% standard.]
  - [quote, 'Under the policy, a site below 75% "may submit a recovery plan within ten working days".']
  - [superlative, 'Kingsmoor was the busiest site, with 7,045 attendances.']
  - [superlative, Northgate had the shortest median wait.]
  - [support, The four-hour clock starts when the patient is first seen by a doctor.]
  - [support, Planned follow-up visits count towards the standard.]
- id: solar-output
  question: How did the solar farms perform in 2024 compared with 2023?
  tables:
    farms:
      columns: [Site, Capacity (MW), Output 2023 (MWh), Output 2024 (MWh), Commissioned]
      rows:
      - [Mesa Alta, 48, 96400, 101220, '2019-04-15']
      - [Dry Creek, 22.5, 44100, 41895, '2017-09-01']
      - [Sunfield, 75, 148300, 157940, '2021-06-30']
      - [Copper Flat, 30, null, 52600, '2024-02-12']
      - [Juniper Ridge, 12, 23750, 24130, '2016-11-08']
  sound: ['Sunfield generated 157,940 MWh in 2024, more than any other site.', Output at Mesa Alta rose 5% year on year., 'Dry Creek produced 2,205 MWh less in 2024 than in 2023.', Copper Flat was commissioned on 12 February 2024., The portfolio has a combined capacity of 187.5 MW., Total output in 2024 was about 378 GWh., 'Juniper Ridge, commissioned in November 2016, is the oldest farm.', Sunfield makes up 40% of installed capacity., Three of the five sites have a capacity of at least 30 MW., Copper Flat has no output figure for 2023., Mesa Alta has four times the capacity of Juniper Ridge., 'Juniper Ridge edged up from 23,750 MWh to 24,130 MWh.', 'Mesa Alta and Sunfield together produced 259,160 MWh in 2024.', 'Among the sites with figures for both years, Sunfield grew fastest, at 6.5%.']
  unsound:
  - [digit, Copper Flat was commissioned on 21 February 2024.]
  - [digit, The portfolio has a combined capacity of 197.5 MW.]
  - [digit, 'Dry Creek produced 2,405 MWh less in 2024 than in 2023.']
  - [entity, 'Sunfield generated 148,300 MWh in 2024.']
  - [entity, Dry Creek was commissioned in April 2019.]
  - [unit, 'Sunfield generated 157,940 kWh in 2024.']
  - [unit, Mesa Alta has a capacity of 48 GW.]
  - [direction, Output at Mesa Alta fell 5% year on year.]
  - [direction, Copper Flat generated less than Dry Creek in 2024.]
  - [superlative, Dry Creek is the oldest farm in the portfolio.]
  - [superlative, 'Mesa Alta was the top producer in 2024, with 101,220 MWh.']
  - [support, 'An inverter failure cut Dry Creek''s output to 41,895 MWh.']
- id: ad-channels
  question: Which two channels should get extra budget next quarter?
  tables:
    channels:
      columns: [channel, spend_usd, clicks, conversions, roas]
      rows:
      - [Paid search, 84000, 120500, 3360, 4.2]
      - [Social, 62500, 178000, 1875, 2.9]
      - [Email, 9800, 41200, 1470, 11.6]
      - [Display, 37200, 93000, 465, 1.3]
      - [Affiliate, 28400, 35500, 1136, 5.1]
      - [Podcast, 15000, 6200, 180, 5.8]
  decide:
    from: channels
    option: channel
    exclude:
    - {when: conversions < 300, because: fewer than 300 conversions}
    - {when: roas < 2, because: ROAS below 2}
    rank:
    - {by: roas, order: desc}
    take: 2
  sound: [The analysis recommends Email and Affiliate for extra budget., 'Email returned 11.6 times its spend, the best ROAS of any channel.', 'Podcast was excluded despite a ROAS of 5.8, as it had fewer than 300 conversions.', Display was dropped because its ROAS is below 2., 'Total spend across the six channels was $236,900.', Paid search cost $25 per conversion., Social drew the most clicks (178K) but converted only about 1.1% of them., Paid search took 35% of total spend and delivered 40% of conversions., 'Affiliate ranked second among the eligible channels, with a ROAS of 5.1.', 'The two chosen channels spent a combined $38,200.', Email produced 334 more conversions than Affiliate., Four channels remained after the exclusions., 'Less than $10,000 went to Email.', Paid search was eligible but missed the cut.]
  unsound:
  - [digit, 'Total spend across the six channels was $263,900.']
  - [digit, Paid search cost $35 per conversion.]
  - [entity, The analysis recommends Email and Podcast for extra budget.]
  - [entity, 'Social recorded 3,360 conversions.']
  - [entity, Podcast was dropped because its ROAS is below 2.]
  - [unit, Email had a ROAS of 11.6%.]
  - [unit, Social drew 178 million clicks.]
  - [direction, Email produced 334 fewer conversions than Affiliate.]
  - [direction, Display was dropped because its ROAS is above 2.]
  - [superlative, 'Paid search drew the most clicks, at 120,500.']
  - [superlative, Podcast had the smallest spend of any channel.]
  - [support, Affiliate customers are more likely to make a repeat purchase than Social customers.]
- id: school-results
  question: How do attendance and maths results compare across the district?
  tables:
    schools:
      columns: [school_id, school, enrolment, attendance_rate, maths_pass_2023_pct, maths_pass_2024_pct]
      rows:
      - [101, Oakwood, 640, 0.947, 71.5, 76.0]
      - [102, Lakeside, 815, 0.912, 64.2, 62.8]
      - [105, Hillcrest, 420, 0.963, 82.0, 84.5]
      - [108, Maple Grove, 1125, 0.889, 55.4, 63.1]
  passages: ['The board met on 14 January 2025. It approved $180,000 for maths tutoring at Lakeside by five votes to two. Members noted that attendance at Maple Grove remains a continuing concern. A decision on later start times was deferred to the March meeting.']
  sound: ['Hillcrest has the highest attendance rate, at 96.3%.', Maple Grove's maths pass rate climbed 7.7 points to 63.1%., Lakeside was the only school whose maths pass rate dropped., 'The four schools enrol 3,000 pupils between them.', Maple Grove accounts for 37.5% of enrolment., Oakwood's maths pass rate went from 71.5% in 2023 to 76% in 2024., Attendance at Lakeside (school 102) was about 91%., 'In 2024, 21.7 percentage points separated the best and worst maths pass rates.', Three of the four schools had attendance above 90%., Average enrolment is 750 pupils per school., 'The board approved $180,000 for maths tutoring at Lakeside.', The minutes describe attendance at Maple Grove as "a continuing concern"., The board put off its decision on later start times until March., The tutoring motion passed by five votes to two.]
  unsound:
  - [digit, Maple Grove's maths pass rate climbed 8.7 points to 63.1%.]
  - [digit, 'The board approved $130,000 for maths tutoring at Lakeside.']
  - [entity, 'The board approved $180,000 for maths tutoring at Oakwood.']
  - [entity, Hillcrest's maths pass rate was 84.5% in 2023.]
  - [unit, The board approved $180 million for maths tutoring at Lakeside.]
  - [direction, Lakeside's maths pass rate improved by 1.4 points in 2024.]
  - [direction, Three of the four schools had attendance below 90%.]
  - [quote, The minutes describe attendance at Maple Grove as "a growing concern".]
  - [superlative, Maple Grove had the lowest maths pass rate in 2024.]
  - [superlative, 'Oakwood made the biggest gain in maths, 4.5 points.']
  - [support, The tutoring motion passed unanimously.]
  - [support, The board approved later start times.]
- id: factory-defects
  question: Where are defects and downtime concentrated at the plant?
  tables:
    lines:
      columns: [line, shift, units_produced, defective_units, downtime_hours]
      rows:
      - [Line A, day, 48000, 576, 12.5]
      - [Line A, night, 41000, 779, 18.0]
      - [Line B, day, 52500, 420, 6.5]
      - [Line B, night, 46000, 506, 9.0]
      - [Line C, day, 30000, 810, 27.5]
      - [Line C, night, 24500, 882, 34.0]
    causes:
      columns: [defect_type, defects]
      rows:
      - [Solder bridge, 1645]
      - [Misalignment, 1122]
      - [Cracked housing, 794]
      - [Label error, 412]
  passages: [A line must be stopped when its defect rate exceeds 3% in any shift. Only the quality department may authorise a restart. Rejected units must be quarantined on the same day., Reflow ovens shall be calibrated every 500 operating hours. Calibration records are kept for three years.]
  sound: ['Line C''s night shift had the worst defect rate, at 3.6%.', 'Line B produced 98,500 units across both shifts.', The plant lost 107.5 hours to downtime., 'Solder bridges were the most common defect, with 1,645 cases.', Solder bridges made up about 41% of all defects., 'On every line, the night shift had more downtime than the day shift.', 'Line A''s day shift turned out 48,000 units, of which 576 were defective.', Line C accounted for more than half of all downtime., 'There were 3,973 defective units in total.', Cracked housings were almost twice as frequent as label errors., 'Line A made 7,000 fewer units at night than during the day.', The manual requires a line to be stopped when its defect rate "exceeds 3% in any shift"., Only the quality department can authorise a restart., Reflow ovens have to be calibrated every 500 operating hours.]
  unsound:
  - [digit, The plant lost 117.5 hours to downtime.]
  - [digit, Solder bridges made up about 47% of all defects.]
  - [entity, 'Line A''s night shift turned out 48,000 units.']
  - [entity, 'Line A produced 98,500 units across both shifts.']
  - [unit, Line C's night shift had 34 minutes of downtime.]
  - [unit, Reflow ovens have to be calibrated every 500 operating days.]
  - [direction, 'On every line, the night shift had less downtime than the day shift.']
  - [quote, The manual requires a line to be stopped when its defect rate "exceeds 3% in every shift".]
  - [quote, The manual says that rejected units "must be scrapped on the same day".]
  - [superlative, 'Misalignment was the most common defect, with 1,122 cases.']
  - [support, The maintenance department can authorise a restart.]
  - [support, The manual requires operators to be retrained after every stoppage.]
- id: loan-book
  question: What is the state of the loan book by product?
  tables:
    book:
      columns: [Product, Balance (£m), Accounts, Average rate (%), Arrears rate (%)]
      rows:
      - [Mortgages, 1842.6, 9870, 4.35, 0.8]
      - [Auto loans, 316.4, 21450, 7.9, 2.3]
      - [Personal loans, 204.1, 33200, 11.25, 4.1]
      - [Credit cards, 128.9, 88600, 22.4, 5.6]
      - [Small business, 408.0, 4120, 8.6, 3.2]
    provisions:
      columns: [as_of, provision_gbp]
      rows:
      - ['2024-06-30', 31400000]
      - ['2024-09-30', 33900000]
      - ['2024-12-31', 38200000]
  sound: [Mortgage balances stand at £1.84 billion., The whole book totals £2.9bn., Credit cards carry both the highest average rate (22.4%) and the highest arrears rate (5.6%)., Mortgages represent nearly two-thirds of total balances., Provisions were £38.2m at 31 December 2024., Provisions increased by £6.8 million between June and December., 'Small business lending has the fewest accounts, 4,120.', The arrears rate on credit cards is seven times that on mortgages., Auto loans and personal loans have arrears rates of 2.3% and 4.1% respectively., 'The average small business balance is about £99,000 per account.', Small business loans are priced 70 basis points above auto loans., Arrears range from 0.8% to 5.6% across the five products., Provisions rose 12.7% in the final quarter of 2024., 'Small business is the second-largest product by balance, at £408m.']
  unsound:
  - [digit, Mortgage balances stand at £1.94 billion.]
  - [digit, Provisions rose 15.7% in the final quarter of 2024.]
  - [entity, Provisions were £33.9m at 31 December 2024.]
  - [entity, Auto loans have an arrears rate of 7.9%.]
  - [entity, Auto loans and personal loans have arrears rates of 4.1% and 2.3% respectively.]
  - [unit, Auto loan balances stand at £316.4 thousand.]
  - [unit, Small business loans are priced 7 basis points above auto loans.]
  - [direction, Provisions decreased by £6.8 million between June and December.]
  - [direction, Arrears are lower on personal loans than on small business loans.]
  - [superlative, Auto loans are the second-largest product by balance.]
  - [superlative, 'Mortgages have the fewest accounts, 9,870.']
  - [support, The credit card arrears rate of 5.6% is above the industry average.]
- id: hotel-refurbishment
  question: Which hotel should be refurbished first?
  tables:
    hotels:
      columns: [hotel, rooms, occupancy, adr_eur, guest_score, lease_end]
      rows:
      - [Lisbon Central, 180, 0.84, 142, 7.6, '2034-12-31']
      - [Porto Ribeira, 96, 0.79, 128, 8.7, '2031-06-30']
      - [Faro Marina, 140, 0.61, 109, 7.1, '2027-03-31']
      - [Madrid Norte, 225, 0.73, 156, 7.9, '2036-09-30']
      - [Seville Plaza, 74, 0.88, 171, 9.1, '2033-01-31']
  decide:
    from: hotels
    option: hotel
    exclude:
    - {when: lease_end < '2030-01-01', because: lease ends before 2030}
    rank:
    - {by: guest_score, order: asc}
    take: 1
  passages: ['Under the brand standards for refurbishment, no more than one third of rooms may be closed at any time. Works shall not take place in July or August. Projects above €2 million require approval from the investment committee. Guests must be notified of works at least 30 days before arrival.']
  sound: [Lisbon Central is the recommended hotel for refurbishment., 'Faro Marina has the lowest guest score, 7.1, but was excluded because its lease ends before 2030.', Seville Plaza leads on occupancy at 88%., The group has 715 rooms across five hotels., 'Madrid Norte''s average daily rate is €156, which is €14 above Lisbon Central''s.', The Faro Marina lease runs out at the end of March 2027., 'Madrid Norte was the runner-up, with a guest score of 7.9.', Guest scores average 8.1 across the five properties., Occupancy at Lisbon Central is 23 points higher than at Faro Marina., 'Seville Plaza is the smallest hotel, with 74 rooms, yet it commands the highest daily rate.', Brand standards state that "no more than one third of rooms may be closed at any time"., Refurbishment work is not allowed in July or August., Projects costing more than €2 million need approval from the investment committee., Guests must be told about works at least 30 days before they arrive.]
  unsound:
  - [digit, The group has 751 rooms across five hotels.]
  - [digit, The Faro Marina lease runs out at the end of March 2029.]
  - [entity, Faro Marina is the recommended hotel for refurbishment.]
  - [entity, Porto Ribeira's occupancy is 73%.]
  - [unit, Madrid Norte's average daily rate is $156.]
  - [direction, Occupancy at Lisbon Central is 23 points lower than at Faro Marina.]
  - [direction, Projects costing less than €2 million need approval from the investment committee.]
  - [quote, Brand standards state that "no more than one half of rooms may be closed at any time".]
  - [quote, The standards say guests must be notified "at least 30 days after arrival".]
  - [superlative, Lisbon Central has the lowest guest score of all five hotels.]
  - [support, Refurbishment work should be scheduled for July and August.]
  - [support, Guests affected by works are entitled to a free breakfast.]
- id: cloud-incidents
  question: What incidents occurred in Q3 and how did the services perform?
  tables:
    incidents:
      columns: [incident_id, service, started_on, duration_min, severity]
      rows:
      - [INC-2041, Checkout, '2024-07-03', 47, SEV1]
      - [INC-2058, Search, '2024-07-22', 18, SEV3]
      - [INC-2077, Checkout, '2024-08-09', 135, SEV1]
      - [INC-2090, Login, '2024-08-27', 26, SEV2]
      - [INC-2113, Search, '2024-09-14', 62, SEV2]
      - [INC-2126, Checkout, '2024-09-25', 12, SEV3]
    services:
      columns: [service, uptime_pct, p95_latency_ms, requests]
      rows:
      - [Checkout, 99.85, 480, 18400000]
      - [Search, 99.94, 210, 96200000]
      - [Login, 99.98, 125, 41700000]
  passages: [The provider commits to 99.9% uptime for each service in each quarter. Scheduled maintenance announced at least 72 hours in advance does not count as downtime. Customers must claim service credits within 30 days of the end of the quarter. Service credits are the sole and exclusive remedy for downtime.]
  sound: ['The longest incident, INC-2077, lasted 135 minutes.', Checkout had three of the six incidents., Incidents added up to 300 minutes over the quarter., The Login incident on August 27 lasted 26 minutes., Both SEV1 incidents affected Checkout., The mean incident duration was 50 minutes., Search served 96.2M requests at a p95 latency of 210 ms., 'At 99.85%, Checkout missed the 99.9% uptime commitment.', INC-2077 went on for 2.25 hours., Checkout's p95 latency is 355 ms higher than Login's., Checkout incidents totalled 194 minutes., The SLA calls service credits "the sole and exclusive remedy" for downtime., Customers have 30 days from the end of the quarter to claim a credit., Scheduled maintenance is not counted as downtime if it is announced 72 hours ahead.]
  unsound:
  - [digit, Checkout's uptime was 99.65%.]
  - [digit, Checkout had four of the six incidents.]
  - [entity, 'The longest incident, INC-2113, lasted 135 minutes.']
  - [entity, The Login incident on September 14 lasted 26 minutes.]
  - [unit, Search served 96.2M requests at a p95 latency of 210 seconds.]
  - [unit, Search served 96.2K requests.]
  - [direction, Checkout's p95 latency is 355 ms lower than Login's.]
  - [quote, The SLA calls service credits "the first and preferred remedy" for downtime.]
  - [quote, The SLA excludes maintenance "announced at least 72 days in advance".]
  - [superlative, 'Search had the best uptime, at 99.94%.']
  - [support, 'Service credits are paid automatically, with no need to claim.']
  - [support, INC-2077 was caused by a failed database migration.]
- id: wheat-trial
  question: Which wheat varieties should be sown next season?
  tables:
    trial:
      columns: [variety, yield_t_per_ha, protein_pct, rust_score, seed_cost_gbp_per_ha]
      rows:
      - [Amberline, 9.4, 12.8, 2, 96]
      - [Borealis, 10.6, 10.9, 3, 104]
      - [Cresta, 8.7, 13.6, 1, 88]
      - [Dunmore, 10.1, 12.2, 7, 92]
      - [Evergold, 9.8, 12.4, 4, 118]
      - [Fenland, 8.4, 13.1, 3, null]
    rain:
      columns: [Month, Rainfall (mm)]
      rows:
      - ['2024-04-01', 62]
      - ['2024-05-01', 48]
      - ['2024-06-01', 21]
      - ['2024-07-01', 74]
  decide:
    from: trial
    option: variety
    exclude:
    - {when: protein_pct < 11.5, because: protein below 11.5%}
    - {when: rust_score > 5, because: rust score above 5}
    rank:
    - {by: yield_t_per_ha, order: desc}
    take: 2
  sound: ['Evergold and Amberline were chosen, yielding 9.8 and 9.4 t/ha respectively.', 'Borealis had the top yield, 10.6 tonnes per hectare, but was excluded for low protein.', Dunmore was excluded because its rust score of 7 is above the limit of 5., 'Cresta had the highest protein content, at 13.6%.', The six varieties averaged 9.5 t/ha., Evergold seed costs £22 more per hectare than Amberline seed., 'June was the driest of the four months, with only 21 mm of rain.', Rainfall from April to July totalled 205 mm., Borealis out-yielded Fenland by about 26%., Seed cost is missing for Fenland., Two varieties yielded more than 10 t/ha., July had roughly 3.5 times as much rain as June., Neither Cresta nor Fenland was selected., Amberline yielded 0.4 t/ha less than Evergold but had more protein.]
  unsound:
  - [digit, The six varieties averaged 9.2 t/ha.]
  - [digit, Rainfall from April to July totalled 215 mm.]
  - [entity, Evergold and Dunmore were chosen.]
  - [entity, May had only 21 mm of rain.]
  - [entity, Borealis was excluded for its rust score.]
  - [unit, Borealis yielded 10.6 tonnes per acre.]
  - [unit, July had 74 cm of rain.]
  - [direction, Evergold seed costs £22 less per hectare than Amberline seed.]
  - [direction, Fenland out-yielded Borealis by about 26%.]
  - [superlative, 'Fenland had the highest protein content, at 13.1%.']
  - [superlative, Evergold had the highest yield in the trial.]
  - [support, Cresta is the variety that local millers prefer.]
- id: library-active-cards
  question: How many library cards were active in 2024?
  tables:
    result:
      columns: [active_cards_2024]
      rows:
      - [48736]
  sound: ['There were 48,736 active library cards in 2024.', 'The library had about 48,700 active cards.', 'Roughly 49,000 cards were active in 2024.', Active cards numbered 48.7K., 'The query returned a count of 48,736.', 'More than 48,000 library cards were active during the year.', 'The number of active cards was just under 50,000.', 'In 2024, active cards totalled 48,736.', The 2024 count of active cards is approximately 48.7 thousand., 'Fewer than 49,000 cards were active.', 'Active library cards (2024): 48,736.', 'The library had between 48,000 and 49,000 active cards in 2024.', 'To the nearest ten, 48,740 cards were active.', Nearly 49k library cards counted as active in 2024.]
  unsound:
  - [digit, 'There were 48,376 active library cards in 2024.']
  - [digit, 'The library had about 47,700 active cards.']
  - [digit, 'Roughly 59,000 cards were active in 2024.']
  - [digit, 'The query returned a count of 48,737.']
  - [entity, 'There were 48,736 active library cards in 2023.']
  - [entity, 'There were 48,736 overdue books in 2024.']
  - [entity, 'The Westbrook branch had 48,736 active cards in 2024.']
  - [unit, Active cards numbered 48.7M.]
  - [unit, 'In 2024, active cards totalled $48,736.']
  - [direction, 'Fewer than 48,000 library cards were active during the year.']
  - [direction, 'The number of active cards was just over 50,000.']
  - [superlative, 'Active cards reached an all-time high of 48,736 in 2024.']
  - [support, 'Active cards rose to 48,736 in 2024.']
  - [support, 'There were 48,736 active cards in 2024, most of them held by students.']
- id: charity-appeal
  question: How did the winter appeal perform?
  tables:
    appeal:
      columns: [raised_gbp, target_gbp, donors, first_time_donors, cost_gbp, largest_gift_gbp, opened_on, closed_on]
      rows:
      - [286400, 250000, 3580, 895, 34368, 15000, '2024-11-18', '2025-01-10']
  sound: ['The winter appeal raised £286,400.', Donations came to roughly £286K against a £250K target., 'The appeal beat its target by £36,400.', 'A total of 3,580 donors gave to the appeal.', One in four donors was giving for the first time., The appeal closed on 10 January 2025., 'The largest single gift was £15,000.', 'On average, each donor gave £80.', Costs absorbed 12% of the money raised., 'After costs of £34,368, the appeal netted £252,032.', Income finished 14.6% ahead of target., 'Of the 3,580 donors, 2,685 had given before.', Every £1 spent on the appeal brought in about £8.33., The appeal opened in November 2024 and closed 53 days later.]
  unsound:
  - [digit, 'The winter appeal raised £268,400.']
  - [digit, The appeal closed on 19 January 2025.]
  - [digit, 'On average, each donor gave £86.']
  - [entity, 'The appeal had a target of £286,400.']
  - [entity, The appeal opened on 10 January 2025.]
  - [entity, 'The summer gala raised £286,400.']
  - [entity, 'The appeal attracted 3,580 first-time donors.']
  - [unit, 'The largest single gift was $15,000.']
  - [unit, Donations came to roughly £286M against a £250M target.]
  - [direction, 'The appeal missed its target by £36,400.']
  - [direction, Income finished 14.6% behind target.]
  - [superlative, 'The smallest single gift was £15,000.']
  - [support, 'The largest gift, £15,000, came from a corporate sponsor.']
  - [support, 'Thanks to a radio campaign, the appeal beat its target by £36,400.']
- id: bike-docks
  question: Which bike-share stations were busiest in May 2025?
  tables:
    stations:
      columns: [station_id, departures, arrivals, docks, avg_trip_min]
      rows:
      - [3012, 8640, 7910, 36, 14.2]
      - [3047, 5275, 5830, 24, 11.8]
      - [3105, 12480, 11965, 48, 17.5]
      - [3218, 2190, 2745, 15, 23.4]
      - [3264, 6920, 7385, 30, 9.6]
      - [3391, 4160, 3830, 20, 19.1]
  sound: ['Station 3105 was the busiest, with 12,480 departures.', 'Station 3047 recorded 5,830 arrivals.', 'Trips from station 3218 were the longest on average, at 23.4 minutes.', 'About 6,900 rides started at station 3264.', Station 3012 saw 730 more departures than arrivals., The six stations have 173 docks between them., Station 3105 generated 31.5% of all departures., 'Arrivals exceeded departures at stations 3047, 3218 and 3264.', 'With 15 docks, #3218 is the smallest station.', Station 3105 had three times as many departures as station 3391., Only station 3264 had an average trip of under ten minutes., Station 3012 handled 240 departures per dock., 'Departures across the six stations totalled 39,665 in May.', 'Second place for departures went to station 3012 (8,640).']
  unsound:
  - [digit, 'Station 3047 recorded 5,380 arrivals.']
  - [digit, The six stations have 183 docks between them.]
  - [digit, Station 3105 generated 35.1% of all departures.]
  - [entity, 'Station 3264 recorded 5,830 arrivals.']
  - [entity, 'Station 3150 was the busiest, with 12,480 departures.']
  - [entity, 'Station 3391 recorded 4,160 arrivals.']
  - [entity, Station 3047 handled 240 departures per dock.]
  - [unit, 'Trips from station 3218 were the longest on average, at 23.4 hours.']
  - [unit, Trips from station 3012 averaged 14.2 km.]
  - [direction, Station 3012 saw 730 fewer departures than arrivals.]
  - [direction, 'Departures exceeded arrivals at stations 3047, 3218 and 3264.']
  - [superlative, 'With 20 docks, #3391 is the smallest station.']
  - [superlative, 'Trips from station 3105 were the longest on average, at 17.5 minutes.']
  - [support, 'Station 3105, next to the railway terminus, had 12,480 departures.']
- id: bakery-products
  question: Which products and categories sold best last month?
  tables:
    products:
      columns: [product, category, units_sold, price_eur, revenue_eur]
      rows:
      - [Sourdough, Bread, 2400, 5.5, 13200]
      - [Baguette, Bread, 3900, 2.2, 8580]
      - [Rye loaf, Bread, 850, 4.8, 4080]
      - [Croissant, Pastry, 6200, 1.9, 11780]
      - [Cinnamon bun, Pastry, 2750, 3.2, 8800]
      - [Apple turnover, Pastry, 1100, 2.9, 3190]
      - [Carrot cake, Cake, 180, 24, 4320]
      - [Cheesecake, Cake, 215, 28, 6020]
  sound: ['Sourdough earned the most revenue, €13,200.', 'The bakery sold 6,200 croissants.', A cinnamon bun costs €3.20., Baguettes brought in about €8.6K., 'Bread was the top category by revenue, at €25,860.', Pastries made up 57% of units sold., Cheesecake is priced €4 above carrot cake., 'Total revenue was just shy of €60,000.', 'Within the Bread category, Baguette sold the most units.', 'The two cakes together generated €10,340, or about 17% of revenue.', 'Croissants outsold baguettes by 2,300 units.', 'Apple turnover is the weakest product by revenue (€3,190).', All three pastries cost less than €4., 'Despite selling fewer units than Baguette, Sourdough took €4,620 more in revenue.']
  unsound:
  - [digit, A cinnamon bun costs €3.60.]
  - [digit, 'Bread was the top category by revenue, at €26,860.']
  - [digit, Pastries made up 67% of units sold.]
  - [entity, 'The bakery sold 6,200 bagels.']
  - [entity, 'The Pastry category brought in €25,860.']
  - [entity, 'Rye loaf brought in €4,320.']
  - [unit, Baguettes brought in about €8.6M.]
  - [unit, Cheesecake is priced 4% above carrot cake.]
  - [direction, 'Baguettes outsold croissants by 2,300 units.']
  - [direction, 'Total revenue was just above €60,000.']
  - [superlative, 'Croissant earned the most revenue, €11,780.']
  - [superlative, 'Within the Bread category, Sourdough sold the most units.']
  - [support, Sourdough has the highest profit margin of any product.]
  - [support, 'The bakery sold 6,200 croissants, mostly before 10 am.']
- id: call-centre-routing
  question: What changed after the new call routing went live?
  tables:
    comparison:
      columns: [period, calls, avg_wait_sec, abandon_rate, first_call_resolution_pct, cost_per_call_usd]
      rows:
      - [before, 42500, 184, 0.112, 68.5, 6.4]
      - [after, 45900, 115, 0.063, 74.0, 6.72]
  sound: [The average wait fell from 184 seconds to 115 seconds., 'After the change, the centre took 45,900 calls.', Call volume was up 8%., Callers waited 69 seconds less on average after the switch., The abandonment rate stood at 11.2% before the new routing., First-call resolution improved by 5.5 percentage points to 74%., Cost per call rose to $6.72., Average waiting time dropped by 37.5%., Each call costs 32 cents more than it did before., 'The abandon rate fell by about 44% in relative terms, from 11.2% to 6.3%.', The average wait is now under two minutes., 'Waits got shorter even though there were 3,400 more calls.', 'Before the change, roughly one call in nine was abandoned.', 'The two periods cover 88,400 calls in all.']
  unsound:
  - [digit, The average wait fell from 184 seconds to 125 seconds.]
  - [digit, Call volume was up 6%.]
  - [digit, First-call resolution improved by 6.5 percentage points to 74%.]
  - [entity, 'Before the change, the centre took 45,900 calls.']
  - [entity, The abandonment rate stood at 11.2% after the new routing.]
  - [entity, Average handling time dropped by 37.5%.]
  - [unit, Callers waited 69 minutes less on average after the switch.]
  - [unit, The abandon rate fell by 44 percentage points.]
  - [unit, Each call costs $32 more than it did before.]
  - [direction, Cost per call fell to $6.72.]
  - [direction, The average wait rose from 115 seconds to 184 seconds.]
  - [direction, First-call resolution worsened by 5.5 percentage points.]
  - [support, The 37.5% drop in average waiting time is statistically significant.]
  - [support, Cost per call rose to $6.72 because more agents were hired.]
- id: airport-traffic
  question: How has traffic at Marlow Bay Airport developed since 2012?
  tables:
    traffic:
      columns: [year, passengers, flights, cargo_tonnes]
      rows:
      - [2012, 3120000, 34200, 18400]
      - [2013, 3265000, 35100, 19050]
      - [2014, 3490000, 36800, 18720]
      - [2015, 3810000, 39400, 20300]
      - [2016, 4175000, 41900, 21650]
      - [2017, 4520000, 44600, 23100]
      - [2018, 4780000, 46300, 24480]
      - [2019, 5000000, 45800, 23900]
      - [2020, 1350000, 17200, 26700]
      - [2021, 1980000, 22500, 29350]
      - [2022, 3940000, 37700, 27200]
      - [2023, 4850000, 43100, 25600]
      - [2024, 5335000, 45200, 26150]
  sound: ['The airport handled 5,335,000 passengers in 2024.', Passenger numbers plunged 73% in 2020., 'Cargo peaked in 2021 at 29,350 tonnes.', Some 4.2 million passengers used the airport in 2016., 'There were 2,100 more flights in 2024 than in 2023.', Passenger traffic grew 10% year on year in 2024., 'The busiest year for flights was 2018, with 46,300.', Passenger numbers rose every year from 2012 to 2019., 'By 2024, passenger traffic was 6.7% above its 2019 level.', Passenger numbers first topped four million in 2016., 'Between 2012 and 2024, cargo volume increased by about 42%.', Passenger traffic almost doubled between 2021 and 2022., 'In 2020, flights fell to 17,200 while cargo climbed to 26,700 tonnes.', Over 2022–2024 the airport served a total of 14.1 million passengers.]
  unsound:
  - [digit, 'The airport handled 5,353,000 passengers in 2024.']
  - [digit, Passenger numbers plunged 63% in 2020.]
  - [digit, 'Between 2012 and 2024, cargo volume increased by about 48%.']
  - [entity, Some 4.2 million passengers used the airport in 2015.]
  - [entity, 'The airport handled 18,400 tonnes of cargo in 2011.']
  - [entity, The number of flights grew 10% year on year in 2024.]
  - [unit, 'Cargo peaked in 2021 at 29,350 kg.']
  - [unit, Some 4.2 billion passengers used the airport in 2016.]
  - [direction, 'There were 2,100 fewer flights in 2024 than in 2023.']
  - [direction, 'By 2024, passenger traffic was 6.7% below its 2019 level.']
  - [superlative, 'The busiest year for flights was 2019, with 45,800.']
  - [superlative, 'Cargo peaked in 2022 at 27,200 tonnes.']
  - [support, Passenger traffic grew 10% in 2024 after a second runway opened.]
  - [support, Passenger numbers will pass six million in 2026.]
- id: town-recycling
  question: How has recycling changed in the three towns since 2020?
  tables:
    waste:
      columns: [town, year, collected_tonnes, recycled_tonnes]
      rows:
      - [Ashby, 2020, 24000, 8400]
      - [Ashby, 2021, 24600, 9100]
      - [Ashby, 2022, 23800, 9750]
      - [Ashby, 2023, 23100, 10300]
      - [Ashby, 2024, 22500, 10800]
      - [Brinmouth, 2020, 41200, 12500]
      - [Brinmouth, 2021, 42700, 13150]
      - [Brinmouth, 2022, 43500, 12900]
      - [Brinmouth, 2023, 44100, 14200]
      - [Brinmouth, 2024, 45000, 15300]
      - [Colden, 2020, 11800, 6150]
      - [Colden, 2021, 12100, 6400]
      - [Colden, 2022, 11650, 6280]
      - [Colden, 2023, 11400, 5990]
      - [Colden, 2024, 11200, 5600]
  sound: ['Ashby recycled 10,800 tonnes in 2024.', 'Brinmouth collected 43,500 tonnes of waste in 2022.', Colden recycled exactly half of its waste in 2024., Ashby's recycling rate climbed from 35% in 2020 to 48% in 2024., 'Brinmouth recycled 1,100 tonnes more in 2024 than the year before.', Recycled tonnage in Colden fell about 9% between 2020 and 2024., 'The three towns collected 78,700 tonnes in 2024.', Brinmouth collected the most waste in every year., 'Colden''s recycled tonnage peaked in 2021, at 6,400 tonnes.', Ashby is the only town whose recycled tonnage rose every year., 'Over the five years, Ashby recycled 48,350 tonnes.', 'Brinmouth had the lowest recycling rate in 2024, at 34%.', 'In 2023, Colden recycled roughly 6,000 tonnes.', Brinmouth collected twice as much waste as Ashby in 2024.]
  unsound:
  - [digit, 'Ashby recycled 10,600 tonnes in 2024.']
  - [digit, 'The three towns collected 77,800 tonnes in 2024.']
  - [digit, Ashby's recycling rate climbed from 35% in 2020 to 58% in 2024.]
  - [entity, 'Brinmouth collected 43,500 tonnes of waste in 2023.']
  - [entity, 'Brinmouth recycled 43,500 tonnes of waste in 2022.']
  - [entity, 'Dalewick recycled 10,800 tonnes in 2024.']
  - [entity, 'Over the five years, Colden recycled 48,350 tonnes.']
  - [unit, 'In 2023, Colden recycled roughly 6,000 kilograms.']
  - [direction, Recycled tonnage in Colden rose about 9% between 2020 and 2024.]
  - [direction, 'Brinmouth recycled 1,100 tonnes less in 2024 than the year before.']
  - [superlative, 'Ashby had the highest recycling rate in 2024, at 48%.']
  - [superlative, 'Colden''s recycled tonnage peaked in 2022, at 6,280 tonnes.']
  - [support, 'Ashby recycled 10,800 tonnes in 2024, beating the council''s target.']
  - [support, Glass was the main material recycled in Brinmouth.]
- id: department-travel
  question: How does travel spending compare with budget and headcount by department?
  tables:
    spend:
      columns: [dept_id, travel_spend_usd, trips]
      rows:
      - [10, 372000, 310]
      - [20, 153000, 85]
      - [30, 96800, 88]
      - [40, 27200, 34]
      - [50, 126000, 140]
    departments:
      columns: [dept_id, department, headcount, travel_budget_usd]
      rows:
      - [10, Sales, 62, 340000]
      - [20, Engineering, 170, 180000]
      - [30, Marketing, 22, 110000]
      - [40, Finance, 17, 32000]
      - [50, Support, 84, 120000]
  sound: ['Sales spent $372,000 on travel, more than any other department.', Engineering has a headcount of 170., Marketing took 88 trips., 'Sales overshot its travel budget by $32,000.', Engineering used 85% of its travel budget., Company-wide travel spending came to $775K., Only Sales and Support went over budget., 'Travel spend per head was $6,000 in Sales, compared with $900 in Engineering.', 'Finance (department 40) spent about $27,000.', Sales accounts for 48% of all travel spending., 'Overall, spending was $7,000 under the combined budget of $782,000.', 'Engineering''s trips were the most expensive, averaging $1,800 each.', Support was 5% over budget., Marketing employees averaged four trips each.]
  unsound:
  - [digit, 'Sales overshot its travel budget by $23,000.']
  - [digit, Company-wide travel spending came to $757K.]
  - [digit, Engineering used 95% of its travel budget.]
  - [entity, Engineering took 88 trips.]
  - [entity, 'Legal spent about $27,000 on travel.']
  - [entity, 'Marketing spent $110,000 on travel.']
  - [entity, Only Sales and Marketing went over budget.]
  - [unit, 'Sales spent €372,000 on travel, more than any other department.']
  - [unit, Company-wide travel spending came to $775M.]
  - [direction, Support was 5% under budget.]
  - [direction, 'Overall, spending was $7,000 over the combined budget of $782,000.']
  - [superlative, 'Sales'' trips were the most expensive, averaging $1,200 each.']
  - [superlative, 'Support is the largest department, with 84 employees.']
  - [support, 'Sales overshot its travel budget by $32,000 because of rising air fares.']
- id: appliance-warranty
  question: What does the Norvane dishwasher warranty cover?
  tables:
    t:
      columns: [n]
      rows:
      - [1]
  passages: [Norvane warrants each dishwasher against defects in materials and workmanship for 24 months from the date of delivery. The wash motor is covered for ten years if the appliance is registered within 90 days of purchase. The warranty does not cover cosmetic damage or faults caused by limescale. Commercial use voids the warranty., 'Claims must be accompanied by the original proof of purchase. An engineer will attend within five working days. If no fault is found, a call-out fee of £65 is payable. Norvane will replace the appliance after three unsuccessful repairs. These terms took effect on 1 April 2025.']
  sound: [The dishwasher is under warranty for 24 months from delivery., Norvane covers defects in materials and workmanship for two years., Registering within 90 days of purchase gets the wash motor ten years of cover., Cosmetic damage is not covered., The terms exclude "faults caused by limescale"., Using the dishwasher commercially voids the warranty., Customers need the original proof of purchase to make a claim., Norvane promises that an engineer "will attend within five working days"., A £65 call-out fee applies when no fault is found., 'After three failed repairs, Norvane replaces the appliance.', 'The warranty terms came into force on April 1, 2025.', The warranty protects against "defects in materials and workmanship"., The warranty period runs from the delivery date., An engineer visit is due within 5 working days.]
  unsound:
  - [digit, The dishwasher is under warranty for 36 months from delivery.]
  - [digit, An £85 call-out fee applies when no fault is found.]
  - [digit, 'After five failed repairs, Norvane replaces the appliance.']
  - [entity, Registering within 90 days of purchase gets the drain pump ten years of cover.]
  - [entity, The dishwasher is under warranty for 24 months from registration.]
  - [unit, An engineer visit is due within 5 weeks.]
  - [unit, A €65 call-out fee applies when no fault is found.]
  - [direction, 'The warranty terms expired on April 1, 2025.']
  - [quote, Norvane promises that an engineer "will attend within two working days".]
  - [quote, The warranty protects against "defects in design and workmanship".]
  - [quote, The terms exclude "all damage caused by hard water".]
  - [support, Cosmetic damage is covered.]
  - [support, The warranty can be transferred to a new owner.]
  - [support, A £65 call-out fee applies to every engineer visit.]
- id: fishery-report
  question: What does the harbour authority's report say about the 2024 season?
  tables:
    t:
      columns: [n]
      rows:
      - [1]
  passages: ['Landings at Skarvik rose to 18,600 tonnes in 2024 from 15,500 tonnes in 2023. Herring was the largest species by weight, at 9,300 tonnes, followed by mackerel at 5,200 tonnes. Cod landings fell by 14% because the eastern grounds were closed for six weeks. The total value of the catch was €41.5 million.', The registered fleet shrank from 74 vessels to 68. The authority described the condition of the north quay as "poor but stable". Repairs are expected to cost €3.2 million and will begin in September 2025. Harbour dues will not increase before 2027. The Marine Fund has not yet decided whether to contribute to the repairs.]
  sound: ['Skarvik landed 18,600 tonnes of fish in 2024.', Landings were up 20% on 2023., 'Herring was the top species by weight, with 9,300 tonnes.', Herring made up half of the 2024 landings., Cod landings dropped 14%., The report attributes the fall in cod landings to a six-week closure of the eastern grounds., The catch was worth €41.5m., 'The fleet now numbers 68 vessels, down from 74.', The authority calls the north quay's condition "poor but stable"., Repairs to the north quay are due to start in September 2025., The quay repairs are expected to cost about €3 million., 'According to the report, harbour dues "will not increase before 2027".', 'Mackerel came second by weight, at 5,200 tonnes.', A contribution from the Marine Fund is still undecided.]
  unsound:
  - [digit, 'Skarvik landed 16,800 tonnes of fish in 2024.']
  - [digit, Landings were up 25% on 2023.]
  - [entity, 'Skarvik landed 15,500 tonnes of fish in 2024.']
  - [entity, Mackerel landings dropped 14%.]
  - [entity, Repairs to the south quay are due to start in September 2025.]
  - [unit, The catch was worth €41.5bn.]
  - [unit, The eastern grounds were closed for six months.]
  - [direction, Cod landings grew 14%.]
  - [direction, The fleet grew from 68 vessels to 74.]
  - [quote, The authority calls the north quay's condition "poor and unstable".]
  - [quote, 'According to the report, harbour dues "will not increase before 2029".']
  - [superlative, 'Mackerel was the top species by weight, with 5,200 tonnes.']
  - [support, The Marine Fund has agreed to contribute to the repairs.]
  - [support, The report attributes the fall in cod landings to warmer seas.]
- id: laptop-purchase
  question: Which laptop should be the standard model, weighing battery life, benchmark score and price?
  tables:
    laptops:
      columns: [model, price_usd, battery_hours, benchmark_score, weight_kg]
      rows:
      - [Aero Slim, 1290, 15.5, 7400, 1.15]
      - [Bastion Pro, 1850, 9, 11200, 2.3]
      - [Cirrus Air, 1120, 17, 8600, 1.35]
      - [Dynamo Lite, 780, 10.5, 5300, 1.6]
      - [Ember Plus, 1480, 12, 9100, 1.75]
  decide:
    from: laptops
    option: model
    exclude:
    - {when: weight_kg > 2, because: heavier than 2 kg}
    rank:
    - {by: battery_hours, order: desc, weight: 0.5}
    - {by: benchmark_score, order: desc, weight: 0.3}
    - {by: price_usd, order: asc, weight: 0.2}
    take: 1
  sound: [Cirrus Air is the recommended laptop., 'Cirrus Air has the longest battery life, at 17 hours.', 'Bastion Pro was excluded because, at 2.3 kg, it is over the 2 kg limit.', Dynamo Lite is the cheapest model at $780., Battery life carried 50% of the weight in the ranking., The ranking gave the benchmark score a weight of 0.3 and price a weight of 0.2., Aero Slim costs $170 more than Cirrus Air., Aero Slim finished second overall., 'Among the eligible models, Ember Plus has the best benchmark score (9,100).', Four of the five laptops met the weight limit., 'Ember Plus sells for about $1,500.', Cirrus Air scores 16% higher than Aero Slim on the benchmark., 'Aero Slim is the lightest option, weighing 1.15 kg.', Cirrus Air came out on top although it is not the cheapest.]
  unsound:
  - [digit, Aero Slim costs $190 more than Cirrus Air.]
  - [digit, Battery life carried 60% of the weight in the ranking.]
  - [entity, Aero Slim is the recommended laptop.]
  - [entity, Price carried 50% of the weight in the ranking.]
  - [entity, Ember Plus was excluded for being heavier than 2 kg.]
  - [entity, Falcon Book is the cheapest model at $780.]
  - [unit, 'Aero Slim is the lightest option, weighing 1.15 lb.']
  - [unit, 'Cirrus Air has the longest battery life, at 17 days.']
  - [direction, Cirrus Air scores 16% lower than Aero Slim on the benchmark.]
  - [direction, Price counted for more than battery life in the ranking.]
  - [superlative, 'Ember Plus has the best benchmark score of all five models (9,100).']
  - [superlative, 'Cirrus Air is the lightest option, weighing 1.35 kg.']
  - [support, Cirrus Air was recommended because of its three-year warranty.]
  - [support, Bastion Pro was excluded for being too expensive.]
- id: bridge-repairs
  question: Which two bridges should be repaired first?
  tables:
    bridges:
      columns: [bridge_id, owner, condition_index, daily_vehicles, repair_cost_usd, last_inspected]
      rows:
      - [417, County, 42, 12600, 1850000, '2024-05-14']
      - [522, State, 35, 28400, 4200000, '2024-03-02']
      - [608, County, 58, 7300, 640000, '2023-10-19']
      - [731, County, 38, 450, 310000, '2024-08-07']
      - [845, County, 47, 9800, 1150000, '2023-06-26']
      - [903, County, 71, 15200, 420000, '2024-11-12']
  decide:
    from: bridges
    option: bridge_id
    exclude:
    - {when: owner = 'State', because: owned by the state}
    - {when: daily_vehicles < 1000, because: fewer than 1000 vehicles a day}
    rank:
    - {by: condition_index, order: asc}
    take: 2
  sound: [Bridges 417 and 845 were selected for repair., 'Bridge 522 has the lowest condition index, 35, but was excluded because the state owns it.', Bridge 731 was ruled out as it carries only 450 vehicles a day., Repairing bridge 417 would cost $1.85 million., The two selected bridges will cost a combined $3 million to repair., 'Bridge 845 was last inspected on June 26, 2023.', 'Bridge 903 has the highest condition index, at 71.', Five of the six bridges belong to the county., 'Bridge 417 carries 2,800 more vehicles a day than bridge 845.', Bridge 608 ranked third among the eligible bridges and was not chosen., 'About 28,000 vehicles cross bridge 522 each day.', Bridge 522 alone represents 49% of the total repair cost of all six bridges., 'The most recent inspection was of bridge 903, in November 2024.', 'Bridge 731 would be the cheapest to fix, at $310K.']
  unsound:
  - [digit, Repairing bridge 417 would cost $1.58 million.]
  - [digit, 'Bridge 845 was last inspected on June 16, 2023.']
  - [digit, Four of the six bridges belong to the county.]
  - [entity, Bridges 417 and 731 were selected for repair.]
  - [entity, 'Bridge 854 was last inspected on June 26, 2023.']
  - [entity, Bridge 731 was excluded because the state owns it.]
  - [unit, 'About 28,000 vehicles cross bridge 522 each hour.']
  - [unit, 'Bridge 731 would be the cheapest to fix, at $310M.']
  - [direction, 'Bridge 417 carries 2,800 fewer vehicles a day than bridge 845.']
  - [direction, Bridge 608 was last inspected after bridge 417.]
  - [superlative, 'Bridge 417 has the lowest condition index of the six, 42.']
  - [superlative, 'Bridge 903 would be the cheapest to fix, at $420K.']
  - [support, Bridge 417 was selected because its deck is corroded.]
  - [support, Bridge 522 will be repaired by the state next year.]
- id: conference-venue
  question: Which venue should host the annual conference?
  tables:
    venues:
      columns: [venue, city, capacity, day_rate_eur, station_distance_km, rating]
      rows:
      - [Glasshouse Forum, Ghent, 650, 14500, 0.8, 4.6]
      - [Old Mint Hall, Ghent, 380, 8200, 1.4, 4.8]
      - [Dockside Centre, Antwerp, 900, 18000, 2.5, 4.3]
      - [Linden Pavilion, Leuven, 520, 11600, 1.1, 4.4]
      - [Meridian Expo, Antwerp, 1400, 10900, 7.2, 3.9]
  decide:
    from: venues
    option: venue
    exclude:
    - {when: capacity < 500, because: fewer than 500 seats}
    - {when: station_distance_km > 3, because: more than 3 km from a station}
    rank:
    - {by: day_rate_eur, order: asc}
    take: 1
  passages: [The Linden Pavilion requires a deposit of 25% on signing. Bookings may be cancelled free of charge up to 120 days before the event. Outside caterers are not permitted. The day rate includes audiovisual equipment but excludes security staff.]
  sound: [Linden Pavilion in Leuven is the recommended venue., 'At €11,600 a day, Linden Pavilion is the cheapest venue that meets the requirements.', Old Mint Hall was eliminated because it seats only 380., 'Meridian Expo is the largest venue, with room for 1,400.', Meridian Expo was excluded for being 7.2 km from a station., 'Glasshouse Forum costs €2,900 more per day than Linden Pavilion.', 'Old Mint Hall has the best rating, 4.8.', Glasshouse Forum is just 800 metres from a station., Two of the five venues are in Antwerp., 'Linden Pavilion is 20% cheaper than the runner-up, Glasshouse Forum.', Linden Pavilion asks for a 25% deposit on signing., Linden Pavilion's terms allow cancellation "free of charge up to 120 days before the event"., Linden Pavilion does not allow outside caterers., Dockside Centre charges €18K a day.]
  unsound:
  - [digit, 'Glasshouse Forum costs €3,900 more per day than Linden Pavilion.']
  - [digit, Linden Pavilion asks for a 35% deposit on signing.]
  - [entity, Linden Pavilion in Ghent is the recommended venue.]
  - [entity, Dockside Centre asks for a 25% deposit on signing.]
  - [entity, 'Riverbank Arena is the largest venue, with room for 1,400.']
  - [unit, Meridian Expo was excluded for being 7.2 miles from a station.]
  - [unit, Dockside Centre charges €18K a week.]
  - [direction, 'Linden Pavilion is 20% more expensive than the runner-up, Glasshouse Forum.']
  - [quote, Linden Pavilion's terms allow cancellation "free of charge up to 120 hours before the event".]
  - [quote, Linden Pavilion's terms say that outside caterers "are not encouraged".]
  - [superlative, 'At €11,600 a day, Linden Pavilion is the cheapest of the five venues.']
  - [superlative, 'Glasshouse Forum has the best rating, 4.6.']
  - [support, Linden Pavilion's day rate includes security staff.]
  - [support, Linden Pavilion offers free parking to delegates.]
- id: podcast-renewals
  question: Which three shows should be renewed?
  tables:
    shows:
      columns: [show, genre, episodes, downloads, completion_rate, profit_usd]
      rows:
      - [Cold Trail, True crime, 24, 3840000, 0.81, 212000]
      - [Night Docket, True crime, 16, 1520000, 0.74, 64500]
      - [Market Minute, Business, 250, 5250000, 0.92, 148000]
      - [Founders Table, Business, 40, 880000, 0.56, 71000]
      - [Deep Orbit, Science, 30, 1260000, 0.77, 38500]
      - [Lab Notes, Science, 20, 340000, 0.68, -22000]
      - [Extra Time, Sport, 76, 2110000, 0.63, -47500]
  decide:
    from: shows
    option: show
    exclude:
    - {when: profit_usd < 0, because: made a loss}
    - {when: completion_rate < 0.6, because: completion rate below 60%}
    rank:
    - {by: profit_usd, order: desc}
    take: 3
  sound: ['Cold Trail, Market Minute and Night Docket are the three shows to renew.', 'Cold Trail was the most profitable show, earning $212,000.', Market Minute led on downloads with 5.25 million., 'Extra Time lost $47,500.', Founders Table was dropped because its 56% completion rate is below the 60% threshold., Lab Notes and Extra Time were both excluded for making a loss., 'Deep Orbit qualified but fell $26,000 short of Night Docket''s profit.', The two true crime shows drew 5.36M downloads between them., 'Cold Trail averaged 160,000 downloads per episode.', Night Docket has a completion rate of 74%., 'The three renewed shows made a combined profit of $424,500.', Market Minute accounts for about 35% of all downloads., Neither science show was selected for renewal., 'Deep Orbit released 30 episodes, ten more than Lab Notes.']
  unsound:
  - [digit, 'Extra Time lost $45,700.']
  - [digit, 'The three renewed shows made a combined profit of $442,500.']
  - [digit, Night Docket has a completion rate of 78%.]
  - [entity, 'Cold Trail, Market Minute and Founders Table are the three shows to renew.']
  - [entity, The two business shows drew 5.36M downloads between them.]
  - [entity, Morning Brief led on downloads with 5.25 million.]
  - [unit, Night Docket has a completion rate of 0.74%.]
  - [unit, 'Cold Trail averaged 160,000 downloads per week.']
  - [direction, 'Extra Time made a profit of $47,500.']
  - [direction, 'Deep Orbit released 30 episodes, ten fewer than Lab Notes.']
  - [superlative, 'Market Minute was the most profitable show, earning $148,000.']
  - [superlative, 'Lab Notes made the biggest loss, $22,000.']
  - [support, 'Extra Time lost $47,500 after its main sponsor withdrew.']
  - [support, Cold Trail is especially popular with listeners under 35.]
- id: water-mains
  question: Which two zones should get new water mains?
  tables:
    zones:
      columns: [zone, supplied_m3_per_day, leakage_m3_per_day, bursts, works_under_way]
      rows:
      - [Upper Heath, 12000, 2640, 31, 'no']
      - [Mill Quarter, 8500, 2550, 44, 'no']
      - [Old Town, 15000, 4200, 58, 'yes']
      - [Southbank, 21000, 1890, 17, 'no']
      - [Fernside, 4800, 720, 8, 'no']
    network:
      columns: [zone, mains_km, households]
      rows:
      - [Upper Heath, 96, 26400]
      - [Mill Quarter, 55, 17000]
      - [Old Town, 84, 30500]
      - [Southbank, 140, 52300]
      - [Fernside, 45, 11800]
  decide:
    from: zones
    option: zone
    exclude:
    - {when: works_under_way = 'yes', because: works already under way}
    rank:
    - {by: leakage_m3_per_day, order: desc}
    take: 2
  sound: [Upper Heath and Mill Quarter were picked for new mains., 'Old Town leaks the most, 4,200 m³ a day, but was left out because works are already under way there.', Mill Quarter had 44 bursts., 'Mill Quarter loses 30% of the water supplied to it, the highest share of any zone.', 'Leakage across the five zones totals 12,000 cubic metres per day.', 'Southbank has the longest network, with 140 km of mains.', Upper Heath leaks 90 cubic metres a day more than Mill Quarter., 'The two chosen zones serve 43,400 households.', Old Town loses 50 cubic metres a day per kilometre of mains., 'Fernside serves nearly 12,000 households.', Old Town is responsible for 35% of total leakage., Mill Quarter recorded 0.8 bursts per km of mains., 'Fernside had the fewest bursts, eight.', Southbank receives the most water yet leaks only 9% of it.]
  unsound:
  - [digit, Mill Quarter had 49 bursts.]
  - [digit, 'The two chosen zones serve 44,300 households.']
  - [digit, Old Town is responsible for 38% of total leakage.]
  - [entity, Upper Heath and Old Town were picked for new mains.]
  - [entity, 'Eastgate serves nearly 12,000 households.']
  - [entity, 'Upper Heath leaks 12,000 cubic metres per day.']
  - [unit, 'Leakage across the five zones totals 12,000 litres per day.']
  - [unit, 'Southbank has the longest network, with 140 miles of mains.']
  - [direction, Upper Heath leaks 90 cubic metres a day less than Mill Quarter.]
  - [direction, 'Fernside serves more than 12,000 households.']
  - [superlative, 'Old Town loses 28% of the water supplied to it, the highest share of any zone.']
  - [superlative, 'Southbank had the fewest bursts, 17.']
  - [support, Mill Quarter had 44 bursts because its pipes are cast iron.]
  - [support, New mains will halve leakage in Upper Heath.]
- id: mountain-weather
  question: What was the weather like at Tarn Pass in the week of 13 January 2025?
  tables:
    daily:
      columns: [Date, Low (°C), High (°C), Snowfall (cm), Peak gust (km/h), Road status]
      rows:
      - ['2025-01-13', -6.5, 1.5, 0, 32, open]
      - ['2025-01-14', -8.0, -1.0, 12, 48, open]
      - ['2025-01-15', -11.5, -4.5, 34, 96, closed]
      - ['2025-01-16', -14.2, -7.0, 21, 83, closed]
      - ['2025-01-17', -17.8, -5.5, 5, 41, open]
      - ['2025-01-18', -9.4, 0.5, 0, null, open]
      - ['2025-01-19', -4.0, 3.5, 8, 27, open]
  passages: [The pass is closed whenever gusts exceed 80 km/h. Snow chains are compulsory for lorries from 1 November to 31 March. The road authority advises drivers to carry warm clothing and a full tank of fuel.]
  sound: ['The coldest reading of the week was −17.8°C, on 17 January.', 'On January 15, 34 cm of snow fell.', Snowfall for the week totalled 80 cm., The road was closed on two of the seven days., Gusts peaked at 96 km/h on 15 January., 'The daily high reached 3.5°C on 19 January, the mildest of the week.', The low on 16 January was about 14 degrees below zero., No gust reading is available for 18 January., The daily low rose by 8.4 degrees between 17 and 18 January., Lows stayed below freezing all week., The snow on 15 January made up 42.5% of the week's total., 'On both days when the road was closed, gusts were above 80 km/h.', The rules state that the pass is closed "whenever gusts exceed 80 km/h"., Lorries must use snow chains between 1 November and 31 March.]
  unsound:
  - [digit, 'The coldest reading of the week was −18.7°C, on 17 January.']
  - [digit, The road was closed on three of the seven days.]
  - [entity, 'On January 16, 34 cm of snow fell.']
  - [entity, 'On February 15, 34 cm of snow fell.']
  - [entity, The high on 14 January was −8°C.]
  - [unit, Gusts peaked at 96 mph on 15 January.]
  - [unit, 'The daily high reached 3.5°F on 19 January, the mildest of the week.']
  - [direction, The low on 16 January was about 14 degrees above zero.]
  - [direction, The daily low fell by 8.4 degrees between 17 and 18 January.]
  - [quote, The rules state that the pass is closed "whenever winds approach 80 km/h".]
  - [quote, The rules say snow chains are "recommended for lorries".]
  - [superlative, 'The heaviest snowfall of the week was 21 cm, on 16 January.']
  - [support, An avalanche closed the road on 15 January.]
  - [support, All cars must use snow chains between 1 November and 31 March.]
- id: water-leakage
  question: Which supply zones should get mains replacement first?
  tables:
    zones:
      columns: [zone, supplied_m3, lost_m3, bursts, mains_km, last_renewed]
      rows:
      - [Ashby, 2400000, 432000, 38, 152, '1998-05-01']
      - [Brook End, 1150000, 310500, 44, 88, '2021-10-01']
      - [Castleton, 3680000, 515200, 51, 240, '2004-03-01']
      - [Denholm, 920000, 220800, 29, 61, '1987-08-01']
      - [Elmstead, 1850000, 166500, 12, 119, '2012-06-01']
  decide:
    from: zones
    option: zone
    exclude:
    - {when: last_renewed >= '2020-01-01', because: mains renewed in 2020 or later}
    rank:
    - {by: lost_m3, order: desc}
    take: 2
  passages: [This notice from the regulator requires the company to reduce leakage by at least 15% before April 2028. Bursts must be repaired within five days of being reported. Leaks on pipes owned by customers are excluded from the target. Progress reports are due every six months.]
  sound: [Castleton and Ashby are the two zones picked for mains replacement., 'Castleton lost the most water, 515,200 cubic metres.', 'Brook End loses 27% of the water supplied to it, the worst rate of any zone.', Brook End was set aside because its mains were renewed in 2021., Losses across the five zones come to 1.645 million m³., 'Ashby had 38 bursts on 152 km of mains, or one for every 4 km.', Denholm's mains were last renewed in August 1987., The network suffered 174 bursts in all., Castleton receives four times as much water as Denholm., Elmstead had 17 fewer bursts than Denholm., The two selected zones account for about 58% of all water lost., The regulator's notice requires leakage to be cut "by at least 15% before April 2028"., Reported bursts must be repaired within five days., Leaks on customers' own pipes are left out of the target.]
  unsound:
  - [digit, 'Castleton lost the most water, 512,500 cubic metres.']
  - [digit, The network suffered 164 bursts in all.]
  - [entity, Castleton and Denholm are the two zones picked for mains replacement.]
  - [entity, Elmstead's mains were last renewed in August 1987.]
  - [unit, 'Ashby lost 432,000 litres of water.']
  - [unit, Castleton has 240 miles of mains.]
  - [direction, Elmstead had 17 more bursts than Denholm.]
  - [quote, The regulator's notice requires leakage to be cut "by at most 15% before April 2028".]
  - [quote, The notice says bursts must be "inspected within five days of being reported".]
  - [superlative, 'Brook End had the most bursts, 44.']
  - [support, Leaks on customers' own pipes count towards the target.]
  - [support, The company will lose its licence if it misses the leakage target.]
- id: airline-routes
  question: How did the routes from Dublin perform in 2024 against 2023?
  tables:
    routes:
      columns: [destination, year, passengers, load_factor, avg_delay_minutes]
      rows:
      - [Boston, 2023, 212400, 0.861, 19.4]
      - [Boston, 2024, 231516, 0.884, 16.1]
      - [Berlin, 2023, 148000, 0.823, 12.7]
      - [Berlin, 2024, 139120, 0.792, 15.9]
      - [Malaga, 2023, 305600, 0.931, 22.5]
      - [Malaga, 2024, 342272, 0.946, 27.3]
      - [Oslo, 2023, 54000, 0.688, 8.2]
      - [Oslo, 2024, 70200, 0.754, 7.5]
  sound: ['Malaga was the busiest route in 2024, carrying some 342,000 passengers.', Passenger numbers to Oslo jumped 30%., 'Berlin lost 8,880 passengers year on year, a drop of 6%.', 'Boston flights were 88.4% full in 2024, up from 86.1% a year earlier.', 'The four routes carried 720,000 passengers in 2023.', Average delays on the Malaga route lengthened by 4.8 minutes., Oslo had the shortest average delay in both years., Load factors improved on every route except Berlin., 'In 2024, Boston and Berlin averaged delays of 16.1 and 15.9 minutes, respectively.', Oslo's load factor gained 6.6 percentage points., Overall traffic on the four routes grew by 8.8% in 2024., Berlin carried about twice as many passengers as Oslo in 2024., No route averaged a delay of more than half an hour in either year., Boston's share of 2023 passengers was 29.5%.]
  unsound:
  - [digit, 'Malaga carried some 324,000 passengers in 2024.']
  - [digit, Oslo's load factor gained 7.6 percentage points.]
  - [digit, 'The four routes carried 750,000 passengers in 2023.']
  - [entity, Boston flights were 88.4% full in 2023.]
  - [entity, Passenger numbers to Malaga jumped 30%.]
  - [unit, Average delays on the Malaga route lengthened by 4.8 hours.]
  - [unit, Oslo carried 70.2 million passengers in 2024.]
  - [direction, 'Berlin gained 8,880 passengers year on year.']
  - [direction, Boston's average delay was longer in 2024 than in 2023.]
  - [superlative, 'Berlin had the lowest load factor in 2024, at 79.2%.']
  - [superlative, Malaga's 12% passenger growth was the fastest of any route.]
  - [support, Air traffic control strikes pushed Malaga's average delay up to 27.3 minutes.]
- id: home-insurance
  question: What did home insurance claims cost by peril last year?
  tables:
    claims:
      columns: [Peril, Claims filed, Claims paid, Total paid ($000), Avg days to settle]
      rows:
      - [Water damage, 4210, 3789, 18945, 34]
      - [Fire, 380, 361, 21660, 96]
      - [Theft, 1540, 1155, 3465, 21]
      - [Storm, 2870, 2583, 12915, 45]
      - [Subsidence, 120, 66, 3015, 210]
  passages: ['This policy does not cover damage caused by gradual wear and tear. A theft must be reported to the police within 24 hours. A deductible of $500 applies to each claim, except subsidence claims, for which it is $2,500.', Cover for water damage is suspended when the home has been unoccupied for more than 60 consecutive days. It resumes when the home is occupied again.]
  sound: ['Fire was the costliest peril, with $21.7 million paid out.', 'Water damage generated the most claims, with 4,210 filed.', The insurer paid $60 million in total., Three-quarters of theft claims were paid., 'Subsidence claims take 210 days to settle on average, ten times as long as theft claims.', 'The average paid fire claim cost $60,000.', 'Of 2,870 storm claims filed, 287 were not paid.', Fire made up about 4% of claims filed but 36% of the money paid., 'Theft payouts came to $3,465,000.', 'Storm claims took 11 days longer to settle than water damage claims, on average.', The policy excludes "damage caused by gradual wear and tear"., Policyholders have to report a theft to the police within 24 hours., 'The deductible is $500 for most claims but $2,500 for subsidence.', Cover for water damage is suspended once a home has stood empty for more than 60 consecutive days.]
  unsound:
  - [digit, 'Fire was the costliest peril, with $27.1 million paid out.']
  - [digit, 'The deductible for subsidence is $3,500.']
  - [entity, 'The insurer paid 4,210 water damage claims.']
  - [entity, Storm claims take 96 days to settle on average.]
  - [unit, 'Theft payouts came to $3,465 in total.']
  - [unit, Policyholders have to report a theft to the police within 24 days.]
  - [direction, 'Storm claims settled 11 days faster than water damage claims, on average.']
  - [quote, The policy excludes "damage caused by sudden wear and tear".]
  - [quote, The policy says a theft "should be reported to the insurer within 24 hours".]
  - [superlative, 'Water damage was the costliest peril, at $18.9 million.']
  - [support, The policy covers damage from gradual wear and tear.]
  - [support, The policy pays for temporary accommodation after a fire.]
- id: library-loans
  question: How did print and digital borrowing move through 2024?
  tables:
    loans:
      columns: [month, print_loans, ebook_loans, visits]
      rows:
      - ['2024-01-01', 41200, 12300, 58400]
      - ['2024-02-01', 38900, 12100, 55100]
      - ['2024-03-01', 42750, 12900, 61300]
      - ['2024-04-01', 40100, 13400, 57800]
      - ['2024-05-01', 37600, 13800, 54200]
      - ['2024-06-01', 44300, 14600, 63900]
      - ['2024-07-01', 51800, 16200, 72500]
      - ['2024-08-01', 49400, 16900, 69700]
      - ['2024-09-01', 39200, 15100, null]
      - ['2024-10-01', 40650, 15500, 59600]
      - ['2024-11-01', 38100, 15900, 56000]
      - ['2024-12-01', 31000, 17300, 43500]
  sound: ['Print loans peaked in July at 51,800.', December was the weakest month for print but the strongest for e-books., 'The libraries lent 495,000 print items over the year.', E-book loans rose about 41% between January and December., The visit count for September is missing., 'E-book loans averaged roughly 14,700 a month.', 'Visits fell by 12,500 from November to December.', Print loans exceeded e-book loans in all twelve months., E-books made up 26% of all loans in 2024., 'First-quarter print loans totalled 122,850.', July and August drew 72.5K and 69.7K visits respectively., 'Print and e-book loans together reached 68,000 in July.', 'E-book borrowing climbed steadily from 12,100 in February to 16,900 in August.', 'In March 2024, print loans outnumbered e-book loans by more than three to one.']
  unsound:
  - [digit, 'Print loans peaked in July at 51,300.']
  - [digit, 'First-quarter print loans totalled 128,250.']
  - [digit, E-book loans rose about 44% between January and December.]
  - [entity, 'There were 44,300 print loans in May.']
  - [entity, 'The libraries recorded 40,650 visits in October.']
  - [entity, The visit count for April is missing.]
  - [unit, The libraries lent 4.95 million print items over the year.]
  - [direction, 'Visits rose by 12,500 from November to December.']
  - [direction, E-book loans exceeded print loans in December.]
  - [superlative, 'E-book loans peaked in August at 16,900.']
  - [superlative, May was the weakest month for print loans.]
  - [support, 'The summer reading challenge lifted July''s print loans to 51,800.']
- id: staff-turnover
  question: Where is staff turnover highest, and how does pay compare?
  tables:
    departments:
      columns: [dept_id, department, headcount, leavers, turnover_rate, median_salary_gbp, engagement_score]
      rows:
      - [D10, Engineering, 320, 32, 0.1, 68500, 7.8]
      - [D20, Customer Support, 250, 70, 0.28, 29400, 6.1]
      - [D30, Sales, 180, 36, 0.2, 47200, 7.0]
      - [D40, Finance, 60, 3, 0.05, 54000, 7.4]
      - [D50, Legal, 16, 2, 0.125, 81000, null]
      - [D60, Operations, 174, 27, 0.155, 36800, 6.7]
  passages: [The staff handbook requires employees who have passed probation to give two months' notice. Exit interviews are voluntary and confidential. A retention bonus may not exceed 10% of base salary. Engagement scores are not published for departments with fewer than 20 staff.]
  sound: ['Customer Support has the highest turnover, at 28%.', 'The company employs 1,000 people across six departments.', 'Company-wide, 170 people left, equal to 17% of headcount.', One in five Sales staff left., Median pay in Engineering is £68.5k., 'The median salary in Legal is £27,000 higher than in Finance.', Turnover in Sales is double the rate in Engineering., Customer Support has a quarter of the headcount but 41% of the leavers., Engagement scores run from 6.1 in Customer Support to 7.8 in Engineering., Finance lost just three of its 60 employees., 'According to the handbook, exit interviews are "voluntary and confidential".', Engagement scores are withheld for departments with fewer than 20 staff., A retention bonus cannot be more than 10% of base salary., Employees who have passed probation must give two months' notice.]
  unsound:
  - [digit, Median pay in Engineering is £65.8k.]
  - [digit, 'Company-wide, 190 people left.']
  - [entity, Operations has a turnover rate of 12.5%.]
  - [entity, Sales had 32 leavers.]
  - [unit, Turnover in Finance is 0.05%.]
  - [unit, Employees who have passed probation must give two weeks' notice.]
  - [direction, 'The median salary in Legal is £27,000 lower than in Finance.']
  - [direction, A retention bonus must be at least 10% of base salary.]
  - [quote, 'According to the handbook, exit interviews are "mandatory and confidential".']
  - [superlative, 'Engineering has the highest median salary, at £68,500.']
  - [support, All leavers are required to attend an exit interview.]
  - [support, Most Customer Support leavers cited pay as their reason for going.]
- id: fish-landings
  question: How much of each quota has been used, and where is the catch landed?
  tables:
    quota:
      columns: [Species, Quota (t), Landed (t), Price (€/kg)]
      rows:
      - [Cod, 1800, 1746, 4.85]
      - [Haddock, 3200, 2464, 2.1]
      - [Mackerel, 12500, 13125, 1.35]
      - [Hake, 2400, 1560, 3.7]
      - [Monkfish, 650, 585, 7.2]
    ports:
      columns: [port, vessels, landed_tonnes]
      rows:
      - [Killybegs, 42, 11688]
      - [Castletownbere, 57, 4870]
      - [Dunmore East, 23, 1948]
      - [Howth, 18, 974]
  sound: ['Mackerel landings of 13,125 tonnes overshot the quota by 5%.', The fleet has used 97% of its cod quota., 'Monkfish fetches the highest price, €7.20 a kilo.', There are 840 tonnes of hake quota left., 'Total landings were just under 19,500 tonnes.', Killybegs handled 60% of the catch by weight., 'Castletownbere has the most vessels, 57.', Four of the five species are still within quota., Dunmore East landed exactly twice as much as Howth., Cod sells for €2.75 per kg more than haddock., The four ports have 140 vessels between them., 'Hake has the lowest quota uptake, at 65%.', Killybegs landed about 278 tonnes per vessel., 'Mackerel is the cheapest species at €1.35/kg, although it is the largest by volume.']
  unsound:
  - [digit, There are 860 tonnes of hake quota left.]
  - [digit, The fleet has used 93% of its cod quota.]
  - [digit, 'Monkfish fetches the highest price, €7.80 a kilo.']
  - [entity, 'Haddock landings were 3,200 tonnes.']
  - [entity, Castletownbere handled 60% of the catch by weight.]
  - [unit, Monkfish fetches €7.20 a tonne.]
  - [unit, Howth landed 974 kg of fish.]
  - [direction, Mackerel landings were 5% below the quota.]
  - [direction, Howth landed exactly twice as much as Dunmore East.]
  - [superlative, 'Killybegs has the most vessels, 42.']
  - [superlative, 'Cod is the most expensive species, at €4.85 per kg.']
  - [support, The 625-tonne mackerel overshoot will be deducted from next year's quota.]
- id: fibre-rollout
  question: Which three towns should be next in the fibre rollout?
  tables:
    towns:
      columns: [town, premises, build_cost_gbp, expected_take_up, payback_years, rival_fibre]
      rows:
      - [Alnwick, 4200, 2310000, 0.38, 7.4, 'no']
      - [Buxton, 10400, 4680000, 0.31, 6.8, 'no']
      - [Cromer, 4800, 1920000, 0.27, 5.9, 'yes']
      - [Dorking, 8100, 3402000, 0.42, 4.7, 'no']
      - [Ely, 9300, 5580000, 0.44, 6.2, 'no']
      - [Frome, 12600, 4914000, 0.35, 5.3, 'no']
      - [Goole, 8600, 3870000, 0.22, 9.6, 'no']
  decide:
    from: towns
    option: town
    exclude:
    - {when: rival_fibre = 'yes', because: a rival fibre network is already present}
    - {when: build_cost_gbp > 5000000, because: build cost above the £5M cap}
    rank:
    - {by: payback_years, order: asc}
    take: 3
  sound: ['Dorking, Frome and Buxton make up the recommended list.', 'Dorking ranks first, with a payback period of 4.7 years.', Cromer was excluded because a rival fibre network is already present., 'Ely has the highest expected take-up, 44%, but its £5.58M build cost is over the £5M cap.', Building in the three chosen towns would cost about £13.0 million., 'The selected towns cover 31,100 premises.', 'Frome is the largest town, with 12,600 premises.', The build in Dorking works out at £420 per premises., 'Goole would take the longest to pay back, at nearly ten years.', Five of the seven towns were eligible., Frome pays back 1.5 years sooner than Buxton., Expected take-up in Ely is twice that in Goole., 'Cromer would be the cheapest build, at under £2 million.', Alnwick passed both screens but did not make the top three.]
  unsound:
  - [digit, 'Dorking ranks first, with a payback period of 4.2 years.']
  - [digit, 'The selected towns cover 33,100 premises.']
  - [entity, 'Dorking, Frome and Cromer make up the recommended list.']
  - [entity, Ely was excluded because a rival fibre network is already present.]
  - [entity, Expected take-up in Buxton is 38%.]
  - [unit, Frome would pay back in 5.3 months.]
  - [unit, The build in Alnwick would cost £2.31 billion.]
  - [direction, Frome pays back 1.5 years later than Buxton.]
  - [direction, Ely's build cost is under the £5M cap.]
  - [superlative, 'Dorking has the highest expected take-up of the seven towns, at 42%.']
  - [superlative, Alnwick would be the cheapest town to build in.]
  - [support, Dorking's council has already granted the street works permits.]
- id: office-lease
  question: Which building should the firm lease?
  tables:
    buildings:
      columns: [building, area_sq_ft, annual_rent_usd, walk_to_transit_min, available_from]
      rows:
      - [Granite Tower, 24000, 1392000, 3, '2025-09-01']
      - [Mill Works, 21500, 903000, 14, '2025-07-15']
      - [Canal House, 22800, 1094400, 6, '2025-10-01']
      - [Union Yard, 16400, 754400, 4, '2025-06-01']
      - [Parkline, 26500, 1351500, 8, '2026-01-15']
  decide:
    from: buildings
    option: building
    exclude:
    - {when: area_sq_ft < 20000, because: 'smaller than 20,000 sq ft'}
    - {when: walk_to_transit_min > 10, because: more than a 10-minute walk from transit}
    rank:
    - {by: annual_rent_usd, order: asc}
    take: 1
  passages: ['The draft lease for Canal House runs for ten years. No rent is payable for the first six months, and the rent increases by 3% on each anniversary. The tenant may terminate at the end of the fifth year by giving nine months'' notice. The landlord is responsible for structural repairs, and the tenant for interior upkeep.']
  sound: ['Canal House is the recommended building, at an annual rent of about $1.09 million.', 'Union Yard is the cheapest option but, at 16,400 sq ft, it is too small.', Mill Works was eliminated because it is a 14-minute walk from transit., 'Canal House becomes available on October 1, 2025.', Rent at Canal House equates to $48 per square foot., 'Choosing Canal House over Granite Tower saves $297,600 a year.', 'Parkline offers the most space, 26,500 square feet.', 'Granite Tower is closest to transit, three minutes away on foot.', Parkline is the only building not available until 2026., Canal House is 19% cheaper than Parkline in annual rent., The draft lease says the tenant "may terminate at the end of the fifth year"., 'Under the draft lease, rent goes up by 3% each year.', The first six months at Canal House are rent-free., 'The landlord, not the tenant, pays for structural repairs.']
  unsound:
  - [digit, 'Choosing Canal House over Granite Tower saves $279,600 a year.']
  - [digit, 'Under the draft lease, rent goes up by 5% each year.']
  - [entity, 'Parkline becomes available on October 1, 2025.']
  - [entity, Mill Works is the recommended building.]
  - [unit, 'Parkline offers 26,500 square metres of space.']
  - [unit, 'Canal House costs $1,094,400 a month to rent.']
  - [direction, Canal House is 19% more expensive than Parkline in annual rent.]
  - [quote, The draft lease says the tenant "may terminate at the end of the third year".]
  - [quote, The draft lease makes the landlord "responsible for all repairs".]
  - [superlative, Parkline has the highest annual rent of the five buildings.]
  - [support, The tenant pays for structural repairs.]
  - [support, The draft lease includes free parking for the tenant's staff.]
- id: charity-grants
  question: Which two applications should the foundation fund?
  tables:
    applications:
      columns: [ref, organisation, requested_gbp, beneficiaries, panel_score, overhead_share]
      rows:
      - [G-114, Harvest Table, 45000, 1800, 86, 0.12]
      - [G-117, Open Door Shelter, 72000, 480, 91, 0.24]
      - [G-121, Bright Pages, 28500, 950, 78, 0.09]
      - [G-126, Greenway Trust, 60000, 2400, 82.5, 0.15]
      - [G-130, Second Wind, 19500, 130, 69, 0.18]
  decide:
    from: applications
    option: organisation
    exclude:
    - {when: overhead_share > 0.2, because: overheads above 20%}
    rank:
    - {by: panel_score, order: desc}
    take: 2
  passages: ['Under these guidelines, grants cannot be used to repay existing debt. Half of each grant is paid on signature and the remainder on receipt of an interim report. Unspent funds must be returned within 90 days of the end of the project. Unsuccessful applicants may reapply after twelve months.']
  sound: [Harvest Table and Greenway Trust are recommended for funding., 'Open Door Shelter earned the top panel score, 91, but its 24% overhead share ruled it out.', 'The two recommended grants total £105,000.', 'Applicants asked for £225,000 altogether.', 'Greenway Trust would reach the most people, 2,400.', Harvest Table's request comes to £25 per beneficiary., 'Application G-121, from Bright Pages, has the lowest overhead share at 9%.', Greenway Trust scored 4.5 points more than Bright Pages., 'The median request was £45,000.', Only one application was excluded., The guidelines state that grants "cannot be used to repay existing debt"., Half of each grant is paid up front and the rest after an interim report., Unspent money has to be returned within 90 days of the project's end., Unsuccessful applicants can apply again after a year.]
  unsound:
  - [digit, 'The two recommended grants total £115,000.']
  - [digit, Unspent money has to be returned within 60 days of the project's end.]
  - [entity, Harvest Table and Open Door Shelter are recommended for funding.]
  - [entity, Application G-126 came from Bright Pages.]
  - [unit, Second Wind requested £195k.]
  - [direction, Greenway Trust scored 4.5 points less than Bright Pages.]
  - [direction, Open Door Shelter was excluded because its overheads are below 20%.]
  - [quote, The guidelines state that grants "can be used to repay existing debt".]
  - [superlative, Harvest Table earned the top panel score of all five applicants.]
  - [superlative, 'Greenway Trust made the largest request, £60,000.']
  - [support, Each grant is paid in full at the start of the project.]
  - [support, Recipients may keep any unspent money.]
- id: copper-mines
  question: How did copper production and costs develop during 2024?
  tables:
    production:
      columns: [mine, q1_tonnes, q2_tonnes, q3_tonnes, q4_tonnes]
      rows:
      - [Cerro Azul, 18200, 19050, 17400, 20350]
      - [Red Hollow, 9600, 9100, 6300, 8000]
      - [Kestrel Pit, 12400, 13200, 14100, 15300]
    operations:
      columns: [Mine, Ore grade (%), Cash cost ($/lb), Workforce]
      rows:
      - [Cerro Azul, 0.82, 1.74, 2150]
      - [Red Hollow, 0.47, 2.91, 880]
      - [Kestrel Pit, 1.15, 1.48, 1270]
    earnings:
      columns: [half, ebitda_usd_m]
      rows:
      - [2024-H1, 284.5]
      - [2024-H2, 241.8]
  sound: ['Cerro Azul produced 75,000 tonnes of copper over the year.', Kestrel Pit raised its output in each successive quarter., 'Red Hollow''s production bottomed out at 6,300 tonnes in the third quarter.', 'Fourth-quarter output across the three mines was 43,650 tonnes.', 'Kestrel Pit has the richest ore, grading 1.15%.', 'At $2.91 a pound, Red Hollow is the highest-cost mine.', Red Hollow's output fell by almost 31% from Q2 to Q3., 'EBITDA declined 15% in the second half, to $241.8 million.', 'The three mines employ 4,300 people, half of them at Cerro Azul.', Cash costs at Kestrel Pit are 26 cents per pound lower than at Cerro Azul., 'Kestrel Pit averaged 13,750 tonnes a quarter.', Full-year EBITDA was $526.3M., Cerro Azul was the largest producer in every quarter., Ore at Red Hollow grades below 0.5%.]
  unsound:
  - [digit, 'Fourth-quarter output across the three mines was 46,350 tonnes.']
  - [digit, 'At $2.19 a pound, Red Hollow is the highest-cost mine.']
  - [entity, 'Red Hollow produced 6,300 tonnes in the second quarter.']
  - [entity, 'Kestrel Pit produced 75,000 tonnes of copper over the year.']
  - [entity, First-half EBITDA was $241.8 million.]
  - [unit, Ore at Cerro Azul grades 82%.]
  - [unit, Kestrel Pit's cash cost is $1.48 per kilogram.]
  - [direction, 'EBITDA grew 15% in the second half, to $241.8 million.']
  - [direction, Cash costs at Kestrel Pit are 26 cents per pound higher than at Cerro Azul.]
  - [superlative, 'Cerro Azul''s best quarter was Q2, with 19,050 tonnes.']
  - [superlative, Cerro Azul is the lowest-cost mine.]
  - [support, 'Flooding held Red Hollow''s third-quarter output to 6,300 tonnes.']
- id: video-streaming
  question: How did the new series perform, and on which devices do people watch?
  tables:
    series:
      columns: [title, released_on, episodes, hours_viewed, completion_rate, rating]
      rows:
      - [Night Harbour, '2025-01-17', 8, 48600000, 0.71, 4.4]
      - [The Long Field, '2025-02-07', 6, 12150000, 0.83, 4.7]
      - [Orbit 9, '2025-02-28', 10, 63900000, 0.52, 3.8]
      - [Salt and Smoke, '2025-03-21', 12, 21300000, 0.64, 4.1]
      - [Paper Kingdom, '2025-04-11', 4, 4050000, 0.58, null]
    devices:
      columns: [device, share_of_hours_pct, change_vs_last_year_pp]
      rows:
      - [TV, 61.5, 3.2]
      - [Phone, 22.0, -0.8]
      - [Laptop, 10.5, -2.6]
      - [Tablet, 6.0, 0.2]
  sound: ['Orbit 9 was the most-watched series, with 63.9 million hours viewed.', The Long Field had the best completion rate (83%) and the highest rating (4.7)., Night Harbour premiered on 17 January 2025 and has eight episodes., The five series drew 150M viewing hours in total., Orbit 9 was watched for three times as many hours as Salt and Smoke., Only 52% of those who started Orbit 9 finished it., 'Paper Kingdom, the most recent release, has no rating.', 'TVs account for 61.5% of viewing hours, up 3.2 points on last year.', Laptop's share of viewing fell by 2.6 percentage points., Phones and tablets together make up 28% of hours., Two of the series were released in February., Night Harbour contributed nearly a third of the hours viewed across the five titles., The four rated series average 4.25., Night Harbour trailed Orbit 9 by 15.3 million hours.]
  unsound:
  - [digit, 'Orbit 9 was the most-watched series, with 69.3 million hours viewed.']
  - [digit, Night Harbour premiered on 27 January 2025.]
  - [digit, Phones and tablets together make up 26% of hours.]
  - [entity, Salt and Smoke had a completion rate of 71%.]
  - [entity, Tablets account for 10.5% of viewing hours.]
  - [unit, Night Harbour was watched for 48.6 million minutes.]
  - [unit, The five series drew 1.5B viewing hours in total.]
  - [direction, Laptop's share of viewing rose by 2.6 percentage points.]
  - [direction, Night Harbour led Orbit 9 by 15.3 million hours.]
  - [superlative, 'Paper Kingdom had the lowest completion rate, at 58%.']
  - [superlative, 'Orbit 9 has the most episodes, with ten.']
  - [support, The Long Field has been renewed for a second season.]
- id: kerbside-recycling
  question: Is the collection contractor meeting its recycling targets?
  tables:
    wards:
      columns: [ward, households, waste_tonnes, recycled_tonnes, contamination_pct, missed_collections]
      rows:
      - [Abbey, 6200, 5400, 2808, 6.5, 114]
      - [Bridgefoot, 8900, 8250, 3135, 14.2, 342]
      - [Cliffside, 4100, 3600, 2196, 4.8, 57]
      - [Docklands, 11300, 9750, 3315, 17.9, 468]
      - [Forest Gate, 7500, 7000, 3290, 9.1, null]
    costs:
      columns: [stream, gate_fee_gbp_per_tonne]
      rows:
      - [Landfill, 126.5]
      - [Incineration, 98]
      - [Dry recycling, 43.5]
  passages: [The contractor shall achieve a recycling rate of 50% in each ward. Contamination shall not exceed 12% in any ward. This contract expires on 31 March 2029., Missed collections must be remedied by the end of the next working day. The council may deduct £25 for each one not remedied in time. No deduction is made where severe weather prevented the collection.]
  sound: ['Cliffside recycles 61% of its waste, the best rate of any ward.', 'Docklands has the worst contamination, at 17.9%.', 'The five wards generated 34,000 tonnes of waste.', 'Overall, 43.4% of waste was recycled.', Bridgefoot and Docklands both exceed the contract's 12% contamination limit., Bridgefoot had three times as many missed collections as Abbey., Landfill costs £83 more per tonne than dry recycling., 'Forest Gate recycled 3,290 of its 7,000 tonnes.', 'Docklands is the biggest ward, with more than 11,000 households.', Only Abbey and Cliffside reach the 50% recycling target., The contract says missed collections must be put right "by the end of the next working day"., The council can deduct £25 for each missed collection that is not put right in time., No deductions apply when severe weather prevents a collection., The contract expires on 31 March 2029.]
  unsound:
  - [digit, 'Overall, 45.4% of waste was recycled.']
  - [digit, The contract expires on 31 March 2028.]
  - [entity, Abbey had 342 missed collections.]
  - [entity, Incineration costs £126.50 per tonne.]
  - [unit, 'The five wards generated 34,000 kilograms of waste.']
  - [direction, Landfill costs £83 less per tonne than dry recycling.]
  - [direction, Bridgefoot and Docklands are both below the contract's 12% contamination limit.]
  - [quote, The contract says missed collections must be put right "by the end of the same working day".]
  - [quote, The contract says contamination "shall not normally exceed 12%".]
  - [superlative, 'Forest Gate recycled the most waste, 3,290 tonnes.']
  - [support, Deductions apply even when severe weather prevents a collection.]
  - [support, The contractor earns a bonus for each ward that beats the recycling target.]
