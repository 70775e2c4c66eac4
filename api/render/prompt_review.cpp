// Writes the review of a prompt as text or JSON.
#include <fmt/format.h>

#include "api/render/formats.h"
#include "api/render/json.h"
#include "base/terminal.h"
#include "snipgate/instruction.h"

namespace snipgate {

std::string prompt_reviews_as_json(const Validator& validator, const CheckRequest& request,
                                   const std::vector<PromptReview>& reviews,
                                   const std::vector<Error>& unread) {
  nlohmann::ordered_json document = {
      {"version", 1},
      {"policy",
       {{"name", validator.policy_name()},
        {"digest", validator.policy_digest()},
        {"path", validator.policy_path().empty()
                     ? nlohmann::ordered_json()
                     : nlohmann::ordered_json(validator.policy_path())}}},
      {"instruction", instruction_for(validator, request)},
      {"results", nlohmann::ordered_json::array()},
      {"errors", nlohmann::ordered_json::array()}};
  for (const PromptReview& review : reviews) {
    document["results"].push_back({{"path", review.path},
                                   {"passed", review.passed()},
                                   {"findings", findings_json(review.findings)}});
  }
  for (const Error& error : unread) {
    document["errors"].push_back({{"message", error.message}});
  }
  return serialise(document);
}

std::string prompt_review_as_text(const PromptReview& review, const RenderOptions& options) {
  const Painter paint{options.colour};
  std::string text;
  for (const Finding& finding : review.findings) {
    text += fmt::format("{}: {}\n --> {}:{}:{}\n  = hint: {}\n\n",
                        paint(finding.is_warning() ? ink::kYellow : ink::kRed,
                              fmt::format("{}[{}]", severity_name(finding.severity), finding.rule)),
                        paint(ink::kBold, printable(finding.message)), printable(review.path),
                        finding.line, finding.column, finding.hint);
  }
  return text;
}

}  // namespace snipgate
