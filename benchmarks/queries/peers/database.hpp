// DuckDB in this process, through its C interface. It is loaded at run time, so the build needs nothing of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "queries/answer.hpp"

namespace bench {
/// Loads `folder`/libduckdb.so, and gives its version, or says that it is not there. Throws if it does not load.
std::string load_duckdb(const std::filesystem::path& folder);

[[nodiscard]] bool duckdb_is_loaded();

/// A database in memory, with one connection. Every member throws `std::runtime_error` with DuckDB's message.
class database {
 public:
  struct column {
    column(const char* name, std::span<const std::uint8_t> values) : column(name, "UTINYINT", values) {}
    column(const char* name, std::span<const std::int32_t> values) : column(name, "INTEGER", values) {}
    column(const char* name, std::span<const double> values) : column(name, "DOUBLE", values) {}

    const char *name, *type;
    std::span<const std::byte> bytes;
    std::size_t width;

   private:
    template <class T>
    column(const char* name, const char* type, std::span<const T> values)
        : name(name), type(type), bytes(std::as_bytes(values)), width(sizeof(T)) {}
  };

  explicit database(unsigned threads);

  void execute(const std::string& sql) const;

  /// Copies the columns into a new table.
  void create_table(const std::string& name, const std::vector<column>& columns) const;

  /// Plans the query once. Each call of the result runs it to its end, and leaves the rows in DuckDB's own form.
  [[nodiscard]] std::function<outcome()> prepare(const std::string& sql) const;

 private:
  std::shared_ptr<void> connection_;
};
}  // namespace bench
