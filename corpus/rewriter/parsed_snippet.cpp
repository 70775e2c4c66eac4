#include "corpus/rewriter/parsed_snippet.h"

#include <algorithm>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/source/lexer.h"
#include "analyzer/source/source.h"
#include "analyzer/syntax/parse.h"

namespace snipgate::corpus::rewriter {

ParsedSnippet::ParsedSnippet(std::string_view source, const Policy& policy,
                             const std::map<std::string, std::string>& inputs)
    : catalog_(policy.catalog.get()), text_(source) {
  const SourceOptions options{policy.max_bytes, policy.max_characters, policy.max_lines,
                              policy.max_nesting, policy.python.value_or(kNewestPython)};
  const auto valid = Source::read(source, options);
  if (!valid) {
    return;
  }
  auto tree = parse(*valid, options);
  if (!tree) {
    return;
  }
  text_ = valid->text();
  if (!text_.ends_with('\n')) {
    text_ += '\n';
  }
  tree_ = *std::move(tree);
  tokens_ = tokenize(text_, options).list;
  index_lines();
  index_names(policy);
  for (const auto& [name, table] : inputs) {
    ++bindings_[name];
  }
}

void ParsedSnippet::index_lines() {
  bool is_at_head = true;
  for (const Token& token : tokens_) {
    if (token.kind == TokenKind::kNewline) {
      line_ends_.push_back(static_cast<std::uint32_t>(text_.find('\n', token.span.begin)) + 1);
      is_at_head = true;
    } else if (is_at_head && token.kind >= TokenKind::kName) {
      line_heads_.push_back(token.span.begin);
      is_at_head = false;
    }
  }
  for (const NodeId id : tree_.children(tree_.root())) {
    const Node& node = tree_[id];
    const bool is_docstring = top_ == 0 && node.kind == Kind::kExpression &&
                              tree_[node.first_child].kind == Kind::kString;
    if (!is_docstring && (node.kind != Kind::kImportFrom || node.text != "__future__")) {
      break;
    }
    top_ = line_end_after(node.span.end);
  }
}

void ParsedSnippet::index_names(const Policy& policy) {
  for (const auto& [name, module] : policy.predefined_modules) {
    ++bindings_[name];
    library_names_[name] = module;
    modules_[name] = module;
  }
  for (const std::string& name : policy.predefined_names) {
    ++bindings_[name];
  }
  for (NodeId id = 0; id < tree_.size(); ++id) {
    const std::string_view name = name_bound_by(id);
    if (name.empty()) {
      continue;
    }
    ++bindings_[name];
    const NodeId alias = tree_[id].kind == Kind::kAlias ? id : tree_[id].parent;
    if (tree_[alias].kind == Kind::kAlias) {
      const Node& import = tree_[tree_[alias].parent];
      library_names_[name] =
          import.kind == Kind::kImport && alias == id ? std::string(name) : library_path(alias);
      if (import.kind == Kind::kImport && import.parent == tree_.root()) {
        modules_[name] = alias == id ? name : tree_[alias].text;
      }
    }
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (NodeId id = 0; id < tree_.size(); ++id) {
      const Node& node = tree_[id];
      if (node.kind == Kind::kName && node.context == Context::kStore) {
        const NodeId value = tree_.child(node.parent, Role::kValue);
        grew |= value != kNoNode && is_library_path(value) &&
                library_names_.emplace(node.text, library_path(value)).second;
      }
    }
  }
}

std::uint32_t ParsedSnippet::line_end_after(std::uint32_t offset) const {
  const auto found = std::ranges::upper_bound(line_ends_, offset);
  return found == line_ends_.end() ? static_cast<std::uint32_t>(text_.size()) : *found;
}

NodeId ParsedSnippet::statement_of(NodeId id) const {
  while (id != tree_.root() && !is_statement(tree_[id].kind)) {
    id = tree_[id].parent;
  }
  return id;
}

Kind ParsedSnippet::scope_of(NodeId id) const {
  while ((id = tree_[id].parent) != kNoNode) {
    const Kind kind = tree_[id].kind;
    if (kind == Kind::kFunctionDef || kind == Kind::kClassDef || kind == Kind::kLambda ||
        (kind >= Kind::kListComp && kind <= Kind::kGeneratorExp)) {
      return kind;
    }
  }
  return Kind::kModule;
}

bool ParsedSnippet::is_beneath(NodeId id, Kind kind) const {
  while ((id = tree_[id].parent) != kNoNode) {
    if (tree_[id].kind == kind) {
      return true;
    }
  }
  return false;
}

std::optional<Span> ParsedSnippet::lines_of(NodeId statement) const {
  const Node& node = tree_[statement];
  const NodeId decorator = tree_.child(statement, Role::kDecorator);
  const std::uint32_t begin = decorator == kNoNode ? node.span.begin : tree_[decorator].span.begin;
  const auto after = std::ranges::upper_bound(line_heads_, begin);
  if (after == line_heads_.begin() || begin < top_) {
    return std::nullopt;
  }
  const std::uint32_t head = *(after - 1);
  if ((decorator == kNoNode && head != begin) ||
      (node.kind == Kind::kIf && text(node.span).starts_with("elif"))) {
    return std::nullopt;
  }
  return Span{head, line_end_after(node.span.end)};
}

std::string_view ParsedSnippet::indent_at(std::uint32_t head) const {
  const std::size_t start = head == 0 ? 0 : text_.rfind('\n', head - 1) + 1;
  return text({static_cast<std::uint32_t>(start), head});
}

std::string_view ParsedSnippet::name_bound_by(const Node& node) {
  switch (node.kind) {
    case Kind::kName:
      return node.context == Context::kLoad ? "" : node.text;
    case Kind::kFunctionDef:
    case Kind::kClassDef:
    case Kind::kParameter:
    case Kind::kTypeParam:
      return node.text;
    case Kind::kAlias:
      return node.first_child == kNoNode ? node.text.substr(0, node.text.find('.')) : "";
    default:
      return "";
  }
}

std::size_t ParsedSnippet::count_bindings(std::string_view name) const {
  const auto found = bindings_.find(name);
  return found == bindings_.end() ? 0 : found->second;
}

bool ParsedSnippet::is_builtin(std::string_view name) const {
  const Module* builtins = catalog_->module("builtins");
  return (builtins != nullptr && builtins->members.contains(name)) ||
         catalog_->is_omitted("builtins." + std::string(name));
}

bool ParsedSnippet::rebinds(std::string_view name) const {
  return is_builtin(name) ? count_bindings(name) > 0
                          : library_names_.contains(name) && count_bindings(name) > 1;
}

std::string ParsedSnippet::library_path(NodeId id) const {
  const Node& node = tree_[id];
  if (node.kind == Kind::kAlias) {
    const Node& import = tree_[node.parent];
    return import.kind == Kind::kImport ? std::string(node.text) : path_to(import.text, node.text);
  }
  if (node.kind == Kind::kAttribute) {
    const std::string owner = library_path(node.first_child);
    return owner.empty() ? "" : path_to(owner, node.text);
  }
  const auto found = library_names_.find(node.text);
  return node.kind == Kind::kName && found != library_names_.end() ? found->second : "";
}

bool ParsedSnippet::is_restricted(std::string_view path) const {
  const auto restricts = [](const Entries& entries) {
    return must_be_called(entries) || settings_entry(entries) != nullptr ||
           std::ranges::any_of(entries, [](const Entry* entry) { return !entry->needs.empty(); });
  };
  std::string reached(root_of(path));
  for (path.remove_prefix(reached.size()); !path.empty();) {
    const std::string_view name = root_of(path.substr(1));
    path.remove_prefix(name.size() + 1);
    const Module* module = catalog_->module(reached);
    reached = path_to(reached, name);
    if (restricts(catalog_->member_entries(reached)) ||
        (module == nullptr && restricts(catalog_->attribute_entries(name)))) {
      return true;
    }
    if (module != nullptr && module->members.contains(name) &&
        !module->members.at(name).same.empty()) {
      reached = module->members.at(name).same;
      if (restricts(catalog_->member_entries(reached))) {
        return true;
      }
    }
  }
  return false;
}

bool ParsedSnippet::must_be_discarded(std::string_view path) const {
  const Entries& entries = catalog_->member_entries(path);
  return std::ranges::any_of(entries, [](const Entry* entry) {
    return std::ranges::any_of(entry->arguments, [](const ArgumentRule& it) {
      return it.kind == ArgumentKind::kDiscarded;
    });
  });
}

bool ParsedSnippet::may_name_variables() const {
  for (NodeId id = 0; id < tree_.size(); ++id) {
    if ((tree_[id].kind == Kind::kAttribute || tree_[id].kind == Kind::kAlias) &&
        any_has(catalog_->member_entries(library_path(id)), &Entry::names_variables)) {
      return true;
    }
  }
  return false;
}

bool ParsedSnippet::can_be_cut_into_an_option(std::string_view text) const {
  for (std::size_t cut = 1; cut < text.size(); ++cut) {
    if (!catalog_->keyword_entries(text.substr(0, cut)).empty() ||
        !catalog_->keyword_entries(text.substr(cut)).empty()) {
      return true;
    }
  }
  return false;
}

std::string_view ParsedSnippet::module_named(NodeId id) const {
  const auto found = modules_.find(tree_[id].text);
  return tree_[id].kind == Kind::kName && found != modules_.end() &&
                 count_bindings(found->first) == 1
             ? found->second
             : "";
}

std::string ParsedSnippet::fresh_name(std::size_t index) const {
  for (std::size_t number = 1;; ++number) {
    std::string name = "v" + std::to_string(number);
    if (count_bindings(name) == 0 && text_.find(name) == std::string::npos && index-- == 0) {
      return name;
    }
  }
}

}  // namespace snipgate::corpus::rewriter
