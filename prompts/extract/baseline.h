// Reads and writes a baseline, the stored approval rate of recorded outputs. See
// docs/reference/recorded-outputs.md.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <vector>

namespace snipgate::prompts {

struct Baseline {
  std::string policy_name;
  std::string policy_digest;
  // Above 0.
  std::size_t outputs = 1;
  std::size_t approved = 0;
  // How many of the approved differ in their code. 0 if the file does not say.
  std::size_t distinct = 0;
  // The tools of which calls were left out.
  std::vector<std::string> skipped_tools;

  double rate() const { return static_cast<double>(approved) / static_cast<double>(outputs); }
};

tl::expected<Baseline, std::string> read_baseline(std::string_view file);
std::string baseline_file(const Baseline& baseline);

}  // namespace snipgate::prompts
