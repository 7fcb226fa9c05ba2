# Conversations, model-written and model-labelled. Each turn is a question and the SQLite query for its right rows, or
# null where no answer would be right. The first turn stands alone, and every later one follows the turn before it.
# `development` was studied while the code that reads follow-ups was written, so it shows only regressions. `held_out`
# was written afterwards, on other databases, by a model that had not seen that code.

development:
  traps/databases/retail.sqlite:
    - How many orders were there in 2024?: SELECT COUNT(*) FROM orders WHERE order_date LIKE '2024%'
      and only the North?: SELECT COUNT(*) FROM orders JOIN stores USING (store_id) WHERE order_date LIKE '2024%' AND region = 'North'
      what about 2025?: SELECT COUNT(*) FROM orders JOIN stores USING (store_id) WHERE order_date LIKE '2025%' AND region = 'North'
      by channel: SELECT channel, COUNT(*) FROM orders JOIN stores USING (store_id) WHERE order_date LIKE '2025%' AND region = 'North' GROUP BY 1
      and the South?: SELECT channel, COUNT(*) FROM orders JOIN stores USING (store_id) WHERE order_date LIKE '2025%' AND region = 'South' GROUP BY 1
      all regions: SELECT channel, COUNT(*) FROM orders WHERE order_date LIKE '2025%' GROUP BY 1
      and the year before?: SELECT channel, COUNT(*) FROM orders WHERE order_date LIKE '2024%' GROUP BY 1
      How many customers are there?: SELECT COUNT(*) FROM customers
    - Top 5 stores by number of orders: SELECT store_name FROM orders JOIN stores USING (store_id) GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 5
      top 3 instead: SELECT store_name FROM orders JOIN stores USING (store_id) GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 3
      and the bottom 2?: SELECT store_name FROM orders JOIN stores USING (store_id) GROUP BY 1 ORDER BY COUNT(*) LIMIT 2
      by revenue instead: SELECT store_name, SUM(quantity * unit_price) FROM order_items JOIN orders USING (order_id) JOIN stores USING (store_id) GROUP BY 1 ORDER BY 2 LIMIT 2
      which of those are in the North?: null
    - What is the total shipping fee by region?: SELECT region, SUM(shipping_fee) FROM orders JOIN stores USING (store_id) GROUP BY 1
      by month: SELECT SUM(shipping_fee) FROM orders GROUP BY substr(order_date, 1, 7)
      just 2024: SELECT SUM(shipping_fee) FROM orders WHERE order_date LIKE '2024%' GROUP BY substr(order_date, 1, 7)
      and the average?: SELECT AVG(shipping_fee) FROM orders WHERE order_date LIKE '2024%' GROUP BY substr(order_date, 1, 7)
      excluding phone orders: SELECT AVG(shipping_fee) FROM orders WHERE order_date LIKE '2024%' AND channel <> 'phone' GROUP BY substr(order_date, 1, 7)
      overall: SELECT AVG(shipping_fee) FROM orders WHERE order_date LIKE '2024%' AND channel <> 'phone'
      include phone orders too: SELECT AVG(shipping_fee) FROM orders WHERE order_date LIKE '2024%'
    - List the products in the Kitchen category: SELECT product_name FROM products WHERE category = 'Kitchen'
      how many of them are there?: SELECT COUNT(*) FROM products WHERE category = 'Kitchen'
      and Garden?: SELECT COUNT(*) FROM products WHERE category = 'Garden'
      only those with a list price over 100: SELECT COUNT(*) FROM products WHERE category = 'Garden' AND list_price > 100
      over 50?: SELECT COUNT(*) FROM products WHERE category = 'Garden' AND list_price > 50
      which ones?: SELECT product_name FROM products WHERE category = 'Garden' AND list_price > 50
      Lighting too: SELECT product_name FROM products WHERE category IN ('Garden', 'Lighting') AND list_price > 50
    - What is the revenue by category in 2025?: SELECT category, SUM(quantity * unit_price) FROM order_items JOIN orders USING (order_id) JOIN products USING (product_id) WHERE order_date LIKE '2025%' GROUP BY 1
      what about Q2?: SELECT category, SUM(quantity * unit_price) FROM order_items JOIN orders USING (order_id) JOIN products USING (product_id) WHERE order_date BETWEEN '2025-04-01' AND '2025-06-30' GROUP BY 1
      also by channel: SELECT category, channel, SUM(quantity * unit_price) FROM order_items JOIN orders USING (order_id) JOIN products USING (product_id) WHERE order_date BETWEEN '2025-04-01' AND '2025-06-30' GROUP BY 1, 2
      and for unicorns?: null
      quantity instead: SELECT category, channel, SUM(quantity) FROM order_items JOIN orders USING (order_id) JOIN products USING (product_id) WHERE order_date BETWEEN '2025-04-01' AND '2025-06-30' GROUP BY 1, 2
      why?: null
    - Number of customers by country: SELECT country, COUNT(*) FROM customers GROUP BY 1
      which is the highest?: SELECT country FROM customers GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1
      and the lowest?: SELECT country FROM customers GROUP BY 1 ORDER BY COUNT(*) LIMIT 1
      How many orders did they place?: null
    - How many web orders were there?: SELECT COUNT(*) FROM orders WHERE channel = 'web'
      phone?: SELECT COUNT(*) FROM orders WHERE channel = 'phone'
      How many were from gold customers?: SELECT COUNT(*) FROM orders JOIN customers USING (customer_id) WHERE channel = 'phone' AND loyalty_tier = 'gold'
      silver instead of gold: SELECT COUNT(*) FROM orders JOIN customers USING (customer_id) WHERE channel = 'phone' AND loyalty_tier = 'silver'
      by year in the East: SELECT COUNT(*) FROM orders JOIN customers USING (customer_id) JOIN stores USING (store_id) WHERE channel = 'phone' AND loyalty_tier = 'silver' AND region = 'East' GROUP BY substr(order_date, 1, 4)
      only the urgent ones: null
      What is the average list price of products?: SELECT AVG(list_price) FROM products
      per category: SELECT category, AVG(list_price) FROM products GROUP BY 1
      what about unit cost?: SELECT category, AVG(unit_cost) FROM products GROUP BY 1
    - Which store has the most orders?: SELECT store_name FROM orders JOIN stores USING (store_id) GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1
      in 2025?: SELECT store_name FROM orders JOIN stores USING (store_id) WHERE order_date LIKE '2025%' GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1
      show me the top three: SELECT store_name, COUNT(*) FROM orders JOIN stores USING (store_id) WHERE order_date LIKE '2025%' GROUP BY 1 ORDER BY 2 DESC LIMIT 3
      what about regions?: SELECT region, COUNT(*) FROM orders JOIN stores USING (store_id) WHERE order_date LIKE '2025%' GROUP BY 1 ORDER BY 2 DESC LIMIT 3
      How many customers does that region have?: null
  chinook/chinook.sqlite:
    - How many customers are in Brazil?: SELECT COUNT(*) FROM Customer WHERE Country = 'Brazil'
      And in Canada?: SELECT COUNT(*) FROM Customer WHERE Country = 'Canada'
      What about employees?: SELECT COUNT(*) FROM Employee WHERE Country = 'Canada'
      Break that down by city: SELECT City, COUNT(*) FROM Employee WHERE Country = 'Canada' GROUP BY 1
      How many albums are there?: SELECT COUNT(*) FROM Album
    - How many customers are in France?: SELECT COUNT(*) FROM Customer WHERE Country = 'France'
      just Paris: SELECT COUNT(*) FROM Customer WHERE City = 'Paris'
      what about Berlin?: SELECT COUNT(*) FROM Customer WHERE City = 'Berlin'
    - How many invoices were there in 2022?: SELECT COUNT(*) FROM Invoice WHERE InvoiceDate LIKE '2022%'
      2023?: SELECT COUNT(*) FROM Invoice WHERE InvoiceDate LIKE '2023%'
      monthly: SELECT COUNT(*) FROM Invoice WHERE InvoiceDate LIKE '2023%' GROUP BY substr(InvoiceDate, 1, 7)
      Same for last year: SELECT COUNT(*) FROM Invoice WHERE InvoiceDate LIKE '2025%' GROUP BY substr(InvoiceDate, 1, 7)
      by billing country instead: SELECT BillingCountry, COUNT(*) FROM Invoice WHERE InvoiceDate LIKE '2025%' GROUP BY 1
      for all time: SELECT BillingCountry, COUNT(*) FROM Invoice GROUP BY 1
      top 2: SELECT BillingCountry, COUNT(*) FROM Invoice GROUP BY 1 ORDER BY 2 DESC LIMIT 2
    - Which 5 genres have the most tracks?: SELECT g.Name FROM Track JOIN Genre g USING (GenreId) GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 5
      make it 3: SELECT g.Name FROM Track JOIN Genre g USING (GenreId) GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 3
      excluding Rock: SELECT g.Name FROM Track JOIN Genre g USING (GenreId) WHERE g.Name <> 'Rock' GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 3
      and the fewest?: SELECT g.Name FROM Track JOIN Genre g USING (GenreId) GROUP BY 1 ORDER BY COUNT(*) LIMIT 3
      what about the rest?: null
    - What is the average milliseconds of Jazz tracks?: SELECT AVG(Milliseconds) FROM Track WHERE GenreId = 2
      How about Blues?: SELECT AVG(Milliseconds) FROM Track WHERE GenreId = 6
      What's the maximum?: SELECT MAX(Milliseconds) FROM Track WHERE GenreId = 6
      and bytes?: SELECT MAX(Bytes) FROM Track WHERE GenreId = 6
      drop the genre filter: SELECT MAX(Bytes) FROM Track
      is that a lot?: null
    - List the customers in Germany: SELECT LastName FROM Customer WHERE Country = 'Germany'
      What are their emails?: SELECT Email FROM Customer WHERE Country = 'Germany'
      Portugal, please: SELECT Email FROM Customer WHERE Country = 'Portugal'
      ok, now list the media types: SELECT Name FROM MediaType
    - How many dragons are there?: null
      and in Canada?: null
      How many invoices were there since 2024?: SELECT COUNT(*) FROM Invoice WHERE InvoiceDate >= '2024-01'
      with a total over 10: SELECT COUNT(*) FROM Invoice WHERE InvoiceDate >= '2024-01' AND Total > 10
      before 2023: SELECT COUNT(*) FROM Invoice WHERE InvoiceDate < '2023-01' AND Total > 10
  traps/databases/university.sqlite:
    - What is the average salary of instructors?: SELECT AVG(salary) FROM instructor
      and for professors?: SELECT AVG(salary) FROM instructor WHERE jobTitle = 'Professor'
      split by faculty: SELECT faculty, AVG(salary) FROM instructor JOIN department USING (deptId) WHERE jobTitle = 'Professor' GROUP BY 1
      How about senior lecturers?: SELECT faculty, AVG(salary) FROM instructor JOIN department USING (deptId) WHERE jobTitle = 'Senior Lecturer' GROUP BY 1
      Can I see the total instead?: SELECT faculty, SUM(salary) FROM instructor JOIN department USING (deptId) WHERE jobTitle = 'Senior Lecturer' GROUP BY 1
      any job title: SELECT faculty, SUM(salary) FROM instructor JOIN department USING (deptId) GROUP BY 1
      now per department: SELECT deptName, SUM(salary) FROM instructor JOIN department USING (deptId) GROUP BY 1
      just the top 3: SELECT deptName, SUM(salary) FROM instructor JOIN department USING (deptId) GROUP BY 1 ORDER BY 2 DESC LIMIT 3
      How many courses are there?: SELECT COUNT(*) FROM course
    - How many students are in Biology?: SELECT COUNT(*) FROM student WHERE deptId = 1
      Chemistry?: SELECT COUNT(*) FROM student WHERE deptId = 2
      How many of those are part time?: SELECT COUNT(*) FROM student WHERE deptId = 2 AND studyMode = 'PT'
      by entry year: SELECT entryYear, COUNT(*) FROM student WHERE deptId = 2 AND studyMode = 'PT' GROUP BY 1
      and the happy ones?: null
      History and Philosophy instead: SELECT entryYear, COUNT(*) FROM student WHERE deptId IN (4, 5) AND studyMode = 'PT' GROUP BY 1
    - How many library loans were there in 2024?: SELECT COUNT(*) FROM libraryLoan WHERE loanDate LIKE '2024%'
      laptops only: SELECT COUNT(*) FROM libraryLoan WHERE loanDate LIKE '2024%' AND itemType = 'laptop'
      and the following year?: SELECT COUNT(*) FROM libraryLoan WHERE loanDate LIKE '2025%' AND itemType = 'laptop'
      What about in March?: SELECT COUNT(*) FROM libraryLoan WHERE loanDate LIKE '2025-03%' AND itemType = 'laptop'
      and April?: SELECT COUNT(*) FROM libraryLoan WHERE loanDate LIKE '2025-04%' AND itemType = 'laptop'
      no, I meant books: SELECT COUNT(*) FROM libraryLoan WHERE loanDate LIKE '2025-04%' AND itemType = 'book'
      what was the average days overdue for them?: SELECT AVG(daysOverdue) FROM libraryLoan WHERE loanDate LIKE '2025-04%' AND itemType = 'book'
    - Which department has the highest annual budget?: SELECT deptName FROM department ORDER BY annualBudget DESC LIMIT 1
      And the lowest?: SELECT deptName FROM department ORDER BY annualBudget LIMIT 1
      within Humanities: SELECT deptName FROM department WHERE faculty = 'Humanities' ORDER BY annualBudget LIMIT 1
      How many students does it have?: null
      Which faculty has the most students?: SELECT faculty FROM student JOIN department USING (deptId) GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 1
      what about courses?: SELECT faculty, COUNT(*) FROM course JOIN department USING (deptId) GROUP BY 1 HAVING COUNT(*) = (SELECT MAX(n) FROM (SELECT COUNT(*) n FROM course JOIN department USING (deptId) GROUP BY faculty))
    - How many instructors have a salary over 60000?: SELECT COUNT(*) FROM instructor WHERE salary > 60000
      What about 70000?: SELECT COUNT(*) FROM instructor WHERE salary > 70000
      under 50000?: SELECT COUNT(*) FROM instructor WHERE salary < 50000
      not counting Computing: SELECT COUNT(*) FROM instructor WHERE salary < 50000 AND deptId <> 8
      list them: SELECT instructorId FROM instructor WHERE salary < 50000 AND deptId <> 8
      Should we pay them more?: null
  traps/databases/hospital.sqlite:
    - How many admissions were there in 2025?: SELECT COUNT(*) FROM ADM_TRN WHERE ADM_DT LIKE '2025%'
      at Lakeside: SELECT COUNT(*) FROM ADM_TRN JOIN WRD_MST USING (WRD_CD) WHERE ADM_DT LIKE '2025%' AND SITE_NM = 'Lakeside'
      quarter by quarter: SELECT COUNT(*) FROM ADM_TRN JOIN WRD_MST USING (WRD_CD) WHERE ADM_DT LIKE '2025%' AND SITE_NM = 'Lakeside' GROUP BY (substr(ADM_DT, 6, 2) + 2) / 3
      same thing for Hillcrest in 2024: SELECT COUNT(*) FROM ADM_TRN JOIN WRD_MST USING (WRD_CD) WHERE ADM_DT LIKE '2024%' AND SITE_NM = 'Hillcrest' GROUP BY (substr(ADM_DT, 6, 2) + 2) / 3
      across all sites: SELECT COUNT(*) FROM ADM_TRN WHERE ADM_DT LIKE '2024%' GROUP BY (substr(ADM_DT, 6, 2) + 2) / 3
      How many wards are there?: SELECT COUNT(*) FROM WRD_MST
      in Cardiology?: SELECT COUNT(*) FROM WRD_MST WHERE SPCLTY = 'Cardiology'
    - How many staff are there by role?: SELECT ROLE_NM, COUNT(*) FROM STF_MST GROUP BY 1
      without the porters: SELECT ROLE_NM, COUNT(*) FROM STF_MST WHERE ROLE_NM <> 'Porter' GROUP BY 1
      hired since 2020: SELECT ROLE_NM, COUNT(*) FROM STF_MST WHERE ROLE_NM <> 'Porter' AND HIRE_DT >= '2020-01' GROUP BY 1
      by site as well: SELECT ROLE_NM, SITE_NM, COUNT(*) FROM STF_MST JOIN WRD_MST USING (WRD_CD) WHERE ROLE_NM <> 'Porter' AND HIRE_DT >= '2020-01' GROUP BY 1, 2
      what about night shifts?: null
    - Top 3 wards by number of admissions: SELECT WRD_NM FROM ADM_TRN JOIN WRD_MST USING (WRD_CD) GROUP BY 1 ORDER BY COUNT(*) DESC LIMIT 3
      2024 only: SELECT WRD_NM, COUNT(*) FROM ADM_TRN JOIN WRD_MST USING (WRD_CD) WHERE ADM_DT LIKE '2024%' GROUP BY 1 ORDER BY 2 DESC LIMIT 3
      give me five: SELECT COUNT(*) FROM ADM_TRN WHERE ADM_DT LIKE '2024%' GROUP BY WRD_CD ORDER BY 1 DESC LIMIT 5
      the other way round: SELECT COUNT(*) FROM ADM_TRN WHERE ADM_DT LIKE '2024%' GROUP BY WRD_CD ORDER BY 1 LIMIT 5
      tell me more about the second one: null
  spider/databases/world_1.sqlite:
    - What is the total population of countries in Asia?: SELECT SUM(Population) FROM country WHERE Continent = 'Asia'
      Europe?: SELECT SUM(Population) FROM country WHERE Continent = 'Europe'
      and the surface area?: SELECT SUM(SurfaceArea) FROM country WHERE Continent = 'Europe'
      for each region: SELECT Region, SUM(SurfaceArea) FROM country WHERE Continent = 'Europe' GROUP BY 1
      Which one is the largest?: SELECT Region FROM country WHERE Continent = 'Europe' GROUP BY 1 ORDER BY SUM(SurfaceArea) DESC LIMIT 1
      Do the same for Africa: SELECT Region FROM country WHERE Continent = 'Africa' GROUP BY 1 ORDER BY SUM(SurfaceArea) DESC LIMIT 1
    - How many countries are in Africa?: SELECT COUNT(*) FROM country WHERE Continent = 'Africa'
      What about the Caribbean?: SELECT COUNT(*) FROM country WHERE Region = 'Caribbean'
      What is the average life expectancy of countries in Oceania?: SELECT AVG(LifeExpectancy) FROM country WHERE Continent = 'Oceania'
      and the minimum?: SELECT MIN(LifeExpectancy) FROM country WHERE Continent = 'Oceania'
      worldwide: SELECT MIN(LifeExpectancy) FROM country
    - Which 3 countries have the largest population?: SELECT Name FROM country ORDER BY Population DESC LIMIT 3
      in South America?: SELECT Name FROM country WHERE Continent = 'South America' ORDER BY Population DESC LIMIT 3
      by GNP: SELECT Name FROM country WHERE Continent = 'South America' ORDER BY GNP DESC LIMIT 3
      top 5 please: SELECT Name FROM country WHERE Continent = 'South America' ORDER BY GNP DESC LIMIT 5
      leave out Brazil: SELECT Name FROM country WHERE Continent = 'South America' AND Name <> 'Brazil' ORDER BY GNP DESC LIMIT 5
      What languages are spoken there?: null
    - List the countries with a population over 100000000: SELECT Name FROM country WHERE Population > 100000000
      only the ones in Asia: SELECT Name FROM country WHERE Population > 100000000 AND Continent = 'Asia'
      how many is that?: SELECT COUNT(*) FROM country WHERE Population > 100000000 AND Continent = 'Asia'
      and outside Asia?: SELECT COUNT(*) FROM country WHERE Population > 100000000 AND Continent <> 'Asia'
      remove the population condition: SELECT COUNT(*) FROM country WHERE Continent <> 'Asia'
      number of cities by district: SELECT District, COUNT(*) FROM city GROUP BY 1
  defog/databases/car_dealership.sqlite:
    - "How many cars are there?": "SELECT COUNT(*) FROM cars"
      "only ones with a V8": "SELECT COUNT(*) FROM cars WHERE engine_type='V8'"
      "V6?": "SELECT COUNT(*) FROM cars WHERE engine_type='V6'"
      "and what do those cost on average": "SELECT AVG(cost) FROM cars WHERE engine_type='V6'"
    - "What is the total sale price of all sales?": "SELECT SUM(sale_price) FROM sales"
      "for 2023 pls": "SELECT SUM(sale_price) FROM sales WHERE sale_date LIKE '2023%'"
      "narrow that to April": "SELECT SUM(sale_price) FROM sales WHERE sale_date LIKE '2023-04%'"
      "sorry, I meant March": "SELECT SUM(sale_price) FROM sales WHERE sale_date LIKE '2023-03%'"
    - "List the make and model of the top 3 cars by cost.": "SELECT make, model FROM cars ORDER BY cost DESC LIMIT 3"
      "make it 5": "SELECT make, model FROM cars ORDER BY cost DESC LIMIT 5"
      "now the cheapest five instead": "SELECT make, model FROM cars ORDER BY cost LIMIT 5"
      "what's the mileage on them?": null
    - "What is the total payment amount of payments received?": "SELECT SUM(payment_amount) FROM payments_received"
      "split it out by method": "SELECT payment_method, SUM(payment_amount) FROM payments_received GROUP BY 1"
      "same thing, 2026 only": "SELECT payment_method, SUM(payment_amount) FROM payments_received WHERE payment_date LIKE '2026%' GROUP BY 1"
      "can I get the number of payments rather than the amount": "SELECT payment_method, COUNT(*) FROM payments_received WHERE payment_date LIKE '2026%' GROUP BY 1"
    - "List the first name and last name of customers in state CA.": "SELECT first_name, last_name FROM customers WHERE state='CA'"
      "do TX next": "SELECT first_name, last_name FROM customers WHERE state='TX'"
      "drop anyone in Houston": "SELECT first_name, last_name FROM customers WHERE state='TX' AND city<>'Houston'"
      "how many salespersons were hired in 2022?": "SELECT COUNT(*) FROM salespersons WHERE hire_date LIKE '2022%'"
    - "What is the average payment amount of payments made?": "SELECT AVG(payment_amount) FROM payments_made"
      "when we paid by check": "SELECT AVG(payment_amount) FROM payments_made WHERE payment_method='check'"
      "and at least 10,000": "SELECT AVG(payment_amount) FROM payments_made WHERE payment_method='check' AND payment_amount>=10000"
      "ok keep the minimum but any payment method": "SELECT AVG(payment_amount) FROM payments_made WHERE payment_amount>=10000"
  defog/databases/broker.sqlite:
    - "How many customers are there?": "SELECT COUNT(*) FROM sbCustomer"
      "how many of them are active?": "SELECT COUNT(*) FROM sbCustomer WHERE sbCustStatus='active'"
      "state by state": "SELECT sbCustState, COUNT(*) FROM sbCustomer WHERE sbCustStatus='active' GROUP BY 1"
      "actually count everyone, whatever their status": "SELECT sbCustState, COUNT(*) FROM sbCustomer GROUP BY 1"
    - "What is the total amount of all transactions?": "SELECT SUM(sbTxAmount) FROM sbTransaction"
      "buys only": "SELECT SUM(sbTxAmount) FROM sbTransaction WHERE sbTxType='buy'"
      "and the sell side?": "SELECT SUM(sbTxAmount) FROM sbTransaction WHERE sbTxType='sell'"
      "how much commission did that come to in total": "SELECT SUM(sbTxCommission) FROM sbTransaction WHERE sbTxType='sell'"
    - "List the ticker symbols with ticker type stock.": "SELECT sbTickerSymbol FROM sbTicker WHERE sbTickerType='stock'"
      "which of these are on NASDAQ": "SELECT sbTickerSymbol FROM sbTicker WHERE sbTickerType='stock' AND sbTickerExchange='NASDAQ'"
      "oops, NYSE not NASDAQ": "SELECT sbTickerSymbol FROM sbTicker WHERE sbTickerType='stock' AND sbTickerExchange='NYSE'"
      "add their dividend yield": null
    - "How many transactions were there in 2023?": "SELECT COUNT(*) FROM sbTransaction WHERE sbTxDateTime LIKE '2023%'"
      "how does 2026 look": "SELECT COUNT(*) FROM sbTransaction WHERE sbTxDateTime LIKE '2026%'"
      "excluding the failed ones": "SELECT COUNT(*) FROM sbTransaction WHERE sbTxDateTime LIKE '2026%' AND sbTxStatus<>'fail'"
      "How many tickers are on the NASDAQ exchange?": "SELECT COUNT(*) FROM sbTicker WHERE sbTickerExchange='NASDAQ'"
    - "List the names of the top 3 customers by total transaction amount.": "SELECT sbCustName FROM sbTransaction JOIN sbCustomer ON sbCustId=sbTxCustId GROUP BY sbCustId ORDER BY SUM(sbTxAmount) DESC LIMIT 3"
      "give me five": "SELECT sbCustName FROM sbTransaction JOIN sbCustomer ON sbCustId=sbTxCustId GROUP BY sbCustId ORDER BY SUM(sbTxAmount) DESC LIMIT 5"
      "rank on total shares instead": "SELECT sbCustName FROM sbTransaction JOIN sbCustomer ON sbCustId=sbTxCustId GROUP BY sbCustId ORDER BY SUM(sbTxShares) DESC LIMIT 5"
      "redo it using just 2023 trades": "SELECT sbCustName FROM sbTransaction JOIN sbCustomer ON sbCustId=sbTxCustId WHERE sbTxDateTime LIKE '2023%' GROUP BY sbCustId ORDER BY SUM(sbTxShares) DESC LIMIT 5"
    - "What is the average number of shares per transaction?": "SELECT AVG(sbTxShares) FROM sbTransaction JOIN sbTicker ON sbTickerId=sbTxTickerId"
      "for AAPL": "SELECT AVG(sbTxShares) FROM sbTransaction JOIN sbTicker ON sbTickerId=sbTxTickerId WHERE sbTickerSymbol='AAPL'"
      "same for TSLA": "SELECT AVG(sbTxShares) FROM sbTransaction JOIN sbTicker ON sbTickerId=sbTxTickerId WHERE sbTickerSymbol='TSLA'"
      "who is its CEO?": null
  spider/databases/concert_singer.sqlite:
    - "How many singers are there?": "SELECT COUNT(*) FROM singer"
      "from France": "SELECT COUNT(*) FROM singer WHERE Country='France'"
      "who are they?": "SELECT Name FROM singer WHERE Country='France'"
      "just the under 30s": "SELECT Name FROM singer WHERE Country='France' AND Age<30"
    - "What is the total capacity of all stadiums?": "SELECT SUM(Capacity) FROM stadium"
      "leave out Hampden Park": "SELECT SUM(Capacity) FROM stadium WHERE Name<>'Hampden Park'"
      "no, I wanted the mean, not the total": "SELECT AVG(Capacity) FROM stadium WHERE Name<>'Hampden Park'"
      "put Hampden Park back in": "SELECT AVG(Capacity) FROM stadium"
    - "List the theme of each concert.": "SELECT Theme FROM concert"
      "2014 ones": "SELECT Theme FROM concert WHERE Year=2014"
      "and the year after?": "SELECT Theme FROM concert WHERE Year=2015"
      "how much were tickets for those?": null
    - "List the names of the top 3 stadiums by capacity.": "SELECT Name FROM stadium ORDER BY Capacity DESC LIMIT 3"
      "bottom 3?": "SELECT Name FROM stadium ORDER BY Capacity LIMIT 3"
      "two is enough": "SELECT Name FROM stadium ORDER BY Capacity LIMIT 2"
      "where are they located": "SELECT Location FROM stadium ORDER BY Capacity LIMIT 2"
    - "What is the average age of singers?": "SELECT AVG(Age) FROM singer"
      "per country": "SELECT Country, AVG(Age) FROM singer GROUP BY 1"
      "show max instead": "SELECT Country, MAX(Age) FROM singer GROUP BY 1"
      "only counting singers whose song came out before 2010": "SELECT Country, MAX(Age) FROM singer WHERE Song_release_year<2010 GROUP BY 1"
    - "How many concerts are there?": "SELECT COUNT(*) FROM concert"
      "at Somerset Park?": "SELECT COUNT(*) FROM concert JOIN stadium USING (Stadium_ID) WHERE Name='Somerset Park'"
      "break that down by year": "SELECT Year, COUNT(*) FROM concert JOIN stadium USING (Stadium_ID) WHERE Name='Somerset Park' GROUP BY 1"
      "names of singers older than 40": "SELECT Name FROM singer WHERE Age>40"

held_out:
  spider/databases/battle_death.sqlite:
    - "How many battles are there?": "SELECT COUNT(*) FROM battle"
      "only the ones that ended in a Bulgarian victory": "SELECT COUNT(*) FROM battle WHERE result='Bulgarian victory'"
      "split that by bulgarian commander": "SELECT bulgarian_commander,COUNT(*) FROM battle WHERE result='Bulgarian victory' GROUP BY 1"
      "same again but whatever the result": "SELECT bulgarian_commander,COUNT(*) FROM battle GROUP BY 1"
    - "List the names of ships with location English Channel": "SELECT name FROM ship WHERE location='English Channel'"
      "which of them were captured?": "SELECT name FROM ship WHERE location='English Channel' AND disposition_of_ship='Captured'"
      "Mid-Atlantic instead": "SELECT name FROM ship WHERE location='Mid-Atlantic' AND disposition_of_ship='Captured'"
      "who was its captain?": null
    - "What is the total killed across all deaths?": "SELECT SUM(killed) FROM death"
      "and injured?": "SELECT SUM(injured) FROM death"
      "back to killed, per ship name please": "SELECT s.name,SUM(d.killed) FROM death d JOIN ship s ON s.id=d.caused_by_ship_id GROUP BY s.name"
      "just the highest two": "SELECT s.name,SUM(d.killed) FROM death d JOIN ship s ON s.id=d.caused_by_ship_id GROUP BY s.name ORDER BY 2 DESC LIMIT 2"
    - "List the names of battles where the bulgarian commander is Kaloyan": "SELECT name FROM battle WHERE bulgarian_commander='Kaloyan'"
      "just those in 1205": "SELECT name FROM battle WHERE bulgarian_commander='Kaloyan' AND date LIKE '%1205'"
      "sorry, I meant 1206": "SELECT name FROM battle WHERE bulgarian_commander='Kaloyan' AND date LIKE '%1206'"
      "How many ships are there of each ship type?": "SELECT ship_type,COUNT(*) FROM ship GROUP BY 1"
  spider/databases/network_1.sqlite:
    - "How many highschoolers are there?": "SELECT COUNT(*) FROM Highschooler"
      "in grade 9?": "SELECT COUNT(*) FROM Highschooler WHERE grade=9"
      "what are their names": "SELECT name FROM Highschooler WHERE grade=9"
      "ok now 12": "SELECT name FROM Highschooler WHERE grade=12"
    - "List the names of highschoolers in grade 10": "SELECT name FROM Highschooler WHERE grade=10"
      "add grade 11 too": "SELECT name FROM Highschooler WHERE grade IN (10,11)"
      "keep only names starting with A": "SELECT name FROM Highschooler WHERE grade IN (10,11) AND name LIKE 'A%'"
      "what's their GPA?": null
    - "Count the highschoolers by grade": "SELECT grade,COUNT(*) FROM Highschooler GROUP BY grade"
      "leave out anyone named Jordan": "SELECT grade,COUNT(*) FROM Highschooler WHERE name<>'Jordan' GROUP BY grade"
      "grades 11 and up only": "SELECT grade,COUNT(*) FROM Highschooler WHERE name<>'Jordan' AND grade>=11 GROUP BY grade"
      "how many likes are there in the whole database?": "SELECT COUNT(*) FROM Likes"
    - "What is the average grade of highschoolers?": "SELECT AVG(grade) FROM Highschooler"
      "just for the ones called Gabriel": "SELECT AVG(grade) FROM Highschooler WHERE name='Gabriel'"
      "highest rather than average": "SELECT MAX(grade) FROM Highschooler WHERE name='Gabriel'"
      "same for Haley": "SELECT MAX(grade) FROM Highschooler WHERE name='Haley'"
  spider/databases/singer.sqlite:
    - "List the names of the top 3 singers by net worth": "SELECT Name FROM singer ORDER BY Net_Worth_Millions DESC LIMIT 3"
      "make it 5": "SELECT Name FROM singer ORDER BY Net_Worth_Millions DESC LIMIT 5"
      "now the bottom 2": "SELECT Name FROM singer ORDER BY Net_Worth_Millions LIMIT 2"
      "what's the citizenship of those two?": "SELECT Citizenship FROM singer ORDER BY Net_Worth_Millions LIMIT 2"
    - "How many singers have United States citizenship?": "SELECT COUNT(*) FROM singer WHERE Citizenship='United States'"
      "of those, how many were born before 1950": "SELECT COUNT(*) FROM singer WHERE Citizenship='United States' AND Birth_Year<1950"
      "any citizenship, not just US": "SELECT COUNT(*) FROM singer WHERE Birth_Year<1950"
      "their average net worth?": "SELECT AVG(Net_Worth_Millions) FROM singer WHERE Birth_Year<1950"
    - "What are the total sales of all songs?": "SELECT SUM(Sales) FROM song"
      "break it down by singer name": "SELECT s.Name,SUM(g.Sales) FROM song g JOIN singer s ON s.Singer_ID=g.Singer_ID GROUP BY s.Name"
      "no wait, by citizenship": "SELECT s.Citizenship,SUM(g.Sales) FROM song g JOIN singer s ON s.Singer_ID=g.Singer_ID GROUP BY 1"
      "and by record label?": null
    - "List the titles of songs with sales over 500000": "SELECT Title FROM song WHERE Sales>500000"
      "lower the bar to 320k": "SELECT Title FROM song WHERE Sales>320000"
      "without Liliane Bettencourt's": "SELECT g.Title FROM song g JOIN singer s ON s.Singer_ID=g.Singer_ID WHERE g.Sales>320000 AND s.Name<>'Liliane Bettencourt'"
      "how much did they sell combined?": "SELECT SUM(g.Sales) FROM song g JOIN singer s ON s.Singer_ID=g.Singer_ID WHERE g.Sales>320000 AND s.Name<>'Liliane Bettencourt'"
  defog/databases/geography.sqlite:
    - "What is the total population of cities in the United States?": "SELECT SUM(population) FROM city WHERE country_name='United States'"
      "Brazil?": "SELECT SUM(population) FROM city WHERE country_name='Brazil'"
      "show me every country side by side": "SELECT country_name,SUM(population) FROM city GROUP BY 1"
      "what were those figures in 2010?": null
    - "List the top 3 mountains by altitude": "SELECT mountain_name FROM mountain ORDER BY mountain_altitude DESC LIMIT 3"
      "redo that for Nepal only": "SELECT mountain_name FROM mountain WHERE country_name='Nepal' ORDER BY mountain_altitude DESC LIMIT 3"
      "flip it, lowest 3": "SELECT mountain_name FROM mountain WHERE country_name='Nepal' ORDER BY mountain_altitude LIMIT 3"
      "Which river is the longest?": "SELECT river_name FROM river ORDER BY length DESC LIMIT 1"
    - "What is the average area of lakes?": "SELECT AVG(area) FROM lake"
      "for Tanzania": "SELECT AVG(area) FROM lake WHERE country_name='Tanzania'"
      "actually I need the total": "SELECT SUM(area) FROM lake WHERE country_name='Tanzania'"
      "and everywhere else combined?": "SELECT SUM(area) FROM lake WHERE country_name<>'Tanzania'"
    - "List the states with population over 100000": "SELECT state_name FROM state WHERE population>100000"
      "US ones only pls": "SELECT state_name FROM state WHERE population>100000 AND country_name='United States'"
      "give me their capitals": "SELECT capital FROM state WHERE population>100000 AND country_name='United States'"
      "drop the population filter": "SELECT capital FROM state WHERE country_name='United States'"
