snipgate_layer(snipgate_executor
  SOURCES errors.cpp frames.cpp job.cpp runtime/font_cache.cpp runtime/runtime.cpp
          runtime/link_targets.cpp runtime/linked_packages.cpp runtime/shared_libraries.cpp
          outputs/artifact_decoder.cpp outputs/judge.cpp
          outputs/display_decoder.cpp outputs/display_table.cpp
          calls/arguments.cpp calls/dispatcher.cpp calls/function_thread.cpp
          calls/file_attributes.cpp
          outputs/kept_decoder.cpp outputs/left_out.cpp outputs/media_types.cpp outputs/svg.cpp
          outputs/table_decoder.cpp broker/request_filter.cpp broker/broker.cpp broker/libcurl.cpp
          broker/content_coding.cpp
          broker/network_errors.cpp broker/transfer.cpp protocol/channel.cpp
          protocol/child_stream.cpp protocol/input_report.cpp protocol/monitor.cpp
          protocol/monitor_run.cpp
          protocol/request.cpp protocol/result_decoder.cpp protocol/send_queue.cpp
          backends/process/fd_passing.cpp backends/process/fork_server.cpp
          backends/process/parent.cpp
          backends/process/folder_tree.cpp backends/process/machine_probe.cpp backends/process/landlock.cpp
          backends/process/launcher.cpp backends/process/namespaces.cpp
          backends/process/outer_sandbox.cpp backends/process/privileges.cpp
          backends/process/process_backend.cpp backends/process/seccomp_filter.cpp
          backends/process/sandbox.cpp backends/process/chroot_folder.cpp backends/process/mounts.cpp
          backends/process/root_layout.cpp backends/process/temporary_folder.cpp
          backends/process/workspace.cpp backends/container/container.cpp
          backends/container/container_backend.cpp backends/container/engine.cpp
          backends/container/image.cpp backends/remote/client.cpp
          backends/remote/remote_backend.cpp backends/remote/request_body.cpp
          backends/remote/csv_table.cpp backends/remote/response.cpp
          backends/remote/worker_session.cpp
  PUBLIC snipgate_base snipgate_system Threads::Threads
  PRIVATE snipgate_fmt nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::seccomp
          snipgate_sha256 PkgConfig::expat PkgConfig::utf8proc PkgConfig::z ${CMAKE_DL_LIBS}
          $<TARGET_NAME_IF_EXISTS:snipgate_carried_curl>)
# Its headers alone: broker/libcurl.cpp loads the library when a run needs it.
target_include_directories(snipgate_executor SYSTEM PRIVATE ${curl_INCLUDE_DIRS})

target_compile_definitions(snipgate_executor PRIVATE ZLIB_CONST)

# The harness modules are loaded in this order, so each follows those that it imports.
snipgate_embed(snipgate_executor FUNCTION snipgate::executor::python_sources
  FILES
    runtime/probe.py
    runtime/introspection.py
    backends/container/entry.py
    harness/boot.py
    harness/wire.py
    harness/interrupts.py
    harness/deferred.py
    harness/exact_json.py
    harness/columnar.py
    harness/inputs.py
    harness/request.py
    harness/confine.py
    harness/fd_passing.py
    harness/imports.py
    harness/font_fallback.py
    harness/fonts.py
    harness/adapters.py
    harness/thread_count.py
    harness/thread_pools.py
    harness/libraries.py
    harness/seeds.py
    harness/errors.py
    harness/streams.py
    harness/printing.py
    harness/flatten.py
    harness/value.py
    harness/cells.py
    harness/table.py
    harness/workspace.py
    harness/artifacts.py
    harness/kept_files.py
    harness/figures.py
    harness/guard_rules.py
    harness/data_attributes.py
    harness/ipython.py
    harness/reprs.py
    harness/displays.py
    harness/viewers.py
    harness/call_arguments.py
    harness/call_replies.py
    harness/calls.py
    harness/network.py
    harness/file_attributes.py
    harness/site_builtins.py
    harness/source.py
    harness/execution.py
    harness/session_files.py
    harness/session.py
    harness/library_changes.py
    harness/guard.py
    harness/audit_events.py
    harness/warmup.py
    harness/child.py
    harness/child_process.py
    harness/host_folder.py
    harness/relay.py
    harness/fork_server.py
    harness/parent.py
    # Compiled at their first use.
    harness/reading/notices.py
    harness/reading/cells.py
    harness/reading/layout.py
    harness/reading/rows.py
    harness/reading/delimited.py
    harness/reading/workbook.py
    harness/reading/documents.py
    harness/reading/parquet.py
    harness/reading/formats.py
)
