snipgate_suite(base_tests SOURCES csv_test.cpp LINK snipgate_base snipgate_system)
