#include "queries/tpch/reference.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/samples.hpp"

namespace bench {
answer reference(tpch_query<1> work) {
  struct totals {
    double quantity, price, discounted, charge, discount, count;
  };
  const auto& line = work.tables->lineitem;
  std::map<std::pair<tpch::code, tpch::code>, totals> groups;
  for (std::size_t i = 0; i < line.price.size(); ++i) {
    if (line.ship_date[i] > tpch::q1_last_day) continue;
    totals& sum = groups[{line.return_flag[i], line.line_status[i]}];
    const double discounted = line.price[i] * (1 - line.discount[i]);
    sum.quantity += line.quantity[i];
    sum.price += line.price[i];
    sum.discounted += discounted;
    sum.charge += discounted * (1 + line.tax[i]);
    sum.discount += line.discount[i];
    ++sum.count;
  }
  const auto row_of = [](const auto& group) {
    const auto& [key, sum] = group;
    return std::tuple{key.first,
                      key.second,
                      sum.quantity,
                      sum.price,
                      sum.discounted,
                      sum.charge,
                      sum.quantity / sum.count,
                      sum.price / sum.count,
                      sum.discount / sum.count,
                      sum.count};
  };
  std::vector<decltype(row_of(*groups.begin()))> rows(groups.size());
  std::ranges::transform(groups, rows.begin(), row_of);
  return outcome_of_rows(std::move(rows))();
}

answer reference(tpch_query<3> work) {
  const auto& [line, orders, customer, part, storage] = *work.tables;
  std::set<std::int32_t> builders;
  for (std::size_t i = 0; i < customer.segment.size(); ++i)
    if (customer.segment[i] == tpch::building) builders.insert(customer.customer_key[i]);

  std::map<std::int32_t, std::size_t> row_of_order;
  for (std::size_t i = 0; i < orders.order_key.size(); ++i)
    if (orders.order_date[i] < tpch::q3_day && builders.contains(orders.customer_key[i]))
      row_of_order[orders.order_key[i]] = i;

  std::map<std::size_t, double> revenues;
  for (std::size_t i = 0; i < line.price.size(); ++i)
    if (const auto order = row_of_order.find(line.order_key[i]);
        order != row_of_order.end() && line.ship_date[i] > tpch::q3_day)
      revenues[order->second] += line.price[i] * (1 - line.discount[i]);

  std::vector<std::tuple<std::int32_t, tpch::date, std::int32_t, double>> rows;
  for (const auto& [order, revenue] : revenues)
    rows.emplace_back(orders.order_key[order], orders.order_date[order], orders.ship_priority[order], revenue);
  std::ranges::sort(rows, {}, [](const auto& row) { return std::pair{-std::get<3>(row), std::get<1>(row)}; });
  rows.resize(std::min(rows.size(), tpch::q3_rows));
  return outcome_of_rows(std::move(rows))();
}

answer reference(tpch_query<6> work) {
  const auto& line = work.tables->lineitem;
  double revenue = 0;
  for (std::size_t i = 0; i < line.price.size(); ++i)
    if (line.ship_date[i] >= tpch::q6_first_day && line.ship_date[i] < tpch::q6_end_day &&
        line.discount[i] >= tpch::q6_least_discount && line.discount[i] <= tpch::q6_most_discount &&
        line.quantity[i] < tpch::q6_end_quantity)
      revenue += line.price[i] * line.discount[i];
  return {{revenue}};
}

answer reference(tpch_query<14> work) {
  const auto& [line, orders, customer, part, storage] = *work.tables;
  std::map<std::int32_t, tpch::code> type_of;
  for (std::size_t i = 0; i < part.type.size(); ++i) type_of[part.part_key[i]] = part.type[i];

  double promoted = 0, total = 0;
  for (std::size_t i = 0; i < line.price.size(); ++i) {
    if (line.ship_date[i] < tpch::q14_first_day || line.ship_date[i] >= tpch::q14_end_day) continue;
    const double revenue = line.price[i] * (1 - line.discount[i]);
    const tpch::code type = type_of.at(line.part_key[i]);
    if (type >= tpch::first_promo && type < tpch::end_promo) promoted += revenue;
    total += revenue;
  }
  return {{100 * promoted / total}};
}

void expect_scale_one(int query, const answer& got) {
  constexpr double four_decimals = 5e-5;
  if (query == 1) {
    if (got.back() != std::vector<double>{1478493, 38854, 2920374, 1478870})
      throw std::runtime_error("Q1's counts are not those of scale 1");
  } else if (query == 3) {
    expect("Q3's first order at scale 1", got.front().at(0), 2456423);
    expect("Q3's highest revenue at scale 1", got.back().at(0), 406181.0111, four_decimals);
  } else if (query == 6) {
    expect("Q6 at scale 1", got.front().at(0), 123141078.2283, four_decimals);
  } else {
    expect("Q14 at scale 1", got.front().at(0), 16.3808, four_decimals);
  }
}
}  // namespace bench
