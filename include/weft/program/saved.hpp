// A program as bytes. docs/native.md gives the format, which every later release must open.
#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/runtime/disk_cache.hpp>
#include <weft/runtime/signature.hpp>

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace weft::detail {
[[noreturn]] inline void damaged_program() { fail("a saved program is damaged or cut off"); }

template <class... Values>
std::string as_fields(const Values&... values) {
  const auto field = [](const std::string& bytes) { return concat(bytes.size(), "\n", bytes, "\n"); };
  return (field(concat(values)) + ...);
}

/// Throws for whatever `as_fields` did not write.
class field_reader {
 public:
  explicit field_reader(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  /// Digits, and the end of their line.
  std::uint64_t line_of_number() {
    const std::size_t end = rest_.find('\n');
    if (end == std::string_view::npos) damaged_program();
    return parsed(take(end));
  }

  std::string text() { return std::string(take(line_of_number())); }

  std::uint64_t number(std::uint64_t most) {
    const std::uint64_t found = parsed(take(line_of_number()));
    if (found > most) damaged_program();
    return found;
  }

 private:
  std::string_view take(std::size_t size) {
    if (size >= rest_.size() || rest_[size] != '\n') damaged_program();
    return std::exchange(rest_, rest_.substr(size + 1)).substr(0, size);
  }

  static std::uint64_t parsed(std::string_view digits) {
    std::uint64_t number = 0;
    const auto [end, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    if (problem != std::errc{} || end != digits.data() + digits.size()) damaged_program();
    return number;
  }

  std::string_view rest_;
};

/// A part of what a build is good for. Raise it with any change to `encoded`, or to what the drivers find.
inline constexpr unsigned build_layout = 1;

inline std::string encoded(const compiled_source& build) {
  std::string bytes = as_fields(build.binary, build.kernels.size());
  for (const kernel_signature& kernel : build.kernels) {
    bytes += as_fields(kernel.name, kernel.entry, kernel.group[0], kernel.group[1], kernel.group[2],
                       kernel.parameters.size());
    for (const source_parameter& each : kernel.parameters)
      bytes += as_fields(unsigned{each.what}, each.type, each.size,
                         each.number ? static_cast<unsigned>(*each.number) + 1 : 0, each.is_const ? 1 : 0);
  }
  return bytes;
}

inline compiled_source decoded(std::string_view bytes) {
  field_reader fields(bytes);
  compiled_source build{{}, fields.text()};
  for (std::size_t kernels = fields.number(SIZE_MAX); kernels != 0; --kernels) {
    kernel_signature& kernel = build.kernels.emplace_back(kernel_signature{fields.text(), fields.text()});
    for (unsigned& size : kernel.group) size = static_cast<unsigned>(fields.number(INT32_MAX));
    for (std::size_t parameters = fields.number(SIZE_MAX); parameters != 0; --parameters) {
      source_parameter& each = kernel.parameters.emplace_back();
      each.what = static_cast<source_parameter::kind>(fields.number(source_parameter::other));
      each.type = fields.text();
      each.size = fields.number(SIZE_MAX);
      if (const std::uint64_t number = fields.number(static_cast<unsigned>(scalar::f64) + 1); number != 0)
        each.number = static_cast<scalar>(number - 1);
      each.is_const = fields.number(1) != 0;
    }
  }
  return build;
}

struct saved_program {
  static constexpr std::string_view heading = "weft program ";
  static constexpr unsigned version = 1;

  dialect language;
  std::string source;
  std::string built_for;  ///< all that `build` depends on, besides the source
  std::string build;

  [[nodiscard]] std::string bytes() const {
    const char* const name = language == dialect::cuda ? "cuda" : "opencl";
    return concat(heading, version, "\n", seal("\n" + as_fields(name, source, built_for, build)));
  }

  static saved_program from(std::string_view bytes) {
    if (heading.starts_with(bytes)) damaged_program();
    if (!bytes.starts_with(heading)) fail("these bytes are not a saved program");
    field_reader start(bytes.substr(heading.size()));
    const std::uint64_t found = start.line_of_number();
    if (found > version)
      fail("a saved program has version ", found, ", and this release of weft reads up to version ", version);
    const auto contents = unseal(start.rest());
    if (found == 0 || !contents || !contents->starts_with('\n')) damaged_program();
    field_reader fields(contents->substr(1));
    const std::string name = fields.text();
    saved_program read{name == "cuda" ? dialect::cuda : dialect::opencl, fields.text(), fields.text(), fields.text()};
    if ((name != "cuda" && name != "opencl") || !fields.rest().empty()) damaged_program();
    return read;
  }
};
}  // namespace weft::detail
