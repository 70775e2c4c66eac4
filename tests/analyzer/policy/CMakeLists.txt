snipgate_suite(policy_tests SOURCES catalog_test.cpp policy_test.cpp
               LINK snipgate_rules PkgConfig::re2)
