# Each file here makes one mistake. Its first line gives the one diagnostic that the compiler must print.
set(includes "$<TARGET_PROPERTY:weft,INTERFACE_INCLUDE_DIRECTORIES>")
set(definitions "$<TARGET_PROPERTY:weft,INTERFACE_COMPILE_DEFINITIONS>")

# The compiler's own folders are left out, as CMake leaves them out: naming them would reorder its search.
list(JOIN CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES | implicit)
string(REPLACE + [+] implicit "${implicit}")
set(includes "$<FILTER:${includes},EXCLUDE,^(${implicit})$>")

set(flags "${CMAKE_CURRENT_BINARY_DIR}/flags")
file(GENERATE OUTPUT "${flags}" CONTENT "\
${CMAKE_CXX_FLAGS} -std=c++20 -Winvalid-pch -fdiagnostics-color=never -I'${PROJECT_SOURCE_DIR}/include'
-isystem '$<JOIN:$<FILTER:${includes},EXCLUDE,^${PROJECT_SOURCE_DIR}/include$>;${CMAKE_CURRENT_BINARY_DIR},' -isystem '>'
$<$<BOOL:${definitions}>:-D$<JOIN:${definitions}, -D>>
")

# Both compilers look for prelude.hpp.gch when told to include prelude.hpp.
set(prelude "${CMAKE_CURRENT_BINARY_DIR}/prelude.hpp")
file(CONFIGURE OUTPUT "${prelude}" CONTENT "#include <weft/weft.hpp>\n")
add_test(NAME mistakes/precompiled_header
  COMMAND "${CMAKE_CXX_COMPILER}" "@${flags}" -x c++-header "${prelude}" -o "${prelude}.gch")
set_tests_properties(mistakes/precompiled_header PROPERTIES FIXTURES_SETUP prelude)

function(weft_add_mistake script file)
  cmake_path(GET file STEM name)
  add_test(NAME mistakes/${name}
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}" "${file}" "${CMAKE_CXX_COMPILER}" "@${flags}" -include "${prelude}")
  set_tests_properties(mistakes/${name} PROPERTIES FIXTURES_REQUIRED prelude)
endfunction()

file(GLOB mistakes CONFIGURE_DEPENDS *.cpp)
if(WEFT_TEST_BATCH LESS 2)
  foreach(file IN LISTS mistakes)
    weft_add_mistake(check "${file}")
  endforeach()
else()
  # Neighbours are alike, and could fail in one instantiation, which is reported once. So the files are dealt out.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${mistakes})
  list(LENGTH mistakes count)
  math(EXPR last_batch "(${count} - 1) / ${WEFT_TEST_BATCH}")
  math(EXPR stride "${last_batch} + 1")
  math(EXPR last "${count} - 1")
  foreach(number RANGE ${last_batch})
    set(indices "")
    foreach(index RANGE ${number} ${last} ${stride})
      list(APPEND indices ${index})
    endforeach()
    list(GET mistakes ${indices} files)
    weft_write_batch("${CMAKE_CURRENT_BINARY_DIR}/batch_${number}.cpp" ${files})
    weft_add_mistake(check_batch "${CMAKE_CURRENT_BINARY_DIR}/batch_${number}.cpp")
  endforeach()
endif()

add_test(NAME mistakes/documented
  COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/documented" "${PROJECT_SOURCE_DIR}/docs/mistakes.md" ${mistakes})
