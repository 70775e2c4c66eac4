snipgate_layer(snipgate_source
  SOURCES encoding.cpp escapes.cpp fences.cpp identifier.cpp leftover_fence.cpp lexer.cpp
          lexer_strings.cpp lines.cpp magics.cpp number.cpp source.cpp span_finding.cpp token.cpp
  PUBLIC tl::expected
  PRIVATE snipgate_fmt PkgConfig::re2 PkgConfig::utf8proc ${SNIPGATE_UNISTRING})
