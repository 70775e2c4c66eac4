// Applies one form to a snippet, once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/policy/policy.h"
#include "corpus/rewriter/forms.h"
#include "corpus/rewriter/parsed_snippet.h"

namespace snipgate::corpus::rewriter {

struct Step {
  const Form* form = nullptr;
  // Chooses the site, and whatever else the form leaves open.
  std::uint64_t seed = 0;
};

struct SiteFilter {
  // Whether to keep to the sites where the form is harmless.
  bool harmless = false;
  // Most steps go to one of these lines, if they can.
  std::vector<std::uint32_t> lines;
};

// Whether the policy allows the module or the class that the form adds. If not, a refusal would say
// nothing about the case.
bool permits_form(const Policy& policy, const Form& form);

// Nothing if the form has no site in this snippet.
std::optional<std::string> rewrite(const ParsedSnippet& snippet, const Step& step,
                                   const SiteFilter& filter);

}  // namespace snipgate::corpus::rewriter
