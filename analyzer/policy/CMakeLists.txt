snipgate_layer(snipgate_policy
  SOURCES catalog.cpp catalog_loader.cpp digest.cpp pattern.cpp policy.cpp policy_loader.cpp
          settings.cpp spelling.cpp toml_section.cpp
  PUBLIC tl::expected
  PRIVATE fmt::fmt PkgConfig::md PkgConfig::re2 tomlplusplus::tomlplusplus)

file(GLOB policy_data CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/policies
     ${PROJECT_SOURCE_DIR}/policies/profiles/*.toml ${PROJECT_SOURCE_DIR}/policies/libraries/*.toml
     ${PROJECT_SOURCE_DIR}/policies/members/*.toml)
snipgate_embed(snipgate_policy FUNCTION snipgate::policy_files BASE ${PROJECT_SOURCE_DIR}/policies
               FILES ${policy_data})
