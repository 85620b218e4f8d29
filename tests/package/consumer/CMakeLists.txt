cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(WEFT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY "${WEFT_URL}" GIT_TAG ${WEFT_COMMIT})
  FetchContent_MakeAvailable(weft)
else()
  find_package(weft 0.1 REQUIRED)
  find_package(weft 0.1 REQUIRED)  # as happens when a dependency uses weft too
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE weft::weft)

string(REPLACE , ";" backends "${EXPECTED_BACKENDS}")
foreach(backend IN LISTS backends)
  string(TOUPPER ${backend} name)
  target_link_libraries(consumer PRIVATE weft::${backend})
  target_compile_definitions(consumer PRIVATE WITH_${name})
endforeach()

weft_export_kernels(exported HEADERS kernels.hpp KERNELS clear CUDA kernels.cu)
