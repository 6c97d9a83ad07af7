SELECT sum(l_quantity * o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_receiptdate > l_commitdate + 40;
SELECT sum(l_quantity * o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_receiptdate > l_commitdate + 47;
SELECT sum(l_quantity * o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_receiptdate > l_commitdate + 54;
SELECT sum(l_quantity * o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_receiptdate > l_commitdate + 61;
SELECT sum(l_quantity * o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_receiptdate > l_commitdate + 68;
SELECT sum(l_quantity * o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_receiptdate > l_commitdate + 75;
SELECT sum(l_quantity * o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_receiptdate > l_commitdate + 82;
SELECT sum(l_quantity * o_totalprice) FROM lineitem JOIN orders ON l_orderkey = o_orderkey WHERE l_receiptdate > l_commitdate + 89;
