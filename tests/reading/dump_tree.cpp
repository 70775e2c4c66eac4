// dump_tree MINOR: reads programs for Python 3.MINOR, with no size limits, from standard input,
// each as its length on a line and then its bytes. Answers each with one line: "tree TREE", or
// "KIND LINE MESSAGE".
#include <array>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>
#include <string_view>

#include "analyzer/syntax/parse.h"
#include "tests/reading/tree_text.h"

namespace {

std::string describe(const snipgate::Problem& problem) {
  constexpr auto kKinds =
      std::to_array<std::string_view>({"encoding", "fence", "size", "nesting", "syntax", "newer"});
  return std::string(kKinds.at(static_cast<std::size_t>(problem.kind))) + " " +
         std::to_string(problem.begin.line) + " " + problem.message;
}

std::string answer(std::string_view bytes, const snipgate::ReadOptions& options) {
  const auto source = snipgate::Source::admit(bytes, options);
  if (!source) {
    return describe(source.error());
  }
  const auto tree = snipgate::parse(*source, options);
  return tree ? "tree " + snipgate::tree_text(*tree, true) : describe(tree.error());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: dump_tree MINOR\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  const snipgate::ReadOptions options{.max_bytes = SIZE_MAX,
                                      .max_characters = SIZE_MAX,
                                      .max_lines = SIZE_MAX,
                                      .max_nesting = SIZE_MAX,
                                      .python = std::stoi(argv[1])};
  for (std::size_t length = 0; std::cin >> length;) {
    std::string bytes(length, '\0');
    std::cin.ignore().read(bytes.data(), static_cast<std::streamsize>(length));
    std::cout << answer(bytes, options) << '\n' << std::flush;
  }
  return 0;
}
