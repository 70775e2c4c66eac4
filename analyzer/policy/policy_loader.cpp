#include "analyzer/policy/policy_loader.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "analyzer/policy/digest.h"
#include "analyzer/policy/toml_section.h"

namespace snipgate {
namespace {

namespace fs = std::filesystem;
using Loaded = tl::expected<Policy, std::string>;

constexpr std::int64_t kPolicyFormat = 1;
constexpr std::size_t kLargestPolicy = std::size_t{1} << 20U;
constexpr std::size_t kLongestChain = 32;
constexpr std::string_view kProfileFolder = "profiles/";
constexpr std::string_view kExtension = ".toml";

constexpr std::array<std::string_view, 5> kPythonNames = {"3.10", "3.11", "3.12", "3.13", "3.14"};
static_assert(kPythonNames.size() == kNewestPython - kOldestPython + 1);
constexpr std::array<std::string_view, 2> kDfNames = {"required", "optional"};
constexpr std::array<std::string_view, 9> kTripNames = {
    "open", "import", "directory", "ctypes", "process", "socket", "exec", "deserialise", "frame"};

// Every key of a policy, once: the same list reads a file and spells the effective policy out.
template <typename Visitor>
void visit_settings(Policy& policy, Visitor& visitor) {
  constexpr std::int64_t kMost = std::int64_t{1} << 30U;
  constexpr std::int64_t kLargestSource = std::int64_t{64} << 20U;
  constexpr std::int64_t kDay = 86'400;
  visitor.python(policy.python);
  visitor.enter("source");
  visitor.number("max_bytes", policy.max_bytes, 1, kLargestSource);
  visitor.number("max_characters", policy.max_characters, 1, kLargestSource);
  visitor.number("max_lines", policy.max_lines, 1, kLargestSource);
  visitor.number("max_nesting", policy.max_nesting, 1, 200);
  visitor.enter("imports");
  visitor.paths("allow", policy.allowed_imports);
  visitor.paths("deny", policy.denied_imports);
  visitor.enter("language");
  visitor.flag("classes", policy.classes);
  visitor.flag("async", policy.async);
  visitor.paths("private_attributes", policy.private_attributes);
  visitor.enter("capabilities");
  visitor.choices("grant", policy.capabilities, kCapabilityNames);
  visitor.enter("literals");
  visitor.flag("enabled", policy.literal_caps);
  visitor.number("per_container", policy.literals_per_container, 0, kMost);
  visitor.number("per_file", policy.literals_per_file, 0, kMost);
  visitor.enter("result");
  visitor.df(policy.df_required);
  visitor.number("max_rows", policy.table_rows, 1, kMost);
  visitor.number("max_columns", policy.table_columns, 1, 100'000);
  visitor.number("max_mib", policy.table_mib, 1, 2047);
  visitor.enter("limits");
  visitor.number("wall_seconds", policy.wall_seconds, 1, kDay);
  visitor.number("cpu_seconds", policy.cpu_seconds, 1, kDay);
  visitor.number("memory_mib", policy.memory_mib, 16, 1 << 20);
  visitor.enter("guard");
  visitor.selection("trips", policy.guard_trips, kTripNames);
}

// Lays one file over its parent: a list adds to the parent's, any other value replaces it.
class SettingsReader {
 public:
  explicit SettingsReader(TomlSection& root) : root_(root) {}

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
  void df(bool& required) {
    if (const auto index = section_->choice("df", kDfNames)) {
      required = *index == 0;
    }
  }
  void flag(std::string_view key, bool& value) { value = section_->flag(key).value_or(value); }
  void number(std::string_view key, std::size_t& value, std::int64_t least, std::int64_t most) {
    value = section_->integer(key, least, most).value_or(value);
  }
  void paths(std::string_view key, std::vector<std::string>& values) {
    static const RE2 kPath(R"([A-Za-z_]\w*(\.[A-Za-z_]\w*)*)");
    for (const std::string& path : section_->texts(key).value_or(std::vector<std::string>())) {
      if (!RE2::FullMatch(path, kPath)) {
        section_->fail(key,
                       fmt::format(R"(cannot hold "{}": write a plain name as it is imported, )"
                                   "which covers everything below it",
                                   path));
      }
      add(values, path);
    }
  }
  void choices(std::string_view key, std::vector<std::string>& values,
               std::span<const std::string_view> options) {
    for (const std::size_t index :
         section_->choices(key, options).value_or(std::vector<std::size_t>())) {
      add(values, options[index]);
    }
  }
  // Unlike other lists, this one replaces the parent's: it has no counterpart that takes away.
  void selection(std::string_view key, std::vector<std::string>& values,
                 std::span<const std::string_view> options) {
    if (section_->texts(key)) {
      values.clear();
      choices(key, values, options);
    }
  }

 private:
  static void add(std::vector<std::string>& values, std::string_view value) {
    if (std::find(values.begin(), values.end(), value) == values.end()) {
      values.emplace_back(value);
    }
  }

  TomlSection& root_;
  std::optional<TomlSection> section_;
};

// One spelling for all files that mean the same.
class SettingsSpeller {
 public:
  void enter(std::string_view name) { text += fmt::format("[{}]\n", name); }
  void python(const std::optional<int>& value) { put("python", value.value_or(0)); }
  void df(bool required) { put("df", required); }
  void flag(std::string_view key, bool value) { put(key, value); }
  void number(std::string_view key, std::size_t value, std::int64_t /*least*/,
              std::int64_t /*most*/) {
    put(key, value);
  }
  void paths(std::string_view key, std::vector<std::string> values) {
    std::sort(values.begin(), values.end());
    put(key, fmt::format("{}", fmt::join(values, ",")));
  }
  void choices(std::string_view key, const std::vector<std::string>& values,
               std::span<const std::string_view> /*options*/) {
    paths(key, values);
  }
  void selection(std::string_view key, const std::vector<std::string>& values,
                 std::span<const std::string_view> options) {
    choices(key, values, options);
  }

  std::string text;

 private:
  template <typename Value>
  void put(std::string_view key, const Value& value) {
    text += fmt::format("{}={}\n", key, value);
  }
};

tl::expected<std::string, std::string> read_policy_file(const fs::path& path) {
  const auto failure = [&path](std::string_view cause) {
    return tl::make_unexpected(fmt::format("cannot read the policy {}: {}", path.string(), cause));
  };
  std::ifstream stream(path, std::ios::binary);
  std::string text(kLargestPolicy + 1, '\0');
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (stream.good()) {
    return failure("it is larger than 1 MiB");
  }
  if (!stream.eof()) {
    return failure(std::generic_category().message(errno));
  }
  text.resize(stream.gcount());
  return text;
}

// Follows one chain of `extends`.
class PolicyLoader {
 public:
  Loaded profile(std::string_view name) {
    const std::string path = fmt::format("{}{}{}", kProfileFolder, name, kExtension);
    for (const auto& [file_path, content] : policy_files()) {
      if (file_path == path) {
        return layer(content, path);
      }
    }
    return tl::make_unexpected(fmt::format(R"(there is no profile "{}"; the profiles are: {})",
                                           name, fmt::join(profile_names(), ", ")));
  }

  Loaded file(const fs::path& path) {
    std::error_code ignored;
    const fs::path identity = fs::weakly_canonical(path, ignored);
    if (std::find(chain_.begin(), chain_.end(), identity) != chain_.end()) {
      return tl::make_unexpected(fmt::format("{} extends itself, in a cycle", path.string()));
    }
    if (chain_.size() == kLongestChain) {
      return tl::make_unexpected(
          fmt::format("more than {} files extend each other", kLongestChain));
    }
    chain_.push_back(identity);
    return read_policy_file(path).and_then(
        [&](const std::string& text) { return layer(text, path); });
  }

  Loaded layer(std::string_view text, const fs::path& path) {
    TomlFile toml(path.string(), text);
    TomlSection root(toml);
    if (root.integer("format", 1, INT32_MAX).value_or(kPolicyFormat) > kPolicyFormat) {
      root.fail("format", "is newer than this snipgate reads; upgrade snipgate");
    }
    Policy policy;
    policy.guard_trips.assign(kTripNames.begin(), kTripNames.end());
    if (const std::optional<std::string> parent = root.text("extends")) {
      const bool is_file = parent->ends_with(kExtension) || parent->find('/') != std::string::npos;
      Loaded inherited = is_file ? file(path.parent_path() / *parent) : profile(*parent);
      if (inherited) {
        policy = *std::move(inherited);
      } else {
        root.fail("extends", fmt::format("failed: {}", inherited.error()));
      }
    }
    policy.name = root.text("name").value_or(path.stem().string());
    SettingsReader reader(root);
    visit_settings(policy, reader);
    reader.finish();
    root.finish();
    if (toml.error()) {
      return tl::make_unexpected(*toml.error());
    }
    return policy;
  }

 private:
  std::vector<fs::path> chain_;
};

Loaded complete(Policy policy) {
  const tl::expected<Catalog, std::string>& catalog = Catalog::built_in();
  if (!catalog) {
    return tl::make_unexpected(catalog.error());
  }
  policy.catalog = &*catalog;
  SettingsSpeller speller;
  visit_settings(policy, speller);
  policy.digest = "sha256:" + digest_of({speller.text, catalog->digest()});
  return policy;
}

}  // namespace

std::vector<std::string_view> profile_names() {
  std::vector<std::string_view> names;
  for (auto [path, content] : policy_files()) {
    if (path.starts_with(kProfileFolder)) {
      path.remove_prefix(kProfileFolder.size());
      path.remove_suffix(kExtension.size());
      names.push_back(path);
    }
  }
  return names;
}

Loaded load_profile(std::string_view name) {
  return PolicyLoader().profile(name).and_then(complete);
}

Loaded load_policy_file(const fs::path& path) {
  return PolicyLoader().file(path).and_then(complete);
}

Loaded load_policy_text(std::string_view text, const fs::path& path) {
  return PolicyLoader().layer(text, path).and_then(complete);
}

}  // namespace snipgate
