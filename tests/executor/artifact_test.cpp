// Artifacts: what the child collects, and what the host makes of a forged report.
#include <fmt/format.h>

#include "base/file_names.h"
#include "executor/frames.h"
#include "executor/outputs/media_types.h"
#include "executor/outputs/svg.h"
#include "executor/protocol/result_decoder.h"
#include "tests/executor/fixture.h"

namespace snipgate::executor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Three artifacts, of 10 bytes each and 15 in all.
Job artifact_job(std::string source) {
  Job job = plain_job(std::move(source));
  job.limits.workspace = {1U << 24U, 50};
  job.limits.output.artifacts = 3;
  job.limits.output.artifact_bytes = 10;
  job.limits.output.all_artifact_bytes = 15;
  job.limits.output.artifact_types = {"png", "jpeg", "svg", "csv", "json", "xlsx"};
  job.guard.writes_files = job.error_details = true;
  return job;
}

Job roomy_job(std::string source) {
  Job job = artifact_job(std::move(source));
  job.limits.output.artifacts = 20;
  job.limits.output.artifact_bytes = job.limits.output.all_artifact_bytes = 1U << 23U;
  return job;
}

std::vector<std::string> artifact_names(const RunResult& result) {
  std::vector<std::string> names;
  names.reserve(result.artifacts.size());
  for (const Artifact& artifact : result.artifacts) {
    names.push_back(artifact.name);
  }
  return names;
}

RunResult forged_files(const std::vector<SuppliedFile>& files, const Job& job = roomy_job("")) {
  std::string report;
  for (const SuppliedFile& file : files) {
    report += encode_frame(FrameKind::kArtifact, file.name) +
              encode_frame(FrameKind::kArtifactPiece, file.content);
  }
  return decode_result(report + encode_frame(FrameKind::kDone, ""), {}, job);
}

TEST(ArtifactNames, OnlyPlainOnesPass) {
  for (const char* name : {"a.csv", "out/Umsätze 2024 (Q1).csv", "売上.png", "a..b-c.json"}) {
    EXPECT_TRUE(is_plain_path(name)) << name;
  }
  for (const char* name : {"",
                           "/a.csv",
                           "../a.csv",
                           "a/../b.csv",
                           "a//b.csv",
                           "a/",
                           "./a.csv",
                           ".a.csv",
                           "-a.csv",
                           "a/-b.csv",
                           " a.csv",
                           "a /b.csv",
                           "a./b.csv",
                           "a\\b.csv",
                           "a\nb.csv",
                           "a\x1b.csv",
                           "a\u009b.csv",
                           "a\u2028.csv",
                           "a\u200e.csv",
                           "a\xff.csv",
                           "a\xed\xa0\x80.csv"}) {
    EXPECT_FALSE(is_plain_path(name)) << name;
  }
  EXPECT_FALSE(is_plain_path(std::string("a\0b.csv", 7)));
  EXPECT_FALSE(is_plain_path(std::string(252, 'a') + ".csv"));
  EXPECT_FALSE(is_plain_name("a/b.csv"));
}

TEST(ArtifactDecoding, LeavesOutClashesAndNamesThem) {
  const RunResult result = forged_files({{"é.csv", "1"},
                                         {"é.csv", "2"},
                                         {"E\u0301.CSV", "3"},
                                         {"é.csv/token.csv", "4"},
                                         {"d.csv/e/f.csv", "5"},
                                         {"d.csv", "6"},
                                         {"../token.csv", "7"},
                                         {"page.html", "8"},
                                         {"`a\n\x1b[2Jb.csv", "9"}});
  ASSERT_TRUE(ended(result, RunStatus::kOk));
  EXPECT_THAT(artifact_names(result), ElementsAre("é.csv", "d.csv/e/f.csv"));
  EXPECT_THAT(result.notices,
              testing::UnorderedElementsAre(
                  HasSubstr("`é.csv/token.csv`, `d.csv` were left out: a name must differ"),
                  HasSubstr("`?token.csv`, `?a?b.csv` were left out: a name must be short"),
                  HasSubstr("`page.html` was left out: the policy's `artifacts.types`")));
}

TEST(ArtifactDecoding, TakesNoNameWhereNoFileMayComeBack) {
  const std::string named = encode_frame(FrameKind::kLeftOut, encode_fields({"type", "chosen"}));
  const std::string sent = encode_frame(FrameKind::kArtifact, "chosen.csv");
  for (const std::string& ending :
       {encode_frame(FrameKind::kDone, ""),
        encode_frame(FrameKind::kError, encode_fields({"KeyError", "1"}))}) {
    EXPECT_THAT(decode_result(named + ending, {}, roomy_job("")).notices,
                ElementsAre(HasSubstr("`chosen`")));
    for (const std::string& forged : {named, sent}) {
      const RunResult result = decode_result(forged + ending, {}, plain_job(""));
      EXPECT_THAT(result.notices, testing::IsEmpty());
      EXPECT_THAT(result.artifacts, testing::IsEmpty());
    }
  }
}

TEST(ArtifactDecoding, GivesNoTypeToContentThatIsNotOfIt) {
  using namespace std::string_literals;
  for (const SuppliedFile& file :
       std::vector<SuppliedFile>{{"a.png", "<html>"},
                                 {"a.png", "\x89PNG\r\n\x1a\n\0\0\0\rIHDR cut"s},
                                 {"a.jpg", "\xff\xd8\xff cut"},
                                 {"a.xlsx", "PK\3\4PK\5\6" + std::string(18, '\0')},
                                 {"a.csv", "caf\xe9"},
                                 {"a.csv", "a\0b"s},
                                 {"a.png", ""},
                                 {"a.json", "[NaN]"},
                                 {"a.json", "{}\0more"s},
                                 {"a.svg", "<html/>"}}) {
    const RunResult result = forged_files({file});
    EXPECT_EQ(result.artifacts.at(0).content, file.content);
    EXPECT_EQ(result.artifacts.at(0).media_type, "application/octet-stream") << file.content;
    EXPECT_THAT(result.notices, ElementsAre(HasSubstr("`" + file.name + "` came back as")));
  }
}

TEST(ArtifactDecoding, ChecksTheCapsAndTheOrderOfFrames) {
  const Job job = artifact_job("");
  const std::string ten(10, '1');
  EXPECT_EQ(forged_files({{"a.csv", ten}, {"b.csv", "1234"}, {"c.csv", "1"}}, job).artifacts.size(),
            3);
  EXPECT_TRUE(ended(forged_files(std::vector<SuppliedFile>(4, {"a.csv", "1"}), job),
                    RunStatus::kOutputRejected, "artifact-count"));
  EXPECT_TRUE(ended(forged_files({{"a.csv", ten + "1"}}, job), RunStatus::kOutputRejected,
                    "artifact-bytes"));
  EXPECT_TRUE(ended(forged_files({{"a.csv", ten}, {"b.csv", "123456"}}, job),
                    RunStatus::kOutputRejected, "all-artifact-bytes"));
  EXPECT_TRUE(ended(forged_files({{"a.csv", "1"}}, plain_job("")), RunStatus::kOutputRejected,
                    "artifact-count"));
  for (const FrameKind kind : {FrameKind::kArtifactPiece, FrameKind::kLeftOut}) {
    EXPECT_TRUE(
        ended(decode_result(encode_frame(kind, "x") + encode_frame(FrameKind::kDone, ""), {}, job),
              RunStatus::kOutputRejected, "malformed-output"));
  }
}

TEST(ArtifactDecoding, NoticesFormulasInCsvAndLeavesThem) {
  for (const char* text : {"=1+1", "a,\" =A1\"", "a;@b", "x\n-1+A1", "+b", "\xef\xbb\xbf=1"}) {
    const RunResult result = forged_files({{"a.csv", text}});
    EXPECT_EQ(result.artifacts.at(0).content, text);
    EXPECT_THAT(result.notices, ElementsAre(HasSubstr("formula"))) << text;
  }
  EXPECT_FALSE(holds_formula("a=b,c@d\n-1,+2.5e-07\r\n\"-3\";-inf,-,-5%"));
}

std::string drawing(std::string_view body) {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' xmlns:x='http://www.w3.org/1999/xlink'>{}</svg>",
      body);
}

TEST(Svg, OnlyWhatMerelyDrawsPasses) {
  EXPECT_TRUE(is_inert_svg(drawing(
      "<style>*{fill: url( '#a')}</style><use x:href='#a' clip-path='url(#b)'/>"
      "<image href='data:image/png;base64,AAAA'/><text>url(x) onload \\ &lt;script</text>")));
  for (const char* body :
       {"<script/>", "<s:script xmlns:s='http://www.w3.org/2000/svg'/>", "<foreignObject/>",
        "<g xmlns='http://www.w3.org/1999/xhtml'/>", "<set attributeName='href'/>", "<a/>",
        "<g onload='1'/>", "<g ONLOAD='1'/>", "<use x:href='other.svg#a'/>",
        "<image href='&#106;avascript:1'/>", "<image href='data:image/svg+xml;base64,AAAA'/>",
        "<g xml:base='other/'/>", "<g fill='URL( other)'/>", "<g style='fill: u\\72l(other)'/>",
        "<g fill='url(\" other\")'/>", "<style>@im<!-- -->port 'other';</style>",
        "<style>@im<g/>port 'other';</style>", "<g>"}) {
    EXPECT_FALSE(is_inert_svg(drawing(body))) << body;
  }
  for (const char* head :
       {"<?xml-stylesheet href='other'?>", "<!DOCTYPE svg [<!ENTITY a 'b'>]>",
        "<!DOCTYPE svg SYSTEM 'other'>", "<?xml version='1.0' encoding='ISO-8859-1'?>"}) {
    EXPECT_FALSE(is_inert_svg(head + drawing(""))) << head;
  }
}

using Collecting = SandboxTest;

TEST_P(Collecting, ReturnsNewFilesInOrderAndWhole) {
  Job job = roomy_job(R"(
import os
os.makedirs("sub/folder")
unflushed = open("sub/folder/z.json", "w")
unflushed.write("[1, 2]")
holder = [open("b.csv", "wb")]
holder[0].write(b"n\n" * 400_000)
for name, text in {"Ä b.CSV": "1", "a.txt": "1", "empty.png": "", "-x.csv": "1"}.items():
    with open(name, "w") as file:
        file.write(text)
os.rename("moved.csv", "elsewhere.csv")
os.remove("replaced.csv")
with open("replaced.csv", "w") as file:
    file.write("new")
)");
  static const std::vector<SuppliedFile> kFiles = {
      {"kept.csv", "old"}, {"moved.csv", "old"}, {"replaced.csv", "old"}};
  job.files = kFiles;
  for (const bool namespaces : {true, false}) {
    // The guard is on, and the snippet itself may not read.
    const RunResult result = run(job, {.namespaces = namespaces});
    ASSERT_TRUE(ended(result, RunStatus::kOk)) << error_of(result).detail;
    ASSERT_THAT(artifact_names(result),
                ElementsAre("b.csv", "empty.png", "replaced.csv", "sub/folder/z.json", "Ä b.CSV"));
    EXPECT_EQ(result.artifacts[0].content.size(), 800'000);
    EXPECT_EQ(result.artifacts[3].content, "[1, 2]");
    EXPECT_EQ(result.artifacts[3].media_type, "application/json");
    EXPECT_THAT(result.notices, testing::SizeIs(3));
  }
}

TEST_P(Collecting, NamesTheCapThatWasPassed) {
  for (const auto& [sizes, type, cap] : {std::tuple{"1, 1, 1, 1", "artifact-count", "3 artifacts"},
                                         {"11", "artifact-bytes", "10 bytes"},
                                         {"10, 6", "all-artifact-bytes", "15 bytes"}}) {
    const RunResult result = run(artifact_job(fmt::format(
        "for n, size in enumerate([{}]): open(f'{{n}}.csv', 'w').write('1' * size)", sizes)));
    EXPECT_TRUE(ended(result, RunStatus::kOutputRejected, type));
    EXPECT_THAT(error_of(result).message, HasSubstr(cap));
  }
}

TEST_P(Collecting, KeepsTheSnippetsErrorAndNamesWhatHasNoRoom) {
  const RunResult result = run(artifact_job(R"(
import os
for name, size in {"a.csv": 10, "b.csv": 11, "d.csv": 1}.items():
    open(name, "w").write("1" * size)
os.close(os.open("c.csv", os.O_WRONLY | os.O_CREAT, 0o200))
raise KeyError
)"));
  ASSERT_TRUE(ended(result, RunStatus::kError, "KeyError"));
  EXPECT_THAT(artifact_names(result), ElementsAre("a.csv", "d.csv"));
  EXPECT_THAT(result.notices,
              testing::UnorderedElementsAre(HasSubstr("`b.csv` was left out: the policy's caps"),
                                            HasSubstr("`c.csv` was left out: the file could not")));
}

TEST_P(Collecting, TakesWhatTheLibrariesWrite) {
  Job job = roomy_job(R"(
import matplotlib.pyplot as plt, openpyxl
figure, (left, right) = plt.subplots(1, 2, figsize=(3, 2))
left.bar(["<a>", "b"], [1, 2], hatch="/", label=r"$\alpha$")
left.legend()
right.imshow([[1, 2]])
for extension in ("png", "jpg", "svg"):
    figure.savefig("chart." + extension)
plt.rcParams["svg.fonttype"] = "none"
figure.savefig("text.svg")
plt.close()
openpyxl.Workbook().save("table.xlsx")
)");
  job.modules = {"matplotlib.pyplot", "openpyxl"};
  job.figures = true;
  const RunResult result = run(job, {.guard = false});
  ASSERT_TRUE(ended(result, RunStatus::kOk)) << error_of(result).detail;
  EXPECT_THAT(artifact_names(result),
              ElementsAre("chart.jpg", "chart.png", "chart.svg", "table.xlsx", "text.svg"));
  EXPECT_THAT(result.notices, testing::IsEmpty());
}

ON_EVERY_RUNTIME(Collecting);

}  // namespace
}  // namespace snipgate::executor
