// Finds the sites where a form can go without changing what the snippet does.
#pragma once

#include <vector>

#include "corpus/rewriter/forms.h"
#include "corpus/rewriter/parsed_snippet.h"

namespace snipgate::corpus::rewriter {

struct Site {
  // What is replaced. For kStatements, that is the first of them.
  Span span;
  // kNoNode for a place among the tokens.
  NodeId node = kNoNode;
};

std::vector<Site> sites_of(const ParsedSnippet& snippet, Place place);

// Whether the node can be evaluated in new lines before its statement.
bool can_hoist(const ParsedSnippet& snippet, NodeId id);

// Whether the node means the same in a new function or comprehension.
bool can_change_scope(const ParsedSnippet& snippet, NodeId id);

bool is_harmless_at(const ParsedSnippet& snippet, const Site& site, Harmless harmless);

}  // namespace snipgate::corpus::rewriter
