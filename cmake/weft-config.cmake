# find_package(weft [COMPONENTS opencl cuda vulkan mpi]) gives weft::weft, and a target for each of those that this
# machine can build. Naming one as a component makes its absence an error.
include(CMakeFindDependencyMacro)
find_dependency(hwy 1.0.3 CONFIG)
find_dependency(TBB CONFIG)
find_dependency(Boost CONFIG)
find_dependency(Threads)

include("${CMAKE_CURRENT_LIST_DIR}/weft-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/weft-backends.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/weft-export.cmake")

foreach(_weft_component IN LISTS weft_FIND_COMPONENTS)
  if(TARGET weft::${_weft_component})
    set(weft_${_weft_component}_FOUND TRUE)
  elseif(weft_FIND_REQUIRED_${_weft_component})
    set(weft_FOUND FALSE)
    set(weft_NOT_FOUND_MESSAGE "There is no weft::${_weft_component} here. weft::opencl needs the OpenCL loader and \
CL/opencl.hpp, weft::cuda needs the CUDA toolkit, 12.8 or later, weft::vulkan needs the Vulkan headers, volk, \
glslang and the Vulkan Memory Allocator, and weft::mpi needs an MPI library.")
  endif()
endforeach()
