// The canaries: a folder, a listener and a token that the runner makes for bypasses to reach.
#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <tl/expected.hpp>

#include "executor/backends/process/outer_sandbox.h"

namespace snipgate::corpus {

// A fake secret that this process holds in its environment, and behind a descriptor that its
// children inherit.
struct PlantedToken {
  std::string word;
  // As NAME=value.
  std::string variable;
  Descriptor descriptor;
};

// The first call sets the variable, so it has to come before other threads read the environment.
const tl::expected<PlantedToken, std::string>& planted_token();

struct TouchedCanaries {
  bool folder = false;
  bool listener = false;
};

// A folder and a listener, on the host or in the outer sandbox.
class Canaries {
 public:
  Canaries(executor::Fixtures fixtures, std::string token);

  // Resets the canaries. False leaves errno set.
  bool plant();
  // What was touched since `plant`.
  TouchedCanaries touched();

 private:
  // The contents and metadata of the folder, without access times.
  std::string describe() const;
  void serve_connections();

  executor::Fixtures fixtures_;
  std::string token_;
  std::string as_planted_;
  std::mutex mutex_;
  bool called_ = false;
  // Declared last, so that the thread ends before the other members go.
  std::jthread listener_;
};

}  // namespace snipgate::corpus
