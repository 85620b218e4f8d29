#include <weft/weft.hpp>

#include <cmath>
#include <tuple>

#include "../support/harness.hpp"
#include "../support/lowered.hpp"

using namespace tests;
using floats = std::vector<float>;

namespace {
/// The square of each has bits that a float drops, and which are all that a fused `x * x - square` keeps.
floats roots() {
  floats all;
  for (int k = 1; k < 200; k += 2) all.push_back(1 + float(k) * 0x1p-13F);
  return all;
}

floats squares() {
  floats all = roots();
  for (float& each : all) each *= each;
  return all;
}

/// All but the last are precise.
constexpr auto samples(auto x, auto square) {
  const auto looped = weft::fold(0, 2, std::tuple{0.0F, 0.0F},
                                 [=](auto state, auto) { return std::tuple{std::get<1>(state), x * -x + square}; });
  return std::tuple{
      weft::precise(square - x * x),          weft::precise(x * x) - square,
      weft::precise(std::get<0>(looped)),     weft::precise(weft::exp(x * 30.0F) + weft::sin(x * 1000.0F)),
      weft::precise(weft::rsqrt(x) / square), (x + x) * x - (square + square)};
}

constexpr auto sampling = weft::kernel<"sampling">(
    [](weft::thread t, weft::in<float> x, weft::in<float> square, weft::out<float, 2> results) {
      const auto i = t.global_id.x;
      std::apply([&, column = 0](const auto&... each) mutable { ((results(i, column++) = each), ...); },
                 samples(x[i], square[i]));
    });

using sample = std::tuple<float, float, float, float, float, float>;

void check_samples(const std::vector<sample>& got) {
  const floats x = roots(), square = squares();
  const std::vector<column> exact = stored_by(table_of<float, float>([](auto a, auto b) { return samples(a, b); }),
                                              {column_of(x), column_of(square)}, weft::device("cpu"));
  // The baseline of x86 has no fused instruction, nor has lavapipe. On a driver, what is left to fuse is spelled out.
  const bool fuses = is_run_on("cpu") ? !WEFT_X86 || weft::detail::cpu::settings().level > 0
                                      : !says(weft::default_device().description(), "llvmpipe");
  REQUIRE(got.size() == x.size());
  for (std::size_t row = 0; row < x.size(); ++row) {
    const auto [whole, product, looped, functions, quotient, unprotected] = got[row];
    CHECK(std::tuple{whole, product, looped} == std::tuple{0.0F, 0.0F, 0.0F});
    CHECK(to_bits(functions) == exact[3].values[row]);
    CHECK(to_bits(quotient) == exact[4].values[row]);
    CHECK((unprotected != 0) == fuses);
  }
}
}  // namespace

TEST_CASE("precise keeps its bits under fast_math in a pipeline, while the rest still fuses") {
  const auto rows = weft::from(roots(), squares())
                        .select([](auto x, auto square) { return samples(x, square); })
                        .with(weft::fast_math);
  on_each_level([&] { check_samples(rows.to_vector()); });
}

TEST_CASE("round does not fuse with a product under fast_math") {
  const floats a{2897.25F, -2897.25F}, b{2897, 2897};
  const auto rows = weft::from(a, b).select([](auto x, auto y) { return weft::round(x * y); }).with(weft::fast_math);
  on_each_level([&] { CHECK(rows.to_vector() == floats{8'393'333, -8'393'333}); });
}

TEST_CASE("precise keeps its bits under fast_math in a kernel, while the rest still fuses") {
  const floats x = roots(), square = squares();
  on_each_level([&] {
    floats results(x.size() * 6);
    sampling.with(weft::fast_math)(weft::grid(x.size()), x, square, weft::matrix(results, x.size(), 6));
    std::vector<sample> rows;
    for (const float* at = results.data(); rows.size() < x.size(); at += 6)
      rows.emplace_back(at[0], at[1], at[2], at[3], at[4], at[5]);
    check_samples(rows);
  });
}

TEST_CASE("source with a precise part forbids contraction, and keeps the platform's functions for the rest" *
          cpu_only()) {
  namespace detail = weft::detail;
  const auto source = [](auto selector, weft::dialect language) {
    const ir::table code = ir::guard(table_of<float>(selector), true);
    return detail::codegen::source(
        detail::patterns::kernels_for(code, "trial", ir::precision::fast, detail::patterns::machine::of(language)),
        language);
  };
  const auto mixed = [](auto x) { return weft::precise(weft::log(x)) + weft::exp(x); };
  const std::string cuda = source(mixed, weft::dialect::cuda);
  CHECK(says(cuda, "--fmad=false"));
  CHECK((says(cuda, "weft_log_float(") && says(cuda, "__expf(") && !says(cuda, "weft_exp_float(")));
  CHECK(says(source(mixed, weft::dialect::opencl), "FP_CONTRACT OFF"));
  CHECK(says(source([](auto x) { return weft::precise(x / 3.0F) + x * x; }, weft::dialect::opencl), "FP_CONTRACT ON"));
}
