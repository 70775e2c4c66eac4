# Checking and rendering, which build without the executor.
snipgate_layer(snipgate_check
  SOURCES check/approval_rate.cpp check/block_checks.cpp check/classify.cpp check/explain.cpp
          check/extract_code.cpp check/fragment.cpp check/instruction.cpp check/libraries.cpp
          check/tool_description.cpp check/validator.cpp render/check_gate.cpp
          render/check_summary.cpp render/classification.cpp render/formats.cpp render/gate.cpp
          render/formats/json.cpp render/markup.cpp render/preview.cpp render/prompt_review.cpp
          render/wording.cpp render/formats/agent.cpp render/formats/github.cpp
          render/formats/junit.cpp render/formats/markdown.cpp render/formats/sarif.cpp
          render/formats/text.cpp
  PUBLIC snipgate_base snipgate_prompts
  PRIVATE snipgate_rules snipgate_classify snipgate_instruction PkgConfig::re2 PkgConfig::utf8proc)
target_compile_definitions(snipgate_check PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
target_include_directories(snipgate_check PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)

if(SNIPGATE_EXECUTOR)
  snipgate_layer(snipgate_api
    SOURCES run/backends.cpp run/doctor.cpp run/figure_scaling.cpp run/installed.cpp run/job.cpp
            run/reminders.cpp run/request_checks.cpp run/runner.cpp run/session.cpp run/supplies.cpp
            run/table_checks.cpp run/trial_runs.cpp run/versions.cpp
    PUBLIC snipgate_check
    PRIVATE snipgate_rules snipgate_executor PkgConfig::re2 PkgConfig::utf8proc)
  snipgate_embed(snipgate_api FUNCTION snipgate::trial_files FILES run/trials.txt)
  snipgate_embed(snipgate_api FUNCTION snipgate::scaling_files FILES run/figure_scaling.toml run/figure_scaling.py)
endif()
