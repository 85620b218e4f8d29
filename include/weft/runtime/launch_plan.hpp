// What a kernel's plan holds and does.
#pragma once

#include <weft/codegen/source.hpp>
#include <weft/patterns/written.hpp>
#include <weft/runtime/binding.hpp>
#include <weft/runtime/launching.hpp>
#include <weft/runtime/plan.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {
struct bound_launch {
  launch work;
  placement place;
};

inline plan<void> plan_of(launch work, placement place) {
  return {{std::move(work), place}, [](const bound_launch& bound) {
            if (!has_parameters(bound.work)) return execute(bound.work, bound.place);
            launch now = bound.work;
            read_parameters(now);
            execute(now, bound.place);
          }};
}

/// The `kernel_program` of each kernel that `is_hand_written`.
struct hand_written_program : kernel_program {
  std::string_view text;
  dialect language;
};

/// Kernels and device functions as one translation unit, each under its own name if the dialect allows that.
inline std::string exported_source(std::span<const ir::written_kernel> all, dialect language) {
  std::vector<ir::kernel> kernels;
  for (const ir::written_kernel& each : all) {
    std::string name = codegen::exported_name(each.name, language);
    if (std::any_of(kernels.begin(), kernels.end(), [&](const ir::kernel& other) { return other.name == name; }))
      fail("two kernels or functions of one file would have the name ", name, "; export one under another name");
    kernels.push_back(patterns::fit(each, std::move(name), patterns::machine::of(language)));
  }
  return codegen::source(kernels, language);
}

inline std::string exported_source(const ir::written_kernel& kernel, dialect language) {
  return exported_source({&kernel, 1}, language);
}

inline std::string generate(const bound_launch& bound, dialect language) {
  if (!bound.work.what->is_hand_written) {
    std::vector<ir::written_kernel> all;
    rehearse(bound.work, [&](const launch& step) {
      const auto is_same = [&](const ir::written_kernel& each) { return each.name == step.what->source.name; };
      if (std::none_of(all.begin(), all.end(), is_same)) all.push_back(step.what->source);
    });
    return exported_source(all, language);
  }
  const auto& written = static_cast<const hand_written_program&>(*bound.work.what);
  if (written.language != language)
    fail("the kernel ", written.source.name, " was written by hand in ", name_of_language(written.language),
         ", and has no source in ", name_of_language(language));
  return std::string(written.text);
}

inline std::string threads_text(const launch& work) {
  return concat(" over ", to_text(work.grid), " threads",
                work.group[0] != 0 ? " in groups of " + to_text(work.group) : "");
}

/// Those of an algorithm, on the device that it would run on or, for a set, on a GPU.
inline std::string steps_text(const bound_launch& bound) {
  std::string text;
  const auto note = [&](const launch& step) {
    text += concat("it runs ", step.what->source.name, threads_text(step), "\n");
  };
  const placement place = decided(bound.work, bound.place, false);
  const accelerator* const target = place.target_accelerator();
  if (target == nullptr && bound.work.what->run != nullptr) return "it runs a loop of its own\n";
  if (place.is_open()) rehearse(bound.work, note);
  else bound.work.what->steps(bound.work, {target != nullptr ? &target->facts() : nullptr, false, note});
  return text;
}

inline std::string explanation(const bound_launch& bound) {
  const launch& work = bound.work;
  const ir::written_kernel& kernel = work.what->source;
  std::string text =
      concat(signature_of(kernel), work.what->steps != nullptr ? "" : threads_text(work), " on ",
             whereabouts(work, bound.place), kernel.mode == ir::precision::fast ? ", with fast_math" : "", "\n");
  for (std::size_t i = 0; i < work.arrays.size(); ++i) {
    if (!kernel.parameters[i].is_array()) continue;
    const ir::array_use& use = work.what->uses[i];
    text += concat("argument ", i + 1, ": ", work.arrays[i].bytes(), " bytes, ",
                   use.read && use.written ? "read and written"
                   : use.read              ? "read"
                   : use.written           ? "written"
                                           : "not touched",
                   "\n");
  }
  if (work.what->steps != nullptr) text += steps_text(bound);
  if (work.what->is_hand_written) text += "it was written by hand, so its indices are not checked\n";
  const std::size_t shared_bytes = work.what->shared_bytes + work.sized_shared_bytes;
  return shared_bytes == 0 ? text : concat(text, "each group has ", shared_bytes, " bytes of shared memory\n");
}
}  // namespace weft::detail
