#include "js/wasm/exchange.h"

#include <cstddef>
#include <utility>

#include "snipgate/printable.h"

namespace snipgate::wasm {
namespace {

Texts next_arguments;
std::string last_answer;

}  // namespace

SNIPGATE_EXPORT(add_argument) char* add_argument(std::size_t size) {
  return next_arguments.emplace_back(size, '\0').data();
}

SNIPGATE_EXPORT(answer_start) const char* answer_start() { return last_answer.data(); }

SNIPGATE_EXPORT(answer_size) std::size_t answer_size() { return last_answer.size(); }

bool answer(const std::function<Result<std::string>(const Texts&)>& work) {
  Result<std::string> result = work(std::exchange(next_arguments, {}));
  const Error* error = std::get_if<Error>(&result);
  last_answer = error != nullptr ? printable(error->message) : std::get<0>(std::move(result));
  return error == nullptr;
}

}  // namespace snipgate::wasm
