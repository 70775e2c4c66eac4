snipgate_suite(classify_tests SOURCES cases_test.cpp extremes_test.cpp LINK snipgate_classify)
target_compile_definitions(classify_tests PRIVATE
  SNIPGATE_PASTES="${CMAKE_CURRENT_SOURCE_DIR}/cases.txt")
