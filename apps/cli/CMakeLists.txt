# The commands of the gate, which run nothing. Those in running/ need the executor.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
snipgate_layer(snipgate_gate_commands
  SOURCES ${sources}
  PUBLIC snipgate_diff snipgate_init snipgate_lint nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE snipgate_system
  COLD)
target_compile_definitions(snipgate_gate_commands PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
snipgate_embed(snipgate_gate_commands FUNCTION snipgate::cli::hook_files
               BASE ${PROJECT_SOURCE_DIR}/scripts/gate.d
               FILES revisions.bash hook-bases.bash paths.bash hook.bash)

# The program's own sources only parse arguments, which takes longer to compile than all the rest.
file(GLOB sources CONFIGURE_DEPENDS arguments/*.cpp)
set(commands snipgate_gate_commands)
if(SNIPGATE_EXECUTOR)
  file(GLOB running CONFIGURE_DEPENDS running/*.cpp)
  snipgate_layer(snipgate_running_commands
    SOURCES ${running}
    PRIVATE snipgate_gate_commands snipgate_api snipgate_audit snipgate_corpus_report
            snipgate_corpus_runner snipgate_executor snipgate_mcp snipgate_rewriter snipgate_service
    COLD)
  target_compile_definitions(snipgate_running_commands PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
  list(PREPEND commands snipgate_running_commands)

  file(GLOB running CONFIGURE_DEPENDS arguments/running/*.cpp)
  list(FILTER sources EXCLUDE REGEX /missing_commands[.]cpp$)
  list(APPEND sources ${running})
  # So that clang-tidy knows how to read it.
  add_library(snipgate_missing_commands OBJECT EXCLUDE_FROM_ALL arguments/missing_commands.cpp)
  target_link_libraries(snipgate_missing_commands PRIVATE snipgate_gate_commands CLI11::CLI11)
  snipgate_configure(snipgate_missing_commands)
endif()

add_executable(snipgate ${sources})
target_link_libraries(snipgate PRIVATE ${commands} snipgate_cases CLI11::CLI11)
target_compile_definitions(snipgate PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
snipgate_embed(snipgate FUNCTION snipgate::cli::completion_scripts
               FILES arguments/scripts/snipgate.bash arguments/scripts/snipgate.fish
                     arguments/scripts/snipgate.zsh)
snipgate_configure(snipgate)
snipgate_cold(snipgate)
snipgate_link_for_start(snipgate)
set_target_properties(snipgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
