// Finds the prompts in the Python source of an application, and the code in those prompts.
#pragma once

#include "prompts/extract/blocks.h"

namespace snipgate::prompts {

struct ApplicationCode {
  FoundCode found;
  // Whether a string reads as a prompt, even one without code.
  bool has_prompt = false;
};

// Fails if the source is not valid Python of the newest version that is known.
tl::expected<ApplicationCode, ReadError> code_in_application(const TracedText& file,
                                                             const Reading& reading);

}  // namespace snipgate::prompts
