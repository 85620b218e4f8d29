# A test that this build cannot run. It stays in the list, and says why.
function(weft_skip_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped")
endfunction()

# weft_add_test(name [DEVICE device] [NEEDS backend] [MAY_SKIP] [ENVIRONMENT name=value...] COMMAND command...)
#
# The device is cpu (the default), opencl, cuda or cuda_stand_in; the test needs its back end, or the one named.
# Exit status 77 is a skip only where something may really be absent: a GPU, an OpenCL device unless
# WEFT_REQUIRE_OPENCL is set, or whatever a MAY_SKIP test looks for.
function(weft_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test MAY_SKIP "DEVICE;NEEDS" "COMMAND;ENVIRONMENT")
  if(NOT test_DEVICE)
    set(test_DEVICE cpu)
  endif()
  string(REPLACE _stand_in "" device ${test_DEVICE})
  if(NOT test_NEEDS)
    set(test_NEEDS ${device})
  endif()

  if(test_NEEDS STREQUAL "cuda" AND NOT TARGET weft::cuda)
    weft_skip_test(${name} "the CUDA toolkit, 12.8 or later, was not found")
    return()
  elseif(test_NEEDS STREQUAL "opencl" AND NOT TARGET weft::opencl)
    weft_skip_test(${name} "the OpenCL loader or its C++ bindings were not found")
    return()
  endif()

  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set(caches "${PROJECT_BINARY_DIR}/tests/caches")
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    WEFT_DEVICE=${device} "WEFT_CACHE_DIR=${caches}/weft" "POCL_CACHE_DIR=${caches}/pocl" ${test_ENVIRONMENT})
  # doctest succeeds when a filter leaves nothing to run.
  set_property(TEST ${name} PROPERTY FAIL_REGULAR_EXPRESSION "test cases: +0 [|]")
  if(test_DEVICE STREQUAL "cuda_stand_in")
    set_property(TEST ${name} PROPERTY ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${WEFT_STAND_IN_DIR}")
  endif()
  if(test_MAY_SKIP OR test_DEVICE STREQUAL "cuda" OR (test_NEEDS STREQUAL "opencl" AND NOT WEFT_REQUIRE_OPENCL))
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
  endif()
endfunction()
