file(GLOB sources CONFIGURE_DEPENDS *.cpp)
snipgate_layer(snipgate_prompts
  SOURCES ${sources}
  PUBLIC snipgate_source
  PRIVATE snipgate_syntax nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::yaml
          $<TARGET_NAME_IF_EXISTS:snipgate_toml_code> tomlplusplus::tomlplusplus)
