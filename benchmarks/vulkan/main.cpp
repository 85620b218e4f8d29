// Times weft on Vulkan against hand-written shaders, and against its own CUDA back end. `--check` only checks answers.
#include <weft/vulkan.hpp>
#include <weft/weft.hpp>

#include <iostream>
#include <memory>
#include <numeric>
#include <string_view>

#include "harness/machine.hpp"
#include "runtime/race.hpp"
#include "vulkan/raw_dispatch.hpp"
#include "vulkan/shaders.hpp"

namespace bench {
namespace {
constexpr float factor = 3;

constexpr auto triad_kernel =
    weft::kernel<"triad">([](weft::thread t, weft::in<float> x, weft::in<float> y, weft::out<float> z,
                             weft::arg<float> by) { z[t.global_id.x] = x[t.global_id.x] + by * y[t.global_id.x]; });

/// Small whole numbers, whose sums are exact in any order.
struct arrays {
  arrays(const weft::device& where, std::size_t size) : device(where), x(size), y(size), z(size) {
    const auto first = x.write(), second = y.write();
    for (std::size_t i = 0; i < size; ++i) {
      first[i] = static_cast<float>(i % 5) - 2 + (i % 64 == 0 ? 1.0F : 0.0F);
      second[i] = static_cast<float>(i % 7);
      triad.push_back(first[i] + factor * second[i]);
      sum += first[i];
      sum_of_positive += first[i] > 0 ? factor * first[i] : 0;
    }
  }

  weft::device device;
  weft::buffer<float> x, y, z;
  std::vector<float> triad;
  double sum = 0, sum_of_positive = 0;
};

struct problem {
  const char* name;
  bool is_kernel;
  double (*by_weft)(arrays&);
  const char* term = nullptr;  ///< of a sum, in GLSL; with none it is the triad
  double arrays::* answer = nullptr;
  unsigned bytes = 3 * sizeof(float);  ///< for each row
};

const problem problems[] = {
    {"x + a * y, a pipeline", false,
     [](arrays& on) {
       weft::from(on.x, on.y).on(on.device).select([by = factor](auto x, auto y) { return x + by * y; }).into(on.z);
       return 0.0;
     }},
    {"x + a * y, an unchecked kernel", true,
     [](arrays& on) {
       triad_kernel.with(weft::unchecked).on(on.device)(weft::grid(on.x.size()), on.x, on.y, on.z, factor);
       return 0.0;
     }},
    {"x + a * y, a checked kernel", true,
     [](arrays& on) {
       triad_kernel.on(on.device)(weft::grid(on.x.size()), on.x, on.y, on.z, factor);
       return 0.0;
     }},
    {"sum", false, [](arrays& on) -> double { return weft::from(on.x).on(on.device).sum(); }, "v", &arrays::sum,
     sizeof(float)},
    {"filter, map and sum", false,
     [](arrays& on) -> double {
       const auto positive = weft::from(on.x).on(on.device).where([](auto x) { return x > 0.0F; });
       return positive.select([by = factor](auto x) { return x * by; }).sum();
     },
     "mix(vec4(0), v * factor, greaterThan(v, vec4(0)))", &arrays::sum_of_positive, sizeof(float)}};

/// Runs it once, into an output that holds no answer.
void check(const problem& work, arrays& on, const std::string& who, const std::function<double()>& run) {
  std::ranges::fill(on.z.write(), -100.0F);
  if (on.device.name().starts_with("vulkan")) (void)weft::vulkan::write(on.device, on.z);
  const double found = run();
  // weft gives a float.
  require(work.term != nullptr ? std::abs(found - on.*work.answer) <= 1e-7 * on.*work.answer
                               : std::ranges::equal(on.z.read(), on.triad),
          std::string(work.name) + " by " + who);
}

std::function<void()> by_weft(const problem& work, arrays& on) {
  auto run = [&] { return work.by_weft(on); };
  check(work, on, "weft on " + std::string(on.device.name()), run);
  return run;
}

std::function<void()> by_hand(const problem& work, arrays& on, const shader_form& form) {
  const auto groups = static_cast<unsigned>(on.x.size() / form.floats_in_group());
  const auto sums = std::make_shared<weft::buffer<float>>(weft::host_visible_buffer<float>(on.device, groups));
  const auto lend = [&](weft::buffer<float>& each) { return weft::vulkan::write(on.device, each); };
  const auto dispatch = std::make_shared<raw_dispatch>(
      on.device, work.term != nullptr ? sum_shader(form, work.term) : triad_shader(form),
      std::array{lend(on.x), lend(on.y), lend(work.term != nullptr ? *sums : on.z)}, factor, groups);
  auto run = [dispatch, sums, is_sum = work.term != nullptr] {
    (*dispatch)();
    if (!is_sum) return 0.0;
    const auto found = sums->read();
    return std::accumulate(found.begin(), found.end(), 0.0);
  };
  check(work, on, form.name(), run);
  return run;
}

std::string bandwidth(const problem& work, const arrays& on, double seconds) {
  return duration(seconds) + ", " + fixed(static_cast<double>(work.bytes * on.x.size()) / seconds / 1e9, 2, " GB/s");
}

const weft::detail::device_facts& facts_of(const weft::device& device) {
  return weft::detail::device_access::accelerator_of(device)->facts();
}

void against_shaders(scorecard& card, const problem& work, arrays& on, bool only_checks) {
  std::vector<shader_form> forms = all_forms(work.is_kernel);
  std::erase_if(forms, [&](const shader_form& each) {
    return each.group > on.device.capabilities().largest_group ||
           on.x.size() / each.floats_in_group() > facts_of(on.device).most_groups[0];
  });
  if (forms.empty()) throw std::runtime_error("no hand-written shader fits this device's limits");
  if (only_checks) forms = {forms.front(), forms.back()};
  std::vector<std::function<void()>> peers;
  for (const shader_form& each : forms) peers.push_back(by_hand(work, on, each));
  const std::function<void()> own = by_weft(work, on);
  if (only_checks) return;

  const std::vector<double> heats = race(peers, 3);
  const auto quickest = [&](const auto& is_wanted) {
    std::size_t best = 0;
    for (std::size_t i = 0; i < forms.size(); ++i)
      if (is_wanted(forms[i]) && (!is_wanted(forms[best]) || heats[i] < heats[best])) best = i;
    return best;
  };
  const std::size_t best = quickest([](const shader_form&) { return true; }),
                    plain = quickest([](const shader_form& each) { return !each.in_words; }),
                    alike = quickest([](const shader_form& each) { return each.by_address; });
  const std::vector<double> seconds = race({own, peers[best], peers[plain], peers[alike]}, 15);
  card.at_most(std::string(work.name) + ": time, to the quickest shader's", seconds[0] / seconds[1], 1.1, times);
  card.control("weft", bandwidth(work, on, seconds[0]));
  card.control("by hand: " + forms[best].name(), bandwidth(work, on, seconds[1]));
  if (plain != best) card.control("by hand: " + forms[plain].name(), bandwidth(work, on, seconds[2]));
  card.control("time, to that of the quickest shader with addresses", times(seconds[0] / seconds[3]));
}

/// The CUDA device that is the same GPU.
std::optional<weft::device> twin_of(const weft::device& vulkan) {
  for (const weft::device& each : weft::devices())
    if (each.name().starts_with("cuda") && facts_of(each).uuid == facts_of(vulkan).uuid) return each;
  return std::nullopt;
}

void against_cuda(scorecard& card, arrays& on, bool only_checks) {
  const std::optional<weft::device> twin = twin_of(on.device);
  if (!twin) return card.at_least("bandwidth, to CUDA's on the same GPU", unmeasured, 0.85, times);
  arrays on_cuda(*twin, on.x.size());
  for (const problem& work : problems) {
    const std::vector<double> seconds = race({by_weft(work, on), by_weft(work, on_cuda)}, only_checks ? 1 : 101);
    card.at_least(std::string(work.name) + ": bandwidth, to CUDA's", seconds[1] / seconds[0], 0.85, times);
    card.control("CUDA's", bandwidth(work, on, seconds[1]));
  }
}
}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  const bool only_checks = argc == 2 && std::string_view(argv[1]) == "--check";
  if (argc != (only_checks ? 2 : 1)) throw std::runtime_error("usage: weft_vulkan_benchmarks [--check]");
  const auto description = bench::describe("vulkan");
  std::cout << "vulkan: " << description.value_or("absent") << '\n';
  if (!description) return 77;

  const weft::device device("vulkan");
  // Every device can bind 128 MiB, and a GPU needs that much to leave its cache.
  const std::size_t size = std::size_t{1} << (only_checks ? 19 : device.kind() == weft::device_kind::gpu ? 25 : 22);
  bench::arrays on(device, size);
  bench::scorecard card(std::to_string(size) + " floats on the device. Medians of runs that take turns.");
  for (const bench::problem& work : bench::problems) bench::against_shaders(card, work, on, only_checks);
  bench::against_cuda(card, on, only_checks);
  if (!only_checks) card.print();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
