// The few functions of DuckDB's C interface that are used. Its Python package exports them, but has no header.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace bench::duckdb {
using handle = void*;
using index = std::uint64_t;

enum class state : int { success = 0 };
enum class type : int { integer = 4, bigint = 5, utinyint = 6, real = 11 };

/// Opaque, but held by the caller and passed by value.
struct result {
  std::uint64_t words[6];
};

struct interface {
  /// Converts to whichever function pointer it initializes.
  struct symbol {
    template <class Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
    void* address;
  };

  [[nodiscard]] symbol find(const std::string& name) const {
    void* const address = dlsym(library, ("duckdb_" + name).c_str());
    if (address == nullptr) throw std::runtime_error("DuckDB's library has no duckdb_" + name);
    return {address};
  }

  void* library;

  const char* (*library_version)() = find("library_version");
  state (*open)(const char* path, handle* database) = find("open");
  void (*close)(handle* database) = find("close");
  state (*connect)(handle database, handle* connection) = find("connect");
  void (*disconnect)(handle* connection) = find("disconnect");

  state (*query)(handle connection, const char* sql, result* out) = find("query");
  state (*prepare)(handle connection, const char* sql, handle* statement) = find("prepare");
  const char* (*prepare_error)(handle statement) = find("prepare_error");
  state (*execute_prepared)(handle statement, result* out) = find("execute_prepared");
  void (*destroy_prepare)(handle* statement) = find("destroy_prepare");

  const char* (*result_error)(result*) = find("result_error");
  bool (*result_is_streaming)(result) = find("result_is_streaming");
  index (*column_count)(result*) = find("column_count");
  type (*column_type)(result*, index column) = find("column_type");
  handle (*fetch_chunk)(result) = find("fetch_chunk");
  void (*destroy_result)(result*) = find("destroy_result");

  index (*vector_size)() = find("vector_size");
  handle (*create_data_chunk)(handle* types, index columns) = find("create_data_chunk");
  index (*data_chunk_get_size)(handle chunk) = find("data_chunk_get_size");
  void (*data_chunk_set_size)(handle chunk, index rows) = find("data_chunk_set_size");
  handle (*data_chunk_get_vector)(handle chunk, index column) = find("data_chunk_get_vector");
  void* (*vector_get_data)(handle vector) = find("vector_get_data");
  void (*destroy_data_chunk)(handle* chunk) = find("destroy_data_chunk");
  void (*destroy_logical_type)(handle* type) = find("destroy_logical_type");

  state (*appender_create)(handle connection, const char* schema, const char* table,
                           handle* appender) = find("appender_create");
  handle (*appender_column_type)(handle appender, index column) = find("appender_column_type");
  state (*append_data_chunk)(handle appender, handle chunk) = find("append_data_chunk");
  state (*appender_close)(handle appender) = find("appender_close");
  const char* (*appender_error)(handle appender) = find("appender_error");
  state (*appender_destroy)(handle* appender) = find("appender_destroy");
};
}  // namespace bench::duckdb
