snipgate_layer(snipgate_audit
  SOURCES audit.cpp claims.cpp crawl.cpp generate.cpp library_table.cpp member_table.cpp reach.cpp
          report.cpp review.cpp starting_table.cpp toml_text.cpp
  PUBLIC snipgate_check snipgate_rules snipgate_executor
  PRIVATE snipgate_fmt PkgConfig::re2 tomlplusplus::tomlplusplus
  COLD)
target_include_directories(snipgate_audit PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)

# The modules are loaded in this order, so each follows those that it imports.
snipgate_embed(snipgate_audit FUNCTION snipgate::review::crawler_sources
  BASE ${CMAKE_CURRENT_SOURCE_DIR}/crawler
  FILES plan.py members.py loading.py survey.py signatures.py classes.py claims.py hazards.py
        walk.py main.py)

file(GLOB audit_data CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/policies
     ${PROJECT_SOURCE_DIR}/policies/matched/*.toml ${PROJECT_SOURCE_DIR}/policies/samples/*.py)
snipgate_embed(snipgate_audit FUNCTION snipgate::review::audit_files
               BASE ${PROJECT_SOURCE_DIR}/policies FILES ${audit_data})
