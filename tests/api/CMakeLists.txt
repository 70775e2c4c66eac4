snipgate_suite(c_api_tests SOURCES c_api_test.cpp runner_test.cpp LINK snipgate::snipgate Threads::Threads)
