// Bounds the work that one prompt file can cause, whatever its shape.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace snipgate::prompts {

// Counts in bytes of Python to parse, which is what takes the time. Readers stop once it is spent.
class Budget {
 public:
  static constexpr std::size_t kMost = std::size_t{2} << 20;
  // What it costs to handle a block, and to look at a tag or a string.
  static constexpr std::size_t kBlock = 128;
  static constexpr std::size_t kLook = 16;
  static constexpr std::string_view kSpent =
      "there is too much to check in one prompt: the limit is 2 MiB of code, or about 10,000 "
      "blocks; split the file, or keep the examples as JSON Lines";

  explicit Budget(std::size_t most = kMost) : left_(most) {}

  // False once it is spent.
  bool spend(std::size_t bytes) {
    left_ -= std::min(left_, bytes);
    return left_ > 0;
  }
  // A longer text is refused unparsed. A placeholder grows when it is filled.
  bool spend_on_code(std::string_view text) {
    text = text.substr(0, kMost / 2);
    const std::size_t signs = std::ranges::count(text, '$') + std::ranges::count(text, '%');
    return spend(kBlock + text.size() + signs * kLook);
  }
  // Finding where a text fails takes several times as long as parsing it.
  void spend_on_failed_parse(std::string_view text) {
    spend(4 * kBlock + std::min(2 * text.size(), kMost / 8));
  }
  bool is_spent() const { return left_ == 0; }

 private:
  std::size_t left_;
};

}  // namespace snipgate::prompts
