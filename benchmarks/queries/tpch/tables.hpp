// The columns of TPC-H that the queries use, and the queries' parameters.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "harness/arrays.hpp"

namespace bench::tpch {
/// A string, as its place in a sorted dictionary.
using code = std::uint8_t;

/// Days since 1970-01-01.
using date = std::int32_t;

inline constexpr std::array<std::string_view, 3> return_flags{"A", "N", "R"};
inline constexpr std::array<std::string_view, 2> line_statuses{"F", "O"};
inline constexpr std::array<std::string_view, 5> segments{"AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD",
                                                          "MACHINERY"};

/// A part's type is one word from each, such as "PROMO PLATED TIN".
inline constexpr std::array<std::string_view, 6> grades{"ECONOMY", "LARGE", "MEDIUM", "PROMO", "SMALL", "STANDARD"};
inline constexpr std::array<std::string_view, 5> finishes{"ANODIZED", "BRUSHED", "BURNISHED", "PLATED", "POLISHED"};
inline constexpr std::array<std::string_view, 5> metals{"BRASS", "COPPER", "NICKEL", "STEEL", "TIN"};
inline constexpr std::size_t types_of_a_grade = finishes.size() * metals.size();

inline constexpr code building = 1;
inline constexpr code first_promo = 3 * types_of_a_grade, end_promo = 4 * types_of_a_grade;
static_assert(segments[building] == "BUILDING" && grades[first_promo / types_of_a_grade] == "PROMO");

/// For the years 1970 to 2099, in which every fourth is a leap year.
constexpr date date_of(int year, int month, int day) {
  constexpr std::array before_month{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  const int leap_days = (year - (month > 2 ? 1968 : 1969)) / 4;
  return (year - 1970) * 365 + leap_days + before_month.at(static_cast<std::size_t>(month - 1)) + day - 1;
}

// The parameters with which the specification validates answers.
inline constexpr date q1_last_day = date_of(1998, 12, 1) - 90;
inline constexpr date q3_day = date_of(1995, 3, 15);
inline constexpr std::size_t q3_rows = 10;
inline constexpr date q6_first_day = date_of(1994, 1, 1), q6_end_day = date_of(1995, 1, 1);
inline constexpr double q6_least_discount = 0.05, q6_most_discount = 0.07, q6_end_quantity = 24;
inline constexpr date q14_first_day = date_of(1995, 9, 1), q14_end_day = date_of(1995, 10, 1);

struct tables {
  struct {
    std::span<std::int32_t> order_key, part_key;
    std::span<double> quantity, price, discount, tax;
    std::span<code> return_flag, line_status;
    std::span<date> ship_date;
  } lineitem;

  struct {
    std::span<std::int32_t> order_key, customer_key;
    std::span<date> order_date;
    std::span<std::int32_t> ship_priority;
  } orders;

  struct {
    std::span<std::int32_t> customer_key;
    std::span<code> segment;
  } customer;

  struct {
    std::span<std::int32_t> part_key;
    std::span<code> type;
  } part;

  arrays storage;
};

/// Reads the `.tbl` files that tpchgen-cli wrote to `folder`. Throws if one is missing or malformed.
tables read_tables(const std::filesystem::path& folder);

/// Small random tables in which every query finds rows.
tables sample_tables();
}  // namespace bench::tpch
