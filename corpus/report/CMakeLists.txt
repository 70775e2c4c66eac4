snipgate_layer(snipgate_corpus_report
  SOURCES figures.cpp html.cpp html_cases.cpp json.cpp junit.cpp matrix_svg.cpp outcome.cpp
          policy_items.cpp tally.cpp text.cpp text_matrix.cpp wording.cpp
  PUBLIC snipgate_corpus_runner
  PRIVATE snipgate_fmt snipgate_sha256
  COLD)

snipgate_embed(snipgate_corpus_report FUNCTION snipgate::corpus::style_sheets FILES report.css)
