// Groups the snippet's own classes into families that inherit from one another.
#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "analyzer/semantic/symbol.h"
#include "analyzer/syntax/tree.h"

namespace snipgate {

struct AnalysisState;

struct Family {
  // The library classes that it inherits from.
  std::vector<const Symbol*> bases;
  // It has a base or a decorator that we cannot name, so its classes may be anything.
  bool open = false;
  // A method may be taken from its class, and so be given any object as `self`.
  bool methods_escape = false;
  // What its class bodies bind, and what its methods store on their first parameter.
  std::unordered_set<std::string_view> attributes;
  // Those of them that are functions with an instance as their first parameter.
  std::unordered_set<std::string_view> methods;

  // Whether nothing private comes from a library.
  bool is_plain() const;
};

struct Families {
  // By kClassDef.
  const Family& of(NodeId definition) const { return all[index.at(definition)]; }

  std::vector<Family> all;
  std::unordered_map<NodeId, std::size_t> index;
  // What any class body binds or declares.
  std::unordered_set<std::string_view> class_variables;
  // The classes whose body binds a private name to anything but a method.
  std::unordered_set<NodeId> with_private_variables;
  // Some class has a special method that is handed the other operand of an operator.
  bool define_operators = false;
};

Families find_families(AnalysisState& analysis);

}  // namespace snipgate
