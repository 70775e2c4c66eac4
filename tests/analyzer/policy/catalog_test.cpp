// Which tables are in play, and that compiling a table loses nothing.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>

#include "analyzer/policy/policy_loader.h"
#include "analyzer/policy/table_choice.h"
#include "analyzer/policy/table_compiler.h"

namespace snipgate {
namespace {

using NameList = std::vector<std::string>;

NameList chosen(const NameList& paths, const NameList& capabilities = {},
                const std::vector<TableHeading>& own = {}) {
  const std::vector<TableHeading> tables = {
      {.name = "always", .brings = {"base"}},
      {.name = "base", .optional = true},
      {.name = "draw",
       .optional = true,
       .modules = {"draw.pen"},
       .brings = {"style"},
       .comes_with = {"plot"}},
      {.name = "style", .optional = true, .modules = {"style"}, .brings = {"draw", "ink"}},
      {.name = "ink", .optional = true, .modules = {"ink"}}};
  const std::vector<bool> active = active_tables(tables, own, paths, capabilities);
  NameList names;
  for (std::size_t at = 0; at < tables.size(); ++at) {
    if (active[at]) {
      names.push_back(tables[at].name);
    }
  }
  return names;
}

std::shared_ptr<const Catalog> with_own(std::string_view library, std::string_view members = "") {
  const std::string library_file = std::string("format = 1\n").append(library);
  const std::string members_file = std::string("format = 1\n").append(members);
  const std::vector<DataFile> files = {{"mine/libraries/kit.toml", library_file},
                                       {"mine/members/kit.toml", members_file}};
  auto catalog = Catalog::load(files);
  if (!catalog) {
    throw std::runtime_error(catalog.error());
  }
  return *std::move(catalog);
}

std::string error_in(std::string_view path, std::string_view text) {
  const std::vector<DataFile> files = {{path, text}};
  const auto catalog = Catalog::load(files);
  return catalog ? "loaded" : catalog.error();
}

TEST(ActiveTables, FollowPathsCapabilitiesAndEachOther) {
  const NameList all = {"always", "base", "draw", "style", "ink"};
  EXPECT_EQ(chosen({}), (NameList{"always", "base"}));
  EXPECT_EQ(chosen({"drawn", "draw.pencil", "in"}, {"network"}), (NameList{"always", "base"}));
  EXPECT_EQ(chosen({"ink"}), (NameList{"always", "base", "ink"}));
  for (const char* path : {"draw", "draw.pen", "draw.pen.line"}) {
    EXPECT_EQ(chosen({path}), all) << path;
  }
  EXPECT_EQ(chosen({}, {"plot"}), all);
  EXPECT_EQ(chosen({}, {}, {{.name = "mine", .brings = {"style"}}}), all);
}

TEST(OwnTables, KeepEveryFieldOfAnEntry) {
  const auto owner = with_own(R"(
optional = true
[[entry]]
members = ["kit.save"]
attributes = ["kit_save"]
keywords = ["kit_word"]
needs = ["process", "plot"]
hint = "Do not."
arguments = [{position = 2, kind = "url"}, {name = "mode", kind = "choice", pattern = "a+", except = "aa"}]
settings = {deny = "b+"}
not_on = ["numpy", ""]
changes = true)");
  const Catalog& catalog = *owner;
  ASSERT_EQ(catalog.member_entries("kit.save").size(), 1U);
  EXPECT_EQ(catalog.attribute_entries("kit_save"), catalog.member_entries("kit.save"));
  EXPECT_EQ(catalog.keyword_entries("kit_word"), catalog.member_entries("kit.save"));
  EXPECT_TRUE(catalog.attribute_entries("kit_word").empty());
  const Entry& entry = *catalog.member_entries("kit.save")[0];
  EXPECT_EQ(entry.needs, (std::vector{Capability::kProcess, Capability::kPlot}));
  EXPECT_EQ(entry.hint.text(), "Do not.");
  ASSERT_EQ(entry.arguments.size(), 2U);
  EXPECT_EQ(entry.arguments[0].position, 2U);
  EXPECT_EQ(entry.arguments[1].position, std::nullopt);
  EXPECT_TRUE(entry.arguments[1].accepts("aaa"));
  EXPECT_FALSE(entry.arguments[1].accepts("aa"));
  EXPECT_EQ(entry.settings.deny.text(), "b+");
  EXPECT_EQ(entry.not_on, (NameList{"numpy", ""}));
  EXPECT_TRUE(entry.changes);
  EXPECT_FALSE(entry.joins);
}

TEST(OwnTables, AddToTheBuiltInOnesAndTakeNothingAway) {
  const auto plain = with_own("");
  const auto more = with_own("[[entry]]\nattributes = ['to_pickle']\nneeds = ['plot']",
                             "methods = 'kit_run'\n[modules.numpy]\nvalues = 'linalg kit_value'");
  EXPECT_EQ(more->attribute_entries("to_pickle").size(),
            plain->attribute_entries("to_pickle").size() + 1);
  EXPECT_EQ(more->module("numpy")->members.size(), plain->module("numpy")->members.size() + 1);
  EXPECT_EQ(more->module("numpy")->members.at("linalg").kind, MemberKind::kModule);
  EXPECT_TRUE(more->is_method("kit_run") && more->is_method("cumsum"));
  EXPECT_FALSE(plain->is_method("kit_run"));
  EXPECT_NE(more->digest(), plain->digest());
  EXPECT_EQ(with_own("")->digest(), plain->digest());
}

TEST(OwnTables, HaveErrorsNamedByFileAndLine) {
  using testing::StartsWith;
  const std::string_view path = "mine/libraries/kit.toml";
  EXPECT_THAT(error_in(path, "format = 1\nbrings = ['nunpy']"),
              StartsWith("mine/libraries/kit.toml:2: `brings` cannot hold \"nunpy\""));
  EXPECT_THAT(error_in(path, "format = 1\ncomes_with = ['plots']"),
              StartsWith("mine/libraries/kit.toml:2: `comes_with` cannot be"));
  EXPECT_THAT(error_in(path, "format = 1\n[[entry]]\nsettings = {allow = '('}"),
              StartsWith("mine/libraries/kit.toml:3: `entry.settings.allow` must be an RE2"));
  EXPECT_THAT(error_in(path, "format = 1\n[[entry]]\nsettings = {alow = 'a'}"),
              StartsWith("mine/libraries/kit.toml:3: `entry.settings.alow` is not a known key"));
  EXPECT_THAT(error_in("mine/kit.toml", "format = 1"),
              StartsWith("mine/kit.toml: a table belongs"));
  EXPECT_EQ(error_in(path, "format = 1\nbrings = ['numpy']\n[audit]\nanything = 1"), "loaded");
}

TEST(BuiltInTables, AreThoseOfThePoliciesFolder) {
  std::vector<DataFile> files;
  std::copy_if(policy_files().begin(), policy_files().end(), std::back_inserter(files),
               [](const DataFile& file) { return !file.first.starts_with("profiles/"); });
  EXPECT_TRUE(compile_tables(files, {}).value() == built_in_tables());
}

TEST(BuiltInTables, AreUnpackedOnceForAllThreads) {
  const auto owner = with_own("");
  const Catalog& catalog = *owner;
  const auto look = [&catalog] {
    return std::pair(catalog.module("numpy"), &catalog.attribute_entries("to_pickle"));
  };
  auto other = std::async(std::launch::async, look);
  const auto mine = look();
  EXPECT_EQ(other.get(), mine);
  EXPECT_NE(mine.first, nullptr);
}

}  // namespace
}  // namespace snipgate
