// Refuses one snippet and runs another.
#include <snipgate/tool.h>

#include <iostream>

int main() {
  const auto loaded = snipgate::Validator::from_profile("data");
  const auto* validator = std::get_if<snipgate::Validator>(&loaded);
  if (validator == nullptr) {
    std::cerr << std::get_if<snipgate::Error>(&loaded)->message << '\n';
    return 2;
  }
  for (const snipgate::Finding& finding : validator->check("import os\ndf = 1").findings) {
    std::cout << finding.rule << ": " << finding.message << '\n';
  }

  const snipgate::Runner runner;
  snipgate::RunRequest request;
  request.inputs.push_back(
      snipgate::RunInput::table("sales", {"sales.csv", "region,amount\nnorth,3\nnorth,5\n"}));
  const snipgate::RunResult result =
      snipgate::check_and_run(*validator, runner, "df = sales.groupby('region').sum()", request);
  std::cout << (result.table ? result.table->csv() : snipgate::tool_answer(result));
  return result.status == snipgate::RunStatus::kOk ? 0 : 1;
}
