snipgate_layer(snipgate_cases
  SOURCES format/case_reader.cpp format/case_writer.cpp format/cells.cpp format/classes.cpp
          format/need.cpp format/placeholders.cpp format/selection.cpp
  PUBLIC snipgate_rules
  PRIVATE snipgate_fmt PkgConfig::re2 PkgConfig::utf8proc tomlplusplus::tomlplusplus
  COLD)

file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases cases/*.toml)
snipgate_embed(snipgate_cases FUNCTION snipgate::corpus::case_files
               BASE ${CMAKE_CURRENT_SOURCE_DIR}/cases FILES ${cases})

if(SNIPGATE_EXECUTOR)
  add_subdirectory(report)
  add_subdirectory(rewriter)
  add_subdirectory(runner)
endif()
