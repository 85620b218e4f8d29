# Defines weft::opencl, weft::cuda and weft::mpi where this machine has what they need. An installed weft reads this
# file too, so its back ends are those of the machine that uses it, not of the one that packed it.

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

find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND AND NOT TARGET weft::mpi)
  _weft_add_backend(mpi)
  target_link_libraries(weft::mpi INTERFACE MPI::MPI_CXX)
endif()
