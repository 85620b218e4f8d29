# weft_export_kernels(<target> HEADERS <file>... {KERNELS [<name>=]<expression>... | PIPELINE <expression>}
#                     [CUDA <file>] [OPENCL <file>] [VULKAN <file>] [METAL <file>] [LIBRARIES <target>...])
#
# Adds a target that writes kernels and device functions, or a pipeline, to source files, by building and running a small
# program that includes the headers. docs/export.md has the details.
function(weft_export_kernels target)
  set(dialects CUDA OPENCL VULKAN METAL)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "${dialects};PIPELINE" "HEADERS;KERNELS;LIBRARIES")
  set(call "weft_export_kernels(${target})")
  if(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call} does not know the arguments: ${given_UNPARSED_ARGUMENTS}")
  elseif(DEFINED given_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${call} needs a value after: ${given_KEYWORDS_MISSING_VALUES}")
  elseif(NOT DEFINED given_HEADERS OR NOT (DEFINED given_KERNELS OR DEFINED given_PIPELINE)
         OR "${given_CUDA}${given_OPENCL}${given_VULKAN}${given_METAL}" STREQUAL "")
    message(FATAL_ERROR "${call} needs HEADERS, KERNELS or a PIPELINE, and a file after CUDA, OPENCL, VULKAN or METAL.")
  elseif(DEFINED given_KERNELS AND DEFINED given_PIPELINE)
    message(FATAL_ERROR "${call} has both KERNELS and a PIPELINE. A pipeline takes a file of its own.")
  elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(FATAL_ERROR "${call} runs a program that it builds, so a cross build needs CMAKE_CROSSCOMPILING_EMULATOR.")
  endif()

  set(includes "")
  foreach(header IN LISTS given_HEADERS)
    cmake_path(ABSOLUTE_PATH header NORMALIZE)
    string(APPEND includes "#include \"${header}\"\n")
  endforeach()

  # The compiler is what finds a kernel, so #line has it say where an unknown one was listed.
  set(kernels "")
  foreach(kernel IN LISTS given_KERNELS)
    string(APPEND kernels "#line 1 \"KERNELS of ${call}\"\n")
    if(kernel MATCHES "^([A-Za-z_][A-Za-z0-9_]*)=(.+)$")
      string(APPEND kernels "    weft::exported(${CMAKE_MATCH_2}).as(\"${CMAKE_MATCH_1}\"),\n")
    else()
      string(APPEND kernels "    weft::exported(${kernel}),\n")
    endif()
  endforeach()
  if(DEFINED given_PIPELINE)
    set(source "#line 1 \"PIPELINE of ${call}\"\n  return (${given_PIPELINE}).source(weft_language);")
  else()
    set(source "  return weft::export_source(weft_language, {\n${kernels}  });")
  endif()

  set(outputs "")
  set(arguments "")
  foreach(dialect IN LISTS dialects)
    if(DEFINED given_${dialect})
      cmake_path(ABSOLUTE_PATH given_${dialect} BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE OUTPUT_VARIABLE file)
      if(file IN_LIST outputs)
        message(FATAL_ERROR "${call} has one file for two languages.")
      endif()
      list(APPEND outputs "${file}")
      list(APPEND arguments ${dialect} "${file}")
    endif()
  endforeach()

  set(generator ${target}_generator)
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/weft-export.cpp.in" ${generator}.cpp @ONLY)
  add_executable(${generator} EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${generator}.cpp")
  target_link_libraries(${generator} PRIVATE weft::weft ${given_LIBRARIES})
  target_compile_definitions(${generator} PRIVATE WEFT_DETAIL_EXPORT_ONLY)
  # It runs for a moment, so optimising it would only slow the build.
  target_compile_options(${generator} PRIVATE -O0)
  set_target_properties(${generator} PROPERTIES EXPORT_COMPILE_COMMANDS OFF CXX_SCAN_FOR_MODULES OFF)

  # No rule runs after one that has failed. So each step on the way to the files removes them before it starts.
  set(without_outputs sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/weft-remove-first" ${outputs} --)
  foreach(step COMPILER LINKER)
    get_property(launcher TARGET ${generator} PROPERTY CXX_${step}_LAUNCHER)
    set_property(TARGET ${generator} PROPERTY CXX_${step}_LAUNCHER ${without_outputs} ${launcher})
  endforeach()
  add_custom_command(OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E rm -f ${outputs}
    COMMAND ${generator} ${arguments}
    DEPENDS ${generator}
    COMMENT "Exporting the kernels of ${target}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()
