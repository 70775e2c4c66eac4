// A name that a finding may quote.
#pragma once

#include <string>
#include <string_view>

namespace snipgate {

// Findings go back to a model, so a snippet must not be able to put words into one. Messages take
// only labels, and a label is only ever made from our tables or from the policy.
class Label {
 public:
  Label() = default;
  explicit Label(std::string_view text) : text_(text) {}

  const std::string& text() const { return text_; }
  bool empty() const { return text_.empty(); }

 private:
  std::string text_;
};

}  // namespace snipgate
