snipgate_layer(snipgate_api
  SOURCES backends.cpp classify.cpp doctor.cpp explain.cpp job.cpp outcome.cpp request_faults.cpp table_guard.cpp
          instruction.cpp read_options.cpp review.cpp runner.cpp tool.cpp trial_runs.cpp validator.cpp
          prompts/approval_rate.cpp prompts/block_checks.cpp prompts/fragment.cpp
          tool/description.cpp tool/figures.cpp
          render/check_gate.cpp render/check_summary.cpp
          render/audit.cpp render/feedback.cpp render/json.cpp render/preview.cpp render/render.cpp
          render/markup.cpp render/prompt_review.cpp render/terminal.cpp render/text.cpp
          render/lint.cpp render/shown_policy.cpp
          render/gate/github.cpp render/gate/junit.cpp render/gate/markdown.cpp
          render/gate/sarif.cpp render/gate/writers.cpp
  PUBLIC snipgate_prompts
  PRIVATE snipgate_rules snipgate_executor snipgate_review nlohmann_json::nlohmann_json
          snipgate_classify snipgate_instruction PkgConfig::re2 PkgConfig::utf8proc)
snipgate_embed(snipgate_api FUNCTION snipgate::scaling_files FILES tool/scaling.toml tool/scaling.py)
target_compile_definitions(snipgate_api PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
target_include_directories(snipgate_api PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# The installed library: the C++ API of the public headers, and the C API over it.
add_library(snipgate_shared SHARED c/snipgate.cpp)
add_library(snipgate::snipgate ALIAS snipgate_shared)
snipgate_configure(snipgate_shared)
target_link_libraries(snipgate_shared PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,snipgate_api>
                                              nlohmann_json::nlohmann_json)
target_compile_definitions(snipgate_shared PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
target_compile_features(snipgate_shared INTERFACE cxx_std_20)
target_include_directories(snipgate_shared PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(snipgate_shared PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections
                                            LINKER:--as-needed)
set_target_properties(snipgate_shared PROPERTIES OUTPUT_NAME snipgate EXPORT_NAME snipgate
                      LINK_DEPENDS ${exports})
if(SKBUILD)
  # So that the libraries beside it find each other too.
  target_link_options(snipgate_shared PRIVATE LINKER:--disable-new-dtags)
else()
  set_target_properties(snipgate_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()
