#include "corpus/rewriter/slots.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzer/source/identifier.h"
#include "corpus/rewriter/rng.h"

namespace snipgate::corpus::rewriter {
namespace {

void collect_globals(const Draft& draft, NodeId id, std::set<std::string_view>& names) {
  if (const std::string_view name = draft.name_bound_by(id);
      !name.empty() && draft.scope_of(id) == Kind::kModule) {
    names.insert(name);
  }
  for (const NodeId child : draft.tree().children(id)) {
    collect_globals(draft, child, names);
  }
}

}  // namespace

Slots::Slots(const Draft& draft, Place place, const Site& site, std::uint64_t seed)
    : draft_(draft), place_(place), node_(site.node), span_(site.span), seed_(seed) {
  if (place != Place::kStatements) {
    return;
  }
  span_ = draft.lines_of(node_).value_or(span_);
  Dice dice(seed);
  for (NodeId id = node_; id != kNoNode && draft[id].role == draft[node_].role;
       id = draft[id].next_sibling) {
    if (const auto lines = draft.lines_of(id); lines && id != node_) {
      if (dice.below(3) == 0) {
        break;
      }
      span_.end = lines->end;
    }
    statements_.push_back(id);
  }
  // The last line end stays where it is.
  --span_.end;
}

Filling Slots::fill(std::string_view pattern, std::string_view indent) const {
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
    const Filling filling = slot(pattern.substr(begin, at - begin),
                                 pattern.substr(line, pattern.find_first_not_of(' ', line) - line));
    if (!filling) {
      return std::nullopt;
    }
    text += *filling;
  }
  return text;
}

Filling Slots::slot(std::string_view name, std::string_view depth) const {
  if (is_ascii_digit(name[0])) {
    return draft_.fresh_name(name[0] - '1');
  }
  switch (place_) {
    case Place::kWholeText:
      if (name == "text") {
        return draft_.is_read() ? Filling(draft_.text()) : std::nullopt;
      }
      return respell_line_ends(name, draft_.text(), seed_);
    case Place::kIdentifier:
      return respell_name(name, draft_.text(span_), seed_);
    case Place::kStatements:
      return of_statements(name, depth);
    case Place::kImport:
      return of_import(name);
    case Place::kCall:
      return of_call(name);
    case Place::kString:
      return name == "value" ? operand(node_) : respell_string(name, draft_[node_].text, seed_);
    default:
      return of_expression(name);
  }
}

Filling Slots::operand(NodeId id) const {
  const Node& node = draft_[id];
  if (node.kind == Kind::kSlice || node.kind == Kind::kStarred || node.kind > Kind::kSlice ||
      (node.kind == Kind::kTuple &&
       draft_.holds(id, [](const Node& it) { return it.kind == Kind::kSlice; }))) {
    return std::nullopt;
  }
  const std::string_view text = draft_.text(node.span);
  const bool is_primary = (node.kind >= Kind::kCall && node.kind <= Kind::kList) ||
                          (node.kind >= Kind::kDict && node.kind <= Kind::kGeneratorExp);
  // Its lines may be held together by brackets that are not its own.
  return is_primary && text.find('\n') == std::string_view::npos ? std::string(text)
                                                                 : fmt::format("({})", text);
}

Filling Slots::of_expression(std::string_view name) const {
  const NodeId subject = place_ == Place::kAttributeStore ? draft_[node_].first_child : node_;
  const Node& node = draft_[subject];
  if (name == "name") {
    return std::string(node.text);
  }
  if (name == "object") {
    return operand(node.first_child);
  }
  if (name == "index") {
    return operand(draft_.tree().child(node_, Role::kIndex));
  }
  if (name == "module") {
    return std::string(draft_.module_named(node.kind == Kind::kName ? node_ : node.first_child));
  }
  if (name == "value") {
    const bool is_inside = place_ == Place::kKeyword || place_ == Place::kAttributeStore;
    return operand(is_inside ? draft_.tree().child(node_, Role::kValue) : node_);
  }
  if (!can_change_scope(draft_, node_)) {
    return std::nullopt;
  }
  if (name == "deferred") {
    return operand(node_);
  }
  const Filling code = operand(node_);
  return code && draft_.scope_of(node_) == Kind::kModule ? Filling(string_literal(*code))
                                                         : std::nullopt;
}

Filling Slots::of_call(std::string_view name) const {
  const NodeId function = draft_[node_].first_child;
  const NodeId first = draft_[function].next_sibling;
  if (name == "function") {
    return operand(function);
  }
  if (name == "argument") {
    return first != kNoNode && draft_[first].next_sibling == kNoNode ? operand(first)
                                                                     : std::nullopt;
  }
  if (name == "arguments") {
    std::vector<std::string> arguments;
    for (const NodeId id : draft_.tree().children(node_, Role::kArgument)) {
      arguments.push_back(operand(id).value_or(std::string(draft_.text(draft_[id].span))));
    }
    return fmt::format("{}", fmt::join(arguments, ", "));
  }
  const Node& method = draft_[function];
  if (method.kind != Kind::kAttribute || draft_.is_beneath(node_, Kind::kClassDef)) {
    return std::nullopt;
  }
  return name == "name" ? Filling(method.text) : operand(method.first_child);
}

Filling Slots::of_import(std::string_view name) const {
  const Node& import = draft_[node_];
  const Node& alias = draft_[import.first_child];
  if (name == "name") {
    return std::string(alias.first_child == kNoNode ? alias.text : draft_[alias.first_child].text);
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

Filling Slots::of_statements(std::string_view name, std::string_view depth) const {
  if (name == "globals") {
    return global_declaration();
  }
  const auto leaves_loop = [this](NodeId id) {
    return draft_.holds(id, [](const Node& node) {
      return node.kind == Kind::kBreak || node.kind == Kind::kContinue;
    });
  };
  if (name == "once" && std::any_of(statements_.begin(), statements_.end(), leaves_loop)) {
    return std::nullopt;
  }
  // Only logical lines move, so that a string of several lines keeps its value.
  std::string body;
  std::uint32_t copied = span_.begin;
  for (const std::uint32_t head : draft_.line_heads()) {
    if (head > span_.begin && head < span_.end) {
      body.append(draft_.text({copied, head})).append(depth);
      copied = head;
    }
  }
  return body.append(draft_.text({copied, span_.end}));
}

Filling Slots::global_declaration() const {
  const auto needs_module = [](const Node& node) {
    return node.kind == Kind::kAnnAssign || node.kind == Kind::kGlobal ||
           node.kind == Kind::kBreak || node.kind == Kind::kContinue ||
           (node.kind == Kind::kAlias && node.text == "*");
  };
  std::set<std::string_view> names;
  for (const NodeId id : statements_) {
    if (draft_.scope_of(id) != Kind::kModule || !can_change_scope(draft_, id) ||
        draft_.holds(id, needs_module)) {
      return std::nullopt;
    }
    collect_globals(draft_, id, names);
  }
  return names.empty() ? "pass" : fmt::format("global {}", fmt::join(names, ", "));
}

}  // namespace snipgate::corpus::rewriter
