// Why a review could not be carried out.
#pragma once

#include <cstdint>
#include <string>
#include <tl/expected.hpp>

namespace snipgate::review {

struct Failure {
  enum class Kind : std::uint8_t {
    kBadInput,
    // No sandbox or no interpreter, or the review was cancelled.
    kUnavailable,
    // A library's code ended the crawl.
    kCrawl,
  };
  Kind kind = Kind::kBadInput;
  std::string message;
};

inline tl::unexpected<Failure> bad_input(std::string message) {
  return tl::unexpected(Failure{Failure::Kind::kBadInput, std::move(message)});
}

}  // namespace snipgate::review
