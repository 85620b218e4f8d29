// Several kernels and device functions as one translation unit.
#pragma once

#include <weft/kernel/device_function.hpp>
#include <weft/kernel/listed_kernel.hpp>

#include <concepts>
#include <string>
#include <utility>
#include <vector>

namespace weft {
/// A kernel or a device function, as `export_source` takes it.
class exported {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  template <std::convertible_to<listed_kernel> Kernel>
  exported(const Kernel& kernel) : written_(detail::kernel_access::program_of(kernel).source) {}

  template <detail::simt::name_text Name, class Signature, class Body>
  exported(const detail::simt::exported_function<Name, Signature, Body>& function) : written_(function.written()) {}
  // NOLINTEND(google-explicit-constructor)

  /// The same under another name, as each instance of a generic kernel needs.
  [[nodiscard]] exported as(std::string name) && {
    name_ = std::move(name);
    return std::move(*this);
  }

 private:
  friend std::string export_source(dialect language, const std::vector<exported>& all);

  detail::ir::written_kernel written_;
  std::string name_{written_.name};
};

/// One translation unit that defines them all. Throws if two have one name, or if an external function has no source in
/// that language.
[[nodiscard]] inline std::string export_source(dialect language, const std::vector<exported>& all) {
  std::vector<detail::ir::written_kernel> kernels;
  kernels.reserve(all.size());
  for (const exported& each : all) kernels.emplace_back(each.written_).name = each.name_;
  return detail::exported_source(kernels, language);
}
}  // namespace weft
