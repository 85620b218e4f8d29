#include <weft/query/program.hpp>

#include "../support/trial.hpp"

using namespace tests;

namespace {
template <bits Seed, ending Kind, unsigned Sinks>
struct random_maker {
  static constexpr const char* name = "trial";
  static constexpr ir::table make() { return random_table(Seed, Kind, Sinks, 3); }
};

// Not `program_for`, which would enrol the table for `precompile`.
template <class Maker>
void check_loop() {
  namespace detail = weft::detail;
  using recorded = ir::frozen<Maker>;
  using code = ir::frozen<detail::guarded<recorded, true>>;
  using loop = detail::cpu::backend<code, false>;
  check_program({Maker::name, code::view, ir::precision::exact, loop::run, nullptr, loop::merge_sets, nullptr},
                recorded::view, weft::device("cpu"));
}
}  // namespace

TEST_CASE("the CPU loop agrees with the interpreter on random maps" * cpu_only()) {
  check_loop<random_maker<1, ending::map, 5>>();
  check_loop<random_maker<2, ending::map, 1>>();
}

TEST_CASE("the CPU loop agrees with the interpreter on random filters" * cpu_only()) {
  check_loop<random_maker<3, ending::filter, 4>>();
}

TEST_CASE("the CPU loop agrees with the interpreter on random aggregates" * cpu_only()) {
  check_loop<random_maker<4, ending::aggregates, 6>>();
  check_loop<random_maker<5, ending::aggregates, 2>>();
}
