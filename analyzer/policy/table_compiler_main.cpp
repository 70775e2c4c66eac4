// The build tool behind built_in_tables(): compile_tables OUTPUT.cpp TABLE.toml...
#include <fmt/format.h>

#include <deque>
#include <fstream>
#include <iostream>
#include <sstream>

#include "analyzer/policy/table_compiler.h"

namespace {

std::string source_for(std::string_view image) {
  constexpr std::size_t kBytesPerLine = 64;
  std::string text =
      "#include <string_view>\nnamespace snipgate {\nstd::string_view built_in_tables() {\n"
      "  static constexpr char kImage[] = \"";
  for (std::size_t at = 0; at < image.size(); ++at) {
    const auto byte = static_cast<unsigned char>(image[at]);
    if (byte >= 'a' && byte <= 'z') {
      text += image[at];
    } else {
      text += fmt::format("\\{:03o}", byte);
    }
    if ((at + 1) % kBytesPerLine == 0) {
      text += "\"\n\"";
    }
  }
  return text + "\";\n  return {kImage, sizeof kImage - 1};\n}\n}\n";
}

int fail(std::string_view message) {
  std::cerr << message << '\n';
  return 1;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 3) {
    return fail("usage: compile_tables OUTPUT.cpp TABLE.toml...");
  }
  std::deque<std::string> contents;
  std::vector<snipgate::DataFile> files;
  for (const char* path : std::span(arguments + 2, count - 2)) {
    const std::ifstream stream(path, std::ios::binary);
    if (!stream) {
      return fail(fmt::format("cannot read {}", path));
    }
    std::ostringstream content;
    content << stream.rdbuf();
    files.emplace_back(path, contents.emplace_back(content.str()));
  }
  const auto image = snipgate::compile_tables(files, {});
  if (!image) {
    return fail(image.error());
  }
  std::ofstream output(arguments[1], std::ios::binary);
  output << source_for(*image);
  output.close();
  return output ? 0 : fail(fmt::format("cannot write {}", arguments[1]));
} catch (const std::exception& cause) {
  return fail(cause.what());
}
