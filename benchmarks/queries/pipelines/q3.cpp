// TPC-H Q3, the shipping priority.
#include <weft/weft.hpp>

#include "pipelines/placement.hpp"
#include "queries/workloads.hpp"

namespace bench {
namespace {
outcome shipping_priority(const tpch_query<3>& work) {
  const auto& [line, orders, customer, part, storage] = *work.tables;
  const auto builders = weft::from(customer.customer_key, customer.segment)
                            .on(cpu())
                            .where([](auto, auto segment) { return segment == tpch::building; })
                            .select([](auto key, auto) { return key; });
  const auto early_orders =
      weft::from(orders.order_key, orders.customer_key, orders.order_date, orders.ship_priority)
          .on(cpu())
          .where([](auto, auto, auto day, auto) { return day < tpch::q3_day; })
          .semi_join(
              builders, [](auto, auto buyer, auto, auto) { return buyer; }, [](auto key) { return key; })
          .select([](auto key, auto, auto day, auto priority) { return std::tuple{key, day, priority}; });
  return outcome_of_rows(
      weft::from(line.order_key, line.ship_date, line.price, line.discount)
          .on(cpu())
          .where([](auto, auto day, auto, auto) { return day > tpch::q3_day; })
          .select([](auto key, auto, auto price, auto discount) { return std::tuple{key, price * (1 - discount)}; })
          .join(
              early_orders, [](auto key, auto) { return key; }, [](auto key, auto, auto) { return key; })
          .group_by([](auto key, auto, auto, auto day, auto priority) { return std::tuple{key, day, priority}; })
          .aggregate(weft::sum([](auto, auto revenue, auto, auto, auto) { return revenue; }))
          .order_by_descending([](auto, auto, auto, auto revenue) { return revenue; })
          .then_by([](auto, auto day, auto, auto) { return day; })
          .take(tpch::q3_rows)
          .to_vector());
}

const entry<tpch_query<3>> query{"weft", shipping_priority};
}  // namespace
}  // namespace bench
