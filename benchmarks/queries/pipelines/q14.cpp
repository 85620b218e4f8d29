// TPC-H Q14, the effect of a promotion.
#include <weft/weft.hpp>

#include "pipelines/placement.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
outcome promotion_effect(const tpch_query<14>& work) {
  const auto& [line, orders, customer, part, storage] = *work.tables;
  const auto [promoted, total] =
      weft::from(line.part_key, line.ship_date, line.price, line.discount)
          .on(cpu())
          .where([](auto, auto day, auto, auto) { return day >= tpch::q14_first_day && day < tpch::q14_end_day; })
          .select([](auto key, auto, auto price, auto discount) { return std::tuple{key, price * (1 - discount)}; })
          .join(
              weft::from(part.part_key, part.type).on(cpu()), [](auto key, auto) { return key; },
              [](auto key, auto) { return key; })
          .aggregate(weft::sum([](auto, auto revenue, auto, auto type) {
                       return weft::if_else(type >= tpch::first_promo && type < tpch::end_promo, revenue, 0.0);
                     }),
                     weft::sum([](auto, auto revenue, auto, auto) { return revenue; }));
  return outcome_of_number(100 * promoted / total);
}

const entry<tpch_query<14>> query{"weft", promotion_effect};
}  // namespace
}  // namespace bench
