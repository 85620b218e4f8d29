add_executable(weft_query_benchmarks
  main.cpp report.cpp runner.cpp
  peers/database.cpp peers/duckdb.cpp
  suites/groupings.cpp suites/scans.cpp suites/sorts.cpp suites/tpch.cpp
  tpch/read.cpp tpch/reference.cpp tpch/sample.cpp
  pipelines/group_by.cpp pipelines/order_by.cpp pipelines/order_by_payload.cpp pipelines/q1.cpp pipelines/q14.cpp
  pipelines/q3.cpp pipelines/q6.cpp pipelines/scan.cpp)
target_compile_options(weft_query_benchmarks PRIVATE -O2)
target_link_libraries(weft_query_benchmarks PRIVATE weft_benchmark_machine benchmark::benchmark)

function(weft_add_query_peer name source)
  add_library(weft_query_peer_${name} OBJECT "peers/${source}")
  target_compile_options(weft_query_peer_${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${peer_flags}>")
  target_link_libraries(weft_query_peer_${name} PRIVATE weft_benchmark_common ${ARGN})
  target_link_libraries(weft_query_benchmarks PRIVATE weft_query_peer_${name})
endfunction()

set(absent_peers "")
weft_add_query_peer(standard standard.cpp TBB::tbb)
# Clang warns of a deprecated function that libstdc++ 12 itself calls in std::stable_sort.
target_compile_options(weft_query_peer_standard PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

if(TARGET hwy::hwy_contrib)
  weft_add_query_peer(vqsort vqsort.cpp hwy::hwy_contrib)
else()
  list(APPEND absent_peers vqsort)
endif()

# The pipelines' benchmarks have already looked for these two.
if(TARGET weft_peer_boost_compute)
  weft_add_query_peer(boost_compute boost_compute.cpp OpenCL::OpenCL)
  target_compile_definitions(weft_query_peer_boost_compute PRIVATE CL_TARGET_OPENCL_VERSION=120)
else()
  list(APPEND absent_peers Boost.Compute)
endif()

if(TARGET weft_peer_thrust_cub)
  weft_add_query_peer(cub cub.cu)
  target_compile_options(weft_query_peer_cub PRIVATE -std=c++20 -O3 -arch=native)
else()
  list(APPEND absent_peers CUB)
endif()

list(JOIN absent_peers ", " absent_peers_text)
set_property(SOURCE main.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  WEFT_BENCHMARK_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  WEFT_BENCHMARK_PEER_FLAGS="${peer_flags_text}"
  WEFT_BENCHMARK_ABSENT_PEERS="${absent_peers_text}"
  WEFT_BENCHMARK_FETCHED="${CMAKE_CURRENT_BINARY_DIR}/fetched")

add_test(NAME query_benchmark_answers COMMAND weft_query_benchmarks --check)
