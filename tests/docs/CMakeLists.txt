# Compiles and runs every ```cpp block of the README and of docs/. A block that defines main is a program of its own.
# The other blocks of a page become, in order, the body of one function, and their #include lines go above it.

function(weft_add_snippet name code)
  # The back ends join through weft_test_backends, so a page may show one that this machine lacks.
  foreach(backend opencl cuda)
    if(NOT TARGET weft::${backend})
      string(REPLACE "#include <weft/${backend}.hpp>" "" code "${code}")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "@code@" @ONLY)

  add_executable(weft_docs_${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  # Snippets state their results with assert, and may name one only to show its type.
  target_compile_options(weft_docs_${name} PRIVATE -O0 -UNDEBUG -Wno-unused-variable -Wno-unused-but-set-variable)
  target_link_libraries(weft_docs_${name} PRIVATE weft_all_backends weft_test_backends)
  set_target_properties(weft_docs_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

  # A page that asks for a device by name needs its back end.
  if(code MATCHES "device[^\n(]*[(]\"cuda")
    weft_add_test(docs/${name} DEVICE cuda_stand_in ENVIRONMENT WEFT_DEVICE=cpu COMMAND weft_docs_${name})
  elseif(code MATCHES "device[^\n(]*[(]\"opencl")
    weft_add_test(docs/${name} NEEDS opencl COMMAND weft_docs_${name})
  else()
    weft_add_test(docs/${name} COMMAND weft_docs_${name})
  endif()
endfunction()

# The text is never made a list, because C++ is full of semicolons and brackets.
function(weft_add_page page)
  cmake_path(GET page STEM name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(READ "${page}" rest)
  set(line 1)
  set(includes "")
  set(body "")
  while(rest MATCHES "(^|\n) *```cpp\n")
    string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
    string(LENGTH "${CMAKE_MATCH_0}" fence)
    math(EXPR start "${start} + ${fence}")
    string(SUBSTRING "${rest}" 0 ${start} before)
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(REGEX REPLACE "[^\n]" "" newlines "${before}")
    string(LENGTH "${newlines}" lines)
    math(EXPR line "${line} + ${lines}")

    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} block)
    set(block "#line ${line} \"${page}\"\n${block}")
    if(block MATCHES "int main[(]")
      weft_add_snippet(${name}_line_${line} "${block}")
    else()
      string(REGEX MATCHALL "#include [<\"][^>\"]+[>\"]" found "${block}")
      list(APPEND includes ${found})
      string(REGEX REPLACE "#include [<\"][^>\"]+[>\"]" "" block "${block}")
      string(APPEND body "${block}")
    endif()
  endwhile()

  if(NOT body STREQUAL "")
    string(JOIN "\n" head "#include <weft/weft.hpp>" ${includes})
    weft_add_snippet(${name} "${head}\n\nint main() {\n${body}}\n")
  endif()
endfunction()

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
foreach(page IN LISTS pages)
  weft_add_page("${page}")
endforeach()
