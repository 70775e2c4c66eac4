// Tells the kinds of file that hold Python apart. See docs/reference/prompts.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace snipgate::prompts {

enum class FileKind : std::uint8_t {
  kPython,  // a snippet
  kMarkdown,
  kText,
  kYaml,
  kJson,
  kToml,
  kNotebook,
  kOutputs,
  kJinja,
  kApplication,  // Python source that holds prompts
  kOtherSource,  // source in another language, which may hold prompts
  kOtherText,
};

// A prompt or a notebook is read whole, so its size has a limit.
inline constexpr std::size_t kLargestFile = std::size_t{64} << 20;

// By the extension. Any that is not known is Python.
FileKind kind_of_path(std::string_view path);
// For `--prompts`, under which no extension means a snippet.
FileKind kind_of_prompt(std::string_view path);
// What a template renders to, as `a.yaml.j2` does to YAML.
FileKind kind_rendered_by(std::string_view path);

// As `--as` spells them.
std::vector<std::string> kind_names();
std::optional<FileKind> kind_named(std::string_view name);

}  // namespace snipgate::prompts
