// Finds the line of the new policy that made each change.
#include <filesystem>

#include "analyzer/policy/policy_trace.h"
#include "review/diff/change.h"

namespace snipgate::diff {
namespace {

// Prefers the entry itself to its key. An entry that was removed has only the key.
int closeness(const TomlEntry& written, const Change& change) {
  if (written.key != change.key) {
    return 0;
  }
  return !written.is_element ? 1 : written.text == change.subject ? 2 : 0;
}

}  // namespace

void find_origins(const Side& after, std::vector<Change>& changes) {
  // A pipe cannot be read again.
  std::error_code ignored;
  const std::vector<PolicyLayer> layers =
      std::filesystem::is_regular_file(after.file, ignored)
          ? trace_policy_file(after.file).value_or(PolicyTrace()).layers
          : std::vector<PolicyLayer>();
  for (Change& change : changes) {
    change.file = after.file;
    int best = 1;
    for (const PolicyLayer& layer : layers) {
      for (const TomlEntry& written : layer.written) {
        if (layer.profile.empty() && closeness(written, change) >= best) {
          best = closeness(written, change);
          change.file = layer.path;
          change.line = written.place.line;
        }
      }
    }
  }
}

}  // namespace snipgate::diff
