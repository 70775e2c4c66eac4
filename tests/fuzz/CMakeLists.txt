set(path ${PROJECT_SOURCE_DIR}/fuzz:${PROJECT_SOURCE_DIR}/tests/analyzer/syntax:${PROJECT_SOURCE_DIR}/executor)
snipgate_pytest(fuzz PATH .
                ENVIRONMENT PYTHONPATH=${path} SNIPGATE_DUMP_TREE=$<TARGET_FILE:dump_tree>
                            SNIPGATE_FUZZ_REPLAY=$<TARGET_FILE:fuzz_replay>)
