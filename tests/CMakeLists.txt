# Each folder tests the source folder of the same name.
set(parts analyzer/syntax analyzer/policy rules prompts/classify api)
if(SNIPGATE_EXECUTOR)
  list(APPEND parts base executor executor/backends executor/calls prompts/extract
                    prompts/instruction corpus corpus/rewriter review/audit review/diff review/lint
                    review/init worker python apps/cli apps/mcp bench deploy docs fuzz packages
                    scripts/action)
endif()
foreach(part IN LISTS parts)
  add_subdirectory(${part})
endforeach()

snipgate_pytest(layout PATH test_layout.py)
