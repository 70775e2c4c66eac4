# The portable part, which the checker uses too.
snipgate_layer(snipgate_base
  SOURCES base64.cpp cell_format.cpp columnar.cpp csv.cpp ip_address.cpp
          json_reader.cpp json_text.cpp printed_text.cpp read_options.cpp
          table.cpp terminal.cpp
  PUBLIC tl::expected nlohmann_json::nlohmann_json
  PRIVATE snipgate_fmt PkgConfig::re2 PkgConfig::utf8proc)

# Apart, because the table compiler needs it early in the build.
snipgate_layer(snipgate_sha256 SOURCES sha256.cpp PRIVATE snipgate_fmt PkgConfig::md)

if(SNIPGATE_HAS_PROGRAM)
  snipgate_layer(snipgate_system
    SOURCES descriptor.cpp file_names.cpp subprocess.cpp
    PUBLIC tl::expected
    PRIVATE snipgate_fmt PkgConfig::utf8proc)
endif()
