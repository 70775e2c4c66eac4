// The readers of prompts, notebooks and recorded outputs. The first byte chooses the kind of file,
// and whether marks count; the rest is the file, or one line of outputs.
#include <array>
#include <string>
#include <utility>

#include "api/check/block_checks.h"
#include "api/check/output_checks.h"
#include "fuzz/targets/target.h"

namespace snipgate::fuzz {
namespace {

// driver/seeds.py has the same order.
constexpr std::array kPromptKinds = {prompts::FileKind::kMarkdown, prompts::FileKind::kText,
                                     prompts::FileKind::kYaml,     prompts::FileKind::kJson,
                                     prompts::FileKind::kNotebook, prompts::FileKind::kOutputs};

// The other kinds, each with what makes it of a text. Bits 4 to 6 of the setting choose one.
struct Wrapping {
  prompts::FileKind kind;
  std::string_view before;
  std::string_view after;
};
constexpr auto kWrappings = std::to_array<Wrapping>({
    {prompts::FileKind::kApplication, "", ""},
    {prompts::FileKind::kApplication, "A = 'b'\nP = dedent(f'''{A}\n", "''' + A).format(A)\n"},
    {prompts::FileKind::kJinja, "{% if a -%}\n{{ b }}{% else %}", "{%- endif %}"},
    {prompts::FileKind::kToml, "a = '''\n", "'''\n"},
    {prompts::FileKind::kOtherSource, "", ""},
    {prompts::FileKind::kOtherText, "<example>\nAction Input: ", "</example>"},
    {prompts::FileKind::kMarkdown, "<execute>", "</execute>"},
});

void examine_part(const CheckedPart& part, bool marks, std::uint32_t last_line) {
  require(marks || part.passed == part.allowed, "without marks, only what is allowed passes");
  require(part.passed || !part.findings.empty(), "a failure has a finding");
  for (const Finding& it : part.findings) {
    require(it.line >= 1 && it.column >= 1 && it.end_line <= last_line &&
                std::pair(it.line, it.column) <= std::pair(it.end_line, it.end_column),
            "a finding lies within the outer file");
    require(!has_foreign_word(it.message + it.hint), "a finding does not repeat the file's words");
  }
}

}  // namespace

void fuzz_prompts(std::string_view input) {
  static const auto kValidator = std::get<Validator>(Validator::from_profile("data"));
  const prompts::Checker checker{kValidator, {}};
  const std::uint8_t setting = take_setting(input);
  prompts::FileKind kind = kPromptKinds.at((setting & 7U) % kPromptKinds.size());
  std::string wrapped;
  if (const std::size_t choice = (setting >> 4U) & 7U; choice > 0) {
    const Wrapping& wrapping = kWrappings.at(choice - 1);
    kind = wrapping.kind;
    input = wrapped.append(wrapping.before).append(input).append(wrapping.after);
  }
  const bool marks = (setting & 8U) == 0;
  if (kind == prompts::FileKind::kOutputs) {
    examine_part(prompts::check_output(checker, "file", 1, input, {}), false, 1);
    return;
  }
  const auto checked = kind == prompts::FileKind::kNotebook
                           ? prompts::check_notebook(checker, "file", input)
                           : prompts::check_file(checker, "file", input, kind, marks);
  if (const auto* parts = std::get_if<std::vector<CheckedPart>>(&checked)) {
    require(!parts->empty(), "every file gets a result");
    const std::uint32_t last_line = Lines(input).position(input.size()).line;
    for (const CheckedPart& part : *parts) {
      examine_part(part, marks, last_line + 1);
    }
  }
}

}  // namespace snipgate::fuzz
