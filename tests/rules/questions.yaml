# Questions about the shop, each with SQLite SQL for just the rows that the rules must give.

# Counts, sums, averages, extremes and lists
How many orders are there?: SELECT COUNT(*) FROM orders
how many cashiers do we have: SELECT COUNT(*) FROM staff WHERE job_title = 'Cashier'
How many different countries are our customers from?: SELECT COUNT(DISTINCT country) FROM customers
What's the lowest, average and highest salary?: SELECT MIN(salary), AVG(salary), MAX(salary) FROM staff
total shipping fees on web orders: SELECT SUM(shipping_fee) FROM orders WHERE channel = 'web'
How many kettles did we sell?: SELECT SUM(quantity) FROM order_items WHERE product_id = 1
List the categories.: SELECT DISTINCT category FROM products
What is the list price of the O'Neill 100% Rug?: SELECT 120
Show the names of products whose name contains "100%".: SELECT name FROM products WHERE product_id = 6
Show the names of products whose name contains "_".: SELECT name FROM products WHERE 0
What is the channel of order 17?: SELECT channel FROM orders WHERE order_id = 17
What are the names of employees who earn more than the average salary?: >
  SELECT first_name, last_name FROM staff WHERE salary > (SELECT AVG(salary) FROM staff)

How many stores and products are there?: SELECT 6, 7

# Conditions
How many customers are older than 40 and from France or Germany?: >
  SELECT COUNT(*) FROM customers WHERE age > 40 AND country IN ('France', 'Germany')
How many British customers are members?: SELECT COUNT(*) FROM customers WHERE country = 'UK' AND is_member
How many products cost between 18 and 40?: SELECT COUNT(*) FROM products WHERE list_price BETWEEN 18 AND 40
How many customers are not in France?: SELECT COUNT(*) FROM customers WHERE country IS NOT 'France'
How many staff were not hired in the North region?: >
  SELECT COUNT(*) FROM staff JOIN stores USING (store_id) WHERE region <> 'North'
How many staff were hired over the last 3 years?: SELECT COUNT(*) FROM staff WHERE hire_date > '2022' || '-06-18'
How many orders through 2024-05-05?: SELECT COUNT(*) FROM orders WHERE order_date <= '2024' || '-05-05'
How many customers have no email?: SELECT COUNT(*) FROM customers WHERE email IS NULL
How many orders, excluding phone orders and the North?: >
  SELECT COUNT(*) FROM orders WHERE channel <> 'phone' AND store_id > 2

# Groups. No join repeats a row.
revenue by region: >
  SELECT region, SUM(quantity * unit_price) FROM order_items JOIN orders USING (order_id) JOIN stores USING (store_id)
  GROUP BY 1
total shipping fee and total quantity for each store: >
  SELECT store_name, (SELECT TOTAL(shipping_fee) FROM orders o WHERE o.store_id = s.store_id),
  (SELECT TOTAL(quantity) FROM order_items JOIN orders o USING (order_id) WHERE o.store_id = s.store_id) FROM stores s
number of staff by job title without the buyers: >
  SELECT job_title, COUNT(*) FROM staff WHERE job_title <> 'Buyer' GROUP BY 1
number of stores by region in the North or the South: >
  SELECT region, COUNT(*) FROM stores WHERE region <> 'West' GROUP BY 1
number of orders for each of the stores: >
  SELECT store_name, COUNT(*) FROM orders JOIN stores USING (store_id) GROUP BY store_id
number of orders and number of staff by region: >
  SELECT DISTINCT region, (SELECT COUNT(*) FROM orders JOIN stores t USING (store_id) WHERE t.region = s.region),
  (SELECT COUNT(*) FROM staff JOIN stores t USING (store_id) WHERE t.region = s.region) FROM stores s
How many customers are there for each category?: >
  SELECT category, COUNT(DISTINCT customer_id) FROM orders JOIN order_items USING (order_id)
  JOIN products USING (product_id) GROUP BY 1
total shipping fee of orders with a Kettle: >
  SELECT SUM(shipping_fee) FROM orders WHERE order_id IN (SELECT order_id FROM order_items WHERE product_id = 1)
average order value by channel: >
  SELECT channel, 1.0 * SUM(quantity * unit_price) / COUNT(DISTINCT order_id) FROM order_items
  JOIN orders USING (order_id) GROUP BY 1

# Having some, none, or so many
Which stores have no orders?: SELECT 'Mill'
How many customers have never placed an order?: >
  SELECT COUNT(*) FROM customers WHERE customer_id NOT IN (SELECT customer_id FROM orders)
How many customers ordered in 2024 but not in 2025?: >
  SELECT COUNT(*) FROM (SELECT customer_id FROM orders WHERE order_date < '2025' || '-01'
  EXCEPT SELECT customer_id FROM orders WHERE order_date > '2025' || '-01')
How many customers bought both a Kettle and a Lamp?: >
  SELECT COUNT(*) FROM (SELECT customer_id FROM orders JOIN order_items USING (order_id) WHERE product_id IN (1, 5)
  GROUP BY 1 HAVING COUNT(DISTINCT product_id) = 2)
How many customers have fewer than three orders?: >
  SELECT COUNT(*) FROM customers c WHERE (SELECT COUNT(*) FROM orders o WHERE o.customer_id = c.customer_id) < 3
Which customers have more than 6 orders?: >
  SELECT name, COUNT(*) FROM customers JOIN orders USING (customer_id) GROUP BY 1 HAVING COUNT(*) > 6
Which stores had fewer orders in Q2 2024 than in Q1 2024?: >
  SELECT store_name, SUM(order_date >= '2024-04-01') AS late, SUM(order_date < '2024-04-01') AS early
  FROM orders JOIN stores USING (store_id) WHERE order_date < '2024-07-01' GROUP BY 1 HAVING late < early

How many customers in each country have no orders?: >
  SELECT country, COUNT(*) FROM customers WHERE customer_id NOT IN (SELECT customer_id FROM orders) GROUP BY 1

# Ranks
Which employee earns the most?: SELECT first_name, last_name, MAX(salary) FROM staff
Which store has the most floor space?: SELECT 'Market', 950
Which store has the fewest orders?: SELECT 'Mill', 0
What is the name of the cheapest product?: SELECT 'Vase'
top 3 products by revenue: >
  SELECT name, SUM(quantity * unit_price) FROM order_items JOIN products USING (product_id) GROUP BY 1
  ORDER BY 2 DESC LIMIT 3
the most expensive product in each category: SELECT category, name, MAX(list_price) FROM products GROUP BY 1
Which two stores have the most orders per employee, excluding the South?: >
  SELECT store_name, 1.0 * (SELECT COUNT(*) FROM orders o WHERE o.store_id = s.store_id)
  / (SELECT COUNT(*) FROM staff e WHERE e.store_id = s.store_id), region FROM stores s WHERE region <> 'South'
  ORDER BY 2 DESC LIMIT 2

What are the names and list prices of the 2 cheapest products?: SELECT name, list_price FROM products ORDER BY 2 LIMIT 2
List the last names of staff at the store with the most floor space.: SELECT last_name FROM staff WHERE store_id = 2
How many customers have orders in more than three stores?: >
  SELECT COUNT(*) FROM (SELECT 1 FROM orders GROUP BY customer_id HAVING COUNT(DISTINCT store_id) > 3)

# Shares
What percent of 2024 orders came through the web?: >
  SELECT 100.0 * AVG(channel = 'web') FROM orders WHERE order_date LIKE '2024%'
What share of customers ordered in 2025?: >
  SELECT 100.0 * COUNT(DISTINCT customer_id) / 40 FROM orders WHERE order_date LIKE '2025%'
share of orders by channel: SELECT channel, 100.0 * COUNT(*) / 150 FROM orders GROUP BY 1

# Time
How many orders did we take last month?: SELECT COUNT(*) FROM orders WHERE order_date LIKE '2025-05%'
How many staff were hired in 2022?: SELECT COUNT(*) FROM staff WHERE hire_date LIKE '2022%'
orders per quarter in 2024: >
  SELECT '2024-Q' || ((substr(order_date, 6, 2) + 2) / 3), COUNT(*) FROM orders WHERE order_date LIKE '2024%' GROUP BY 1
weekly orders in May 2025: >
  SELECT date(order_date, '-' || ((strftime('%w', order_date) + 6) % 7) || ' days'), COUNT(*) FROM orders
  WHERE order_date LIKE '2025-05%' GROUP BY 1
How many orders were placed on weekends?: SELECT COUNT(*) FROM orders WHERE strftime('%w', order_date) IN ('0', '6')
How did the number of orders change from March 2024 to March 2025?: >
  SELECT a, b, b - a, 100.0 * (b - a) / a FROM (SELECT SUM(order_date LIKE '2024-03%') AS a,
  SUM(order_date LIKE '2025-03%') AS b FROM orders)
month over month change in orders in Q1 2025: >
  SELECT m, n, n - LAG(n) OVER (ORDER BY m), 100.0 * (n - LAG(n) OVER (ORDER BY m)) / LAG(n) OVER (ORDER BY m)
  FROM (SELECT substr(order_date, 1, 7) AS m, COUNT(*) AS n FROM orders
  WHERE order_date BETWEEN '2025-01-01' AND '2025-03-31' GROUP BY 1)
