#pragma once

#include <weft/mpi/together.hpp>
#include <weft/mpi/totals.hpp>

namespace weft::detail::collective::inline WEFT_BUILD {
template <class Local>
class grouping_across;

/// Every rank's rows with their key, which only `aggregate` can follow.
template <class Before, class Key, class Options>
class [[nodiscard]] grouping_across<grouping<Before, Key, Options>> {
 public:
  grouping_across(grouping<Before, Key, Options> local, std::uint64_t groups, MPI_Comm communicator)
      : local_(std::move(local)), groups_(groups), communicator_(communicator) {}

  /// Merges the ranks' groups now, and gives each rank an ordinary pipeline of them all, which owns its rows.
  template <detail::aggregate... Aggregators>
  [[nodiscard]] auto aggregate(Aggregators... aggregators) const {
    return groups_across<Options, Before, Key>(
        team(communicator_), pipeline_access::query_of(local_), groups_, [](auto rows) { return rows; },
        aggregators...);
  }

 private:
  grouping<Before, Key, Options> local_;
  std::uint64_t groups_;
  MPI_Comm communicator_;
};
}  // namespace weft::detail::collective::inline WEFT_BUILD

namespace weft::mpi::inline WEFT_BUILD {
/// The rows of every rank's pipeline, one after another in the order of the ranks. All the ranks must make the same
/// calls on it, in the same order. Each then gets the same answer, or throws the same `weft::mpi::error`.
template <class Recipe, class Options>
class [[nodiscard]] across {
 public:
  /// It sends nothing. The communicator must outlast it.
  explicit across(pipeline<Recipe, Options> rows, MPI_Comm communicator = MPI_COMM_WORLD)
      : rows_(std::move(rows)), communicator_(communicator) {}

  /// As the pipeline's stages of the same names. They send nothing.
  template <class Predicate>
  [[nodiscard]] auto where(Predicate predicate) const {
    return with_rows(rows_.where(std::move(predicate)));
  }
  template <class Selector>
  [[nodiscard]] auto select(Selector selector) const {
    return with_rows(rows_.select(std::move(selector)));
  }

  /// As the pipeline's `group_by`. Follow it with `aggregate(aggregates...)`.
  template <class Key>
  [[nodiscard]] auto group_by(Key key) const {
    return grouped(0, [&] { return rows_.group_by(std::move(key)); });
  }
  template <class Key, detail::length Groups>
  [[nodiscard]] auto group_by(Key key, Groups groups) const {
    return grouped(detail::to_bits(groups), [&] { return rows_.group_by(std::move(key), groups); });
  }

  /// Each of these is the pipeline's terminal of the same name.
  template <class Selector = detail::only_column>
  [[nodiscard]] auto sum(Selector selector = {}) const {
    return run<false>(weft::sum(std::move(selector)));
  }
  template <class Predicate = detail::every_row>
  [[nodiscard]] std::size_t count(Predicate predicate = {}) const {
    return run<false>(weft::count(std::move(predicate)));
  }
  template <class Selector = detail::only_column>
  [[nodiscard]] auto min(Selector selector = {}) const {
    return run<false>(weft::min(std::move(selector)));
  }
  template <class Selector = detail::only_column>
  [[nodiscard]] auto max(Selector selector = {}) const {
    return run<false>(weft::max(std::move(selector)));
  }
  template <class Selector = detail::only_column>
  [[nodiscard]] std::optional<double> average(Selector selector = {}) const {
    return run<false>(weft::average(std::move(selector)));
  }
  template <std::size_t Correction, class Selector = detail::only_column>
  [[nodiscard]] std::optional<double> variance(detail::variance_kind<Correction> of, Selector selector = {}) const {
    return run<false>(weft::variance(of, std::move(selector)));
  }
  template <class Predicate>
  [[nodiscard]] bool any(Predicate predicate) const {
    return run<false>(weft::any(std::move(predicate)));
  }
  template <class Predicate>
  [[nodiscard]] bool all(Predicate predicate) const {
    return run<false>(weft::all(std::move(predicate)));
  }
  template <detail::storable... Values>
  [[nodiscard]] bool contains(const Values&... values) const {
    return any(detail::is_row<Values...>{{values...}});
  }
  template <element Total, class Operation, class Selector = detail::only_column>
  [[nodiscard]] Total reduce(Total identity, Operation operation, Selector selector = {}) const {
    return run<false>(weft::reduce(identity, std::move(operation), std::move(selector)));
  }
  template <class Selector = detail::whole_row>
  [[nodiscard]] auto first(Selector selector = {}) const {
    return detail::collective::first_across(ranks(), detail::collective::search::forward, rows_, selector);
  }
  template <class Selector = detail::whole_row>
  [[nodiscard]] auto last(Selector selector = {}) const {
    return detail::collective::first_across(ranks(), detail::collective::search::backward, rows_.reverse(), selector);
  }
  template <class Key, class Selector = detail::whole_row>
  [[nodiscard]] auto min_by(Key key, Selector selector = {}) const {
    return run<false>(weft::min_by(std::move(key), std::move(selector)));
  }
  template <class Key, class Selector = detail::whole_row>
  [[nodiscard]] auto max_by(Key key, Selector selector = {}) const {
    return run<false>(weft::max_by(std::move(key), std::move(selector)));
  }
  template <detail::aggregate First, detail::aggregate... Rest>
  [[nodiscard]] auto aggregate(First first, Rest... rest) const {
    return run<true>(std::move(first), std::move(rest)...);
  }

  /// The sum, rounded only once. It has the same bits however the rows are spread, and over however many ranks.
  template <class Selector = detail::only_column>
  [[nodiscard]] auto sum(detail::exact_tag /*exact*/, Selector selector = {}) const {
    using types = typename detail::expr::trace<Selector, typename Recipe::columns>::types;
    if constexpr (types::size > 1 || !std::floating_point<typename types::first>) {
      return sum(std::move(selector));
    } else {
      const auto add = [&] {
        return detail::exact_sum<Options>(detail::pipeline_access::query_of(rows_.select(std::move(selector))),
                                          [this](auto pieces) { return this->with_rows(std::move(pieces)); });
      };
      return together(add, communicator_);
    }
  }

 private:
  [[nodiscard]] detail::collective::team ranks() const { return detail::collective::team(communicator_); }

  template <class Next>
  [[nodiscard]] across<Next, Options> with_rows(pipeline<Next, Options> rows) const {
    return across<Next, Options>(std::move(rows), communicator_);
  }

  [[nodiscard]] auto grouped(std::uint64_t groups, const auto& make) const {
    return detail::collective::grouping_across<decltype(make())>(together(make, communicator_), groups, communicator_);
  }

  template <bool Several>
  [[nodiscard]] auto run(auto... aggregators) const {
    return detail::collective::aggregate_across<Options, Several>(ranks(), detail::pipeline_access::query_of(rows_),
                                                                  aggregators...);
  }

  pipeline<Recipe, Options> rows_;
  MPI_Comm communicator_;
};
}  // namespace weft::mpi::inline WEFT_BUILD
