snipgate_layer(snipgate_semantic
  SOURCES analyse.cpp attribute_entries.cpp declarations.cpp families.cpp forged_names.cpp
          formula.cpp locations.cpp methods.cpp provenance.cpp setting_keys.cpp
          arguments.cpp code_strings.cpp expression_string.cpp flow.cpp
          format_string.cpp literal_tally.cpp literals.cpp result_binding.cpp scope_events.cpp scopes.cpp stores.cpp
          symbols.cpp text_fields.cpp usage.cpp value_store.cpp values.cpp values_of_calls.cpp
          values_of_containers.cpp values_of_texts.cpp
  PUBLIC snipgate_policy snipgate_syntax
  PRIVATE PkgConfig::re2)
