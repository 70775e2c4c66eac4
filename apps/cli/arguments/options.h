// The options that several commands share, and what each command adds to the command line.
#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/commands.h"

namespace snipgate::cli {

// Adds a subcommand that, when it is chosen, sets `arguments.command`.
CLI::App& add_command(CLI::App& parent, Arguments& arguments, const std::string& name,
                      Command command, const std::string& help);

CLI::Option* add_text(CLI::App& command, const std::string& name, std::optional<std::string>& value,
                      const std::string& kind, const std::string& help);
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                      const std::string& kind, const std::string& help);
void add_format(CLI::App& command, Arguments& arguments, const std::vector<std::string>& names);
void add_gate_format(CLI::App& command, Arguments& arguments);
void add_output_options(CLI::App& check, OutputOptions& outputs);
void add_policy(CLI::App& command, Arguments& arguments, const std::string& otherwise = "data");
// The argument POLICY, which may be left out.
CLI::Option* add_policy_word(CLI::App& command, Arguments& arguments);
void add_jobs(CLI::App& command, Arguments& arguments, const std::string& what);
void add_python(CLI::App& command, Arguments& arguments);
// The corpus has no use for a remote worker, which runs only what passes its check.
void add_backend(CLI::App& command, Arguments& arguments, bool with_remote = true);
// What `run` and `mcp` share: inputs, files, the seed, the timeout and the judge.
void add_run_options(CLI::App& run, Arguments& arguments);

// Each gives what is wrong with a value, or nothing.
std::string reject_unless_variable(const std::string& name);
std::string reject_blank_command(const std::string& command);

void add_check(CLI::App& app, Arguments& arguments);
void add_policy_commands(CLI::App& app, Arguments& arguments);
void add_diff(CLI::App& policy, Arguments& arguments);
void add_completions(CLI::App& app, Arguments& arguments);

// The commands that need the executor. Either running/ or missing_commands.cpp defines these.
void add_run(CLI::App& app, Arguments& arguments);
void add_mcp(CLI::App& app, Arguments& arguments);
void add_worker_commands(CLI::App& app, Arguments& arguments);
void add_doctor(CLI::App& app, Arguments& arguments);
void add_corpus(CLI::App& app, Arguments& arguments);
void add_audit(CLI::App& policy, Arguments& arguments);
void add_tables(CLI::App& policy, Arguments& arguments);

// If the words are a completion script's question, prints the answer.
std::optional<Exit> answer_shell(const CLI::App& app, const std::vector<std::string>& words);

}  // namespace snipgate::cli
