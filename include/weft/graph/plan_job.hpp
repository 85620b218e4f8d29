// A plan, and where its results go, as a job.
#pragma once

#include <weft/graph/job.hpp>
#include <weft/query/aggregate.hpp>
#include <weft/query/into.hpp>
#include <weft/queue/copy.hpp>

#include <tuple>

namespace weft::detail::graphs {
template <class Result>
auto as_tuple(const Result& result) {
  if constexpr (expr::is_tuple<Result>) return result;
  else return std::tuple<Result>(result);
}

template <class Value>
using plain_value = typename std::conditional_t<is_optional<Value>, Value, std::optional<Value>>::value_type;

template <class Values, class... Targets>
inline constexpr bool fits_targets = false;
template <class... Values, class... Targets>
  requires(sizeof...(Values) == sizeof...(Targets))
inline constexpr bool fits_targets<std::tuple<Values...>, Targets...> =
    (expr::lossless<plain_value<Values>, Targets> && ...);

template <bool Fit>
constexpr void require_targets() {
  static_assert(Fit,
                "A graph leaves each result of a plan in one array, whose element type can hold it; write "
                "weft::into(buffers...).");
}

template <class Target, class Value>
Target required(const errand& work, const Value& value) {
  if constexpr (!is_optional<Value>) return static_cast<Target>(value);
  else if (value) return static_cast<Target>(*value);
  else fail("the ", work.name(), " of too few rows has no value to leave in an array");
}

template <class Result>
errand errand_of(plan<Result>& work, device fallback) {
  errand made = errand::of(plan_access::take_work(work), fallback);
  if (made.pipeline && !made.pipeline->outputs.empty()) {
    given_arrays outputs(made.pipeline->outputs);
    check_overlaps(made.pipeline->view(&outputs), made.pipeline->stages.moves_rows);
  }
  return made;
}

template <class Result, class... Targets>
job plan_job(std::string name, plan<Result> work, device fallback, const outputs<Targets...>& targets) {
  using bound = std::conditional_t<std::is_void_v<Result>, bound_launch, bound_job>;
  const auto runner = plan_access::runner_of(work);
  job made{std::move(name), errand_of(work, fallback), nullptr};
  if (made.name.empty()) made.name = made.work.name();
  if constexpr (sizeof...(Targets) == 0) {
    if (made.work.pipeline && made.work.pipeline->outputs.empty())
      fail("the result of the job ", made.name, " would be lost; give it a place with weft::into(buffer)");
    made.run = [=](const errand& now) { static_cast<void>(runner(now.bound<bound>())); };
  } else if constexpr (std::is_void_v<Result>) {
    require_targets<never<Targets...>>();
  } else if constexpr (!fits_targets<decltype(as_tuple(std::declval<Result>())), Targets...>) {
    require_targets<never<Targets...>>();
  } else {
    for (const array_ref& each : targets.arrays) {
      if (each.size == 0) fail("the job ", made.name, " has an empty array for a result");
      made.work.extras.push_back({elements_of(each, 0, 1), true});
    }
    made.run = [=](const errand& now) {
      const errand::extra* next = now.extras.data();
      const auto leave = [&](const auto& value) {
        array_copy(borrowed_array(&value, 1, sizeof(value)), next++->array, driver_at(now.place()))();
      };
      const auto convert = [&](const auto&... values) {
        return std::tuple<Targets...>{required<Targets>(now, values)...};
      };
      std::apply([&](const Targets&... values) { (leave(values), ...); },
                 std::apply(convert, as_tuple(runner(now.bound<bound>()))));
    };
  }
  return made;
}
}  // namespace weft::detail::graphs
