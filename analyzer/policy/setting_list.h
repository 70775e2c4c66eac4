// The one list of a policy's keys. Visitors of it read, serialise, show and compare policies.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "analyzer/policy/policy.h"

namespace snipgate {

inline constexpr std::array<std::string_view, 2> kSeverityNames = {"error", "warning"};
inline constexpr std::array<std::string_view, 6> kPythonNames = {"3.10", "3.11", "3.12",
                                                                 "3.13", "3.14", "3.15"};
static_assert(kPythonNames.size() == kNewestPython - kOldestPython + 1);
inline constexpr std::array<std::string_view, 4> kResultUseNames = {"required", "optional",
                                                                    "lenient", "ignored"};
inline constexpr std::array<std::string_view, 2> kMethodNames = {"GET", "POST"};
inline constexpr std::array<std::string_view, 9> kTripNames = {
    "open", "import", "directory", "ctypes", "process", "socket", "exec", "deserialise", "frame"};
// As in executor/outputs/media_types.cpp. A policy has all but the last unless it says otherwise.
inline constexpr auto kArtifactTypeNames = std::to_array<std::string_view>(
    {"png",    "jpeg", "gif",  "webp", "svg",  "pdf",   "txt",     "md",
     "html",   "xml",  "csv",  "tsv",  "json", "jsonl", "parquet", "feather",
     "sqlite", "xlsx", "docx", "pptx", "zip",  "gz",    "other"});
inline constexpr std::string_view kDomainSyntax = R"((\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?)";
inline constexpr std::int64_t kPolicyFormat = 1;

// `AnyPolicy` is Policy, or const Policy for a visitor that only looks.
template <typename AnyPolicy, typename Visitor>
void visit_settings(AnyPolicy& policy, Visitor& visitor) {
  constexpr std::int64_t kMost = std::int64_t{1} << 30U;
  constexpr std::int64_t kLargestSource = std::int64_t{64} << 20U;
  constexpr std::int64_t kDay = 86'400;
  visitor.python(policy.python);
  visitor.enter("source");
  visitor.number("max_bytes", policy.max_bytes, 1, kLargestSource);
  visitor.number("max_characters", policy.max_characters, 1, kLargestSource);
  visitor.number("max_lines", policy.max_lines, 1, kLargestSource);
  visitor.number("max_nesting", policy.max_nesting, 1, 200);
  visitor.enter("imports");
  visitor.paths("allow", policy.allowed_imports);
  visitor.paths("deny", policy.denied_imports);
  visitor.paths("preload", policy.preload);
  visitor.enter("members");
  visitor.paths("allow", policy.allowed_members);
  visitor.paths("deny", policy.denied_members);
  visitor.enter("libraries");
  visitor.folders("tables", policy.table_folders);
  visitor.enter("predefined");
  visitor.modules("modules", policy.predefined_modules);
  visitor.names("names", policy.predefined_names);
  visitor.enter("text");
  visitor.patterns("deny", policy.denied_texts);
  visitor.enter("network");
  visitor.domains("domains", policy.domains);
  visitor.selection("methods", policy.network_methods, kMethodNames);
  visitor.addresses("private_addresses", policy.private_addresses);
  visitor.number("max_requests", policy.network_requests, 1, 10'000);
  visitor.number("connect_seconds", policy.connect_seconds, 1, kDay);
  visitor.number("read_seconds", policy.read_seconds, 1, kDay);
  visitor.number("max_response_kib", policy.response_kib, 1, 1 << 20);
  visitor.enter("functions");
  visitor.number("max_calls", policy.function_calls, 0, 1'000'000);
  visitor.number("max_mib", policy.function_mib, 1, 1024);
  visitor.enter("rules");
  visitor.rules(policy.rules);
  visitor.enter("language");
  visitor.flag("classes", policy.classes);
  visitor.flag("async", policy.async);
  visitor.flag("dynamic", policy.dynamic);
  visitor.paths("private_attributes", policy.private_attributes);
  visitor.names("special_methods", policy.special_methods);
  visitor.enter("capabilities");
  visitor.choices("grant", policy.capabilities, kCapabilityNames);
  visitor.enter("literals");
  visitor.flag("enabled", policy.literal_caps);
  visitor.number("per_container", policy.literals_per_container, 0, kMost);
  visitor.number("per_file", policy.literals_per_file, 0, kMost);
  visitor.enter("result");
  visitor.use("df", policy.df);
  visitor.use("value", policy.result_value);
  visitor.number("max_value_kib", policy.result_kib, 1, 1 << 20);
  visitor.flag("depends_on_input", policy.input_required);
  visitor.number("max_rows", policy.table_rows, 1, kMost);
  visitor.number("max_columns", policy.table_columns, 1, 100'000);
  visitor.number("max_mib", policy.table_mib, 1, 2047);
  visitor.enter("table");
  visitor.flag("needs_number_or_date", policy.table_needs_measure);
  visitor.patterns("deny_headers", policy.denied_headers);
  visitor.patterns("deny_cells", policy.denied_cells);
  visitor.enter("output");
  visitor.number("max_characters", policy.output_characters, 0, kLargestSource);
  visitor.flag("error_messages", policy.error_messages);
  visitor.enter("workspace");
  visitor.number("max_mib", policy.workspace_mib, 1, 1 << 16);
  visitor.number("max_files", policy.workspace_files, 1, 100'000);
  visitor.enter("artifacts");
  visitor.selection("types", policy.artifact_types, kArtifactTypeNames);
  visitor.number("max_count", policy.artifacts, 0, 10'000);
  visitor.number("max_mib", policy.artifact_mib, 1, 2047);
  visitor.number("max_total_mib", policy.all_artifacts_mib, 1, 2047);
  visitor.enter("limits");
  visitor.number("wall_seconds", policy.wall_seconds, 1, kDay);
  visitor.number("cpu_seconds", policy.cpu_seconds, 1, kDay);
  visitor.number("memory_mib", policy.memory_mib, 16, 1 << 20);
  visitor.number("cores", policy.cores, 1, 256);
  visitor.number("threads", policy.threads, 1, 4096);
  visitor.enter("guard");
  visitor.selection("trips", policy.guard_trips, kTripNames);
  visitor.enter("approval");
  visitor.flag("required", policy.needs_approval);
}

}  // namespace snipgate
