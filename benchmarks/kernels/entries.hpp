// Enters one of the example kernels on every device, with its checks and without.
#pragma once

#include <weft/weft.hpp>

#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "contender.hpp"

namespace bench {
/// `prepare` takes the kernel, placed, and the workload.
template <workload Work>
std::vector<entry<Work>> entries_for(const auto& kernel, auto prepare) {
  std::vector<entry<Work>> all;
  const auto enter = [&](const char* device, const char* name, auto version) {
    all.emplace_back(device, name, [=](const Work& work) { return prepare(version.on(weft::device(device)), work); });
  };
  for (const char* device : {"cpu", "opencl", "cuda"}) {
    enter(device, "weft", kernel);
    enter(device, "weft_unchecked", kernel.with(weft::unchecked));
  }
  return all;
}

/// A buffer with the bytes of `column`.
template <class T, class Item>
  requires(sizeof(T) == sizeof(Item))
weft::buffer<T> buffer_like(std::span<Item> column) {
  weft::buffer<T> made(column.size());
  std::memcpy(made.write().data(), column.data(), column.size_bytes());
  return made;
}

/// Times a plan, whose result is in `output` and belongs in `wanted`.
template <workload Work, class Result, class T, class Item>
prepared<Work> prepared_plan(const weft::plan<Result>& plan, weft::buffer<T> output, std::span<Item> wanted) {
  // A buffer's copy has storage of its own, and std::function copies.
  const auto kept = std::make_shared<weft::buffer<T>>(std::move(output));
  return {[plan] { return static_cast<void>(plan.run()), nothing{}; },
          [wanted, kept] { std::memcpy(wanted.data(), kept->read().data(), wanted.size_bytes()); }};
}
}  // namespace bench
