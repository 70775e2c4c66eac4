snipgate_layer(snipgate_prompts
  SOURCES baseline.cpp blocks.cpp document.cpp file_kind.cpp json_reader.cpp
          marks.cpp notebook.cpp passages.cpp prompt.cpp python_text.cpp record.cpp reply.cpp
          scalars.cpp traced_text.cpp yaml_reader.cpp
  PUBLIC snipgate_source
  PRIVATE snipgate_syntax nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::yaml)
