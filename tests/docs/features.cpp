// usage: features [--write] PAGE
// Checks the manual's table of features against the capabilities of the devices that are present, or rewrites it.
#include <weft/weft.hpp>

#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>

namespace {
using weft::detail::concat;

struct column {
  std::string backend;
  std::string read_from;
  std::string mark;             ///< in the identity of that device, and of no other
  bool has_own_limits = false;  ///< they follow the host's caches, or are made up
};

const column columns[] = {{"cpu", "any host", ""},
                          {"opencl", "PoCL 3.1", "PoCL 3.1", true},
                          {"cuda", "a stand-in for the driver", "Stand-in", true},
                          {"vulkan", "lavapipe 22.3", "llvmpipe Mesa 22.3."}};

using row = std::pair<std::string, std::string>;

std::vector<row> rows_of(const column& about, const weft::device_capabilities& all) {
  // This stops compiling when there is a new capability.
  const auto& [doubles, division, subnormals, atomics, clock, group, shared, visible, rings, loop] = all;
  const auto answer = [](bool has) { return has ? "yes" : "no"; };
  const auto limit = [&](const std::string& text) { return about.has_own_limits ? "the device's" : text; };
  return {{"read from", about.read_from},
          {"`double_precision`", answer(doubles)},
          {"`exact_division`", answer(division)},
          {"`subnormals`", answer(subnormals)},
          {"`wide_atomics`", answer(atomics)},
          {"`clock`", answer(clock)},
          {"`host_visible_memory`", answer(visible)},
          {"`persistent_rings`", answer(rings)},
          {"`largest_group`", concat(group)},
          {"`shared_bytes`", limit(concat(shared / 1024, " KiB"))},
          {"`longest_loop`", loop == SIZE_MAX ? "no limit" : concat(loop)}};
}

std::optional<weft::device> device_of(const column& about) {
  for (const weft::device& each : weft::devices()) {
    const auto* const accelerator = weft::detail::device_access::accelerator_of(each);
    if (each.name().starts_with(about.backend) &&
        (accelerator == nullptr || accelerator->facts().identity.find(about.mark) != std::string::npos))
      return each;
  }
  return std::nullopt;
}

/// What the table has now, for a device that is absent.
std::string cell_of(const std::string& table, const std::string& name, std::size_t position) {
  const std::size_t start = table.find("| " + name + " |");
  if (start == std::string::npos) return "not read";
  std::istringstream line(table.substr(start + 1, table.find('\n', start) - start));
  std::string cell;
  for (std::size_t i = 0; i < position + 2; ++i) std::getline(line, cell, '|');
  return line && cell.size() > 2 ? cell.substr(1, cell.size() - 2) : "not read";
}

std::string updated(const std::string& table) {
  std::vector<std::string> lines{"| capability |", "|---|"};
  for (const row& each : rows_of({}, {})) lines.push_back("| " + each.first + " |");
  for (std::size_t position = 0; position < std::size(columns); ++position) {
    const column& about = columns[position];
    const std::optional<weft::device> device = device_of(about);
    std::cout << about.backend << ": " << (device ? device->description() : about.read_from + " is absent") << '\n';
    lines[0] += " " + about.backend + " |";
    lines[1] += "---|";
    std::size_t next = 2;
    for (const auto& [name, cell] : rows_of(about, device ? device->capabilities() : weft::device_capabilities{}))
      lines[next++] += " " + (device ? cell : cell_of(table, name, position)) + " |";
  }
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}
}  // namespace

int main(int count, char** arguments) try {
  const bool writes = count == 3 && std::string_view(arguments[1]) == "--write";
  if (count != (writes ? 3 : 2)) throw weft::error("usage: features [--write] PAGE");
  const std::string path = arguments[count - 1];
  std::ifstream file(path);
  std::string page(std::istreambuf_iterator<char>(file), {});
  const std::size_t start = page.find("| capability |"), end = page.find("\n\n", start);
  if (end == std::string::npos) throw weft::error(path + " has no table of capabilities with text after it");

  const std::string old = page.substr(start, end + 1 - start), now = updated(old);
  if (now == old) return 0;
  if (!writes) throw weft::error(path + " is out of date; build the target weft_update_features to get:\n" + now);
  if (!(std::ofstream(path) << page.replace(start, old.size(), now) << std::flush))
    throw weft::error("cannot write " + path);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
