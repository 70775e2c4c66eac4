snipgate_layer(snipgate_fuzz_targets
  SOURCES targets/decoder.cpp targets/policy.cpp targets/source.cpp targets/strings.cpp
          targets/prompts.cpp targets/target.cpp targets/wire.cpp
  PRIVATE snipgate_api snipgate_executor snipgate_audit snipgate_lint snipgate_semantic snipgate_fmt
          snipgate_worker_base tomlplusplus::tomlplusplus)
target_compile_definitions(snipgate_fuzz_targets PRIVATE
  SNIPGATE_FUZZ_POLICIES="${CMAKE_CURRENT_SOURCE_DIR}/policies")
if(NOT SNIPGATE_LIBFUZZER)
  # Here they only replay a few files.
  target_compile_options(snipgate_fuzz_targets PRIVATE -O0)
endif()

add_executable(fuzz_replay replay.cpp)
target_link_libraries(fuzz_replay PRIVATE snipgate_fuzz_targets)
snipgate_configure(fuzz_replay)

if(SNIPGATE_LIBFUZZER)
  add_executable(fuzzer libfuzzer.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # It cannot be linked, but the compiler and clang-tidy see it.
  add_library(fuzzer OBJECT libfuzzer.cpp)
endif()
target_link_libraries(fuzzer PRIVATE snipgate_fuzz_targets)
snipgate_configure(fuzzer)
