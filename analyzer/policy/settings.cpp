#include "analyzer/policy/settings.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "analyzer/policy/setting_list.h"
#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

using Texts = std::vector<std::string>;

bool is_plain_name(std::string_view name) {
  return !name.empty() && !is_ascii_digit(name.front()) && std::ranges::all_of(name, is_ascii_word);
}

bool is_dotted_path(std::string_view path) {
  for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.')) {
    if (!is_plain_name(path.substr(0, dot))) {
      return false;
    }
    path.remove_prefix(dot + 1);
  }
  return is_plain_name(path);
}

// Lays one file over its parent: a list adds to the parent's, any other value replaces it.
class SettingsReader {
 public:
  SettingsReader(TomlSection& root, std::filesystem::path folder)
      : root_(root), folder_(std::move(folder)) {}

  void enter(std::string_view name) {
    finish();
    section_ = root_.section(name);
  }
  void finish() {
    if (section_) {
      section_->finish();
    }
  }
  void python(std::optional<int>& value) {
    if (const auto index = root_.choice("python", kPythonNames)) {
      value = kOldestPython + static_cast<int>(*index);
    }
  }
  void use(std::string_view key, ResultUse& value) {
    if (const auto index = section_->choice(key, kResultUseNames)) {
      value = static_cast<ResultUse>(*index);
    }
  }
  void addresses(std::string_view key, Texts& values) {
    const auto is_address = [](const std::string& text) {
      in6_addr address{};
      return inet_pton(AF_INET, text.c_str(), &address) == 1 ||
             inet_pton(AF_INET6, text.c_str(), &address) == 1;
    };
    checked(key, values, is_address, R"(write one IP address, such as "10.0.0.7")");
  }
  void flag(std::string_view key, bool& value) { value = section_->flag(key).value_or(value); }
  void number(std::string_view key, std::size_t& value, std::int64_t least, std::int64_t most) {
    value = static_cast<std::size_t>(section_->integer(key, least, most).value_or(value));
  }
  void paths(std::string_view key, Texts& values) {
    checked(key, values, is_dotted_path,
            "write a plain name as it is imported, which covers everything below it");
  }
  void names(std::string_view key, Texts& values) {
    checked(key, values, is_plain_name, "write a plain name");
  }
  void domains(std::string_view key, Texts& values) {
    static const Pattern kDomain{std::string(kDomainSyntax)};
    checked(
        key, values,
        [](std::string_view domain) {
          return kDomain.matches(domain) && !domain.ends_with(":80") && !domain.ends_with(":443");
        },
        R"(write a host in lower case, such as "api.example.org" or "*.example.org", )"
        "and leave out the ports 80 and 443");
  }
  void folders(std::string_view key, Texts& values) {
    for (const std::string& folder : section_->texts(key).value_or(Texts())) {
      std::error_code ignored;
      if (!std::filesystem::is_directory(folder_ / folder / "members", ignored)) {
        refuse(key, folder, TomlErrorKind::kBadTables,
               fmt::format(R"(names "{}", which has no folder "members"; )"
                           "`snipgate policy tables` writes one",
                           folder));
        continue;
      }
      add(values, std::filesystem::weakly_canonical(folder_ / folder, ignored).string());
    }
  }
  void modules(std::string_view key, std::map<std::string, std::string>& values) {
    TomlSection table = section_->section(key);
    for (const std::string_view name : table.keys()) {
      const std::optional<std::string> module = table.text(name);
      if (!module) {
        continue;
      }
      if (!is_plain_name(name) || name.starts_with("__") || !is_dotted_path(*module)) {
        table.fail(name, R"(must be a plain name with a module's, as in pd = "pandas")");
        continue;
      }
      values[std::string(name)] = *module;
    }
  }
  void patterns(std::string_view key, std::vector<Pattern>& values) {
    for (const std::string& text : section_->texts(key).value_or(Texts())) {
      const Pattern pattern(text);
      if (const auto error = text.empty() ? "it is empty" : pattern.error()) {
        refuse(key, text, TomlErrorKind::kBadPattern,
               fmt::format(R"(cannot hold "{}", which is no RE2 pattern: {})", text, *error));
        continue;
      }
      if (std::ranges::none_of(values, [&](const Pattern& held) { return held.text() == text; })) {
        values.push_back(pattern);
      }
    }
  }
  void rules(std::map<std::string, RuleSetting, std::less<>>& values) {
    for (const std::string_view id : section_->keys()) {
      TomlSection table = section_->section(id);
      RuleSetting& setting = values[std::string(id)];
      setting.place = section_->place(id);
      setting.hint = Label(table.text("hint").value_or(setting.hint.text()));
      if (const auto severity = table.choice("severity", kSeverityNames)) {
        setting.warning = *severity == 1;
      }
      table.finish();
    }
  }
  void choices(std::string_view key, Texts& values, std::span<const std::string_view> options) {
    for (const std::size_t index :
         section_->choices(key, options).value_or(std::vector<std::size_t>())) {
      add(values, options[index]);
    }
  }
  // Unlike other lists, this one replaces the parent's: it has no counterpart that takes away.
  void selection(std::string_view key, Texts& values, std::span<const std::string_view> options) {
    if (const auto indices = section_->choices(key, options)) {
      values.clear();
      for (const std::size_t index : *indices) {
        add(values, options[index]);
      }
    }
  }

 private:
  template <typename Test>
  void checked(std::string_view key, Texts& values, const Test& is_valid, std::string_view advice) {
    for (const std::string& value : section_->texts(key).value_or(Texts())) {
      if (is_valid(value)) {
        add(values, value);
      } else {
        refuse(key, value, TomlErrorKind::kBadValue,
               fmt::format(R"(cannot hold "{}": {})", value, advice));
      }
    }
  }

  void refuse(std::string_view key, const std::string& text, TomlErrorKind kind,
              std::string message) {
    section_->fail(key, TomlError{.kind = kind, .message = std::move(message), .text = text});
  }

  static void add(Texts& values, std::string_view value) {
    if (std::ranges::find(values, value) == values.end()) {
      values.emplace_back(value);
    }
  }

  TomlSection& root_;
  std::filesystem::path folder_;
  std::optional<TomlSection> section_;
};

// Writes the same text for all policies that mean the same.
class CanonicalWriter {
 public:
  void enter(std::string_view name) { text += fmt::format("[{}]\n", name); }
  void python(const std::optional<int>& value) { put("python", value.value_or(0)); }
  void use(std::string_view key, ResultUse value) { put(key, static_cast<int>(value)); }
  void addresses(std::string_view key, const Texts& values) { paths(key, values); }
  void flag(std::string_view key, bool value) { put(key, value); }
  void number(std::string_view key, std::size_t value, std::int64_t /*least*/,
              std::int64_t /*most*/) {
    put(key, value);
  }
  void paths(std::string_view key, Texts values) {
    std::sort(values.begin(), values.end());
    put(key, fmt::format("{}", fmt::join(values, ",")));
  }
  void names(std::string_view key, const Texts& values) { paths(key, values); }
  void domains(std::string_view key, const Texts& values) { paths(key, values); }
  // The tables count by their content, wherever they lie.
  void folders(std::string_view /*key*/, const Texts& /*values*/) {}
  void modules(std::string_view /*key*/, const std::map<std::string, std::string>& values) {
    for (const auto& [name, module] : values) {
      put(name, module);
    }
  }
  void patterns(std::string_view key, const std::vector<Pattern>& values) {
    Texts texts;
    for (const Pattern& pattern : values) {
      texts.push_back(sized(pattern.text()));
    }
    paths(key, std::move(texts));
  }
  void rules(const std::map<std::string, RuleSetting, std::less<>>& values) {
    for (const auto& [id, setting] : values) {
      if (setting.warning || !setting.hint.empty()) {
        put(id, fmt::format("{},{}", setting.warning, sized(setting.hint.text())));
      }
    }
  }
  void choices(std::string_view key, const Texts& values,
               std::span<const std::string_view> /*options*/) {
    paths(key, values);
  }
  void selection(std::string_view key, const Texts& values,
                 std::span<const std::string_view> options) {
    choices(key, values, options);
  }

  std::string text;

 private:
  static std::string sized(const std::string& free_text) {
    return fmt::format("{}:{}", free_text.size(), free_text);
  }

  template <typename Value>
  void put(std::string_view key, const Value& value) {
    text += fmt::format("{}={}\n", key, value);
  }
};

}  // namespace

Policy empty_policy() {
  Policy policy;
  policy.guard_trips.assign(kTripNames.begin(), kTripNames.end());
  policy.artifact_types.assign(kArtifactTypeNames.begin(), std::prev(kArtifactTypeNames.end()));
  return policy;
}

void read_settings(TomlSection& root, const std::filesystem::path& folder, Policy& policy) {
  SettingsReader reader(root, folder);
  visit_settings(policy, reader);
  reader.finish();
}

std::string canonical_settings(Policy& policy) {
  CanonicalWriter writer;
  visit_settings(policy, writer);
  return std::move(writer.text);
}

}  // namespace snipgate
