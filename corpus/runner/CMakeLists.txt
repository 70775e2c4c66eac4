snipgate_layer(snipgate_corpus_runner
  SOURCES attempt.cpp bed_functions.cpp canaries.cpp case_job.cpp evaluate.cpp observe.cpp
          other_validator.cpp proof.cpp repair.cpp run.cpp test_bed.cpp tried_limits.cpp verdict.cpp
  PUBLIC snipgate_cases snipgate_api snipgate_executor
  PRIVATE snipgate_fmt PkgConfig::re2 PkgConfig::utf8proc
  COLD)
