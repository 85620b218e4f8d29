#pragma once

#include <weft/core/error.hpp>
#include <weft/runtime/timeline.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>

namespace weft {
namespace detail {
/// As a string of JSON, which Graphviz reads too.
inline std::string quoted(std::string_view text) {
  std::string all = "\"";
  for (const char each : text) {
    if (each == '"' || each == '\\') all += '\\';
    all += each == '\n' ? "\\n" : static_cast<unsigned char>(each) < ' ' ? " " : std::string(1, each);
  }
  return all + '"';
}
}  // namespace detail

/// Records all the work that the process does while it lives, for Perfetto or Chrome's trace viewer.
class trace {
 public:
  /// The work that has ended so far, in the Trace Event Format.
  [[nodiscard]] std::string json() const {
    const auto microseconds = [](std::uint64_t nanoseconds) {
      return detail::concat(nanoseconds / 1000, ".", detail::concat(1000 + nanoseconds % 1000).substr(1));
    };
    std::string text = R"({"displayTimeUnit":"ns","traceEvents":[)"
                       "\n"
                       R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"weft"}})";
    for (const detail::interval& each : recorded_.intervals())
      text += detail::concat(
          ",\n", R"({"ph":"X","pid":1,"tid":)", each.thread, R"(,"name":)", detail::quoted(each.name), R"(,"cat":)",
          detail::quoted(each.device), R"(,"ts":)", microseconds(each.start - recorded_.origin), R"(,"dur":)",
          microseconds(each.end - each.start), R"(,"args":{"failed":)", each.failed ? "true" : "false",
          each.device_nanoseconds != 0 ? detail::concat(R"(,"device_ns":)", each.device_nanoseconds) : "", "}}");
    return text + "\n]}\n";
  }

  /// Writes that to a file. Throws if it cannot.
  void write(const std::string& path) const {
    const std::string text = json();
    std::FILE* const file = std::fopen(path.c_str(), "wb");
    const bool is_written = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size();
    if (file == nullptr || std::fclose(file) != 0 || !is_written)
      detail::fail("could not write a trace to ", path, ": ", std::strerror(errno));
  }

 private:
  detail::timeline recorded_;
};
}  // namespace weft
