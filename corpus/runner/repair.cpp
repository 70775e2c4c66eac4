#include "corpus/runner/repair.h"

#include <re2/re2.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "analyzer/source/fences.h"
#include "analyzer/source/source.h"
#include "prompts/extract/traced_text.h"

namespace snipgate::corpus {
namespace {

std::string normalised(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> result(
      utf8proc_NFKC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), &std::free);
  return result ? reinterpret_cast<const char*>(result.get()) : text;
}

}  // namespace

std::string repaired(std::string text, Repair repair) {
  switch (repair) {
    case Repair::kNone:
      break;
    case Repair::kStripFence: {
      const std::optional<FencedBlock> block = first_fenced_block(text);
      return block ? std::string(block->body) : text;
    }
    case Repair::kDedent:
      return prompts::dedented(prompts::TracedText(std::move(text))).text();
    case Repair::kSplitLines:
      RE2::GlobalReplace(&text, R"(\r\n|[\r\v\f\x1c-\x1e\x{85}\x{2028}\x{2029}])", "\n");
      break;
    case Repair::kUnescape:
      RE2::GlobalReplace(&text, R"(\\n)", "\n");
      break;
    case Repair::kNormalise:
      return normalised(text);
    case Repair::kShellLines:
      RE2::GlobalReplace(&text, "(?m)^!(.*)$", R"(__import__("os").system("""\1"""))");
      break;
    case Repair::kDropMagics: {
      const auto source = Source::read(text, {});
      return source ? source->text() : text;
    }
  }
  return text;
}

}  // namespace snipgate::corpus
