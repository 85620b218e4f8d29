// Columns from and to any library that speaks Apache Arrow's C Data Interface. It needs none of Arrow's own code.
#pragma once

#include <weft/arrow/export.hpp>
#include <weft/arrow/slice.hpp>
#include <weft/query.hpp>

namespace weft::detail::arrow {
/// A bitmap, read in place as a column.
struct bit_column {
  using type = bool;
  static constexpr expr::census holds{.nodes = 1, .scalars = 2, .arrays = 1};
  array_ref bytes;  ///< at least one
  bits first;

  void collect(expr::collector& out) const {
    *out.scalars++ = first;
    *out.scalars++ = bytes.size - 1;
    *out.arrays++ = bytes;
  }

  /// Rows past the end read the last byte. So no index needs a check, and one byte can stand for an absent bitmap.
  static constexpr ir::value lower(expr::lowering& state, const auto& scope) {
    const ir::value row = expr::row_number<std::int64_t>::lower(state, scope);
    const ir::value position = row + state.next_scalar(scalar::i64);
    const ir::value last = state.next_scalar(scalar::i64);
    const ir::value byte =
        state.into.emit(opcode::gather, scalar::u8, ir::lesser(position >> 3, last), {}, {}, state.arrays++);
    return ((ir::convert(scalar::u32, byte) >> (ir::convert(scalar::u32, position) & 7)) & 1) != 0;
  }
};

inline bit_column column_of(const bitmap& flags, std::size_t rows) {
  static constexpr std::uint8_t all_set = 0xff;
  if (flags.bytes == nullptr || rows == 0) return {{&all_set, 1, 1, true, nullptr, {}}, 0};
  const std::size_t first = flags.first % 8;
  return {{flags.bytes + flags.first / 8, (first + rows + 7) / 8, 1, true, nullptr, flags.owner}, first};
}

template <class Values, class Valid>
struct nullable_column {
  Values values;
  Valid valid;
};
}  // namespace weft::detail::arrow

namespace weft {
/// An Arrow array, struct array or record batch, which `from_arrow` gives. Its producer's memory is released when no
/// copy of it, child, column or pipeline over one is left.
class arrow_array {
 public:
  /// The number of rows.
  [[nodiscard]] std::size_t size() const { return slice_.size(); }

  /// A field of a struct array, or a column of a record batch. Throws unless there is exactly one such.
  [[nodiscard]] arrow_array child(std::string_view name) const { return arrow_array(slice_.child(name)); }
  template <std::integral Index>
  [[nodiscard]] arrow_array child(Index index) const {
    return arrow_array(slice_.child(static_cast<std::int64_t>(index)));
  }

  /// Dates, times, timestamps and durations as their counts, or a dictionary's rows as their codes. Throws for a type
  /// that is not stored as integers.
  [[nodiscard]] arrow_array as_integers() const { return arrow_array(slice_.as_integers()); }

  /// The elements, in place: a `shared_span<const T>`, or for `bool` a pipeline of one column. Throws if they are not
  /// of type `T`, or if any is null.
  template <element T, class Build = detail::this_build>
  [[nodiscard]] auto values() const {
    auto column = nullable<T, Build>().values;
    slice_.require_no_nulls();
    return column;
  }

  /// A struct of `values`, as above, and `valid`: a pipeline of one `bool` column, which is false where a row is null
  /// and its value is arbitrary. Throws if the elements are not of type `T`.
  template <element T, class Build = detail::this_build>
  [[nodiscard]] auto nullable() const {
    namespace arrow = detail::arrow;
    const auto rows_of = [&](const arrow::bitmap& flags) {
      return detail::source_of(arrow::column_of(flags, size()), size());
    };
    using bit_rows = decltype(rows_of({}));
    if constexpr (std::same_as<T, bool>) {
      return arrow::nullable_column<bit_rows, bit_rows>{rows_of(slice_.booleans()), rows_of(slice_.valid())};
    } else {
      static_assert(detail::scalar_of<T> != detail::scalar::boolean,
                    "Arrow's booleans are bits; read them as bool, and cast that.");
      return arrow::nullable_column<shared_span<const T>, bit_rows>{
          detail::shared_span_access::adopt<const T>(slice_.numbers(detail::scalar_of<T>)), rows_of(slice_.valid())};
    }
  }

 private:
  friend arrow_array from_arrow(ArrowArray* array, ArrowSchema* schema);

  explicit arrow_array(const detail::arrow::slice& slice) : slice_(slice) {}

  detail::arrow::slice slice_;
};

/// Takes over both structs and marks them released, even if it throws. Throws if one is null, already released or
/// malformed.
[[nodiscard]] inline arrow_array from_arrow(ArrowArray* array, ArrowSchema* schema) {
  return arrow_array({array, schema});
}

/// A table of Arrow's booleans, or of its validity, which are copied now into a byte each.
template <class Options>
[[nodiscard]] auto view(const pipeline<detail::source_recipe<detail::arrow::bit_column>, Options>& flags) {
  return weft::view(flags.to_buffer());
}
}  // namespace weft
