// Checks the code that was found in another file, and points the findings into that file.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "analyzer/source/lines.h"
#include "api/check/fragment.h"
#include "api/render/check_writer.h"
#include "prompts/extract/block.h"

namespace snipgate::prompts {

inline constexpr std::string_view kNoCode = kNoCodeFinding;

struct Checker {
  const Validator& validator;
  CheckRequest request;
};

inline bool refuses(const Finding& finding) { return !finding.is_warning(); }

// Collects the findings of blocks as those of one part of their file.
class PartBuilder {
 public:
  // `file` may be a single line of the file, whose number is then `only_line`.
  PartBuilder(const Checker& checker, const Lines& file, CheckedPart& part,
              std::uint32_t only_line = 0)
      : checker_(checker), file_(file), part_(part), only_line_(only_line) {}

  void add(const Block& block);
  // For a block that the caller has checked, as `code`.
  void add_checked(const Block& block, const TracedText& code, std::vector<Finding> findings);
  // More findings in code that was added. An error refuses the part.
  void add_findings(const TracedText& code, std::vector<Finding> findings);
  // A finding about the file's own text.
  void add_in_file(Finding finding, Range origin);
  // The same, for one that refuses the part.
  void refuse(Finding finding, std::size_t offset);

  bool is_allowed() const { return part_.allowed; }

 private:
  std::vector<Finding> findings_in(TracedText& code, const Mark& mark) const;
  // The first `implied` bytes of `code` are imports that are not in the file.
  void place_findings(const TracedText& code, std::size_t implied, std::vector<Finding> findings);
  void quote(std::string_view line, std::size_t begin, std::size_t end);
  Position place_of(std::size_t offset) const;
  void place(Finding finding, Range origin);

  const Checker& checker_;
  const Lines& file_;
  CheckedPart& part_;
  std::uint32_t only_line_;
};

}  // namespace snipgate::prompts
