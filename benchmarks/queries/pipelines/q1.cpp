// TPC-H Q1, the pricing summary.
#include <weft/weft.hpp>

#include "pipelines/placement.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
struct line_item {
  tpch::code return_flag, line_status;
  double quantity, price, discount, tax;
  tpch::date ship_date;
};
WEFT_RECORD(line_item, return_flag, line_status, quantity, price, discount, tax, ship_date);

outcome pricing_summary(const tpch_query<1>& work) {
  const auto& line = work.tables->lineitem;
  const auto quantity = [](auto l) { return l.quantity; };
  const auto price = [](auto l) { return l.price; };
  return outcome_of_rows(
      weft::from(line.return_flag, line.line_status, line.quantity, line.price, line.discount, line.tax, line.ship_date)
          .on(cpu())
          .as<line_item>()
          .where([](auto l) { return l.ship_date <= tpch::q1_last_day; })
          .group_by([](auto l) { return std::tuple{l.return_flag, l.line_status}; })
          .aggregate(
              weft::sum(quantity), weft::sum(price), weft::sum([](auto l) { return l.price * (1 - l.discount); }),
              weft::sum([](auto l) { return l.price * (1 - l.discount) * (1 + l.tax); }), weft::average(quantity),
              weft::average(price), weft::average([](auto l) { return l.discount; }), weft::count())
          .to_vector());
}

const entry<tpch_query<1>> query{"weft", pricing_summary};
}  // namespace
}  // namespace bench
