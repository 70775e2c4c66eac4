#include "prompts/extract/file_kind.h"

#include <array>

#include "analyzer/source/lines.h"

namespace snipgate::prompts {
namespace {

struct KindEntry {
  FileKind kind;
  std::string_view name;
  // With spaces between them.
  std::string_view extensions;
  // Those that count only under `--prompts`.
  std::string_view prompt_extensions;
};

constexpr auto kFileKinds = std::to_array<KindEntry>({
    {FileKind::kPython, "python", "", ""},
    {FileKind::kMarkdown, "markdown", ".md .markdown .mdx", ".mdc .rst"},
    {FileKind::kText, "text", ".txt", ".prompt .text"},
    {FileKind::kYaml, "yaml", ".yaml .yml", ""},
    {FileKind::kJson, "json", ".json", ""},
    {FileKind::kToml, "toml", ".toml", ""},
    {FileKind::kNotebook, "notebook", ".ipynb", ""},
    {FileKind::kOutputs, "jsonl", ".jsonl .ndjson", ""},
    {FileKind::kJinja, "jinja", ".j2 .jinja .jinja2", ".prompty .njk"},
    {FileKind::kApplication, "application", "", ".py .pyi .pyw"},
    {FileKind::kOtherSource, "foreign", "",
     ".js .jsx .mjs .cjs .ts .tsx .go .java .kt .scala .swift .cs .rs .rb .php .c .cc .cpp .h "
     ".hs .sh .jsonc .json5"},
    {FileKind::kOtherText, "other", "", ""},
});

bool has_extension(std::string_view lower_path, std::string_view extensions) {
  while (!extensions.empty()) {
    if (lower_path.ends_with(take_field(extensions, " "))) {
      return true;
    }
  }
  return false;
}

std::optional<FileKind> kind_by(std::string_view KindEntry::*extensions, std::string_view path) {
  const std::string lower = lower_case(path);
  for (const KindEntry& entry : kFileKinds) {
    if (has_extension(lower, entry.*extensions)) {
      return entry.kind;
    }
  }
  return std::nullopt;
}

}  // namespace

FileKind kind_of_path(std::string_view path) {
  return kind_by(&KindEntry::extensions, path).value_or(FileKind::kPython);
}

FileKind kind_of_prompt(std::string_view path) {
  const FileKind kind = kind_of_path(path);
  return kind != FileKind::kPython
             ? kind
             : kind_by(&KindEntry::prompt_extensions, path).value_or(FileKind::kOtherText);
}

FileKind kind_rendered_by(std::string_view path) {
  if (kind_of_prompt(path) == FileKind::kJinja) {
    path = path.substr(0, path.rfind('.'));
  }
  switch (const FileKind kind = kind_of_prompt(path)) {
    case FileKind::kApplication:
      return FileKind::kPython;
    case FileKind::kNotebook:
      return FileKind::kJson;
    case FileKind::kOutputs:
      return FileKind::kOtherSource;
    case FileKind::kJinja:
    case FileKind::kOtherText:
      return FileKind::kText;
    default:
      return kind;
  }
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
