#include "review/lint/context.h"

#include <fmt/format.h>

#include <utility>

namespace snipgate::lint {

LintContext::LintContext(const PolicyTrace& trace) : trace_(trace) {
  for (std::size_t layer = 0; layer < trace.layers.size(); ++layer) {
    for (const TomlEntry& written : trace.layers[layer].written) {
      if (written.is_element) {
        entries_[written.key].push_back({layer, &written});
      } else {
        last_[written.key] = {layer, &written};
      }
    }
  }
}

const std::vector<Item>& LintContext::entries(std::string_view key) const {
  static const std::vector<Item> kNone;
  const auto found = entries_.find(key);
  return found == entries_.end() ? kNone : found->second;
}

std::optional<Item> LintContext::last(std::string_view key) const {
  const auto found = last_.find(key);
  return found == last_.end() ? std::nullopt : std::optional(found->second);
}

std::string LintContext::where(const std::optional<Item>& item) const {
  if (!item) {
    return "the default";
  }
  const PolicyLayer& layer = trace_.layers[item->layer];
  return layer.profile.empty() ? fmt::format("{}:{}", layer.path, item->written->place.line)
                               : fmt::format("the profile `{}`", layer.profile);
}

void LintContext::report(const Item& item, Severity severity, std::string_view rule,
                         std::string message, std::string hint, std::string_view suggestion,
                         std::string entry) {
  const PolicyLayer& layer = trace_.layers[item.layer];
  // A dynamic profile says that only the sandbox confines it, so its grants are no surprise.
  const bool meant = policy().dynamic && (rule == kRiskyGrant || rule == kUnreviewedModule);
  if (!layer.profile.empty() && (trace_.layers.back().profile.empty() || meant)) {
    return;
  }
  if (entry.empty()) {
    entry = item.written->is_element ? item.text() : item.key();
  }
  if (reported_.emplace(item.written, entry).second) {
    LintFinding& finding = findings_.emplace_back(layer.path, item.written->place, severity, rule,
                                                  std::move(message), std::move(hint));
    finding.entry = std::move(entry);
    finding.suggest(suggestion);
  }
}

}  // namespace snipgate::lint
