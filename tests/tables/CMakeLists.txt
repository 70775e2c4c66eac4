snipgate_pytest(tables PATH . ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
