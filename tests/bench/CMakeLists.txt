snipgate_pytest(bench_speed PATH test_speed.py
                ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
# A sanitizer's quarantine would show as growth in the soak.
if(NOT SNIPGATE_SANITIZE)
  snipgate_pytest(bench_runs PATH test_runs.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
  add_test(NAME bench_sessions COMMAND ${PROJECT_SOURCE_DIR}/tests/with-agents -B -m pytest -q
                                       ${CMAKE_CURRENT_SOURCE_DIR}/test_session_benchmark.py)
  set_tests_properties(bench_sessions PROPERTIES LABELS pytest TIMEOUT 900 SKIP_RETURN_CODE 77
                       ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  snipgate_pytest(bench_tables PATH test_tables.py
                  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  snipgate_pytest(bench_libraries PATH test_libraries_benchmark.py
                  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  snipgate_pytest(bench_transcripts PATH test_refusals_in_transcripts.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
  snipgate_pytest(bench_replay PATH test_replay.py
                  ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  snipgate_pytest(bench_worker PATH test_worker.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
endif()
snipgate_pytest(bench_refusals PATH test_refusal_benchmark.py
                ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
