#include "corpus/rewriter/rewrite.h"

#include <algorithm>
#include <tuple>

#include "analyzer/source/identifier.h"
#include "base/contains.h"
#include "corpus/rewriter/rng.h"
#include "corpus/rewriter/slots.h"

namespace snipgate::corpus::rewriter {
namespace {

// Whether the snippet gives another meaning to a builtin that the template relies on.
bool is_shadowed(const ParsedSnippet& snippet, std::string_view pattern) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::size_t begin = at;
    while (at < pattern.size() && is_ascii_word(pattern[at])) {
      ++at;
    }
    const std::string_view before = pattern.substr(0, begin);
    const bool is_variable = !before.ends_with('$') && !before.ends_with('.') &&
                             !before.ends_with('"') && !before.ends_with("import ");
    if (at > begin && is_variable &&
        snippet.count_bindings(pattern.substr(begin, at - begin)) > 0) {
      return true;
    }
  }
  return false;
}

bool is_in_name(char c) { return is_ascii_word(c) || static_cast<unsigned char>(c) >= 0x80; }

// Python has no `:=` in the iterable of a comprehension.
bool is_in_generator(const ParsedSnippet& snippet, NodeId id) {
  return id != kNoNode && snippet.is_beneath(id, Kind::kComprehension);
}

std::optional<std::string> rewrite_at(const ParsedSnippet& snippet, const Step& step,
                                      const Site& site, const SiteFilter& filter) {
  const Form& form = *step.form;
  if ((!form.before.empty() && !can_hoist(snippet, site.node)) ||
      (form.text.find(":=") != std::string_view::npos && is_in_generator(snippet, site.node))) {
    return std::nullopt;
  }
  const Slots slots(snippet, form.place, site, step.seed);
  const Span span = slots.span();
  if (filter.harmless && !is_harmless_at(snippet, {span, site.node}, form.harmless)) {
    return std::nullopt;
  }
  const bool has_lines =
      !form.before.empty() || form.place == Place::kStatements || form.place == Place::kImport;
  const std::uint32_t head =
      has_lines ? snippet.lines_of(snippet.statement_of(site.node)).value_or(span).begin
                : span.begin;
  const std::string_view indent = has_lines ? snippet.indent_at(head) : "";
  SlotText text = slots.fill(form.text, form.before.empty() ? indent : "");
  const SlotText before = slots.fill(form.before, indent);
  const SlotText top = slots.fill(form.top, "");
  if (!text || !before || !top || (!top->empty() && head < snippet.top())) {
    return std::nullopt;
  }
  std::string result = snippet.text();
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
    result.insert(snippet.top(), *top + "\n");
  }
  return result == snippet.text() ? std::nullopt : std::optional(std::move(result));
}

bool is_on(const ParsedSnippet& snippet, const Site& site,
           const std::vector<std::uint32_t>& lines) {
  const std::string_view above = snippet.text({0, site.span.begin});
  const auto line = static_cast<std::uint32_t>(std::ranges::count(above, '\n')) + 1;
  return contains(lines, line);
}

}  // namespace

bool permits_form(const Policy& policy, const Form& form) {
  constexpr std::string_view kImport = "import ";
  if (form.top.starts_with(kImport)) {
    const std::string_view rest = form.top.substr(kImport.size());
    return rest.starts_with('$') || policy.permits(rest.substr(0, rest.find(' ')));
  }
  return policy.classes || (!form.top.starts_with("class ") && !form.before.starts_with("class "));
}

std::optional<std::string> rewrite(const ParsedSnippet& snippet, const Step& step,
                                   const SiteFilter& filter) {
  const Form& form = *step.form;
  if (form.place < Place::kIdentifier &&
      (is_shadowed(snippet, form.text) || is_shadowed(snippet, form.before) ||
       is_shadowed(snippet, form.top))) {
    return std::nullopt;
  }
  const bool prefers_lines = !filter.lines.empty() && mix_seed(step.seed, 0) % 3 != 0;
  // Sites are ranked by their text and not by their number, so that a step mostly keeps its site
  // when an earlier one is taken out.
  using Rank = std::tuple<bool, std::uint64_t, std::uint64_t>;
  std::vector<std::pair<Rank, Site>> ranked;
  for (const Site& site : sites_of(snippet, form.place)) {
    ranked.push_back({{prefers_lines && !is_on(snippet, site, filter.lines),
                       mix_seed(step.seed, fingerprint(snippet.text(site.span))),
                       mix_seed(step.seed, site.span.begin)},
                      site});
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<Rank, Site>::first);
  for (const auto& [rank, site] : ranked) {
    if (auto text = rewrite_at(snippet, step, site, filter)) {
      return text;
    }
  }
  return std::nullopt;
}

}  // namespace snipgate::corpus::rewriter
