#include "apps/mcp/tools.h"

#include <array>
#include <span>

#include "analyzer/policy/policy.h"
#include "api/check/tool_description.h"
#include "snipgate/render.h"

namespace snipgate::mcp {

std::span<const std::pair<std::string_view, std::string_view>> schema_files();

namespace {

// In the order of the enumeration.
constexpr auto kToolNames =
    std::to_array<std::string_view>({"check_python", "run_python", "reset_python"});

constexpr std::string_view kAboutReset =
    "Starts run_python's session afresh. Every variable, import and file of earlier calls is "
    "dropped, and the inputs and files that were supplied are as they were at first.";
constexpr std::string_view kAfterReset =
    "ok: the session starts afresh. The variables, imports and files of earlier calls are gone.\n";

// What the documents have in common stands in the file once.
Json output_schema(std::string_view tool) {
  const Json all = Json::parse(schema_files()[0].second);
  Json schema = all["shared"];
  schema.update(all[std::string(tool)], true);
  return schema;
}

Json input_schema(Tool tool) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}};
  if (tool != Tool::kReset) {
    schema["properties"]["code"] = {
        {"type", "string"}, {"description", "The whole Python source, without a Markdown fence."}};
    schema["required"] = Json::array({"code"});
  }
  schema["additionalProperties"] = false;
  return schema;
}

Json annotations_of(Tool tool, const Policy& policy, bool in_session) {
  const bool reaches_out =
      tool == Tool::kRun && policy.may_use(Capability::kNetwork) && !policy.domains.empty();
  const bool changes_state = tool != Tool::kCheck && in_session;
  Json hints = {{"readOnlyHint", !reaches_out && !changes_state}, {"openWorldHint", reaches_out}};
  if (changes_state) {
    // A cell changes only the sandbox's own copies.
    hints["destructiveHint"] = tool == Tool::kReset || reaches_out;
    hints["idempotentHint"] = tool == Tool::kReset;
  }
  return hints;
}

Json reset_answer(std::string_view text, RunStatus status, const AnswerFormat& format,
                  ResourceStore& store) {
  const Json document = {{"version", 1}, {"status", status_name(status)}};
  return answer_with_text(std::string(text), document.dump(), status != RunStatus::kOk, format,
                          store);
}

ToolContext context_of(const Tools& tools) {
  ToolContext context{
      .inputs = tools.inputs, .session = tools.session != nullptr, .libraries = tools.libraries};
  for (const SuppliedFile& file : tools.supplied.files) {
    context.files.push_back(file.name);
  }
  return context;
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

std::optional<Tool> Tools::named(std::string_view name) const {
  for (const Tool tool : {Tool::kCheck, Tool::kRun, Tool::kReset}) {
    if (name == kToolNames.at(static_cast<std::size_t>(tool)) &&
        (session || tool != Tool::kReset)) {
      return tool;
    }
  }
  return std::nullopt;
}

Json Tools::list(bool is_structured) const {
  const Policy& policy = *validator.policy();
  Json tools = Json::array();
  const auto define = [&](Tool tool, std::string_view title, std::string_view description) {
    const std::string_view name = kToolNames.at(static_cast<std::size_t>(tool));
    tools.push_back({{"name", name},
                     {"title", title},
                     {"description", description},
                     {"inputSchema", input_schema(tool)},
                     {"annotations", annotations_of(tool, policy, session != nullptr)}});
    if (is_structured) {
      tools.back()["outputSchema"] = output_schema(name);
    }
  };
  // Without the columns, it has room for more of the rules.
  std::vector<InputSummary> types = inputs;
  for (InputSummary& input : types) {
    input.columns.reset();
  }
  const std::string about_check = description_within(
      "Says whether run_python would accept the code, and how to repair it if not. It runs "
      "nothing.",
      policy, {.inputs = std::move(types), .session = session != nullptr, .libraries = libraries},
      kLongestDescription);
  define(Tool::kCheck, "Check Python", about_check);
  define(Tool::kRun, "Run Python", tool_description_for(validator, context_of(*this)));
  if (session) {
    define(Tool::kReset, "Reset Python", kAboutReset);
  }
  return {{"tools", std::move(tools)}};
}

std::string Tools::whole_description() const {
  return description_within("The inputs and rules of run_python.", *validator.policy(),
                            context_of(*this), SIZE_MAX);
}

Json Tools::call(const ToolCall& call, const AnswerFormat& format, ResourceStore& store,
                 const std::stop_token& stop) const {
  if (call.tool == Tool::kRun) {
    return answer_to_run(session ? session->run(call.id, call.code, stop)
                                 : check_and_run(validator, runner, call.code, supplied, stop),
                         format, store, runner, stop);
  }
  if (call.tool == Tool::kReset) {
    session->reset(call.id);
    return reset_answer(kAfterReset, RunStatus::kOk, format, store);
  }
  const std::vector<CheckedFile> files = {
      {"-",
       session ? session->check(call.code) : validator.check(call.code, declared_by(supplied))}};
  std::string feedback = render_check(validator, files, {}, {Format::kAgent});
  if (const auto notice = session ? session->untold_loss() : std::nullopt) {
    feedback.append("- note: ").append(*notice).append("\n");
  }
  return answer_with_text(feedback, render_check(validator, files, {}, {Format::kJson}),
                          !files.front().report.allowed(), format, store);
}

Json Tools::refuse(Tool tool, RunStatus status, const RunError& error, const AnswerFormat& format,
                   ResourceStore& store) const {
  if (tool == Tool::kRun) {
    return answer_to_run({.status = status, .error = error}, format, store, runner, {});
  }
  if (tool == Tool::kReset) {
    return reset_answer(error.message, status, format, store);
  }
  return answer_with_text(error.message,
                          render_check(validator, {}, {Error{error.message}}, {Format::kJson}),
                          true, format, store);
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
