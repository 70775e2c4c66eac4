#include "executor/errors.h"

#include <fmt/format.h>
#include <seccomp.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <memory>

namespace snipgate::executor {
namespace {

struct Wording {
  ErrorCode code;
  RunStatus status;
  std::string_view type;
  // A format whose first argument is a detail, and whose second is what passed a limit.
  std::string_view message;
  std::string_view hint;
};

constexpr std::string_view kComputeOnly =
    "Compute the table in memory with the allowed libraries, and assign it to `df`.";
constexpr std::string_view kDoLess = "Use fewer steps or rows, and check that every loop ends.";
constexpr std::string_view kSmallerTable = "Aggregate, sample or select before assigning `df`.";
constexpr std::string_view kSmallerFiles =
    "Write less: aggregate or sample, lower a figure's size or dpi, or remove scratch files.";
constexpr std::string_view kFewerFiles =
    "Combine the results into fewer files or figures, and remove scratch files.";
constexpr std::string_view kKeepLess = "Write less, or overwrite files that are no longer needed.";
constexpr std::string_view kAskDoctor = "Run `snipgate doctor` to see what this machine offers.";

constexpr auto kWordings = std::to_array<Wording>({
    {ErrorCode::kParallelism, RunStatus::kError, "parallelism",
     "The snippet asked for more threads or processes, and the sandbox has one thread.",
     "Leave out `workers` and `n_jobs`, or set them to 1, and use no library that needs threads."},
    {ErrorCode::kEarlyExit, RunStatus::kError, "early-exit",
     "The snippet ended its process before there was a result.",
     "Let the snippet run to its last line. A native library may also give up for lack of memory; "
     "try fewer threads or smaller inputs."},
    {ErrorCode::kCrash, RunStatus::kError, "crash", "The interpreter was ended by signal {}.",
     "Native code failed, perhaps for lack of memory or stack; try smaller inputs."},
    {ErrorCode::kSuppliedFiles, RunStatus::kError, "bad-input", "The files cannot be supplied: {}.",
     ""},

    {ErrorCode::kGuardOpen, RunStatus::kViolation, "guard-open",
     "The snippet tried to open or change a file.",
     "Do not read or write files. Assign the table to `df`; it is returned for you."},
    {ErrorCode::kGuardImport, RunStatus::kViolation, "guard-import",
     "The snippet tried to import a module that the policy does not allow.", kComputeOnly},
    {ErrorCode::kGuardDirectory, RunStatus::kViolation, "guard-directory",
     "The snippet tried to look for a file or into a folder.",
     "Do not read or write files. Assign the table to `df`; it is returned for you."},
    {ErrorCode::kGuardCtypes, RunStatus::kViolation, "guard-ctypes",
     "The snippet tried to reach native code or raw memory through ctypes.", kComputeOnly},
    {ErrorCode::kGuardProcess, RunStatus::kViolation, "guard-process",
     "The snippet tried to start or signal a process.", kComputeOnly},
    {ErrorCode::kGuardSocket, RunStatus::kViolation, "guard-socket",
     "The snippet tried to use the network.", kComputeOnly},
    {ErrorCode::kGuardExec, RunStatus::kViolation, "guard-exec",
     "The snippet tried to compile or run code that it made.", "Write the code out directly."},
    {ErrorCode::kGuardDeserialise, RunStatus::kViolation, "guard-deserialise",
     "The snippet tried to use pickle or marshal.", kComputeOnly},
    {ErrorCode::kGuardFrame, RunStatus::kViolation, "guard-frame",
     "The snippet tried to reach the interpreter's frames or internals.", kComputeOnly},
    {ErrorCode::kGuardLibraryStore, RunStatus::kViolation, "guard-library-store",
     "The snippet changed an object that belongs to a library.",
     "Change a copy, or keep the value in a variable of your own."},
    {ErrorCode::kGuard, RunStatus::kViolation, "guard", "The guard ended the run.", kComputeOnly},
    {ErrorCode::kSystemCall, RunStatus::kViolation, "system-call",
     "The snippet made {}, which the sandbox denies.", kComputeOnly},

    {ErrorCode::kWallTime, RunStatus::kTimeout, "wall-time",
     "{1} did not finish within the time limit of {0}.", kDoLess},
    {ErrorCode::kCpuTime, RunStatus::kTimeout, "cpu-time", "{1} used up its {0} of CPU time.",
     kDoLess},
    {ErrorCode::kMemory, RunStatus::kMemory, "MemoryError",
     "{1} needed more than its {0} of memory.", "Use smaller arrays, or work in pieces."},

    {ErrorCode::kNoDf, RunStatus::kOutputRejected, "df-is-missing",
     "The snippet ended without a value in `df`.",
     "Assign a pandas DataFrame to `df` at module level, on every path."},
    {ErrorCode::kDfIsSeries, RunStatus::kOutputRejected, "df-is-series",
     "`df` is a Series, not a DataFrame.", "Convert it with `.to_frame()` or `.reset_index()`."},
    {ErrorCode::kDfIsNotAFrame, RunStatus::kOutputRejected, "df-is-not-a-frame",
     "`df` is not a pandas DataFrame.",
     "Wrap the values: `df = pd.DataFrame({\"name\": values})`."},
    {ErrorCode::kDfHasNestedColumns, RunStatus::kOutputRejected, "df-has-nested-columns",
     "`df` has more than one level of column names.",
     "Flatten them: `df.columns = [\"_\".join(map(str, c)) for c in df.columns]`."},
    {ErrorCode::kTableText, RunStatus::kOutputRejected, "table-text",
     "A cell or a name in `df` cannot be written as text: it holds a NUL character, a lone "
     "surrogate, or arrays nested more than 100 deep.",
     "Remove those characters, or encode such text, as with `.map(ascii)`."},
    {ErrorCode::kTableRows, RunStatus::kOutputRejected, "table-rows",
     "The table is over the cap of {} rows.", kSmallerTable},
    {ErrorCode::kTableColumns, RunStatus::kOutputRejected, "table-columns",
     "The table is over the cap of {} columns.", kSmallerTable},
    {ErrorCode::kTableCells, RunStatus::kOutputRejected, "table-cells",
     "The table is over the cap of {} cells.", kSmallerTable},
    {ErrorCode::kTableBytes, RunStatus::kOutputRejected, "table-bytes",
     "The table is over the cap of {} bytes.", kSmallerTable},
    {ErrorCode::kNoResult, RunStatus::kOutputRejected, "result-is-missing",
     "The snippet ended without a value in `result`.",
     "Assign the answer to `result` at module level, on every path."},
    {ErrorCode::kResultIsNotJson, RunStatus::kOutputRejected, "result-is-not-json",
     "`result` holds something that cannot be written as JSON.",
     "Use real numbers, valid Unicode text, dates, lists, dicts, arrays and tables, nested at most "
     "100 deep."},
    {ErrorCode::kResultBytes, RunStatus::kOutputRejected, "result-bytes",
     "`result` is over the cap of {} bytes.", "Aggregate or select before assigning `result`."},
    {ErrorCode::kWorkspaceBytes, RunStatus::kOutputRejected, "workspace-bytes",
     "The workspace is over its cap of {} bytes.", kSmallerFiles},
    {ErrorCode::kWorkspaceFiles, RunStatus::kOutputRejected, "workspace-files",
     "The workspace is over its cap of {} files and folders, at most 32 folders deep.",
     kFewerFiles},
    {ErrorCode::kArtifactCount, RunStatus::kOutputRejected, "artifact-count",
     "The files and figures to return are over the cap of {} artifacts.", kFewerFiles},
    {ErrorCode::kArtifactBytes, RunStatus::kOutputRejected, "artifact-bytes",
     "A file or figure is over the cap of {} bytes for one artifact.", kSmallerFiles},
    {ErrorCode::kAllArtifactBytes, RunStatus::kOutputRejected, "all-artifact-bytes",
     "The files and figures are over the cap of {} bytes for all artifacts.", kSmallerFiles},
    {ErrorCode::kKeptFiles, RunStatus::kOutputRejected, "kept-files",
     "The files to keep for later runs are over the quota of {} files.", kKeepLess},
    {ErrorCode::kKeptBytes, RunStatus::kOutputRejected, "kept-bytes",
     "The files to keep for later runs are over the quota of {} bytes.", kKeepLess},
    {ErrorCode::kMalformedOutput, RunStatus::kOutputRejected, "malformed-output",
     "What the snippet's process sent is not a well-formed result.",
     "Give `df` columns of plain numbers, booleans, dates or text."},

    {ErrorCode::kCancelled, RunStatus::kCancelled, "cancelled", "The run was cancelled.", ""},

    {ErrorCode::kMissingModule, RunStatus::kUnavailable, "missing-module",
     "The module `{}` is not installed for this Python.",
     "Install it, or name another interpreter with --python."},
    {ErrorCode::kMissingLibcurl, RunStatus::kUnavailable, "missing-libcurl",
     "The snippet made a request, and the host has no libcurl 7.87 or newer to send it with.",
     "Install libcurl.so.4: the package is `libcurl4` on Debian and Ubuntu."},
    {ErrorCode::kBrokenModule, RunStatus::kUnavailable, "broken-module",
     "A module failed to load in the sandbox: {}.",
     "Check that it imports in plain Python, from the interpreter's own package folders."},
    {ErrorCode::kNoEngine, RunStatus::kUnavailable, "no-engine",
     "There is no container engine: {}.",
     "Install Podman or Docker, or name it with SNIPGATE_ENGINE."},
    {ErrorCode::kNoImage, RunStatus::kUnavailable, "no-image", "The image cannot be used: {}.",
     "Nothing is pulled. Build one from deploy/Containerfile, and name it with --image or "
     "SNIPGATE_IMAGE."},
    {ErrorCode::kContainerLeft, RunStatus::kUnavailable, "container-left",
     "The engine did not remove the container `{}`.",
     "Check the engine, and remove it with `rm --force --volumes`."},
    {ErrorCode::kNoWorker, RunStatus::kUnavailable, "no-worker", "No worker can be asked: {}.",
     "Set SNIPGATE_WORKER to its URL, and SNIPGATE_TOKEN or SNIPGATE_TOKEN_FILE to your token."},
    {ErrorCode::kWorkerUnreachable, RunStatus::kUnavailable, "worker-unreachable",
     "The worker could not be reached: {}.",
     "Check its URL, and that `snipgate serve` runs there."},
    {ErrorCode::kWorkerTooOld, RunStatus::kUnavailable, "worker-too-old",
     "What answered is an older worker, or none: {}.", "Check the URL, or upgrade the worker."},
    {ErrorCode::kWorkerRefused, RunStatus::kUnavailable, "worker-refused",
     "The worker did not take the run: {}.", ""},
    {ErrorCode::kWorkerAnswer, RunStatus::kUnavailable, "worker-answer",
     "The worker's answer cannot be used: {}.", "Check what stands between here and the worker."},
    {ErrorCode::kMissingProtection, RunStatus::kUnavailable, "missing-protection",
     "A required protection is missing, so nothing was run: {}.", kAskDoctor},
    {ErrorCode::kStartUp, RunStatus::kUnavailable, "start-up", "The sandbox did not start: {}.",
     kAskDoctor},
    {ErrorCode::kTooManySessions, RunStatus::kUnavailable, "too-many-sessions",
     "There are {} sessions with an interpreter already, which is the cap.",
     "Close the sessions that are no longer needed."},
    {ErrorCode::kSessionClosed, RunStatus::kUnavailable, "session-closed",
     "The session has been closed.", "Start a new one."},
    {ErrorCode::kSandboxLost, RunStatus::kUnavailable, "sandbox-lost",
     "The sandbox ended from outside while the snippet ran.", "Run the snippet again."},
});

// clang-format off
constexpr auto kExceptionClasses = std::to_array<std::string_view>({
    // Built in.
    "ArithmeticError", "AssertionError", "AttributeError", "BaseException", "EOFError", "Exception",
    "ExceptionGroup", "FileNotFoundError", "FloatingPointError", "ImportError", "IndentationError",
    "IndexError", "KeyError", "KeyboardInterrupt", "LookupError", "ModuleNotFoundError",
    "NameError", "NotImplementedError", "OSError", "OverflowError", "PermissionError",
    "RecursionError", "RuntimeError", "StopIteration", "SyntaxError", "SystemError", "SystemExit",
    "TypeError", "UnboundLocalError", "UnicodeDecodeError", "UnicodeEncodeError", "UnicodeError",
    "ValueError", "Warning", "ZeroDivisionError",
    "FileExistsError", "IsADirectoryError", "NotADirectoryError",
    // The standard library.
    "InvalidOperation", "JSONDecodeError", "StatisticsError", "ZoneInfoNotFoundError",
    // numpy, pandas and scipy.
    "AxisError", "DataError", "EmptyDataError", "IndexingError", "IntCastingNaNError",
    "InvalidIndexError", "LinAlgError", "MergeError", "OutOfBoundsDatetime", "OutOfBoundsTimedelta",
    "ParserError", "QhullError", "SpecificationError", "UndefinedVariableError",
    "UnknownTimeZoneError",
    // Charts, models and workbooks.
    "BadZipFile", "ConversionError", "IllegalCharacterError",
    "InvalidFileException", "InvalidParameterError", "MissingDataError", "NotFittedError",
    "PatsyError", "PerfectSeparationError", "UnidentifiedImageError",
    // pyarrow.
    "ArrowInvalid", "ArrowNotImplementedError", "ArrowTypeError",
});
// clang-format on

std::optional<std::uint64_t> count_passed(ErrorCode code, const Limits& limits) {
  switch (code) {
    case ErrorCode::kCpuTime:
      return limits.cpu.count();
    case ErrorCode::kMemory:
      return limits.memory_bytes;
    case ErrorCode::kTableRows:
      return limits.table.rows;
    case ErrorCode::kTableColumns:
      return limits.table.columns;
    case ErrorCode::kTableCells:
      return limits.table.cells;
    case ErrorCode::kTableBytes:
      return limits.table.bytes;
    case ErrorCode::kResultBytes:
      return limits.output.result_bytes;
    case ErrorCode::kWorkspaceBytes:
      return limits.workspace.bytes;
    case ErrorCode::kWorkspaceFiles:
      return limits.workspace.files;
    case ErrorCode::kArtifactCount:
      return limits.output.artifacts;
    case ErrorCode::kArtifactBytes:
      return limits.output.artifact_bytes;
    case ErrorCode::kAllArtifactBytes:
      return limits.output.all_artifact_bytes;
    case ErrorCode::kKeptFiles:
      return limits.output.kept_files;
    case ErrorCode::kKeptBytes:
      return limits.output.kept_bytes;
    default:
      return std::nullopt;
  }
}

std::optional<double> limit_passed(ErrorCode code, const Limits& limits) {
  if (code == ErrorCode::kWallTime) {
    return std::chrono::duration<double>(limits.wall).count();
  }
  const std::optional<std::uint64_t> count = count_passed(code, limits);
  return count ? std::optional(static_cast<double>(*count)) : std::nullopt;
}

std::string spell_limit(ErrorCode code, double limit) {
  if (code == ErrorCode::kMemory) {
    return fmt::format("{:g} MiB", limit / (1U << 20U));
  }
  return code == ErrorCode::kWallTime || code == ErrorCode::kCpuTime ? fmt::format("{:g} s", limit)
                                                                     : fmt::format("{:.0f}", limit);
}

constexpr bool wordings_follow_codes() {
  for (std::size_t index = 0; index < kWordings.size(); ++index) {
    if (kWordings.at(index).code != static_cast<ErrorCode>(index)) {
      return false;
    }
  }
  return kWordings.back().code == ErrorCode::kSandboxLost;
}
static_assert(wordings_follow_codes());

}  // namespace

std::optional<ErrorCode> error_code_named(std::string_view name, RunStatus status) {
  for (const Wording& wording : kWordings) {
    if (wording.type == name && wording.status == status) {
      return wording.code;
    }
  }
  return std::nullopt;
}

std::optional<ErrorCode> error_code_of(const RunResult& result) {
  return result.error ? error_code_named(result.error->type, result.status) : std::nullopt;
}

RunResult failure(ErrorCode code, std::string_view detail) {
  const Wording& wording = kWordings.at(static_cast<std::size_t>(code));
  return {.status = wording.status,
          .error =
              RunError{.type = std::string(wording.type),
                       .message = fmt::format(fmt::runtime(wording.message), detail, "The snippet"),
                       .hint = std::string(wording.hint)}};
}

RunResult failure(ErrorCode code, const Limits& limits, std::optional<double> measured) {
  const std::optional<double> limit = limit_passed(code, limits);
  if (!limit) {
    return failure(code);
  }
  RunResult result = failure(code, spell_limit(code, *limit));
  result.error->cap = {measured >= limit ? measured : std::nullopt, *limit};
  return result;
}

std::string limit_message(ErrorCode code, const Limits& limits, std::string_view subject) {
  return fmt::format(fmt::runtime(kWordings.at(static_cast<std::size_t>(code)).message),
                     spell_limit(code, limit_passed(code, limits).value_or(0)), subject);
}

RunResult denied_call(std::optional<std::uint64_t> number) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      number && *number <= INT_MAX
          ? seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, static_cast<int>(*number))
          : nullptr,
      &std::free);
  return failure(ErrorCode::kSystemCall,
                 name ? fmt::format("the system call `{}`", name.get()) : "a system call");
}

void fit_wording(RunResult& result, const Job& job) {
  const std::optional<ErrorCode> code = error_code_of(result);
  const bool about_files = code == ErrorCode::kGuardOpen || code == ErrorCode::kGuardDirectory;
  const GuardRules& rules = job.guard;
  if (code == ErrorCode::kParallelism && job.limits.threads > 1) {
    result.error->message = fmt::format(
        "The snippet asked for another process, or for more threads than the sandbox's {} or its "
        "memory allow.",
        job.limits.threads);
    result.error->hint = "Use no process pool, and only a few threads at a time.";
  } else if (job.may_exit && result.error && result.error->type == "SystemExit") {
    result.error->hint = "It reported a failure. To end early without one, call `sys.exit(0)`.";
  } else if (about_files && rules.reads_files && rules.writes_files) {
    result.error->message =
        "The snippet tried to use a path outside its workspace, or to change a file's owner or "
        "links.";
    result.error->hint =
        "Read and write by relative paths, such as `out.csv`, without `..` or `~`.";
  } else if (about_files && rules.writes_files) {
    result.error->message =
        "The snippet tried to read files, or to use a path outside its workspace.";
    result.error->hint =
        "Read no files. Write by relative paths, such as `chart.png`, without `..`.";
  } else if (about_files && rules.reads_files) {
    result.error->message =
        "The snippet tried to change a file, or to use a path outside its workspace.";
    result.error->hint = "Write no files. Read the supplied ones by their plain names.";
  } else if (job.table != ResultUse::kRequired && code &&
             (about_files || kWordings.at(static_cast<std::size_t>(*code)).hint == kComputeOnly)) {
    result.error->hint = "Compute in memory, with the allowed libraries only.";
  }
}

std::span<const std::string_view> exception_classes() { return kExceptionClasses; }

std::optional<RunResult> raised(std::string_view exception_class) {
  const auto* found =
      std::find(kExceptionClasses.begin(), kExceptionClasses.end(), exception_class);
  if (found == kExceptionClasses.end()) {
    return std::nullopt;
  }
  return RunResult{
      .status = RunStatus::kError,
      .error = RunError{.type = std::string(*found),
                        .message = fmt::format("The snippet raised {}.", *found),
                        .hint = *found == "SystemExit" ? "Let the snippet run to its last line."
                                                       : "Correct the line that raised it."}};
}

}  // namespace snipgate::executor
