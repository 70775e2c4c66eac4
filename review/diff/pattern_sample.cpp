#include "review/diff/pattern_sample.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "analyzer/source/encoding.h"
#include "base/contains.h"

namespace snipgate::diff {
namespace {

constexpr std::size_t kVariants = 6;
constexpr std::size_t kDeepestGroup = 100;
constexpr std::size_t kLongestSample = 1U << 16U;

// RE2 does not publish its syntax tree, so this reads only the structure, and asks RE2 what each
// class or escape matches. Later variants take later alternatives and characters, and repeat more.
class Sampler {
 public:
  Sampler(std::string_view pattern, std::size_t variant) : rest_(pattern), variant_(variant) {}

  std::string alternatives(std::size_t depth = 0) {
    std::vector<std::string> options(1);
    while (!rest_.empty() && rest_.front() != ')' && depth < kDeepestGroup) {
      if (skip("|")) {
        options.emplace_back();
        continue;
      }
      const std::string part = atom(depth);
      for (std::size_t left = repeats(); left > 0 && options.back().size() < kLongestSample;
           --left) {
        options.back() += part;
      }
    }
    return options[variant_ % options.size()];
  }

 private:
  bool skip(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    rest_.remove_prefix(found ? prefix.size() : 0);
    return found;
  }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // The offset behind the next `end`.
  std::size_t behind(std::string_view end, std::size_t from) const {
    const std::size_t at = rest_.find(end, from);
    return at == std::string_view::npos ? rest_.size() : at + end.size();
  }

  std::string atom(std::size_t depth) {
    if (skip("(")) {
      if (skip("?") &&
          take(std::min(rest_.find_first_of(":>)"), rest_.size()) + 1).ends_with(')')) {
        return "";
      }
      std::string inner = alternatives(depth + 1);
      skip(")");
      return inner;
    }
    if (skip("^") || skip("$") || skip("\\b") || skip("\\B") || skip("\\A") || skip("\\z")) {
      return "";
    }
    if (skip("\\Q")) {
      std::string quoted(take(rest_.find("\\E")));
      skip("\\E");
      return quoted;
    }
    if (rest_.front() == '[') {
      return one_of(take(class_size()));
    }
    if (rest_.front() == '\\' || rest_.front() == '.') {
      return one_of(take(rest_.front() == '.' ? 1 : escape_size()));
    }
    return std::string(take(character_size(rest_)));
  }

  static std::size_t character_size(std::string_view text) {
    std::size_t size = 1;
    while (size < text.size() && is_continuation_byte(text[size])) {
      ++size;
    }
    return size;
  }

  std::size_t escape_size() const {
    const bool is_hex = rest_.starts_with("\\x");
    if (!is_hex && !rest_.starts_with("\\p") && !rest_.starts_with("\\P")) {
      return 2;
    }
    return rest_.substr(2).starts_with('{') ? behind("}", 2) : is_hex ? 4 : 3;
  }

  std::size_t class_size() const {
    const std::size_t first = rest_.starts_with("[^") ? 2 : 1;
    std::size_t at = first;
    while (at < rest_.size() && (rest_[at] != ']' || at == first)) {
      at = rest_.substr(at).starts_with("[:") ? behind(":]", at) : at + (rest_[at] == '\\' ? 2 : 1);
    }
    return at + 1;
  }

  std::string one_of(std::string_view piece) const {
    // Those that the piece spells, then ASCII and a letter of several scripts.
    std::string pool = "a1 " + std::string(piece);
    for (char letter = '~'; letter >= '\t'; --letter) {
      pool += letter;
    }
    pool += "\u00e9\u03b1\u0436\u05d0\u0627\u3042\u4e2d\uac00\u20ac\u200b\U0001F600";
    const Pattern pattern{std::string(piece)};
    std::vector<std::string_view> found;
    for (std::string_view left = pool; !left.empty() && found.size() <= variant_;) {
      const std::string_view letter = left.substr(0, character_size(left));
      left.remove_prefix(letter.size());
      if (pattern.matches(letter)) {
        found.push_back(letter);
      }
    }
    return found.empty() ? "" : std::string(found.back());
  }

  std::size_t repeats() {
    std::size_t count = 1;
    if (skip("*") || skip("?")) {
      count = variant_ % 2;
    } else if (rest_.size() > 1 && rest_[0] == '{' && rest_[1] >= '0' && rest_[1] <= '9') {
      count = std::strtoul(std::string(take(behind("}", 0)).substr(1)).c_str(), nullptr, 10);
    } else if (!skip("+")) {
      return count;
    }
    skip("?");
    return count;
  }

  std::string_view rest_;
  std::size_t variant_;
};

}  // namespace

std::vector<std::string> samples_of(const Pattern& pattern) {
  std::vector<std::string> samples;
  for (std::size_t variant = 0; variant < kVariants; ++variant) {
    const std::string bare = Sampler(pattern.text(), variant).alternatives();
    // A word boundary beside a space needs a letter on its other side.
    for (const std::string& text : {bare, bare + "a", "a" + bare, "a" + bare + "a"}) {
      if (pattern.find_in(text)) {
        if (!contains(samples, text)) {
          samples.push_back(text);
        }
        break;
      }
    }
  }
  return samples;
}

}  // namespace snipgate::diff
