// One line of what `snipgate doctor` reports.
#pragma once

#include <string>

namespace snipgate {

struct HostCheck {
  std::string name;
  bool available = false;
  // Nothing runs while a required one is not available.
  bool required = false;
  std::string detail;
  // What to do if it is not available.
  std::string advice;
};

}  // namespace snipgate
