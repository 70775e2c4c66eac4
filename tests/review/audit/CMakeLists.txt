snipgate_pytest(audit PATH . ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
