// Matches arguments with a hand-written kernel's parameters, and describes them as those of weft's own kernels.
#pragma once

#include <weft/program.hpp>

#include <span>
#include <string>
#include <vector>

namespace weft::detail {
inline std::string to_text(const source_parameter& each) {
  const bool is_pointer = each.what == source_parameter::array || each.what == source_parameter::shared;
  return concat(each.what == source_parameter::shared ? "local " : "", each.is_const ? "const " : "",
                each.type.empty() ? "?" : each.type, is_pointer ? "*" : "");
}

inline std::string signature_of(const kernel_signature& kernel) {
  if (kernel.name.ends_with(')')) return kernel.name;
  std::string text = kernel.name + "(";
  for (const source_parameter& each : kernel.parameters)
    text += concat(&each == kernel.parameters.data() ? "" : ", ", to_text(each));
  return text + ")";
}

/// Throws, naming the kernel, for whatever the platform's word rules out.
class matcher {
 public:
  matcher(const kernel_signature& kernel, dialect language, std::span<const source_argument> given)
      : kernel_(kernel), given_(given) {
    const bool sizes_shared = language == dialect::cuda && !given.empty() && given.back().local != nullptr;
    const std::size_t count = given.size() - (sizes_shared ? 1 : 0);
    if (count != kernel.parameters.size())
      fail("the kernel ", signature_of(kernel), " takes ", kernel.parameters.size(), " arguments, not ", count,
           sizes_shared ? ", before its shared memory" : "");
    unsigned slot = 0;
    for (std::size_t i = 0; i < given.size(); ++i) {
      ir::parameter each = match(i, i < count ? kernel.parameters[i] : source_parameter{source_parameter::shared});
      if (each.kind == ir::role::arg)
        each.type->each_leaf([&](scalar /*type*/, std::uint32_t /*offset*/) { ++each.slots; });
      else each.slots = each.is_array() ? 1 : 2;
      each.slot = std::exchange(slot, slot + each.slots);
      parameters.push_back(each);
    }
  }

  std::vector<ir::parameter> parameters;

 private:
  static const element_type& type_of(scalar number) {
    static constexpr auto all = []<std::size_t... Is>(std::index_sequence<Is...>) {
      return std::array{&described<native<static_cast<scalar>(Is)>>::type...};
    }(std::make_index_sequence<std::size(scalar_names)>{});
    return *all[static_cast<std::size_t>(number)];
  }

  template <class... Parts>
  [[noreturn]] void refuse(std::size_t i, const Parts&... parts) const {
    const auto& [given, local] = given_[i];
    fail("argument ", i + 1, " of the kernel ", signature_of(kernel_), " cannot be ",
         local != nullptr        ? "shared memory"
         : given.dimensions == 0 ? "a value"
         : given.dimensions == 2 ? "a matrix"
         : given.is_writable     ? "a range"
                                 : "a read-only range",
         " of ", (local != nullptr ? local : given.type)->name, parts...);
  }

  /// An array of vectors may be given as one of their numbers.
  void check_type(std::size_t i, const source_parameter& wanted, const element_type& type, bool is_element) const {
    bool is_same = true;
    type.each_leaf([&](scalar leaf, std::uint32_t /*offset*/) {
      is_same &= stored_type(leaf) == stored_type(wanted.number.value_or(leaf));
    });
    if (!is_same) refuse(i);
    if (wanted.size != 0 && wanted.size != type.size && !(is_element && wanted.number && type.is_scalar()))
      refuse(i, ", which has ", type.size, " bytes and not ", wanted.size);
  }

  [[nodiscard]] ir::parameter match(std::size_t i, const source_parameter& wanted) const {
    const auto& [given, local] = given_[i];
    if (wanted.what == source_parameter::other) refuse(i, "; weft has no argument of that kind");
    if ((local != nullptr) != (wanted.what == source_parameter::shared))
      refuse(i, local == nullptr ? "; give it a weft::shared_memory" : "");
    if (local != nullptr) return check_type(i, wanted, *local, true), ir::parameter{ir::role::shared, local};
    if (given.dimensions == 2) refuse(i, "; give its elements and its sizes");
    if (given.dimensions == 1) {
      if (wanted.what == source_parameter::value) refuse(i);
      if (wanted.what == source_parameter::array) check_type(i, wanted, *given.type, true);
      if (!given.is_writable && !wanted.is_const && !wanted.type.empty())
        refuse(i, ", since its pointer is not to const");
      return {given.is_writable && !wanted.is_const ? ir::role::inout : ir::role::in, given.type};
    }
    const bool is_fraction = given.type->is_scalar() && is_float(given.type->number);
    if (wanted.what == source_parameter::array || (wanted.type.empty() && !wanted.number && is_fraction)) refuse(i);
    if (wanted.number && wanted.size == size_of(*wanted.number) && given.type->is_scalar()) {
      if (is_fraction && !is_float(*wanted.number)) refuse(i);
      return {ir::role::arg, &type_of(*wanted.number)};
    }
    check_type(i, wanted, *given.type, false);
    return {ir::role::arg, given.type};
  }

  const kernel_signature& kernel_;
  std::span<const source_argument> given_;
};
}  // namespace weft::detail
