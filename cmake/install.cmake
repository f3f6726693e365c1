# The component `library`: what find_package(glintkit) needs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/glintkit)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/glintkit)

install(TARGETS glintkit EXPORT glintkit INCLUDES DESTINATION ${headers})
install(DIRECTORY model backend host DESTINATION ${headers} FILES_MATCHING PATTERN *.h PATTERN fit EXCLUDE)
install(EXPORT glintkit NAMESPACE glintkit:: FILE glintkit-targets.cmake DESTINATION ${config})
configure_file(cmake/glintkit-config.cmake.in glintkit-config.cmake @ONLY)
write_basic_package_version_file(glintkit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/glintkit-config.cmake ${PROJECT_BINARY_DIR}/glintkit-config-version.cmake
  DESTINATION ${config})
