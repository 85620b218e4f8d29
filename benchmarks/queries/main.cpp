// Measures weft's queries beside their peers and prints Markdown tables. A wrong answer fails the run; a missed target
// does not.
#include <charconv>
#include <exception>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>

#include "harness/machine.hpp"
#include "queries/peers/database.hpp"
#include "queries/report.hpp"
#include "queries/suites/suites.hpp"

namespace {
constexpr const char* usage = R"(usage: weft_query_benchmarks [--check] [--only REGEX] [--seconds N] [--fetched FOLDER]
  --check            only verify every implementation's answers, on small inputs
  --only REGEX       only the comparisons whose names match, such as tpch/q1/, group_by/dense/24/one or ^opencl
  --seconds N        the whole seconds for which each comparison goes on, if not 10
  --fetched FOLDER   where benchmarks/queries/fetch put DuckDB and the tables of TPC-H, if not in the build folder
Each comparison's name and times go to the standard error as it ends.
)";

struct options {
  bool check_only = false;
  std::string pattern;
  unsigned seconds = 10;
  std::filesystem::path fetched = WEFT_BENCHMARK_FETCHED;
};

bool read_number(std::string_view text, unsigned& number) {
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc{} && end == text.end();
}

void print_setting() {
  for (const char* device : {"cpu", "opencl", "cuda"})
    std::cout << "- " << device << ": "
              << bench::describe(device).value_or("skipped, since there is no such device here") << '\n';
  bench::use(bench::all_threads);
  std::cout << "- all threads: " << bench::thread_count() << '\n';
  std::cout << "- compiler: " WEFT_BENCHMARK_COMPILER
               "; weft at `-O2`, the peers built here at `" WEFT_BENCHMARK_PEER_FLAGS "`\n";
  if (const std::string_view absent = WEFT_BENCHMARK_ABSENT_PEERS; !absent.empty())
    std::cout << "- peers skipped, since the build did not find them: " << absent << '\n';
}

int run(const options& given) {
  print_setting();
  std::cout << "- DuckDB: " << bench::load_duckdb(given.fetched) << '\n';
  const std::filesystem::path tables = given.fetched / "tpch";
  const bool with_tpch = given.check_only || std::filesystem::exists(tables);
  std::cout << "- TPC-H: "
            << (given.check_only ? "small random tables; scale 1 and its known answers are skipped in a check"
                : with_tpch      ? "scale 1"
                                 : "skipped, since there is no " + tables.string())
            << std::endl;

  bench::runner runner(given.check_only, given.pattern, given.seconds);
  if (with_tpch) bench::run_tpch(runner, tables);
  bench::run_groupings(runner);
  bench::run_sorts(runner);
  bench::run_scans(runner);
  if (runner.checks() == 0) {
    std::cerr << "weft_query_benchmarks: nothing that can run here matches " << given.pattern << '\n';
    return 2;
  }

  std::cout << '\n' << runner.checks() << " answers match the reference.\n";
  if (given.check_only) return 0;
  std::cout << "A ratio is weft's speed over that of the peer's fastest variant.\n";
  bench::print_query_report(runner.measured());
  return 0;
}
}  // namespace

int main(int argc, char** argv) {
  options given;
  for (int i = 1; i < argc; ++i) {
    const std::string_view option = argv[i];
    if (option == "--check") given.check_only = true;
    else if (option == "--only" && i + 1 < argc) given.pattern = argv[++i];
    else if (option == "--seconds" && i + 1 < argc && read_number(argv[i + 1], given.seconds)) ++i;
    else if (option == "--fetched" && i + 1 < argc) given.fetched = argv[++i];
    else {
      const bool asked = option == "--help" || option == "-h";
      (asked ? std::cout : std::cerr) << usage;
      return asked ? 0 : 2;
    }
  }
  try {
    return run(given);
  } catch (const std::exception& failure) {
    std::cerr << "weft_query_benchmarks: " << failure.what() << '\n';
    return 1;
  }
}
