# The package with its library, for PYTHONPATH=build/python. A wheel is made by cmake/Install.cmake.
set(staged ${CMAKE_CURRENT_BINARY_DIR}/snipgate)
file(GLOB modules CONFIGURE_DEPENDS snipgate/*.py snipgate/py.typed)
add_custom_command(
  OUTPUT ${staged}/__init__.py
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${staged}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${staged}
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:snipgate_shared> ${staged}/libsnipgate.so
  COMMAND ${CMAKE_COMMAND} -E copy ${modules} ${staged}
  DEPENDS snipgate_shared ${modules}
  COMMENT "Staging the Python package"
  VERBATIM)
add_custom_target(snipgate_python ALL DEPENDS ${staged}/__init__.py)
