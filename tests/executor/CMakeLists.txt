snipgate_suite(executor_tests
  SOURCES fixture.cpp decoder_test.cpp guard_test.cpp host_test.cpp kernel_test.cpp
          lifetime_test.cpp result_test.cpp pool_test.cpp runtime_test.cpp table_test.cpp
          artifact_test.cpp inputs_test.cpp network_test.cpp transport_test.cpp workspace_test.cpp
          display_test.cpp fork_server_test.cpp thread_test.cpp links_test.cpp private_root_test.cpp
  LINK snipgate_executor snipgate_fmt PkgConfig::seccomp)
# The longest suite starts first, so that it does not end alone.
set_tests_properties(executor_tests PROPERTIES COST 200)
snipgate_pytest(gvisor PATH test_gvisor.py
  ENVIRONMENT SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>
              SNIPGATE_EXECUTOR_TESTS=$<TARGET_FILE:executor_tests>)
snipgate_pytest(displays PATH test_displays.py ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
snipgate_pytest(libraries PATH test_libraries.py ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
snipgate_pytest(tampering PATH test_tampering.py ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
snipgate_pytest(newest_python PATH test_newest_python.py
                ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
