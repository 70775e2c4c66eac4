snipgate_suite(rewriter_tests
  SOURCES case_writer_test.cpp cutting_test.cpp meaning_test.cpp rewrite_test.cpp search_test.cpp
  LINK snipgate_rewriter)
target_compile_definitions(rewriter_tests PRIVATE
  SNIPGATE_REWRITING_MANUAL="${PROJECT_SOURCE_DIR}/docs/reference/corpus.md")

snipgate_pytest(rewriter_command PATH test_fuzz_command.py
                ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
