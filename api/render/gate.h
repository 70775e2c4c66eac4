// What the formats for CI systems write: the results of a gate, which is a command that passes or
// fails a build, such as `check`, `policy lint` or `policy diff`. See docs/reference/ci.md.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "snipgate/validator.h"

namespace snipgate {

// One thing that was judged: a snippet, a policy, a change. Every text in it may be hostile.
struct GateItem {
  // The file that the findings point into, as the user named it. Empty if there is none.
  std::string path;
  // Which part of the file it is, such as "line 12" or "imports.allow". Empty for all of it.
  std::string part;
  bool passed = true;
  // A line of 0 means the file as a whole.
  std::vector<Finding> findings;
  // Python that shows what the findings mean, if any.
  std::string example;
  // Why it could not be judged. It has then not passed.
  std::string error;
};

struct GateHeading {
  // Such as "snipgate check".
  std::string command;
  // The policy in use, in words.
  std::string policy;
};

using TextSink = std::function<void(std::string_view)>;

// Keeps a bounded amount in memory, however many items there are.
class GateWriter {
 public:
  GateWriter(GateHeading heading, TextSink sink)
      : heading_(std::move(heading)), sink_(std::move(sink)) {}
  GateWriter(const GateWriter&) = delete;
  GateWriter& operator=(const GateWriter&) = delete;
  virtual ~GateWriter() = default;

  virtual void add(const GateItem& item) = 0;
  // Last. `passed` is the gate's own verdict, which need not follow from the items.
  virtual void finish(bool passed, const std::vector<std::string>& summary) = 0;

 protected:
  const GateHeading& heading() const { return heading_; }
  void write(std::string_view text) const { sink_(text); }

 private:
  GateHeading heading_;
  TextSink sink_;
};

// The names of the formats for CI systems, which formats.cpp lists.
const std::vector<std::string>& gate_formats();

// Null for any other format.
std::unique_ptr<GateWriter> gate_writer(std::string_view format, GateHeading heading,
                                        TextSink sink);

// The item's findings, and one for its error. An item that has not passed gets at least one.
std::vector<Finding> findings_to_show(const GateItem& item);

// What gets the room first where a CI system shows only so many findings.
enum class Importance : std::uint8_t {
  // About the change as a whole, such as a looser policy or a lower approval rate.
  kGate,
  kSafety,
  kOther
};
Importance importance_of(const Finding& finding);

// The Markdown page of a rule or of another finding. Empty if there is none.
std::string_view page_about(const std::string& id);

// The message, and then the hint.
std::string message_and_hint(const Finding& finding);

// A CI runner obeys `##[` and `##vso[` anywhere in a line of its log, and `::` at the start of one.
// In each, the last character is replaced by `bracket` or `colon`.
std::string without_log_commands(std::string_view text, std::string_view bracket = "\\x5b",
                                 std::string_view colon = "\\x3a");

}  // namespace snipgate
