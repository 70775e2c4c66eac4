# audit.cpp   `policy audit`: compares a policy's API tables with the installed libraries
# generator/  `policy tables`: writes API tables from the installed libraries
# crawler/    inspects the libraries for both; its Python files run in the sandbox
# tables/     reads the files of API tables for all three
snipgate_layer(snipgate_audit
  SOURCES audit.cpp report.cpp crawler/crawl.cpp crawler/prober.cpp generator/generate.cpp
          generator/member_table.cpp generator/starting_table.cpp generator/toml_text.cpp
          tables/library_table.cpp tables/references.cpp
  PUBLIC snipgate_check snipgate_rules snipgate_executor
  PRIVATE snipgate_lint snipgate_fmt PkgConfig::re2 tomlplusplus::tomlplusplus
  COLD)
target_include_directories(snipgate_audit PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)

# The modules are loaded in this order, so each follows those that it imports.
snipgate_embed(snipgate_audit FUNCTION snipgate::review::crawler_sources
  BASE ${CMAKE_CURRENT_SOURCE_DIR}/crawler
  FILES plan.py members.py loading.py inventory.py signatures.py classes.py references.py
        hazards.py walk.py main.py)

file(GLOB audit_data CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/policies
     ${PROJECT_SOURCE_DIR}/policies/matched/*.toml ${PROJECT_SOURCE_DIR}/policies/samples/*.py)
snipgate_embed(snipgate_audit FUNCTION snipgate::review::audit_files
               BASE ${PROJECT_SOURCE_DIR}/policies FILES ${audit_data})
