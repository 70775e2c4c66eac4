# What is installed: in a prefix, in a .deb, or in a wheel. See docs/reference/installing.md.
include(GNUInstallDirs)

if(SKBUILD)
  set(data snipgate)
  set(notices snipgate/notices)
  install(TARGETS snipgate DESTINATION ${SKBUILD_SCRIPTS_DIR})
  # The library takes its own along, apart from those that the program needs of the system too.
  set_target_properties(snipgate_shared PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS snipgate_shared DESTINATION snipgate RUNTIME_DEPENDENCY_SET needed)
  install(RUNTIME_DEPENDENCY_SET needed DESTINATION snipgate
          PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|dl|m|pthread|gcc_s|stdc..|seccomp|unistring))[.]so")
else()
  set(data ${CMAKE_INSTALL_DATADIR}/snipgate)
  set(notices ${CMAKE_INSTALL_DOCDIR}/notices)
  install(TARGETS snipgate)
  install(TARGETS snipgate_shared EXPORT snipgate INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  foreach(folder IN LISTS public_headers)
    install(DIRECTORY ${folder}/snipgate TYPE INCLUDE)
  endforeach()
  install(FILES LICENSE TYPE DOC RENAME copyright)

  include(CMakePackageConfigHelpers)
  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/snipgate)
  install(EXPORT snipgate NAMESPACE snipgate:: FILE snipgateConfig.cmake DESTINATION ${package})
  write_basic_package_version_file(snipgateConfigVersion.cmake COMPATIBILITY SameMajorVersion)
  install(FILES ${PROJECT_BINARY_DIR}/snipgateConfigVersion.cmake DESTINATION ${package})

  set(scripts apps/cli/arguments/scripts)
  install(FILES ${scripts}/snipgate.bash TYPE DATA RENAME bash-completion/completions/snipgate)
  install(FILES ${scripts}/snipgate.fish TYPE DATA RENAME fish/vendor_completions.d/snipgate.fish)
  install(FILES ${scripts}/snipgate.zsh TYPE DATA RENAME zsh/site-functions/_snipgate)
endif()

install(DIRECTORY corpus/cases DESTINATION ${data}/corpus)
install(PROGRAMS corpus/adapters/adapter.py DESTINATION ${data}/corpus/adapters)
install(FILES corpus/README.md DESTINATION ${data}/corpus)
install(FILES policies/policy.schema.json DESTINATION ${data})

# The licences of what is compiled in, as far as the system keeps them where Debian does.
get_property(grammar_licences GLOBAL PROPERTY SNIPGATE_GRAMMAR_LICENCES)
foreach(licence IN LISTS grammar_licences)
  string(REGEX REPLACE ".*/([^/]+)/package/LICENSE" "\\1" name ${licence})
  install(FILES ${licence} DESTINATION ${notices} RENAME ${name})
endforeach()
foreach(name libcli11 libexpat1 libexpected libfmt libmd libre2 libsqlite3 libtomlplusplus libutf8proc libyaml
             nlohmann-json3)
  install(FILES /usr/share/doc/${name}-dev/copyright DESTINATION ${notices} RENAME ${name} OPTIONAL)
endforeach()

if(NOT SKBUILD AND PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The snipgate authors")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "checks Python that a model wrote, and runs it in a sandbox")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The command, the library with its C and C++ headers, and the corpus.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Checking needs none of them. libcurl is loaded when a run uses the network, and libmicrohttpd
  # by a worker.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy, python3-pandas, python3-scipy, libcurl4, libmicrohttpd12")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3-matplotlib, python3-openpyxl, python3-requests, python3-seaborn")
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
