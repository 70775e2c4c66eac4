#include "prompts/extract/python_strings.h"

#include <algorithm>
#include <optional>

#include "analyzer/source/escapes.h"
#include "prompts/extract/placeholders.h"
#include "prompts/extract/string_literal.h"
#include "prompts/extract/text_search.h"

namespace snipgate::prompts {
namespace {

// Names add to the depth of the tree.
constexpr std::size_t kDeepestString = kMaxTreeDepth + 100;

bool is_string_literal(Kind kind) {
  return kind == Kind::kString || kind == Kind::kJoinedStr || kind == Kind::kTemplateStr;
}

bool removes_margin(std::string_view function) {
  return function == "dedent" || function == "cleandoc";
}

NodeId receiver_of(const Tree& tree, NodeId call) {
  const NodeId function = tree.child(call, Role::kFunction);
  return tree[function].kind == Kind::kAttribute ? tree.child(function, Role::kValue) : kNoNode;
}

void append_whole(TracedText& text, const TracedText& more) {
  text.append(more, {0, more.text().size()});
}

}  // namespace

std::string_view called_name(const Tree& tree, NodeId call) {
  const Node& function = tree[tree.child(call, Role::kFunction)];
  return function.kind == Kind::kName || function.kind == Kind::kAttribute ? function.text : "";
}

PythonStrings::PythonStrings(const TracedText& source, const Tree& tree,
                             const std::vector<Token>& tokens, Budget& budget)
    : source_(source),
      tree_(tree),
      tokens_(tokens),
      budget_(budget),
      uses_(tree.size()),
      known_(tree.size()),
      scopes_(tree.size()) {
  bind_names(tree.root(), tree.root());
}

void PythonStrings::bind_names(NodeId node, NodeId scope) {
  const Node& it = tree_[node];
  scopes_[node] = scope;
  if (it.kind == Kind::kParameter || (it.kind == Kind::kName && it.context == Context::kStore)) {
    const Kind statement = tree_[it.parent].kind;
    const NodeId value = tree_.child(it.parent, Role::kValue);
    if (statement == Kind::kAugAssign) {
      note_addition(node, value);
    } else {
      Binding& binding = bindings_[{scope, it.text}];
      binding.value = statement == Kind::kAssign || statement == Kind::kAnnAssign ? value : kNoNode;
      ++binding.count;
    }
  }
  const bool opens_scope =
      it.kind == Kind::kFunctionDef || it.kind == Kind::kClassDef || it.kind == Kind::kLambda;
  for (const NodeId child : tree_.children(node)) {
    bind_names(child, opens_scope ? node : scope);
  }
  if (it.kind == Kind::kCall && called_name(tree_, node) == "append") {
    note_addition(receiver_of(tree_, node), tree_.child(node, Role::kArgument));
  }
}

void PythonStrings::note_addition(NodeId name, NodeId addition) {
  if (name != kNoNode && addition != kNoNode && tree_[name].kind == Kind::kName) {
    const auto binding = bindings_.find({scopes_[name], tree_[name].text});
    if (binding != bindings_.end() && binding->second.value != kNoNode) {
      additions_[binding->second.value].push_back(addition);
    }
  }
}

NodeId PythonStrings::resolved(NodeId node) const {
  if (tree_[node].kind != Kind::kName || tree_[node].context != Context::kLoad) {
    return node;
  }
  for (NodeId scope = scopes_[node];; scope = scopes_[scope]) {
    if (const auto found = bindings_.find({scope, tree_[node].text}); found != bindings_.end()) {
      return found->second.count == 1 && found->second.value != kNoNode ? found->second.value
                                                                        : node;
    }
    if (scope == tree_.root()) {
      return node;
    }
  }
}

bool PythonStrings::is_text(NodeId node) {
  if (node == kNoNode || depth_ > kDeepestString) {
    return false;
  }
  if (known_[node] == Known::kNotYet) {
    // A name may be defined by itself.
    known_[node] = Known::kOther;
    ++depth_;
    const Node& it = tree_[node];
    bool text = is_string_literal(it.kind) || (it.kind == Kind::kName && is_text(resolved(node))) ||
                (it.kind == Kind::kCall && is_text_call(node));
    if (it.kind == Kind::kBinOp &&
        (it.op == Op::kAdd || it.op == Op::kModulo || it.op == Op::kMultiply)) {
      text = is_text(tree_.child(node, Role::kLeft)) ||
             (it.op == Op::kAdd && is_text(tree_.child(node, Role::kRight)));
    }
    --depth_;
    known_[node] = text ? Known::kText : Known::kOther;
  }
  return known_[node] == Known::kText;
}

bool PythonStrings::is_text_call(NodeId call) {
  const std::string_view name = called_name(tree_, call);
  if (removes_margin(name)) {
    return is_text(tree_.child(call, Role::kArgument));
  }
  return (name == "format" || name == "format_map" || name == "replace" || name == "strip" ||
          name == "lstrip" || name == "rstrip" ||
          (name == "join" && !joined_elements(call).empty())) &&
         is_text(receiver_of(tree_, call));
}

std::vector<NodeId> PythonStrings::joined_elements(NodeId call) const {
  std::vector<NodeId> elements;
  const NodeId argument = tree_.child(call, Role::kArgument);
  const NodeId list = argument == kNoNode ? call : resolved(argument);
  if (tree_[list].kind == Kind::kList || tree_[list].kind == Kind::kTuple) {
    for (const NodeId element : tree_.children(list)) {
      elements.push_back(element);
    }
    if (const auto added = additions_.find(list); added != additions_.end()) {
      elements.insert(elements.end(), added->second.begin(), added->second.end());
    }
  }
  return budget_.spend(elements.size()) ? elements : std::vector<NodeId>();
}

TracedText PythonStrings::text_of(NodeId node) {
  TracedText text;
  append(text, node, Use::kNone);
  return text;
}

TracedText PythonStrings::operand(NodeId node) {
  TracedText text;
  append(text, node, Use::kOperand);
  budget_.spend(text.text().size() / Budget::kLook);
  return text;
}

void PythonStrings::append(TracedText& text, NodeId node, Use use) {
  const Range span{tree_[node].span.begin, tree_[node].span.end};
  if (!budget_.spend(Budget::kLook)) {
    return;
  }
  if (!is_text(node)) {
    append_placeholder(text, part_of(source_.text(), span), source_.origin(span));
    return;
  }
  if (use != Use::kOperand || !is_inserting_) {
    uses_[node] = std::max(uses_[node], use);
  }
  const bool was_inserting = std::exchange(is_inserting_, is_inserting_ || use == Use::kInserted);
  ++depth_;
  append_value(text, node);
  if (const auto added = additions_.find(node); added != additions_.end()) {
    // So that `text += text` ends.
    const std::vector<NodeId> additions = std::exchange(added->second, {});
    for (const NodeId addition : additions) {
      append(text, addition, Use::kInserted);
    }
    added->second = additions;
  }
  --depth_;
  is_inserting_ = was_inserting;
}

void PythonStrings::append_value(TracedText& text, NodeId node) {
  switch (tree_[node].kind) {
    case Kind::kName:
      return append(text, resolved(node), Use::kInserted);
    case Kind::kBinOp:
      return append_operation(text, node);
    case Kind::kCall:
      return append_call(text, node);
    default:
      return append_literal(text, node);
  }
}

void PythonStrings::append_literal(TracedText& text, NodeId node) {
  const Span span = tree_[node].span;
  budget_.spend((span.end - span.begin) / 4);
  auto token = std::ranges::partition_point(
      tokens_, [&span](const Token& it) { return it.span.begin < span.begin; });
  NodeId field = tree_[node].first_child;
  Quoting quoting;
  for (int depth = 0; token != tokens_.end() && token->span.begin < span.end; ++token) {
    Range body{token->span.begin, token->span.end};
    if (token->kind == TokenKind::kFieldStart && depth++ == 0) {
      while (tree_[field].kind != Kind::kFormattedValue) {
        field = tree_[field].next_sibling;
      }
      const NodeId value = tree_.child(field, Role::kValue);
      const bool is_plain = tree_[field].text.empty() && tree_.child(field, Role::kSpec) == kNoNode;
      append(text, is_plain ? value : field, Use::kInserted);
      field = tree_[field].next_sibling;
    }
    depth -= token->kind == TokenKind::kFieldEnd ? 1 : 0;
    if (depth > 0 || !(starts_string(token->kind) || token->kind == TokenKind::kFormatText)) {
      continue;
    }
    if (starts_string(token->kind)) {
      quoting = read_quoting(part_of(source_.text(), body)).value_or(Quoting());
      body.begin += quoting.prefix_length + quoting.quote.size();
      body.end -= token->kind == TokenKind::kString ? quoting.quote.size() : 0;
    }
    if (quoting.raw) {
      text.append(source_, body);
    } else {
      append_decoded(text, source_, body);
    }
  }
}

void PythonStrings::append_operation(TracedText& text, NodeId node) {
  const NodeId left = tree_.child(node, Role::kLeft);
  const NodeId right = tree_.child(node, Role::kRight);
  if (tree_[node].op == Op::kAdd) {
    append(text, left, Use::kOperand);
    append(text, right, Use::kOperand);
  } else if (tree_[node].op == Op::kModulo) {
    append_formatted(text, operand(left), right, true);
  } else {
    // Enough for a fence, written as "`" * 3, and for an indentation.
    const std::string_view count = tree_[right].text;
    const bool is_digit = tree_[right].kind == Kind::kInteger && count.size() == 1;
    for (int left_to_do = is_digit ? count[0] - '0' : 1; left_to_do > 0; --left_to_do) {
      append(text, left, Use::kOperand);
    }
  }
}

void PythonStrings::append_call(TracedText& text, NodeId call) {
  const std::string_view name = called_name(tree_, call);
  const TracedText subject =
      operand(removes_margin(name) ? tree_.child(call, Role::kArgument) : receiver_of(tree_, call));
  const std::size_t size = subject.text().size();
  if (budget_.is_spent()) {
    return;
  }
  if (removes_margin(name)) {
    const std::size_t first = name == "dedent" ? 0 : std::min(subject.text().find('\n'), size);
    text.append(subject, {0, first});
    append_whole(text, dedented(cut(subject, {first, size})));
  } else if (name == "join") {
    const TracedText none;
    const TracedText* separator = &none;
    for (const NodeId element : joined_elements(call)) {
      if (budget_.spend(size)) {
        append_whole(text, *std::exchange(separator, &subject));
        append(text, element, Use::kInserted);
      }
    }
  } else if (name == "replace") {
    append_replaced(text, subject, call);
  } else if (name.starts_with("format")) {
    append_formatted(text, subject, call, false);
  } else {
    // The first line keeps its indentation if others follow, which may share it.
    Range kept = trimmed_range(subject.text(), {0, size});
    if (part_of(subject.text(), kept).find('\n') != std::string_view::npos) {
      kept.begin = subject.text().rfind('\n', kept.begin) + 1;
    }
    text.append(subject, {name == "rstrip" ? 0 : kept.begin, name == "lstrip" ? size : kept.end});
  }
}

void PythonStrings::append_replaced(TracedText& text, const TracedText& subject, NodeId call) {
  const NodeId first = tree_.child(call, Role::kArgument);
  const NodeId second = first == kNoNode ? kNoNode : tree_[first].next_sibling;
  const std::string old = second != kNoNode && is_text(first) ? operand(first).text() : "";
  std::size_t from = 0;
  for (std::size_t at = 0; !old.empty() && budget_.spend(old.size()) &&
                           (at = subject.text().find(old, from)) != std::string::npos;
       from = at + old.size()) {
    text.append(subject, {from, at});
    append(text, second, Use::kInserted);
  }
  text.append(subject, {from, subject.text().size()});
}

void PythonStrings::append_formatted(TracedText& text, const TracedText& format, NodeId arguments,
                                     bool percent) {
  static const RE2 kBraces(R"(\{\{|\}\}|\{[\w.\[\]]*(?:![rsa])?(?::[^\s(){}]*)?\})", RE2::Latin1);
  static const RE2 kPercent(R"(%%|%(?:\(\w+\))?[-#+\d.]*[sdrifgx])", RE2::Latin1);
  std::size_t at = 0;
  std::size_t position = 0;
  while (const auto field = next_match(format.text(), percent ? kPercent : kBraces, at)) {
    const std::string_view written = part_of(format.text(), *field);
    const bool is_doubled = written[0] == written[1];
    text.append(format, {at, field->begin + (is_doubled ? 1 : 0)});
    at = field->end;
    if (!budget_.spend(Budget::kLook)) {
      return;
    }
    if (is_doubled) {
      continue;
    }
    if (const NodeId argument = argument_for(arguments, written, position); is_text(argument)) {
      append(text, argument, Use::kInserted);
    } else {
      append_placeholder(text, written, format.origin(*field));
    }
  }
  text.append(format, {at, format.text().size()});
}

// The value that a field shows as it is, or kNoNode. `arguments` is a call, or what follows `%`.
NodeId PythonStrings::argument_for(NodeId arguments, std::string_view field,
                                   std::size_t& position) const {
  const bool percent = field[0] == '%';
  const bool is_next = percent ? field[1] != '(' : !is_ascii_word(field[1]);
  const std::size_t wanted = is_next ? position++ : SIZE_MAX;
  const Kind kind = tree_[arguments].kind;
  if (percent && kind != Kind::kTuple && kind != Kind::kDict) {
    return field == "%s" ? arguments : kNoNode;
  }
  std::size_t index = 0;
  for (const NodeId argument :
       tree_.children(arguments, percent ? Role::kElement : Role::kArgument)) {
    const bool is_pair = tree_[argument].kind == Kind::kPair;
    const bool is_named = is_pair || tree_[argument].kind == Kind::kKeyword;
    const std::string name =
        is_named ? std::string(tree_[is_pair ? tree_.child(argument, Role::kKey) : argument].text)
                 : std::to_string(index);
    if (!budget_.spend(1)) {
      break;
    }
    if (field == (percent ? "%(" + name + ")s" : "{" + name + "}") ||
        (index++ == wanted && (field == "{}" || field == "%s"))) {
      return is_named ? tree_.child(argument, Role::kValue) : argument;
    }
  }
  return kNoNode;
}

}  // namespace snipgate::prompts
