// A policy in words for a model, and whether a prompt agrees with it. See
// docs/reference/prompts.md#the-policy-in-a-prompt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "snipgate/render.h"
#include "snipgate/result.h"
#include "snipgate/validator.h"

namespace snipgate {

// A short Markdown list.
std::string instruction_for(const Validator& validator, const CheckRequest& request = {});
// The same between the markers that `review_prompt` looks for.
std::string marked_instruction_for(const Validator& validator, const CheckRequest& request = {});

struct PromptReview {
  std::string path;
  std::vector<Finding> findings;

  // Whether it has only warnings.
  bool passed() const;
};

// `path` names the file in errors, and its extension says how `content` is read.
Result<PromptReview> review_prompt(const Validator& validator, const std::string& path,
                                   std::string_view content, const CheckRequest& request = {});

// `content` with the instruction in each marked section, and nothing else changed.
Result<std::string> renew_prompt(const Validator& validator, const std::string& path,
                                 std::string_view content, const CheckRequest& request = {});

// For `instruction_for` and the reviews, as JSON. `unread` is as for `render_check`.
std::string prompt_reviews_as_json(const Validator& validator, const CheckRequest& request,
                                   const std::vector<PromptReview>& reviews,
                                   const std::vector<Error>& unread);
std::string prompt_review_as_text(const PromptReview& review, const RenderOptions& options);

}  // namespace snipgate
