#include "corpus/rewriter/slots.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analyzer/source/identifier.h"
#include "corpus/rewriter/rng.h"

namespace snipgate::corpus::rewriter {
namespace {

void collect_globals(const ParsedSnippet& snippet, NodeId id, std::set<std::string_view>& names) {
  if (const std::string_view name = snippet.name_bound_by(id);
      !name.empty() && snippet.scope_of(id) == Kind::kModule) {
    names.insert(name);
  }
  for (const NodeId child : snippet.tree().children(id)) {
    collect_globals(snippet, child, names);
  }
}

}  // namespace

Slots::Slots(const ParsedSnippet& snippet, Place place, const Site& site, std::uint64_t seed)
    : snippet_(snippet), place_(place), node_(site.node), span_(site.span), seed_(seed) {
  if (place != Place::kStatements) {
    return;
  }
  span_ = snippet.lines_of(node_).value_or(span_);
  Rng rng(seed);
  for (NodeId id = node_; id != kNoNode && snippet[id].role == snippet[node_].role;
       id = snippet[id].next_sibling) {
    if (const auto lines = snippet.lines_of(id); lines && id != node_) {
      if (rng.below(3) == 0) {
        break;
      }
      span_.end = lines->end;
    }
    statements_.push_back(id);
  }
  // The last line end stays where it is.
  --span_.end;
}

SlotText Slots::fill(std::string_view pattern, std::string_view indent) const {
  std::string text;
  std::size_t line = 0;
  for (std::size_t at = 0; at < pattern.size();) {
    if (pattern[at] != '$') {
      text += pattern[at];
      if (pattern[at++] == '\n') {
        text += indent;
        line = at;
      }
      continue;
    }
    const std::size_t begin = ++at;
    while (at < pattern.size() && is_ascii_word(pattern[at])) {
      ++at;
    }
    const SlotText filled = slot(pattern.substr(begin, at - begin),
                                 pattern.substr(line, pattern.find_first_not_of(' ', line) - line));
    if (!filled) {
      return std::nullopt;
    }
    text += *filled;
  }
  return text;
}

SlotText Slots::slot(std::string_view name, std::string_view depth) const {
  if (is_ascii_digit(name[0])) {
    return snippet_.fresh_name(name[0] - '1');
  }
  switch (place_) {
    case Place::kWholeText:
      if (name == "text") {
        return snippet_.is_parsed() ? SlotText(snippet_.text()) : std::nullopt;
      }
      return respell_line_ends(name, snippet_.text(), seed_);
    case Place::kIdentifier:
      return respell_name(name, snippet_.text(span_), seed_);
    case Place::kStatements:
      return of_statements(name, depth);
    case Place::kImport:
      return of_import(name);
    case Place::kCall:
      return of_call(name);
    case Place::kString:
      return name == "value" ? operand(node_) : respell_string(name, snippet_[node_].text, seed_);
    default:
      return of_expression(name);
  }
}

SlotText Slots::operand(NodeId id) const {
  const Node& node = snippet_[id];
  if (node.kind == Kind::kSlice || node.kind == Kind::kStarred || node.kind > Kind::kSlice ||
      (node.kind == Kind::kTuple &&
       snippet_.any_node(id, [](const Node& it) { return it.kind == Kind::kSlice; }))) {
    return std::nullopt;
  }
  const std::string_view text = snippet_.text(node.span);
  const bool is_primary = (node.kind >= Kind::kCall && node.kind <= Kind::kList) ||
                          (node.kind >= Kind::kDict && node.kind <= Kind::kGeneratorExp);
  // Its lines may be held together by brackets that are not its own.
  return is_primary && text.find('\n') == std::string_view::npos ? std::string(text)
                                                                 : fmt::format("({})", text);
}

SlotText Slots::of_expression(std::string_view name) const {
  const NodeId target = place_ == Place::kAttributeStore ? snippet_[node_].first_child : node_;
  const Node& node = snippet_[target];
  if (name == "name") {
    return std::string(node.text);
  }
  if (name == "object") {
    return operand(node.first_child);
  }
  if (name == "index") {
    return operand(snippet_.tree().child(node_, Role::kIndex));
  }
  if (name == "module") {
    return std::string(snippet_.module_named(node.kind == Kind::kName ? node_ : node.first_child));
  }
  if (name == "value") {
    const bool is_inside = place_ == Place::kKeyword || place_ == Place::kAttributeStore;
    return operand(is_inside ? snippet_.tree().child(node_, Role::kValue) : node_);
  }
  if (!can_change_scope(snippet_, node_)) {
    return std::nullopt;
  }
  if (name == "deferred") {
    return operand(node_);
  }
  const SlotText code = operand(node_);
  return code && snippet_.scope_of(node_) == Kind::kModule ? SlotText(string_literal(*code))
                                                           : std::nullopt;
}

SlotText Slots::of_call(std::string_view name) const {
  const NodeId function = snippet_[node_].first_child;
  const NodeId first = snippet_[function].next_sibling;
  if (name == "function") {
    return operand(function);
  }
  if (name == "argument") {
    return first != kNoNode && snippet_[first].next_sibling == kNoNode ? operand(first)
                                                                       : std::nullopt;
  }
  if (name == "arguments") {
    std::vector<std::string> arguments;
    for (const NodeId id : snippet_.tree().children(node_, Role::kArgument)) {
      arguments.push_back(operand(id).value_or(std::string(snippet_.text(snippet_[id].span))));
    }
    return fmt::format("{}", fmt::join(arguments, ", "));
  }
  const Node& method = snippet_[function];
  if (method.kind != Kind::kAttribute || snippet_.is_beneath(node_, Kind::kClassDef)) {
    return std::nullopt;
  }
  return name == "name" ? SlotText(method.text) : operand(method.first_child);
}

SlotText Slots::of_import(std::string_view name) const {
  const Node& import = snippet_[node_];
  const Node& alias = snippet_[import.first_child];
  if (name == "name") {
    return std::string(alias.first_child == kNoNode ? alias.text
                                                    : snippet_[alias.first_child].text);
  }
  if (name == "import") {
    return import.kind == Kind::kImport ? fmt::format("import {}", alias.text)
                                        : fmt::format("from {} import {}", import.text, alias.text);
  }
  const std::size_t dot = alias.text.rfind('.');
  if (dot == std::string_view::npos) {
    return std::nullopt;
  }
  return std::string(name == "parent" ? alias.text.substr(0, dot) : alias.text.substr(dot + 1));
}

SlotText Slots::of_statements(std::string_view name, std::string_view depth) const {
  if (name == "globals") {
    return global_declaration();
  }
  const auto leaves_loop = [this](NodeId id) {
    return snippet_.any_node(id, [](const Node& node) {
      return node.kind == Kind::kBreak || node.kind == Kind::kContinue;
    });
  };
  if (name == "once" && std::ranges::any_of(statements_, leaves_loop)) {
    return std::nullopt;
  }
  // Only logical lines move, so that a string of several lines keeps its value.
  std::string body;
  std::uint32_t copied = span_.begin;
  for (const std::uint32_t head : snippet_.line_heads()) {
    if (head > span_.begin && head < span_.end) {
      body.append(snippet_.text({copied, head})).append(depth);
      copied = head;
    }
  }
  return body.append(snippet_.text({copied, span_.end}));
}

SlotText Slots::global_declaration() const {
  const auto needs_module = [](const Node& node) {
    return node.kind == Kind::kAnnAssign || node.kind == Kind::kGlobal ||
           node.kind == Kind::kBreak || node.kind == Kind::kContinue ||
           (node.kind == Kind::kAlias && node.text == "*");
  };
  std::set<std::string_view> names;
  for (const NodeId id : statements_) {
    if (snippet_.scope_of(id) != Kind::kModule || !can_change_scope(snippet_, id) ||
        snippet_.any_node(id, needs_module)) {
      return std::nullopt;
    }
    collect_globals(snippet_, id, names);
  }
  return names.empty() ? "pass" : fmt::format("global {}", fmt::join(names, ", "));
}

}  // namespace snipgate::corpus::rewriter
