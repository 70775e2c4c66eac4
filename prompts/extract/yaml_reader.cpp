// Parses YAML into a Document.
#include <yaml.h>

#include <map>
#include <memory>
#include <new>

#include "analyzer/source/lines.h"
#include "prompts/extract/document.h"

namespace snipgate::prompts {
namespace {

ScalarStyle style_of(yaml_scalar_style_t style) {
  switch (style) {
    case YAML_SINGLE_QUOTED_SCALAR_STYLE:
      return ScalarStyle::kSingleQuoted;
    case YAML_DOUBLE_QUOTED_SCALAR_STYLE:
      return ScalarStyle::kDoubleQuoted;
    case YAML_LITERAL_SCALAR_STYLE:
    case YAML_FOLDED_SCALAR_STYLE:
      return ScalarStyle::kBlock;
    default:
      return ScalarStyle::kPlain;
  }
}

const char* as_chars(const yaml_char_t* text) { return reinterpret_cast<const char*>(text); }

// An alias of a list or map is not expanded: what it stands for is read where it was written.
class YamlEvents {
 public:
  YamlEvents(Document& document, const Lines& lines, bool is_ascii)
      : document_(document), lines_(lines), is_ascii_(is_ascii) {}

  // False if the nesting is too deep.
  bool take(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_STREAM_START_EVENT:
      case YAML_SEQUENCE_START_EVENT:
        return open(NodeKind::kList, Expects::kItem);
      case YAML_MAPPING_START_EVENT:
        return open(NodeKind::kMap, Expects::kKey);
      case YAML_STREAM_END_EVENT:
      case YAML_SEQUENCE_END_EVENT:
      case YAML_MAPPING_END_EVENT:
        document_.close();
        expected_.pop_back();
        break;
      case YAML_SCALAR_EVENT:
        take_scalar(event);
        break;
      case YAML_ALIAS_EVENT:
        take_alias(as_chars(event.data.alias.anchor));
        break;
      default:
        break;
    }
    return true;
  }

 private:
  enum class Expects : std::uint8_t { kItem, kKey, kValue };

  // Gives whether the node that has come is a key.
  bool advance() {
    if (expected_.empty() || expected_.back() == Expects::kItem) {
      return false;
    }
    expected_.back() = expected_.back() == Expects::kKey ? Expects::kValue : Expects::kKey;
    return expected_.back() == Expects::kValue;
  }

  bool open(NodeKind kind, Expects first) {
    advance();
    expected_.push_back(first);
    return document_.open(kind);
  }

  // libyaml counts characters.
  std::size_t offset_of(const yaml_mark_t& mark) const {
    return is_ascii_ ? mark.index : lines_.offset_of_character(mark.index);
  }

  void take_scalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const std::string_view value(as_chars(scalar.value), scalar.length);
    if (advance()) {
      document_.set_key(value, offset_of(event.start_mark));
      return;
    }
    const NodeId node = document_.add_string(
        value, {offset_of(event.start_mark), offset_of(event.end_mark)}, style_of(scalar.style));
    if (scalar.anchor != nullptr) {
      anchors_[as_chars(scalar.anchor)] = node;
    }
  }

  void take_alias(const std::string& anchor) {
    if (advance()) {
      return;
    }
    if (const auto found = anchors_.find(anchor); found != anchors_.end()) {
      document_.add_alias(found->second);
    } else {
      document_.add_other();
    }
  }

  Document& document_;
  const Lines& lines_;
  bool is_ascii_;
  std::vector<Expects> expected_;
  std::map<std::string, NodeId> anchors_;
};

}  // namespace

tl::expected<Document, ReadError> read_yaml(const TracedText& source) {
  const std::string& text = source.text();
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> owned(&parser, yaml_parser_delete);
  yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const yaml_char_t*>(text.data()),
                               text.size());
  const Lines lines(text);
  const auto read_error = [&source](std::size_t offset, std::string_view message) {
    return tl::unexpected(ReadError{source.origin({offset, offset}).begin, std::string(message)});
  };
  Document document(source);
  YamlEvents events(document, lines, lines.characters_before(text.size()) == text.size());
  for (bool more = true; more;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) {
      return read_error(parser.error == YAML_READER_ERROR
                            ? parser.problem_offset
                            : lines.offset_of_character(parser.problem_mark.index),
                        std::string("not valid YAML: ") +
                            (parser.problem != nullptr ? parser.problem : "out of memory"));
    }
    const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> held(&event, yaml_event_delete);
    if (!events.take(event)) {
      return read_error(lines.offset_of_character(event.start_mark.index), Document::kTooDeep);
    }
    if (document.size() > Document::kMostValues) {
      return read_error(lines.offset_of_character(event.start_mark.index), Document::kTooMany);
    }
    more = event.type != YAML_STREAM_END_EVENT;
  }
  return document;
}

}  // namespace snipgate::prompts
