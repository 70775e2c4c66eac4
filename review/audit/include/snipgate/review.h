// Auditing a policy against the installed libraries, and generating API tables from them. Both
// import the libraries, inside the sandbox. See docs/reference/policy-tools.md#audit.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "snipgate/render.h"

namespace snipgate {

struct ReviewError {
  std::string message;
  // The sandbox or the interpreter is missing, or the work was cancelled; otherwise the input is
  // bad.
  bool unavailable = false;
};

struct ReviewObserver {
  // Called for each step. The text comes from the sandbox, so pass it through `printable`.
  std::function<void(std::string_view)> progress;
  std::stop_token stop;
};

// Apart from `kind`, its texts may come from a library.
struct AuditProblem {
  std::string kind;
  // The member or parameter, as a table would name it.
  std::string subject;
  // How a snippet gets there, or the file at fault.
  std::string path;
  std::string message;
};

struct AuditReport {
  std::string policy_name;
  std::string policy_digest;
  std::string python;
  std::string python_version;
  std::vector<std::string> crawled;
  // The libraries that the interpreter lacks.
  std::vector<std::string> skipped;
  std::size_t values_seen = 0;
  // The suspects that the tables record as harmless.
  std::size_t recorded = 0;
  std::vector<AuditProblem> problems;
};

// `policy` is a profile's name or a TOML file. The interpreter is found as for a Runner.
std::variant<AuditReport, ReviewError> audit_policy(const std::string& policy,
                                                    const RunnerOptions& options = {},
                                                    const ReviewObserver& observer = {});

// Format::kAgent gives text too.
std::string render_audit(const AuditReport& report, const RenderOptions& options);

struct TableRequest {
  // The folder that has libraries/, or is to get it.
  std::filesystem::path folder;
  // The tables are the union over these; without any, a Runner's default is taken.
  std::vector<std::string> pythons;
  // Each gets a starting table, unless the folder has one for it.
  std::vector<std::string> modules;
  // The tables to generate, with those of `modules`; without either, all of them.
  std::vector<std::string> only;
};

struct TableFile {
  std::filesystem::path path;
  std::string text;
};

// The files that are missing or out of date, for the caller to write.
std::variant<std::vector<TableFile>, ReviewError> generate_tables(
    const TableRequest& request, const ReviewObserver& observer = {});

}  // namespace snipgate
