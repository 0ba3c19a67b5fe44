# What is installed, and the Debian package. The folders are fixed, since the programs and the library find
# each other from their own places: that is also what lets an installed tree be moved.

include(CMakePackageConfigHelpers)

set(programs kernscope kernscope-worker)
if(TARGET kernscope-gui)
  list(APPEND programs kernscope-gui)
  install(FILES gui/kernscope.desktop DESTINATION share/applications)
  install(FILES gui/kernscope.svg DESTINATION share/icons/hicolor/scalable/apps)
endif()
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/../lib/kernscope")
set_target_properties(kernscope_library PROPERTIES INSTALL_RPATH "$ORIGIN/kernscope")
# The older kind of path also serves the libraries that a bundled libedit needs.
target_link_options(kernscope PRIVATE LINKER:--disable-new-dtags)
install(TARGETS ${programs} kernscope_library RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
set_target_properties(kernscope_opencl PROPERTIES INSTALL_RPATH "$ORIGIN/..;$ORIGIN")
install(TARGETS kernscope_opencl LIBRARY DESTINATION lib/kernscope)
set_target_properties(kernscope_cuda kernscope_cudart PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..;$ORIGIN/../..")
install(TARGETS kernscope_cuda kernscope_cudart LIBRARY DESTINATION lib/kernscope/cuda)
install(DIRECTORY library/include/ DESTINATION include)
install(DIRECTORY samples DESTINATION share/kernscope PATTERN build EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/kernscope)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/kernscope)
install(FILES LICENSE DESTINATION share/doc/kernscope RENAME copyright)

set(made ${PROJECT_BINARY_DIR}/share)
get_target_property(KERNSCOPE_ABI kernscope_library SOVERSION)
configure_file(cmake/KernscopeConfig.cmake.in ${made}/KernscopeConfig.cmake @ONLY)
# Programs written for an earlier release keep working.
write_basic_package_version_file(${made}/KernscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${made}/KernscopeConfig.cmake ${made}/KernscopeConfigVersion.cmake DESTINATION lib/cmake/Kernscope)

add_custom_command(OUTPUT ${made}/kernscope.1 ${made}/kernscope ${made}/_kernscope ${made}/kernscope.fish
  COMMAND kernscope manual > ${made}/kernscope.1
  COMMAND kernscope completion bash > ${made}/kernscope
  COMMAND kernscope completion zsh > ${made}/_kernscope
  COMMAND kernscope completion fish > ${made}/kernscope.fish
  DEPENDS kernscope COMMENT "Writing the man page and the shell completions" VERBATIM)
add_custom_target(installed ALL DEPENDS ${made}/kernscope.1)
add_dependencies(installed ${programs})
install(FILES ${made}/kernscope.1 DESTINATION share/man/man1)
install(FILES ${made}/kernscope DESTINATION share/bash-completion/completions)
install(FILES ${made}/_kernscope DESTINATION share/zsh/vendor-completions)
install(FILES ${made}/kernscope.fish DESTINATION share/fish/vendor_completions.d)

# Each notice comes from the package whose code is built in or bundled, so the two cannot drift apart.
function(kernscope_install_notices)
  cmake_parse_arguments(notice "" "" "OF;AS" ${ARGN})
  foreach(package ${notice_OF})
    file(REAL_PATH /usr/share/doc/${package}/copyright text)
    if(EXISTS ${text})
      install(FILES ${text} DESTINATION share/doc/kernscope/notices RENAME ${package}.txt ${notice_AS})
    else()
      install(CODE "message(WARNING \"${package} has no licence notice here; add one before you pass this on\")"
              ${notice_AS})
    endif()
  endforeach()
endfunction()
kernscope_install_notices(OF llvm-22-dev libclang-22-dev libclc-22 libcli11-dev nlohmann-json3-dev libfmt-dev
                             libtomlplusplus-dev)

# For the tarball: the small libraries whose versions differ between distributions.
set(bundled COMPONENT bundled EXCLUDE_FROM_ALL)
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "$<TARGET_FILE:kernscope>" "$<TARGET_FILE:kernscope-worker>"
       RESOLVED_DEPENDENCIES_VAR needed)
  list(FILTER needed INCLUDE REGEX "/lib(bsd|edit|fmt|lz4|md|OpenCL|png16|tomlplusplus|xxhash)\\.so")
  file(INSTALL ${needed} DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/kernscope" FOLLOW_SYMLINK_CHAIN)
]] ${bundled})
kernscope_install_notices(OF libbsd0 libedit2 liblz4-1 libmd0 libpng16-16 libxxhash0 ocl-icd-libopencl1 AS ${bundled})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME kernscope)
set(CPACK_PACKAGE_CONTACT "The Kernscope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "emulator, checker and debugger for GPU kernels")
set(CPACK_PACKAGE_DESCRIPTION "Runs OpenCL and CUDA kernels with no GPU, checks their accesses, races and barriers,
steps through any work-item, and compares the results with a real device.
With the inspector, and the C++ library and its headers.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "pocl-opencl-icd | opencl-icd, libgmock-dev")
if(TARGET kernscope-gui)
  # Qt loads its display drivers at run time, where the scan of linked libraries cannot see them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS qt6-qpa-plugins)
endif()
include(CPack)
