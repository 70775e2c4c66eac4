#include "api/check/tool_description.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "api/render/formats.h"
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

}  // namespace

std::string description_within(std::string_view opening, const Policy& policy,
                               const std::vector<InputSummary>& inputs,
                               const std::vector<std::string>& files, std::size_t room) {
  const std::vector<instruction::Sentence> rules = instruction::sentences_for(policy, {});
  std::string text = fmt::format("{}\n\n", opening);
  if (!inputs.empty() || !files.empty()) {
    text += "Inputs:\n";
    const std::size_t left = room - length_of(text) - 1;
    const std::size_t for_rules = length_of(instruction::text_within(rules, left / 2));
    text += inputs_within(inputs, files, left - for_rules) + "\n";
  }
  return text + instruction::text_within(rules, room - length_of(text));
}

std::string tool_description(const Validator& validator, const std::vector<InputSummary>& inputs,
                             const std::vector<std::string>& files) {
  return description_within(
      "Runs Python and returns its results. Each call starts afresh: no variable or file is kept. "
      "After a failure, send all of the repaired code.",
      *validator.policy(), inputs, files, kLongestDescription);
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
  return tool_description(validator, inputs, supplied.value("files", Names()));
}

std::string describe_table(std::string_view variable, const std::vector<ColumnSummary>& columns) {
  return inputs_within({{std::string(variable), "", columns}}, {}, kLongestDescription);
}

}  // namespace snipgate
