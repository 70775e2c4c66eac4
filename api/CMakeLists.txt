# Checking and rendering, which build without the executor.
file(GLOB sources CONFIGURE_DEPENDS check/*.cpp render/*.cpp render/formats/*.cpp)
snipgate_layer(snipgate_check
  SOURCES ${sources}
  PUBLIC snipgate_base snipgate_prompts
  PRIVATE snipgate_rules snipgate_classify snipgate_instruction PkgConfig::re2 PkgConfig::utf8proc)
file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/render render/findings/*.md)
snipgate_embed(snipgate_check FUNCTION snipgate::finding_pages
               BASE ${CMAKE_CURRENT_SOURCE_DIR}/render FILES ${pages})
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
