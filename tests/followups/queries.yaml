# Under a question about the shop, follow-ups to it, each with the whole question that it must be taken for.
# `alone` marks a new question, and null one that must be refused.

How many orders were there in 2024?:
  and only the North?: How many orders were there in 2024 in the North?
  what about 2025?: How many orders were there in 2025?
  and the following year?: How many orders were there in 2025?
  in March: How many orders were there in March 2024?
  compared to 2025: How many orders were there in 2024 vs 2025?
  all years: How many orders were there?
  by month: How many orders were there in 2024 by month?
  by channel in the South: How many orders were there in 2024 in the South by channel?
  excluding phone orders: How many orders were there in 2024, excluding phone orders?
  what was their average shipping fee?: What is the average shipping fee of orders in 2024?
  Which region had the most?: Which region has the highest number of orders in 2024?
  How many orders were there in the following year?: How many orders were there in 2025?
  list them: List the orders in 2024
  2025 instead of 2024: How many orders were there in 2025?
  How many customers are there?: alone
  OK, and how many products are there?: alone
  Which is the largest store by floor sqm?: alone
  revenue by region: alone
  total revenue: null  # of 2024, or of all time?
  what percentage were web?: null
  and the urgent ones?: null
  how many customers placed them?: null
  top 3: null
  for web, in the North, for phone: null  # the last would undo the first
  and: null

How many orders in the North?:
  the South too: How many orders in the North or the South?
  Abbey instead: How many orders in Abbey?
  what about Harbour?: How many orders in the North in Harbour?
  what about Abbey?: null  # which is not in the North
  outside the North: How many orders, outside the North?

How many products have a list price over 10?:
  what about 20?: How many products have a list price over 20?
  and 20 too: null  # which must not take the place of 10
  also under 5: null  # both, or either?

How many orders in March 2024?:
  and the year before?: How many orders in March 2023?
  and the month after?: How many orders in April 2024?
  what about 2025?: null  # its March, or all of it?
  drop 2024: null

Revenue by region:
  by month: Revenue by month
  also by channel: Revenue by region and channel
  without the North: Revenue by region, excluding the North
  top 2: Which 2 regions have the highest revenue?
  which one is the lowest?: Which region has the lowest revenue?
  quantity too: Revenue and quantity by region
  overall: Revenue

Which 3 stores have the most orders?:
  top 2 instead: Which 2 stores have the most orders?
  the other way round: Which 3 stores have the fewest orders?
  by revenue: Which 3 stores have the most revenue?
  in the South: Which 3 stores have the most orders in the South?
  which of those are in the South?: null
  by month: Which 3 stores have the most orders in each month?
  by region: Which 3 stores have the most orders in each region?
  how many?: null
  what about the rest?: null
  How many staff does that store have?: null

Which 3 products are the cheapest?:
  most expensive: Which 3 products are the most expensive?
  top 2: null  # of the cheapest, or the dearest?

List the customers with an age over 40:
  how many of them are in France?: What is the number of customers with an age over 40 in France?
  under 30?: List the customers with an age under 30
  "50": List the customers with an age over 50
  what are their emails?: What are the emails of customers with an age over 40?

# Roundabout wordings, and after each kind some that only look like it.
How many orders were there in 2025?:
  great, thanks! now by month pls: How many orders were there in 2025 by month?
  hmm what abt the North :): How many orders were there in 2025 in the North?
  no just web: How many orders were there in 2025 for web?
  no web: How many orders were there in 2025 no web?
  can I see that by channel: How many orders were there in 2025 by channel?
  Could you list the products in Garden?: alone
  oops, 2024 not 2025: How many orders were there in 2024?
  web, not phone: How many orders were there in 2025 for web not phone?
  I want the total shipping fee, not the count: What is the total shipping fee of orders in 2025?
  narrow it down to March: How many orders were there in March 2025?
  filter by web: How many orders were there in 2025 for web?
  filter by channel: null  # to which?
  don't count phone orders: How many orders were there in 2025, excluding phone orders?
  drop phone: How many orders were there in 2025, excluding phone?
  forget phone: null
  drop March: How many orders were there in 2025, excluding March 2025?
  go up to March: null  # and not March alone
  extend it to 2026: null
  no date filter: How many orders were there?
  where the channel is web: How many orders were there in 2025 where the channel is web?
  split it out by channel: How many orders were there in 2025 by channel?
  don't split it out by channel: null
  how does 2024 look: How many orders were there in 2024?
  how does the weather look: alone
  do the South next: How many orders were there in 2025 in the South?
  Do customers have emails?: alone
  keep the year but only the urgent ones: null

How many orders, excluding the North?:
  put the North back in: How many orders?
  put the South back in: null
  drop the North: null  # which does not put it back
  with the North: null  # as well, or alone?
  do the South next: null  # that alone, or all but that?

How many orders for web?:
  everything but phone: How many orders, excluding phone?
  drop web: How many orders?

What is the total shipping fee by region?:
  no, I wanted the mean, not the total: What is the mean shipping fee by region?
  max instead: What is the max shipping fee by region?
  count instead: What is the number of orders by region?
  swap region for channel: What is the total shipping fee by channel?
  channel rather than country: null

List the names of the top 3 products by list price:
  two is enough: List the names of the top 2 products by list price
  two is not enough: null
  4 not 3: List the names of the top 4 products by list price
  the cheapest five instead: List the names of the bottom 5 products by list price

List the names of the top 3 customers by total shipping fee:
  rank on average shipping fee: List the names of the top 3 customers by average shipping fee
  rank them by average shipping fee: null  # those three

List the customers in France with an age over 30:
  two is enough: null  # and not an age over 2
  raise it to 50: List the customers in France with an age over 50
  whatever their country: List the customers with an age over 30
  who's the oldest: null  # and not the oldest of all
