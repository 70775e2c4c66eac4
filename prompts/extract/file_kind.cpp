#include "prompts/extract/file_kind.h"

#include <array>

#include "analyzer/source/lines.h"

namespace snipgate::prompts {
namespace {

struct KindEntry {
  FileKind kind;
  std::string_view name;
  std::array<std::string_view, 3> extensions;
};

constexpr auto kFileKinds = std::to_array<KindEntry>({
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
  for (const KindEntry& entry : kFileKinds) {
    for (const std::string_view extension : entry.extensions) {
      if (!extension.empty() && lower.ends_with(extension)) {
        return entry.kind;
      }
    }
  }
  return FileKind::kPython;
}

std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  names.reserve(kFileKinds.size());
  for (const KindEntry& entry : kFileKinds) {
    names.emplace_back(entry.name);
  }
  return names;
}

std::optional<FileKind> kind_named(std::string_view name) {
  for (const KindEntry& entry : kFileKinds) {
    if (entry.name == name) {
      return entry.kind;
    }
  }
  return std::nullopt;
}

}  // namespace snipgate::prompts
