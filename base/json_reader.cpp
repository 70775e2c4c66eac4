#include "base/json_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace snipgate {
namespace {

class JsonBuilder : public nlohmann::json::json_sax_t {
  using Json = nlohmann::json;

 public:
  explicit JsonBuilder(const JsonRules& rules) : rules_(rules) {}

  bool null() override { return scalar(nullptr); }
  bool boolean(bool value) override { return scalar(value); }
  bool number_integer(number_integer_t value) override { return scalar(value); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(value); }
  bool number_float(number_float_t value, const string_t& text) override {
    return is_verbatim() ? spell(text) : place(value) != nullptr;
  }
  bool string(string_t& value) override { return scalar(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return enter("{", Json::object()); }
  bool start_array(std::size_t /*size*/) override { return enter("[", Json::array()); }
  bool end_object() override { return leave('}'); }
  bool end_array() override { return leave(']'); }
  bool key(string_t& name) override {
    if (verbatim_depth_ > 0) {
      return spell(in_ascii(std::move(name)) + ":");
    }
    keys_.back() = std::move(name);
    return !open_.back()->contains(keys_.back()) || fail("a key is there twice in one object");
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    error_position = position;
    return fail(fmt::format("it is not valid JSON in UTF-8, at byte {}", position));
  }

  Json root;
  std::optional<std::string> error;
  std::size_t error_position = 0;

 private:
  static std::string in_ascii(const Json& value) { return value.dump(-1, ' ', true); }

  bool fail(std::string why) {
    error = std::move(why);
    return false;
  }

  bool is_verbatim() const {
    const auto fits = [](std::string_view wanted, const std::string& key) {
      return wanted == "*" || wanted == key;
    };
    return verbatim_depth_ > 0 ||
           (!keys_.empty() && std::ranges::equal(rules_.verbatim, keys_, fits));
  }

  Json* place(Json value) {
    if (++values_ > rules_.most_values) {
      fail(fmt::format("it has more than {} values", rules_.most_values));
      return nullptr;
    }
    if (open_.empty()) {
      return &(root = std::move(value));
    }
    Json& holder = *open_.back();
    return holder.is_array() ? &holder.emplace_back(std::move(value))
                             : &(holder[keys_.back()] = std::move(value));
  }

  bool spell(std::string_view token) {
    const bool follows_value =
        !text_.empty() && std::string_view("[{:").find(text_.back()) == std::string_view::npos;
    text_.append(follows_value ? "," : "").append(token);
    return settle();
  }

  bool settle() { return verbatim_depth_ > 0 || place(std::exchange(text_, {})) != nullptr; }

  bool scalar(Json value) {
    return is_verbatim() ? spell(in_ascii(value)) : place(std::move(value)) != nullptr;
  }

  bool enter(std::string_view bracket, Json empty) {
    // A little more than a value may have, so that its own reader is the one to say so.
    constexpr std::size_t kDeepest = 128;
    if (open_.size() + verbatim_depth_ >= kDeepest) {
      return fail(fmt::format("it is nested more than {} deep", kDeepest));
    }
    if (is_verbatim()) {
      ++verbatim_depth_;
      return spell(bracket);
    }
    open_.push_back(place(std::move(empty)));
    keys_.emplace_back();
    return open_.back() != nullptr;
  }

  bool leave(char bracket) {
    if (verbatim_depth_ > 0) {
      --verbatim_depth_;
      text_ += bracket;
      return settle();
    }
    open_.pop_back();
    keys_.pop_back();
    return true;
  }

  const JsonRules& rules_;
  std::vector<Json*> open_;
  // For each of those, the key that is being read; empty in an array.
  std::vector<std::string> keys_;
  std::size_t values_ = 0;
  std::size_t verbatim_depth_ = 0;
  std::string text_;
};

}  // namespace

tl::expected<nlohmann::json, std::string> read_json(std::string_view text, const JsonRules& rules) {
  JsonBuilder builder(rules);
  // The parser would take it for the end.
  if (text.find('\0') != std::string_view::npos) {
    return tl::unexpected(std::string("it has a NUL, so it is not JSON in UTF-8"));
  }
  nlohmann::json::sax_parse(text, &builder);
  if (builder.error) {
    const std::string_view rest = text.substr(std::min(builder.error_position - 1, text.size()));
    const bool is_number = rest.starts_with("NaN") || rest.starts_with("Infinity");
    return tl::unexpected(*builder.error + (is_number ? ": JSON has no NaN or Infinity" : ""));
  }
  return std::move(builder.root);
}

}  // namespace snipgate
