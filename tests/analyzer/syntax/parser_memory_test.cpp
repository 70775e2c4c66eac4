// The allocator under tree-sitter, which the sanitizers otherwise do not see.
#include "analyzer/syntax/parser_memory.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <string>
#include <vector>

namespace snipgate {
namespace {

TEST(ParserMemory, KeepsLiveBlocksApartThroughGrowthAndReuse) {
  struct Held {
    void* block = nullptr;
    std::string content;
  };
  ParserMemory memory;
  std::vector<Held> held(50);
  std::mt19937 random(1);
  for (int step = 0; step < 20'000; ++step) {
    Held& one = held[random() % held.size()];
    if (random() % 3 == 0) {
      memory.release(one.block);
      one = {};
      continue;
    }
    // On both sides of the largest size that is reused.
    const std::size_t size = random() % 700;
    one.block = memory.reallocate(one.block, size);
    const std::size_t kept = std::min(size, one.content.size());
    ASSERT_EQ(std::memcmp(one.block, one.content.data(), kept), 0) << step;
    one.content.assign(size, static_cast<char>(step));
    std::memcpy(one.block, one.content.data(), size);
  }
}

TEST(ParserMemory, ReusesWhatWasReleased) {
  ParserMemory memory;
  void* block = memory.allocate(40);
  memory.release(block);
  EXPECT_NE(memory.allocate(41), block);
  EXPECT_EQ(memory.allocate(40), block);
}

}  // namespace
}  // namespace snipgate
