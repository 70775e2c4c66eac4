#include "api/check/fragment.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analyzer/policy/policy.h"
#include "analyzer/source/lines.h"
#include "base/sort_unique.h"

namespace snipgate::prompts {
namespace {

constexpr std::string_view kUndefinedName = "undefined-name";

std::vector<Range> undefined_in(std::string_view code, const std::vector<Finding>& findings) {
  const Lines lines(code);
  std::vector<Range> ranges;
  for (const Finding& it : findings) {
    if (it.rule == kUndefinedName) {
      ranges.push_back(lines.range_of(it));
    }
  }
  return ranges;
}

std::set<std::string_view> names_before_a_dot(std::string_view code) {
  static const RE2 kDotted(R"(([\w\x80-\xff]+)[\s\\]*\.)", RE2::Latin1);
  std::set<std::string_view> names;
  re2::StringPiece rest(code.data(), code.size());
  for (re2::StringPiece name; RE2::FindAndConsume(&rest, kDotted, &name);) {
    names.emplace(name.data(), name.size());
  }
  return names;
}

// `os.system` and `pd.read_pickle` mean the modules, and are judged as that. Each import stands,
// for its findings, where its name is first used.
TracedText implied_imports(const TracedText& code, const std::vector<Finding>& findings,
                           const Catalog& catalog) {
  const std::string_view text = code.text();
  TracedText imports;
  // A finding may stand for all the uses of its name.
  const std::set<std::string_view> dotted = names_before_a_dot(text);
  std::set<std::string_view> names;
  for (const Range range : undefined_in(text, findings)) {
    const std::string_view name = part_of(text, range);
    if (!dotted.contains(name) || !names.insert(name).second) {
      continue;
    }
    std::string line = "import ";
    if (const std::string_view module = catalog.usually_imported_as(name); !module.empty()) {
      line.append(module).append(" as ");
    } else if (catalog.module(name) == nullptr && catalog.known_module(name).empty()) {
      continue;
    }
    imports.append_instead(line.append(name).append("\n"), code.origin(range));
  }
  return imports;
}

std::set<std::string> undefined_names(std::string_view code, const std::vector<Finding>& findings) {
  // In an expression such as `query`'s, the finding covers the whole string.
  static const RE2 kName(R"((?:^|@)([\w\x80-\xff]+))", RE2::Latin1);
  std::set<std::string> names;
  for (const Range range : undefined_in(code, findings)) {
    re2::StringPiece rest(code.data() + range.begin, range.end - range.begin);
    for (std::string name; RE2::FindAndConsume(&rest, kName, &name);) {
      names.insert(name);
    }
  }
  return names;
}

}  // namespace

bool is_about_completeness(std::string_view rule) {
  return rule == kUndefinedName || rule == "missing-df" || rule == "ignored-input";
}

std::vector<Finding> findings_in_fragment(TracedText& code, const Validator& validator,
                                          CheckRequest request) {
  std::vector<Finding> findings = validator.check(code.text(), request).findings;
  TracedText whole = implied_imports(code, findings, *validator.policy()->catalog);
  if (!whole.text().empty()) {
    whole.append(code, {bom_length(code.text()), code.text().size()});
    code = std::move(whole);
    findings = validator.check(code.text(), request).findings;
  }
  // The rules say nothing more about an undefined name, so `rows.query(text)` would pass.
  const std::set<std::string> names = undefined_names(code.text(), findings);
  if (!names.empty()) {
    std::erase_if(findings, [](const Finding& it) { return it.rule == kUndefinedName; });
    request.inputs.insert(request.inputs.end(), names.begin(), names.end());
    const std::vector<Finding> more = validator.check(code.text(), request).findings;
    findings.insert(findings.end(), more.begin(), more.end());
    const auto key = [](const Finding& it) { return std::tie(it.line, it.column, it.rule); };
    sort_unique(findings, key);
  }
  // A name that is still undefined is one that no other code could supply.
  std::erase_if(findings, [](const Finding& it) {
    return it.rule != kUndefinedName && is_about_completeness(it.rule);
  });
  return findings;
}

}  // namespace snipgate::prompts
