snipgate_suite(checker_tests SOURCES checker_test.cpp LINK snipgate::snipgate)
if(SNIPGATE_EXECUTOR)
  snipgate_suite(c_api_tests SOURCES c_api_test.cpp runner_test.cpp session_test.cpp
                 LINK snipgate::snipgate Threads::Threads)
endif()
