// check_rate PROFILE THREADS SECONDS FILE...
// Prints how many checks a second that many threads make, going round the files.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "snipgate/validator.h"

int main(int count, char** words) try {
  if (count < 5) {
    throw std::runtime_error("usage: check_rate PROFILE THREADS SECONDS FILE...");
  }
  const auto validator = std::get<snipgate::Validator>(snipgate::Validator::from_profile(words[1]));
  std::vector<std::string> sources;
  for (int at = 4; at < count; ++at) {
    std::ostringstream content;
    if (!(content << std::ifstream(words[at], std::ios::binary).rdbuf())) {
      throw std::runtime_error(std::string("cannot read ") + words[at]);
    }
    sources.push_back(content.str());
  }
  std::atomic<std::size_t> begun = 0;
  const auto start = std::chrono::steady_clock::now();
  std::vector<std::jthread> threads(std::stoul(words[2]));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        validator.check(sources[begun++ % sources.size()]);
      }
    });
  }
  std::this_thread::sleep_for(std::chrono::seconds(std::stoul(words[3])));
  threads.clear();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", static_cast<double>(begun) / taken.count());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "check_rate: %s\n", error.what());
  return 2;
}
