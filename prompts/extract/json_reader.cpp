// Parses JSON into a Document.
#include <nlohmann/json.hpp>

#include "prompts/extract/document.h"

namespace snipgate::prompts {
namespace {

// The library's message starts with its own id and place, and ends by quoting the input.
std::string json_error_text(std::string_view message) {
  const std::size_t dash = message.find(" - ");
  message.remove_prefix(dash != std::string_view::npos ? dash + 3 : message.find(' ') + 1);
  message = message.substr(0, message.find("; last read"));
  return "not valid JSON: " + std::string(message.substr(0, message.find(" parsing '")));
}

// The events of nlohmann's parser, which gives no positions. Its strings come in the order of the
// text, so each is the next that is quoted there.
class JsonEvents {
 public:
  explicit JsonEvents(const TracedText& source) : text_(source.text()), document(source) {}

  bool null() { return other(); }
  bool boolean(bool /*value*/) { return other(); }
  bool number_integer(std::int64_t /*value*/) { return other(); }
  bool number_unsigned(std::uint64_t /*value*/) { return other(); }
  bool number_float(double /*value*/, const std::string& /*written*/) { return other(); }
  bool binary(const nlohmann::json::binary_t& /*value*/) { return other(); }
  bool start_object(std::size_t /*size*/) { return open(NodeKind::kMap); }
  bool start_array(std::size_t /*size*/) { return open(NodeKind::kList); }
  bool end_object() { return end_array(); }

  bool end_array() {
    document.close();
    return true;
  }

  bool key(const std::string& value) {
    document.set_key(value, next_string().begin);
    return true;
  }

  bool string(const std::string& value) {
    document.add_string(value, next_string(), ScalarStyle::kDoubleQuoted);
    return has_room();
  }

  bool parse_error(std::size_t read, const std::string& /*token*/, const std::exception& cause) {
    error = {read > 0 ? read - 1 : 0, json_error_text(cause.what())};
    return false;
  }

 private:
  bool other() {
    document.add_other();
    return has_room();
  }

  bool has_room() {
    if (document.size() > Document::kMostValues) {
      error = {at_, std::string(Document::kTooMany)};
    }
    return error.message.empty();
  }

  bool open(NodeKind kind) {
    if (document.open(kind)) {
      return has_room();
    }
    error = {at_, std::string(Document::kTooDeep)};
    return false;
  }

  Range next_string() {
    const std::size_t begin = text_.find('"', at_);
    for (at_ = begin + 1; text_[at_] != '"';) {
      at_ += text_[at_] == '\\' ? 2 : 1;
    }
    return {begin, ++at_};
  }

  std::string_view text_;
  std::size_t at_ = 0;

 public:
  Document document;
  ReadError error;
};

}  // namespace

tl::expected<Document, ReadError> read_json(const TracedText& source) {
  const std::string& text = source.text();
  JsonEvents events(source);
  // The parser would take a NUL for the end, and leave the rest unread.
  if (const std::size_t nul = text.find('\0'); nul != std::string::npos) {
    events.error = {nul, "not valid JSON: there is a NUL byte"};
  } else if (nlohmann::json::sax_parse(text, &events)) {
    return std::move(events.document);
  }
  events.error.offset = source.origin({events.error.offset, 0}).begin;
  return tl::unexpected(std::move(events.error));
}

}  // namespace snipgate::prompts
