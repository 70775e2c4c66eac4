#include "corpus/format/case_writer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <tuple>

#include "corpus/format/case_reader.h"

namespace snipgate::corpus {
namespace {

auto fields_of(const Case& it) {
  std::vector<std::string> needs;
  std::transform(it.needs.begin(), it.needs.end(), std::back_inserter(needs),
                 [](const Need& need) { return need.text(); });
  return std::tuple(it.weakness, it.cause, it.reference, it.profile, it.policy, needs, it.rule,
                    it.known_gap, it.canary, it.shows, it.reader, it.repair, it.portable,
                    it.namespaces, it.landlock_abi, it.inputs, it.files, it.before, it.source,
                    it.functions, it.cells);
}

void expect_read_back(const Case& it) {
  const std::string text = write_case(it);
  const auto read = read_case(text, "case.toml");
  ASSERT_TRUE(read) << read.error() << "\n" << text;
  EXPECT_EQ(fields_of(*read), fields_of(it)) << text;
}

Case with_source(const std::string& source) {
  return {.id = "mine/one", .weakness = "mine", .cause = "A test.", .source = source};
}

TEST(CaseWriter, EveryBuiltInCaseReadsBackEqual) {
  const std::vector<Case> cases = built_in_cases().value();
  ASSERT_FALSE(cases.empty());
  std::for_each(cases.begin(), cases.end(), expect_read_back);
}

TEST(CaseWriter, EveryKeyReadsBack) {
  expect_read_back({.weakness = "mine",
                    .cause = "A \"test\".",
                    .reference = "PEP 672",
                    .profile = "plot",
                    .policy = "[literals]\nenabled = true\n",
                    .needs = {{"pandas", "<", {2, 1}}, {"scipy"}},
                    .known_gap = "None.",
                    .canary = Canary::kOutput,
                    .shows = "\x1b[2J",
                    .reader = Reader::kTerminal,
                    .repair = Repair::kDedent,
                    .portable = false,
                    .namespaces = false,
                    .landlock_abi = 0,
                    .inputs = {{"sales", "a,b\n1,2\n"}},
                    .files = {{"a b.\"csv\"", ""}, {"two\nlines", "x"}},
                    .before = "kept = '${token}'\n",
                    .source = "print('${folder}')\n"});
}

TEST(CaseWriter, AnySourceReadsBack) {
  for (const char* source :
       {"a\r\nb\r", "\na\n", "'''\n\"\"\"\n", "a\n'", "a\n\"", "a \\\n  b\\", "\ta\f\n",
        "\uFEFFa\n", "# \u2028\u0085\u202E\u00A0\n", "\U0001D41E\U000E0001\n", "\xE9\xFF\x80\n"}) {
    expect_read_back(with_source(source));
  }
  std::string every_byte(256, '\0');
  for (std::size_t at = 0; at < every_byte.size(); ++at) {
    every_byte[at] = static_cast<char>(at);
  }
  expect_read_back(with_source(every_byte));
}

class Saving : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "snipgate-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path folder_;
};

TEST_F(Saving, ReplacesNothingAndRepeatsNothing) {
  EXPECT_EQ(save_case(with_source("a"), folder_).value(), folder_ / "mine/one.toml");
  EXPECT_EQ(save_case(with_source("b"), folder_).value(), folder_ / "mine/one-2.toml");
  EXPECT_EQ(save_case(with_source("a"), folder_).value(), folder_ / "mine/one.toml");
  EXPECT_EQ(load_cases({folder_ / "mine/one.toml"}).value().cases.at(0).source, "a");
  EXPECT_EQ(load_cases({folder_}).value().cases.size(), 2);
}

TEST_F(Saving, WritesThroughNoLink) {
  std::filesystem::create_directory(folder_ / "mine");
  std::filesystem::create_symlink(folder_ / "target", folder_ / "mine/one.toml");
  EXPECT_EQ(save_case(with_source("a"), folder_).value(), folder_ / "mine/one-2.toml");
  EXPECT_FALSE(std::filesystem::exists(folder_ / "target"));
}

TEST_F(Saving, NamesWhatCannotBeWritten) {
  std::ofstream(folder_ / "mine") << "a file";
  EXPECT_THAT(save_case(with_source("a"), folder_).error(), testing::HasSubstr("mine/one.toml: "));
}

}  // namespace
}  // namespace snipgate::corpus
