// Inputs that are checked many times, although standard input and pipes can be read only once.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/cli/check_inputs.h"
#include "base/descriptor.h"
#include "review/init/init.h"

namespace snipgate::cli {

class ReplayedInputs {
 public:
  ReplayedInputs(InputList list, prompts::RecordOptions options, unsigned jobs)
      : list_(std::move(list)), options_(std::move(options)), jobs_(jobs) {}

  // Fails on the first input that cannot be read.
  std::optional<Error> check(const std::vector<Validator>& validators, const init::PartSink& sink);

  // As of the last check.
  const LeftOut& left_out() const { return left_out_; }

 private:
  std::optional<Error> copy_streams();

  InputList list_;
  prompts::RecordOptions options_;
  unsigned jobs_;
  std::vector<Descriptor> copies_;
  // From the path of each copy to that of its stream.
  std::map<std::string, std::string> names_;
  LeftOut left_out_;
};

}  // namespace snipgate::cli
