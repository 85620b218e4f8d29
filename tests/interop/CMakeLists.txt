# Tests with other libraries: Eigen, DLPack, and from Python, NumPy and pyarrow.
option(WEFT_REQUIRE_PYTHON "Fail the tests that would be skipped for want of NumPy and pyarrow" OFF)
find_package(Eigen3 REQUIRED CONFIG)
find_package(dlpack REQUIRED CONFIG)

foreach(file eigen.cpp structs.cpp)
  if("interop/${file}" MATCHES "${WEFT_TEST_FILES}")
    target_sources(weft_tests PRIVATE ${file})
  endif()
endforeach()
target_link_libraries(weft_tests PRIVATE Eigen3::Eigen dlpack::dlpack)

add_library(weft_test_bridge MODULE bridge.cpp)
target_compile_options(weft_test_bridge PRIVATE -O0)
set_target_properties(weft_test_bridge PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(weft_test_bridge PRIVATE weft_all_backends weft_test_backends dlpack::dlpack)

set(venv "${PROJECT_BINARY_DIR}/tests/venv")
foreach(device cpu opencl)
  if(WEFT_REQUIRE_PYTHON OR EXISTS "${venv}/complete")
    weft_add_test(interop/python/${device} DEVICE ${device}
      COMMAND "${venv}/bin/python" "${CMAKE_CURRENT_SOURCE_DIR}/peers.py" $<TARGET_FILE:weft_test_bridge>)
  else()
    weft_skip_test(interop/python/${device} "it needs NumPy and pyarrow: run tests/interop/make_venv ${venv}, then CMake")
  endif()
endforeach()
