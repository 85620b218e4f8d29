# A toolchain that builds for AArch64 with Debian's g++-aarch64-linux-gnu, and runs the tests under qemu-user.
# CMAKE_PREFIX_PATH must lead to arm64 builds of Highway and oneTBB.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

# GCC otherwise notes each argument whose passing changed in GCC 10.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)

# Only Boost's headers are used, so the host's package serves.
file(GLOB host_boost /usr/lib/*-linux-gnu/cmake)
list(APPEND CMAKE_SYSTEM_PREFIX_PATH ${host_boost})

set(CMAKE_DISABLE_FIND_PACKAGE_OpenCL ON)
set(CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit ON)
set(CMAKE_DISABLE_FIND_PACKAGE_MPI ON)
