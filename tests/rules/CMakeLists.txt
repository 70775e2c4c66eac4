snipgate_suite(rule_tests
  SOURCES cases_test.cpp cells_test.cpp findings_test.cpp growth_test.cpp pages_test.cpp
          hints_test.cpp named_things_test.cpp
  LINK snipgate_rules PkgConfig::re2)
target_compile_definitions(rule_tests PRIVATE
  SNIPGATE_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases"
  SNIPGATE_RULES_MANUAL="${PROJECT_SOURCE_DIR}/docs/reference/rules.md")
