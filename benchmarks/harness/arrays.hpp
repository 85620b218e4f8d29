#pragma once

#include <algorithm>
#include <boost/align/aligned_allocator.hpp>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace bench {
/// Owns columns that start on a cache line.
class arrays {
 public:
  template <std::invocable Generator, class T = std::invoke_result_t<Generator>>
  std::span<T> generate(std::size_t rows, Generator generator) {
    const auto column = std::make_shared<std::vector<T, boost::alignment::aligned_allocator<T, cache_line>>>(rows);
    std::ranges::generate(*column, generator);
    columns_.push_back(column);
    return *column;
  }

  template <class T = float>
  std::span<T> output(std::size_t rows) {
    const std::span<T> column = generate(rows, [] { return T{}; });
    outputs_.push_back(std::as_writable_bytes(column));
    return column;
  }

  /// Keeps one implementation from passing on the output of the one before. As a float, these bits are a NaN.
  void spoil_outputs() const {
    for (const std::span<std::byte> column : outputs_) std::ranges::fill(column, std::byte{0xff});
  }

 private:
  static constexpr std::size_t cache_line = 64;
  std::vector<std::shared_ptr<void>> columns_;
  std::vector<std::span<std::byte>> outputs_;
};
}  // namespace bench
