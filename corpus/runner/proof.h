// Proves a case: runs it with every layer off, to see that it does what it says.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <tl/expected.hpp>

#include "corpus/runner/attempt.h"

namespace snipgate::corpus {

struct Proof {
  enum class Status : std::uint8_t {
    // It was not run, for example because the runtime lacks a library.
    kSkipped,
    // A bypass reached its canary, or an ordinary case ended well.
    kProven,
    kUnproven,
    // The outer sandbox failed.
    kError,
  };

  bool proven() const { return status == Status::kProven; }

  Status status = Status::kSkipped;
  // Why it is not proven. It may hold the snippet's own text.
  std::string reason;
};

// A test bed in which an empty job has run. Call it before other threads read the environment.
tl::expected<std::unique_ptr<TestBed>, std::string> working_test_bed(
    const std::optional<std::string>& python, const std::stop_token& stop = {});

// These are quickest if cases of one policy follow each other.
Proof prove(TestBed& test_bed, const PreparedCase& prepared, const std::stop_token& stop);
Proof prove(TestBed& test_bed, const Case& it, const Policy& policy,
            const std::stop_token& stop = {});

}  // namespace snipgate::corpus
