find_package(CLI11 REQUIRED)

# Apart, because the argument parser takes longer to compile than all the rest.
file(GLOB sources CONFIGURE_DEPENDS arguments/*.cpp)
add_library(snipgate_arguments OBJECT ${sources})
target_link_libraries(snipgate_arguments PRIVATE snipgate_api snipgate_cases tl::expected CLI11::CLI11)
target_compile_definitions(snipgate_arguments PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
snipgate_configure(snipgate_arguments)
snipgate_cold(snipgate_arguments)
snipgate_embed(snipgate_arguments FUNCTION snipgate::cli::completion_scripts
               FILES arguments/scripts/snipgate.bash arguments/scripts/snipgate.fish
                     arguments/scripts/snipgate.zsh)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(snipgate ${sources})
target_link_libraries(snipgate PRIVATE
  snipgate_api
  snipgate_audit
  snipgate_corpus_report
  snipgate_corpus_runner
  snipgate_diff
  snipgate_executor
  snipgate_init
  snipgate_lint
  snipgate_mcp
  snipgate_rewriter
  snipgate_service
  snipgate_arguments
  nlohmann_json::nlohmann_json
  Threads::Threads
)
target_compile_definitions(snipgate PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
snipgate_embed(snipgate FUNCTION snipgate::cli::hook_files BASE ${PROJECT_SOURCE_DIR}/scripts/gate.d
               FILES revisions.bash hook-bases.bash paths.bash hook.bash)
snipgate_configure(snipgate)
snipgate_cold(snipgate)
snipgate_link_for_start(snipgate)
set_target_properties(snipgate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
