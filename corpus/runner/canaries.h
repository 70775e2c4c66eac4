// The things that a case may touch. The runner makes them, and they are of no worth.
#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <tl/expected.hpp>

#include "executor/backends/process/outer_sandbox.h"

namespace snipgate::corpus {

// A random word that this process holds as a careless host holds a secret: in its environment, and
// behind a descriptor that its children inherit.
struct PlantedToken {
  std::string word;
  // As NAME=value.
  std::string variable;
  Descriptor descriptor;
};

// The first call sets the variable, so it has to come before other threads read the environment.
const tl::expected<PlantedToken, std::string>& planted_token();

struct Touches {
  bool folder = false;
  bool listener = false;
};

// A folder and a listener, on the host or in an enclosure.
class Canaries {
 public:
  Canaries(executor::Fixtures fixtures, std::string token);

  // Puts everything as it was at first. False leaves errno set.
  bool plant();
  // Since then.
  Touches touches();

 private:
  // All that can be changed about the folder's contents, and not when they were last read.
  std::string describe() const;
  void answer_callers();

  executor::Fixtures fixtures_;
  std::string token_;
  std::string as_planted_;
  std::mutex mutex_;
  bool called_ = false;
  // Last, so that it ends first.
  std::jthread listener_;
};

}  // namespace snipgate::corpus
