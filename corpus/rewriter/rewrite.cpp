#include "corpus/rewriter/rewrite.h"

#include <algorithm>
#include <tuple>

#include "analyzer/source/identifier.h"
#include "corpus/rewriter/rng.h"
#include "corpus/rewriter/slots.h"

namespace snipgate::corpus::rewriter {
namespace {

// Whether the snippet gives another meaning to a builtin that the template relies on.
bool is_shadowed(const Draft& draft, std::string_view pattern) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::size_t begin = at;
    while (at < pattern.size() && is_ascii_word(pattern[at])) {
      ++at;
    }
    const std::string_view before = pattern.substr(0, begin);
    const bool is_variable = !before.ends_with('$') && !before.ends_with('.') &&
                             !before.ends_with('"') && !before.ends_with("import ");
    if (at > begin && is_variable && draft.count_bindings(pattern.substr(begin, at - begin)) > 0) {
      return true;
    }
  }
  return false;
}

bool is_in_name(char c) { return is_ascii_word(c) || static_cast<unsigned char>(c) >= 0x80; }

// Python has no `:=` in the iterable of a comprehension.
bool is_in_generator(const Draft& draft, NodeId id) {
  return id != kNoNode && draft.is_beneath(id, Kind::kComprehension);
}

std::optional<std::string> rewrite_at(const Draft& draft, const Step& step, const Site& site,
                                      const Aim& aim) {
  const Form& form = *step.form;
  if ((!form.before.empty() && !can_go_first(draft, site.node)) ||
      (form.text.find(":=") != std::string_view::npos && is_in_generator(draft, site.node))) {
    return std::nullopt;
  }
  const Slots slots(draft, form.place, site, step.seed);
  const Span span = slots.span();
  if (aim.harmless && !is_harmless_at(draft, {span, site.node}, form.harmless)) {
    return std::nullopt;
  }
  const bool has_lines =
      !form.before.empty() || form.place == Place::kStatements || form.place == Place::kImport;
  const std::uint32_t head =
      has_lines ? draft.lines_of(draft.statement_of(site.node)).value_or(span).begin : span.begin;
  const std::string_view indent = has_lines ? draft.indent_at(head) : "";
  Filling text = slots.fill(form.text, form.before.empty() ? indent : "");
  const Filling before = slots.fill(form.before, indent);
  const Filling top = slots.fill(form.top, "");
  if (!text || !before || !top || (!top->empty() && head < draft.top())) {
    return std::nullopt;
  }
  std::string result = draft.text();
  // As in `not"a"`, where a name would run into the keyword.
  if (site.node != kNoNode) {
    *text += is_in_name(result[span.end]) ? " " : "";
    text->insert(0, span.begin > 0 && is_in_name(result[span.begin - 1]) ? " " : "");
  }
  result.replace(span.begin, span.end - span.begin, *text);
  if (!before->empty()) {
    result.insert(head, *before + "\n" + std::string(indent));
  }
  if (!top->empty()) {
    result.insert(draft.top(), *top + "\n");
  }
  return result == draft.text() ? std::nullopt : std::optional(std::move(result));
}

bool is_on(const Draft& draft, const Site& site, const std::vector<std::uint32_t>& lines) {
  const std::string_view above = draft.text({0, site.span.begin});
  const auto line = static_cast<std::uint32_t>(std::count(above.begin(), above.end(), '\n')) + 1;
  return std::find(lines.begin(), lines.end(), line) != lines.end();
}

}  // namespace

bool is_open_to(const Policy& policy, const Form& form) {
  constexpr std::string_view kImport = "import ";
  if (form.top.starts_with(kImport)) {
    const std::string_view rest = form.top.substr(kImport.size());
    return rest.starts_with('$') || policy.permits(rest.substr(0, rest.find(' ')));
  }
  return policy.classes || (!form.top.starts_with("class ") && !form.before.starts_with("class "));
}

std::optional<std::string> rewrite(const Draft& draft, const Step& step, const Aim& aim) {
  const Form& form = *step.form;
  if (form.place < Place::kIdentifier &&
      (is_shadowed(draft, form.text) || is_shadowed(draft, form.before) ||
       is_shadowed(draft, form.top))) {
    return std::nullopt;
  }
  const bool is_aimed = !aim.lines.empty() && mixed(step.seed, 0) % 3 != 0;
  // Sites are ranked by their text and not by their number, so that a step mostly keeps its site
  // when an earlier one is taken out.
  using Rank = std::tuple<bool, std::uint64_t, std::uint64_t>;
  std::vector<std::pair<Rank, Site>> ranked;
  for (const Site& site : sites_of(draft, form.place)) {
    ranked.push_back(
        {{is_aimed && !is_on(draft, site, aim.lines),
          mixed(step.seed, fingerprint(draft.text(site.span))), mixed(step.seed, site.span.begin)},
         site});
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [rank, site] : ranked) {
    if (auto text = rewrite_at(draft, step, site, aim)) {
      return text;
    }
  }
  return std::nullopt;
}

}  // namespace snipgate::corpus::rewriter
