snipgate_layer(snipgate_mcp
  SOURCES answer.cpp call_queue.cpp encoded_size.cpp resources.cpp revision.cpp server.cpp
          shared_session.cpp stdio.cpp tools.cpp
  PUBLIC snipgate_api nlohmann_json::nlohmann_json
  PRIVATE snipgate_fmt snipgate_system Threads::Threads
  COLD)
snipgate_embed(snipgate_mcp FUNCTION snipgate::mcp::schema_files FILES output_schemas.json)
target_compile_definitions(snipgate_mcp PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
