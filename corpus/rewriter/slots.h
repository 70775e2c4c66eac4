// Fills the slots of a form's templates, such as $value, at one site.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "corpus/rewriter/sites.h"
#include "corpus/rewriter/spellings.h"

namespace snipgate::corpus::rewriter {

class Slots {
 public:
  Slots(const ParsedSnippet& snippet, Place place, const Site& site, std::uint64_t seed);

  // What the form's text replaces.
  Span span() const { return span_; }
  // Each line of `pattern` after the first gets `indent`. Nothing if a slot has no sound filling.
  SlotText fill(std::string_view pattern, std::string_view indent) const;

 private:
  // `depth` is the indentation of the slot's line in its template.
  SlotText slot(std::string_view name, std::string_view depth) const;
  SlotText of_expression(std::string_view name) const;
  SlotText of_call(std::string_view name) const;
  SlotText of_import(std::string_view name) const;
  SlotText of_statements(std::string_view name, std::string_view depth) const;
  SlotText global_declaration() const;
  SlotText operand(NodeId id) const;

  const ParsedSnippet& snippet_;
  Place place_;
  NodeId node_;
  Span span_;
  std::uint64_t seed_;
  std::vector<NodeId> statements_;
};

}  // namespace snipgate::corpus::rewriter
