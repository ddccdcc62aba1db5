# What `cmake --install` installs: the program, and the engine for find_package(manyrun).

include(CMakePackageConfigHelpers)

if(MANYRUN_BUILD_SERVICE)
  # A wheel keeps the program's libraries in ../lib/manyrun. The old kind of run path also serves
  # the libraries that those load.
  set_target_properties(manyrun PROPERTIES INSTALL_RPATH $ORIGIN/../lib/manyrun
                        INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(manyrun PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS manyrun RUNTIME COMPONENT program)
  install(FILES LICENSE TYPE DOC COMPONENT program)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/manyrun)

install(TARGETS ${MANYRUN_ENGINE_LIBRARIES} EXPORT manyrun ARCHIVE COMPONENT engine)
install(DIRECTORY engine DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/manyrun COMPONENT engine
        FILES_MATCHING PATTERN *.h)
install(EXPORT manyrun NAMESPACE manyrun:: FILE manyrun-targets.cmake DESTINATION ${package_dir}
        COMPONENT engine)

write_basic_package_version_file(${PROJECT_BINARY_DIR}/manyrun-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/manyrun-config.cmake ${PROJECT_BINARY_DIR}/manyrun-config-version.cmake
        DESTINATION ${package_dir} COMPONENT engine)

if(PROJECT_IS_TOP_LEVEL AND MANYRUN_BUILD_SERVICE)
  include(cmake/package.cmake)
endif()
