# cmake --install, find_package(ncdseq), and CPack's .deb and source tarball.
include(CMakePackageConfigHelpers)

# Libraries from modules or conda are then found without LD_LIBRARY_PATH.
set_target_properties(ncdseq_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ncdseq_cli)
install(TARGETS ncdseq EXPORT ncdseq-targets)
foreach(header ncdseq sequence/reader sequence/input support/error support/fields support/range workflow/versions)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES include/ncdseq/${header}.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ncdseq/${folder})
endforeach()
install(FILES LICENSE TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples configs jobs DESTINATION ${CMAKE_INSTALL_DATADIR}/ncdseq OPTIONAL USE_SOURCE_PERMISSIONS
  PATTERN quickstart.sh EXCLUDE PATTERN setup.sh EXCLUDE)

# The program writes its own manual and completion, at install time, so that a build never has to run it.
install(CODE "
  execute_process(COMMAND \"$<TARGET_FILE:ncdseq_cli>\" --man
    OUTPUT_FILE \"${PROJECT_BINARY_DIR}/ncdseq.1\" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND \"$<TARGET_FILE:ncdseq_cli>\" --completion
    OUTPUT_FILE \"${PROJECT_BINARY_DIR}/ncdseq.bash\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${PROJECT_BINARY_DIR}/ncdseq.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/ncdseq.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME ncdseq)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ncdseq)
write_basic_package_version_file(ncdseq-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT ncdseq-targets NAMESPACE ncdseq:: DESTINATION ${package_folder})
install(FILES cmake/ncdseq-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/ncdseq-config-version.cmake
  DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ncdseq authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME ncdseq-${PROJECT_VERSION})
# CPack matches whole paths, and the checkout may itself lie below a folder named build.
string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" source_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES
  "^${source_pattern}/(build[^/]*/|\\.git(/|$)|\\.env/|[^/]*\\.(h5|partial)(/|$))" "/__pycache__/" "/\\.[a-z]+_cache/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
