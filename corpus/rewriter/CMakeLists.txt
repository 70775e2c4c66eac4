snipgate_layer(snipgate_rewriter
  SOURCES cutting.cpp forms.cpp fuzz.cpp fuzz_case.cpp fuzz_report.cpp minimise.cpp
          parsed_snippet.cpp placeholder_numbers.cpp rewrite.cpp search.cpp sites.cpp slots.cpp
          spellings.cpp
  PUBLIC snipgate_cases snipgate_corpus_runner
  PRIVATE snipgate_api snipgate_fmt nlohmann_json::nlohmann_json Threads::Threads)
