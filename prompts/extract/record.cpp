#include "prompts/extract/record.h"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "prompts/extract/trace.h"

namespace snipgate::prompts {
namespace {

// The lists that lead from an OTLP export to its spans and log records.
constexpr auto kOtlpGroups = std::to_array<std::string_view>(
    {"resourceSpans", "resource_spans", "resourceLogs", "resource_logs", "resourceMetrics",
     "batches", "scopeSpans", "scope_spans", "scopeLogs", "scope_logs",
     "instrumentationLibrarySpans"});
constexpr auto kOtlpItems = std::to_array<std::string_view>({"spans", "logRecords", "log_records"});
constexpr auto kStepLists = std::to_array<std::string_view>({"child_runs", "runs", "spans"});

std::vector<RecordValue> values_at_step(const RecordValue& value, const std::string& step) {
  if (step == "*") {
    std::vector<RecordValue> found = value.children();
    for (RecordValue& member : value.written_children()) {
      if (value.kind() == NodeKind::kMap && member.key().find('.') != std::string_view::npos) {
        found.push_back(std::move(member));
      }
    }
    return found;
  }
  std::vector<RecordValue> found = value.all_at(step);
  std::ptrdiff_t index = 0;
  const auto [end, code] = std::from_chars(step.data(), step.data() + step.size(), index);
  if (found.empty() && value.kind() == NodeKind::kList && code == std::errc() &&
      end == step.data() + step.size()) {
    const std::vector<RecordValue> items = value.children();
    index += index < 0 ? std::ssize(items) : 0;
    if (index >= 0 && index < std::ssize(items)) {
      found.push_back(items[index]);
    }
  }
  return found;
}

std::vector<RecordValue> values_at(const RecordValue& record, const FieldPath& field) {
  std::vector<RecordValue> values = {record};
  for (const std::string& step : field) {
    for (const RecordValue& value : std::exchange(values, {})) {
      const std::vector<RecordValue> next = values_at_step(value, step);
      values.insert(values.end(), next.begin(), next.end());
    }
  }
  return values;
}

// What `*` matches are turns only in a list of turns. Elsewhere, each is a reply of its own.
bool names_turns(const FieldPath& field) {
  return std::ranges::none_of(field, is_choices_key) &&
         std::ranges::any_of(field, [](const std::string& step) {
           return is_turns_key(step) || step == "steps" || step == "cells" || step == "tool_calls";
         });
}

bool is_list_of_steps(const RecordValue& list) {
  if (list.kind() != NodeKind::kList) {
    return false;
  }
  return std::ranges::any_of(list.children(), [](const RecordValue& item) {
    return trace_step_of(item, false).has_value();
  });
}

// An export as one array, and not the turns or parts of one reply.
bool is_list_of_records(const RecordValue& list) {
  return list.kind() == NodeKind::kList &&
         std::ranges::none_of(list.children(), [](const RecordValue& item) {
           return author_of(item) != Author::kNone || item.at("type");
         });
}

class RecordSplitter {
 public:
  RecordSplitter(const RecordValue& root, const RecordOptions& options)
      : root_(root), options_(options) {}

  Record split(bool is_indented) && {
    if (!has_field(root_) &&
        (is_list_of_steps(root_) || (is_indented && is_list_of_records(root_)))) {
      read_items(root_, false);
    } else {
      read(root_, false);
    }
    return std::move(record_);
  }

 private:
  bool has_field(const RecordValue& value) const {
    return !options_.field.empty() && !values_at(value, options_.field).empty();
  }

  void read_items(const RecordValue& list, bool is_in_otlp) {
    for (const RecordValue& item : list.children()) {
      read(item, is_in_otlp);
    }
  }

  void read(const RecordValue& value, bool is_in_otlp) {
    const std::optional<TraceStep> step = trace_step_of(value, is_in_otlp);
    const bool is_named = has_field(value);
    const bool has_steps = (step || !is_named) && read_steps_in(value, false);
    if (!step && has_steps && (!options_.field.empty() || !has_reply_key(value))) {
      return;
    }
    RecordedOutput output = output_of(value, step);
    output.offset = &value == &root_ ? 0 : value.offset();
    if (step && !output.error && is_left_out(*step, output)) {
      ++record_.left_out[step->role == StepRole::kModelCall ? "failed model call" : step->noun];
    } else {
      add(std::move(output), step.has_value(), is_named);
    }
  }

  // Gives whether the value is made to hold spans or runs.
  bool read_steps_in(const RecordValue& value, bool is_otlp_group) {
    if (value.kind() != NodeKind::kMap) {
      return false;
    }
    bool has_steps = false;
    for (const RecordValue& list : value.written_children()) {
      if (list.kind() != NodeKind::kList) {
        continue;
      }
      if (is_among(list.key(), kOtlpGroups)) {
        for (const RecordValue& group : list.children()) {
          read_steps_in(group, true);
        }
      } else if (is_otlp_group ? is_among(list.key(), kOtlpItems)
                               : is_among(list.key(), kStepLists) && is_list_of_steps(list)) {
        read_items(list, is_otlp_group);
      } else {
        continue;
      }
      has_steps = true;
    }
    return has_steps;
  }

  RecordedOutput output_of(const RecordValue& value, const std::optional<TraceStep>& step) const {
    ConversationReader reader(options_.skipped_tools);
    if (!options_.field.empty()) {
      std::vector<RecordValue> replies = values_at(value, options_.field);
      if (step) {
        reader.expect_json_texts();
        replies = replies.empty()
                      ? values_at(value.at("attributes").value_or(value), options_.field)
                      : replies;
      }
      reader.read_replies(replies, replies.size() > 1 && !names_turns(options_.field));
    } else if (!step) {
      reader.read_record(value);
    } else if (step->role != StepRole::kOther) {
      read_trace_step(value, reader);
    }
    return std::move(reader).finish();
  }

  bool is_left_out(const TraceStep& step, const RecordedOutput& output) const {
    if (step.role == StepRole::kModelCall) {
      return step.has_failed && !output.has_content;
    }
    // What `--field` names in a span of no known kind is a reply, with or without code.
    const bool is_named = !options_.field.empty() && !step.is_of_known_kind;
    return !(is_named ? output.has_content : output.has_code_or_call);
  }

  void add(RecordedOutput output, bool is_step, bool is_named) {
    for (const std::string& tool : output.skipped_calls) {
      ++record_.skipped_calls[tool];
    }
    const std::string_view missing = what_is_missing(output, is_step, is_named);
    if (!output.error && !missing.empty()) {
      output.error = {output.offset, std::string(missing)};
    }
    if (!output.error && output.has_code_or_call && output.cells.empty() &&
        output.unchecked_calls.empty() && !output.skipped_calls.empty()) {
      ++record_.left_out["skipped output"];
    } else {
      record_.outputs.push_back(std::move(output));
    }
  }

  std::string_view what_is_missing(const RecordedOutput& output, bool is_step,
                                   bool is_named) const {
    if (!options_.field.empty()) {
      return is_named || output.has_content ? "" : "the line has nothing at the path of --field";
    }
    if (is_step) {
      return output.has_content ? ""
                                : "the reply of this model call was not recorded; turn on the "
                                  "capture of content, or name its path with --field";
    }
    return output.has_reply ? "" : "no reply was found; name its path with --field";
  }

  const RecordValue root_;
  const RecordOptions& options_;
  Record record_;
};

Record broken_record(ReadError error) { return {{{.error = std::move(error)}}}; }

}  // namespace

std::optional<FieldPath> read_field_path(std::string_view written) {
  // A key with dots needs no quotes or escapes, but may have those of other tools.
  static const RE2 kQuoted(R"re((^|[.\[])(?:"([^"]*)"|'([^']*)'))re");
  std::string plain(written.substr(written.starts_with("$.") ? 1 : 0));
  RE2::GlobalReplace(&plain, kQuoted, R"(\1\2\3)");
  RE2::GlobalReplace(&plain, R"(\\\.|\.\[)", ".");
  FieldPath path(1);
  for (const char c : plain) {
    if (c == '.' || c == '[') {
      path.emplace_back();
    } else if (c != ']') {
      path.back() += c;
    }
  }
  if (path.size() > 1 && path.front().empty()) {
    path.erase(path.begin());
  }
  return std::count(path.begin(), path.end(), "") == 0 ? std::optional(path) : std::nullopt;
}

Record read_record(std::string_view line, const RecordOptions& options) {
  if (line.size() > kLongestRecord) {
    return broken_record(
        {0, "the record is longer than " + std::to_string(kLongestRecord >> 20) + " MiB"});
  }
  if (std::optional<ReadError> error = error_in_bytes(line)) {
    return broken_record(*std::move(error));
  }
  const TracedText text = without_bom(line);
  const auto document = read_json(text);
  if (!document) {
    return broken_record(document.error());
  }
  if (std::optional<ReadError> error = document->repeated_key()) {
    return broken_record(*std::move(error));
  }
  return RecordSplitter({*document, 0}, options).split(line.find('\n') != std::string_view::npos);
}

}  // namespace snipgate::prompts
