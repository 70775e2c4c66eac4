snipgate_layer(snipgate_init
  SOURCES code_hints.cpp draft.cpp init.cpp needs.cpp report.cpp risks.cpp search.cpp workflow.cpp
  PUBLIC snipgate_check
  PRIVATE snipgate_lint snipgate_fmt PkgConfig::re2 nlohmann_json::nlohmann_json
  COLD)
snipgate_embed(snipgate_init FUNCTION snipgate::init::init_files
               FILES chart_libraries.txt module_functions.txt starter.toml)
