if(TARGET weft::mpi)
  add_executable(weft_mpi_tests main.cpp across.cpp queries.cpp team.cpp)
  target_link_libraries(weft_mpi_tests PRIVATE weft::mpi weft_all_backends weft_test_backends doctest::doctest)
  # The ranks' logic is what is tested, and the rows are few.
  weft_share_unoptimised_header(weft_mpi_tests)
  set_property(SOURCE main.cpp team.cpp PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endif()

weft_add_test(mpi/one_rank RANKS 1 COMMAND weft_mpi_tests)
weft_add_test(mpi/three_ranks RANKS 3 COMMAND weft_mpi_tests)
weft_add_test(mpi/three_ranks_opencl DEVICE opencl RANKS 3 COMMAND weft_mpi_tests)

if(weft_mpi_is_absent)
  weft_skip_test(mpi/installed "${weft_mpi_is_absent}")
elseif(NOT WEFT_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
  weft_skip_test(mpi/installed "this build makes no package")
else()
  set(options -G "${CMAKE_GENERATOR}")
  foreach(hint CMAKE_CXX_COMPILER MPI_CXX_COMPILER hwy_DIR TBB_DIR Boost_DIR)
    list(APPEND options "-D${hint}=${${hint}}")
  endforeach()
  weft_add_test(mpi/installed
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/consume" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" ${options})
endif()
