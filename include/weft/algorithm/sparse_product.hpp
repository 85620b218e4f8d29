// `matvec` of a `csr_matrix`. A row's products are added in order; but where rows are long, in 16 strands that then
// merge in halves, so that a GPU's threads read neighbouring values. The CPU does the same, and so has the same bits.
#pragma once

#include <weft/algorithm/matvec.hpp>
#include <weft/algorithm/sparse.hpp>
#include <weft/expr/cast.hpp>
#include <weft/host/parallel.hpp>

#include <atomic>

namespace weft::detail::algorithms::inline WEFT_BUILD {
template <class T, class Index, class Offset, int Strands, bool Checks>
struct sparse_rows {
  static constexpr auto name = name_for < Strands == 1 > ("matvec_csr", "matvec_csr_strands");

  constexpr void operator()(thread t, in<T> values, in<Index> indices, in<Offset> offsets, in<T> x, out<T> y) const {
    const auto row = Strands == 1 ? t.global_id.x : t.global_id.y;
    auto sum = t.var(T{});
    t.if_(row < y.size(), [&] {
      const auto first = weft::cast<std::int64_t>(offsets[row]), last = weft::cast<std::int64_t>(offsets[row + 1]);
      if constexpr (Checks)
        t.if_(first < 0 || last < first || last > values.size() || (row == 0 && first != 0) ||
                  (row + 1 == y.size() && last != values.size()),
              [&] { sum = values[values.size()]; });  // a fault, which the host explains
      const auto add = [&](auto k) { sum += values[k] * x[indices[k]]; };
      if constexpr (Strands == 1) t.for_(first, last, add);
      else t.for_(first + t.local_id.x, last, Strands, add);
    });
    for (int half = Strands / 2; half > 0; half /= 2) sum += t.sub_group.shuffle_down(sum, half, Strands);
    t.if_(row < y.size() && (Strands == 1 || t.local_id.x == 0), [&] { y[row] = sum; });
  }
};

template <class T, class Index, class Offset, bool Checks>
struct sparse_product {
  static constexpr name_text name = "matvec";
  using parameters = simt::signature<in<T>, in<Index>, in<Offset>, in<T>, out<T>, arg<bits>>;
  static constexpr int strands = 16;

  static bool has_long_rows(bits values, bits rows) { return values >= bits{2} * strands * rows; }

  static void check(const operand& /*values*/, const operand& /*indices*/, const operand& offsets, const operand& x,
                    const operand& y, bits columns) {
    const std::string shape = concat(offsets.size() - 1, " x ", columns);
    if (columns != x.size()) fail("a matrix of ", shape, " cannot be multiplied by a vector of ", x.shape());
    if (offsets.size() - 1 != y.size())
      fail("the product of a matrix of ", shape, " and a vector does not fit a vector of ", y.shape());
  }

  static void steps(const stepper& next, const operand& values, const operand& indices, const operand& offsets,
                    const operand& x, const operand& y, bits columns) {
    const auto run = [&]<int Strands>(std::integral_constant<int, Strands>, const grid& threads) {
      next.run<sparse_rows<T, Index, Offset, Strands, Checks>, options<false, !Checks>, reach::drivers>(
          threads, values, indices, offsets, x, y);
    };
    const auto multiply = [&] {
      if (!has_long_rows(values.size(), y.size())) run(std::integral_constant<int, 1>{}, grid(y.size()));
      else run(std::integral_constant<int, strands>{}, grid(strands, rounded_up(y.size(), 8)).group(strands, 8));
    };
    const auto inspect = [&] { explain(on_host<Index>(indices), on_host<Offset>(offsets), columns); };
    if (y.size() != 0) with_explanation(next, multiply, inspect);
    else if (next.runs()) inspect();  // no thread would see the one offset
  }

  static ir::thread_fault on_cpu(const ir::launch_frame& frame) {
    const bits values = frame.scalars[0], rows = frame.scalars[4];
    const auto indices = host_range<const Index>(frame, 1);
    const auto offsets = host_range<const Offset>(frame, 2);
    // Rows differ in length, so each thread has many pieces to take.
    const bits threads = host::threads_for(values + rows);
    const host::pieces shares{rows, threads == 1 ? 1 : 32 * threads};
    std::atomic<bool> is_sound = offsets.front() == 0 && to_bits(offsets.back()) == values;
    host::in_parallel(shares.count, values + rows, [&](std::size_t share) {
      const auto loop = has_long_rows(values, rows) ? multiply_rows<strands> : multiply_rows<1>;
      if (is_sound && !loop(frame, shares.start(share), shares.start(share + 1))) is_sound = false;
    });
    if (!is_sound) explain(indices, offsets, frame.scalars[3]);
    return {};
  }

 private:
  /// False if the matrix is malformed.
  template <std::size_t Strands>
  static bool multiply_rows(const ir::launch_frame& frame, bits top, bits bottom) {
    const auto values = host_range<const T>(frame, 0), x = host_range<const T>(frame, 3);
    const auto indices = host_range<const Index>(frame, 1);
    const auto offsets = host_range<const Offset>(frame, 2);
    const auto y = host_range<T>(frame, 4);
    for (bits row = top; row < bottom; ++row) {
      const bits last = to_bits(offsets[row + 1]);
      bits k = to_bits(offsets[row]);
      if (Checks && (k > last || last > values.size())) return false;
      T sums[Strands] = {};
      while (k < last) {
#pragma GCC unroll 16
        for (T& sum : sums) {
          if (k == last) break;
          if (Checks && to_bits(indices[k]) >= x.size()) return false;
          T product = values[k] * x[to_bits(indices[k])];
          WEFT_OPAQUE(product);
          sum += product, ++k;
        }
      }
#pragma GCC unroll 16
      for (std::size_t half = Strands / 2; half > 0; half /= 2) {
#pragma GCC unroll 16
        for (std::size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
      }
      y[row] = sums[0];
    }
    return true;
  }

  WEFT_COLD static void explain(std::span<const Index> indices, std::span<const Offset> offsets, bits columns) {
    using number = std::conditional_t<std::is_signed_v<Offset>, std::int64_t, bits>;
    const auto fall = std::ranges::is_sorted_until(offsets);
    if (offsets.front() != 0 || to_bits(offsets.back()) != indices.size())
      fail("the offsets of a CSR matrix of ", indices.size(), " values go from 0 to ", indices.size(), ", not from ",
           number{offsets.front()}, " to ", number{offsets.back()});
    if (fall != offsets.end())
      fail("the offsets of a CSR matrix cannot fall, but row ", fall - offsets.begin() - 1, " goes from ",
           number{fall[-1]}, " to ", number{*fall});
    check_indices(indices, columns, "columns of a CSR matrix");
  }
};

template <class Options, class T, class Index, class Offset, input<1> X, output<1> Y>
  requires std::same_as<element_of<X>, T> && std::same_as<element_of<Y>, T>
launch launch_for(matvec_tag /*tag*/, Options /*options*/, const csr_matrix<T, Index, Offset>& a, X&& x, Y&& y) {
  const bits columns = a.columns();
  return program_of<sparse_product<T, Index, Offset, !Options::unchecked>>::bind(sparse_access::arguments(
      a, simt::argument_traits<X>::of(std::forward<X>(x)), simt::argument_traits<Y>::of(std::forward<Y>(y)),
      simt::argument_traits<bits>::of(columns)));
}
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
