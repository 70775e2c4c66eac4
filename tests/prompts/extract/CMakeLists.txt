set(parts prose values notebooks outputs command applications templates transcripts folders
          pseudo_code conversations traces)
# A sanitizer's quarantine would show as growth.
if(NOT SNIPGATE_SANITIZE)
  list(APPEND parts memory)
endif()
foreach(part IN LISTS parts)
  snipgate_pytest(prompts_${part} PATH test_${part}.py
                  ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
endforeach()
snipgate_suite(extract_code_tests SOURCES extract_code_test.cpp LINK snipgate_check)
