#pragma once

#include <weft/core/capabilities.hpp>
#include <weft/core/cpu_settings.hpp>
#include <weft/core/settings.hpp>
#include <weft/runtime/automatic.hpp>
#include <weft/runtime/host_pool.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {
namespace detail {
/// The CPU, which is null, and then the devices of each back end that has joined.
inline std::vector<accelerator*> all_devices() {
  for (backend_slot& slot : backends) roster_of(slot);
  return automatic.members();
}

/// `given` are devices and sets. With one device in all, that is the result.
WEFT_COLD inline accelerator* set_of(std::span<accelerator* const> given) {
  if (given.empty()) fail("a set needs at least one device");
  for (const accelerator* const each : given)
    if (each == &automatic) fail("the automatic device cannot be a member of a set");
  const chooser* const model = joined_chooser;
  return model != nullptr ? model->set_of(given) : given[0];
}

/// The device of that name; null for the CPU. `origin` says where the name came from.
WEFT_COLD inline accelerator* find_device(std::string_view name, std::string_view origin) {
  if (name == "cpu" || name == "cpu:0") return nullptr;
  if (name == "auto") return &automatic;
  if (const std::size_t plus = name.find('+'); plus != std::string_view::npos) {
    accelerator* const both[] = {find_device(name.substr(0, plus), origin), find_device(name.substr(plus + 1), origin)};
    return set_of(both);
  }
  const std::size_t colon = name.find(':');
  const int index = colon == std::string_view::npos ? 0 : parse_count(name.substr(colon + 1));
  std::string problem = concat(origin, " \"", name, "\" names no device");
  for (backend_slot& slot : backends) {
    if (slot.name != name.substr(0, colon)) continue;
    const roster* const found = roster_of(slot);
    if (found == nullptr)
      problem +=
          concat(": include <weft/", slot.name,
                 ".hpp> in a source file, and if that is in a static library call weft::", slot.name, "::enable()");
    else if (index >= 0 && static_cast<std::size_t>(index) < found->devices.size())
      return found->devices[static_cast<std::size_t>(index)];
    else if (!found->reason.empty()) (problem += ": ") += found->reason;
  }
  problem += ". The devices are: cpu";
  for (const accelerator* each : all_devices())
    if (each != nullptr) (problem += ", ") += each->name();
  fail(problem);
}

/// Whether `text` has `part`, in either case of ASCII's letters.
inline bool mentions(std::string_view text, std::string_view part) {
  const auto lower = [](char each) { return each >= 'A' && each <= 'Z' ? each - 'A' + 'a' : each; };
  return part.empty() || std::search(text.begin(), text.end(), part.begin(), part.end(),
                                     [&](char a, char b) { return lower(a) == lower(b); }) != text.end();
}

struct device_access;
}  // namespace detail

/// Which devices are wanted. What is left out matches any; a name matches any that contains it, in either case.
struct device_filter {
  std::optional<device_kind> kind = {};
  std::string vendor = {};
  std::string platform = {};
};

/// A handle to somewhere that work can run: one device, a set of them, or the automatic choice.
class device {
 public:
  /// `"cpu"`, `"opencl"`, `"cuda:1"`, `"auto"`, the set `"cpu+cuda:0"` and so on. Throws if there is no such device,
  /// and lists those that there are.
  explicit device(std::string_view name) : accelerator_(detail::find_device(name, "the name")) {}

  /// The first of `devices(wanted)`. Throws if there is none, and lists those that there are.
  explicit device(const device_filter& wanted);

  /// `"cpu"`, `"auto"`, a back end and an index, such as `"opencl:0"`, or the names of a set's members, joined by `+`.
  [[nodiscard]] std::string name() const { return accelerator_ != nullptr ? accelerator_->name() : "cpu"; }

  /// What the device is, for people to read.
  [[nodiscard]] std::string description() const {
    return accelerator_ != nullptr ? accelerator_->facts().description : detail::cpu::description();
  }

  /// It is `other` for a set of several kinds, and for the automatic device.
  [[nodiscard]] device_kind kind() const {
    return accelerator_ != nullptr ? accelerator_->facts().kind : device_kind::cpu;
  }

  /// As the driver gives it. It is empty for `"cpu"`, and for a set whose members differ.
  [[nodiscard]] std::string vendor() const { return accelerator_ != nullptr ? accelerator_->facts().vendor : ""; }

  /// `"host"` for `"cpu"`, `"CUDA"`, `"Vulkan"`, or the name of an OpenCL platform. It is empty for a set whose members
  /// differ.
  [[nodiscard]] std::string platform() const {
    return accelerator_ != nullptr ? accelerator_->facts().platform : "host";
  }

  /// A set has what all its members have. The automatic device has all that the CPU has.
  [[nodiscard]] device_capabilities capabilities() const {
    return accelerator_ != nullptr ? accelerator_->facts().capabilities : device_capabilities{};
  }

  /// What its memory pool has done, and holds. The CPU's has the host's copy of every buffer. For a set or the
  /// automatic device these are sums over the devices in use, with the lowest of their limits.
  [[nodiscard]] memory_statistics statistics() const {
    memory_statistics all;
    each_pool([&](const detail::memory_pool& pool) {
      const memory_statistics own = pool.statistics();
      all = {all.allocations + own.allocations,   all.reuses + own.reuses,
             all.bytes_in_use + own.bytes_in_use, all.peak_bytes_in_use + own.peak_bytes_in_use,
             all.idle_bytes + own.idle_bytes,     std::min(all.limit, own.limit)};
    });
    return all;
  }

  /// Makes an allocation throw if the pool would then hold more than `bytes`. What is in use stays. A set gives this
  /// limit to each of its members, and the automatic device to each of `devices()`.
  void limit_memory(std::size_t bytes) const {
    if (accelerator_ == &detail::automatic) detail::all_devices();
    each_pool([=](detail::memory_pool& pool) { pool.set_limit(bytes); });
  }

  /// Gives the pool's idle memory back to the device, and unpins what transfers went through.
  void trim() const {
    each_pool([](detail::memory_pool& pool) { pool.trim(); });
    if (accelerator_ == nullptr) return;
    for (detail::accelerator* const each : accelerator_->members())
      if (each != nullptr) each->own_driver()->pinned.trim();
  }

  friend bool operator==(device, device) = default;

 private:
  void each_pool(std::invocable<detail::memory_pool&> auto visit) const {
    if (accelerator_ == nullptr) return visit(detail::host_pool());
    for (detail::accelerator* const each : accelerator_->members())
      visit(each != nullptr ? each->own_driver()->memory : detail::host_pool());
  }

  friend detail::device_access;
  explicit device(detail::accelerator* accelerator) : accelerator_(accelerator) {}

  detail::accelerator* accelerator_;
};

struct detail::device_access {
  static accelerator* accelerator_of(device handle) { return handle.accelerator_; }
  static device handle_to(accelerator* target) { return device(target); }
};

/// The CPU, then the devices of each back end that has joined the program; of those, the ones that are `wanted`.
inline std::vector<device> devices(const device_filter& wanted = {}) {
  std::vector<device> found;
  for (detail::accelerator* const target : detail::all_devices()) {
    const device each = detail::device_access::handle_to(target);
    if (wanted.kind.value_or(each.kind()) == each.kind() && detail::mentions(each.vendor(), wanted.vendor) &&
        detail::mentions(each.platform(), wanted.platform))
      found.push_back(each);
  }
  return found;
}

inline device::device(const device_filter& wanted) : accelerator_(nullptr) {
  if (const std::vector<device> found = devices(wanted); !found.empty()) {
    *this = found[0];
    return;
  }
  const auto traits = [](std::optional<device_kind> sort, const std::string& maker, const std::string& runtime) {
    constexpr const char* kinds[] = {"cpu", "gpu", "other"};
    return detail::concat("(kind ", sort ? kinds[static_cast<int>(*sort)] : "any", ", vendor \"", maker,
                          "\", platform \"", runtime, "\")");
  };
  std::string present;
  for (const device each : devices())
    present += detail::concat(present.empty() ? "" : ", ", each.name(), " ",
                              traits(each.kind(), each.vendor(), each.platform()));
  detail::fail("no device matches ", traits(wanted.kind, wanted.vendor, wanted.platform),
               ". The devices are: ", present);
}

/// A device that splits work among `members` by their speed, and gives what it cannot split to one of them. A member
/// that is a set stands for its own, and none counts twice, even through two back ends. Throws if there is none, or if
/// one is the automatic device.
inline device device_set(const std::vector<device>& members) {
  std::vector<detail::accelerator*> given;
  for (const device each : members) given.push_back(detail::device_access::accelerator_of(each));
  return detail::device_access::handle_to(detail::set_of(given));
}

/// Where work runs unless `on` says otherwise: what WEFT_DEVICE names, else `device("auto")`, which chooses for each
/// call. Throws if the variable names no device.
WEFT_SHARED inline device default_device() {
  static detail::accelerator* const chosen = [] {
    const std::string name = detail::environment("WEFT_DEVICE");
    return name.empty() ? &detail::automatic : detail::find_device(name, "WEFT_DEVICE");
  }();
  return detail::device_access::handle_to(chosen);
}
}  // namespace weft
