# Defines weft::opencl, weft::cuda, weft::vulkan and weft::mpi where this machine has what they need. An installed weft
# reads this file too, so its back ends are those of the machine that uses it, not of the one that packed it.

# Imported, so that a project which exports its own targets can link to them. Without SYSTEM OFF, that would also hide
# the warnings in a checkout's headers.
function(_weft_add_backend name)
  add_library(weft::${name} INTERFACE IMPORTED GLOBAL)
  set_target_properties(weft::${name} PROPERTIES SYSTEM OFF)
  target_link_libraries(weft::${name} INTERFACE weft::weft)
endfunction()

find_package(OpenCL QUIET)
find_path(WEFT_OPENCL_BINDINGS_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS} DOC "The folder that holds CL/opencl.hpp")
mark_as_advanced(WEFT_OPENCL_BINDINGS_DIR)
if(OpenCL_FOUND AND WEFT_OPENCL_BINDINGS_DIR AND NOT TARGET weft::opencl)
  _weft_add_backend(opencl)
  target_include_directories(weft::opencl SYSTEM INTERFACE "${WEFT_OPENCL_BINDINGS_DIR}")
  target_link_libraries(weft::opencl INTERFACE OpenCL::OpenCL)
endif()

# No CUDA library is linked: they are loaded at first use, so that a program starts where there are none.
find_package(CUDAToolkit 12.8 QUIET)
if(CUDAToolkit_FOUND AND NOT TARGET weft::cuda)
  _weft_add_backend(cuda)
  target_include_directories(weft::cuda SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(weft::cuda INTERFACE WEFT_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
endif()

# The Vulkan loader is not linked either. glslang's own CMake package stops the configuration where its programs are
# not installed, and how it is cut into libraries depends on its version, so each is looked for by name.
function(_weft_find_vulkan)
  set(hints HINTS "$ENV{VULKAN_SDK}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../.deps")
  find_path(WEFT_VULKAN_HEADERS_DIR vulkan/vulkan.h ${hints} PATH_SUFFIXES include)
  find_path(WEFT_VULKAN_VOLK_DIR volk.c ${hints} PATH_SUFFIXES include include/volk include/Volk volk)
  find_path(WEFT_VULKAN_ALLOCATOR_DIR vk_mem_alloc.h ${hints} PATH_SUFFIXES include include/vma vma)
  find_path(WEFT_VULKAN_GLSLANG_DIR glslang/Public/resource_limits_c.h ${hints} PATH_SUFFIXES include)
  set(folders "")
  foreach(part HEADERS VOLK ALLOCATOR GLSLANG)
    mark_as_advanced(WEFT_VULKAN_${part}_DIR)
    list(APPEND folders "${WEFT_VULKAN_${part}_DIR}")
  endforeach()

  set(needed glslang SPIRV glslang-default-resource-limits)
  set(libraries "")
  foreach(name ${needed} MachineIndependent GenericCodeGen OGLCompiler OSDependent SPIRV-Tools-opt SPIRV-Tools)
    find_library(WEFT_VULKAN_LIBRARY_${name} ${name} ${hints} PATH_SUFFIXES lib)
    mark_as_advanced(WEFT_VULKAN_LIBRARY_${name})
    if(WEFT_VULKAN_LIBRARY_${name} OR name IN_LIST needed)
      list(APPEND libraries "${WEFT_VULKAN_LIBRARY_${name}}")
    endif()
  endforeach()
  if("${folders};${libraries}" MATCHES "-NOTFOUND" OR TARGET weft::vulkan)
    return()
  endif()

  # VK_KHR_portability_enumeration came with 1.3.208.
  file(STRINGS "${WEFT_VULKAN_HEADERS_DIR}/vulkan/vulkan_core.h" is_recent REGEX "define VK_KHR_portability_enumeration")
  if(is_recent)
    _weft_add_backend(vulkan)
    target_include_directories(weft::vulkan SYSTEM INTERFACE ${folders})
    target_link_libraries(weft::vulkan INTERFACE ${libraries})
  endif()
endfunction()
_weft_find_vulkan()

find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND NOT TARGET weft::mpi)
  _weft_add_backend(mpi)
  target_link_libraries(weft::mpi INTERFACE MPI::MPI_CXX)
endif()
