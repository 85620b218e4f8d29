#include <weft/codegen/source.hpp>
#include <weft/patterns/pipeline.hpp>

#include <clocale>
#include <locale>
#include <string>

#include "../support/trial.hpp"

using namespace tests;
namespace codegen = weft::detail::codegen;

namespace {
/// While it lives, C++ streams write 1234.5 as 1.234,5, and so does C if such a locale is installed or the build
/// has made one.
class decimal_comma {
 public:
  decimal_comma() {
    const std::string promised = weft::detail::environment("WEFT_TEST_LOCALE");
    if (std::setlocale(LC_ALL, promised.empty() ? "de_DE.UTF-8" : promised.c_str()) == nullptr && promised.empty())
      MESSAGE("skipped in part: no C locale with a decimal comma is installed");
    else CHECK(std::string(std::localeconv()->decimal_point) == ",");
    std::locale::global(std::locale(std::locale::classic(), new punctuation));
  }
  decimal_comma(const decimal_comma&) = delete;
  decimal_comma& operator=(const decimal_comma&) = delete;
  ~decimal_comma() {
    std::locale::global(streams_);
    static_cast<void>(std::setlocale(LC_ALL, c_name_.c_str()));
  }

 private:
  struct punctuation : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };

  std::string c_name_ = std::setlocale(LC_ALL, nullptr);
  std::locale streams_;
};

/// One output for each type, whose rows are its constants in turn: the edge values, and floats of random bits.
ir::table table_of_constants() {
  ir::recorder into;
  const ir::value turn = into.leaf(opcode::row, scalar::u32) & 127;
  dice source(1);
  for (const scalar type : all_scalars) {
    std::vector<bits> constants = edge_bits(type);
    while (is_float(type) && constants.size() < 128) constants.push_back(wrap(type, source.roll()));
    ir::value chosen = into.constant(stored_type(type), 0);
    for (std::size_t i = 0; i < constants.size(); ++i)
      chosen = select(turn == i, into.constant(chosen.type, constants[i]), chosen);
    into.emit(opcode::store, chosen.type, chosen, into.constant(true), {}, static_cast<bits>(type));
  }
  return ir::prune(into.code());
}
}  // namespace

TEST_CASE("constants reach a kernel with every bit, under a locale with a decimal comma" * drivers_only()) {
  const decimal_comma locale;
  check_table(table_of_constants(), weft::default_device());
}

TEST_CASE("constants are spelled for people, whatever the locale" * cpu_only()) {
  const decimal_comma locale;
  const auto in_opencl = []<class T>(T x) {
    return codegen::literal(scalar_of<T>, to_bits(x), codegen::opencl_language);
  };
  const auto in_cuda = []<class T>(T x) { return codegen::literal(scalar_of<T>, to_bits(x), codegen::cuda_language); };
  CHECK(in_opencl(1234.5F) == "1234.5f");
  CHECK(in_opencl(1.0F + 0x1p-23F) == "1.0000001f");
  CHECK(in_opencl(-0.0) == "(-0.0)");
  CHECK(in_opencl(1234567) == "1234567");
  CHECK(in_opencl(INT32_MIN) == "(-2147483647 - 1)");
  CHECK(in_opencl(INT64_MIN) == "(-9223372036854775807L - 1)");
  CHECK(in_cuda(INT64_MIN) == "(-9223372036854775807LL - 1)");
  CHECK(in_opencl(std::numeric_limits<float>::infinity()) == "as_float(0x7f800000u)");
  CHECK(in_cuda(std::numeric_limits<float>::denorm_min()) == "__uint_as_float(1u)");
}
