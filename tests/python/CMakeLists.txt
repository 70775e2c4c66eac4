set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>)
snipgate_pytest(python_old PATH package ENVIRONMENT ${environment})
add_test(NAME python_new COMMAND ${PROJECT_SOURCE_DIR}/tests/with-agents -B -m pytest -q .
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python_new PROPERTIES LABELS pytest TIMEOUT 900 SKIP_RETURN_CODE 77
                     ENVIRONMENT "${environment}")
