snipgate_layer(snipgate_corpus_runner
  SOURCES canaries.cpp examination.cpp other_validator.cpp prover.cpp repair.cpp run.cpp
          test_bed.cpp trial.cpp trial_job.cpp verdict.cpp
  PUBLIC snipgate_cases snipgate_api snipgate_executor
  PRIVATE snipgate_fmt PkgConfig::re2 PkgConfig::utf8proc
  COLD)
