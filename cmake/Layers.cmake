# How every layer and test suite of the project is declared.

function(snipgate_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                              $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/base/include>)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                                           -Wno-missing-field-initializers)
  if(SNIPGATE_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  # One translation unit a target: most of the time of a build goes to library headers.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SNIPGATE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  get_target_property(sources ${target} SOURCES)
  if(TARGET snipgate_library_headers AND NOT sources MATCHES "[.]c(;|$)")
    target_precompile_headers(${target} REUSE_FROM snipgate_library_headers)
  endif()
endfunction()

# For code that takes little of any command's time. It then compiles in two thirds of the time.
function(snipgate_cold target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# snipgate_layer(NAME SOURCES file... [PUBLIC target...] [PRIVATE target...] [COLD])
function(snipgate_layer name)
  cmake_parse_arguments(arg "COLD" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  snipgate_configure(${name})
  if(arg_COLD)
    snipgate_cold(${name})
  endif()
endfunction()

# snipgate_suite(NAME SOURCES file... LINK target... [UNDER wrapper]): a GoogleTest program, one
# CTest test. The wrapper is a program that gets the test's command as its arguments.
function(snipgate_suite name)
  cmake_parse_arguments(arg "" "UNDER" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main)
  snipgate_configure(${name})
  add_dependencies(suites ${name})
  # Optimising a test takes far longer than running it.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${arg_UNDER} $<TARGET_FILE:${name}> --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES LABELS gtest TIMEOUT 900)
endfunction()

# snipgate_pytest(NAME PATH path [UNDER wrapper] [ENVIRONMENT NAME=value...]): a pytest run, one
# CTest test.
function(snipgate_pytest name)
  cmake_parse_arguments(arg "" "PATH;UNDER" "ENVIRONMENT" ${ARGN})
  add_test(NAME ${name} COMMAND ${arg_UNDER} ${SNIPGATE_TEST_PYTHON} -B -m pytest -q
                                ${CMAKE_CURRENT_SOURCE_DIR}/${arg_PATH})
  set_tests_properties(${name} PROPERTIES LABELS pytest TIMEOUT 900 ENVIRONMENT "${arg_ENVIRONMENT}")
endfunction()

# snipgate_embed(TARGET FUNCTION namespace::name FILES file...) compiles text files into TARGET:
#   std::span<const std::pair<std::string_view, std::string_view>> name();
# gives each file's path, as written here, and its content. Paths start at BASE, or else at the
# current source folder.
function(snipgate_embed target)
  cmake_parse_arguments(arg "" "FUNCTION;BASE" "FILES" ${ARGN})
  if(NOT arg_BASE)
    set(arg_BASE ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  string(REPLACE "::" "_" stem ${arg_FUNCTION})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  list(TRANSFORM arg_FILES PREPEND ${arg_BASE}/ OUTPUT_VARIABLE inputs)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${arg_FUNCTION} -DBASE=${arg_BASE} "-DFILES=${arg_FILES}"
            -DOUTPUT=${output} -P ${script}
    DEPENDS ${inputs} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
