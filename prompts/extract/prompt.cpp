#include "prompts/extract/prompt.h"

#include <algorithm>
#include <utility>

#include "prompts/extract/application.h"
#include "prompts/extract/placeholders.h"
#include "prompts/extract/python_text.h"
#include "prompts/extract/template.h"
#include "prompts/extract/values.h"

namespace snipgate::prompts {
namespace {

bool holds_values(FileKind kind) {
  return kind == FileKind::kYaml || kind == FileKind::kJson || kind == FileKind::kToml;
}

Found code_in_values(const TracedText& text, FileKind kind, const Reading& reading) {
  const auto document = kind == FileKind::kYaml   ? read_yaml(text)
                        : kind == FileKind::kToml ? read_toml(text)
                                                  : read_json(text);
  if (!document) {
    return tl::unexpected(document.error());
  }
  return code_in_document(*document, reading);
}

// Settings such as `A=b` are valid Python, so a file of an unknown kind must import something.
bool may_be_snippet(std::string_view text, FileKind kind) {
  return kind == FileKind::kOtherText ? opens_with_an_import(text) : may_be_bare_code(text);
}

// The result has `is_python` if the whole text is a snippet, even one with a mistake in it.
tl::expected<PromptCode, ReadError> code_in_text(const TracedText& source, FileKind kind,
                                                 const Reading& reading) {
  const std::string& text = source.text();
  const bool is_candidate = may_be_snippet(text, kind) && reading.budget.spend_on_code(text);
  if (kind == FileKind::kPython || (is_candidate && is_python_program(text))) {
    return PromptCode{.is_python = true};
  }
  const bool is_plain = kind != FileKind::kMarkdown || opens_as_python(text);
  Found found = blocks_in_prompt(source, reading, is_plain ? Prose::kPlain : Prose::kMarkdown);
  if (!found) {
    return tl::unexpected(found.error());
  }
  if (is_candidate && !has_whole_block(*found) && is_broken_program(text)) {
    return PromptCode{.is_python = true};
  }
  return PromptCode{*std::move(found)};
}

Found code_in_rendering(const TracedText& text, FileKind kind, const Reading& reading) {
  if (kind == FileKind::kOtherSource) {
    return code_in_other_source(text, reading);
  }
  if (holds_values(kind)) {
    // Each rendering is parsed anew.
    if (!reading.budget.spend(text.text().size() / 4)) {
      return {};
    }
    return code_in_values(kind == FileKind::kYaml ? text : as_data(text), kind, reading);
  }
  return code_in_text(text, kind, reading).map([&text](PromptCode code) {
    return code.is_python ? FoundCode{{whole_block(text)}} : std::move(code.found);
  });
}

tl::expected<PromptCode, ReadError> as_prompt_code(Found found) {
  return std::move(found).map([](FoundCode code) { return PromptCode{std::move(code)}; });
}

tl::expected<PromptCode, ReadError> code_in_template(const TracedText& text, FileKind rendered,
                                                     bool is_declared, const Reading& reading) {
  return as_prompt_code(code_in_renderings(text, is_declared, reading, [&](const TracedText& it) {
    return code_in_rendering(it, rendered, reading);
  }));
}

tl::expected<PromptCode, ReadError> code_in_prose(const TracedText& text, FileKind kind,
                                                  const Reading& reading) {
  const bool has_tags = reading.by_author && has_template_tags(text.text());
  if (has_tags && !is_python_program(text.text())) {
    return code_in_template(text, kind, false, reading);
  }
  auto code = code_in_text(text, kind, reading);
  const auto is_placeholder = [](const Slot& it) {
    return !it.in_string && (it.form == SlotForm::kCertain || it.form == SlotForm::kField);
  };
  if (code && code->is_python && reading.by_author &&
      std::ranges::any_of(find_slots(text.text()), is_placeholder)) {
    return PromptCode{FoundCode{{whole_block(text)}}};
  }
  return code;
}

tl::expected<PromptCode, ReadError> code_in_kind(std::string_view path, const TracedText& text,
                                                 FileKind kind, const Reading& reading) {
  if (holds_values(kind)) {
    Found found = code_in_values(text, kind, reading);
    if (!found && reading.by_author && has_template_tags(text.text())) {
      return code_in_template(text, kind, false, reading);
    }
    return as_prompt_code(std::move(found));
  }
  switch (kind) {
    case FileKind::kJinja:
      return code_in_template(text, kind_rendered_by(path), true, reading);
    case FileKind::kApplication:
      return code_in_application(text, reading).map([](ApplicationCode code) {
        return PromptCode{.found = std::move(code.found), .has_prompt = code.has_prompt};
      });
    case FileKind::kOtherSource:
      return as_prompt_code(code_in_other_source(text, reading));
    default:
      return code_in_prose(text, kind, reading);
  }
}

}  // namespace

tl::expected<PromptCode, ReadError> code_in_prompt(std::string_view path, std::string_view file,
                                                   FileKind kind, bool marks) {
  if (std::optional<ReadError> error = error_in_bytes(file)) {
    return tl::unexpected(*std::move(error));
  }
  Budget budget;
  const Reading reading{budget, marks,
                        marks || kind == FileKind::kJinja || kind == FileKind::kApplication};
  auto code = code_in_kind(path, without_bom(file), kind, reading);
  if (budget.is_spent()) {
    return tl::unexpected(ReadError{0, std::string(Budget::kSpent)});
  }
  if (code) {
    code->has_placeholders = reading.by_author;
  }
  return code;
}

}  // namespace snipgate::prompts
