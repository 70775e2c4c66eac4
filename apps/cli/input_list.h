// Turns the paths of a command line into the files to check, and says how each is read.
#pragma once

#include <string>
#include <vector>

#include "api/render/check_writer.h"
#include "apps/cli/commands.h"
#include "prompts/extract/file_kind.h"

namespace snipgate::cli {

struct CheckInput {
  std::string path;
  prompts::FileKind kind = prompts::FileKind::kPython;
  bool marks = false;
};

struct InputList {
  std::vector<CheckInput> inputs;
  // The folders that could not be listed.
  std::vector<UnreadInput> unlisted;
  std::vector<SkippedInput> skipped;
};

InputList list_inputs(const Arguments& arguments);

}  // namespace snipgate::cli
