#include "corpus/rewriter/sites.h"

#include <algorithm>
#include <array>

#include "base/contains.h"

namespace snipgate::corpus::rewriter {
namespace {

// Calls and attributes whose result depends on the frame that they run in.
constexpr auto kFrameReaders = std::to_array<std::string_view>(
    {"locals", "vars", "dir", "eval", "exec", "query", "super", "_getframe", "currentframe",
     "f_back", "f_locals", "tb_frame"});

bool is_literal(Kind kind) { return kind >= Kind::kString && kind <= Kind::kEllipsis; }

// An expression that is read, and that any other could replace.
bool is_replaceable(const ParsedSnippet& snippet, NodeId id) {
  const Node& node = snippet[id];
  if (node.kind < Kind::kBoolOp || node.kind > Kind::kTuple || node.context != Context::kLoad ||
      node.kind == Kind::kStarred || node.kind == Kind::kGeneratorExp ||
      (node.kind == Kind::kString && snippet[node.parent].kind == Kind::kExpression)) {
    return false;
  }
  for (const NodeId child : snippet.tree().children(id, Role::kElement)) {
    if (snippet[child].kind == Kind::kSlice) {
      return false;
    }
  }
  // Before Python 3.12 a field cannot hold every expression, and an annotation may be kept as text.
  for (NodeId at = id; !is_statement(snippet[at].kind); at = snippet[at].parent) {
    const Kind around = snippet[snippet[at].parent].kind;
    if (snippet[at].role == Role::kAnnotation || snippet[at].role == Role::kPattern ||
        around == Kind::kJoinedStr || around == Kind::kTemplateStr || around == Kind::kTypeParam ||
        around == Kind::kTypeAlias) {
      return false;
    }
  }
  // A new name there would be a member.
  return snippet.scope_of(id) != Kind::kClassDef;
}

bool is_mangled(const ParsedSnippet& snippet, NodeId id) {
  const std::string_view name = snippet[id].text;
  return name.starts_with("__") && !name.ends_with("__") && snippet.is_beneath(id, Kind::kClassDef);
}

bool is_ever_set(const ParsedSnippet& snippet, std::string_view attribute) {
  return snippet.any_node(snippet.tree().root(), [attribute](const Node& node) {
    return node.kind == Kind::kAttribute && node.context != Context::kLoad &&
           node.text == attribute;
  });
}

bool is_lone_import(const ParsedSnippet& snippet, NodeId id) {
  const Node& node = snippet[id];
  if ((node.kind != Kind::kImport && node.kind != Kind::kImportFrom) || !snippet.lines_of(id)) {
    return false;
  }
  const Node& alias = snippet[node.first_child];
  return alias.next_sibling == kNoNode && alias.text != "*" &&
         (alias.first_child != kNoNode || alias.text.find('.') == std::string_view::npos);
}

bool is_attribute_store(const ParsedSnippet& snippet, NodeId id) {
  if (snippet[id].kind != Kind::kAssign) {
    return false;
  }
  const NodeId target = snippet[id].first_child;
  return snippet[target].kind == Kind::kAttribute && !is_mangled(snippet, target) &&
         snippet[snippet[target].next_sibling].role == Role::kValue &&
         !snippet.any_node(target, [](const Node& node) { return node.kind == Kind::kCall; });
}

// Whether the argument stands in brackets of its own, where a comma would make a tuple.
bool has_own_brackets(const ParsedSnippet& snippet, NodeId argument) {
  const auto next = std::ranges::find_if(
      snippet.tokens(), [&](Token it) { return it.span.begin >= snippet[argument].span.end; });
  return next != snippet.tokens().end() && closes_bracket(next->kind) &&
         next->span.end != snippet[snippet[argument].parent].span.end;
}

bool is_expression_for(const ParsedSnippet& snippet, NodeId id, Place place) {
  const Node& node = snippet[id];
  switch (place) {
    case Place::kString:
      return node.kind == Kind::kString && !node.inexact;
    case Place::kBuiltinName:
      return snippet.is_builtin(node.text) && snippet.count_bindings(node.text) == 0 &&
             is_expression_for(snippet, id, Place::kGlobalName);
    case Place::kGlobalName:
      return node.kind == Kind::kName && !node.text.starts_with("__") &&
             snippet.scope_of(id) == Kind::kModule;
    case Place::kModuleName:
      return !snippet.module_named(id).empty();
    case Place::kModuleMember:
      // Under `try`, it may be meant to be missing.
      return node.kind == Kind::kAttribute && !snippet.module_named(node.first_child).empty() &&
             !is_ever_set(snippet, node.text) && !snippet.is_beneath(id, Kind::kTry);
    case Place::kAttribute:
      return node.kind == Kind::kAttribute && !is_mangled(snippet, id);
    case Place::kSubscript:
      return node.kind == Kind::kSubscript;
    case Place::kCall:
      return node.kind == Kind::kCall && can_change_scope(snippet, id);
    case Place::kArgument:
      return node.role == Role::kArgument && !has_own_brackets(snippet, id);
    default:
      return place == Place::kValue;
  }
}

bool is_node_for(const ParsedSnippet& snippet, NodeId id, Place place) {
  const Node& node = snippet[id];
  switch (place) {
    case Place::kStatements:
      return is_statement(node.kind) && snippet.scope_of(id) != Kind::kClassDef &&
             snippet.lines_of(id);
    case Place::kImport:
      return is_lone_import(snippet, id);
    case Place::kAttributeStore:
      return is_attribute_store(snippet, id);
    case Place::kKeyword:
      return node.kind == Kind::kKeyword && is_replaceable(snippet, node.first_child);
    default:
      return is_replaceable(snippet, id) && is_expression_for(snippet, id, place);
  }
}

bool is_simple_statement(const ParsedSnippet& snippet, NodeId id) {
  return is_statement(snippet[id].kind) && snippet.tree().child(id, Role::kBody) == kNoNode &&
         snippet[id].kind != Kind::kMatch;
}

// The line end before a simple statement, where it could as well go on with the line above.
std::vector<Site> breaks_of(const ParsedSnippet& snippet, Place place) {
  std::vector<Site> sites;
  for (NodeId id = 0; id < snippet.tree().size(); ++id) {
    const Node& node = snippet[id];
    if (!is_simple_statement(snippet, id)) {
      continue;
    }
    const NodeId next = node.next_sibling;
    const bool is_followed = next != kNoNode && snippet[next].role == node.role;
    if (place == Place::kBreakBetweenStatements) {
      if (is_followed && is_simple_statement(snippet, next) && snippet.lines_of(next)) {
        sites.push_back({{node.span.end, snippet[next].span.begin}});
      }
    } else if (!is_followed && node.span.begin > 0 && snippet.lines_of(id) &&
               snippet.tree().child(node.parent, node.role) == id &&
               node.parent != snippet.tree().root()) {
      const auto colon = std::find_if(
          snippet.tokens().rbegin(), snippet.tokens().rend(),
          [&](Token it) { return it.kind == TokenKind::kColon && it.span.end <= node.span.begin; });
      sites.push_back({{colon->span.end, node.span.begin}});
    }
  }
  return sites;
}

bool is_soft_keyword(std::string_view word, TokenKind next) {
  return word == "match" || word == "case" || word == "_" ||
         (word == "lazy" && (next == TokenKind::kImport || next == TokenKind::kFrom)) ||
         (word == "type" && next == TokenKind::kName);
}

std::vector<Site> token_sites_of(const ParsedSnippet& snippet, Place place) {
  const std::vector<Token>& tokens = snippet.tokens();
  // `{name=}` prints the name as it is spelt.
  const bool echoes =
      std::ranges::any_of(tokens, [](Token it) { return it.kind == TokenKind::kFieldEcho; });
  std::vector<Site> sites;
  int brackets = 0;
  int formats = 0;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const auto [kind, operation, span] = tokens[at];
    const TokenKind next = tokens[at + 1].kind;
    brackets += static_cast<int>(opens_bracket(kind)) - static_cast<int>(closes_bracket(kind));
    formats += static_cast<int>(kind == TokenKind::kFormatStart) -
               static_cast<int>(kind == TokenKind::kFormatEnd);
    const bool is_gap = formats == 0 && kind >= TokenKind::kName && next >= TokenKind::kName;
    if ((place == Place::kIdentifier && kind == TokenKind::kName && (formats == 0 || !echoes) &&
         !is_soft_keyword(snippet.text(span), next)) ||
        (place == Place::kDot && kind == TokenKind::kDot && formats == 0)) {
      sites.push_back({span});
    } else if ((place == Place::kGap && is_gap) ||
               (place == Place::kGapInBrackets && is_gap && brackets > 0) ||
               (place == Place::kLineEnd && next == TokenKind::kNewline)) {
      sites.push_back({{span.end, span.end}});
    }
  }
  return sites;
}

// Whether its parent evaluates this child exactly once.
bool is_always_run(const ParsedSnippet& snippet, NodeId id) {
  const Node& node = snippet[id];
  const Node& parent = snippet[node.parent];
  switch (parent.kind) {
    case Kind::kBoolOp:
    case Kind::kCompare:
    case Kind::kWith:
      return parent.first_child == id;
    case Kind::kIfExp:
    case Kind::kAssert:
      return node.role == Role::kTest;
    case Kind::kFor:
      return node.role == Role::kIter;
    case Kind::kMatch:
      return node.role == Role::kValue;
    case Kind::kWhile:
    case Kind::kLambda:
    case Kind::kExceptHandler:
    case Kind::kClassDef:
      return false;
    default:
      return parent.kind < Kind::kListComp || parent.kind > Kind::kGeneratorExp;
  }
}

bool is_call_of(const ParsedSnippet& snippet, NodeId id, std::string_view builtin) {
  return snippet[id].kind == Kind::kCall && snippet[snippet[id].first_child].kind == Kind::kName &&
         snippet[snippet[id].first_child].text == builtin;
}

// The check allows these only where it can see what they are, or what is done with them.
bool is_judged_where_it_stands(const ParsedSnippet& snippet, NodeId id) {
  const Node& node = snippet[id];
  const Node& parent = snippet[node.parent];
  if (parent.kind == Kind::kCompare) {
    for (const NodeId operand : snippet.tree().children(node.parent)) {
      if (is_call_of(snippet, operand, "type")) {
        return true;
      }
    }
  }
  if (node.kind == Kind::kCall &&
      snippet.must_be_discarded(snippet.library_path(node.first_child))) {
    return true;
  }
  return node.role == Role::kFunction || node.role == Role::kDecorator ||
         is_call_of(snippet, id, "type") || is_call_of(snippet, id, "super") ||
         (parent.kind == Kind::kAttribute && parent.text.starts_with('_'));
}

}  // namespace

std::vector<Site> sites_of(const ParsedSnippet& snippet, Place place) {
  std::vector<Site> sites;
  if (place == Place::kWholeText) {
    sites.push_back({{0, static_cast<std::uint32_t>(snippet.text().size())}});
  } else if (place == Place::kBreakBetweenStatements || place == Place::kBreakBeforeBlock) {
    sites = breaks_of(snippet, place);
  } else if (place == Place::kLineStart) {
    for (const std::uint32_t head : snippet.line_heads()) {
      const auto start = static_cast<std::uint32_t>(head - snippet.indent_at(head).size());
      sites.push_back({{start, start}});
    }
  } else if (place >= Place::kIdentifier) {
    sites = token_sites_of(snippet, place);
  } else {
    for (NodeId id = 0; id < snippet.tree().size(); ++id) {
      if (is_node_for(snippet, id, place)) {
        sites.push_back({snippet[id].span, id});
      }
    }
  }
  return sites;
}

bool can_hoist(const ParsedSnippet& snippet, NodeId id) {
  const NodeId statement = snippet.statement_of(id);
  if (!snippet.lines_of(statement) || snippet.scope_of(statement) == Kind::kClassDef) {
    return false;
  }
  if (is_literal(snippet[id].kind)) {
    return true;
  }
  NodeId part = id;
  for (NodeId at = id; at != statement; at = snippet[at].parent) {
    if (!is_always_run(snippet, at)) {
      return false;
    }
    part = at;
  }
  // It must not move ahead of anything with a side effect. Targets are evaluated after the value.
  const std::uint32_t reached =
      snippet[part].role == Role::kTarget ? snippet[statement].span.end : snippet[id].span.begin;
  const bool is_constant = snippet.is_library_path(id);
  return !snippet.any_node(statement, [&](const Node& node) {
    return node.span.end <= reached &&
           ((node.kind == Kind::kCall && !is_constant) || node.kind == Kind::kNamedExpr ||
            (node.kind >= Kind::kAwait && node.kind <= Kind::kYieldFrom));
  });
}

bool can_change_scope(const ParsedSnippet& snippet, NodeId id) {
  return !snippet.any_node(id, [](const Node& node) {
    return node.kind == Kind::kNamedExpr || node.is_async ||
           (node.kind >= Kind::kAwait && node.kind <= Kind::kYieldFrom) ||
           ((node.kind == Kind::kName || node.kind == Kind::kAttribute) &&
            contains(kFrameReaders, node.text));
  });
}

bool is_harmless_at(const ParsedSnippet& snippet, const Site& site, Harmless harmless) {
  if (harmless == Harmless::kAlways || harmless == Harmless::kNever) {
    return harmless == Harmless::kAlways;
  }
  if (harmless == Harmless::kAsBlock) {
    for (NodeId id = 0; id < snippet.tree().size(); ++id) {
      const std::string_view name = snippet.name_bound_by(id);
      if (snippet[id].span.begin >= site.span.begin && snippet[id].span.end <= site.span.end &&
          (snippet[id].kind == Kind::kReturn || (!name.empty() && snippet.rebinds(name)))) {
        return false;
      }
    }
    return true;
  }
  const Node& node = snippet[site.node];
  if (snippet.may_name_variables() ||
      (node.kind == Kind::kString && snippet.can_be_cut_into_an_option(node.text))) {
    return false;
  }
  const std::string path =
      snippet.library_path(is_statement(node.kind) ? node.first_child : site.node);
  if (!path.empty()) {
    return harmless == Harmless::kAsAlias && !snippet.is_restricted(path);
  }
  return !is_judged_where_it_stands(snippet, site.node);
}

}  // namespace snipgate::corpus::rewriter
