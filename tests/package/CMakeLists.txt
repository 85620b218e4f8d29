set(arguments "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
  -G "${CMAKE_GENERATOR}")
# The consumer is to find what this build found.
get_cmake_property(vulkan_hints CACHE_VARIABLES)
list(FILTER vulkan_hints INCLUDE REGEX "^WEFT_VULKAN_(.*_DIR$|LIBRARY_)")
foreach(hint hwy_DIR TBB_DIR Boost_DIR OpenCL_INCLUDE_DIR OpenCL_LIBRARY WEFT_OPENCL_BINDINGS_DIR CUDAToolkit_BIN_DIR
    ${vulkan_hints})
  if(${hint})
    list(APPEND arguments "-D${hint}=${${hint}}")
  endif()
endforeach()
list(JOIN weft_backends , backends)
list(APPEND arguments -DEXPECTED_BACKENDS=${backends})

cmake_path(GET CMAKE_COMMAND PARENT_PATH tools)
set(consume bash "${CMAKE_CURRENT_SOURCE_DIR}/consume" "${tools}")
if(WEFT_INSTALL AND PROJECT_IS_TOP_LEVEL)
  weft_add_test(package/find_package COMMAND ${consume} archive ${arguments})
else()
  weft_skip_test(package/find_package "this build makes no package")
endif()
weft_add_test(package/fetch_content MAY_SKIP COMMAND ${consume} git ${arguments})

# Never built here. It tells editors and clang-tidy how the consumer's file is compiled.
add_library(weft_test_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(weft_test_consumer PRIVATE weft_all_backends)
