set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>)
snipgate_pytest(mcp_protocol PATH test_protocol.py ENVIRONMENT ${environment})
snipgate_pytest(mcp_answers PATH test_answers.py ENVIRONMENT ${environment})
snipgate_pytest(mcp_session PATH test_mcp_session.py ENVIRONMENT ${environment})
snipgate_suite(mcp_tests SOURCES resources_test.cpp LINK snipgate_mcp)
add_test(NAME mcp_client COMMAND ${PROJECT_SOURCE_DIR}/tests/with-agents -B -m pytest -q test_mcp_client.py
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(mcp_client PROPERTIES LABELS pytest TIMEOUT 900 SKIP_RETURN_CODE 77
                     ENVIRONMENT "${environment}")
