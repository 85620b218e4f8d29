// TPC-H Q6, the change in revenue.
#include <weft/weft.hpp>

#include "pipelines/placement.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
outcome revenue_change(const tpch_query<6>& work) {
  const auto& line = work.tables->lineitem;
  return outcome_of_number(weft::from(line.ship_date, line.discount, line.quantity, line.price)
                               .on(cpu())
                               .where([](auto day, auto discount, auto quantity, auto) {
                                 return day >= tpch::q6_first_day && day < tpch::q6_end_day &&
                                        discount >= tpch::q6_least_discount && discount <= tpch::q6_most_discount &&
                                        quantity < tpch::q6_end_quantity;
                               })
                               .sum([](auto, auto discount, auto, auto price) { return price * discount; }));
}

const entry<tpch_query<6>> query{"weft", revenue_change};
}  // namespace
}  // namespace bench
