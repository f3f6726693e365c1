# The component `library`: what find_package(glintkit) needs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/glintkit)

# A user's own kernel needs the model's headers. Their copies lie under glintkit/detail and include
# each other from there, so that nothing but glintkit/ is on the user's include path.
set(copies ${PROJECT_BINARY_DIR}/include)
files_in(kernel_headers *.h model ${lobe_folders})
list(FILTER kernel_headers EXCLUDE REGEX "^lobes/[^/]+/.+/")
foreach(header ${kernel_headers})
  set(copy ${copies}/glintkit/detail/${header})
  cmake_path(GET copy PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${copy} DEPENDS ${header} VERBATIM COMMENT ""
    COMMAND sed "s|^#include \"|&glintkit/detail/|" ${PROJECT_SOURCE_DIR}/${header} > ${copy})
  list(APPEND copied_headers ${copy})
endforeach()
add_custom_target(glintkit_kernel_headers DEPENDS ${copied_headers})
add_dependencies(glintkit glintkit_kernel_headers)
target_include_directories(glintkit INTERFACE "$<BUILD_INTERFACE:${public_folders};${copies}>")

install(TARGETS glintkit EXPORT glintkit INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(folder ${public_folders} ${copies})
  install(DIRECTORY ${folder}/glintkit DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} OPTIONAL)
endforeach()
install(EXPORT glintkit NAMESPACE glintkit:: FILE glintkit-targets.cmake DESTINATION ${config})
configure_file(cmake/glintkit-config.cmake.in glintkit-config.cmake @ONLY)
write_basic_package_version_file(glintkit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/glintkit-config.cmake ${PROJECT_BINARY_DIR}/glintkit-config-version.cmake
  DESTINATION ${config})
