snipgate_pytest(bench_speed PATH test_speed.py
                ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
