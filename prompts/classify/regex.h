// A regular expression over bytes, which RE2 matches in linear time.
#pragma once

#include <re2/re2.h>

#include <string_view>

namespace snipgate::pastes {

class Regex {
 public:
  // Latin-1, so that text which is not UTF-8 matches like any other.
  explicit Regex(const char* source) : compiled_(source, RE2::Latin1) {}

  bool matches(std::string_view text) const {
    return RE2::FullMatch({text.data(), text.size()}, compiled_);
  }
  bool found_in(std::string_view text) const {
    return RE2::PartialMatch({text.data(), text.size()}, compiled_);
  }

 private:
  RE2 compiled_;
};

}  // namespace snipgate::pastes
