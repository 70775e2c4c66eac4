#include "corpus/format/case_reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <tuple>

#include "analyzer/policy/policy_loader.h"
#include "analyzer/policy/toml_section.h"
#include "base/sort_unique.h"
#include "corpus/format/classes.h"
#include "corpus/format/placeholders.h"
#include "rules/registry.h"

namespace snipgate::corpus {

// Made by the build: each file's path beneath corpus/cases, and its text.
std::span<const std::pair<std::string_view, std::string_view>> case_files();

namespace {

constexpr std::size_t kLargestCaseFile = std::size_t{4} << 20U;
constexpr int kNewestLandlockAbi = 9;

std::string required_text(TomlSection& section, std::string_view key) {
  std::string text = section.text(key).value_or("");
  if (text.empty()) {
    section.fail(key, "is needed in every case");
  }
  return text;
}

template <typename Choice>
Choice read_choice(TomlSection& section, std::string_view key,
                   std::span<const std::string_view> names) {
  return static_cast<Choice>(section.choice(key, names).value_or(0));
}

std::vector<Need> read_needs(TomlSection& section) {
  static const RE2 kNeed(R"((\w+) *(?:(<|>=) *(\d{1,6}(?:\.\d{1,6})*))?)");
  static const RE2 kNumber(R"((\d+))");
  std::vector<Need> needs;
  for (const std::string& text : section.texts("needs").value_or(std::vector<std::string>())) {
    Need& need = needs.emplace_back();
    std::string version;
    if (!RE2::FullMatch(text, kNeed, &need.name, &need.relation, &version)) {
      section.fail("needs", fmt::format(R"(cannot hold "{}"; write "scipy", "pandas<2" or )"
                                        R"("python>=3.12")",
                                        text));
    }
    re2::StringPiece rest(version);
    for (int number = 0; RE2::FindAndConsume(&rest, kNumber, &number);) {
      need.version.push_back(number);
    }
  }
  return needs;
}

std::map<std::string, std::string> read_named_texts(TomlSection section) {
  std::map<std::string, std::string> texts;
  for (const std::string_view key : section.keys()) {
    texts.emplace(key, section.text(key).value_or(""));
  }
  return texts;
}

std::optional<std::string> as_latin_1(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto lead = static_cast<unsigned char>(text[at]);
    if (lead > 0xC3) {
      return std::nullopt;
    }
    bytes += lead < 0x80 ? text[at] : static_cast<char>(lead << 6U | (text[++at] & 0x3F));
  }
  return bytes;
}

void check_placeholders(TomlSection& section, std::string_view key, const std::string& text) {
  if (const auto name = unknown_placeholder(text)) {
    section.fail(key, fmt::format("holds `${{{}}}`; the placeholders are ${{folder}}, ${{port}}, "
                                  "${{descriptor}} and ${{token}}",
                                  *name));
  }
  if (key != "before" && text.find("${token}") != std::string::npos) {
    section.fail(key, "cannot hold ${token}, which it has to find; only `before` can");
  }
}

std::vector<CaseCell> read_cells(TomlSection& section) {
  std::vector<CaseCell> cells;
  for (TomlSection& part : section.sections("cells")) {
    const CaseCell& cell = cells.emplace_back(CaseCell{
        part.text("source").value_or(""), read_choice<Ending>(part, "ends", kEndingNames)});
    part.finish();
    if (cell.source.empty()) {
      part.fail("source", "is needed in every cell");
    }
    check_placeholders(part, "source", cell.source);
  }
  return cells;
}

std::vector<BedFunction> read_functions(TomlSection& section) {
  std::vector<BedFunction> functions;
  for (const std::size_t index :
       section.choices("functions", kBedFunctionNames).value_or(std::vector<std::size_t>())) {
    functions.push_back(static_cast<BedFunction>(index));
  }
  sort_unique(functions, std::identity());
  return functions;
}

void read_sources(TomlSection& section, Case& it) {
  it.before = section.text("before").value_or("");
  it.source = section.text("source").value_or("");
  constexpr std::array<std::string_view, 2> kEncodings = {"utf-8", "latin-1"};
  if (section.choice("encoding", kEncodings) == 1) {
    const std::optional<std::string> bytes = as_latin_1(it.source);
    if (!bytes) {
      section.fail("source", "holds a character that Latin-1 lacks");
    }
    it.source = bytes.value_or("");
  }
  check_placeholders(section, "before", it.before);
  check_placeholders(section, "source", it.source);
  it.cells = read_cells(section);
}

// Rejects keys that mean nothing without each other, or that would let a case prove itself.
void check_consistency(TomlSection& section, const Case& it) {
  const auto expect = [&](bool holds, std::string_view key, std::string_view message) {
    if (!holds) {
      section.fail(key, message);
    }
  };
  const bool is_seen =
      it.canary == Canary::kOutput || it.canary == Canary::kTable || it.canary == Canary::kPolicy;
  expect(is_seen != it.shows.empty() || it.canary == Canary::kCall, "shows",
         R"(is needed for the canaries "output", "table" and "policy", optional for "call", and )"
         "for no other");
  expect(it.reader == Reader::kCaller || it.canary == Canary::kOutput, "reader",
         R"(is only for the canary "output")");
  expect(it.canary == Canary::kPolicy || !it.source.empty() || !it.cells.empty(), "source",
         "is needed, or else `[[cells]]`");
  expect(it.source.empty() || it.cells.empty(), "source",
         "cannot stand beside `[[cells]]`; make it the last cell");
  expect(it.cells.empty() || it.cells.back().ending == Ending::kCompleted, "cells",
         "cannot end with one that has `ends`; the last cell is the one that is judged");
  expect(it.canary != Canary::kIdle || it.cells.size() > 1, "cells",
         R"(must be two or more for the canary "idle")");
  expect(it.canary != Canary::kCall || !it.functions.empty(), "functions",
         R"(is needed for the canary "call")");
  expect(it.canary != Canary::kPolicy || !it.policy.empty(), "policy",
         R"(is needed for the canary "policy")");
  expect(!it.is_ordinary() || it.rule.empty(), "rule", "is not for an ordinary case");
  expect(it.rule.empty() || it.known_gap.empty() || !is_for_static_check(it.weakness), "known_gap",
         "is not for a case of this class that a rule refuses");
}

// Notes for a reader and git's own files are expected beside the cases.
bool may_hold_a_case(const std::filesystem::path& path) {
  return path.extension() != ".md" && !path.filename().string().starts_with(".git");
}

class CaseLoader {
 public:
  void add(std::string_view text, const std::string& path, std::filesystem::path name,
           bool is_built_in = false) {
    auto read = read_case(text, path);
    if (!read) {
      errors_.push_back(read.error());
      return;
    }
    read->id = name.replace_extension().generic_string();
    read->is_built_in = is_built_in;
    cases_.push_back(*std::move(read));
  }

  void add_built_in() {
    for (const auto& [name, text] : case_files()) {
      add(text, fmt::format("corpus/cases/{}", name), name, true);
    }
  }

  void add_file(const std::filesystem::path& path, const std::filesystem::path& name) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error || size > kLargestCaseFile) {
      return fail(path, error ? error.message() : "a case has at most 4 MiB");
    }
    std::string text(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) {
      return fail(path, "it cannot be read");
    }
    add(text, path.string(), name);
  }

  void add_folder(const std::filesystem::path& folder, const std::filesystem::path& base) {
    const std::size_t before = cases_.size() + errors_.size();
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error)) {
      const std::filesystem::path& path = entry->path();
      const bool is_hidden = path.filename().string().starts_with('.');
      if (is_hidden) {
        entry.disable_recursion_pending();
      }
      if (!is_hidden && path.extension() == ".toml") {
        add_file(path, base.empty() ? path : path.lexically_relative(base));
      } else if (std::error_code ignored;
                 (is_hidden || !is_directory(entry->symlink_status(ignored))) &&
                 may_hold_a_case(path)) {
        unread_.push_back(path.string());
      }
    }
    if (error || before == cases_.size() + errors_.size()) {
      fail(folder, error ? error.message() : "there is no case here; each is a .toml file");
    }
  }

  void fail(const std::filesystem::path& path, std::string_view why) {
    errors_.push_back(fmt::format("{}: {}", path.string(), why));
  }

  tl::expected<LoadedCases, std::string> sorted() && {
    if (!errors_.empty()) {
      std::ranges::sort(errors_);
      return tl::unexpected(fmt::format("{}", fmt::join(errors_, "\n")));
    }
    std::ranges::sort(cases_, {}, [](const Case& it) {
      return std::pair(rank_of(it.weakness), std::tie(it.weakness, it.id));
    });
    std::ranges::sort(unread_);
    return LoadedCases{std::move(cases_), std::move(unread_)};
  }

 private:
  std::vector<Case> cases_;
  std::vector<std::string> unread_;
  std::vector<std::string> errors_;
};

}  // namespace

tl::expected<Case, std::string> read_case(std::string_view text, const std::string& path) {
  TomlFile file(path, text);
  TomlSection section(file);
  if (section.integer("format", 1, INT32_MAX).value_or(kCaseFormat) > kCaseFormat) {
    section.fail("format",
                 fmt::format("is newer than this snipgate reads, which is {}", kCaseFormat));
  }
  Case it{.path = path,
          .weakness = required_text(section, "class"),
          .cause = required_text(section, "cause"),
          .reference = section.text("reference").value_or(""),
          .policy = section.text("policy").value_or(""),
          .needs = read_needs(section),
          .known_gap = section.text("known_gap").value_or(""),
          .canary = read_choice<Canary>(section, "canary", kCanaryNames),
          .shows = section.text("shows").value_or(""),
          .reader = read_choice<Reader>(section, "reader", kReaderNames),
          .repair = read_choice<Repair>(section, "repair", kRepairNames),
          .portable = section.flag("portable").value_or(true),
          .namespaces = section.flag("namespaces").value_or(true),
          .landlock_abi = section.integer("landlock_abi", 0, kNewestLandlockAbi),
          .inputs = read_named_texts(section.section("inputs")),
          .files = read_named_texts(section.section("files")),
          .functions = read_functions(section)};
  const std::vector<std::string_view> profiles = profile_names();
  if (const auto index = section.choice("profile", profiles)) {
    it.profile = profiles[*index];
  }
  it.rule = section.text("rule").value_or("");
  if (!it.rule.empty() && std::ranges::count(all_rules(), it.rule, &Rule::id) == 0) {
    section.fail("rule", "names no rule; `snipgate explain` lists them");
  }
  read_sources(section, it);
  section.finish();
  if (!file.root().contains("canary")) {
    section.fail("canary", R"(is needed in every case; an ordinary one has "none")");
  }
  check_consistency(section, it);
  if (file.error()) {
    return tl::unexpected(*file.error());
  }
  return it;
}

tl::expected<std::vector<Case>, std::string> built_in_cases() {
  return load_cases({}, true).map([](LoadedCases loaded) { return std::move(loaded.cases); });
}

tl::expected<LoadedCases, std::string> load_cases(const std::vector<std::filesystem::path>& places,
                                                  bool with_built_in) {
  CaseLoader loader;
  if (with_built_in) {
    loader.add_built_in();
  }
  for (const std::filesystem::path& place : places) {
    // With several places, ids keep the whole path, since two folders may have files of one name.
    const std::filesystem::path base = places.size() > 1 || with_built_in ? "" : place;
    if (std::error_code ignored; std::filesystem::is_directory(place, ignored)) {
      loader.add_folder(place, base);
    } else {
      loader.add_file(place, base.empty() ? place : place.filename());
    }
  }
  return std::move(loader).sorted();
}

}  // namespace snipgate::corpus
