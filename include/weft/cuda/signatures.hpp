// The parameters of hand-written CUDA kernels: their sizes from the PTX, and their types from mangled names.
#pragma once

#include <cxxabi.h>
#include <weft/core/error.hpp>
#include <weft/runtime/signature.hpp>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::detail::cuda {
inline std::size_t number_at(std::string_view text, std::size_t start) {
  std::size_t number = 0;
  start = std::min(text.find_first_of("0123456789", start), text.size());
  std::from_chars(text.data() + start, text.data() + text.size(), number);
  return number;
}

/// The parts of `text` between the commas that no bracket encloses.
inline std::vector<std::string_view> items_of(std::string_view text) {
  std::vector<std::string_view> items;
  int depth = 0;
  for (std::size_t at = 0, start = 0; at <= text.size(); ++at) {
    const char each = at < text.size() ? text[at] : ',';
    depth += each == '(' || each == '<' ? 1 : each == ')' || each == '>' ? -1 : 0;
    if (each != ',' || depth != 0) continue;
    const std::string_view item = text.substr(start, at - start);
    if (const std::size_t first = item.find_first_not_of(" \t\n"); first != std::string_view::npos)
      items.push_back(item.substr(first, item.find_last_not_of(" \t\n") + 1 - first));
    start = at + 1;
  }
  return items;
}

/// A function's name and its list of parameters, as C++; both empty if `symbol` is not mangled.
inline std::pair<std::string, std::string> demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return {};
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                     [](void* text) { std::free(text); });
  std::string text = plain ? plain.get() : "";
  if (!text.ends_with(')')) return {};
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = text.find(unnamed)) != std::string::npos;) text.erase(at, unnamed.size());
  std::size_t open = text.size() - 1;
  for (int depth = 1; depth != 0 && open != 0;) --open, depth += text[open] == ')' ? 1 : text[open] == '(' ? -1 : 0;
  const std::size_t start = text.starts_with("void ") ? 5 : 0;  // a template's result
  return {text.substr(start, open - start), text.substr(open + 1, text.size() - open - 2)};
}

/// From such as `.param .u64 name`, `.param .u64 .ptr .align 1 name` and `.param .align 4 .b8 name[12]`.
inline source_parameter declared(std::string_view text) {
  if (text.ends_with(']')) return {.size = number_at(text, text.rfind('['))};
  if (text.find(" .ptr") != std::string_view::npos) return {source_parameter::array};
  const std::size_t size = number_at(text, 0) / 8;
  if (text.starts_with(".param .f")) return {.size = size, .number = size == 4 ? scalar::f32 : scalar::f64};
  return {.what = size == sizeof(void*) ? source_parameter::array_or_value : source_parameter::value, .size = size};
}

/// Adds what its `type`, as a demangler spells it, says of a parameter.
inline void take_type(source_parameter& each, std::string_view type, std::size_t element_size) {
  const auto drop = [&](std::string_view end) { return type.ends_with(end) && (type.remove_suffix(end.size()), true); };
  if (drop("*")) {
    drop(" volatile");
    each = {.what = source_parameter::array, .size = element_size, .is_const = drop(" const")};
  } else {
    each.what = type.ends_with('&') ? source_parameter::other : source_parameter::value;
  }
  each.type = type;

  using enum scalar;
  constexpr std::pair<std::string_view, scalar> numbers[] = {{"bool", boolean},   {"char", scalar_of<char>},
                                                             {"signed char", i8}, {"unsigned char", u8},
                                                             {"short", i16},      {"unsigned short", u16},
                                                             {"int", i32},        {"unsigned int", u32},
                                                             {"long", i64},       {"unsigned long", u64},
                                                             {"long long", i64},  {"unsigned long long", u64},
                                                             {"float", f32},      {"double", f64}};
  constexpr std::pair<std::string_view, scalar> vectors[] = {
      {"char", i8},  {"uchar", u8},  {"short", i16},    {"ushort", u16},    {"int", i32},   {"uint", u32},
      {"long", i64}, {"ulong", u64}, {"longlong", i64}, {"ulonglong", u64}, {"float", f32}, {"double", f64}};
  for (const auto& [name, number] : numbers)
    if (type == name) each.number = number, each.size = size_of(number);
  for (const auto& [stem, number] : vectors)
    if (type.size() == stem.size() + 1 && type.starts_with(stem) && type.back() >= '1' && type.back() <= '4')
      each.number = number, each.size = size_of(number) * number_at(type, 0);
}

inline std::vector<kernel_signature> signatures_in(std::string_view ptx) {
  constexpr std::string_view marker = ".entry ";
  std::vector<kernel_signature> all;
  for (std::size_t at = 0; (at = ptx.find(marker, at)) != std::string_view::npos;) {
    at += marker.size();
    const std::size_t open = ptx.find('(', at), close = ptx.find(')', at), body = ptx.find_first_of("{;", at);
    if (open > close || close > body || body == std::string_view::npos || ptx[body] == ';') continue;
    const std::string entry(ptx.substr(at, open - at));
    const auto [name, list] = demangled(entry);
    kernel_signature& found = all.emplace_back(kernel_signature{name.empty() ? entry : name, entry});
    for (const std::string_view each : items_of(ptx.substr(open + 1, close - open - 1)))
      found.parameters.push_back(declared(each));
    if (const auto types = items_of(list); types.size() == found.parameters.size())
      for (std::size_t i = 0; i < types.size(); ++i) take_type(found.parameters[i], types[i], 0);

    const std::string_view directives = ptx.substr(close, body - close);
    if (const std::size_t start = directives.find(".reqntid"); start != std::string_view::npos) {
      const auto sizes = items_of(directives.substr(start, directives.find('\n', start) - start));
      for (std::size_t axis = 0; axis < 3; ++axis)
        found.group[axis] = axis < sizes.size() ? static_cast<unsigned>(number_at(sizes[axis], 0)) : 1;
    }
  }
  return all;
}

/// PTX has no types, so an `extern "C"` kernel tells none, and no kernel tells the size of what it points to. Both are
/// in the name of a kernel that `build` adds to the source, for its PTX. If that does not build, they stay unknown.
inline void measure_types(std::vector<kernel_signature>& kernels, const auto& build) {
  std::string probes = R"(

template <class T, unsigned long long Size> struct weft_of {};
template <class T, class = void> struct weft_size { static constexpr unsigned long long value = 0; };
template <class T> struct weft_size<T*, decltype(void(sizeof(T)))> { static constexpr unsigned long long value = sizeof(T); };
template <class Function> struct weft_list;
template <class... T> struct weft_list<void(T...)> { using type = void (*)(weft_of<T, weft_size<T>::value>...); };
)";
  const auto is_unknown = [](const source_parameter& each) {
    return each.type.empty() || (each.size == 0 && each.type != "void");
  };
  bool is_needed = false;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (std::none_of(kernels[i].parameters.begin(), kernels[i].parameters.end(), is_unknown)) continue;
    const auto [name, list] = demangled(kernels[i].entry);
    probes += concat("__global__ void weft_probe_", i, "(weft_list<",
                     name.empty() ? "decltype(" + kernels[i].entry : "void(" + list, ")>::type) {}\n");
    is_needed = true;
  }
  if (!is_needed) return;
  try {
    for (const kernel_signature& probe : signatures_in(build(probes))) {
      constexpr std::string_view lead = "void (*)(", wrapper = "weft_of<";
      const std::string list = demangled(probe.entry).second;
      const std::size_t index = number_at(probe.name, 0);
      if (!probe.name.starts_with("weft_probe_") || index >= kernels.size() || !list.starts_with(lead)) continue;
      std::vector<source_parameter>& parameters = kernels[index].parameters;
      const auto answers = items_of(std::string_view(list).substr(lead.size(), list.size() - lead.size() - 1));
      for (std::size_t i = 0; i < answers.size() && answers.size() == parameters.size(); ++i) {
        const std::size_t comma = answers[i].rfind(',');
        take_type(parameters[i], answers[i].substr(wrapper.size(), comma - wrapper.size()),
                  number_at(answers[i], comma));
      }
    }
  } catch (const error&) {  // NOLINT(bugprone-empty-catch)
  }
}

/// Kernels that share a name get their parameters after it.
inline void tell_overloads_apart(std::vector<kernel_signature>& kernels) {
  const std::vector<kernel_signature> before = kernels;
  for (kernel_signature& each : kernels) {
    const auto is_namesake = [&](const kernel_signature& other) { return other.name == each.name; };
    if (each.name != each.entry && std::count_if(before.begin(), before.end(), is_namesake) > 1)
      each.name += concat("(", demangled(each.entry).second, ")");
  }
}
}  // namespace weft::detail::cuda
