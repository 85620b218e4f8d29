// Keeps a table that was built during compilation.
#pragma once

#include <weft/ir/table.hpp>

#include <concepts>

namespace weft::detail::ir {
template <class T>
concept table_maker = requires {
  { T::make() } -> std::same_as<table>;
};

template <std::size_t Capacity>
struct fixed_table {
  std::size_t size = 0;  ///< of the table that was offered, which is kept only if it fits
  instruction code[Capacity];

  constexpr explicit fixed_table(const table& source) : size(source.size()) {
    const instruction* const from = source.data();
    for (std::size_t i = 0; size <= Capacity && i < size; ++i) code[i] = from[i];
  }
};

template <table_maker Maker, std::size_t Capacity>
inline constexpr fixed_table<Capacity> made{Maker::make()};

/// The table of `Maker::make()`. Each is a constant of its own, with its own share of the compiler's step limit.
template <table_maker Maker>
struct frozen {
  // A constant cannot keep an allocation, so the size must be guessed. Only a larger table is built twice.
  static constexpr std::size_t usual_size = [] {
    if constexpr (requires { Maker::expected_size; }) return Maker::expected_size;
    else return std::size_t{64};
  }();
  static constexpr std::size_t size = made<Maker, usual_size>.size;
  static constexpr const instruction* at = made<Maker, (size > usual_size ? size : usual_size)>.code;
  static constexpr table_view view{at, size};
};
}  // namespace weft::detail::ir
