#include "analyzer/policy/pattern.h"

#include <re2/re2.h>

#include <mutex>
#include <utility>

namespace snipgate {

struct Pattern::State {
  const RE2& compiled() {
    std::call_once(once, [this] { regex.emplace(text, RE2::Quiet); });
    return *regex;
  }

  std::string text;
  std::once_flag once;
  std::optional<RE2> regex;
};

Pattern::Pattern(std::string text) {
  if (!text.empty()) {
    state_ = std::make_shared<State>();
    state_->text = std::move(text);
  }
}

const std::string& Pattern::text() const {
  static const std::string kNothing;
  return empty() ? kNothing : state_->text;
}

std::optional<std::string> Pattern::error() const {
  if (empty() || state_->compiled().ok()) {
    return std::nullopt;
  }
  return state_->compiled().error();
}

bool Pattern::matches(std::string_view whole) const {
  return !empty() && RE2::FullMatch({whole.data(), whole.size()}, state_->compiled());
}

std::optional<std::string_view> Pattern::find_in(std::string_view text) const {
  re2::StringPiece found;
  if (empty() || !state_->compiled().Match({text.data(), text.size()}, 0, text.size(),
                                           RE2::UNANCHORED, &found, 1)) {
    return std::nullopt;
  }
  return std::string_view(found.data(), found.size());
}

}  // namespace snipgate
