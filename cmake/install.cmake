# `cmake --install` and `cpack`. Nothing in the package is compiled, so one archive serves every machine.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder "${CMAKE_INSTALL_DATADIR}/cmake/weft")
set(version_file "${PROJECT_BINARY_DIR}/weft-config-version.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(TARGETS weft EXPORT weft-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION "${package_folder}")
install(FILES cmake/weft-config.cmake cmake/weft-backends.cmake cmake/weft-export.cmake cmake/weft-export.cpp.in
  cmake/weft-remove-first "${version_file}" DESTINATION "${package_folder}")
install(DIRECTORY include/weft TYPE INCLUDE)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/weft")

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "weft-${PROJECT_VERSION}")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*|[.]git|[.]cache|[.]deps)/")
  include(CPack)
endif()
