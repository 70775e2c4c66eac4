foreach(part arrow artifacts charts check debian_13 inputs network progress readme results run
             real_input refusal_benchmark)
  snipgate_pytest(cli_${part} PATH test_${part}.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>;PYTEST_ADDOPTS=-s"
                              PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endforeach()
