# The installed library: the C++ API of the public headers, and the C API over it. Without the
# executor, it has the checking half of both.
set(sources api/c/check.cpp)
set(layers snipgate_base snipgate_check)
set(public_headers base/include api/include)
if(SNIPGATE_EXECUTOR)
  list(APPEND sources api/c/call.cpp api/c/request.cpp api/c/run.cpp api/c/session.cpp)
  list(APPEND layers snipgate_api snipgate_audit)
  list(APPEND public_headers review/audit/include)
endif()

add_library(snipgate_shared SHARED ${sources})
add_library(snipgate::snipgate ALIAS snipgate_shared)
snipgate_configure(snipgate_shared)
target_link_libraries(snipgate_shared PRIVATE ${layers})
# All of their objects, since the C API does not call every public function.
foreach(layer IN LISTS layers)
  target_sources(snipgate_shared PRIVATE $<TARGET_OBJECTS:${layer}>)
endforeach()
target_compile_definitions(snipgate_shared PRIVATE SNIPGATE_VERSION="${PROJECT_VERSION}")
target_compile_features(snipgate_shared INTERFACE cxx_std_20)
foreach(folder IN LISTS public_headers)
  target_include_directories(snipgate_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${folder}>)
endforeach()
set(exports ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(snipgate_shared PRIVATE LINKER:--version-script=${exports} LINKER:--gc-sections
                                            LINKER:--as-needed)
if(NOT SNIPGATE_SANITIZE)
  target_link_options(snipgate_shared PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(snipgate_shared PROPERTIES OUTPUT_NAME snipgate EXPORT_NAME snipgate
                      LINK_DEPENDS ${exports} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/api)
if(SKBUILD)
  # So that the libraries beside it find each other too.
  target_link_options(snipgate_shared PRIVATE LINKER:--disable-new-dtags)
else()
  set_target_properties(snipgate_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()
