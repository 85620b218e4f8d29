cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 DESCRIPTION "Fused pipelines and kernels for CPU SIMD and GPUs" LANGUAGES CXX)

option(WEFT_BUILD_TESTS "Build weft's tests" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_EXAMPLES "Build weft's examples" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_BENCHMARKS "Build weft's benchmarks" OFF)
option(WEFT_INSTALL "Install weft's headers and its CMake package" ${PROJECT_IS_TOP_LEVEL})

# cmake/weft-config.cmake looks for the same on behalf of an installed copy.
find_package(hwy 1.0.3 REQUIRED CONFIG)
find_package(TBB REQUIRED CONFIG)
find_package(Boost REQUIRED CONFIG)
find_package(Threads REQUIRED)

add_library(weft INTERFACE)
add_library(weft::weft ALIAS weft)
target_include_directories(weft INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(weft INTERFACE cxx_std_20)
target_link_libraries(weft INTERFACE hwy::hwy hwy::hwy_contrib TBB::tbb Boost::headers Threads::Threads ${CMAKE_DL_LIBS})

include(cmake/weft-backends.cmake)
include(cmake/weft-export.cmake)

if(WEFT_INSTALL)
  include(cmake/install.cmake)
endif()

if(WEFT_BUILD_TESTS OR WEFT_BUILD_EXAMPLES OR WEFT_BUILD_BENCHMARKS)
  include(cmake/development.cmake)
endif()
if(WEFT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(WEFT_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(WEFT_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
