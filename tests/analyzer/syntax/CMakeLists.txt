snipgate_layer(snipgate_tree_text SOURCES tree_text.cpp PUBLIC snipgate_syntax PRIVATE snipgate_fmt)

snipgate_suite(syntax_tests
  SOURCES limits_test.cpp magics_test.cpp parser_memory_test.cpp source_test.cpp
          syntax_error_test.cpp tree_test.cpp version_test.cpp
  LINK snipgate_tree_text Threads::Threads)

add_executable(dump_tree dump_tree.cpp)
target_link_libraries(dump_tree PRIVATE snipgate_tree_text snipgate_rules)
snipgate_configure(dump_tree)

snipgate_pytest(syntax_differential PATH test_differential.py
                ENVIRONMENT SNIPGATE_DUMP_TREE=$<TARGET_FILE:dump_tree>)
