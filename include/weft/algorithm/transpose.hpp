#pragma once

#include <weft/algorithm/algorithm.hpp>
#include <weft/host/parallel.hpp>
#include <weft/kernel/vectors/matrices.hpp>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// A group turns a square through shared memory, so that it both reads and writes along rows.
template <class T>
struct transpose_squares {
  static constexpr name_text name = "transpose";
  static constexpr int side = 32, height = 4;

  constexpr void operator()(thread t, in<T, 2> from, out<T, 2> to) const {
    const auto x = t.local_id.x, left = t.group_id.x * side, top = t.group_id.y * side;
    auto square = t.shared<T, side, side + 1>();  // the spare column puts a column's elements in different banks
    t.for_(t.local_id.y, side, height, [&](auto y) {
      t.if_(top + y < from.rows() && left + x < from.columns(), [&] { square(y, x) = from(top + y, left + x); });
    });
    t.barrier();
    t.for_(t.local_id.y, side, height, [&](auto y) {
      t.if_(left + y < to.rows() && top + x < to.columns(), [&] { to(left + y, top + x) = square(x, y); });
    });
  }
};

/// For a processor, where barriers are dear.
template <class T>
struct transpose_elements {
  static constexpr name_text name = "transpose_elements";

  constexpr void operator()(thread t, in<T, 2> from, out<T, 2> to) const {
    to(t.global_id.y, t.global_id.x) = from(t.global_id.x, t.global_id.y);
  }
};

/// `Word` is an unsigned integer of the elements' size.
template <class Word>
ir::thread_fault transpose_on_cpu(const ir::launch_frame& frame) {
  const host_matrix<Word> from(frame, 0), to(frame, 1);
  const std::size_t size = from.rows * from.columns, height = cpu::turning::run_bytes / sizeof(Word);
  if (size == 0) return {};
  const cpu::turning work{from.start,  to.start,  from.rows,
                          from.stride, to.stride, size * sizeof(Word) >= cpu::turning::streaming_bytes};
  constexpr std::size_t width = 1024;  // of one thread's piece
  const std::size_t across = pieces(from.columns, width),
                    down = pieces(from.rows + cpu::cache_line / sizeof(Word), height);
  host::in_parallel(across * down, size * sizeof(Word) / 8, [&](std::size_t piece) {
    auto turn = cpu::baseline::turn_band<Word>;
#if WEFT_AVX_TARGETS
    if (cpu::settings().level != 0) turn = cpu::avx2::turn_band<Word>;
#endif
    const std::size_t left = piece % across * width;
    turn(work, piece / across * height, left, std::min(left + width, from.columns));
  });
  return {};
}

template <class T>
struct transposition {
  static constexpr name_text name = "transpose";
  using parameters = simt::signature<in<T, 2>, out<T, 2>>;

  static void check(const operand& from, const operand& to) {
    if (!to.has_shape(from.columns, from.rows))
      fail("the transpose of a matrix of ", from.shape(), " does not fit one of ", to.shape());
  }

  static void steps(const stepper& next, const operand& from, const operand& to) {
    using step = transpose_squares<T>;
    const bits width = rounded_up(from.columns, step::side);
    // A square of larger records may not fit in shared memory, and they fill a GPU's accesses by themselves.
    if constexpr (sizeof(T) <= 12)
      if (!next.is_on_cpu() && !next.is_on_opencl_processor() && width >> 31 == 0)
        return next.run<step, options<false, true>, reach::drivers>(
            grid(width, pieces(from.rows, step::side) * step::height).group(step::side, step::height), from, to);
    next.run<transpose_elements<T>, options<false, true>, element<T> ? reach::drivers : reach::anywhere>(
        grid(to.columns, to.rows), from, to);
  }

  static ir::thread_fault on_cpu(const ir::launch_frame& frame)
    requires element<T>
  {
    return transpose_on_cpu<hwy::UnsignedFromSize<sizeof(T)>>(frame);
  }
};

struct transpose_tag {
  template <class... Arguments>
  static void explain() {
    static_assert(never<Arguments...>,
                  "transpose takes two weft::matrix of one element type, of which the second is not const; for a "
                  "factor of a product, write weft::transposed.");
  }
};

template <input<2> From, output<2> To>
  requires std::same_as<element_of<From>, element_of<To>>
launch launch_for(transpose_tag /*tag*/, auto /*options*/, From&& from, To&& to) {
  return bound<transposition<element_of<To>>>(from, to);
}

struct transposer : algorithm<transpose_tag> {
  template <class... Arguments>
  constexpr auto operator()(Arguments&&... arguments) const {
    if constexpr (sizeof...(Arguments) == 1 && (vectors::shaped<std::remove_cvref_t<Arguments>> && ...))
      return vectors::turned(arguments...);
    else algorithm::operator()(std::forward<Arguments>(arguments)...);
  }
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD

namespace weft::inline WEFT_BUILD {
/// `transpose(from, to)` stores `from(i, j)` in `to(j, i)`. Throws if the shapes differ, or the two overlap.
/// `transpose(m)` gives the transpose of a small matrix, such as a `float3x3`.
inline constexpr detail::algorithms::transposer transpose;
}  // namespace weft::inline WEFT_BUILD
