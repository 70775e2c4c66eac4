snipgate_pytest(diff PATH . ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
