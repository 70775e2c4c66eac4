# The builds under AddressSanitizer with UndefinedBehaviorSanitizer, and under ThreadSanitizer.

if(SNIPGATE_SANITIZE STREQUAL thread)
  set(sanitizers thread)
  add_compile_definitions(SNIPGATE_THREAD_SANITIZER)
else()
  set(sanitizers address,undefined)
endif()
add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${sanitizers})
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

if(NOT SNIPGATE_SANITIZE STREQUAL thread)
  # The coverage that guides libFuzzer, in every layer and in tree-sitter.
  set(SNIPGATE_LIBFUZZER ON)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES -O0)
  return()
endif()

# An -O0 build is for the tests and the short fuzzing runs. Neither uses these slow kinds of coverage.
if(SNIPGATE_LIBFUZZER)
  add_compile_options(-fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)
endif()

# The libraries' headers are read once. That fits only units with the same language options.
add_compile_options(-fPIC -pthread)
file(CONFIGURE OUTPUT library_headers.cpp CONTENT "")
add_library(snipgate_library_headers OBJECT ${PROJECT_BINARY_DIR}/library_headers.cpp)
target_precompile_headers(snipgate_library_headers PRIVATE
  <algorithm> <chrono> <condition_variable> <deque> <filesystem> <fstream> <functional> <future>
  <map> <random> <set> <span> <sstream> <thread> <unordered_map> <unordered_set> <variant>
  <fmt/format.h> <nlohmann/json.hpp> <re2/re2.h> <tl/expected.hpp>)
