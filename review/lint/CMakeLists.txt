snipgate_layer(snipgate_lint
  SOURCES bad_limits.cpp bad_patterns.cpp context.cpp dead_entries.cpp effective_settings.cpp
          lint.cpp lint_data.cpp load_errors.cpp redundant_entries.cpp report.cpp risky_grants.cpp
          schema.cpp show.cpp table_walk.cpp unknown_names.cpp
  PUBLIC snipgate_check snipgate_rules
  PRIVATE snipgate_fmt PkgConfig::re2 tomlplusplus::tomlplusplus
  COLD)
snipgate_embed(snipgate_lint FUNCTION snipgate::lint::lint_files
               BASE ${PROJECT_SOURCE_DIR}/policies FILES lint.toml)
