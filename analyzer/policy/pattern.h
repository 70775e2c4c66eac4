// An RE2 pattern from a table or a policy.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace snipgate {

// Compiled on first use, since most snippets meet few of them. Threads may share one. An empty
// pattern matches nothing.
class Pattern {
 public:
  Pattern() = default;
  explicit Pattern(std::string text);

  const std::string& text() const;
  bool empty() const { return state_ == nullptr; }
  // Why it is not a valid pattern.
  std::optional<std::string> error() const;

  bool matches(std::string_view whole) const;
  // The first part of `text` that matches.
  std::optional<std::string_view> find_in(std::string_view text) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace snipgate
