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
