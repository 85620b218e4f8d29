#include <weft/weft.hpp>

#include "contender.hpp"
#include "pipelines/placement.hpp"

namespace bench {
namespace {
double revenue(const q6& work) {
  return weft::from(work.day, work.discount, work.quantity, work.price)
      .on(cpu())
      .where([wanted = work.wanted](auto day, auto discount, auto quantity, auto) {
        return day >= wanted.first_day && day < wanted.end_day && discount >= wanted.least_discount &&
               discount <= wanted.most_discount && quantity < wanted.end_quantity;
      })
      .select([](auto, auto discount, auto, auto price) { return price * discount; })
      .sum();
}

const entry<q6> revenues{"weft", revenue};
}  // namespace
}  // namespace bench
