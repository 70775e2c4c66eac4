// What a backend is asked to run, and under which rules.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result_use.h"
#include "base/table.h"
#include "snipgate/run.h"

namespace snipgate::executor {

// The run's private working folder. Without bytes there is none.
struct WorkspaceLimits {
  std::uint64_t bytes = 0;
  // Folders count too.
  std::uint64_t files = 0;
};

struct OutputLimits {
  // For each of stdout and stderr; zero discards them.
  std::uint64_t text_characters = 0;
  // Of `result`, as JSON.
  std::uint64_t result_bytes = std::uint64_t{1} << 20U;
  // How many artifacts may come back, the size of one, and the size of all.
  std::uint64_t artifacts = 0;
  std::uint64_t artifact_bytes = 0;
  std::uint64_t all_artifact_bytes = 0;
  // How many files may come back to be kept, and the size of all.
  std::uint64_t kept_files = 0;
  std::uint64_t kept_bytes = 0;
  // The artifacts that may come back, by the keys of media_types.h.
  std::vector<std::string> artifact_types;
};

// For the calls of host functions in one run.
struct CallLimits {
  std::uint64_t calls = 1000;
  // Of one call's arguments, and of its reply.
  std::uint64_t bytes = std::uint64_t{16} << 20U;
};

struct Limits {
  std::chrono::milliseconds wall{30'000};
  std::chrono::seconds cpu{30};
  // What the snippet may add to an interpreter that has imported its libraries.
  std::uint64_t memory_bytes = std::uint64_t{1} << 30U;
  // For which libraries size their pools, if the machine has so many.
  std::uint32_t cores = 1;
  // At once, with the first.
  std::uint32_t threads = 1;
  TableLimits table;
  OutputLimits output;
  WorkspaceLimits workspace;
  CallLimits calls;
};

// What the guard lets the snippet itself do.
struct GuardRules {
  // Dotted module names; each covers its submodules, and a denial wins.
  std::vector<std::string> allowed_imports;
  std::vector<std::string> denied_imports;
  // The kinds of event that end the run: "open", "import", "directory", "ctypes", "process",
  // "socket", "exec", "deserialise", "frame".
  std::vector<std::string> trips;
  // In the workspace.
  bool reads_files = false;
  bool writes_files = false;
  // Packages whose use of their own files, native code and frames the guard does not judge.
  std::vector<std::string> trusted_packages;
};

// What the host fetches for the snippet, which has no socket of its own.
struct NetworkRules {
  // "api.example.org", "*.example.org" or "example.org:8443".
  std::vector<std::string> domains;
  // "GET", "POST".
  std::vector<std::string> methods;
  // Addresses that may be reached although they are not public.
  std::vector<std::string> private_addresses;
  std::uint64_t requests = 3;
  std::chrono::milliseconds connect{3000};
  std::chrono::milliseconds read{3000};
  std::uint64_t response_bytes = std::uint64_t{1} << 20U;
  // For the corpus: of what the rules above admit, only this port of 127.0.0.1 is asked.
  std::optional<std::uint16_t> only_loopback_port;
};

// For the corpus, which tries the layers apart.
struct CorpusHooks {
  // Compiles the source as CPython would a file, whose coding line chooses how it is read.
  bool source_is_file = false;
  // Gets the child's bytes before the host has looked at them.
  std::function<void(std::string_view)> raw_output;
  // Leaves the child of a session running after this cell.
  bool skips_pause = false;
};

struct Job {
  // Compiled exactly as it stands.
  std::string source;
  // Modules that the snippet imports, loaded before it is seen. One that is not installed makes
  // the run `unavailable`, and is named.
  std::vector<std::string> modules;
  // Modules that other snippets under these rules are likely to import, for a warm backend to load
  // once. One that is not installed is passed over.
  std::vector<std::string> preload;
  // From each name that the snippet uses without an import to its module.
  std::map<std::string, std::string> predefined;
  // These are large, so the job borrows them: they must outlive it, and be no temporaries.
  std::span<const RunInput> inputs;
  // Put in the workspace: read-only, unless they are kept or this is a cell.
  std::span<const SuppliedFile> files;
  // For a cell, all of the session's. A name is bound when it first comes.
  std::span<const HostFunction> functions;
  // The files come from earlier runs. If the snippet writes, it may change them, and all that it
  // leaves comes back.
  bool keeps_files = false;
  // For every random generator that has a global state; unset, each is seeded afresh.
  std::optional<std::uint32_t> seed;

  ResultUse table = ResultUse::kRequired;
  ResultUse result = ResultUse::kIgnored;
  // Whether figures that are still open come back as artifacts.
  bool figures = false;
  // Whether an exception's own text comes back.
  bool error_details = false;
  // Whether an exit with the status 0 ends the snippet as its last line would.
  bool may_exit = false;
  Limits limits;
  GuardRules guard;
  std::optional<NetworkRules> network;
  CorpusHooks corpus_hooks;
  // For a backend that has the source checked again, under the policy that the rules came from.
  std::string policy_digest;
  // A backend that keeps anything between runs keeps it apart for each tenant.
  std::string tenant;
  OutputListener on_output;
  // Whether it runs in a session. Its inputs and files are then only the new ones.
  bool is_cell = false;
  // Otherwise the caller has not got the kept files that the cell before this one sent.
  bool last_cell_was_ok = false;
};

// Why the job's files cannot be put in its workspace, as part of a sentence.
std::optional<std::string> error_in_files(const Job& job);

}  // namespace snipgate::executor
