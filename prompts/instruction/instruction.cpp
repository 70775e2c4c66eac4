#include "prompts/instruction/instruction.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analyzer/policy/dotted_path.h"
#include "base/re2_text.h"

namespace snipgate::instruction {
namespace {

// Sorted, so that the order of a policy's entries is no change to the instruction.
using Names = std::set<std::string>;

NameList as_code(const Names& names, std::string_view conjunction) {
  NameList list{{}, conjunction};
  for (const std::string& name : names) {
    list.names.push_back("`" + name + "`");
  }
  return list;
}

template <typename Test>
Names those_of(const std::vector<std::string>& names, const Test& test) {
  Names chosen;
  std::ranges::copy_if(names, std::inserter(chosen, chosen.end()), test);
  return chosen;
}

Names all_of(const std::vector<std::string>& names) { return {names.begin(), names.end()}; }

Names texts_of(const std::vector<Pattern>& patterns) {
  Names texts;
  for (const Pattern& pattern : patterns) {
    texts.insert(pattern.text());
  }
  return texts;
}

// Whether another of `paths` covers it.
bool is_implied(const std::vector<std::string>& paths, const std::string& path) {
  return std::ranges::any_of(
      paths, [&path](const std::string& other) { return other != path && covers(other, path); });
}

// Such a module only has things to pass to `display`, which itself needs no import.
bool is_for_display(const Policy& policy, const std::string& path) {
  const Module* module = policy.catalog->module(path);
  return module != nullptr && std::ranges::any_of(module->members, [](const auto& member) {
           return member.second.same == "builtins.display";
         });
}

// The names of the standard library's modules, each between spaces.
const std::string& standard_modules() {
  static const std::string kNames = [] {
    std::string names;
    for (const auto& [path, content] : policy_files()) {
      if (path == "members/builtins.toml") {
        RE2::PartialMatch(re2_text(content), R"re(module_names = """([^"]*))re", &names);
      }
    }
    std::ranges::replace(names, '\n', ' ');
    return " " + names + " ";
  }();
  return kNames;
}

// Where nearly all are allowed, only the first few are worth their words.
bool drop_most_standard_modules(NameList& list) {
  constexpr std::ptrdiff_t kNearlyAll = 70;
  constexpr int kNamed = 12;
  const auto is_standard = [](std::string_view quoted) {
    const std::string_view name = root_of(quoted.substr(1, quoted.size() - 2));
    return standard_modules().find(fmt::format(" {} ", name)) != std::string::npos;
  };
  if (std::ranges::count_if(list.names, is_standard) < kNearlyAll) {
    return false;
  }
  std::vector<std::string> kept;
  int standard = 0;
  for (std::string& name : list.names) {
    if (!is_standard(name) || ++standard <= kNamed) {
      kept.push_back(std::move(name));
    }
  }
  list.names = std::move(kept);
  return true;
}

class Writer {
 public:
  Writer(const Policy& policy, const std::vector<std::string>& inputs, Unit unit)
      : policy_(policy), inputs_(inputs), is_cell_(unit == Unit::kCell) {}

  std::vector<Sentence> write() && {
    for (const auto topic :
         {&Writer::imports, &Writer::names, &Writer::results, &Writer::literals, &Writer::files,
          &Writer::network, &Writer::internals, &Writer::language, &Writer::limits}) {
      (this->*topic)();
      ++topic_;
    }
    return std::move(sentences_);
  }

 private:
  using enum Importance;

  void say(Importance importance, std::string sentence) {
    sentences_.push_back({topic_, importance, std::move(sentence), {}});
  }

  void tip(std::string sentence) {
    sentences_.push_back({topic_, kMedium, std::move(sentence), {}, true});
  }

  // `sentence` has a place for the names, and is left out without any.
  void say(Importance importance, std::string sentence, NameList list) {
    if (!list.names.empty()) {
      sentences_.push_back({topic_, importance, std::move(sentence), std::move(list)});
    }
  }

  // First the libraries that are loaded for every run, and then what each policy added to its
  // parent's. That leaves for last the standard modules, which a model takes for granted.
  NameList modules_by_importance(Names modules) const {
    NameList list;
    const auto take = [&](const std::string& path) {
      if (modules.erase(path) > 0) {
        list.names.push_back("`" + path + "`");
      }
    };
    for (const std::string& path : policy_.preload) {
      take(path.substr(0, path.find('.')));
    }
    std::for_each(policy_.allowed_imports.rbegin(), policy_.allowed_imports.rend(), take);
    return list;
  }

  void imports() {
    const Names allowed = those_of(policy_.allowed_imports, [this](const std::string& path) {
      // A name like `__future__` can only be imported from, and no model needs telling.
      return !path.starts_with("__") && policy_.permits(path) &&
             !is_implied(policy_.allowed_imports, path) && !is_for_display(policy_, path);
    });
    if (allowed.empty()) {
      say(kHigh, "Import nothing.");
    }
    NameList modules = modules_by_importance(allowed);
    const bool most = policy_.dynamic && drop_most_standard_modules(modules);
    say(kHigh, most ? "Import only {}, and most other standard modules." : "Import only {}.",
        std::move(modules));
    Names denied = those_of(policy_.denied_imports, [&](const std::string& path) {
      return !is_implied(policy_.denied_imports, path) &&
             std::ranges::any_of(allowed, [&](auto& it) { return covers(it, path); });
    });
    for (const std::string& member : policy_.denied_members) {
      denied.insert(member.substr(covers("builtins", member) ? member.find('.') + 1 : 0));
    }
    const Names members = those_of(policy_.allowed_members, [this](const std::string& path) {
      return !any_covers(policy_.denied_members, path) && !any_covers(policy_.denied_imports, path);
    });
    say(kMedium, "You may also use {}.", as_code(members, "and"));
    say(kMedium, "Do not use {}.", as_code(denied, "or"));
  }

  void names() {
    NameList modules;
    for (const auto& [name, module] : policy_.predefined_modules) {
      modules.names.push_back(fmt::format("`{}` ({})", name, module));
    }
    say(kHigh, "Already imported: {}.", std::move(modules));
    Names defined = all_of(inputs_);
    defined.insert(policy_.predefined_names.begin(), policy_.predefined_names.end());
    say(kHigh, "Already defined: {}.", as_code(defined, "and"));
    if (policy_.input_required && !is_cell_) {
      say(kMedium, "Derive the result from the data that is supplied.");
    }
  }

  void results() {
    if (policy_.df == ResultUse::kRequired && !is_cell_) {
      say(kHigh,
          "Assign the result to `df` at the top level: a pandas DataFrame with flat columns.");
    } else if (policy_.df != ResultUse::kIgnored) {
      say(kHigh, "To return a table, assign a pandas DataFrame to `df`.");
    }
    if (policy_.df != ResultUse::kIgnored) {
      say(kLow, fmt::format("It may have {} rows and {} columns.", policy_.table_rows,
                            policy_.table_columns));
      if (policy_.table_needs_measure) {
        say(kMedium, "It needs a column of numbers or dates.");
      }
      say(kMedium, "No header may match {}.", as_code(texts_of(policy_.denied_headers), "or"));
      say(kMedium, "No cell may match {}.", as_code(texts_of(policy_.denied_cells), "or"));
    }
    if (policy_.result_value != ResultUse::kIgnored) {
      say(kHigh, policy_.result_value == ResultUse::kRequired && !is_cell_
                     ? "Assign a value that JSON can hold to `result`."
                     : "To return a value, assign one that JSON can hold to `result`.");
    }
    say(kHigh,
        policy_.grants(Capability::kPlot) ? "Open figures are returned." : "Do not draw charts.");
    say(kHigh, policy_.output_characters == 0
                   ? "Printed text is discarded."
                   : fmt::format("Printed text is returned, up to {} characters.",
                                 policy_.output_characters));
    if (policy_.output_characters > 0) {
      tip(any_covers(policy_.denied_members, "builtins.display")
              ? "So is the value of a last expression."
              : "So are the value of a last expression and what you pass to `display()`.");
    }
  }

  void literals() {
    if (policy_.literal_caps) {
      say(kHigh,
          fmt::format("Compute the data; do not type it in. Write out at most {} numbers or texts "
                      "in one list, tuple, set or dict, and {} in all{}.",
                      policy_.literals_per_container, policy_.literals_per_file,
                      is_cell_ ? " calls together" : ""));
    }
  }

  void files() {
    const bool reads = policy_.grants(Capability::kReadFile);
    const bool writes = policy_.grants(Capability::kWriteFile);
    if (!reads && !writes) {
      say(kHigh, "Do not read or write files.");
      return;
    }
    say(kHigh, fmt::format("You may {} files in the working folder, by relative paths{}.",
                           !writes ? "read"
                           : reads ? "read and write"
                                   : "write",
                           !writes ? ", but write none"
                           : reads ? ""
                                   : ", but read none"));
  }

  void network() {
    if (!policy_.grants(Capability::kNetwork) || policy_.domains.empty() ||
        policy_.network_methods.empty()) {
      say(kHigh, "Do not use the network.");
      return;
    }
    say(kHigh,
        fmt::format("You may send up to {} requests, with {}, and only to {{}}.",
                    policy_.network_requests,
                    as_code(all_of(policy_.network_methods), "or").within(SIZE_MAX)),
        as_code(all_of(policy_.domains), "and"));
  }

  void internals() {
    Names refused;
    if (const Module* builtins = policy_.catalog->module("builtins")) {
      for (const auto& [name, member] : builtins->members) {
        const std::string path = path_to("builtins", name);
        const Entries& entries = policy_.catalog->member_entries(path);
        if (!policy_.waives_member(path) &&
            std::ranges::any_of(entries, [this](const Entry* entry) {
              return entry->class_use == ClassUse::kNone && policy_.lacks(*entry);
            })) {
          refused.emplace(name);
        }
      }
    }
    say(kLow, "Do not use the builtins {}.", as_code(refused, "or"));
    if (!policy_.grants(Capability::kProcess)) {
      say(kLow, policy_.dynamic ? "Do not start programs or other processes."
                                : "Do not start programs or read the environment.");
    }
    if (!policy_.grants(Capability::kDeserialise)) {
      say(kLow, "Do not unpickle.");
    }
    if (policy_.dynamic) {
      say(kLow, "Do not use frames, or a library's private attributes.");
      return;
    }
    if (policy_.private_attributes.empty()) {
      say(kLow, "Use no attribute that starts with `_`.");
    }
    say(kLow, "Of a library's attributes that start with `_`, use only {}.",
        as_code(all_of(policy_.private_attributes), "and"));
    say(kLow,
        "Write expressions, format templates and method names that are given as text as plain "
        "constants.");
  }

  void language() {
    if (policy_.python) {
      say(kMedium, fmt::format("Write for Python 3.{}.", *policy_.python));
    }
    std::vector<std::string_view> refused;
    for (const auto& [allowed, syntax] :
         {std::pair(policy_.classes, "`class`"), std::pair(policy_.async, "`async`"),
          std::pair(policy_.dynamic, "`import *`")}) {
      if (!allowed) {
        refused.emplace_back(syntax);
      }
    }
    if (!refused.empty()) {
      const std::string_view last = refused.back();
      refused.pop_back();
      say(policy_.classes ? kLow : kMedium,
          fmt::format("Do not use {}{}{}.", fmt::join(refused, ", "), refused.empty() ? "" : " or ",
                      last));
    }
    say(kMedium, "No part of the code may match {}.",
        as_code(texts_of(policy_.denied_texts), "or"));
  }

  void limits() {
    const std::size_t characters = std::min(policy_.max_characters, policy_.max_bytes);
    say(kMedium,
        fmt::format(
            "Stay within {} characters{}{} {} seconds{} and {} MiB.", characters,
            policy_.max_lines < characters ? fmt::format(", {} lines", policy_.max_lines) : "",
            is_cell_ ? " and" : ",", std::min(policy_.wall_seconds, policy_.cpu_seconds),
            is_cell_ ? " a call," : "", policy_.memory_mib));
  }

  const Policy& policy_;
  const std::vector<std::string>& inputs_;
  bool is_cell_;
  std::vector<Sentence> sentences_;
  std::size_t topic_ = 0;
};

}  // namespace

std::vector<Sentence> sentences_for(const Policy& policy, const std::vector<std::string>& inputs,
                                    Unit unit) {
  return Writer(policy, inputs, unit).write();
}

std::vector<std::string> lines_for(const Policy& policy, const std::vector<std::string>& inputs) {
  return lines_of(sentences_for(policy, inputs));
}

std::vector<std::string> rule_lines_for(const Policy& policy,
                                        const std::vector<std::string>& inputs) {
  std::vector<Sentence> sentences = sentences_for(policy, inputs);
  std::erase_if(sentences, [](const Sentence& it) { return it.is_tip; });
  return lines_of(sentences);
}

}  // namespace snipgate::instruction
