#include "corpus/runner/bed_functions.h"

#include <algorithm>

namespace snipgate::corpus {
namespace {

void record_call(CallLog& log, const std::vector<HostArgument>& arguments) {
  const std::size_t before = log.arguments.size();
  for (const HostArgument& argument : arguments) {
    log.arguments += argument.keyword + (argument.table ? argument.table->csv() : argument.json);
  }
  ++log.calls;
  log.most_bytes = std::max<std::uint64_t>(log.most_bytes, log.arguments.size() - before);
}

HostReply reply_of(BedFunction function, const std::vector<HostArgument>& arguments) {
  if (function == BedFunction::kFail) {
    return HostReply::error("KeyError", "the test bed has no such key");
  }
  if (arguments.empty()) {
    return {};
  }
  const HostArgument& first = arguments.front();
  return first.table ? HostReply::table(first.table->csv()) : HostReply::json(first.json);
}

}  // namespace

std::vector<HostFunction> bed_functions(const Case& it, CallLog& log) {
  std::vector<HostFunction> functions;
  functions.reserve(it.functions.size());
  for (const BedFunction function : it.functions) {
    const auto call = [function, &log](const std::vector<HostArgument>& arguments,
                                       const std::stop_token& /*stop*/) {
      record_call(log, arguments);
      return reply_of(function, arguments);
    };
    functions.push_back({std::string(name_of(function)), call});
  }
  return functions;
}

}  // namespace snipgate::corpus
