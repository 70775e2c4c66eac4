#include "review/lint/lint_data.h"

#include <stdexcept>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/toml_section.h"

namespace snipgate::lint {
namespace {

LintData read_lint_data() {
  const auto& [path, text] = lint_files().front();
  TomlFile file(path, text);
  TomlSection root(file);
  const auto names = [](TomlSection& section, std::string_view key) {
    return section.texts(key).value_or(std::vector<std::string>());
  };
  root.integer("format", 1, 1);
  LintData data{.harmless = names(root, "harmless"),
                .other_modules = names(root, "other_modules"),
                .known_classes = names(root, "known_classes"),
                .properties = names(root, "properties")};
  for (TomlSection& risk : root.sections("risk")) {
    const std::string reason = risk.text("reason").value_or("");
    for (const auto& [key, reasons] :
         {std::pair("paths", &data.paths), std::pair("capabilities", &data.capabilities),
          std::pair("attributes", &data.attributes),
          std::pair("special_methods", &data.special_methods)}) {
      for (const std::string& name : names(risk, key)) {
        reasons->emplace(name, reason);
      }
    }
    risk.finish();
  }
  root.finish();
  if (const std::optional<std::string>& error = file.error()) {
    throw std::logic_error(*error);
  }
  return data;
}

}  // namespace

std::string_view LintData::risk_of(std::string_view path) const {
  std::string_view longest;
  for (const auto& [risky, reason] : paths) {
    if (covers(risky, path)) {
      longest = reason;
    }
  }
  return longest;
}

const LintData& lint_data() {
  static const LintData kData = read_lint_data();
  return kData;
}

}  // namespace snipgate::lint
