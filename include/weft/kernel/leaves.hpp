// The three things that a scalar in a kernel can be: a value, a variable, or an element of an array. Each kind is also
// what makes them, one for each scalar of a record. Their members begin with weft_, to leave other names to fields.
#pragma once

#include <weft/kernel/recording.hpp>

namespace weft::detail::simt {
struct values {
  recording& state;
  const ir::value* next;

  template <element T>
  struct leaf : expression<expr::recorded<T>> {
    constexpr leaf(values& source, std::uint32_t /*offset*/)
        : expression<expr::recorded<T>>{{&source.state, source.next++->index}} {}
    [[nodiscard]] constexpr expr::recorded<T> weft_now() const { return this->node; }
  };
};

struct variables {
  recording& state;
  const ir::value* next;

  /// Its node holds no value, so that it cannot be used as a plain `expression`.
  template <element T>
  struct leaf : expression<expr::recorded<T>> {
    constexpr leaf(variables& source, std::uint32_t /*offset*/)
        : expression<expr::recorded<T>>{{&source.state, ir::no_id}},
          weft_number(source.state.declare(*source.next++)) {}
    constexpr leaf(const leaf& other)
        : expression<expr::recorded<T>>{{other.node.owner, ir::no_id}},
          weft_number(other.state().declare(other.read())) {}
    leaf& operator=(const leaf&) = delete;

    [[nodiscard]] constexpr expr::recorded<T> weft_now() const { return {this->node.owner, read().index}; }
    constexpr void weft_store(ir::value next_value) const { state().assign(weft_number, next_value); }

   private:
    [[nodiscard]] constexpr recording& state() const { return recording::of(this->node.owner); }
    [[nodiscard]] constexpr ir::value read() const { return state().read(weft_number); }

    ir::id weft_number;
  };
};

/// Where an element is.
struct site {
  recording* state = nullptr;
  ir::value array = {}, index = {}, inside = {};
  std::uint32_t element_size = 0;
  /// Set for shared arrays and a thread's own. They keep each scalar of a record in an array of its own, of this
  /// length.
  ir::value length = {};
  ir::value further = {};  ///< if set, bytes to add to each offset

  [[nodiscard]] constexpr ir::value place(scalar type, std::uint32_t offset) const {
    const unsigned size = size_of(type);
    if (length.owner == nullptr && further.owner == nullptr)
      return ir::place_in(array, index, inside, type, {element_size, offset});
    ir::value skipped = state->into.constant(static_cast<int>(offset / size));
    if (further.owner != nullptr) skipped = skipped + (further >> std::countr_zero(size));
    if (length.owner != nullptr) {
      const bool is_first = offset == 0 && further.owner == nullptr;
      return ir::place_in(array, is_first ? index : index + skipped * length, inside, type, {size});
    }
    const ir::value before = ir::convert(scalar::i64, index) * (element_size / size);
    return ir::place_in(array, before + ir::convert(scalar::i64, skipped), inside, type, {size});
  }
};

template <bool IsWritable>
struct elements : site {
  /// Its node holds what was read when it was made.
  template <element T>
  struct leaf : expression<expr::recorded<T>> {
    ir::value weft_place;

    constexpr leaf(const elements& source, std::uint32_t offset)
        : leaf(*source.state, source.place(stored_type(scalar_of<T>), offset)) {}

    [[nodiscard]] constexpr expr::recorded<T> weft_now() const { return this->node; }
    constexpr void weft_store(ir::value next_value) const { ir::put(weft_place, ir::stored(next_value)); }

   private:
    constexpr leaf(recording& owner, ir::value where)
        : expression<expr::recorded<T>>{{&owner, ir::cast(scalar_of<T>, ir::fetch(where)).index}}, weft_place(where) {}
  };
};

/// What an atomic gives.
template <element T>
struct fetched : expr::value<T> {
  using expr::value<T>::value;
  using expr::value<T>::operator=;
};

template <class T>
inline constexpr bool is_unnamed_result = false;
template <class T>
inline constexpr bool is_unnamed_result<fetched<T>> = true;

template <bool IsNamed>
constexpr void require_named_result() {
  static_assert(IsNamed,
                "An atomic happens where it is written, so its result cannot stand inside an expression; name it "
                "first: auto old = weft::atomic_add(...).");
}

template <bool IsInteger>
constexpr void require_integer_index() {
  static_assert(IsInteger, "An index is an integer; write weft::cast<int>(index).");
}

struct checked_index {
  ir::value index;  ///< an i32 or an i64, which faults unless it is inside
  ir::value inside;
};

/// `size` is an i32 or an i64.
template <class Index>
constexpr checked_index check_index(recording& state, Index&& given, ir::value size, ir::cause why) {
  using type = std::remove_cvref_t<Index>;
  if constexpr (is_unnamed_result<Index>) expr::refuse(&state, require_named_result<never<Index>>);
  ir::value index = state.into.constant(0);
  if constexpr (!expr::operand<type>) expr::refuse(&state, require_integer_index<never<Index>>);
  else if constexpr (std::floating_point<expr::type_of<type>>)
    expr::refuse(&state, require_integer_index<never<Index>>);
  else index = ir::narrowest(ir::stored(state.lower(given)));

  why.index_is_unsigned = index.type == scalar::u64;
  const bool always_fits =
      !is_signed(index.type) && is_constant(size) && highest(index.type) < definition(size).immediate;
  const bool small = holds(scalar::i32, index.type);
  index = ir::convert(small ? scalar::i32 : scalar::i64, index);
  // As an unsigned number, a negative index is past any limit.
  const ir::value limit = small && size.type == scalar::i64 ? ir::lesser(size, bits{1} << 31) : size;
  const ir::value position = ir::encoding(index);
  const ir::value inside = always_fits ? state.into.constant(true) : position < ir::convert(position.type, limit);
  return {state.into.emit(opcode::check, index.type, index, inside, index, why.immediate()), inside};
}
}  // namespace weft::detail::simt
