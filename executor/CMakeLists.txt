snipgate_layer(snipgate_executor
  SOURCES csv.cpp descriptor.cpp process_group.cpp runtime.cpp table.cpp
          process/host.cpp process/landlock.cpp process/launcher.cpp process/namespaces.cpp
          process/privileges.cpp process/process_backend.cpp process/seccomp_filter.cpp
          protocol/causes.cpp protocol/channel.cpp protocol/frames.cpp protocol/result_decoder.cpp
          protocol/session.cpp protocol/table_decoder.cpp
  PUBLIC tl::expected Threads::Threads
  PRIVATE fmt::fmt PkgConfig::re2 PkgConfig::seccomp PkgConfig::utf8proc)

# The harness modules are loaded in this order, so each follows those that it imports.
snipgate_embed(snipgate_executor FUNCTION snipgate::executor::python_sources
  FILES probe.py inquiry.py
        harness/boot.py harness/wire.py harness/confine.py harness/libraries.py
        harness/errors.py harness/table.py harness/guard_rules.py harness/guard.py
        harness/tripwires.py harness/child.py harness/parent.py)
