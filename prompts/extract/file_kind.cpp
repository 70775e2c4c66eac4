#include "prompts/extract/file_kind.h"

#include <array>

#include "prompts/extract/lines.h"

namespace snipgate::prompts {
namespace {

struct KindSpelling {
  FileKind kind;
  std::string_view name;
  std::array<std::string_view, 3> extensions;
};

constexpr auto kKindSpellings = std::to_array<KindSpelling>({
    {FileKind::kPython, "python", {".py"}},
    {FileKind::kMarkdown, "markdown", {".md", ".markdown", ".mdx"}},
    {FileKind::kText, "text", {".txt"}},
    {FileKind::kYaml, "yaml", {".yaml", ".yml"}},
    {FileKind::kJson, "json", {".json"}},
    {FileKind::kNotebook, "notebook", {".ipynb"}},
    {FileKind::kOutputs, "jsonl", {".jsonl", ".ndjson"}},
});

}  // namespace

FileKind kind_of_path(std::string_view path) {
  const std::string lower = lower_case(path);
  for (const KindSpelling& spelling : kKindSpellings) {
    for (const std::string_view extension : spelling.extensions) {
      if (!extension.empty() && lower.ends_with(extension)) {
        return spelling.kind;
      }
    }
  }
  return FileKind::kPython;
}

std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  names.reserve(kKindSpellings.size());
  for (const KindSpelling& spelling : kKindSpellings) {
    names.emplace_back(spelling.name);
  }
  return names;
}

std::optional<FileKind> kind_named(std::string_view name) {
  for (const KindSpelling& spelling : kKindSpellings) {
    if (spelling.name == name) {
      return spelling.kind;
    }
  }
  return std::nullopt;
}

}  // namespace snipgate::prompts
