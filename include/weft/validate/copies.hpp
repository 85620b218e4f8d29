#pragma once

#include <weft/runtime/execute.hpp>
#include <weft/runtime/storage.hpp>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace weft::detail::validation {
/// Copies of arrays on the host, which overlap one another just as the originals do.
inline std::vector<array_ref> copies_of(std::span<const array_ref> originals) {
  constexpr std::uintptr_t alignment = 64;  // kept, as the CPU's loops depend on it
  const auto start_of = [](const array_ref& array) { return reinterpret_cast<std::uintptr_t>(array.data); };
  std::vector<array_ref> copies(originals.begin(), originals.end());
  for (std::size_t i = 0; i < copies.size(); ++i) {
    if (copies[i].data != originals[i].data || originals[i].size == 0) continue;
    array_ref whole = borrowed_array(originals[i].data, originals[i].bytes(), 1);
    for (std::size_t before = 0; before != whole.size;) {
      before = whole.size;
      for (const array_ref& each : originals) {
        if (!overlap(whole, each)) continue;
        const std::uintptr_t end = std::max(start_of(whole) + whole.size, start_of(each) + each.bytes());
        if (start_of(each) < start_of(whole)) whole.data = each.data;
        whole.size = end - start_of(whole);
      }
    }

    const array_ref block = allocate_array(whole.size + alignment, 1);
    char* const start = static_cast<char*>(block.backing->address()) + start_of(whole) % alignment;
    for (std::size_t j = i; j < copies.size(); ++j) {
      const array_ref& each = originals[j];
      if (!overlap(whole, each)) continue;
      await_pending(each, false);
      if (each.backing != nullptr) each.backing->to_host();
      const void* const place = std::memcpy(start + (start_of(each) - start_of(whole)), each.data, each.bytes());
      copies[j] = {place, each.size, each.element_size, each.indexed, nullptr, block.owner};
    }
  }
  for (array_ref& each : copies) each.backing = nullptr;
  return copies;
}
}  // namespace weft::detail::validation
