// tests/cuda/names.cpp and tests/opencl/names.cpp put such names before the real compilers.
#include <doctest/doctest.h>
#include <weft/codegen/names.hpp>

#include <string>
#include <utility>

using weft::dialect;
using weft::detail::codegen::exported_name;
using weft::detail::codegen::identifier;

TEST_CASE("any text becomes an identifier") {
  const std::pair<const char*, const char*> cases[] = {{"blur_3x3", "blur_3x3"},
                                                       {"count_", "count_"},
                                                       {"", "unnamed"},
                                                       {"_", "unnamed"},
                                                       {"模糊", "unnamed"},
                                                       {" vector  add! ", "vector_add"},
                                                       {"a*/b\n#c", "a_b_c"},
                                                       {"größe", "gr_e"},
                                                       {"3d", "n3d"},
                                                       {"_9", "n9"},
                                                       {"__x__y", "x_y"},
                                                       {"while", "while_"},
                                                       {"_int", "int_"}};
  for (const auto& [text, name] : cases) CHECK(identifier(text) == name);
  CHECK(identifier(std::string("a\0b", 3)) == "a_b");
  CHECK(identifier(std::string(300, 'k')) == std::string(128, 'k'));
}

TEST_CASE("an ordinary name is exported as it is") {
  for (const std::string name : {"scale",
                                 "histogram",
                                 "fill",
                                 "exchange",
                                 "blur",
                                 "add",
                                 "add_f32",
                                 "norm2",
                                 "stream",
                                 "integrate",
                                 "channel_r",
                                 "get_value",
                                 "atomic_histogram",
                                 "convert_image",
                                 "cuda_blur",
                                 "halftone",
                                 "minimum",
                                 "weft",
                                 "SAXPY",
                                 "MY_KERNEL"}) {
    CHECK(exported_name(name, dialect::cuda) == name);
    CHECK(exported_name(name, dialect::opencl) == name);
  }
}

TEST_CASE("a name changes only for a target that has taken it, and only once") {
  struct spellings {
    const char *name, *cuda, *opencl;
  };
  const spellings cases[] = {{"kernel", "kernel", "kernel_"},
                             {"step", "step", "step_"},
                             {"sinf", "sinf_", "sinf"},
                             {"time", "time_", "time"},
                             {"new", "new_", "new"},
                             {"write", "write_", "write"},
                             {"main", "main_", "main_"},
                             {"float4", "float4_", "float4_"},
                             {"_min", "min_", "min_"},
                             {"dot!", "dot", "dot_"},
                             {"cudaFree", "user_cudaFree", "cudaFree"},
                             {"weft_shared", "user_weft_shared", "user_weft_shared"},
                             {"weft_", "user_weft_", "user_weft_"},
                             {"FLT_MAX", "user_FLT_MAX_", "user_FLT_MAX_"}};
  for (const auto& [name, cuda, opencl] : cases) {
    CHECK(exported_name(name, dialect::cuda) == cuda);
    CHECK(exported_name(cuda, dialect::cuda) == cuda);
    CHECK(exported_name(name, dialect::opencl) == opencl);
    CHECK(exported_name(opencl, dialect::opencl) == opencl);
  }
}
