#pragma once

#include <weft/kernel/collectives.hpp>
#include <weft/kernel/control.hpp>
#include <weft/kernel/external.hpp>

namespace weft::detail::simt {
/// An `int` for each dimension.
struct coordinates {
  expr::value<int> x, y, z;

  constexpr coordinates(recording& state, opcode op)
      : x(state, state.into.leaf(op, scalar::i32, 0)),
        y(state, state.into.leaf(op, scalar::i32, 1)),
        z(state, state.into.leaf(op, scalar::i32, 2)) {}
};

template <class T>
constexpr auto first_element(const T& whole) {
  if constexpr (array_field<T>) return first_element(whole[0]);
  else return whole;
}

template <bool Fit>
constexpr void require_call_arguments() {
  static_assert(Fit, "t.call takes one number for each parameter of the external function.");
}
}  // namespace weft::detail::simt

namespace weft {
/// The first parameter of a kernel: one of its threads. Pass it on to a device function that needs variables or
/// control flow. kernel/control.hpp has those members.
class thread : public detail::simt::control {
 public:
  detail::simt::coordinates global_id;   ///< in the grid
  detail::simt::coordinates local_id;    ///< in its group
  detail::simt::coordinates group_id;    ///< of its group, among the groups
  detail::simt::coordinates group_size;  ///< in threads
  detail::simt::coordinates grid_size;   ///< in threads
  detail::simt::sub_group_of sub_group;  ///< the collectives of its 32 threads
  detail::simt::group_of group;          ///< the collectives of its group

  /// Made by `weft::kernel`.
  constexpr explicit thread(detail::simt::recording& state)
      : control(state),
        global_id(state, detail::opcode::global_index),
        local_id(state, detail::opcode::thread_index),
        group_id(state, detail::opcode::group_index),
        group_size(state, detail::opcode::group_size),
        grid_size(state, detail::opcode::grid_size),
        sub_group(state),
        group(state) {}

  /// A small array of the thread's own, of zeros at first. A copy of the result names the same array.
  template <detail::storable T, std::size_t Length>
  [[nodiscard]] constexpr auto array() const {
    static_assert(Length * sizeof(T) <= 16384,
                  "A thread's own array has at most 16 KiB; pass a larger one as an argument.");
    const auto made = detail::simt::declare_array<T, 0, Length>(*state_, detail::opcode::local);
    for_(0, int{Length}, [&](auto i) {
      detail::simt::each_leaf(made[i], [&]<class Leaf>(const Leaf& leaf) {
        leaf.weft_store(state_->into.constant(typename Leaf::weft_type{}));
      });
    });
    return made;
  }

  /// An array that each group has to itself, unset at first.
  template <detail::storable T, std::size_t Length>
  [[nodiscard]] constexpr auto shared() const {
    return detail::simt::declare_array<T, 0, Length>(*state_, detail::opcode::shared);
  }
  template <detail::storable T, std::size_t Rows, std::size_t Columns>
    requires(Rows > 0)
  [[nodiscard]] constexpr auto shared() const {
    return detail::simt::declare_array<T, Rows, Columns>(*state_, detail::opcode::shared);
  }

  /// A `constexpr` array at namespace or class scope, as one that the kernel can index with a value of its own. An
  /// array of arrays is indexed `(row, column)`.
  template <const auto& Elements>
    requires detail::array_field<std::remove_cvref_t<decltype(Elements)>>
  [[nodiscard]] constexpr auto table() const {
    using namespace detail;
    using shape = fixed_array<std::remove_cvref_t<decltype(Elements)>>;
    using item = std::remove_cv_t<typename shape::item>;
    constexpr bool has_rows = array_field<item>;
    using row = std::conditional_t<has_rows, fixed_array<item>, shape>;
    using type = std::remove_cv_t<typename row::item>;
    constexpr std::size_t rows = has_rows ? shape::size : 0;
    [[maybe_unused]] constexpr type known_now = simt::first_element(Elements);
    const bits number = state_->attach({&Elements, sizeof(Elements) / sizeof(type), &described<type>::type});
    const ir::value declared = state_->into.leaf(opcode::table, simt::word_of<type>, number);
    return in<type, (has_rows ? 2 : 1)>(simt::fixed_layout<type>(*state_, declared, ir::cause::table, rows, row::size));
  }

  /// Orders this thread's accesses, as the threads of `scope` see them.
  constexpr void fence(memory_order order = memory_order::seq_cst, memory_scope scope = memory_scope::device) const {
    if (order != memory_order::relaxed)
      state_->into.leaf(detail::opcode::fence, detail::scalar::boolean, detail::to_bits(scope));
  }

  /// A count that never falls within a thread: nanoseconds on the CPU, and cycles on CUDA. The launch throws on a
  /// device that has no clock.
  [[nodiscard]] constexpr detail::expr::value<std::uint64_t> clock() const {
    return {*state_, state_->into.leaf(detail::opcode::clock, detail::scalar::u64)};
  }

  /// Lets others run for up to about this many nanoseconds, and at most a millisecond. It may return at once.
  template <detail::expr::operand Duration>
  constexpr void sleep(const Duration& nanoseconds) const {
    detail::ir::unary(detail::opcode::sleep, as<std::uint32_t>(nanoseconds));
  }

  /// Calls an external function, with arguments that convert as in an assignment.
  template <class Result, class... Parameters, class... Arguments>
  constexpr auto call(const external<Result(Parameters...)>& function,  // NOLINT(modernize-use-nodiscard)
                      [[maybe_unused]] const Arguments&... arguments) const {
    using namespace detail;
    using type = std::conditional_t<std::is_void_v<Result>, int, Result>;
    ir::value list = state_->into.constant(0);
    if constexpr (sizeof...(Arguments) != sizeof...(Parameters) || !(expr::operand<Arguments> && ...)) {
      expr::refuse(state_, simt::require_call_arguments<never<Result>>);
    } else {
      [[maybe_unused]] std::size_t listed = 0;
      [[maybe_unused]] const auto append = [&](ir::value next) {
        list = listed++ == 0 ? next : state_->into.emit(opcode::join, scalar::u64, list, next);
      };
      (append(ir::stored(as<Parameters>(arguments))), ...);
    }
    const ir::value result =
        state_->into.emit(function.pure ? opcode::pure_call : opcode::call, stored_type(scalar_of<type>), list, {}, {},
                          state_->attach({&function, 0, nullptr, &function}));
    if constexpr (!std::is_void_v<Result>) return expr::value<type>(*state_, ir::cast(scalar_of<type>, result));
  }
};
}  // namespace weft
