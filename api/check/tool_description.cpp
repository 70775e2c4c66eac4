#include "api/check/tool_description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/source/encoding.h"
#include "analyzer/source/text.h"
#include "api/check/libraries.h"
#include "api/render/formats.h"
#include "base/contains.h"
#include "prompts/instruction/instruction.h"

namespace snipgate {
namespace {

using instruction::length_of;

// As a Python literal, which the model can copy.
std::string literal_of(std::string_view name) {
  std::string escaped;
  for (const char c : name) {
    escaped.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  }
  return "\"" + printable(escaped) + "\"";
}

std::string variable_of(const InputSummary& input) { return "`" + printable(input.variable) + "`"; }

std::string type_name(std::string_view type) {
  constexpr std::size_t kLongestType = 60;
  // What follows the bracket can be a whole schema.
  const std::string name =
      printable(type.size() > kLongestType ? type.substr(0, type.find_first_of("[<(")) : type);
  return name.size() > kLongestType ? "other" : name;
}

// The line about one input. It is prepared once, so that it can be tried at many lengths.
class InputLine {
 public:
  explicit InputLine(const InputSummary& input) : start_("- " + variable_of(input)) {
    if (input.columns) {
      start_ += " is a DataFrame with " + counted(input.columns->size(), "column");
      for (const ColumnSummary& column : *input.columns) {
        columns_.push_back({literal_of(column.name), type_name(column.type)});
      }
    } else {
      start_ +=
          input.type.empty() ? " is already defined" : " has the type " + type_name(input.type);
    }
    for (const std::string& level : input.index) {
      index_.push_back(literal_of(level));
    }
  }

  // `room` is for the index and the columns.
  std::string within(std::size_t room) const {
    std::string index =
        index_.empty() ? "" : fmt::format(" Its index is {}.", fmt::join(index_, ", "));
    if (length_of(index) > room / 2) {
      index = " Its index is left out here.";
    }
    room -= std::min(room, length_of(index));
    const std::optional<std::string> listed = in_order(room);
    return fmt::format("{}{}.{}\n", start_, listed ? *listed : by_type(room), index);
  }

 private:
  std::optional<std::string> in_order(std::size_t room) const {
    std::string text;
    std::size_t used = 0;
    for (const auto& [name, type] : columns_) {
      const std::string one = fmt::format("{} {} ({})", text.empty() ? ":" : ",", name, type);
      used += length_of(one);
      if (used > room) {
        return std::nullopt;
      }
      text += one;
    }
    return text;
  }

  // Each type is named once, which makes room for about twice as many columns.
  std::string by_type(std::size_t room) const {
    std::map<std::string_view, std::vector<std::string_view>> groups;
    std::size_t left_out = 0;
    for (const auto& [name, type] : columns_) {
      const std::size_t length =
          length_of(name) + 2 + (groups.contains(type) ? 0 : length_of(type) + 2);
      if (length > room) {
        ++left_out;
      } else {
        room -= length;
        groups[type].push_back(name);
      }
    }
    std::string text =
        left_out == 0 ? "" : fmt::format(" ({} left out here; see `.columns`)", left_out);
    for (const auto& [type, names] : groups) {
      text += fmt::format("; {}: {}", type, fmt::join(names, ", "));
    }
    return text;
  }

  std::string start_;
  std::vector<ColumnSummary> columns_;
  std::vector<std::string> index_;
};

std::string line_about_files(const std::vector<std::string>& files, std::size_t room) {
  instruction::NameList list;
  std::ranges::transform(files, std::back_inserter(list.names), literal_of);
  return files.empty() ? ""
                       : fmt::format("- The working folder has the file{} {}.\n",
                                     files.size() == 1 ? "" : "s", list.within(room));
}

// For more inputs than there is room for lines.
std::string names_first(const std::vector<InputSummary>& inputs,
                        const std::vector<InputLine>& lines, const std::vector<std::string>& files,
                        std::size_t room) {
  // For the words around a list.
  constexpr std::size_t kWords = 110;
  instruction::NameList list;
  std::ranges::transform(inputs, std::back_inserter(list.names), variable_of);
  const std::string folder = line_about_files(files, room / 4);
  std::string text =
      fmt::format("- Already defined: {}. Types and columns not given below are left out.\n",
                  list.within(room - length_of(folder) - kWords));
  for (const InputLine& line : lines) {
    if (const std::string more = line.within(room);
        length_of(text) + length_of(more) + length_of(folder) <= room) {
      text += more;
    }
  }
  return text + folder;
}

std::string inputs_within(const std::vector<InputSummary>& inputs,
                          const std::vector<std::string>& files, std::size_t room) {
  const std::vector<InputLine> lines(inputs.begin(), inputs.end());
  // All get the same share, so that a wide table does not crowd out a narrow one.
  constexpr std::size_t kLeastShare = 40;
  for (std::size_t share = room; share >= kLeastShare;
       share -= std::max<std::size_t>(share / 32, 4)) {
    std::string text;
    for (const InputLine& line : lines) {
      text += line.within(share);
    }
    text += line_about_files(files, share);
    if (length_of(text) <= room) {
      return text;
    }
  }
  return names_first(inputs, lines, files, room);
}

// A docstring's lines and indentation become single spaces, and other controls are spelt out.
std::string on_one_line(std::string_view text) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    words.push_back(take_field(text, " \t\r\n"));
  }
  std::erase(words, "");
  return printable(fmt::format("{}", fmt::join(words, " ")));
}

// The line about one function. The signature comes first when there is too little room for both.
class FunctionLine {
 public:
  explicit FunctionLine(const FunctionSummary& function)
      : name_(printable(function.name)),
        signature_(on_one_line(function.signature)),
        description_(on_one_line(function.description)) {}

  // `room` is for the signature and the description.
  std::string within(std::size_t room) const {
    const bool has_signature = length_of(signature_) <= room;
    room -= has_signature ? length_of(signature_) : 0;
    std::string_view description = description_;
    if (length_of(description) > room) {
      const std::size_t space = description.rfind(' ', room);
      description =
          description.substr(0, space == std::string_view::npos ? start_of_character(room) : space);
    }
    return fmt::format("- `{}{}`{}{}{}\n", name_, has_signature ? signature_ : "(...)",
                       description.empty() ? "" : ": ", description,
                       has_signature && description == description_ ? "" : " [...]");
  }

  std::size_t whole_length() const { return length_of(signature_) + length_of(description_); }

 private:
  std::size_t start_of_character(std::size_t at) const {
    while (at > 0 && is_continuation_byte(description_[at])) {
      --at;
    }
    return at;
  }

  std::string name_;
  std::string signature_;
  std::string description_;
};

std::string functions_within(const std::vector<FunctionSummary>& functions, std::size_t room) {
  constexpr std::string_view kHeading =
      "Functions, already defined, which take and return plain values or DataFrames";
  // For the words around a list.
  constexpr std::size_t kWords = 70;
  constexpr std::size_t kLeastShare = 20;
  if (functions.empty()) {
    return "";
  }
  const std::vector<FunctionLine> lines(functions.begin(), functions.end());
  std::size_t longest = kLeastShare;
  for (const FunctionLine& line : lines) {
    longest = std::max(longest, line.whole_length());
  }
  for (std::size_t share = std::min(longest, room); share >= kLeastShare;
       share -= std::max<std::size_t>(share / 32, 4)) {
    std::string text =
        fmt::format("{}{}:\n", kHeading, share < longest ? " ([...] is left out here)" : "");
    for (const FunctionLine& line : lines) {
      text += line.within(share);
    }
    if (length_of(text) < room) {
      return text + "\n";
    }
  }
  instruction::NameList list;
  for (const FunctionSummary& function : functions) {
    list.names.push_back("`" + printable(function.name) + "`");
  }
  return fmt::format("{}: {}. Their signatures are left out.\n\n", kHeading,
                     list.within(room - kHeading.size() - kWords));
}

std::vector<instruction::Sentence> rules_for(const Policy& policy, const ToolContext& context) {
  const auto unit = context.session ? instruction::Unit::kCell : instruction::Unit::kSnippet;
  if (!context.libraries) {
    return instruction::sentences_for(policy, {}, unit);
  }
  Policy offered = as_installed(policy, *context.libraries);
  // A list that must be shortened keeps the last, and a model counts on the standard library
  // anyway.
  std::vector<std::string>& paths = offered.allowed_imports;
  const auto first_library = std::stable_partition(paths.begin(), paths.end(), [&](const auto& it) {
    return !contains(context.libraries->installed, root_of(it));
  });
  if (!policy.dynamic || first_library == paths.end()) {
    return instruction::sentences_for(offered, {}, unit);
  }
  // Such a policy allows most of the standard library, whose names would fill the description.
  paths.erase(paths.begin(), first_library);
  std::vector<instruction::Sentence> rules = instruction::sentences_for(offered, {}, unit);
  if (!rules.front().list.names.empty()) {
    rules.front().text = "Import only everyday standard modules and these installed libraries: {}.";
  }
  return rules;
}

}  // namespace

std::string description_within(std::string_view opening, const Policy& policy,
                               const ToolContext& context, std::size_t room) {
  const std::vector<instruction::Sentence> rules = rules_for(policy, context);
  const auto about_inputs = [&context](std::size_t most) {
    constexpr std::string_view kHeading = "Inputs:\n";
    return context.inputs.empty() && context.files.empty()
               ? ""
               : fmt::format(
                     "{}{}\n", kHeading,
                     inputs_within(context.inputs, context.files, most - kHeading.size() - 1));
  };
  std::string text = fmt::format("{}\n\n", opening);
  std::size_t left = room - length_of(text);
  left -= length_of(instruction::text_within(rules, left / 2));
  // Each of the two may take half, and what the other does not need.
  const std::size_t for_inputs = context.functions.empty() ? 0 : length_of(about_inputs(left / 2));
  const std::string functions = functions_within(context.functions, left - for_inputs);
  text += about_inputs(std::max(left / 2, left - length_of(functions))) + functions;
  return text + instruction::text_within(rules, room - length_of(text));
}

std::string tool_description_for(const Validator& validator, const ToolContext& context) {
  return description_within(
      context.session
          ? "Runs Python as the next cell of a notebook, and returns its results. Variables, "
            "imports and files last between calls, so send only new code. An exception keeps what "
            "ran before it. If the state is lost, the answer says so."
          : "Runs Python and returns its results. Each call starts afresh: no variable or file is "
            "kept. After a failure, send all of the repaired code.",
      *validator.policy(), context, kLongestDescription);
}

std::string tool_description(const Validator& validator, const std::vector<InputSummary>& inputs,
                             const std::vector<std::string>& files) {
  return tool_description_for(validator, {inputs, files});
}

std::string tool_description(const Validator& validator, const CheckRequest& request) {
  std::vector<InputSummary> inputs;
  inputs.reserve(request.inputs.size());
  for (const std::string& variable : request.inputs) {
    inputs.push_back({variable});
  }
  return tool_description(validator, inputs, {});
}

std::string description_from_json(const Validator& validator, std::string_view json) {
  using Names = std::vector<std::string>;
  const nlohmann::json supplied = nlohmann::json::parse(json);
  std::vector<InputSummary> inputs;
  for (const nlohmann::json& it : supplied.value("inputs", nlohmann::json::array())) {
    inputs.push_back({it.at("variable"), it.value("type", ""), {}, it.value("index", Names())});
    if (it.contains("columns")) {
      std::vector<ColumnSummary>& columns = inputs.back().columns.emplace();
      for (const nlohmann::json& column : it["columns"]) {
        columns.push_back({column.at(0), column.at(1)});
      }
    }
  }
  std::vector<FunctionSummary> functions;
  for (const nlohmann::json& it : supplied.value("functions", nlohmann::json::array())) {
    functions.push_back({it.at("name"), it.value("signature", FunctionSummary().signature),
                         it.value("description", "")});
  }
  return tool_description_for(
      validator, {std::move(inputs), supplied.value("files", Names()), std::move(functions),
                  supplied.value("session", false),
                  libraries_from_json(supplied.value("libraries", nlohmann::json()).dump())});
}

std::string describe_table(std::string_view variable, const std::vector<ColumnSummary>& columns) {
  return inputs_within({{std::string(variable), "", columns}}, {}, kLongestDescription);
}

}  // namespace snipgate
