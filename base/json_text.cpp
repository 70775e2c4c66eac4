#include "base/json_text.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace snipgate {
namespace {

constexpr std::size_t kDeepestJson = 100;

class JsonChecker : public nlohmann::json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    error = fmt::format("it is not valid JSON at byte {}", position);
    return false;
  }

  std::optional<std::string> error;

 private:
  bool enter() {
    if (++depth_ > kDeepestJson) {
      error = fmt::format("it is nested more than {} deep", kDeepestJson);
    }
    return !error;
  }
  bool leave() {
    --depth_;
    return true;
  }

  std::size_t depth_ = 0;
};

}  // namespace

std::optional<std::string> error_in_json(std::string_view text) {
  JsonChecker checker;
  nlohmann::json::sax_parse(text, &checker);
  return checker.error;
}

}  // namespace snipgate
