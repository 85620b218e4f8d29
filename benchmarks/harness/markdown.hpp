#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace bench {
inline const std::string blank = "-";

inline std::string fixed(double value, int decimals, const char* unit = "") {
  if (std::isnan(value)) return blank;
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value << unit;
  return text.str();
}

inline std::string times(double ratio) { return fixed(ratio, 2, "×"); }
inline std::string percent(double ratio) { return fixed(100 * ratio, 0, "%"); }
inline std::string rate(double bytes_per_second) { return fixed(bytes_per_second / 1e9, 1, " GB/s"); }

/// Three significant digits, in the unit that suits.
inline std::string duration(double seconds) {
  constexpr std::array units{" s", " ms", " µs", " ns"};
  std::size_t unit = 0;
  for (; seconds < 1 && unit + 1 < units.size(); ++unit) seconds *= 1000;
  return fixed(seconds, seconds < 10 ? 2 : seconds < 100 ? 1 : 0, units.at(unit));
}

/// A Markdown table under a heading. A row with a label but no figures is left out, and so is a table with no rows.
class table {
 public:
  using row = std::vector<std::string>;

  table(std::string title, std::string caption, row header)
      : title_(std::move(title)), caption_(std::move(caption)), rows_{std::move(header)} {}

  void add(row cells) {
    if (std::any_of(cells.begin() + 1, cells.end(), [](const std::string& cell) { return cell != blank; }))
      rows_.push_back(std::move(cells));
  }

  void print() const {
    if (rows_.size() == 1) return;
    std::vector<std::size_t> widths(rows_.front().size());
    for (const row& cells : rows_)
      std::ranges::transform(cells, widths, widths.begin(), [](const std::string& cell, std::size_t width) {
        return std::max(characters(cell), width);
      });
    const auto print_row = [&](const row& cells) {
      for (std::size_t i = 0; i < cells.size(); ++i)
        std::cout << "| " << cells[i] << std::string(widths[i] - characters(cells[i]) + 1, ' ');
      std::cout << "|\n";
    };
    row rule;
    for (const std::size_t width : widths) rule.emplace_back(width, '-');

    std::cout << "\n### " << title_ << "\n\n" << caption_ << "\n\n";
    print_row(rows_.front());
    print_row(rule);
    std::for_each(rows_.begin() + 1, rows_.end(), print_row);
  }

 private:
  /// Skips the continuation bytes of UTF-8.
  static std::size_t characters(const std::string& text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
  }

  std::string title_, caption_;
  std::vector<row> rows_;
};
}  // namespace bench
