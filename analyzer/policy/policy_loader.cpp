#include "analyzer/policy/policy_loader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <system_error>

#include "analyzer/policy/digest.h"
#include "analyzer/policy/named_members.h"
#include "analyzer/policy/policy_file.h"
#include "analyzer/policy/policy_trace.h"
#include "analyzer/policy/setting_list.h"
#include "analyzer/policy/settings.h"
#include "analyzer/policy/spelling.h"
#include "analyzer/policy/toml_section.h"

namespace snipgate {
namespace {

namespace fs = std::filesystem;
using Loaded = tl::expected<Policy, std::string>;

constexpr std::size_t kLargestTableMib = 16;
constexpr std::size_t kLongestChain = 32;
constexpr std::string_view kProfileFolder = "profiles/";
constexpr std::string_view kExtension = ".toml";

// The user's own tables, by path.
tl::expected<std::map<std::string, std::string>, std::string> read_tables(const Policy& policy) {
  std::map<std::string, std::string> tables;
  for (const fs::path folder : policy.table_folders) {
    for (const char* part : {"libraries", "members"}) {
      std::error_code code;
      for (const fs::directory_entry& file : fs::directory_iterator(folder / part, code)) {
        const fs::path& path = file.path();
        if (path.extension() != kExtension) {
          continue;
        }
        tl::expected<std::string, std::string> text = read_toml(path, "table", kLargestTableMib);
        if (!text) {
          return tl::make_unexpected(text.error());
        }
        tables[path.string()] = *std::move(text);
      }
      if (code) {
        return tl::make_unexpected(fmt::format("cannot read the tables in {}: {}",
                                               (folder / part).string(), code.message()));
      }
    }
  }
  return tables;
}

// A file that merely has a project file's name, and none of its tables, is a policy like any other.
TomlSection policy_section(TomlFile& toml, const fs::path& path) {
  TomlSection root(toml);
  const auto has = [&toml](std::string_view key) { return toml.root().contains(key); };
  if (path.filename() != kProjectFile || !(has("tool") || has("project") || has("build-system"))) {
    return root;
  }
  if (!toml.root()["tool"]["snipgate"]) {
    toml.fail({}, "there is no table [tool.snipgate]");
  }
  return root.section("tool").section("snipgate");
}

std::vector<Acceptance> read_acceptances(TomlSection& root) {
  std::vector<Acceptance> acceptances;
  TomlSection lint = root.section("lint");
  for (TomlSection& table : lint.sections("accept")) {
    bool is_complete = true;
    const auto needed = [&](std::string_view key) {
      const std::vector<std::string_view> keys = table.keys();
      const std::optional<std::string> text = table.text(key);
      const bool is_blank = text.value_or("").find_first_not_of(" \t\n") == std::string::npos;
      // A value of another type has been reported already.
      if (is_blank && (text || std::ranges::find(keys, key) == keys.end())) {
        table.fail(key, "is missing: an acceptance has an `id`, an `entry` and a `reason`");
      }
      is_complete = is_complete && !is_blank;
      return text.value_or("");
    };
    Acceptance acceptance{needed("id"), needed("entry"), needed("reason"), table.place()};
    table.finish();
    if (is_complete) {
      acceptances.push_back(std::move(acceptance));
    }
  }
  lint.finish();
  return acceptances;
}

// What could be read of a chain of files, and the first thing that is wrong with it.
struct Layered {
  Policy policy;
  std::optional<std::string> error;
};
using Opened = tl::expected<Layered, TomlError>;

// Follows one chain of `extends`.
class PolicyLoader {
 public:
  // With `layers`, it keeps a record of each file there.
  explicit PolicyLoader(std::vector<PolicyLayer>* layers = nullptr) : layers_(layers) {}

  Opened profile(std::string_view name) {
    const std::string path = fmt::format("{}{}{}", kProfileFolder, name, kExtension);
    for (const auto& [file_path, content] : policy_files()) {
      if (file_path == path) {
        return layer(content, path, name);
      }
    }
    return tl::make_unexpected(
        TomlError{TomlErrorKind::kNoParent,
                  fmt::format(R"(there is no profile "{}"; the profiles are: {})", name,
                              fmt::join(profile_names(), ", ")),
                  std::string(likely_meant(name, profile_names()))});
  }

  Opened file(const fs::path& path) {
    std::error_code ignored;
    const fs::path identity = fs::weakly_canonical(path, ignored);
    if (const auto met = std::ranges::find(chain_, identity); met != chain_.end()) {
      const auto first = names_.begin() + (met - chain_.begin());
      return tl::make_unexpected(TomlError{
          TomlErrorKind::kCycle, fmt::format("{0} extends itself, in a cycle: {1} -> {0}", *first,
                                             fmt::join(first, names_.end(), " -> "))});
    }
    if (chain_.size() == kLongestChain) {
      return tl::make_unexpected(
          TomlError{TomlErrorKind::kNoParent,
                    fmt::format("more than {} files extend each other", kLongestChain)});
    }
    chain_.push_back(identity);
    names_.push_back(shortest_name(path));
    const auto text = read_toml(path, "policy", kLargestPolicyMib);
    if (!text) {
      return tl::make_unexpected(TomlError{TomlErrorKind::kNoParent, text.error()});
    }
    return layer(*text, path);
  }

  Layered layer(std::string_view text, const fs::path& path, std::string_view built_in = {}) {
    TomlFile toml(path.string(), text);
    TomlSection root = policy_section(toml, path);
    if (root.integer("format", 1, INT32_MAX).value_or(kPolicyFormat) > kPolicyFormat) {
      root.fail("format", "is newer than this snipgate reads; upgrade snipgate");
    }
    Policy policy = inherited(root, path);
    policy.name = root.text("name").value_or(path.stem().string());
    if (!built_in.empty()) {
      policy.profile = built_in;
    }
    read_settings(root, path.parent_path(), policy);
    std::vector<Acceptance> acceptances = read_acceptances(root);
    root.finish();
    if (layers_ != nullptr) {
      layers_->push_back({shortest_name(path), std::string(built_in), std::string(text),
                          root.written(), toml.errors(), std::move(acceptances), policy});
    }
    return {std::move(policy), toml.error()};
  }

 private:
  // "a/../b" is not "b" if `a` is a link.
  static std::string shortest_name(const fs::path& path) {
    std::error_code ignored;
    const fs::path normal = path.lexically_normal();
    return (normal == path || fs::equivalent(normal, path, ignored) ? normal : path).string();
  }

  Policy inherited(TomlSection& root, const fs::path& path) {
    const std::optional<std::string> name = root.text("extends");
    if (!name) {
      return empty_policy();
    }
    const bool is_file = name->ends_with(kExtension) || name->find('/') != std::string::npos;
    Opened parent = is_file ? file(path.parent_path() / *name) : profile(*name);
    if (!parent) {
      std::error_code ignored;
      if (const std::string beside = *name + std::string(kExtension);
          !is_file && fs::is_regular_file(path.parent_path() / beside, ignored) &&
          beside != path.filename()) {
        parent.error().nearest = beside;
      }
      parent.error().message.insert(0, "failed: ");
      root.fail("extends", parent.error());
      return empty_policy();
    }
    if (const std::optional<std::string>& error = parent->error) {
      root.fail("extends", TomlError{TomlErrorKind::kInParent, "failed: " + *error});
    }
    return std::move(parent->policy);
  }

  std::vector<PolicyLayer>* layers_;
  std::vector<fs::path> chain_;
  std::vector<std::string> names_;
};

// Gives the policy its catalog and its digest, or says what is wrong with the user's tables.
std::optional<std::string> attach_tables(Policy& policy) {
  const auto tables = read_tables(policy);
  if (!tables) {
    return tables.error();
  }
  const std::vector<DataFile> own(tables->begin(), tables->end());
  std::vector<std::string> modules = policy.allowed_imports;
  modules.insert(modules.end(), policy.allowed_members.begin(), policy.allowed_members.end());
  auto catalog = Catalog::load(own, modules, policy.capabilities);
  if (!catalog) {
    return catalog.error();
  }
  policy.catalog = *std::move(catalog);
  policy.digest = "sha256:" + digest_of({canonical_settings(policy), policy.catalog->digest()});
  return std::nullopt;
}

Loaded complete(Opened opened) {
  if (!opened) {
    return tl::make_unexpected(opened.error().full_message());
  }
  Policy& policy = opened->policy;
  if (const auto error = opened->error ? opened->error : attach_tables(policy)) {
    return tl::make_unexpected(*error);
  }
  if (const std::vector<TomlError> errors = resolve_named_members(policy); !errors.empty()) {
    return tl::make_unexpected(
        fmt::format("the policy `{}`: {}", policy.name, errors.front().full_message()));
  }
  return std::move(policy);
}

// Places an error of the whole policy in the last file that has the entry.
void place_error(TomlError error, std::vector<PolicyLayer>& layers) {
  for (std::size_t left = layers.size(); left > 0; --left) {
    PolicyLayer& layer = layers[left - 1];
    for (const TomlEntry& it : layer.written) {
      if (it.key == error.key && it.text == error.text) {
        error.place = it.place;
        layer.errors.push_back(std::move(error));
        return;
      }
    }
  }
  layers.back().errors.push_back(std::move(error));
}

bool hides_settings(const TomlError& error) {
  return error.kind == TomlErrorKind::kSyntax || error.kind == TomlErrorKind::kBadTables ||
         (error.kind == TomlErrorKind::kUnknownKey && error.nearest == "extends") ||
         (error.kind != TomlErrorKind::kInParent && error.key.ends_with("extends"));
}

template <typename Open>
tl::expected<PolicyTrace, std::string> traced(const Open& open) {
  PolicyTrace trace;
  Opened opened = open(PolicyLoader(&trace.layers));
  if (!opened) {
    return tl::make_unexpected(opened.error().full_message());
  }
  trace.policy = std::move(opened->policy);
  if (std::optional<std::string> error = attach_tables(trace.policy)) {
    place_error({TomlErrorKind::kBadTables, *std::move(error), "", "libraries.tables"},
                trace.layers);
    // The built-in tables alone cannot fail.
    trace.policy.table_folders.clear();
    attach_tables(trace.policy);
  }
  for (const PolicyLayer& layer : trace.layers) {
    trace.whole = trace.whole && std::ranges::none_of(layer.errors, hides_settings);
  }
  for (TomlError& error : resolve_named_members(trace.policy)) {
    if (trace.whole || error.kind == TomlErrorKind::kBadValue) {
      place_error(std::move(error), trace.layers);
    }
  }
  for (PolicyLayer& layer : trace.layers) {
    std::erase_if(layer.written, [&layer](const TomlEntry& it) {
      return std::ranges::any_of(layer.errors,
                                 [&it](const TomlError& error) { return error.place == it.place; });
    });
  }
  return trace;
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

Loaded load_profile(std::string_view name) { return complete(PolicyLoader().profile(name)); }

Loaded load_policy_file(const fs::path& path) { return complete(PolicyLoader().file(path)); }

Loaded load_policy_text(std::string_view text, const fs::path& path) {
  return complete(PolicyLoader().layer(text, path));
}

tl::expected<PolicyTrace, std::string> trace_profile(std::string_view name) {
  return traced([name](PolicyLoader loader) { return loader.profile(name); });
}

tl::expected<PolicyTrace, std::string> trace_policy_file(const fs::path& path) {
  return traced([&path](PolicyLoader loader) { return loader.file(path); });
}

PolicyTrace trace_policy_text(std::string_view text, const fs::path& path) {
  return *traced([&](PolicyLoader loader) { return loader.layer(text, path); });
}

}  // namespace snipgate
