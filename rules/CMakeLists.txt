snipgate_layer(snipgate_rules
  SOURCES
    names.cpp registry.cpp
    attributes/frame_attribute.cpp attributes/private_attribute.cpp
    capabilities/file_access.cpp capabilities/forbidden_capability.cpp capabilities/needs.cpp
    capabilities/network_access.cpp capabilities/unlisted_domain.cpp
    capabilities/unsafe_argument.cpp capabilities/unsafe_path.cpp
    data/ignored_input.cpp data/literal_data.cpp data/missing_df.cpp
    imports/denied_member.cpp
    imports/forbidden_import.cpp imports/library_store.cpp imports/module_as_value.cpp
    imports/star_import.cpp imports/unlisted_member.cpp
    language/forbidden_syntax.cpp language/kept_type.cpp language/reserved_name.cpp
    language/undefined_name.cpp
    source/analysis_limit.cpp
    strings/computed_code_string.cpp strings/text_pattern.cpp strings/unchecked_call.cpp
  PUBLIC snipgate_engine)

file(GLOB rule_pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.md)
snipgate_embed(snipgate_rules FUNCTION snipgate::rule_pages FILES ${rule_pages})
