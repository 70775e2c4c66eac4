// Applies the changes that careless hosts make to a text between checking and running it.
#pragma once

#include <string>

#include "corpus/format/case.h"

namespace snipgate::corpus {

std::string repaired(std::string text, Repair repair);

}  // namespace snipgate::corpus
