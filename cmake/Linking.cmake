# Loading the shared C++ libraries takes longer than checking a snippet, so a release program carries
# its own copies. libc, and libseccomp and libunistring, which are under the LGPL, stay shared.

include(CheckLinkerFlag)
include(CMakeDependentOption)
cmake_dependent_option(SNIPGATE_STATIC_LIBRARIES "Link libraries into the program, for a fast start"
                       ON "CMAKE_BUILD_TYPE STREQUAL Release;NOT SNIPGATE_SANITIZE" OFF)

# snipgate_link_for_start(TARGET): for a program whose start-up time matters.
function(snipgate_link_for_start target)
  if(NOT SNIPGATE_STATIC_LIBRARIES)
    return()
  endif()
  set_target_properties(${target} PROPERTIES SNIPGATE_TAKES_ARCHIVES ON)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
  # A shared RE2 would bring a second C++ runtime into the process.
  check_linker_flag(CXX "-static-libstdc++;-static-libgcc" SNIPGATE_HAS_STATIC_RUNTIME)
  if(SNIPGATE_HAS_STATIC_RUNTIME AND SNIPGATE_ARCHIVE_re2)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()

# Such programs get the archives of a pkg-config library and of those that it requires, as a newer RE2
# does Abseil, if all are there. Each must lie beside the shared one, to be of the same version.
function(snipgate_prefer_archive name)
  set(archives ${${name}_LINK_LIBRARIES})
  list(FILTER archives EXCLUDE REGEX "(^|/lib)(atomic|dl|m|pthread|rt)([.](a|so))?$")
  list(TRANSFORM archives REPLACE "[.]so$" .a)
  foreach(archive IN LISTS archives)
    if(NOT EXISTS ${archive})
      return()
    endif()
  endforeach()
  set(SNIPGATE_ARCHIVE_${name} ON PARENT_SCOPE)
  list(TRANSFORM archives REPLACE ".+" "$<$<BOOL:$<TARGET_PROPERTY:SNIPGATE_TAKES_ARCHIVES>>:\\0>")
  set_property(TARGET PkgConfig::${name} PROPERTY INTERFACE_LINK_LIBRARIES
               ${archives} ${${name}_LINK_LIBRARIES})
endfunction()

if(SNIPGATE_STATIC_LIBRARIES)
  foreach(name md re2 utf8proc yaml)
    snipgate_prefer_archive(${name})
  endforeach()
  if(SNIPGATE_EXECUTOR)
    snipgate_prefer_archive(expat)
    snipgate_prefer_archive(sqlite3)
    snipgate_prefer_archive(z)
  endif()
  # Debian has no archive of toml++, but its headers hold all its code. With that compiled in,
  # --as-needed drops the shared one.
  set(snipgate_toml_code ${PROJECT_BINARY_DIR}/toml_code.cpp)
  file(CONFIGURE OUTPUT ${snipgate_toml_code} CONTENT
       "#define TOML_IMPLEMENTATION\n#include <toml++/toml.h>\n")
  add_library(snipgate_toml_code STATIC ${snipgate_toml_code})
  target_link_libraries(snipgate_toml_code PRIVATE tomlplusplus::tomlplusplus)
endif()

# The same goes for fmt. Compiling its code once saves seconds in every layer, and takes knowledge of
# its version.
if(SNIPGATE_STATIC_LIBRARIES AND fmt_VERSION MATCHES "^9[.]")
  add_library(snipgate_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/fmt_code.cpp)
  target_include_directories(snipgate_fmt SYSTEM PUBLIC
                             $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  add_library(snipgate_fmt INTERFACE)
  target_link_libraries(snipgate_fmt INTERFACE
                        $<IF:$<BOOL:${SNIPGATE_STATIC_LIBRARIES}>,fmt::fmt-header-only,fmt::fmt>)
endif()
