# What it takes to read a table. The build needs it before the policy layer exists.
snipgate_layer(snipgate_tables
  SOURCES digest.cpp entry_reader.cpp pattern.cpp spelling.cpp table_compiler.cpp table_image.cpp
          toml_section.cpp
  PUBLIC tl::expected
  PRIVATE $<TARGET_NAME_IF_EXISTS:snipgate_toml_code> snipgate_fmt snipgate_sha256 PkgConfig::re2
          tomlplusplus::tomlplusplus)

add_executable(compile_tables table_compiler_main.cpp)
target_link_libraries(compile_tables PRIVATE snipgate_tables snipgate_fmt)
snipgate_configure(compile_tables)
snipgate_cold(compile_tables)
if(EMSCRIPTEN)
  # Node runs it, on the real files.
  target_link_options(compile_tables PRIVATE -sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB)
endif()

snipgate_layer(snipgate_policy
  SOURCES catalog.cpp named_members.cpp policy.cpp policy_file.cpp policy_loader.cpp
          settings.cpp table_choice.cpp
  PUBLIC snipgate_tables
  PRIVATE snipgate_fmt PkgConfig::re2 tomlplusplus::tomlplusplus)

file(GLOB policy_data CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/policies
     ${PROJECT_SOURCE_DIR}/policies/profiles/*.toml ${PROJECT_SOURCE_DIR}/policies/libraries/*.toml
     ${PROJECT_SOURCE_DIR}/policies/members/*.toml)
set(embedded ${policy_data})
if(EMSCRIPTEN)
  # Only `policy audit` and `policy diff` read the text of the other tables.
  list(FILTER embedded INCLUDE REGEX "^profiles/|^members/builtins[.]toml$")
endif()
snipgate_embed(snipgate_policy FUNCTION snipgate::policy_files BASE ${PROJECT_SOURCE_DIR}/policies
               FILES ${embedded})

# A error in a table fails the build here, with its file and line.
set(tables ${policy_data})
list(FILTER tables EXCLUDE REGEX "^profiles/")
list(TRANSFORM tables PREPEND ${PROJECT_SOURCE_DIR}/policies/)
set(compiled ${CMAKE_CURRENT_BINARY_DIR}/built_in_tables.cpp)
add_custom_command(
  OUTPUT ${compiled}
  COMMAND compile_tables ${compiled} ${tables}
  DEPENDS compile_tables ${tables}
  COMMENT "Compiling the API tables"
  VERBATIM)
target_sources(snipgate_policy PRIVATE ${compiled})
set_source_files_properties(${compiled} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
