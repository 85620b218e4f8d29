cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

find_package(weft 0.1 REQUIRED COMPONENTS mpi)
file(WRITE "${PROJECT_BINARY_DIR}/main.cpp" "#include <weft/mpi/together.hpp>\nint main() { weft::mpi::together([] {}); }\n")
add_executable(consumer "${PROJECT_BINARY_DIR}/main.cpp")
target_link_libraries(consumer PRIVATE weft::mpi)
