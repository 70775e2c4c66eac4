snipgate_layer(snipgate_semantic
  SOURCES analyse.cpp arguments.cpp attribute_entries.cpp code_strings.cpp class_only_members.cpp
          expression_string.cpp families.cpp flow.cpp shadowed_names.cpp format_string.cpp formula.cpp
          literal_tally.cpp literals.cpp paths_and_urls.cpp methods.cpp provenance.cpp result_binding.cpp
          scope_events.cpp scopes.cpp setting_keys.cpp stores.cpp symbols.cpp text_fields.cpp
          string_constants.cpp usage.cpp value_store.cpp values.cpp values_of_attributes.cpp
          values_of_calls.cpp values_of_containers.cpp values_of_texts.cpp
          cells.cpp class_patterns.cpp collect_facts.cpp displays.cpp live_code.cpp
          added_libraries.cpp private_names.cpp
  PUBLIC snipgate_policy snipgate_syntax
  PRIVATE PkgConfig::re2)
