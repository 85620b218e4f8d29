find_package(benchmark 1.7 REQUIRED)
find_package(Boost REQUIRED)

# A target's options follow the build type's, so the levels here hold in every build type.
add_library(weft_benchmark_common INTERFACE)
target_include_directories(weft_benchmark_common INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(weft_benchmark_common INTERFACE NDEBUG)
target_compile_features(weft_benchmark_common INTERFACE cxx_std_20)
target_link_libraries(weft_benchmark_common INTERFACE Boost::headers benchmark::benchmark)

# Through this file, a program gets every back end that was found.
add_library(weft_benchmark_machine OBJECT harness/machine.cpp)
target_compile_options(weft_benchmark_machine PRIVATE -O2)
target_link_libraries(weft_benchmark_machine PUBLIC weft_benchmark_common weft::weft)
foreach(backend OPENCL CUDA)
  string(TOLOWER "weft::${backend}" target)
  if(TARGET ${target})
    target_link_libraries(weft_benchmark_machine PUBLIC ${target})
    set_property(SOURCE harness/machine.cpp APPEND PROPERTY COMPILE_DEFINITIONS WEFT_BENCHMARK_${backend})
  endif()
endforeach()

add_executable(weft_benchmarks
  main.cpp
  harness/allocations.cpp harness/kernel_problems.cpp harness/kernel_suite.cpp harness/problem.cpp
  harness/suite.cpp harness/tables.cpp harness/targets.cpp
  kernels/blur.cpp kernels/histogram.cpp kernels/mandelbrot.cpp kernels/matrix_multiply.cpp kernels/n_body.cpp
  kernels/vector_add.cpp
  pipelines/aggregates.cpp pipelines/black_scholes.cpp pipelines/filter_into.cpp pipelines/filter_map_sum.cpp
  pipelines/q6.cpp pipelines/small_sum.cpp pipelines/triad.cpp)
target_compile_options(weft_benchmarks PRIVATE -O2)
target_link_libraries(weft_benchmarks PRIVATE weft_benchmark_machine)

include(peers/peers.cmake)
list(JOIN peer_flags " " peer_flags_text)
list(JOIN absent_peers ", " absent_peers_text)
set_property(SOURCE main.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  WEFT_BENCHMARK_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  WEFT_BENCHMARK_PEER_FLAGS="${peer_flags_text}"
  WEFT_BENCHMARK_ABSENT_PEERS="${absent_peers_text}")

# The program times this script. The library is never built by default: it says what a user's file is compiled with.
add_library(weft_compile_time OBJECT EXCLUDE_FROM_ALL
  compile_time/dependencies.cpp compile_time/long_kernel.cpp compile_time/one_pipeline.cpp
  compile_time/query_header.cpp compile_time/six_pipelines.cpp)
target_link_libraries(weft_compile_time PRIVATE weft::weft)
set(includes "$<TARGET_PROPERTY:weft_compile_time,INCLUDE_DIRECTORIES>")
set(definitions "$<TARGET_PROPERTY:weft_compile_time,COMPILE_DEFINITIONS>")
set(compile_script "${CMAKE_CURRENT_BINARY_DIR}/compile.sh")
file(GENERATE OUTPUT "${compile_script}" CONTENT "\
CCACHE_DISABLE=1 exec '${CMAKE_CXX_COMPILER}' -std=c++20 -O2 '-I$<JOIN:${includes},' '-I>' \\
  $<$<BOOL:${definitions}>:'-D$<JOIN:${definitions},' '-D>'> \\
  -c '${CMAKE_CURRENT_SOURCE_DIR}/compile_time/'\"$1.cpp\" -o '${CMAKE_CURRENT_BINARY_DIR}/'\"$1.o\"
")
set_property(SOURCE harness/suite.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  WEFT_BENCHMARK_COMPILE_SCRIPT="${compile_script}")

add_test(NAME benchmark_results COMMAND weft_benchmarks --check)

add_subdirectory(algorithms)
add_subdirectory(queries)
add_subdirectory(runtime)
add_subdirectory(rings)
if(TARGET weft::vulkan)
  add_subdirectory(vulkan)
endif()
