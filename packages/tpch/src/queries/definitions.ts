/** One of the 22 queries, as the TPC-H specification defines it. */
export interface QueryDefinition {
  readonly title: string;
  /** The parameters that the known answers are for. */
  readonly validation: readonly string[];
  readonly sql: (parameters: readonly string[]) => string;
  readonly limit?: number;
  /** The positions of the ORDER BY columns, where rows can be equal in all of them. */
  readonly tiesOn?: readonly number[];
}

/** Query 1 comes first. Query 15 is written with WITH in place of a view, so that each is one statement. */
export const DEFINITIONS: readonly QueryDefinition[] = [
  {
    title: 'Pricing summary report',
    validation: ['90'],
    sql: ([days]) => `
      SELECT l_returnflag, l_linestatus, sum(l_quantity) AS sum_qty, sum(l_extendedprice) AS sum_base_price,
        sum(l_extendedprice * (1 - l_discount)) AS sum_disc_price,
        sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)) AS sum_charge,
        avg(l_quantity) AS avg_qty, avg(l_extendedprice) AS avg_price, avg(l_discount) AS avg_disc,
        count(*) AS count_order
      FROM lineitem
      WHERE l_shipdate <= DATE '1998-12-01' - INTERVAL '${days}' DAY
      GROUP BY l_returnflag, l_linestatus
      ORDER BY l_returnflag, l_linestatus`,
  },
  {
    title: 'Minimum cost supplier',
    validation: ['15', 'BRASS', 'EUROPE'],
    sql: ([size, type, region]) => `
      SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
      FROM part, supplier, partsupp, nation, region
      WHERE p_partkey = ps_partkey AND s_suppkey = ps_suppkey AND p_size = ${size} AND p_type LIKE '%${type}'
        AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey AND r_name = '${region}'
        AND ps_supplycost = (
          SELECT min(ps_supplycost)
          FROM partsupp, supplier, nation, region
          WHERE p_partkey = ps_partkey AND s_suppkey = ps_suppkey
            AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey AND r_name = '${region}')
      ORDER BY s_acctbal DESC, n_name, s_name, p_partkey`,
    limit: 100,
  },
  {
    title: 'Shipping priority',
    validation: ['BUILDING', '1995-03-15'],
    sql: ([segment, date]) => `
      SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate, o_shippriority
      FROM customer, orders, lineitem
      WHERE c_mktsegment = '${segment}' AND c_custkey = o_custkey AND l_orderkey = o_orderkey
        AND o_orderdate < DATE '${date}' AND l_shipdate > DATE '${date}'
      GROUP BY l_orderkey, o_orderdate, o_shippriority
      ORDER BY revenue DESC, o_orderdate`,
    limit: 10,
    tiesOn: [1, 2],
  },
  {
    title: 'Order priority checking',
    validation: ['1993-07-01'],
    sql: ([date]) => `
      SELECT o_orderpriority, count(*) AS order_count
      FROM orders
      WHERE o_orderdate >= DATE '${date}' AND o_orderdate < DATE '${date}' + INTERVAL '3' MONTH
        AND EXISTS (SELECT * FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
      GROUP BY o_orderpriority
      ORDER BY o_orderpriority`,
  },
  {
    title: 'Local supplier volume',
    validation: ['ASIA', '1994-01-01'],
    sql: ([region, date]) => `
      SELECT n_name, sum(l_extendedprice * (1 - l_discount)) AS revenue
      FROM customer, orders, lineitem, supplier, nation, region
      WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey AND l_suppkey = s_suppkey AND c_nationkey = s_nationkey
        AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey AND r_name = '${region}'
        AND o_orderdate >= DATE '${date}' AND o_orderdate < DATE '${date}' + INTERVAL '1' YEAR
      GROUP BY n_name
      ORDER BY revenue DESC`,
    tiesOn: [1],
  },
  {
    title: 'Forecasting revenue change',
    validation: ['1994-01-01', '0.06', '24'],
    sql: ([date, discount, quantity]) => `
      SELECT sum(l_extendedprice * l_discount) AS revenue
      FROM lineitem
      WHERE l_shipdate >= DATE '${date}' AND l_shipdate < DATE '${date}' + INTERVAL '1' YEAR
        AND l_discount BETWEEN ${discount} - 0.01 AND ${discount} + 0.01 AND l_quantity < ${quantity}`,
  },
  {
    title: 'Volume shipping',
    validation: ['FRANCE', 'GERMANY'],
    sql: ([nation1, nation2]) => `
      SELECT supp_nation, cust_nation, l_year, sum(volume) AS revenue
      FROM (
        SELECT n1.n_name AS supp_nation, n2.n_name AS cust_nation, extract(year FROM l_shipdate) AS l_year,
          l_extendedprice * (1 - l_discount) AS volume
        FROM supplier, lineitem, orders, customer, nation n1, nation n2
        WHERE s_suppkey = l_suppkey AND o_orderkey = l_orderkey AND c_custkey = o_custkey
          AND s_nationkey = n1.n_nationkey AND c_nationkey = n2.n_nationkey
          AND ((n1.n_name = '${nation1}' AND n2.n_name = '${nation2}')
            OR (n1.n_name = '${nation2}' AND n2.n_name = '${nation1}'))
          AND l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
      ) AS shipping
      GROUP BY supp_nation, cust_nation, l_year
      ORDER BY supp_nation, cust_nation, l_year`,
  },
  {
    title: 'National market share',
    validation: ['BRAZIL', 'AMERICA', 'ECONOMY ANODIZED STEEL'],
    sql: ([nation, region, type]) => `
      SELECT o_year, sum(CASE WHEN nation = '${nation}' THEN volume ELSE 0 END) / sum(volume) AS mkt_share
      FROM (
        SELECT extract(year FROM o_orderdate) AS o_year, l_extendedprice * (1 - l_discount) AS volume,
          n2.n_name AS nation
        FROM part, supplier, lineitem, orders, customer, nation n1, nation n2, region
        WHERE p_partkey = l_partkey AND s_suppkey = l_suppkey AND l_orderkey = o_orderkey AND o_custkey = c_custkey
          AND c_nationkey = n1.n_nationkey AND n1.n_regionkey = r_regionkey AND r_name = '${region}'
          AND s_nationkey = n2.n_nationkey AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
          AND p_type = '${type}'
      ) AS all_nations
      GROUP BY o_year
      ORDER BY o_year`,
  },
  {
    title: 'Product type profit measure',
    validation: ['green'],
    sql: ([color]) => `
      SELECT nation, o_year, sum(amount) AS sum_profit
      FROM (
        SELECT n_name AS nation, extract(year FROM o_orderdate) AS o_year,
          l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity AS amount
        FROM part, supplier, lineitem, partsupp, orders, nation
        WHERE s_suppkey = l_suppkey AND ps_suppkey = l_suppkey AND ps_partkey = l_partkey AND p_partkey = l_partkey
          AND o_orderkey = l_orderkey AND s_nationkey = n_nationkey AND p_name LIKE '%${color}%'
      ) AS profit
      GROUP BY nation, o_year
      ORDER BY nation, o_year DESC`,
  },
  {
    title: 'Returned item reporting',
    validation: ['1993-10-01'],
    sql: ([date]) => `
      SELECT c_custkey, c_name, sum(l_extendedprice * (1 - l_discount)) AS revenue,
        c_acctbal, n_name, c_address, c_phone, c_comment
      FROM customer, orders, lineitem, nation
      WHERE c_custkey = o_custkey AND l_orderkey = o_orderkey
        AND o_orderdate >= DATE '${date}' AND o_orderdate < DATE '${date}' + INTERVAL '3' MONTH
        AND l_returnflag = 'R' AND c_nationkey = n_nationkey
      GROUP BY c_custkey, c_name, c_acctbal, c_phone, n_name, c_address, c_comment
      ORDER BY revenue DESC`,
    limit: 20,
    tiesOn: [2],
  },
  {
    title: 'Important stock identification',
    validation: ['GERMANY', '0.0001000000'],
    sql: ([nation, fraction]) => `
      SELECT ps_partkey, sum(ps_supplycost * ps_availqty) AS value
      FROM partsupp, supplier, nation
      WHERE ps_suppkey = s_suppkey AND s_nationkey = n_nationkey AND n_name = '${nation}'
      GROUP BY ps_partkey
      HAVING sum(ps_supplycost * ps_availqty) > (
        SELECT sum(ps_supplycost * ps_availqty) * ${fraction}
        FROM partsupp, supplier, nation
        WHERE ps_suppkey = s_suppkey AND s_nationkey = n_nationkey AND n_name = '${nation}')
      ORDER BY value DESC`,
    tiesOn: [1],
  },
  {
    title: 'Shipping modes and order priority',
    validation: ['MAIL', 'SHIP', '1994-01-01'],
    sql: ([mode1, mode2, date]) => `
      SELECT l_shipmode,
        sum(CASE WHEN o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH' THEN 1 ELSE 0 END)
          AS high_line_count,
        sum(CASE WHEN o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH' THEN 1 ELSE 0 END)
          AS low_line_count
      FROM orders, lineitem
      WHERE o_orderkey = l_orderkey AND l_shipmode IN ('${mode1}', '${mode2}')
        AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
        AND l_receiptdate >= DATE '${date}' AND l_receiptdate < DATE '${date}' + INTERVAL '1' YEAR
      GROUP BY l_shipmode
      ORDER BY l_shipmode`,
  },
  {
    title: 'Customer distribution',
    validation: ['special', 'requests'],
    sql: ([word1, word2]) => `
      SELECT c_count, count(*) AS custdist
      FROM (
        SELECT c_custkey, count(o_orderkey)
        FROM customer LEFT OUTER JOIN orders ON c_custkey = o_custkey AND o_comment NOT LIKE '%${word1}%${word2}%'
        GROUP BY c_custkey
      ) AS c_orders (c_custkey, c_count)
      GROUP BY c_count
      ORDER BY custdist DESC, c_count DESC`,
  },
  {
    title: 'Promotion effect',
    validation: ['1995-09-01'],
    sql: ([date]) => `
      SELECT 100.00 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
        / sum(l_extendedprice * (1 - l_discount)) AS promo_revenue
      FROM lineitem, part
      WHERE l_partkey = p_partkey
        AND l_shipdate >= DATE '${date}' AND l_shipdate < DATE '${date}' + INTERVAL '1' MONTH`,
  },
  {
    title: 'Top supplier',
    validation: ['1996-01-01'],
    sql: ([date]) => `
      WITH revenue (supplier_no, total_revenue) AS (
        SELECT l_suppkey, sum(l_extendedprice * (1 - l_discount))
        FROM lineitem
        WHERE l_shipdate >= DATE '${date}' AND l_shipdate < DATE '${date}' + INTERVAL '3' MONTH
        GROUP BY l_suppkey)
      SELECT s_suppkey, s_name, s_address, s_phone, total_revenue
      FROM supplier, revenue
      WHERE s_suppkey = supplier_no AND total_revenue = (SELECT max(total_revenue) FROM revenue)
      ORDER BY s_suppkey`,
  },
  {
    title: 'Parts/supplier relationship',
    validation: ['Brand#45', 'MEDIUM POLISHED', '49', '14', '23', '45', '19', '3', '36', '9'],
    sql: ([brand, type, ...sizes]) => `
      SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey) AS supplier_cnt
      FROM partsupp, part
      WHERE p_partkey = ps_partkey AND p_brand <> '${brand}' AND p_type NOT LIKE '${type}%'
        AND p_size IN (${sizes.join(', ')})
        AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
      GROUP BY p_brand, p_type, p_size
      ORDER BY supplier_cnt DESC, p_brand, p_type, p_size`,
  },
  {
    title: 'Small-quantity-order revenue',
    validation: ['Brand#23', 'MED BOX'],
    sql: ([brand, container]) => `
      SELECT sum(l_extendedprice) / 7.0 AS avg_yearly
      FROM lineitem, part
      WHERE p_partkey = l_partkey AND p_brand = '${brand}' AND p_container = '${container}'
        AND l_quantity < (SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_partkey = p_partkey)`,
  },
  {
    title: 'Large volume customer',
    validation: ['300'],
    sql: ([quantity]) => `
      SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
      FROM customer, orders, lineitem
      WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > ${quantity})
        AND c_custkey = o_custkey AND o_orderkey = l_orderkey
      GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice
      ORDER BY o_totalprice DESC, o_orderdate`,
    limit: 100,
    tiesOn: [4, 3],
  },
  {
    title: 'Discounted revenue',
    validation: ['Brand#12', 'Brand#23', 'Brand#34', '1', '10', '20'],
    sql: ([brand1, brand2, brand3, quantity1, quantity2, quantity3]) => `
      SELECT sum(l_extendedprice * (1 - l_discount)) AS revenue
      FROM lineitem, part
      WHERE (p_partkey = l_partkey AND p_brand = '${brand1}'
          AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
          AND l_quantity >= ${quantity1} AND l_quantity <= ${quantity1} + 10 AND p_size BETWEEN 1 AND 5
          AND l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON')
        OR (p_partkey = l_partkey AND p_brand = '${brand2}'
          AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
          AND l_quantity >= ${quantity2} AND l_quantity <= ${quantity2} + 10 AND p_size BETWEEN 1 AND 10
          AND l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON')
        OR (p_partkey = l_partkey AND p_brand = '${brand3}'
          AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG')
          AND l_quantity >= ${quantity3} AND l_quantity <= ${quantity3} + 10 AND p_size BETWEEN 1 AND 15
          AND l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON')`,
  },
  {
    title: 'Potential part promotion',
    validation: ['forest', '1994-01-01', 'CANADA'],
    sql: ([color, date, nation]) => `
      SELECT s_name, s_address
      FROM supplier, nation
      WHERE s_suppkey IN (
          SELECT ps_suppkey
          FROM partsupp
          WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE '${color}%')
            AND ps_availqty > (
              SELECT 0.5 * sum(l_quantity)
              FROM lineitem
              WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
                AND l_shipdate >= DATE '${date}' AND l_shipdate < DATE '${date}' + INTERVAL '1' YEAR))
        AND s_nationkey = n_nationkey AND n_name = '${nation}'
      ORDER BY s_name`,
  },
  {
    title: 'Suppliers who kept orders waiting',
    validation: ['SAUDI ARABIA'],
    sql: ([nation]) => `
      SELECT s_name, count(*) AS numwait
      FROM supplier, lineitem l1, orders, nation
      WHERE s_suppkey = l1.l_suppkey AND o_orderkey = l1.l_orderkey AND o_orderstatus = 'F'
        AND l1.l_receiptdate > l1.l_commitdate
        AND EXISTS (SELECT * FROM lineitem l2 WHERE l2.l_orderkey = l1.l_orderkey AND l2.l_suppkey <> l1.l_suppkey)
        AND NOT EXISTS (
          SELECT * FROM lineitem l3
          WHERE l3.l_orderkey = l1.l_orderkey AND l3.l_suppkey <> l1.l_suppkey
            AND l3.l_receiptdate > l3.l_commitdate)
        AND s_nationkey = n_nationkey AND n_name = '${nation}'
      GROUP BY s_name
      ORDER BY numwait DESC, s_name`,
    limit: 100,
  },
  {
    title: 'Global sales opportunity',
    validation: ['13', '31', '23', '29', '30', '18', '17'],
    sql: (codes) => `
      SELECT cntrycode, count(*) AS numcust, sum(c_acctbal) AS totacctbal
      FROM (
        SELECT substring(c_phone FROM 1 FOR 2) AS cntrycode, c_acctbal
        FROM customer
        WHERE substring(c_phone FROM 1 FOR 2) IN ('${codes.join("', '")}')
          AND c_acctbal > (
            SELECT avg(c_acctbal)
            FROM customer
            WHERE c_acctbal > 0.00 AND substring(c_phone FROM 1 FOR 2) IN ('${codes.join("', '")}'))
          AND NOT EXISTS (SELECT * FROM orders WHERE o_custkey = c_custkey)
      ) AS custsale
      GROUP BY cntrycode
      ORDER BY cntrycode`,
  },
];
