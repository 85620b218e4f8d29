#include "queries/report.hpp"

#include "harness/footprint.hpp"
#include "harness/markdown.hpp"
#include "harness/scorecard.hpp"
#include "queries/suites/suites.hpp"

namespace bench {
namespace {
constexpr std::array thread_names{"one", "all"};
constexpr std::array scanned_types{"float", "int32"};

struct device_peer {
  const char *device, *title, *peer;
};
constexpr device_peer boost_compute{"opencl", "OpenCL, against Boost.Compute", "boost_compute"},
    cub{"cuda", "CUDA, against CUB", "cub"};

std::string sort_on(const std::string& device) { return path(device, "order_by/keys", rows_sorted_on(device), "all"); }
std::string scan_on(const std::string& device, const char* type) {
  return path(device, "scan", type, "out_of_cache/all");
}

class report {
 public:
  explicit report(const results& measured) : measured_(measured) {}

  void print_tpch() const {
    table queries =
        against_duckdb("TPC-H", "Scale 1, with strings as codes, dates as days and money as doubles.", "query");
    for (const char* number : {"1", "3", "6", "14"})
      queries.add(duckdb_row(std::string("Q") + number, std::string("cpu/tpch/q") + number));
    queries.print();
  }

  void print_groupings() const {
    table groupings = against_duckdb("Grouping",
                                     "The count and the sum of a `double` for each `int32` key, over " +
                                         std::to_string(grouped_rows) +
                                         " shuffled rows. Dense keys count up from 0, and scattered ones cover all 32 "
                                         "bits. Only weft orders its groups.",
                                     "groups");
    for (const char* keys : {"dense", "scattered"})
      for (const std::size_t groups : group_counts)
        groupings.add(duckdb_row(std::to_string(groups) + ", " + keys, path("cpu/group_by", keys, groups)));
    groupings.print();
  }

  void print_sorts() const {
    table sorts("Sorting on one thread",
                "Random `int32` keys, and an `int32` payload. A peer copies its input and then sorts in place.",
                {"rows", "weft", "peer", "ratio"});
    for (const std::size_t rows : sorted_rows)
      sorts.add(row(std::to_string(rows) + " keys, against vqsort", path("cpu/order_by/keys", rows, "one"), "vqsort"));
    for (const std::size_t rows : sorted_rows)
      sorts.add(row(std::to_string(rows) + " with a payload, against `std::stable_sort`",
                    path("cpu/order_by/payload", rows, "one"), "std"));
    sorts.print();
  }

  void print_scans() const {
    table small("Scans in cache", "Input and output take 256 KiB, on one thread. The totals of `int32` are `int64`.",
                {"element", "weft", "`std::inclusive_scan`", "ratio"});
    for (const char* type : scanned_types) small.add(row(type, path("cpu/scan", type, "in_cache/one"), "std"));
    small.print();

    const auto bytes = static_cast<double>(out_of_cache().bytes);
    table large("Scans out of cache",
                "Bytes read and written, of " + fixed(bytes / 1e6, 0, " MB") +
                    " in all. The copy is the faster of a loop and `memcpy`; `std::inclusive_scan` has one thread.",
                {"element, threads", "weft", "`std::inclusive_scan`", "copy", "weft's share of the copy"});
    for (const char* threads : thread_names)
      for (const char* type : scanned_types) {
        const std::string name = path("cpu/scan", type, "out_of_cache", threads);
        large.add({type + std::string(", ") + threads, rate(bytes / seconds(name, "weft")),
                   rate(bytes / seconds(name, "std")), rate(bytes / seconds(name, "copy")),
                   percent(lead(name, "copy"))});
      }
    large.print();
  }

  void print_device(const device_peer& on) const {
    table operators(on.title, "Input and output stay on the device. The peer copies its input and then sorts in place.",
                    {"operator", "weft", "peer", "ratio"});
    operators.add(row("sort of " + std::to_string(rows_sorted_on(on.device)) + " keys", sort_on(on.device), on.peer));
    const std::string size = fixed(static_cast<double>(out_of_cache(on.device).bytes) / 1e6, 0, " MB");
    for (const char* type : scanned_types)
      operators.add(row(type + (" scan, " + size), scan_on(on.device, type), on.peer));
    operators.print();
  }

  void print_targets() const {
    scorecard card("Where a target covers several thread counts, lengths or types, the lowest figure counts.");
    for (const auto& [number, bound] : {std::pair{"6", 5.0}, {"1", 3.0}, {"3", 1.5}, {"14", 1.5}})
      card.at_least(std::string("Q") + number + " against DuckDB", over_duckdb(std::string("cpu/tpch/q") + number),
                    bound, times);
    for (const auto& [groups, bound] :
         {std::pair{group_counts[0], 3.0}, {group_counts[1], 2.0}, {group_counts[2], 1.0}})
      card.at_least("`group_by` with " + std::to_string(groups) + " dense keys against DuckDB",
                    over_duckdb(path("cpu/group_by/dense", groups)), bound, times);

    constexpr double within_a_tenth = 1 / 1.1;
    card.at_least("`order_by` on bare keys against vqsort", over_lengths("keys", "vqsort"), within_a_tenth, times);
    card.at_least("`order_by` with a payload against `std::stable_sort`", over_lengths("payload", "std"), 5, times);

    card.at_least("scan on one thread, share of copy bandwidth", over_types("cpu", "out_of_cache/one", "copy"), 0.8,
                  percent);
    card.at_least("scan on all threads, share of copy bandwidth", over_types("cpu", "out_of_cache/all", "copy"), 0.8,
                  percent);
    card.at_least("scan in cache against `std::inclusive_scan`", over_types("cpu", "in_cache/one", "std"), 2, times);

    card.at_least("OpenCL, sort against Boost.Compute", lead(sort_on("opencl"), boost_compute.peer), 1, times);
    card.at_least("OpenCL, scan against Boost.Compute", over_types("opencl", "out_of_cache/all", boost_compute.peer), 1,
                  times);
    card.at_least("CUDA, sort against CUB's radix sort", lead(sort_on("cuda"), cub.peer), 0.8, percent);
    card.at_least("CUDA, scan against CUB", over_types("cuda", "out_of_cache/all", cub.peer), 0.8, percent);
    card.print();
  }

 private:
  [[nodiscard]] double seconds(const std::string& name, const char* library) const {
    return measured_.seconds(path(name, library));
  }

  /// weft's speed over that of the peer's fastest variant.
  [[nodiscard]] double lead(const std::string& name, const char* peer) const {
    return seconds(name, peer) / seconds(name, "weft");
  }

  [[nodiscard]] table::row row(const std::string& label, const std::string& name, const char* peer) const {
    return {label, duration(seconds(name, "weft")), duration(seconds(name, peer)), times(lead(name, peer))};
  }

  static table against_duckdb(const char* title, std::string caption, const char* label) {
    return {title,
            std::move(caption),
            {label, "weft, one thread", "DuckDB", "ratio", "weft, all threads", "DuckDB", "ratio"}};
  }

  [[nodiscard]] table::row duckdb_row(const std::string& label, const std::string& stem) const {
    table::row cells = row(label, path(stem, "one"), "duckdb");
    const table::row threaded = row(label, path(stem, "all"), "duckdb");
    cells.insert(cells.end(), threaded.begin() + 1, threaded.end());
    return cells;
  }

  [[nodiscard]] lowest over_duckdb(const std::string& stem) const {
    lowest least;
    least.include(lead(path(stem, "one"), "duckdb"), "one thread");
    least.include(lead(path(stem, "all"), "duckdb"), "all threads");
    return least;
  }

  [[nodiscard]] lowest over_lengths(const char* sort, const char* peer) const {
    lowest least;
    for (const std::size_t rows : sorted_rows)
      least.include(lead(path("cpu/order_by", sort, rows, "one"), peer), std::to_string(rows) + " rows");
    return least;
  }

  [[nodiscard]] lowest over_types(const char* device, const char* setting, const char* peer) const {
    lowest least;
    for (const char* type : scanned_types) least.include(lead(path(device, "scan", type, setting), peer), type);
    return least;
  }

  const results& measured_;
};
}  // namespace

void print_query_report(const results& measured) {
  const report all(measured);
  all.print_tpch();
  all.print_groupings();
  all.print_sorts();
  all.print_scans();
  all.print_device(boost_compute);
  all.print_device(cub);
  all.print_targets();
}
}  // namespace bench
