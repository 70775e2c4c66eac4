// The library symbols that a name or a dotted path may mean.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "analyzer/policy/policy.h"
#include "analyzer/semantic/budget.h"
#include "analyzer/semantic/scopes.h"
#include "analyzer/semantic/symbol.h"

namespace snipgate {

struct Meaning {
  std::vector<const Symbol*> symbols;
  // It may also be a value that is no library symbol.
  bool other = false;
};

// Follows imports and plain aliases (`rnd = np.random`), and nothing else. That is enough to see
// every module and every callable with argument rules, because the rules let those go nowhere else.
class Symbols {
 public:
  Symbols(const Tree& tree, const Scopes& scopes, const Policy& policy, Budget& budget);

  // For a loaded kName or kAttribute; anything else means `other`.
  const Meaning& meaning(NodeId node);
  Meaning meaning(const Reference& reference, std::string_view name);
  // One step along a dotted path.
  Meaning step(const Meaning& owner, std::string_view name);
  // Whether `name` on this value is looked up as an attribute, rather than in a module's table.
  static bool is_attribute_access(const Meaning& owner, std::string_view name);

  // The module or member that a kAlias of an absolute import names.
  const Symbol& imported(NodeId alias);
  // `from numpy import __version__` is judged as `numpy.__version__` is. Any other special name
  // could load a submodule, such as `__main__`.
  bool imports_an_attribute(NodeId alias) const;
  const Symbol& module(std::string_view path);
  const Symbol& member(const Symbol& owner, std::string_view name);
  const Symbol* builtin(std::string_view name);
  // Whether the code imports an added library.
  bool has_added() const { return has_added_; }

  // Whether the node is the whole value of `a = node`, with only variables on the left.
  bool is_aliased(NodeId node) const;
  // The entries of the library symbols that `node` may mean.
  Entries member_entries(NodeId node);
  // Whether `node` can only be a library symbol, with entries that `holds` accepts.
  template <typename Predicate>
  bool is_surely(NodeId node, const Predicate& holds) {
    const Meaning& meant = meaning(node);
    return !meant.other &&
           std::ranges::all_of(meant.symbols, [&](const Symbol* symbol) { return holds(*symbol); });
  }

  // Hands over the storage of all symbols; their addresses stay as they are.
  std::deque<Symbol> release() && { return std::move(symbols_); }

 private:
  void bind_imports();
  void follow_aliases();
  NodeId alias_value(const Binding& binding) const;
  NodeId path_root(NodeId node) const;
  Meaning path_meaning(NodeId node);
  bool merge(Meaning& into, const Meaning& from);
  const Symbol& submodule(const Symbol& owner, std::string_view name);
  const Symbol& keep(Symbol symbol, std::string_view name);
  Symbol describe(const Symbol* owner, std::string_view name, std::string path);
  bool is_open(const Symbol& symbol, std::string_view name) const;

  const Tree& tree_;
  const Scopes& scopes_;
  const Policy& policy_;
  Budget& budget_;
  std::deque<Symbol> symbols_;
  std::unordered_map<std::string, const Symbol*> by_path_;
  std::vector<Meaning> of_binding_;
  std::vector<bool> holds_symbols_;
  std::vector<std::optional<Meaning>> of_node_;
  bool has_added_ = false;
};

}  // namespace snipgate
