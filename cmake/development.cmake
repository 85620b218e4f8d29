# What weft's own examples, tests and benchmarks share. None of it reaches a program that uses weft.
enable_testing()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# No -march: the instruction set is chosen at run time.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O2>)
endif()

set(weft_warnings -Wall -Wextra -Wconversion)
set(weft_example_kernels blur histogram mandelbrot matrix_multiply n_body vector_add)

# Gives a program every back end that was found, and defines WITH_OPENCL, WITH_CUDA and WITH_VULKAN to match.
add_library(weft_all_backends INTERFACE)
target_link_libraries(weft_all_backends INTERFACE weft::weft)
set(weft_backends "")
foreach(backend opencl cuda vulkan)
  if(TARGET weft::${backend})
    list(APPEND weft_backends ${backend})
    string(TOUPPER ${backend} name)
    target_link_libraries(weft_all_backends INTERFACE weft::${backend})
    target_compile_definitions(weft_all_backends INTERFACE WITH_${name})
  endif()
endforeach()
string(JOIN ", " found cpu ${weft_backends})
message(STATUS "weft's back ends: ${found}")

# Through a precompiled header, GCC 12 forgets the pragmas with which Highway silences its own AVX-512 intrinsics.
set(weft_precompiled_options "$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")

# Gives the targets one precompiled <weft/weft.hpp>, since parsing it is half of a small program's time. They must have
# the flags of the current folder and then `options`. The header is made by the first call with that `name`.
function(weft_share_header name options)
  set(owner weft_header_for_${name})
  if(NOT TARGET ${owner})
    file(CONFIGURE OUTPUT ${owner}.cpp CONTENT "")
    add_library(${owner} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${owner}.cpp")
    target_compile_options(${owner} PRIVATE ${options})
    target_link_libraries(${owner} PRIVATE weft_all_backends)
    target_precompile_headers(${owner} PRIVATE <weft/weft.hpp>)
    set_target_properties(${owner} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE ${options} ${weft_precompiled_options})
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endforeach()
endfunction()
