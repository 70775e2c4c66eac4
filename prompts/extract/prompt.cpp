#include "prompts/extract/prompt.h"

#include <map>
#include <tuple>

#include "prompts/extract/blocks.h"
#include "prompts/extract/document.h"
#include "prompts/extract/marks.h"
#include "prompts/extract/notebook.h"
#include "prompts/extract/python_text.h"

namespace snipgate::prompts {
namespace {

using Found = tl::expected<FoundCode, ReadError>;

Found blocks_in(const TracedText& prose, bool marks) {
  return marks ? marked_blocks(prose) : unmarked_blocks(prose);
}

tl::expected<PromptCode, ReadError> code_in_text(const TracedText& text, FileKind kind,
                                                 bool marks) {
  // A heading alone is valid Python too, so a Markdown file must also do something to count.
  if (kind == FileKind::kText ? may_be_python(text.text()) : is_python_program(text.text())) {
    return PromptCode{.is_python = true};
  }
  return blocks_in(text, marks).map([&](FoundCode found) {
    const bool is_python =
        found.blocks.empty() &&
        (opens_as_python(text.text()) || (kind == FileKind::kText && has_an_import(text.text())));
    return PromptCode{std::move(found), is_python};
  });
}

Found code_in_value(const TracedText& value, KeyMeaning key, bool marks) {
  const std::string& text = value.text();
  const bool is_code = is_bare_code(key, text);
  // A program must not pass for the harmless block in one of its strings.
  if (is_code && may_be_python(text)) {
    return FoundCode{{whole_block(value)}};
  }
  Found found = blocks_in(value, marks && !is_code);
  const bool has_lines = trimmed(text).find('\n') != std::string_view::npos;
  if (found && found->blocks.empty() && (is_code || (has_lines && opens_as_python(text)))) {
    return FoundCode{{whole_block(value)}};
  }
  return found;
}

class ValueReader {
 public:
  ValueReader(const Document& document, bool marks) : document_(document), marks_(marks) {}

  Found read() {
    visit(0, KeyMeaning::kProse, nullptr);
    return error_ ? Found(tl::unexpected(*error_)) : std::move(found_);
  }

 private:
  static constexpr std::string_view kMarkKey = "snipgate";

  // Gives whether there is code in the string, or in the strings of the list. `mark` is that of the
  // nearest map, if it has one.
  bool visit(NodeId node, KeyMeaning key, const Mark* mark) {
    if (document_.kind(node) == NodeKind::kMap) {
      visit_map(node);
      return false;
    }
    bool has_code = document_.kind(node) == NodeKind::kString && read_string(node, key, mark);
    for (const NodeId item : document_.children(node)) {
      has_code = visit(item, key, mark) || has_code;
    }
    return has_code;
  }

  void visit_map(NodeId map) {
    const std::optional<NodeId> stated = marks_ ? document_.member(map, kMarkKey) : std::nullopt;
    std::optional<Mark> mark = stated ? read_mark(document_.text(*stated)) : std::nullopt;
    if (mark && stated) {
      mark->offset = document_.offset(*stated);
    }
    bool has_code = false;
    int times_stated = 0;
    for (const NodeId child : document_.children(map)) {
      if (marks_ && document_.key(child) == kMarkKey && ++times_stated > 1) {
        fail({document_.offset(child), "the key `snipgate` is given twice"});
      }
      has_code =
          visit(child, meaning_of_key(document_.key(child)), mark ? &*mark : nullptr) || has_code;
    }
    // In a map without code, the key may be a dependency's or a job's name.
    if (stated && !mark && has_code) {
      fail({document_.offset(*stated), std::string(kUnknownMark)});
    } else if (mark && !has_code) {
      fail({mark->offset, "there is no Python beside this mark"});
    }
  }

  bool read_string(NodeId node, KeyMeaning key, const Mark* mark) {
    // Many aliases may stand for one long string.
    const auto [seen, is_new] = seen_.try_emplace(
        {document_.offset(node), key, mark != nullptr ? mark->offset : SIZE_MAX}, false);
    if (!is_new || error_) {
      return seen->second;
    }
    Found found = code_in_string(node, key);
    if (!found) {
      fail(found.error());
      return false;
    }
    for (Block& block : found->blocks) {
      if (mark != nullptr && block.mark.kind == MarkKind::kNone) {
        block.mark = *mark;
      }
    }
    seen->second = !found->blocks.empty();
    add_found(found_, *std::move(found));
    return seen->second;
  }

  Found code_in_string(NodeId node, KeyMeaning key) const {
    const TracedText value = document_.traced(node);
    // A tool call in an example: JSON in a string.
    if (document_.key(node) == "arguments" && trimmed(value.text()).starts_with('{')) {
      if (const auto call = read_json(value)) {
        return ValueReader(*call, false).read();
      }
    }
    return code_in_value(value, key, marks_);
  }

  void fail(ReadError error) {
    if (!error_) {
      error_ = std::move(error);
    }
  }

  const Document& document_;
  bool marks_;
  // Whether each had code.
  std::map<std::tuple<std::size_t, KeyMeaning, std::size_t>, bool> seen_;
  FoundCode found_;
  std::optional<ReadError> error_;
};

}  // namespace

tl::expected<PromptCode, ReadError> code_in_prompt(std::string_view file, FileKind kind,
                                                   bool marks) {
  if (std::optional<ReadError> error = error_in_bytes(file)) {
    if (kind == FileKind::kText) {
      return PromptCode{.is_python = true};
    }
    return tl::unexpected(*std::move(error));
  }
  const TracedText text = without_bom(file);
  if (kind != FileKind::kYaml && kind != FileKind::kJson && kind != FileKind::kNotebook) {
    return code_in_text(text, kind, marks);
  }
  const auto document = kind == FileKind::kYaml ? read_yaml(text) : read_json(text);
  if (!document) {
    return tl::unexpected(document.error());
  }
  Found found = kind == FileKind::kNotebook ? code_in_notebook(*document)
                                            : ValueReader(*document, marks).read();
  if (!found) {
    return tl::unexpected(found.error());
  }
  return PromptCode{*std::move(found)};
}

}  // namespace snipgate::prompts
