add_executable(time_check time_check.cpp)
target_link_libraries(time_check PRIVATE snipgate_check snipgate_policy snipgate_syntax
                                         snipgate_grammar snipgate_fmt)
snipgate_configure(time_check)
snipgate_link_for_start(time_check)
set_target_properties(time_check PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
