add_executable(weft_runtime_benchmarks main.cpp chain.cpp graph.cpp)
if(TARGET weft_peer_boost_compute)
  target_compile_definitions(weft_runtime_benchmarks PRIVATE WEFT_BENCHMARK_RAW_OPENCL CL_TARGET_OPENCL_VERSION=120)
endif()

# It runs with no device named, and counts every allocation of the process.
add_executable(weft_placement_benchmarks placement.cpp ../harness/allocations.cpp)

foreach(name runtime placement)
  target_compile_options(weft_${name}_benchmarks PRIVATE -O2)
  target_link_libraries(weft_${name}_benchmarks PRIVATE weft_benchmark_machine)
  add_test(NAME ${name}_benchmark_answers COMMAND weft_${name}_benchmarks --check)
endforeach()
