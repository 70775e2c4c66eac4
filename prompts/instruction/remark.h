// What the review of a prompt has to say about a part of it.
#pragma once

#include <string>

#include "prompts/extract/traced_text.h"

namespace snipgate::instruction {

struct Remark {
  std::string rule;
  bool is_warning = false;
  // In bytes of the file.
  prompts::Range place;
  std::string message;
  std::string hint;
};

}  // namespace snipgate::instruction
