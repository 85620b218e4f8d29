// A device of a test's own, whose driver counts what it passes on to another.
#pragma once

#include <weft/runtime/executor.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "harness.hpp"

namespace tests {
/// A new driver for the default device, which is not the CPU.
inline std::unique_ptr<weft::detail::driver> another_driver() {
  const std::string name = weft::default_device().name();
  for (weft::detail::backend_slot& slot : weft::detail::backends)
    if (name.starts_with(slot.name))
      return std::move(slot.discover.load()().drivers.at(std::stoul(name.substr(slot.name.size() + 1))));
  throw std::logic_error("the CPU has no driver");
}

class spy final : public weft::detail::driver {
  using allocation = weft::detail::allocation;
  using kernel_source = weft::detail::kernel_source;
  using loaded_kernel = weft::detail::loaded_kernel;

 public:
  explicit spy(std::unique_ptr<driver> watched) : claimed(watched->facts()), watched_(std::move(watched)) {}

  weft::detail::device_facts claimed;
  std::size_t largest_allocation = SIZE_MAX;
  std::atomic<std::size_t> allocated = 0, uploaded = 0, downloaded = 0;  ///< in bytes
  std::atomic<std::size_t> compiles = 0, loads = 0, launches = 0, waits = 0;
  std::atomic<std::size_t> waits_to_fail = 0;

  void reset() { allocated = uploaded = downloaded = compiles = loads = launches = waits = 0; }

  [[nodiscard]] const weft::detail::device_facts& facts() const override { return claimed; }
  std::unique_ptr<allocation> allocate(std::size_t bytes, weft::detail::memory_kind kind) override {
    if (kind != weft::detail::memory_kind::pinned) allocated += bytes;
    // The refusal is the real driver's, of a size that no device has.
    return watched_->allocate(bytes <= largest_allocation ? bytes : std::size_t{1} << 50, kind);
  }
  std::unique_ptr<allocation> part_of(const allocation& whole, std::size_t offset, std::size_t bytes) override {
    return watched_->part_of(whole, offset, bytes);
  }
  void clear(allocation& target, std::size_t bytes) override { watched_->clear(target, bytes); }
  void start_copy(const weft::detail::copy_end& to, const weft::detail::copy_end& from, std::size_t bytes,
                  weft::detail::lane on) override {
    if (from.memory == nullptr) uploaded += bytes;
    if (to.memory == nullptr) downloaded += bytes;
    watched_->start_copy(to, from, bytes, on);
  }
  [[nodiscard]] std::string options(const kernel_source& source) const override { return watched_->options(source); }
  std::string compile(const kernel_source& source) override { return watched_->compile(source); }
  std::unique_ptr<loaded_kernel> load(const kernel_source& source, const std::string& binary) override {
    ++loads;
    return watched_->load(source, binary);
  }
  weft::detail::compiled_source compile_all(const kernel_source& source) override {
    ++compiles;
    return watched_->compile_all(source);
  }
  std::vector<std::unique_ptr<loaded_kernel>> load_all(const kernel_source& source,
                                                       const weft::detail::compiled_source& build) override {
    ++loads;
    return watched_->load_all(source, build);
  }
  void launch(const loaded_kernel& kernel, const weft::detail::launch_shape& shape,
              std::span<const weft::detail::kernel_argument> arguments) override {
    ++launches;
    watched_->launch(kernel, shape, arguments);
  }
  void replay(std::span<const weft::detail::command> commands,
              std::unique_ptr<weft::detail::recording_of_commands>& kept) override {
    launches += commands.size();
    watched_->replay(commands, kept);
  }
  std::unique_ptr<weft::detail::stopwatch> time(const weft::detail::callback<void()>& work) override {
    return watched_->time(work);
  }
  void wait(weft::detail::lane on) override {
    if (waits_to_fail != 0) --waits_to_fail, weft::detail::fail("a wait was made to fail");
    ++waits;
    watched_->wait(on);
  }

 private:
  std::unique_ptr<driver> watched_;
};

/// A device over `driver`. Like any other, it is never destroyed.
inline weft::device device_over(std::unique_ptr<weft::detail::driver> driver, weft::detail::patterns::machine target) {
  static auto* const kept = new std::vector<weft::detail::executor*>;
  kept->push_back(new weft::detail::executor("private:0", std::move(driver), target));
  return weft::detail::device_access::handle_to(kept->back());
}

/// The default device again, with nothing built or stored on it yet.
struct watched_device {
  spy* driver = new spy(another_driver());
  weft::device device = device_over(std::unique_ptr<spy>(driver), weft::detail::machine_of(driver->facts()));
};
}  // namespace tests
