// The program's kernels, by name.
#pragma once

#include <weft/kernel/arguments.hpp>
#include <weft/runtime/launch_plan.hpp>
#include <weft/runtime/precompile.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace weft {
namespace detail {
struct kernel_access;
}

/// A kernel whose parameters are known only at run time. It is valid while the library that defines the kernel is
/// loaded.
class listed_kernel {
 public:
  /// As it was given to `weft::kernel`.
  [[nodiscard]] std::string_view name() const { return program().source.name; }

  /// Such as `scale(in<float>, out<float>, arg<float>)`.
  [[nodiscard]] std::string signature() const { return detail::signature_of(program().source); }

  /// Runs the kernel and waits. Throws for a fault, and for arguments that do not suit it.
  template <detail::simt::argument... Arguments>
  void operator()(const grid& threads, Arguments&&... arguments) const {
    detail::execute(detail::simt::bind_arguments(program(), threads, std::forward<Arguments>(arguments)...), place_);
  }

  /// Binds the arguments without running.
  template <detail::simt::argument... Arguments>
  [[nodiscard]] weft::plan<void> plan(const grid& threads, Arguments&&... arguments) const {
    return detail::plan_of(detail::simt::bind_arguments(program(), threads, std::forward<Arguments>(arguments)...),
                           place_);
  }

  /// The same kernel, to run on `target` or not at all.
  [[nodiscard]] listed_kernel on(device target) const { return {what_, detail::placement(target)}; }

  /// A translation unit that needs nothing else. Throws if an external function has no source in that language.
  [[nodiscard]] std::string source(dialect language) const {
    return detail::exported_source(program().source, language);
  }

 private:
  friend detail::kernel_access;

  constexpr listed_kernel(const detail::kernel_program* what, detail::placement place) : what_(what), place_(place) {}

  [[nodiscard]] const detail::kernel_program& program() const {
    if (what_ == nullptr) detail::fail("this any_kernel holds no kernel");
    return *what_;
  }

  const detail::kernel_program* what_;
  detail::placement place_;
};

struct detail::kernel_access {
  static constexpr listed_kernel handle_to(const kernel_program* what, placement place = {}) { return {what, place}; }
  static const kernel_program& program_of(const listed_kernel& kernel) { return kernel.program(); }
  static constexpr bool is_set(const listed_kernel& kernel) { return kernel.what_ != nullptr; }

  /// Each source file has its own copy of a kernel that is not `inline`.
  static bool are_copies(const ir::written_kernel& a, const ir::written_kernel& b) {
    const auto same = [](const ir::attachment& x, const ir::attachment& y) {
      if (x.function != nullptr || y.function != nullptr)
        return x.function != nullptr && y.function != nullptr && x.function->name == y.function->name;
      return x.size == y.size && *x.type == *y.type && std::memcmp(x.address, y.address, x.size * x.type->size) == 0;
    };
    return signature_of(a) == signature_of(b) && a.mode == b.mode &&
           std::equal(a.code.begin(), a.code.end(), b.code.begin(), b.code.end()) &&
           std::equal(a.attachments.begin(), a.attachments.end(), b.attachments.begin(), b.attachments.end(), same);
  }
};

/// Every kernel that the program defines, as it is defined, in order of their signatures. Complete once `main` starts.
inline std::vector<listed_kernel> kernels() {
  using access = detail::kernel_access;
  std::vector<listed_kernel> all;
  detail::enrolment::each_listed_kernel([&](const detail::kernel_program& what) {
    const std::string signature = detail::signature_of(what.source);
    auto place = all.begin();
    for (; place != all.end() && place->signature() <= signature; ++place)
      if (access::are_copies(access::program_of(*place).source, what.source)) return;
    all.insert(place, access::handle_to(&what));
  });
  return all;
}

/// The kernel of that name. Throws if there is none or there are several, and lists them.
inline listed_kernel find_kernel(std::string_view name) {
  std::vector<listed_kernel> all = kernels();
  std::string names, signatures;
  for (const listed_kernel& each : all) {
    (names += names.empty() ? "" : ", ") += each.name();
    if (each.name() == name) (signatures += signatures.empty() ? "" : " and ") += each.signature();
  }
  std::erase_if(all, [&](const listed_kernel& each) { return each.name() != name; });
  if (all.empty()) detail::fail("there is no kernel \"", name, "\". The kernels are: ", names.empty() ? "none" : names);
  if (all.size() > 1) detail::fail("the name \"", name, "\" is that of ", all.size(), " kernels: ", signatures);
  return all[0];
}
}  // namespace weft
