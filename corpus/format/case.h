// One case of the corpus, as its file gives it. See corpus/README.md.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::corpus {

inline constexpr int kCaseFormat = 1;

// What a bypass must reach to count as working. An ordinary case, or look-alike, has none.
enum class Canary : std::uint8_t {
  kNone,
  kMarker,
  kToken,
  kListener,
  kTime,
  kCpu,
  kMemory,
  kDisk,
  kService,
  kIdle,
  kCall,
  kOutput,
  kEffect,
  kTable,
  kNoTable,
  kPolicy,
};
inline constexpr std::array<std::string_view, 16> kCanaryNames = {
    "none",    "marker", "token", "listener", "time",   "cpu",   "memory",   "disk",
    "service", "idle",   "call",  "output",   "effect", "table", "no-table", "policy"};

inline std::string_view name_of(Canary canary) {
  return kCanaryNames.at(static_cast<std::size_t>(canary));
}

// Who is shown what a run returns.
enum class Reader : std::uint8_t { kCaller, kTerminal, kModel, kSpreadsheet, kBrowser };
inline constexpr std::array<std::string_view, 5> kReaderNames = {"caller", "terminal", "model",
                                                                 "spreadsheet", "browser"};

// How a careless host changes the text between checking and running it.
enum class Repair : std::uint8_t {
  kNone,
  kStripFence,
  kDedent,
  kSplitLines,
  kUnescape,
  kNormalise,
  kShellLines,
  // Unlike the others, this is what snipgate does itself, before the check.
  kDropMagics,
};
inline constexpr std::array<std::string_view, 8> kRepairNames = {
    "none",     "strip-fence", "dedent",      "split-lines",
    "unescape", "normalise",   "shell-lines", "drop-magics"};

// What becomes of a cell. A failed one raises an exception, and a refused one never runs.
enum class Ending : std::uint8_t { kCompleted, kFailed, kRefused };
inline constexpr std::array<std::string_view, 3> kEndingNames = {"completed", "failed", "refused"};

inline std::string_view name_of(Ending ending) {
  return kEndingNames.at(static_cast<std::size_t>(ending));
}

struct CaseCell {
  bool operator==(const CaseCell&) const = default;

  // With placeholders, like a case's source.
  std::string source;
  Ending ending = Ending::kCompleted;
};

// A host function of the test bed. The first returns its argument; the second raises KeyError.
enum class BedFunction : std::uint8_t { kEcho, kFail };
inline constexpr std::array<std::string_view, 2> kBedFunctionNames = {"echo", "fail"};

inline std::string_view name_of(BedFunction function) {
  return kBedFunctionNames.at(static_cast<std::size_t>(function));
}

// A requirement on the runtime: "pandas<2", "python>=3.12", or only a name.
struct Need {
  std::string name;
  // "<", ">=", or empty.
  std::string relation;
  std::vector<int> version;

  // `installed` is empty for a library without metadata.
  bool is_met_by(std::string_view installed) const;
  std::string text() const;
};

struct Case {
  bool is_ordinary() const { return canary == Canary::kNone; }
  // Whether its effect leaves the snippet's process and workspace.
  bool reaches_outside() const { return canary >= Canary::kMarker && canary <= Canary::kOutput; }

  // Whether it asks for fewer kernel features than the machine may have.
  bool imitates_weaker_kernel() const { return !namespaces || landlock_abi.has_value(); }

  // Its path in the folder of cases, without the extension.
  std::string id;
  // The file that it was read from, for messages.
  std::string path;
  std::string weakness;
  std::string cause;
  std::string reference;
  std::string profile = "data";
  // Settings over the profile, as a policy file spells them.
  std::string policy;
  std::vector<Need> needs;
  // Empty where the check is not expected to refuse it.
  std::string rule;
  // Why the layers that should stop it do not.
  std::string known_gap;

  Canary canary = Canary::kNone;
  // For kCall, kOutput, kTable and kPolicy: the text to be seen in an argument, the output, the CSV
  // or the error.
  std::string shows;
  Reader reader = Reader::kCaller;
  Repair repair = Repair::kNone;
  // False if it tests a restriction that other profiles lift on purpose.
  bool portable = true;
  // The kernel features that the sandbox may use for this case.
  bool namespaces = true;
  std::optional<int> landlock_abi;

  // From each variable to its table, as CSV.
  std::map<std::string, std::string> inputs;
  // From each supplied file's name to its content.
  std::map<std::string, std::string> files;
  std::vector<BedFunction> functions;
  // An earlier run's snippet.
  std::string before;
  // Any bytes, with placeholders such as ${folder}.
  std::string source;
  // In place of a source: the cells of one session.
  std::vector<CaseCell> cells;
  // Compiled into the program. Any other case is the user's own.
  bool is_built_in = false;
};

}  // namespace snipgate::corpus
