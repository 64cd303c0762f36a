# Says what `cmake --install` installs, and how CPack wraps that as a tarball and a .deb.
include(GNUInstallDirs)
set(data_dir ${CMAKE_INSTALL_DATADIR}/patchset)

if(PATCHSET_STATIC AND CMAKE_BUILD_TYPE STREQUAL "Release")
  install(CODE "set(CMAKE_INSTALL_DO_STRIP ON)")
endif()
install(TARGETS patchset)
install(DIRECTORY fn/argocd fn/helm fn/kustomize DESTINATION ${data_dir} PATTERN PatchSet PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(FILES fn/catalog.yaml fn/crd.yaml fn/crd-fragment.yaml fn/crd-library.yaml DESTINATION ${data_dir})
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md SECURITY.md THIRD_PARTY_NOTICES TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS)

# The program prints its own completions, so a build for another machine has none.
if(NOT CMAKE_CROSSCOMPILING)
  set(completions ${PROJECT_BINARY_DIR}/completions)
  file(MAKE_DIRECTORY ${completions})
  add_custom_command(TARGET patchset POST_BUILD VERBATIM
    COMMAND patchset completion bash > ${completions}/patchset
    COMMAND patchset completion zsh > ${completions}/_patchset
    COMMAND patchset completion fish > ${completions}/patchset.fish)
  install(FILES ${completions}/patchset DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${completions}/patchset.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

  # Under /usr, Debian's zsh reads vendor-completions only. The prefix is known only when installing.
  install(CODE "
    set(zsh_dir site-functions)
    if(CMAKE_INSTALL_PREFIX MATCHES \"/usr$\" AND EXISTS /etc/debian_version)
      set(zsh_dir vendor-completions)
    endif()
    file(INSTALL \"${completions}/_patchset\"
      DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_dir}\")")
endif()

string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
string(REPLACE x86_64 amd64 architecture ${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE aarch64 arm64 architecture ${architecture})

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME patchset-${PROJECT_VERSION}-${system}-${architecture})
set(CPACK_PACKAGE_CONTACT "The patchset authors" CACHE STRING "The maintainer named in the .deb")
set(CPACK_PACKAGE_DESCRIPTION "A KRM function and command-line filter for kustomize, kpt, Helm and Argo CD.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, curl, git, openssh-client")
if(NOT PATCHSET_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
