// The one kernel that makes every convolution off the CPU.
#pragma once

#include <weft/algorithm/convolve_border.hpp>
#include <weft/algorithm/recipe.hpp>
#include <weft/expr/if_else.hpp>
#include <weft/expr/math.hpp>

#include <array>
#include <vector>

namespace weft::detail::algorithms::inline WEFT_BUILD {
/// A thread makes one column of `Rows` rows, and slides a window down each column under the filter, so that what it
/// reads serves several sums.
///
/// The border comes as one table, in which -1 stands for a zero. It has the image's column for each before the image
/// and each after it, as many as the filter has, and then the image's row for each that the filter covers.
template <class T, int Rows>
struct convolve_step {
  static constexpr name_text name = "convolve";

  constexpr void operator()(thread t, in<T, 2> image, in<T, 2> filter, out<T, 2> result, in<int> border) const {
    const auto x = t.global_id.x, y = t.global_id.y * Rows;
    const auto height = filter.rows(), width = filter.columns(), before = width >> 1;
    auto sums = zeros(t, std::make_index_sequence<Rows>{}), window = sums;
    t.for_(0, width, [&](auto j) {
      const auto straight = x - before + j;
      auto column = t.var(straight);
      t.if_(straight < 0, [&] { column = border[x + j]; });
      t.if_(straight >= image.columns(), [&] { column = border[straight - image.columns() + before]; });
      const auto slide = [&](const auto& line) {
        const auto row = border[weft::cast<std::int64_t>(y + line) + width];
        std::copy(window.begin() + 1, window.end(), window.begin());
        window.back() = weft::if_else((row | column) >= 0, image(row, column), T{});
      };
      for (int line = 0; line + 1 < Rows; ++line) slide(line);
      t.for_(0, height, [&](auto i) {
        slide(i + (Rows - 1));
        const auto weight = filter(height - 1 - i, width - 1 - j);
        for (std::size_t k = 0; k < Rows; ++k) sums[k] = weft::fma(window[k], weight, sums[k]);
      });
    });
    for (int k = 0; k < Rows; ++k) t.if_(y + k < result.rows(), [&] { result(y + k, x) = sums[to_bits(k)]; });
  }

  static void run(const stepper& next, const operand& image, const operand& filter, const operand& result,
                  border outside) {
    if (result.size() == 0) return;
    std::vector<int> table;
    for (bits k = 0, before = filter.columns / 2; k < filter.columns; ++k)
      table.push_back(element_behind(k - before + (k < before ? 0 : image.columns), image.columns, outside));
    for (bits k = 0; k < rounded_up(image.rows, Rows) + filter.rows; ++k)
      table.push_back(element_behind(k - filter.rows / 2, image.rows, outside));
    next.run<convolve_step, options<false, true>, reach::drivers>(
        grid(result.columns, pieces(result.rows, Rows)), image, filter, result,
        operand{simt::argument_traits<std::vector<int>>::of(std::move(table))});
  }

 private:
  template <std::size_t... Is>
  static constexpr auto zeros(thread t, std::index_sequence<Is...> /*count*/) {
    return std::array{t.var(T{Is * 0})...};
  }
};
}  // namespace weft::detail::algorithms::inline WEFT_BUILD
