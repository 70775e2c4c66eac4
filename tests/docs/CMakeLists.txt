snipgate_pytest(docs PATH . ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>"
                                        PYTHONPATH=${PROJECT_BINARY_DIR}/python)
