# The checker as WebAssembly, which js/build puts into the npm package.
set(sources checker.cpp command.cpp exchange.cpp system_calls.cpp)
if(NOT EMSCRIPTEN)
  # Never built: it tells clang-tidy and editors how to read these files.
  add_library(snipgate_wasm OBJECT EXCLUDE_FROM_ALL ${sources})
else()
  # `snipgate check` is the native program's own code.
  set(command batch_check check_command check_inputs console files input_list policy_in_use progress
              record_reader run_in_order)
  list(TRANSFORM command REPLACE ".+" ${PROJECT_SOURCE_DIR}/apps/cli/\\0.cpp)
  add_executable(snipgate_wasm ${sources} ${command} ${PROJECT_SOURCE_DIR}/base/descriptor.cpp)
  set_target_properties(snipgate_wasm PROPERTIES OUTPUT_NAME snipgate SUFFIX .wasm)
  # The macro is glibc's, and there are no signals here.
  target_compile_definitions(snipgate_wasm PRIVATE TEMP_FAILURE_RETRY=)
  # There is no generated JavaScript: src/machine.ts gives the module all that it imports. The stack
  # is as large as a native one, and lies first, so that an overflow traps and overwrites nothing.
  target_link_options(snipgate_wasm PRIVATE
    --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB
    -sSTACK_SIZE=8MB LINKER:--stack-first -sINITIAL_HEAP=4MB
    LINKER:--compress-relocations,--strip-all)
endif()
target_link_libraries(snipgate_wasm PRIVATE snipgate_lint snipgate_fmt)
target_compile_definitions(snipgate_wasm PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
snipgate_configure(snipgate_wasm)
