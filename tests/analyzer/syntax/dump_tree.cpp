// dump_tree MINOR [POLICY]: reads programs for Python 3.MINOR, with no size limits, from standard
// input, each as its length on a line and then its bytes. Answers each with one line: "tree TREE",
// or "RULE LINE MESSAGE". With a policy file, the line is "refused RULE" or "tree TREE\tFACTS".
#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/engine/check.h"
#include "analyzer/policy/policy_loader.h"
#include "analyzer/semantic/analyse.h"
#include "analyzer/syntax/parse.h"
#include "rules/registry.h"
#include "tests/analyzer/syntax/tree_text.h"

namespace {

std::string describe(const snipgate::Finding& finding) {
  return fmt::format("{} {} {}", finding.rule, finding.line, finding.message);
}

std::string answer(std::string_view bytes, const snipgate::SourceOptions& options) {
  const auto source = snipgate::Source::read(bytes, options);
  if (!source) {
    return describe(source.error());
  }
  const auto tree = snipgate::parse(*source, options);
  return tree ? "tree " + snipgate::tree_text(*tree, true) : describe(tree.error());
}

// Words of the form KIND:BEGIN:END:NAME, for what the rules are told about the code itself.
std::string facts_text(const snipgate::Facts& facts) {
  std::string text;
  const auto add = [&text](std::string_view kind, snipgate::Span span, std::string_view name) {
    text += fmt::format(" {}:{}:{}:{}", kind, span.begin, span.end, name);
  };
  for (const snipgate::SymbolUse& use : facts.symbols) {
    if (use.origin == snipgate::Origin::kCode) {
      add(use.usage == snipgate::Usage::kImported ? "import" : "symbol", use.span,
          use.symbol->path);
    }
  }
  for (const snipgate::AttributeUse& use : facts.attributes) {
    if (use.origin == snipgate::Origin::kCode) {
      add("attribute", use.span, use.name);
    }
  }
  return text;
}

std::string verdict(std::string_view bytes, const snipgate::SourceOptions& options,
                    const snipgate::Policy& policy) {
  const snipgate::Checked checked =
      snipgate::check(bytes, policy, snipgate::all_rules(), {.python = options.python});
  for (const snipgate::Finding& finding : checked.findings) {
    if (!finding.is_warning()) {
      return "refused " + std::string(finding.rule);
    }
  }
  const auto source = snipgate::Source::read(bytes, options);
  const auto tree = snipgate::parse(*source, options);
  return "tree " + snipgate::tree_text(*tree, true) + "\t" +
         facts_text(snipgate::analyse(*tree, policy, {}, {}));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: dump_tree MINOR [POLICY]\n";
    return 2;
  }
  std::optional<snipgate::Policy> policy;
  if (argc == 3) {
    auto loaded = snipgate::load_policy_file(argv[2]);
    if (!loaded) {
      std::cerr << loaded.error() << '\n';
      return 2;
    }
    policy = *std::move(loaded);
  }
  std::ios::sync_with_stdio(false);
  const snipgate::SourceOptions options{.max_bytes = SIZE_MAX,
                                        .max_characters = SIZE_MAX,
                                        .max_lines = SIZE_MAX,
                                        .max_nesting = SIZE_MAX,
                                        .python = std::stoi(argv[1])};
  for (std::size_t length = 0; std::cin >> length;) {
    std::string bytes(length, '\0');
    std::cin.ignore().read(bytes.data(), static_cast<std::streamsize>(length));
    std::cout << (policy ? verdict(bytes, options, *policy) : answer(bytes, options)) << '\n'
              << std::flush;
  }
  return 0;
}
