// A program that includes the OpenCL bindings before weft, with exceptions, keeps its settings.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

#include <doctest/doctest.h>
#include <weft/opencl/bindings.hpp>

static_assert(CL_HPP_TARGET_OPENCL_VERSION == 300);

TEST_CASE("bindings included before weft's keep their exceptions") {
  CHECK_THROWS_AS(cl::Buffer().getInfo<CL_MEM_SIZE>(), cl::Error);
  CHECK_THROWS_AS(weft_cl::Buffer().getInfo<CL_MEM_SIZE>(), weft_cl::Error);
}
