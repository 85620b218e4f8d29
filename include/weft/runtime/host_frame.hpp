#pragma once

#include <weft/runtime/job.hpp>
#include <weft/runtime/storage.hpp>

namespace weft::detail {
/// A job's inputs as the host's code takes them.
class host_frame : public ir::frame {
 public:
  enum class reads : std::uint8_t { everything, tables_only };

  /// Fetches from the devices whatever will be read.
  explicit host_frame(const job& work, reads needed = reads::everything)
      : ir::frame{work.rows, work.scalars.data(), arrays_} {
    static constexpr bits nothing = 0;
    for (std::size_t i = 0; i < work.arrays.size(); ++i) {
      const array_ref& array = work.arrays[i];
      if (array.backing != nullptr && (needed == reads::everything || array.indexed)) array.backing->to_host();
      arrays_[i] = array.size == 0 ? &nothing : array.data;
    }
  }
  host_frame(const host_frame&) = delete;
  host_frame& operator=(const host_frame&) = delete;

 private:
  const void* arrays_[ir::most_arrays];
};
}  // namespace weft::detail
