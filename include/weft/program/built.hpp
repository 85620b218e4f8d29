// Hand-written source on any driver: from what was saved, from the disk cache, or from the compiler.
#pragma once

#include <weft/program/launch.hpp>
#include <weft/program/saved.hpp>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail {
class WEFT_SHARED built_program final : public any_program, public std::enable_shared_from_this<built_program> {
 public:
  static program_share make(device target, std::string_view text, bool is_saved) {
    const dialect language = driver_of(target, "a program").facts().language;
    saved_program given = is_saved ? saved_program::from(text) : saved_program{language, std::string(text), {}, {}};
    if (given.language != language)
      fail("a saved program is in ", name_of_language(given.language), ", which ", target.name(), " does not take");
    return std::make_shared<built_program>(target, std::move(given));
  }

  /// The source gets the platform's own rules, which contract a multiply and an add.
  built_program(device target, saved_program given)
      : target_(target), device_(driver_of(target, "a program")), source_{std::move(given.source), {}, true} {
    if (source_.text.find('\0') != std::string::npos)
      fail("the source of a program has a null byte; give what was saved to weft::program::load");
    const ieee_mode mode;
    if (given.built_for == built_for() && loads(given.build)) return;
    const disk_cache disk = includes_files() ? disk_cache({}, 0) : default_disk_cache();
    const std::string key = concat(built_for(), "\n", source_.text);
    if (const auto found = disk.find(key); found && loads(*found)) return;
    compiled_source build = device_.compile_all(source_);
    if (build.kernels.empty()) fail("the source of a program has no kernel");
    std::sort(build.kernels.begin(), build.kernels.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
    load(std::move(build));
    disk.store(key, encoded(build_));
  }

  [[nodiscard]] std::span<const kernel_signature> kernels() const override { return build_.kernels; }
  [[nodiscard]] std::string signature(std::size_t kernel) const override {
    return signature_of(build_.kernels[kernel]);
  }

  [[nodiscard]] plan<void> bind(std::size_t kernel, const grid& threads,
                                std::span<const source_argument> given) const override {
    return source_launch::bind({shared_from_this(), target_, build_.kernels[kernel], *loaded_[kernel], source_.text},
                               threads, given);
  }

  [[nodiscard]] std::string save() const override {
    return saved_program{device_.facts().language, source_.text, built_for(), encoded(build_)}.bytes();
  }

 private:
  [[nodiscard]] std::string built_for() const {
    return concat("layout ", build_layout, "\n", device_.facts().identity, "\n", device_.options(source_));
  }

  /// The cache would not notice a change to one.
  [[nodiscard]] bool includes_files() const {
    const std::string& text = source_.text;
    for (std::size_t at = 0; (at = text.find('#', at)) != std::string::npos;) {
      at = std::min(text.find_first_not_of(" \t", at + 1), text.size());
      if (std::string_view(text).substr(at).starts_with("include")) return true;
    }
    return false;
  }

  void load(compiled_source build) {
    loaded_ = device_.load_all(source_, build);
    build_ = std::move(build);
  }

  /// A build that the driver refuses is only a miss.
  bool loads(std::string_view build) {
    try {
      return load(decoded(build)), true;
    } catch (const error&) {
      return false;
    }
  }

  device target_;
  driver& device_;
  kernel_source source_;
  compiled_source build_;
  std::vector<std::unique_ptr<loaded_kernel>> loaded_;
};
}  // namespace weft::detail
