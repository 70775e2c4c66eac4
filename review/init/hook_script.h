// The script of the pre-commit hooks. The program carries it, so a hook needs nothing else.
#pragma once

#include <string>

namespace snipgate::init {

std::string hook_script();

}  // namespace snipgate::init
