#include "apps/mcp/tools.h"

#include <span>

#include "analyzer/policy/policy.h"
#include "api/check/tool_description.h"
#include "snipgate/render.h"

namespace snipgate::mcp {

std::span<const std::pair<std::string_view, std::string_view>> schema_files();

namespace {

// What the two documents have in common stands in the file once.
Json output_schema(std::string_view tool) {
  const Json all = Json::parse(schema_files()[0].second);
  Json schema = all["shared"];
  schema.update(all[std::string(tool)], true);
  return schema;
}

Json definition_of(std::string_view name, std::string_view title, const std::string& description,
                   bool reaches_out, bool is_structured) {
  const Json code = {{"type", "string"},
                     {"description", "The whole Python source, without a Markdown fence."}};
  Json definition = {
      {"name", name},
      {"title", title},
      {"description", description},
      {"inputSchema",
       {{"type", "object"},
        {"properties", {{"code", code}}},
        {"required", {"code"}},
        {"additionalProperties", false}}},
      {"annotations", {{"readOnlyHint", !reaches_out}, {"openWorldHint", reaches_out}}}};
  if (is_structured) {
    definition["outputSchema"] = output_schema(name);
  }
  return definition;
}

std::vector<std::string> file_names(const RunRequest& request) {
  std::vector<std::string> names;
  names.reserve(request.files.size());
  for (const SuppliedFile& file : request.files) {
    names.push_back(file.name);
  }
  return names;
}

std::string python_type_of(std::string_view json) {
  json.remove_prefix(std::min(json.find_first_of("{[\"tfn-0123456789"), json.size()));
  switch (json.empty() ? 'n' : json.front()) {
    case '{':
      return "dict";
    case '[':
      return "list";
    case '"':
      return "str";
    case 't':
    case 'f':
      return "bool";
    case 'n':
      return "NoneType";
    default:
      return json.find_first_of(".eE") == std::string_view::npos ? "int" : "float";
  }
}

}  // namespace

Json Tools::list(bool is_structured) const {
  const Policy& policy = *validator.policy();
  // Without the columns, it has room for more of the rules.
  std::vector<InputSummary> types = inputs;
  for (InputSummary& input : types) {
    input.columns.reset();
  }
  const std::string about_check = description_within(
      "Says whether run_python would accept the code, and how to repair it if not. It runs "
      "nothing.",
      policy, types, {}, kLongestDescription);
  return {{"tools",
           {definition_of(kCheckTool, "Check Python", about_check, false, is_structured),
            definition_of(
                kRunTool, "Run Python", tool_description(validator, inputs, file_names(supplied)),
                policy.may_use(Capability::kNetwork) && !policy.domains.empty(), is_structured)}}};
}

std::string Tools::whole_description() const {
  return description_within("The inputs and rules of run_python.", *validator.policy(), inputs,
                            file_names(supplied), SIZE_MAX);
}

Json Tools::check(std::string_view code, const AnswerFormat& format, ResourceStore& store) const {
  const std::vector<CheckedFile> files = {{"-", validator.check(code, declared_by(supplied))}};
  return answer_to_check(render_check(validator, files, {}, {Format::kAgent}),
                         render_check(validator, files, {}, {Format::kJson}),
                         !files.front().report.allowed(), format, store);
}

Json Tools::run(std::string_view code, const AnswerFormat& format, ResourceStore& store,
                const std::stop_token& stop) const {
  return answer_to_run(check_and_run(validator, runner, code, supplied, stop), format, store,
                       runner, stop);
}

Json Tools::refuse(std::string_view tool, RunStatus status, const RunError& error,
                   const AnswerFormat& format, ResourceStore& store) const {
  if (tool == kRunTool) {
    return answer_to_run({.status = status, .error = error}, format, store, runner, {});
  }
  return answer_to_check(error.message,
                         render_check(validator, {}, {Error{error.message}}, {Format::kJson}), true,
                         format, store);
}

std::optional<Error> summarise_inputs(Tools& tools, RunnerOptions options,
                                      const std::stop_token& stop) {
  // The judge is for the snippets' tables, and would refuse a list of columns.
  options.judge.clear();
  const Runner runner(options);
  // The tools' own policy may not return a table, but it may have the memory for a larger input.
  Validator reader = std::get<Validator>(Validator::from_profile("data"));
  if (const std::size_t mib = tools.validator.policy()->memory_mib;
      mib > reader.policy()->memory_mib) {
    reader = std::get<Validator>(Validator::from_text(
        "extends = 'data'\nlimits.memory_mib = " + std::to_string(mib), "data"));
  }
  for (const RunInput& input : tools.supplied.inputs) {
    if (input.source.name.empty()) {
      tools.inputs.push_back({input.variable, python_type_of(input.source.content)});
      continue;
    }
    const std::string source = "df = " + input.variable + ".dtypes.astype(str).reset_index()";
    const RunResult result = check_and_run(reader, runner, source, {.inputs = {input}}, stop);
    if (result.error && result.error->type == kBadInput) {
      return Error{result.error->message + " " + result.error->hint};
    }
    tools.inputs.push_back({input.variable, "DataFrame"});
    if (result.table && result.table->columns.size() == 2) {
      auto& columns = tools.inputs.back().columns.emplace(result.table->rows);
      for (std::size_t row = 0; row < columns.size(); ++row) {
        columns[row] = {result.table->columns[0].cells[row], result.table->columns[1].cells[row]};
      }
    }
  }
  return std::nullopt;
}

}  // namespace snipgate::mcp
