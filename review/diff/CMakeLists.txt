snipgate_layer(snipgate_diff
  SOURCES accept_file.cpp checkout.cpp compare.cpp git.cpp import_changes.cpp list_changes.cpp
          origin.cpp pattern_sample.cpp
          probes.cpp replay.cpp report_gate.cpp report_json.cpp report_text.cpp revision.cpp
          scalar_changes.cpp table_changes.cpp table_facts.cpp witness.cpp
  PUBLIC snipgate_check snipgate_rules
  PRIVATE snipgate_cases snipgate_system snipgate_fmt
          nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
  COLD)
