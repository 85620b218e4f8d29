#include "harness/samples.hpp"
#include "queries/tpch/tables.hpp"

namespace bench::tpch {
tables sample_tables() {
  constexpr int lines = 200'003, order_count = 50'021, customers = 5003, parts = 6007;
  constexpr date first_day = date_of(1992, 1, 1), last_day = date_of(1998, 12, 1);

  tables all;
  unsigned seed = 0;
  const auto random = [&]<class T>(std::span<T>& column, std::size_t rows, std::int64_t low, std::int64_t high) {
    column = all.storage.generate(rows, integers<T>(++seed, low, high));
  };
  const auto hundredths = [&](std::span<double>& column, std::int64_t low, std::int64_t high) {
    random(column, lines, low, high);
    for (double& value : column) value /= 100;
  };
  const auto serial = [&](std::span<std::int32_t>& column, std::size_t rows) {
    column = all.storage.generate(rows, [key = 0]() mutable { return ++key; });
  };

  random(all.lineitem.order_key, lines, 1, order_count);
  random(all.lineitem.part_key, lines, 1, parts);
  random(all.lineitem.quantity, lines, 1, 50);
  hundredths(all.lineitem.price, 90'000, 10'000'000);
  hundredths(all.lineitem.discount, 0, 10);
  hundredths(all.lineitem.tax, 0, 8);
  random(all.lineitem.return_flag, lines, 0, return_flags.size() - 1);
  random(all.lineitem.line_status, lines, 0, line_statuses.size() - 1);
  random(all.lineitem.ship_date, lines, first_day, last_day);

  serial(all.orders.order_key, order_count);
  random(all.orders.customer_key, order_count, 1, customers);
  random(all.orders.order_date, order_count, first_day, last_day);
  random(all.orders.ship_priority, order_count, 0, 1);

  serial(all.customer.customer_key, customers);
  random(all.customer.segment, customers, 0, segments.size() - 1);

  serial(all.part.part_key, parts);
  random(all.part.type, parts, 0, grades.size() * types_of_a_grade - 1);
  return all;
}
}  // namespace bench::tpch
