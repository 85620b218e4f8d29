# A test that this build cannot run. It stays in the list, and says why.
function(weft_skip_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "^skipped")
endfunction()

# Sets `weft_mpi_is_absent` to why no test can use MPI, or else `weft_mpi_flags` to the launcher's flags. Open MPI's
# keep the ranks on this machine, and let them outnumber its cores. Another library's go in MPIEXEC_PREFLAGS.
set(weft_mpi_is_absent "")
if(NOT TARGET weft::mpi OR NOT MPIEXEC_EXECUTABLE)
  set(weft_mpi_is_absent "MPI or its launcher was not found")
  if(WEFT_REQUIRE_MPI)
    message(FATAL_ERROR "WEFT_REQUIRE_MPI is set, but ${weft_mpi_is_absent}.")
  endif()
else()
  separate_arguments(weft_mpi_flags NATIVE_COMMAND "${MPIEXEC_PREFLAGS}")
  execute_process(COMMAND "${MPIEXEC_EXECUTABLE}" --version OUTPUT_VARIABLE launcher ERROR_QUIET)
  if(launcher MATCHES "Open MPI|OpenRTE")
    list(APPEND weft_mpi_flags --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader
      --mca oob_tcp_if_include lo)
  endif()
endif()

# A test that needs Vulkan runs under the validation layers, and fails if they print anything.
find_file(WEFT_VULKAN_LAYERS vulkan/explicit_layer.d/VkLayer_khronos_validation.json
  HINTS "$ENV{VULKAN_SDK}" PATHS ${CMAKE_SYSTEM_PREFIX_PATH} PATH_SUFFIXES share)
if(WEFT_REQUIRE_VULKAN AND NOT WEFT_VULKAN_LAYERS)
  message(FATAL_ERROR "WEFT_REQUIRE_VULKAN is set, but the validation layers were not found.")
endif()
set(weft_validation_message "Validation (Error|Warning|Performance)")

# weft_add_test(name [DEVICE device] [NEEDS backend] [RANKS count] [MAY_SKIP] [ENVIRONMENT name=value...]
#               COMMAND command...)
#
# The device is cpu (the default), opencl, vulkan, cuda or cuda_stand_in; the test needs its back end, or the one named.
# Exit status 77 is a skip only where something may really be absent: a GPU, an OpenCL or Vulkan device unless
# WEFT_REQUIRE_OPENCL or WEFT_REQUIRE_VULKAN is set, or whatever a MAY_SKIP test looks for. With RANKS, MPI starts the
# command, whose first word is a target.
function(weft_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test MAY_SKIP "DEVICE;NEEDS;RANKS" "COMMAND;ENVIRONMENT")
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
  elseif(test_NEEDS STREQUAL "vulkan" AND NOT TARGET weft::vulkan)
    weft_skip_test(${name} "the Vulkan headers, volk, glslang or the Vulkan Memory Allocator was not found")
    return()
  elseif(test_RANKS AND weft_mpi_is_absent)
    weft_skip_test(${name} "${weft_mpi_is_absent}")
    return()
  endif()

  if(test_RANKS)
    list(POP_FRONT test_COMMAND program)
    add_test(NAME ${name} COMMAND "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${test_RANKS} ${weft_mpi_flags}
      $<TARGET_FILE:${program}> ${test_COMMAND})
    # A hang is a failure. Launchers that start at once would share, and could remove, one temporary folder.
    set_tests_properties(${name} PROPERTIES TIMEOUT 600 RESOURCE_LOCK mpi)
  else()
    add_test(NAME ${name} COMMAND ${test_COMMAND})
  endif()
  set(caches "${PROJECT_BINARY_DIR}/tests/caches")
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    WEFT_DEVICE=${device} "WEFT_CACHE_DIR=${caches}/weft" "POCL_CACHE_DIR=${caches}/pocl" ${test_ENVIRONMENT})
  # PoCL has built each kernel for groups of any size by the time that weft caches it, and would build it again.
  if(NOT test_ENVIRONMENT MATCHES "POCL_WORK_GROUP_SPECIALIZATION")
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
  endif()
  # doctest succeeds when a filter leaves nothing to run.
  set_property(TEST ${name} PROPERTY FAIL_REGULAR_EXPRESSION "test cases: +0 [|]")
  if(test_DEVICE STREQUAL "cuda_stand_in")
    set_property(TEST ${name} PROPERTY ENVIRONMENT_MODIFICATION "LD_LIBRARY_PATH=path_list_prepend:${WEFT_STAND_IN_DIR}")
  endif()
  if(test_NEEDS STREQUAL "vulkan" AND WEFT_VULKAN_LAYERS)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
      "VK_LAYER_SETTINGS_PATH=${PROJECT_SOURCE_DIR}/tests/vulkan")
    set_property(TEST ${name} APPEND PROPERTY FAIL_REGULAR_EXPRESSION "${weft_validation_message}")
  endif()
  string(TOUPPER ${test_NEEDS} needed)
  if(test_MAY_SKIP OR test_DEVICE STREQUAL "cuda" OR (needed MATCHES "OPENCL|VULKAN" AND NOT WEFT_REQUIRE_${needed}))
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
  endif()
endfunction()
