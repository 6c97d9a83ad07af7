-- name: monthly-growth
SELECT month, revenue, revenue - lag(revenue) OVER (ORDER BY month) AS growth
FROM (SELECT CAST(date_trunc('month', o_orderdate) AS DATE) AS month, sum(o_totalprice) AS revenue FROM orders GROUP BY 1) m
ORDER BY month;

-- name: best-customers-by-nation
SELECT n_name, c_name, spent
FROM (
  SELECT n_name, c_name, sum(o_totalprice) AS spent,
    row_number() OVER (PARTITION BY n_name ORDER BY sum(o_totalprice) DESC, c_name) AS place
  FROM customer JOIN orders ON o_custkey = c_custkey JOIN nation ON n_nationkey = c_nationkey
  GROUP BY n_name, c_custkey, c_name
) ranked
WHERE place <= 3 ORDER BY n_name, spent DESC, c_name;

-- name: cohort-retention
WITH firsts AS (SELECT o_custkey, min(o_orderdate) AS first_order FROM orders GROUP BY o_custkey)
SELECT extract(year FROM first_order) AS cohort, extract(year FROM o_orderdate) AS active, count(DISTINCT o.o_custkey)
FROM orders o JOIN firsts f ON f.o_custkey = o.o_custkey GROUP BY 1, 2 ORDER BY 1, 2;

-- name: days-between-orders
SELECT o_orderpriority, avg(gap), max(gap)
FROM (SELECT o_orderpriority, o_orderdate - lag(o_orderdate) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) AS gap FROM orders) g
GROUP BY o_orderpriority ORDER BY o_orderpriority;

-- name: brands-bought-together
SELECT pb.p_brand, count(*) AS orders
FROM lineitem a JOIN lineitem b ON a.l_orderkey = b.l_orderkey AND a.l_partkey <> b.l_partkey
  JOIN part pa ON pa.p_partkey = a.l_partkey JOIN part pb ON pb.p_partkey = b.l_partkey
WHERE pa.p_brand = 'Brand#31' GROUP BY pb.p_brand ORDER BY orders DESC, pb.p_brand;

-- name: late-share-by-mode
SELECT l_shipmode, l_shipinstruct, count(*) FILTER (WHERE l_receiptdate > l_commitdate) AS late, count(*) AS lines,
  avg(l_receiptdate - l_shipdate) AS transit
FROM lineitem GROUP BY ROLLUP (l_shipmode, l_shipinstruct) ORDER BY 1, 2;

-- name: order-size-histogram
SELECT floor(o_totalprice / 25000) AS bucket, count(*), count(DISTINCT o_clerk) FROM orders GROUP BY 1 ORDER BY 1;

-- name: lapsed-customers
SELECT c_mktsegment, count(*) FROM customer
WHERE c_custkey IN (
  SELECT o_custkey FROM orders WHERE o_orderdate < DATE '1994-01-01'
  EXCEPT SELECT o_custkey FROM orders WHERE o_orderdate >= DATE '1997-06-01')
GROUP BY c_mktsegment ORDER BY c_mktsegment;

-- name: unsold-stock
SELECT p_mfgr, sum(ps_availqty * ps_supplycost) AS idle
FROM partsupp JOIN part ON p_partkey = ps_partkey
WHERE NOT EXISTS (SELECT 1 FROM lineitem WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey AND l_shipdate >= DATE '1997-01-01')
GROUP BY p_mfgr ORDER BY p_mfgr;

-- name: largest-lines
SELECT l_orderkey, l_linenumber, l_extendedprice * (1 - l_discount) AS net, l_comment, o_clerk
FROM lineitem JOIN orders ON o_orderkey = l_orderkey ORDER BY net DESC, l_orderkey, l_linenumber LIMIT 25;
