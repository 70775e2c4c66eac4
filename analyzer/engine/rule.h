// What a rule is, and what it can do.
#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/policy/label.h"
#include "analyzer/policy/policy.h"
#include "analyzer/semantic/facts.h"
#include "analyzer/source/span.h"

namespace snipgate {

// A sentence for a model. It can be made only of our own words, labels and counts, so that a
// snippet has no way to speak through a finding.
class Sentence {
 public:
  template <std::size_t kSize>
  Sentence(const char (&words)[kSize]) : text_(words) {}

  template <std::size_t kSize, typename... Parts>
  Sentence(const char (&pattern)[kSize], const Parts&... parts)
      : text_(fmt::format(fmt::runtime(pattern), spelt(parts)...)) {}

  // A table's own hint, where it has one.
  Sentence unless(const Label& replacement) const {
    return replacement.empty() ? *this : Sentence("{}", replacement);
  }

  const std::string& text() const { return text_; }

 private:
  static const std::string& spelt(const Label& label) { return label.text(); }
  static const std::string& spelt(const Sentence& sentence) { return sentence.text_; }
  static std::size_t spelt(std::size_t count) { return count; }

  std::string text_;
};

struct Remark {
  std::string_view rule;
  Span span;
  std::string message;
  std::string hint;
  std::optional<PassedCap> cap;
};

class RuleContext {
 public:
  RuleContext(std::string_view rule, const Facts& facts, const Policy& policy,
              std::vector<Remark>& remarks)
      : rule_(rule), facts_(facts), policy_(policy), remarks_(remarks) {}

  const Facts& facts() const { return facts_; }
  const Policy& policy() const { return policy_; }

  // `message` says what was found, and `hint` what to write instead.
  void report(Span span, const Sentence& message, const Sentence& hint,
              std::optional<PassedCap> cap = {}) const {
    remarks_.push_back({rule_, span, message.text(), hint.text(), cap});
  }

 private:
  std::string_view rule_;
  const Facts& facts_;
  const Policy& policy_;
  std::vector<Remark>& remarks_;
};

struct Rule {
  std::string_view id;
  // Null for a rule that the reader applies, before there are any facts.
  void (*find)(const RuleContext&) = nullptr;
  // It guards the worth of a result, not the machine, so a policy may make it a warning.
  bool quality = false;
};

}  // namespace snipgate
