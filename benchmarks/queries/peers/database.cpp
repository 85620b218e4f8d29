#include "queries/peers/database.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "queries/peers/duckdb_interface.hpp"

namespace bench {
namespace {
using duckdb::handle;
using duckdb::state;

std::optional<duckdb::interface> api;

void* open_library(const std::filesystem::path& file, int scope) {
  void* const library = dlopen(file.c_str(), RTLD_NOW | scope);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

[[noreturn]] void fail(const char* message) {
  throw std::runtime_error(std::string("DuckDB: ") + (message != nullptr ? message : "a call failed"));
}

/// Calls `destroy` when the last copy goes, and keeps `parent` alive until then.
std::shared_ptr<void> own(handle owned, auto destroy, const std::shared_ptr<void>& parent = nullptr) {
  return {owned, [destroy, parent](handle last) { destroy(&last); }};
}

struct rows {
  /// `run` fills in a result.
  explicit rows(const std::function<state(duckdb::result*)>& run)
      : result(new duckdb::result{}, [](duckdb::result* last) {
          api->destroy_result(last);
          delete last;
        }) {
    if (run(result.get()) != state::success) fail(api->result_error(result.get()));
  }

  answer operator()() const {
    if (api->result_is_streaming(*result)) fail("the result is a stream, so its time would leave work out");
    answer columns(api->column_count(result.get()));
    while (const auto chunk = own(api->fetch_chunk(*result), api->destroy_data_chunk))
      for (duckdb::index i = 0; i < columns.size(); ++i) {
        const auto append = [&]<class T>(T) {
          const auto* values = static_cast<const T*>(api->vector_get_data(api->data_chunk_get_vector(chunk.get(), i)));
          columns[i].insert(columns[i].end(), values, values + api->data_chunk_get_size(chunk.get()));
        };
        switch (api->column_type(result.get(), i)) {
          case duckdb::type::integer: append(std::int32_t{}); break;
          case duckdb::type::bigint: append(std::int64_t{}); break;
          case duckdb::type::utinyint: append(std::uint8_t{}); break;
          case duckdb::type::real: append(double{}); break;
          default: fail("a column of the result has a type that is not expected");
        }
      }
    return columns;
  }

  std::shared_ptr<duckdb::result> result;
};
}  // namespace

std::string load_duckdb(const std::filesystem::path& folder) {
  const std::filesystem::path library = folder / "libduckdb.so", python = folder / "libpython.so";
  if (!std::filesystem::exists(library)) return "skipped, since there is no " + library.string();
  // The Python package's library needs the interpreter's symbols in order to load. No interpreter is started.
  if (std::filesystem::exists(python)) open_library(python, RTLD_GLOBAL);
  api = duckdb::interface{open_library(library, RTLD_LOCAL)};
  return api->library_version();
}

bool duckdb_is_loaded() { return api.has_value(); }

database::database(unsigned threads) {
  handle opened = nullptr, connected = nullptr;
  if (api->open(nullptr, &opened) != state::success) fail("cannot open a database");
  const auto instance = own(opened, api->close);
  if (api->connect(opened, &connected) != state::success) fail("cannot connect");
  connection_ = own(connected, api->disconnect, instance);
  execute("SET threads = " + std::to_string(threads));
  execute("SET preserve_insertion_order = false");
}

void database::execute(const std::string& sql) const {
  const rows ignored([&](duckdb::result* out) { return api->query(connection_.get(), sql.c_str(), out); });
}

void database::create_table(const std::string& name, const std::vector<column>& columns) const {
  std::string definitions;
  for (const column& each : columns)
    definitions += std::string(definitions.empty() ? "" : ", ") + each.name + ' ' + each.type + " NOT NULL";
  execute("CREATE TABLE " + name + " (" + definitions + ")");

  handle appender = nullptr;
  const state created = api->appender_create(connection_.get(), nullptr, name.c_str(), &appender);
  const auto appender_owner = own(appender, api->appender_destroy);
  const auto require = [&](state status) {
    if (status != state::success) fail(api->appender_error(appender));
  };
  require(created);

  std::vector<handle> types(columns.size());
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = api->appender_column_type(appender, i);
  const auto chunk = own(api->create_data_chunk(types.data(), types.size()), api->destroy_data_chunk);
  for (handle& type : types) api->destroy_logical_type(&type);

  const std::size_t length = columns.front().bytes.size() / columns.front().width, step = api->vector_size();
  for (std::size_t first = 0; first < length; first += step) {
    const std::size_t count = std::min(step, length - first);
    for (std::size_t i = 0; i < columns.size(); ++i)
      std::memcpy(api->vector_get_data(api->data_chunk_get_vector(chunk.get(), i)),
                  &columns[i].bytes[first * columns[i].width], count * columns[i].width);
    api->data_chunk_set_size(chunk.get(), count);
    require(api->append_data_chunk(appender, chunk.get()));
  }
  require(api->appender_close(appender));
  execute("ANALYZE " + name);
}

std::function<outcome()> database::prepare(const std::string& sql) const {
  handle prepared = nullptr;
  const state status = api->prepare(connection_.get(), sql.c_str(), &prepared);
  const auto statement = own(prepared, api->destroy_prepare, connection_);
  if (status != state::success) fail(api->prepare_error(prepared));
  return [statement] { return rows([&](duckdb::result* out) { return api->execute_prepared(statement.get(), out); }); };
}
}  // namespace bench
