# Stand-ins for the CUDA Runtime and NVRTC. With WEFT_STAND_IN_DIR on LD_LIBRARY_PATH, weft finds two CUDA devices whose
# kernels run on the host. That tests logic only: it is no evidence of speed or of how hardware behaves.
set(folder "${CMAKE_CURRENT_BINARY_DIR}/stand_in")
set(WEFT_STAND_IN_DIR "${folder}" PARENT_SCOPE)

# Kernels are built by GCC whatever builds the tests, since their checks rest on its instrumentation.
find_program(WEFT_STAND_IN_COMPILER g++ REQUIRED)
find_library(WEFT_REAL_NVRTC nvrtc HINTS "${CUDAToolkit_LIBRARY_DIR}" REQUIRED)

function(weft_add_stand_in name)
  set(target weft_stand_in_${name})
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name}
    SOVERSION ${CUDAToolkit_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY "$<1:${folder}>"
    CXX_VISIBILITY_PRESET default)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_include_directories(${target} PRIVATE ../../include)
  # Sanitizers cannot follow the fibers from stack to stack.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
endfunction()

weft_add_stand_in(cudart stand_in/graphs.cpp stand_in/grid.cpp stand_in/kernels.cpp stand_in/machine.cpp
  stand_in/memory.cpp stand_in/streams.cpp)
weft_add_stand_in(nvrtc stand_in/nvrtc.cpp)

# Every access and every switch passes through this file.
set_source_files_properties(stand_in/grid.cpp PROPERTIES COMPILE_OPTIONS -O2)

set(revision "")
foreach(file cooperation.hpp image.hpp kernel_interface.hpp nvrtc.cpp prelude.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS stand_in/${file})
  file(READ stand_in/${file} text)
  string(SHA1 revision "${revision}${text}")
endforeach()
string(SUBSTRING ${revision} 0 8 revision)

target_compile_definitions(weft_stand_in_cudart PRIVATE STAND_IN_REVISION="${revision}")
target_compile_definitions(weft_stand_in_nvrtc PRIVATE
  STAND_IN_COMPILER="${WEFT_STAND_IN_COMPILER}"
  STAND_IN_PRELUDE="${CMAKE_CURRENT_SOURCE_DIR}/stand_in/prelude.hpp"
  STAND_IN_REAL_NVRTC="${WEFT_REAL_NVRTC}"
  STAND_IN_RUNTIME="$<TARGET_FILE:weft_stand_in_cudart>")

set_property(SOURCE names.cpp DIRECTORY .. PROPERTY COMPILE_DEFINITIONS WEFT_TEST_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")

add_custom_target(weft_cuda_stand_in)
add_dependencies(weft_cuda_stand_in weft_stand_in_cudart weft_stand_in_nvrtc)
