option(WEFT_REQUIRE_OPENCL "Fail the tests that would be skipped for want of an OpenCL device" OFF)
option(WEFT_REQUIRE_VULKAN "Fail the tests that would be skipped for want of a Vulkan device or its validation layers" OFF)
option(WEFT_REQUIRE_MPI "Fail the tests that would be skipped for want of MPI" OFF)
set(WEFT_TEST_FILES "." CACHE STRING "A regular expression for the files under tests/ that go into weft_tests")
set(WEFT_TEST_OPTIMIZATION -O1 CACHE STRING "The optimization flag for the tests")

find_package(doctest REQUIRED)
find_package(range-v3 REQUIRED)
if(WEFT_REQUIRE_OPENCL AND NOT TARGET weft::opencl)
  message(FATAL_ERROR "WEFT_REQUIRE_OPENCL is set, but the OpenCL loader or CL/opencl.hpp was not found.")
endif()
if(WEFT_REQUIRE_VULKAN AND NOT TARGET weft::vulkan)
  message(FATAL_ERROR "WEFT_REQUIRE_VULKAN is set, but the Vulkan headers, volk, glslang or vk_mem_alloc.h was not found.")
endif()

# -O1 takes the least time to build and run together. A newer compiler's new warning need not stop the build:
# configure with --compile-no-warning-as-error.
add_compile_options(${WEFT_TEST_OPTIMIZATION} ${weft_warnings})
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)

if(TARGET weft::cuda)
  add_subdirectory(cuda)
endif()
include(add_test.cmake)
include(batches.cmake)

set(folders core ir expr cpu check patterns codegen runtime query kernel queue graph ring algorithm ${weft_backends})
list(TRANSFORM folders APPEND /*.cpp)
file(GLOB_RECURSE sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS ${folders})
list(FILTER sources EXCLUDE REGEX "^cuda/stand_in/")
list(FILTER sources INCLUDE REGEX "${WEFT_TEST_FILES}")

if(sources MATCHES "(^|;)(queue|graph)/|runtime/slice")
  list(APPEND sources support/jobs.cpp)
endif()
if(sources MATCHES "(^|;)ring/")
  list(APPEND sources support/actors.cpp)
endif()

set(vulkan_drivers vulkan/discover.cpp vulkan/driver.cpp vulkan/native.cpp vulkan/native_libraries.cpp)
set_property(SOURCE ${vulkan_drivers} PROPERTY COMPILE_OPTIONS -O0)
weft_batch(sources)

# main.cpp has the back ends, which are slow to optimise. It is last, so that the linker prefers the other files' copies
# of what they share.
add_executable(weft_tests ${sources} main.cpp)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(weft_tests PRIVATE .)
target_link_libraries(weft_tests PRIVATE weft_all_backends doctest::doctest range-v3::range-v3)
# Parsing the library is most of a small file's time. These files are about what is included before what.
target_precompile_headers(weft_tests PRIVATE <weft/weft.hpp>)
target_compile_options(weft_tests PRIVATE ${weft_precompiled_options})
set_property(SOURCE opencl/bindings_before.cpp opencl/bindings_after.cpp ${vulkan_drivers}
  PROPERTY SKIP_PRECOMPILE_HEADERS ON)
foreach(backend IN LISTS weft_backends)
  string(TOUPPER ${backend} name)
  target_compile_definitions(weft_tests PRIVATE WEFT_TEST_${name})
endforeach()
if(TARGET weft::cuda)
  add_dependencies(weft_tests weft_cuda_stand_in)
endif()

# A driver's own tests do not depend on WEFT_DEVICE, so they run only with that driver's device.
set(opencl_files "*tests/opencl/*")
set(cuda_files "*tests/cuda/*")
weft_add_test(suite/cpu DEVICE cpu COMMAND weft_tests -sfe=${opencl_files},${cuda_files})
weft_add_test(suite/opencl DEVICE opencl COMMAND weft_tests -sfe=${cuda_files})
# With PoCL's default, where it matters most: it builds a kernel again for each size of group.
weft_add_test(suite/opencl_groups DEVICE opencl ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=1
  COMMAND weft_tests -sf=*tests/kernel/shared*,*tests/patterns/random_kernels*,*tests/graph/graph*)
weft_add_test(suite/cuda_stand_in DEVICE cuda_stand_in COMMAND weft_tests -sfe=${opencl_files})
weft_add_test(suite/cuda DEVICE cuda COMMAND weft_tests -sfe=${opencl_files})
weft_add_test(suite/cuda_toolkit NEEDS cuda COMMAND weft_tests -sf=${cuda_files})
weft_add_test(suite/vulkan DEVICE vulkan COMMAND weft_tests -sfe=${opencl_files},${cuda_files})

# These succeed by their exit status, so they show that a message of the validation layers alone fails a test.
foreach(mistake barrier spirv-val)
  if(TARGET weft::vulkan AND WEFT_VULKAN_LAYERS)
    weft_add_test(vulkan_layers/${mistake} DEVICE vulkan COMMAND weft_tests --no-skip "-tc=Vulkan mistake*${mistake}*")
    set_tests_properties(vulkan_layers/${mistake} PROPERTIES
      WILL_FAIL ON FAIL_REGULAR_EXPRESSION "${weft_validation_message}")
  else()
    weft_skip_test(vulkan_layers/${mistake} "Vulkan or its validation layers were not found")
  endif()
endforeach()

# Few systems have a locale with a decimal comma installed, but with the GNU C library a program can bring its own.
set(locales "${CMAKE_CURRENT_BINARY_DIR}/locales")
set(comma_locale de_DE.UTF-8)
if(NOT EXISTS "${locales}/${comma_locale}/LC_NUMERIC" AND NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY "${locales}")
  execute_process(COMMAND localedef -i de_DE -f UTF-8 "${locales}/${comma_locale}" OUTPUT_QUIET ERROR_QUIET)
endif()
if(EXISTS "${locales}/${comma_locale}/LC_NUMERIC")
  set_property(TEST suite/cpu suite/opencl suite/cuda_stand_in suite/cuda suite/vulkan APPEND PROPERTY ENVIRONMENT
    "LOCPATH=${locales}" WEFT_TEST_LOCALE=${comma_locale})
endif()

# The longest tests start first, so that they overlap with the many short ones.
set_tests_properties(suite/cpu suite/opencl suite/cuda_stand_in suite/vulkan PROPERTIES COST 100)

# For programs that run for a moment. The docs' snippets state their results with assert.
function(weft_share_unoptimised_header)
  weft_share_header(unoptimised "-O0;-UNDEBUG" ${ARGN})
endfunction()

# These start compilers and other programs of the host.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(mistakes)
  add_subdirectory(programs)
  add_subdirectory(package)
  add_subdirectory(docs)
  add_subdirectory(export)
  add_subdirectory(interop)
  add_subdirectory(mpi)
endif()
