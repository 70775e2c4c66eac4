snipgate_suite(call_tests
  SOURCES ../fixture.cpp dispatcher_test.cpp file_attributes_test.cpp host_function_test.cpp
  LINK snipgate_executor snipgate_fmt PkgConfig::seccomp)
