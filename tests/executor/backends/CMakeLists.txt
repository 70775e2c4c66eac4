set(with_podman ${CMAKE_CURRENT_SOURCE_DIR}/with-podman)

snipgate_suite(backend_tests
  SOURCES ../fixture.cpp contract_test.cpp session_contract_test.cpp through_a_worker.cpp
  LINK snipgate_service snipgate_fmt PkgConfig::seccomp
  UNDER ${with_podman})
snipgate_pytest(container PATH test_container.py UNDER ${with_podman}
                ENVIRONMENT "SNIPGATE_PROGRAM=$<TARGET_FILE:snipgate>")
