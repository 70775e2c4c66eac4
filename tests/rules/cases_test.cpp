// The files in cases/ hold snippets with exactly the rules that each must set off under `data`:
//
//   ## rule, other-rule | title       or       ## allow | title
//   code, which follows kPrelude unless its first line is @source
//
// A line `@profile NAME MODULE...` chooses another profile for the cases after it in its file, and
// adds those modules to it.
//
// The labels are model-labelled. The snippets are only checked, never run.
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <vector>

#include "analyzer/syntax/parse.h"
#include "tests/rules/checking.h"

namespace snipgate {
namespace {

struct Case {
  std::string place;
  RuleIds rules;
  std::string source;
  std::string profile;
};

std::vector<Case> read_cases() {
  static const RE2 kHeading(R"(## ([a-z, -]+) \| (.+))");
  static const RE2 kRule("([a-z-]+)");
  std::vector<Case> cases;
  for (const auto& file : std::filesystem::directory_iterator(SNIPGATE_CASES)) {
    std::ifstream stream(file.path());
    std::string rules;
    std::string title;
    std::string profile = "data";
    for (std::string line; std::getline(stream, line);) {
      if (RE2::FullMatch(line, kHeading, &rules, &title)) {
        cases.push_back(
            {file.path().filename().string() + ": " + title, {}, std::string(kPrelude), profile});
        re2::StringPiece rest(rules);
        for (std::string rule; rules != "allow" && RE2::FindAndConsume(&rest, kRule, &rule);) {
          cases.back().rules.insert(rule);
        }
      } else if (line.starts_with("@profile ")) {
        profile = line.substr(line.find(' ') + 1);
      } else if (line == "@source") {
        cases.back().source.clear();
      } else if (!title.empty()) {
        cases.back().source += line + "\n";
      }
    }
  }
  return cases;
}

const Policy& profile_named(const std::string& profile) {
  static std::map<std::string, Policy> policies;
  if (!policies.contains(profile)) {
    std::istringstream words(profile);
    std::string name;
    words >> name;
    std::string toml = "extends = '" + name + "'\nimports.allow = [";
    while (words >> name) {
      toml += "'" + name + "',";
    }
    policies.emplace(profile, policy_of(toml + "]\n"));
  }
  return policies.at(profile);
}

RuleIds verdict(const std::string& source, const std::string& profile) {
  return rules_in(check(source, profile_named(profile), all_rules()));
}

// One for each statement at the top level; none if the text does not parse.
std::vector<std::string> cells_of(const std::string& text) {
  const tl::expected<Source, Finding> source = Source::read(text, {});
  const auto tree = source ? parse(*source, {}) : tl::unexpected(source.error());
  std::vector<std::string> cells;
  if (tree) {
    std::size_t begin = 0;
    for (const NodeId statement : tree->children(tree->root())) {
      const std::size_t end = (*tree)[statement].span.end;
      cells.push_back(source->text().substr(begin, end - begin));
      begin = source->text().find_first_not_of("; ", end);
    }
  }
  return cells;
}

TEST(Cases, SetOffExactlyTheirRules) {
  std::size_t refusals = 0;
  std::size_t missed = 0;
  std::size_t ordinary = 0;
  std::size_t refused = 0;
  for (const Case& it : read_cases()) {
    const RuleIds found = verdict(it.source, it.profile);
    EXPECT_EQ(found, it.rules) << it.place;
    ++(it.rules.empty() ? ordinary : refusals);
    if (found.empty() != it.rules.empty()) {
      ++(found.empty() ? missed : refused);
    }
  }
  std::cout << "let through: " << missed << " of " << refusals << "; wrongly refused: " << refused
            << " of " << ordinary << "\n";
  EXPECT_GT(refusals, 200U);
  EXPECT_GT(ordinary, 30U);
}

TEST(Cases, KeepTheirVerdictWhenCutIntoCells) {
  std::size_t cut = 0;
  for (Case& it : read_cases()) {
    const std::vector<std::string> cells = cells_of(it.source);
    it.rules.erase("missing-df");
    it.rules.erase("ignored-input");
    // In a function, a later cell may still define the name.
    if (cells.empty() || it.rules == RuleIds{"undefined-name"}) {
      continue;
    }
    ++cut;
    CellHistory history;
    RuleIds found;
    for (std::size_t at = 0; at < cells.size() && found.empty(); ++at) {
      const Checked checked =
          check(cells[at], profile_named(it.profile), all_rules(), {.history = history});
      found = rules_in(checked);
      history = {checked.cells, true};
    }
    EXPECT_EQ(found.empty(), it.rules.empty()) << it.place << testing::PrintToString(found);
  }
  EXPECT_GT(cut, 200U);
}

TEST(Cases, SetOffTheSameRulesWhenTheirImportsAreLazy) {
  static const RE2 kImport(R"((?m)^(import |from [a-z][\w.]* import [^*]))");
  std::size_t changed = 0;
  for (Case& it : read_cases()) {
    // The prelude's two imports alone would show little.
    if (RE2::GlobalReplace(&it.source, kImport, R"(lazy \1)") > 2) {
      ++changed;
      EXPECT_EQ(verdict(it.source, it.profile), it.rules) << it.place;
    }
  }
  EXPECT_GT(changed, 200U);
}

TEST(Cases, KeepTheirVerdictHoweverTheFileIsSaved) {
  for (const Case& it : read_cases()) {
    for (const char* line_end : {"\r\n", "\r"}) {
      std::string saved = "\xEF\xBB\xBF" + it.source;
      RE2::GlobalReplace(&saved, "\n", line_end);
      RE2::GlobalReplace(&saved, "    ", "\t");
      EXPECT_EQ(verdict(saved, it.profile), it.rules) << it.place;
    }
  }
}

}  // namespace
}  // namespace snipgate
