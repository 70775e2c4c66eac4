snipgate_layer(snipgate_classify
  SOURCES cells.cpp code.cpp dialects.cpp foreign.cpp formula.cpp grid.cpp json_shape.cpp maths.cpp
          paste.cpp syntax_score.cpp table.cpp text.cpp tokens.cpp transcript.cpp
  PUBLIC snipgate_source
  PRIVATE PkgConfig::re2)
