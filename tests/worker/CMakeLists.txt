set(environment "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>" PYTHONPATH=${PROJECT_BINARY_DIR}/python)
snipgate_pytest(worker PATH . ENVIRONMENT ${environment})
snipgate_pytest(worker_on_postgres PATH . ENVIRONMENT ${environment} SNIPGATE_TEST_STORE=postgres)
