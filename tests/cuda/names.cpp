#include <doctest/doctest.h>
#include <weft/cuda/compiler.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "../codegen/awkward_names.hpp"
#include "stand_in/image.hpp"

using weft::dialect;
using weft::detail::concat;

TEST_CASE("NVRTC and nvcc take kernels with awkward names") {
  const std::string source = tests::awkward_source(dialect::cuda);
  const std::string cubin = weft::detail::cuda::compile({source, "scale"}, {90, false});
  if (cubin.starts_with("stand-in")) {
    MESSAGE("skipped in part: the stand-in's binaries are not NVRTC's");
    return;
  }
  // A macro would have changed the name without an error.
  for (const std::string& name : tests::awkward_names(dialect::cuda))
    CHECK_MESSAGE(cubin.find(".text." + name + '\0') != std::string::npos, name);

  if (!std::filesystem::exists(WEFT_TEST_NVCC)) {
    MESSAGE("skipped in part: the toolkit has no nvcc");
    return;
  }
  const stand_in::scratch_folder folder;
  std::ofstream(folder / "names.cu") << source;
  const std::string command =
      concat("'" WEFT_TEST_NVCC "' -c '", folder / "names.cu", "' -o '", folder / "names.o", "'");
  CHECK(std::system(command.c_str()) == 0);  // NOLINT(cert-env33-c): the build's own compiler
}
