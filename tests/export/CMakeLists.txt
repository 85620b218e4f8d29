set(here "${CMAKE_CURRENT_SOURCE_DIR}")
set(exported "${CMAKE_CURRENT_BINARY_DIR}/exported")

# Two exports, because the host programs also test that files can be joined and linked.
weft_export_kernels(weft_test_basics HEADERS kernels.hpp
  KERNELS samples::scale "fill_int=samples::fill<int>.with(weft::unchecked)"
  CUDA exported/basics.cu OPENCL exported/basics.cl VULKAN exported/basics.comp METAL exported/basics.metal)
weft_export_kernels(weft_test_pricing HEADERS kernels.hpp KERNELS samples::charge samples::collatz_steps
  CUDA exported/pricing.cu OPENCL exported/pricing.cl VULKAN exported/pricing.comp METAL exported/pricing.metal)
weft_export_kernels(weft_test_pipeline HEADERS pipeline.hpp PIPELINE "samples::logarithms_plan()"
  VULKAN exported/pipeline.comp METAL exported/pipeline.metal)

# After a change that is meant: cmake --build build --target weft_update_golden
weft_add_test(export/golden COMMAND diff -ru --exclude=.clang-format --exclude=pipeline.* "${here}/golden" "${exported}")
add_custom_target(weft_update_golden COMMAND "${CMAKE_COMMAND}" -E copy_directory "${exported}" "${here}/golden"
  COMMAND "${CMAKE_COMMAND}" -E rm -f "${here}/golden/pipeline.comp" "${here}/golden/pipeline.metal" VERBATIM)
add_dependencies(weft_update_golden weft_test_basics weft_test_pricing)

set(options "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" -G "${CMAKE_GENERATOR}")
foreach(hint hwy_DIR TBB_DIR Boost_DIR)
  list(APPEND options "-D${hint}=${${hint}}")
endforeach()
weft_add_test(export/rebuild COMMAND bash "${here}/rebuild" "${CMAKE_COMMAND}" "${PROJECT_SOURCE_DIR}" ${options})

if(TARGET weft::opencl)
  add_executable(weft_test_opencl_host opencl_host.cpp)
  target_compile_options(weft_test_opencl_host PRIVATE -O0)
  target_link_libraries(weft_test_opencl_host PRIVATE weft::opencl)
endif()
weft_add_test(export/opencl_host NEEDS opencl COMMAND weft_test_opencl_host "${exported}")

find_program(WEFT_GLSLANG_VALIDATOR glslangValidator)
if(WEFT_GLSLANG_VALIDATOR)
  weft_add_test(export/glsl COMMAND bash "${here}/glsl" "${WEFT_GLSLANG_VALIDATOR}" "${exported}")
else()
  weft_skip_test(export/glsl "glslangValidator was not found")
endif()

find_program(WEFT_CLANG NAMES clang++-19 clang++)
if(WEFT_CLANG)
  add_executable(weft_test_metal_reference metal/reference.cpp)
  weft_share_unoptimised_header(weft_test_metal_reference)
  target_link_libraries(weft_test_metal_reference PRIVATE weft_all_backends)
  weft_add_test(export/metal
    COMMAND bash "${here}/metal/run" "${WEFT_CLANG}" "${exported}" $<TARGET_FILE:weft_test_metal_reference>)
else()
  weft_skip_test(export/metal "Clang, which has address spaces, was not found")
endif()

if(CUDAToolkit_NVCC_EXECUTABLE)
  set(host "${CMAKE_CURRENT_BINARY_DIR}/cuda_host")
  foreach(name IN LISTS weft_example_kernels)
    list(APPEND headers_of_examples "${PROJECT_SOURCE_DIR}/examples/kernels/${name}.hpp")
    list(APPEND examples example::${name} "${name}_unchecked=example::${name}.with(weft::unchecked)")
  endforeach()
  weft_export_kernels(weft_test_examples HEADERS ${headers_of_examples} KERNELS ${examples} CUDA examples.cu)
  weft_add_test(export/spills
    COMMAND bash "${here}/spills" "${CUDAToolkit_NVCC_EXECUTABLE}" "${CMAKE_CURRENT_BINARY_DIR}/examples.cu")
  weft_add_test(export/nvcc COMMAND bash "${here}/nvcc" "${CUDAToolkit_NVCC_EXECUTABLE}" "${exported}" "${host}")
  weft_add_test(export/cuda_host MAY_SKIP COMMAND "${host}")
  set_tests_properties(export/nvcc PROPERTIES FIXTURES_SETUP cuda_host)
  set_tests_properties(export/cuda_host PROPERTIES FIXTURES_REQUIRED cuda_host)
else()
  foreach(name spills nvcc cuda_host)
    weft_skip_test(export/${name} "nvcc was not found")
  endforeach()
endif()
