// The format `github`: workflow commands of GitHub Actions, which become annotations.
// GitHub shows only the first few, so they are held back and sorted.
#include <fmt/format.h>

#include <map>
#include <tuple>

#include "analyzer/source/text.h"
#include "api/render/formats.h"
#include "api/render/repository_path.h"

namespace snipgate {
namespace {

// Of each level, in one step. scripts/gate knows this number too.
constexpr std::size_t kShownAnnotations = 10;
constexpr std::size_t kHeldAnnotations = 1000;

// The runner decodes these again. In a property, `:` and `,` would end it.
std::string command_text(std::string_view text, std::string_view special = "%") {
  std::string encoded;
  for (const char c : without_log_commands(printable(text))) {
    encoded +=
        special.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

std::string command_property(std::string_view text) { return command_text(text, "%:,"); }

std::string properties_of(const GateItem& item, const std::string& file, const Finding& finding) {
  std::string text =
      "title=" + command_property(finding.rule + (item.part.empty() ? "" : " (" + item.part + ")"));
  if (item.path.empty()) {
    return text;
  }
  text += ",file=" + command_property(file);
  if (finding.line > 0) {
    text +=
        fmt::format(",line={},endLine={}", finding.line, std::max(finding.line, finding.end_line));
  }
  // Columns are taken only within one line.
  if (finding.line > 0 && finding.end_line == finding.line &&
      finding.end_column >= finding.column) {
    text += fmt::format(",col={},endColumn={}", finding.column, finding.end_column);
  }
  return text;
}

// The annotations of one level, the most important first.
class AnnotationQueue {
 public:
  // Gives back the least important one if there are too many to hold.
  std::string add(const std::string& path, const Finding& finding, std::string annotation) {
    if (path != path_) {
      path_ = path;
      in_file_.clear();
      total_in_file_ = 0;
    }
    // Every rule and every file gets a turn before any gets a second.
    const Importance importance = importance_of(finding);
    const bool is_gate = importance == Importance::kGate;
    const std::size_t repeats = (is_gate ? in_all_ : in_file_)[finding.rule]++;
    held_.emplace(Rank{importance, repeats, is_gate ? 0 : total_in_file_++}, std::move(annotation));
    ++count_;
    return held_.size() > kHeldAnnotations ? held_.extract(std::prev(held_.end())).mapped() : "";
  }

  std::string commands() const {
    std::string text;
    for (const auto& [rank, annotation] : held_) {
      text += annotation;
    }
    return text;
  }

  std::size_t not_shown() const { return count_ - std::min(count_, kShownAnnotations); }

 private:
  using Rank = std::tuple<Importance, std::size_t, std::size_t>;

  std::multimap<Rank, std::string> held_;
  std::size_t count_ = 0;
  std::string path_;
  // How often each rule was seen.
  std::map<std::string, std::size_t> in_file_;
  std::map<std::string, std::size_t> in_all_;
  std::size_t total_in_file_ = 0;
};

class GithubWriter : public GateWriter {
 public:
  using GateWriter::GateWriter;

  void add(const GateItem& item) override {
    const std::vector<Finding> findings = findings_to_show(item);
    if (!findings.empty() && item.path != path_) {
      path_ = item.path;
      file_ = repository_path(path_);
    }
    std::string example;
    for (std::string_view rest = item.example; !rest.empty();) {
      example += "%0A    " + command_text(take_field(rest, "\n"));
    }
    for (const Finding& finding : findings) {
      // The log shows only the message, so that says where it is.
      const std::string place =
          item.path.empty()
              ? ""
              : item.path + (finding.line > 0 ? fmt::format(":{}: ", finding.line) : ": ");
      const std::string evicted =
          (finding.is_warning() ? warnings_ : errors_)
              .add(item.path, finding,
                   fmt::format("::{} {}::{}{}\n", severity_name(finding.severity),
                               properties_of(item, file_, finding),
                               command_text(place + message_and_hint(finding)), example));
      // As a plain line of the log, it takes no place from the others.
      if (!evicted.empty()) {
        write(heading().command + ": " + evicted.substr(2));
      }
    }
  }

  void finish(bool passed, const std::vector<std::string>& summary) override {
    write(errors_.commands() + warnings_.commands());
    if (errors_.not_shown() + warnings_.not_shown() > 0) {
      write(fmt::format("::notice title=snipgate::{} and {} are only in the log.\n",
                        counted(errors_.not_shown(), "more error"),
                        counted(warnings_.not_shown(), "more warning")));
    }
    const auto say = [this](const std::string& text) {
      write(without_log_commands(printable(heading().command + ": " + text)) + "\n");
    };
    if (!heading().policy.empty()) {
      say("policy " + heading().policy);
    }
    for (const std::string& line : summary) {
      say(line);
    }
    say(passed ? "passed" : "failed");
  }

 private:
  AnnotationQueue errors_;
  AnnotationQueue warnings_;
  // The last item's path, as the user named it and as GitHub knows it.
  std::string path_;
  std::string file_;
};

}  // namespace

std::unique_ptr<GateWriter> github_writer(GateHeading heading, TextSink sink) {
  return std::make_unique<GithubWriter>(std::move(heading), std::move(sink));
}

}  // namespace snipgate
