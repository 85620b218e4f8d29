#include <weft/weft.hpp>
#ifdef WEFT_TEST_CUDA
#include <weft/cuda/compiler.hpp>
#endif

#include <cstdlib>
#include <cstring>

#include "../support/spy.hpp"

using namespace tests;
namespace detail = weft::detail;

namespace {
/// Keeps the source that it is given, and runs nothing: really building every kernel of this program takes minutes.
class collector final : public detail::driver {
 public:
  detail::device_facts claimed;
  std::vector<detail::kernel_source> sources;

  [[nodiscard]] const detail::device_facts& facts() const override { return claimed; }
  std::unique_ptr<detail::allocation> allocate(std::size_t, detail::memory_kind) override {
    return std::make_unique<detail::allocation>();
  }
  void clear(detail::allocation&, std::size_t) override {}
  void start_copy(const detail::copy_end& to, const detail::copy_end&, std::size_t bytes, detail::lane) override {
    if (to.memory == nullptr) std::memset(const_cast<void*>(to.host), 0, bytes);
  }
  [[nodiscard]] std::string options(const detail::kernel_source&) const override { return {}; }
  std::string compile(const detail::kernel_source&) override { return "nothing"; }
  std::unique_ptr<detail::loaded_kernel> load(const detail::kernel_source& source, const std::string&) override {
    sources.push_back(source);
    return std::make_unique<detail::loaded_kernel>();
  }
  void launch(const detail::loaded_kernel&, const detail::launch_shape&,
              std::span<const detail::kernel_argument>) override {}
  void wait(detail::lane) override {}
};

/// Its binaries must stay out of the disk cache, so that is moved to where no folder can be made.
class collecting_device {
 public:
  collecting_device() { setenv(setting, "/dev/null/weft", 1); }
  collecting_device(const collecting_device&) = delete;
  collecting_device& operator=(const collecting_device&) = delete;
  ~collecting_device() { saved_.empty() ? unsetenv(setting) : setenv(setting, saved_.c_str(), 1); }

  collector* driver = new collector;
  weft::device device =
      device_over(std::unique_ptr<collector>(driver), detail::patterns::machine::of(weft::dialect::cuda));

  [[nodiscard]] bool has_built(std::string_view text) const {
    return std::ranges::any_of(driver->sources, [=](const auto& each) { return says(each.text, text); });
  }

 private:
  static constexpr const char* setting = "WEFT_CACHE_DIR";
  std::string saved_ = detail::environment(setting);
};

auto marked() {
  return weft::iota(5).select([](auto x) { return x + 987'654'321; });
}

constexpr auto marked_kernel =
    weft::kernel<"marked">([](weft::thread t, weft::out<int> to) { to[t.global_id.x] = 876'543'210; });
}  // namespace

TEST_CASE_FIXTURE(collecting_device, "precompile builds the kernels that a device can run, once" * cpu_only()) {
  driver->claimed.language = weft::dialect::cuda;
  driver->claimed.capabilities.double_precision = false;
  weft::precompile(device);
  CHECK(has_built("987654321"));
  CHECK(has_built("876543210"));
  CHECK(!has_built("double"));

  const std::size_t built = driver->sources.size();
  CHECK(marked().on(device).to_vector().size() == 5);
  std::vector<int> to(1);
  marked_kernel.on(device)(weft::grid(1), to);
  weft::precompile(device);
  CHECK(driver->sources.size() == built);
  CHECK_NOTHROW(weft::precompile(weft::device("cpu")));
}

#ifdef WEFT_TEST_CUDA
TEST_CASE("NVRTC builds a plan's source" * cpu_only()) {
  std::vector<float> output(5);
  const auto plan = weft::iota(5)
                        .where([](auto i) { return 7 / i > 1; })
                        .select([](auto i) { return weft::exp(weft::cast<float>(i)); })
                        .plan(weft::into(output));
  CHECK(detail::cuda::compile({plan.source(weft::dialect::cuda), "plan"}, {90, false}).starts_with("\177ELF"));
}

TEST_CASE_FIXTURE(collecting_device, "NVRTC builds every kernel of this program" * cpu_only() * large()) {
  driver->claimed.language = weft::dialect::cuda;
  weft::precompile(device);
  MESSAGE(driver->sources.size(), " kernels");
  REQUIRE(has_built("987654321"));
  for (const detail::kernel_source& each : driver->sources) CHECK_NOTHROW(detail::cuda::compile(each, {75, true}));
}
#endif
