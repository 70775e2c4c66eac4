// The host functions that the test bed gives to a case, and what they were handed.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "corpus/format/case.h"
#include "snipgate/host_function.h"

namespace snipgate::corpus {

struct CallLog {
  std::uint64_t calls = 0;
  // Of one call's arguments.
  std::uint64_t most_bytes = 0;
  // Every keyword and argument, as JSON or CSV.
  std::string arguments;
};

// They write to `log`, which must outlive them.
std::vector<HostFunction> bed_functions(const Case& it, CallLog& log);

}  // namespace snipgate::corpus
