// Memory for one run of tree-sitter, which otherwise spends much of its time in malloc and free.
#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>

namespace snipgate {

// While one exists, tree-sitter takes from it whatever it allocates on this thread. All of that is
// given back at once with it, so it must outlive the parser, and a tree need not be deleted.
class ParserMemory {
 public:
  // AddressSanitizer can only watch what comes from malloc.
#ifdef __SANITIZE_ADDRESS__
  static constexpr bool kInUse = false;
#else
  static constexpr bool kInUse = true;
#endif

  ParserMemory();
  ParserMemory(const ParserMemory&) = delete;
  ParserMemory& operator=(const ParserMemory&) = delete;
  ParserMemory(ParserMemory&&) = delete;
  ParserMemory& operator=(ParserMemory&&) = delete;
  ~ParserMemory();

  // As malloc, realloc and free, but aligned only for a pointer. Running out ends the process, as
  // it does with tree-sitter's own allocator.
  void* allocate(std::size_t size) noexcept;
  void* reallocate(void* block, std::size_t size) noexcept;
  void release(void* block) noexcept;

 private:
  static constexpr std::size_t kFirstChunk = std::size_t{64} << 10U;
  static constexpr std::size_t kMostReusedWords = 64;

  std::pmr::monotonic_buffer_resource chunks_{kFirstChunk};
  // Released blocks by their size in words. Each starts with the address of the next.
  std::array<void*, kMostReusedWords + 1> released_{};
  ParserMemory* outer_;
};

}  // namespace snipgate
