// The policy loader, lint and `show`, with a parent and a table of the user's own. The input is up
// to four files, with the byte 0xFE, which no UTF-8 text has, between them.

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "analyzer/policy/policy_loader.h"
#include "analyzer/policy/toml_section.h"
#include "base/temporary_folder.h"
#include "fuzz/targets/target.h"
#include "review/lint/report.h"
#include "snipgate/validator.h"

namespace snipgate::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr auto kPolicyFiles = std::to_array<std::string_view>(
    {"policy.toml", "parent.toml", "tables/libraries/own.toml", "tables/members/own.toml"});

// It uses everything that a policy can set, and the library that the tables of the seeds describe.
constexpr std::string_view kProbe = R"(import numpy as np, pandas as pd, own
from own import get
class K(own.Response):
    def __len__(self): return own.get("https://example.org/a", verify=True)
df = pd.DataFrame({"a": [1, 2]}).query("a > 1").to_csv("a.csv", mode="w")
result = open("b").read().format(np.load, get(df, "sum"), df._mgr)
)";

// Holds nothing but the four files.
class PolicyFolder : public TemporaryFolder {
 public:
  PolicyFolder() : TemporaryFolder("snipgate-fuzz-") {
    require(!path().empty(), "a scratch folder can be made");
    fs::create_directories(path() / "tables/libraries");
    fs::create_directories(path() / "tables/members");
  }

  // A file that is cut to nothing and written again is flushed to disk, so each is made anew.
  void put(std::string_view name, std::string_view text) const {
    fs::remove(path() / name);
    if (!text.empty()) {
      require((std::ofstream(path() / name, std::ios::binary) << text).flush().good(),
              "a scratch file can be written");
    }
  }
};

// Whether any string, under whatever key, would lead out of the folder if it were taken as a path.
bool may_leave_folder(std::string_view text) {
  const TomlFile file("", text);
  std::vector<const toml::node*> pending = {&file.root()};
  while (!pending.empty()) {
    const toml::node& node = *pending.back();
    pending.pop_back();
    if (const toml::table* table = node.as_table()) {
      for (const auto& [key, value] : *table) {
        pending.push_back(&value);
      }
    } else if (const toml::array* array = node.as_array()) {
      for (const toml::node& value : *array) {
        pending.push_back(&value);
      }
    } else if (const auto* string = node.as_string()) {
      if (string->get().starts_with('/') || string->get().find("..") != std::string::npos) {
        return true;
      }
    }
  }
  return false;
}

void lint_and_show(const fs::path& path, const Validator* loaded) {
  const auto trace = trace_policy_file(path);
  if (!trace) {
    require(loaded == nullptr, "what loads can be traced");
    return;
  }
  lint::LintReport linted = lint::lint_policy(*trace);
  linted.path = path;
  linted.description = linted.name;
  require(linted.digest == (loaded != nullptr ? loaded->policy_digest() : ""),
          "lint agrees with the loader on whether a policy loads, and on its digest");
  require(loaded != nullptr || !linted.passed(), "what does not load does not pass");
  for (const char* format : {"text", "json"}) {
    render_lint({linted}, format, false);
  }
  if (loaded != nullptr) {
    render_policy(*trace, linted.description, Format::kJson);
    const auto again =
        load_policy_text(render_policy(*trace, linted.description, Format::kText), path);
    require(again && again->digest == loaded->policy_digest(),
            "what is shown loads to the same digest");
  }
}

}  // namespace

void fuzz_policy(std::string_view input) {
  static const PolicyFolder kFolder;
  for (const std::string_view name : kPolicyFiles) {
    const std::string_view text = take_part(input, '\xFE');
    if (may_leave_folder(text)) {
      return;
    }
    kFolder.put(name, text);
  }
  const fs::path path = kFolder.path() / kPolicyFiles[0];
  const Result<Validator> validator = Validator::from_file(path);
  lint_and_show(path, std::get_if<Validator>(&validator));
  if (const auto* error = std::get_if<Error>(&validator)) {
    require(error->message.find(kFolder.path().string()) != std::string::npos ||
                error->message.starts_with("the policy `"),
            "an error names its file or its policy");
    return;
  }
  const auto& policy = std::get<Validator>(validator);
  const Result<Validator> again = Validator::from_file(path);
  require(again.index() == 0 && std::get<0>(again).policy_digest() == policy.policy_digest(),
          "a policy loads to the same digest again");
  policy.check(kProbe);
}

}  // namespace snipgate::fuzz
