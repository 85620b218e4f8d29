#include <doctest/doctest.h>
#include <weft/program/saved.hpp>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "support/programs.hpp"
#include "support/spy.hpp"

namespace {
using weft::detail::saved_program;

/// These files are never made again: they stand for what users have saved.
std::string version_1(weft::dialect language) {
  const std::string name = language == weft::dialect::cuda ? "version_1_cuda.weft" : "version_1_opencl.weft";
  std::ostringstream bytes;
  bytes << std::ifstream(std::filesystem::path(__FILE__).parent_path() / "saved" / name, std::ios::binary).rdbuf();
  REQUIRE(!bytes.str().empty());
  return bytes.str();
}

bool offsets(const weft::program& program) {
  std::vector<float> values{1, 2};
  program.kernel("offset")(weft::grid(2), values, 0.5F);
  return values == std::vector{1.5F, 2.5F};
}
}  // namespace

TEST_CASE("version 1 of a saved program is written as it always was") {
  for (const weft::dialect language : {weft::dialect::cuda, weft::dialect::opencl}) {
    const saved_program read = saved_program::from(version_1(language));
    CHECK(read.language == language);
    CHECK(tests::says(read.source, "void offset("));
    CHECK(read.bytes() == version_1(language));
  }
}

TEST_CASE("a saved program that is cut off, damaged or newer is refused") {
  const std::string whole = version_1(weft::dialect::opencl);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    INFO("at ", at);
    CHECK_REFUSED(saved_program::from(whole.substr(0, at)), "damaged or cut off");
    std::string altered = whole;
    altered[at] ^= 1;
    CHECK_REFUSED(saved_program::from(altered), "saved program");
  }
  CHECK_REFUSED(saved_program::from(whole + "\n"), "damaged");
  CHECK_REFUSED(saved_program::from("kernel void f() {}"), "not a saved program");
  CHECK_REFUSED(saved_program::from("weft program 2\nwhatever that has"), "version 2", "up to version 1");
  for (const char* const fields :
       {"\n6\nopencl\n18446744073709551615\n\n", "\n5\nmetal\n0\n\n0\n\n0\n\n", "\n-1\n\n", ""})
    CHECK_REFUSED(saved_program::from("weft program 1\n" + weft::detail::seal(fields)), "damaged");
}

TEST_CASE("a saved program loads from its binary where that fits, and else from its source" * tests::programs_only()) {
  const weft::device device = weft::default_device();
  const weft::dialect language = tests::language_of(device);
  const weft::program rebuilt = weft::program::load(device, version_1(language));
  CHECK(offsets(rebuilt));
  CHECK_REFUSED(weft::program::load(
                    device, version_1(language == weft::dialect::cuda ? weft::dialect::opencl : weft::dialect::cuda)),
                "is in", device.name());

  saved_program altered = saved_program::from(rebuilt.save());
  const std::string source = std::exchange(altered.source, "no source at all");
  const weft::program loaded = weft::program::load(device, altered.bytes());
  CHECK(offsets(loaded));
  CHECK(loaded.kernel("offset").signature() == "offset(float*, float)");
  CHECK_REFUSED(loaded.kernel("offset")(weft::grid(1), weft::buffer<int>(1).slice(0, 1), 1), "offset", "int32_t");

  altered.built_for += ", after an upgrade";
  CHECK_REFUSED(weft::program::load(device, altered.bytes()), "did not build");

  altered = saved_program::from(rebuilt.save());
  altered.build[altered.build.size() / 2] ^= 1;
  CHECK(offsets(weft::program::load(device, altered.bytes())));
  CHECK(altered.source == source);
}

TEST_CASE("a program comes from the disk cache, unless it includes a file" * tests::programs_only()) {
  const tests::watched_device watched;
  const std::string source = saved_program::from(version_1(tests::language_of(watched.device))).source;
  const auto compiles_when_built_again = [&](const std::string& text) {
    const weft::program first(watched.device, text);
    watched.driver->reset();
    CHECK(offsets(weft::program(watched.device, text)));
    return watched.driver->compiles.load();
  };
  CHECK(compiles_when_built_again(source) == 0);
  CHECK(compiles_when_built_again("#if 0\n#  include \"settings.h\"\n#endif\n" + source) == 1);
}
