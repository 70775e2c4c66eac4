foreach(part arrow artifacts charts check completions content_coding debian_13 explain fonts formats hooks inputs
             hidden_libraries installed network progress project real_input results run run_notebook supplied_files)
  snipgate_pytest(cli_${part} PATH test_${part}.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>;PYTEST_ADDOPTS=-s"
                              PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endforeach()
