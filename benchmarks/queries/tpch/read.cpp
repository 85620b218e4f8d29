#include <algorithm>
#include <charconv>
#include <fstream>
#include <stdexcept>
#include <string>

#include "queries/tpch/tables.hpp"

namespace bench::tpch {
namespace {
/// Takes what stands before the next `separator` from the front of `text`.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

template <class T>
T number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    throw std::runtime_error('"' + std::string(text) + "\" is not a number");
  return value;
}

date day(std::string_view text) {
  const int year = number<int>(take(text, '-')), month = number<int>(take(text, '-'));
  return date_of(year, month, number<int>(text));
}

template <const auto& Dictionary>
code word(std::string_view text) {
  const auto found = std::ranges::find(Dictionary, text);
  if (found == Dictionary.end()) throw std::runtime_error('"' + std::string(text) + "\" is not in the dictionary");
  return static_cast<code>(found - Dictionary.begin());
}

code part_type(std::string_view text) {
  const code grade = word<grades>(take(text, ' ')), finish = word<finishes>(take(text, ' '));
  return static_cast<code>(grade * types_of_a_grade + finish * metals.size() + word<metals>(text));
}

/// Says that `column` comes from the field at `place` in each line.
template <class T>
struct field {
  field(std::size_t place, std::span<T>& column, T (*parse)(std::string_view) = number<T>)
      : place(place), column(column), parse(parse) {}

  std::size_t place;
  std::span<T>& column;
  T (*parse)(std::string_view);
};

template <class... Ts>
void read_table(const std::filesystem::path& file, arrays& storage, field<Ts>... fields) {
  std::string contents(std::filesystem::file_size(file), '\0');
  if (!std::ifstream(file, std::ios::binary).read(contents.data(), std::ssize(contents)))
    throw std::runtime_error("cannot read " + file.string());
  const auto rows = static_cast<std::size_t>(std::ranges::count(contents, '\n'));
  ((fields.column = storage.generate(rows, [] { return Ts{}; })), ...);

  std::string_view rest = contents;
  std::vector<std::string_view> texts(std::max({fields.place...}) + 1);
  for (std::size_t row = 0; row < rows; ++row) {
    std::string_view line = take(rest, '\n');
    for (std::string_view& text : texts) text = take(line, '|');
    try {
      ((fields.column[row] = fields.parse(texts[fields.place])), ...);
    } catch (const std::exception& failure) {
      throw std::runtime_error(file.string() + ':' + std::to_string(row + 1) + ": " + failure.what());
    }
  }
}
}  // namespace

tables read_tables(const std::filesystem::path& folder) {
  tables all;
  auto& [lineitem, orders, customer, part, storage] = all;
  read_table(folder / "lineitem.tbl", storage, field(0, lineitem.order_key), field(1, lineitem.part_key),
             field(4, lineitem.quantity), field(5, lineitem.price), field(6, lineitem.discount), field(7, lineitem.tax),
             field(8, lineitem.return_flag, word<return_flags>), field(9, lineitem.line_status, word<line_statuses>),
             field(10, lineitem.ship_date, day));
  read_table(folder / "orders.tbl", storage, field(0, orders.order_key), field(1, orders.customer_key),
             field(4, orders.order_date, day), field(7, orders.ship_priority));
  read_table(folder / "customer.tbl", storage, field(0, customer.customer_key),
             field(6, customer.segment, word<segments>));
  read_table(folder / "part.tbl", storage, field(0, part.part_key), field(4, part.type, part_type));
  return all;
}
}  // namespace bench::tpch
