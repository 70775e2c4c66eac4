if(NOT SNIPGATE_SANITIZE)
  snipgate_pytest(packages_native PATH test_native.py
                  ENVIRONMENT SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>)
  snipgate_pytest(packages_release PATH test_release.py
                  ENVIRONMENT SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>)
  add_test(NAME packages_python COMMAND ${PROJECT_SOURCE_DIR}/tests/with-agents -B -m pytest -q
                                        ${CMAKE_CURRENT_SOURCE_DIR}/test_python.py)
  set_tests_properties(packages_python PROPERTIES LABELS pytest TIMEOUT 1800 SKIP_RETURN_CODE 77
                       ENVIRONMENT SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>)
endif()
