// What the tests export.
#pragma once

#include <weft/weft.hpp>

namespace samples {
inline constexpr auto scale =
    weft::kernel<"scale">([](weft::thread t, weft::in<float> input, weft::out<float> output, weft::arg<float> factor) {
      auto i = t.global_id.x;
      output[i] = input[i] * factor;
    });

template <class T>
inline constexpr auto fill = weft::kernel<"fill">(
    [](weft::thread t, weft::out<T, 2> cells, weft::arg<T> value) { cells(t.global_id.y, t.global_id.x) = value; });

inline constexpr auto collatz_steps =
    weft::device_function<"collatz_steps", int(unsigned)>([](weft::thread& t, auto start) {
      auto n = t.var(start);
      auto steps = t.var(0);
      t.while_([&] { return n > 1U; },
               [&] {
                 t.if_((n & 1U) == 0U, [&] { n >>= 1; }).else_([&] { n = 3U * n + 1U; });
                 steps += 1;
               });
      return steps;
    });

struct parcel {
  float size[2];
  char label[3];
  std::uint8_t zone;
  int price;
};
WEFT_RECORD(parcel, size, zone, price);

struct tariff {
  float per_area;
  int least;
};
WEFT_RECORD(tariff, per_area, least);

inline constexpr int zone_fees[] = {0, 5, 20};

inline int with_tax_on_cpu(int price) { return price + price / 10; }

/// Its sources only declare it, and the host programs bring the definition. A shader is linked with nothing.
inline constexpr weft::external<int(int)> with_tax({.name = "with_tax",
                                                    .cpu = with_tax_on_cpu,
                                                    .cuda = "extern \"C\" __device__ int with_tax(int price);",
                                                    .opencl = "int with_tax(int price);",
                                                    .vulkan = "int with_tax(int price) { return price + price / 10; }",
                                                    .metal = "int with_tax(int price);",
                                                    .pure = true});

/// Prices each parcel, and adds up the prices of each zone.
inline constexpr auto charge =
    weft::kernel<"charge">([](weft::thread t, weft::inout<parcel> parcels, weft::arg<tariff> rates,
                              weft::inout<int> takings, weft::shared<int> subtotals) {
      auto lane = t.local_id.x;
      t.if_(lane < subtotals.size(), [&] { subtotals[lane] = 0; });
      t.barrier();
      auto own = parcels[t.global_id.x];
      auto carriage = weft::cast<int>(own.size[0] * own.size[1] * rates.per_area);
      auto price = t.call(with_tax, weft::max(carriage, rates.least) + t.table<zone_fees>()[own.zone]);
      parcels[t.global_id.x].price = price;
      weft::atomic_add(subtotals[own.zone], price);
      t.barrier();
      t.if_(lane < subtotals.size(), [&] { weft::atomic_add(takings[lane], subtotals[lane]); });
    });
}  // namespace samples
