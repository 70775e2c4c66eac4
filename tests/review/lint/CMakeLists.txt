snipgate_pytest(lint PATH . ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
