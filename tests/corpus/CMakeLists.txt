snipgate_suite(case_tests
  SOURCES case_reader_test.cpp rules_test.cpp
  LINK snipgate_cases)

foreach(part against built_in policies reports runner)
  snipgate_pytest(corpus_${part} PATH test_${part}.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>;PYTEST_ADDOPTS=-s")
endforeach()
