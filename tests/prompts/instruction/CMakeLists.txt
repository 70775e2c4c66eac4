snipgate_pytest(prompts_instruction PATH . ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
