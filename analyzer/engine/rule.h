// Defines a rule, and the context through which it reads facts and reports findings.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/policy/label.h"
#include "analyzer/policy/policy.h"
#include "analyzer/semantic/facts.h"
#include "analyzer/source/span_finding.h"

namespace snipgate {

// The text of a finding's message or hint. It can be made only of string literals, labels and
// counts, so that a snippet cannot put words into what a model reads.
class Message {
 public:
  template <std::size_t kSize>
  Message(const char (&words)[kSize]) : text_(words) {}

  template <std::size_t kSize, typename... Parts>
  Message(const char (&pattern)[kSize], const Parts&... parts)
      : text_(fmt::format(fmt::runtime(pattern), argument(parts)...)) {}

  // `replacement` is a table's own hint, which is empty if the table has none.
  Message overridden_by(const Label& replacement) const {
    return replacement.empty() ? *this : Message("{}", replacement);
  }

  const std::string& text() const { return text_; }

 private:
  static const std::string& argument(const Label& label) { return label.text(); }
  static const std::string& argument(const Message& message) { return message.text_; }
  static std::size_t argument(std::size_t count) { return count; }

  std::string text_;
};

class RuleContext {
 public:
  RuleContext(std::string_view rule, const Facts& facts, const Policy& policy,
              std::vector<SpanFinding>& findings)
      : rule_(rule), facts_(facts), policy_(policy), findings_(findings) {}

  const Facts& facts() const { return facts_; }
  const Policy& policy() const { return policy_; }

  // A context whose findings carry this name.
  RuleContext about(const Label& name) const {
    RuleContext named = *this;
    named.name_ = name;
    return named;
  }

  // `message` says what was found, and `hint` what to write instead.
  void report(Span span, const Message& message, const Message& hint,
              std::optional<PassedCap> cap = {}) const {
    findings_.push_back(
        {rule_, span, message.text(), hint.text(), cap, Severity::kError, name_.text()});
  }

 private:
  std::string_view rule_;
  const Facts& facts_;
  const Policy& policy_;
  std::vector<SpanFinding>& findings_;
  Label name_;
};

struct Rule {
  std::string_view id;
  // Null for a rule that the parser applies, before there are any facts.
  void (*find)(const RuleContext&) = nullptr;
  // It is about the quality of a result, not safety, so a policy may make it a warning.
  bool quality = false;
  // It refuses code only because that cannot be checked, which a dynamic policy accepts.
  bool needs_proof = false;
};

}  // namespace snipgate
