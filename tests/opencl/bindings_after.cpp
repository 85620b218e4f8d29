// A program that includes the OpenCL bindings after weft, without exceptions, gets what it asks for.
#include <doctest/doctest.h>
#include <weft/opencl/bindings.hpp>

#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

// Not the query of bindings_before.cpp: the linker would merge the two, which differ in their settings.
TEST_CASE("bindings included after weft's return their errors") {
  cl_uint count = 0;
  CHECK(cl::Event().getInfo(CL_EVENT_REFERENCE_COUNT, &count) == CL_INVALID_EVENT);
  CHECK_THROWS_AS(weft_cl::Event().getInfo(CL_EVENT_REFERENCE_COUNT, &count), weft_cl::Error);
}
