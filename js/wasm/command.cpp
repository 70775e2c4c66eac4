// The export behind `npx snipgate check`. src/command.ts has split the command line.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <optional>

#include "api/render/gate.h"
#include "apps/cli/console.h"
#include "base/contains.h"
#include "js/wasm/exchange.h"
#include "js/wasm/format_named.h"
#include "prompts/extract/file_kind.h"

namespace snipgate::wasm {
namespace {

template <typename Value>
std::optional<Value> option_in(const nlohmann::json& options, const char* name) {
  return options.contains(name) ? std::optional(options.at(name).get<Value>()) : std::nullopt;
}

cli::Arguments arguments_from(const nlohmann::json& options) {
  cli::Arguments it;
  it.names_profile = options.contains("profile");
  it.profile = options.value("profile", it.profile);
  it.policy = option_in<std::string>(options, "policy");
  it.format_name = options.value("format", it.format_name);
  it.format = format_named(it.format_name);
  it.paths = options.at("paths").get<Texts>();
  it.inputs = options.value("input", Texts());
  it.kind = options.value("as", "");
  it.includes = options.value("include", Texts());
  it.excludes = options.value("exclude", Texts());
  it.prompts = options.value("prompts", false);
  it.no_marks = options.value("no-marks", false);
  it.outputs.field = option_in<std::string>(options, "field");
  it.outputs.skipped_tools = options.value("skip-tool", Texts());
  it.outputs.min_rate = option_in<double>(options, "min-rate");
  // The module has no threads.
  it.jobs = 1;
  return it;
}

cli::Exit check_with(const nlohmann::json& options) {
  Texts formats = {"text", "json", "agent"};
  formats.insert(formats.end(), gate_formats().begin(), gate_formats().end());
  for (const auto& [name, choices] :
       {std::pair("format", formats), {"as", prompts::kind_names()}}) {
    if (const auto word = option_in<std::string>(options, name);
        word && !contains(choices, *word)) {
      return cli::print_error(
          fmt::format("--{}: `{}` is none of {}", name, *word, fmt::join(choices, ", ")));
    }
  }
  for (const auto& [name, value] : options.at("environment").items()) {
    setenv(name.c_str(), value.get<std::string>().c_str(), 1);
  }
  return cli::check_command(arguments_from(options));
}

}  // namespace

// Takes the options as JSON, and leaves the exit status.
SNIPGATE_EXPORT(check_command) bool wasm_check_command() {
  return answer([](const Texts& texts) {
    return std::to_string(static_cast<int>(check_with(nlohmann::json::parse(texts.at(0)))));
  });
}

// Takes a message, and makes it safe for a terminal and for a CI system's log.
SNIPGATE_EXPORT(print_error) bool wasm_print_error() {
  return answer([](const Texts& texts) {
    return std::to_string(static_cast<int>(cli::print_error(texts.at(0))));
  });
}

}  // namespace snipgate::wasm
