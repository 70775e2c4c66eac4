set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>)
snipgate_pytest(python_old PATH package ENVIRONMENT ${environment})
snipgate_pytest(mcp_protocol PATH test_protocol.py ENVIRONMENT ${environment})
snipgate_pytest(mcp_answers PATH test_answers.py ENVIRONMENT ${environment})
snipgate_suite(mcp_tests SOURCES resources_test.cpp LINK snipgate_mcp)
add_test(NAME python_new COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-agents -B -m pytest -q
                                 package clients WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python_new PROPERTIES LABELS pytest TIMEOUT 900 SKIP_RETURN_CODE 77
                     ENVIRONMENT "${environment}")
