// Writes the summary lines at the end of `check`.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "api/render/check_writer.h"

namespace snipgate {

// Counts files and blocks. Recorded outputs have a summary of their own.
class CheckCounts {
 public:
  void add(const CheckedPart& part);

  bool empty() const { return files_ == 0; }
  bool all_passed() const { return failed_files_ == 0; }
  // "2 files", "2 files (3 blocks, 1 file without code)" or "4 findings in 1 of 2 files".
  std::string phrase() const;

 private:
  std::size_t files_ = 0;
  std::size_t failed_files_ = 0;
  bool file_has_failed_ = false;
  std::size_t findings_ = 0;
  std::size_t blocks_ = 0;
  std::size_t without_code_ = 0;
  std::size_t counter_examples_ = 0;
};

// The rate, the most frequent rules, and each comparison.
std::vector<std::string> summary_lines(const OutputsSummary& outputs);
// What was skipped or left out, and then the summary of the outputs. They may hold any text.
std::vector<std::string> ending_lines(const CheckEnding& ending);
// The comparisons that failed.
std::vector<std::string> failed_comparisons(const OutputsSummary& outputs);

}  // namespace snipgate
