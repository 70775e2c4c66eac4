snipgate_layer(snipgate_corpus_report
  SOURCES html.cpp json.cpp junit.cpp matrix_svg.cpp tally.cpp text.cpp wording.cpp
  PUBLIC snipgate_corpus_runner
  PRIVATE snipgate_fmt snipgate_sha256
  COLD)

snipgate_embed(snipgate_corpus_report FUNCTION snipgate::corpus::style_sheets FILES report.css)
