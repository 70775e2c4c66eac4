# Settings, responses and the parser of requests. The fuzzer links this part alone.
snipgate_layer(snipgate_worker_base
  SOURCES config/auth.cpp config/settings.cpp config/state_folder.cpp config/tokens.cpp
          job_result.cpp log.cpp metrics.cpp response.cpp
          http/json_fields.cpp http/request_parser.cpp
  PUBLIC snipgate_api snipgate_executor snipgate_policy snipgate_fmt nlohmann_json::nlohmann_json
  PRIVATE snipgate_sha256 tomlplusplus::tomlplusplus)

file(GLOB sources CONFIGURE_DEPENDS store/*.cpp jobs/*.cpp)
snipgate_layer(snipgate_worker
  SOURCES ${sources}
  PUBLIC snipgate_worker_base
  PRIVATE snipgate_sha256 PkgConfig::sqlite3 ${CMAKE_DL_LIBS})
# Only its headers: store/libpq.cpp loads the library for a store in PostgreSQL.
target_include_directories(snipgate_worker SYSTEM PRIVATE ${pq_INCLUDE_DIRS})
target_compile_definitions(snipgate_worker PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")

snipgate_layer(snipgate_service
  SOURCES http/connections.cpp http/dispatcher.cpp http/forwarder.cpp http/http_server.cpp
          http/listener.cpp http/microhttpd.cpp http/own_address.cpp http/routes.cpp
          http/service.cpp http/startup_checks.cpp http/thread_pool.cpp http/workspace_routes.cpp
  PUBLIC snipgate_worker
  PRIVATE snipgate_sha256 ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:snipgate_carried_microhttpd>)
target_include_directories(snipgate_service SYSTEM PRIVATE ${curl_INCLUDE_DIRS})
# Only its headers: http/microhttpd.cpp loads the library when a worker starts.
target_include_directories(snipgate_service SYSTEM PRIVATE ${microhttpd_INCLUDE_DIRS})
target_compile_definitions(snipgate_service PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
snipgate_embed(snipgate_service FUNCTION snipgate::worker::api_description
               BASE ${CMAKE_CURRENT_SOURCE_DIR}/http FILES openapi.yaml)
