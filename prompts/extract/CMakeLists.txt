snipgate_layer(snipgate_prompts
  SOURCES baseline.cpp blocks.cpp document.cpp fences.cpp file_kind.cpp json_reader.cpp lines.cpp
          marks.cpp notebook.cpp passages.cpp prompt.cpp python_text.cpp record.cpp reply.cpp
          scalars.cpp traced_text.cpp yaml_reader.cpp
  PUBLIC tl::expected
  PRIVATE snipgate_syntax nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::yaml)
