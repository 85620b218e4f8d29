#pragma once

#include <weft/weft.hpp>

#include <cstddef>

namespace example {
inline constexpr int tile = 16;

/// `product = a * b`. A group makes one tile of it, from pairs of tiles that its threads load together.
inline constexpr auto matrix_multiply = weft::kernel<"matrix_multiply">(
    [](weft::thread t, weft::in<float, 2> a, weft::in<float, 2> b, weft::out<float, 2> product) {
      auto column = t.global_id.x, row = t.global_id.y;
      auto x = t.local_id.x, y = t.local_id.y;
      auto left = t.shared<float, tile, tile>(), right = t.shared<float, tile, tile>();
      auto sum = t.var(0.0f);

      t.for_(0, a.columns(), tile, [&](auto first) {
        left(y, x) = weft::if_else(row < a.rows() && first + x < a.columns(), a(row, first + x), 0.0f);
        right(y, x) = weft::if_else(first + y < b.rows() && column < b.columns(), b(first + y, column), 0.0f);
        t.barrier();
        for (int k = 0; k < tile; ++k) sum += left(y, k) * right(k, x);
        t.barrier();
      });
      t.if_(row < product.rows() && column < product.columns(), [&] { product(row, column) = sum; });
    },
    weft::fast_math);

inline weft::grid tiled_grid(std::size_t rows, std::size_t columns) {
  const auto whole = [](std::size_t length) { return (length + tile - 1) / tile * tile; };
  return weft::grid(whole(columns), whole(rows)).group(tile, tile);
}
}  // namespace example
