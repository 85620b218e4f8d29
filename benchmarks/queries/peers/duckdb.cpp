// DuckDB, on its own copy of the same columns in the same types, with as many threads as weft has.
#include <algorithm>
#include <numeric>
#include <sstream>

#include "harness/machine.hpp"
#include "queries/peers/database.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
/// Numbers go into the text, where the planner can use them.
std::string sql(const auto&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

std::string set_up(const database& tables, tpch_query<1> work) {
  const auto& line = work.tables->lineitem;
  tables.create_table("lineitem", {{"return_flag", line.return_flag},
                                   {"line_status", line.line_status},
                                   {"quantity", line.quantity},
                                   {"price", line.price},
                                   {"discount", line.discount},
                                   {"tax", line.tax},
                                   {"ship_date", line.ship_date}});
  return sql("SELECT return_flag, line_status, sum(quantity), sum(price), sum(price * (1 - discount)),",
             " sum(price * (1 - discount) * (1 + tax)), avg(quantity), avg(price), avg(discount), count(*)",
             " FROM lineitem WHERE ship_date <= ", tpch::q1_last_day,
             " GROUP BY return_flag, line_status ORDER BY return_flag, line_status");
}

std::string set_up(const database& tables, tpch_query<3> work) {
  const auto& [line, orders, customer, part, storage] = *work.tables;
  tables.create_table("lineitem", {{"order_key", line.order_key},
                                   {"price", line.price},
                                   {"discount", line.discount},
                                   {"ship_date", line.ship_date}});
  tables.create_table("orders", {{"order_key", orders.order_key},
                                 {"customer_key", orders.customer_key},
                                 {"order_date", orders.order_date},
                                 {"ship_priority", orders.ship_priority}});
  tables.create_table("customer", {{"customer_key", customer.customer_key}, {"segment", customer.segment}});
  return sql("SELECT order_key, order_date, ship_priority, sum(price * (1 - discount)) AS revenue",
             " FROM customer JOIN orders USING (customer_key) JOIN lineitem USING (order_key)",
             " WHERE segment = ", +tpch::building, " AND order_date < ", tpch::q3_day, " AND ship_date > ",
             tpch::q3_day, " GROUP BY order_key, order_date, ship_priority ORDER BY revenue DESC, order_date LIMIT ",
             tpch::q3_rows);
}

std::string set_up(const database& tables, tpch_query<6> work) {
  const auto& line = work.tables->lineitem;
  tables.create_table(
      "lineitem",
      {{"quantity", line.quantity}, {"price", line.price}, {"discount", line.discount}, {"ship_date", line.ship_date}});
  return sql("SELECT sum(price * discount) FROM lineitem WHERE ship_date >= ", tpch::q6_first_day, " AND ship_date < ",
             tpch::q6_end_day, " AND discount BETWEEN ", tpch::q6_least_discount, " AND ", tpch::q6_most_discount,
             " AND quantity < ", tpch::q6_end_quantity);
}

std::string set_up(const database& tables, tpch_query<14> work) {
  const auto& [line, orders, customer, part, storage] = *work.tables;
  tables.create_table(
      "lineitem",
      {{"part_key", line.part_key}, {"price", line.price}, {"discount", line.discount}, {"ship_date", line.ship_date}});
  tables.create_table("part", {{"part_key", part.part_key}, {"type", part.type}});
  return sql("SELECT 100 * sum(CASE WHEN type >= ", +tpch::first_promo, " AND type < ", +tpch::end_promo,
             " THEN price * (1 - discount) ELSE 0 END) / sum(price * (1 - discount))",
             " FROM lineitem JOIN part USING (part_key) WHERE ship_date >= ", tpch::q14_first_day, " AND ship_date < ",
             tpch::q14_end_day);
}

template <int Number>
prepared<tpch_query<Number>> query(const tpch_query<Number>& work) {
  if (!duckdb_is_loaded()) return {};
  const database tables(thread_count());
  return {tables.prepare(set_up(tables, work))};
}

answer ordered_by_key(const answer& groups) {
  std::vector<std::size_t> order(groups.front().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t row) { return groups.front()[row]; });
  answer ordered;
  for (const std::vector<double>& column : groups)
    std::ranges::transform(order, ordered.emplace_back(order.size()).begin(),
                           [&](std::size_t row) { return column[row]; });
  return ordered;
}

/// DuckDB indexes an array by the key where the keys' range has up to 12 bits, unless it is told another limit.
prepared<grouping> group(const grouping& work, bool any_dense_range) {
  constexpr int default_bits = 12, most_bits = 24;
  if (!duckdb_is_loaded()) return {};
  if (any_dense_range) {
    const auto [least, most] = std::ranges::minmax(work.keys);
    const std::int64_t range = std::int64_t{most} - least;
    if (range < 1 << default_bits || range >= 1 << most_bits) return {};
  }
  const database tables(thread_count());
  if (any_dense_range) tables.execute(sql("SET perfect_ht_threshold = ", most_bits));
  tables.create_table("pairs", {{"key", work.keys}, {"value", work.values}});
  return {[run = tables.prepare("SELECT key, count(*), sum(value) FROM pairs GROUP BY key")]() -> outcome {
    return [groups = run()] { return ordered_by_key(groups()); };
  }};
}

const entry<tpch_query<1>> pricing_summary{"cpu", "duckdb", query<1>};
const entry<tpch_query<3>> shipping_priority{"cpu", "duckdb", query<3>};
const entry<tpch_query<6>> revenue_change{"cpu", "duckdb", query<6>};
const entry<tpch_query<14>> promotion_effect{"cpu", "duckdb", query<14>};
const entry<grouping> groupings[]{
    {"cpu", "duckdb/default", [](const grouping& work) { return group(work, false); }},
    {"cpu", "duckdb/perfect_hash", [](const grouping& work) { return group(work, true); }}};
}  // namespace
}  // namespace bench
