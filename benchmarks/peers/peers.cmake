# Adds each peer that this machine has to weft_benchmarks, and lists the others in absent_peers.
include(CheckCXXSymbolExists)
include(CheckLanguage)

# Never for linking: there -ffast-math would make the whole process flush subnormals.
set(peer_flags -O3 -march=native -ffast-math)
set(absent_peers "")

function(weft_add_peer name source)
  add_library(weft_peer_${name} OBJECT "peers/${source}")
  target_compile_options(weft_peer_${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${peer_flags};-fopenmp-simd>")
  # Clang calls the C library's vector math only when told to; GCC does so under -ffast-math.
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(weft_peer_${name} PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fveclib=libmvec>")
  endif()
  # Clang knows no vector erf and warns of that loop; the polynomial variant is there for this case.
  target_compile_options(weft_peer_${name} PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>")
  target_link_libraries(weft_peer_${name} PRIVATE weft_benchmark_common ${ARGN})
  target_link_libraries(weft_benchmarks PRIVATE weft_peer_${name})
endfunction()

weft_add_peer(loop loop.cpp)
weft_add_peer(kernel_loops kernel_loops.cpp)

find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  weft_add_peer(eigen eigen.cpp Eigen3::Eigen)
else()
  list(APPEND absent_peers Eigen)
endif()

find_package(range-v3 REQUIRED)
weft_add_peer(range_v3 range_v3.cpp range-v3::range-v3)

# The best gang width differs from one workload to the next, so each that suits the host is entered.
function(weft_ispc_targets result)
  set(CMAKE_REQUIRED_FLAGS -march=native)
  set(CMAKE_REQUIRED_QUIET ON)
  foreach(feature AVX512BW AVX2)
    check_cxx_symbol_exists(__${feature}__ cstddef WEFT_HOST_HAS_${feature})
  endforeach()
  if(WEFT_HOST_HAS_AVX512BW)
    set(${result} avx512skx-i32x8 avx512skx-i32x16 avx2-i32x16 PARENT_SCOPE)
  elseif(WEFT_HOST_HAS_AVX2)
    set(${result} avx2-i32x8 avx2-i32x16 avx2-i16x16 avx2-i8x32 PARENT_SCOPE)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    set(${result} neon-i32x4 neon-i32x8 PARENT_SCOPE)
  else()
    set(${result} sse4-i32x4 sse4-i32x8 PARENT_SCOPE)
  endif()
endfunction()

find_program(WEFT_ISPC ispc PATHS /opt/ispc/bin DOC "The ISPC compiler, for the benchmarks' peer")
if(WEFT_ISPC)
  weft_ispc_targets(ispc_targets)
  foreach(target IN LISTS ispc_targets)
    string(MAKE_C_IDENTIFIER ${target} variant)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/ispc/${variant}")
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(OUTPUT "${folder}/kernels.o" "${folder}/kernels.h"
      COMMAND "${WEFT_ISPC}" -O3 --pic --opt=fast-math --math-lib=fast --wno-perf --target=${target} -DVARIANT=${variant}
        "${CMAKE_CURRENT_LIST_DIR}/kernels.ispc" -o "${folder}/kernels.o" -h "${folder}/kernels.h"
      DEPENDS "${CMAKE_CURRENT_LIST_DIR}/kernels.ispc" VERBATIM)
    weft_add_peer(ispc_${variant} ispc.cpp "${folder}/kernels.o")
    target_sources(weft_peer_ispc_${variant} PRIVATE "${folder}/kernels.h")
    target_include_directories(weft_peer_ispc_${variant} SYSTEM PRIVATE "${folder}")
    target_compile_definitions(weft_peer_ispc_${variant} PRIVATE VARIANT=${variant})
  endforeach()
else()
  list(APPEND absent_peers ISPC)
endif()

find_package(OpenCL QUIET)
if(TARGET weft::opencl AND OpenCL_FOUND)
  weft_add_peer(boost_compute boost_compute.cpp OpenCL::OpenCL)
  weft_add_peer(by_hand_opencl by_hand_opencl.cpp OpenCL::OpenCL)
  target_compile_definitions(weft_peer_boost_compute PRIVATE CL_TARGET_OPENCL_VERSION=120)
  target_compile_definitions(weft_peer_by_hand_opencl PRIVATE CL_TARGET_OPENCL_VERSION=120
    BY_HAND_SOURCE="${CMAKE_CURRENT_LIST_DIR}/by_hand.cl")
else()
  list(APPEND absent_peers Boost.Compute)
endif()

if(TARGET weft::cuda)
  check_language(CUDA)
endif()
if(TARGET weft::cuda AND CMAKE_CUDA_COMPILER)
  # CMake's own "native" is an error where there is no GPU; nvcc's falls back to its default.
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  enable_language(CUDA)
  weft_add_peer(thrust_cub thrust_cub.cu)
  weft_add_peer(by_hand_cuda by_hand_cuda.cu)
  # CMake knows nvcc's C++20 only from 3.25.2.
  foreach(peer thrust_cub by_hand_cuda)
    target_compile_options(weft_peer_${peer} PRIVATE -std=c++20 -O3 -arch=native --use_fast_math)
  endforeach()
else()
  list(APPEND absent_peers "Thrust and CUB")
endif()
