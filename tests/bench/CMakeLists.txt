snipgate_pytest(bench_speed PATH test_speed.py
                ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
# A sanitizer's quarantine would show as growth in the soak.
if(NOT SNIPGATE_SANITIZE)
  snipgate_pytest(bench_runs PATH test_runs.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
  snipgate_pytest(bench_tables PATH test_tables.py
                  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  snipgate_pytest(bench_worker PATH test_worker.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
endif()
snipgate_pytest(bench_refusals PATH test_refusal_benchmark.py
                ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
