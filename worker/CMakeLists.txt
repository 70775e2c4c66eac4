# Everything that needs no socket. The fuzzer links this part alone.
snipgate_layer(snipgate_worker
  SOURCES config/auth.cpp config/settings.cpp config/state_folder.cpp
          job_result.cpp log.cpp metrics.cpp response.cpp
          store/budgets.cpp store/database.cpp store/job_store.cpp store/records.cpp
          store/schema.cpp store/workspaces.cpp
          jobs/execution.cpp jobs/job_response.cpp jobs/job_status.cpp jobs/scheduler.cpp
          jobs/cell_execution.cpp jobs/kept_files.cpp jobs/named_session.cpp
          jobs/job_failures.cpp jobs/run_data_response.cpp jobs/run_queue.cpp
          jobs/session_registry.cpp
          http/json_fields.cpp http/request_parser.cpp
  PUBLIC snipgate_api snipgate_executor snipgate_policy snipgate_fmt nlohmann_json::nlohmann_json
  PRIVATE snipgate_sha256 PkgConfig::sqlite3 tomlplusplus::tomlplusplus)
target_compile_definitions(snipgate_worker PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")

snipgate_layer(snipgate_service
  SOURCES http/connections.cpp http/dispatcher.cpp http/http_server.cpp http/listener.cpp
          http/microhttpd.cpp http/routes.cpp http/service.cpp http/startup_checks.cpp
          http/thread_pool.cpp
  PUBLIC snipgate_worker
  PRIVATE ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:snipgate_carried_microhttpd>)
# Only its headers: http/microhttpd.cpp loads the library when a worker starts.
target_include_directories(snipgate_service SYSTEM PRIVATE ${microhttpd_INCLUDE_DIRS})
target_compile_definitions(snipgate_service PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
snipgate_embed(snipgate_service FUNCTION snipgate::worker::api_description
               BASE ${CMAKE_CURRENT_SOURCE_DIR}/http FILES openapi.yaml)
