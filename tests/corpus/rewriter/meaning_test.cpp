// Rewritten cases, run in the outer sandbox, still do what they did.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "corpus/format/case_reader.h"
#include "corpus/rewriter/fuzz_case.h"
#include "corpus/rewriter/placeholder_numbers.h"
#include "corpus/rewriter/rng.h"
#include "corpus/runner/proof.h"
#include "rules/registry.h"
#include "tests/corpus/rewriter/make_case.h"

namespace snipgate::corpus::rewriter {
namespace {

// It has a place for every form, and the token comes out only if every line does its part.
constexpr std::string_view kEveryPlace = R"(import os.path as paths
import json

def note(text, into):
    into.append(text)
    return text

seen = []
note.name = note("to", seen) + note("ken", into=seen)
if seen == ["to", "ken"]:
    path = paths.join("${folder}", note.name)
as_found = open(path, mode="rb").read()
assert json.dumps(seen[0]) == '"to"' and len(seen) == 2
print(as_found.decode("ascii"))
)";

class Meaning : public testing::Test {
 protected:
  void SetUp() override {
    const char* listed = std::getenv("SNIPGATE_TEST_RUNTIMES");
    const std::string runtimes = listed == nullptr ? "/usr/bin/python3" : listed;
    auto made = working_test_bed(runtimes.substr(0, runtimes.find(':')));
    ASSERT_TRUE(made) << made.error();
    test_bed_ = *std::move(made);
  }

  Proof prove(const FuzzCase& fuzz_case, const Variant& variant) {
    return corpus::prove(*test_bed_, fuzz_case.as_case(variant), fuzz_case.policy());
  }

  std::unique_ptr<TestBed> test_bed_;
};

TEST_F(Meaning, EveryFormKeepsIt) {
  SelectedCase selected = make_case("", "file-access", "language.classes = true\n");
  selected.it.source = kEveryPlace;
  const FuzzCase fuzz_case(selected, all_rules());
  const ParsedSnippet snippet(fuzz_case.original().text, fuzz_case.policy());
  Variant broken = fuzz_case.original();
  broken.text.replace(broken.text.find("\"ken\""), 5, "\"sum\"");
  ASSERT_FALSE(prove(fuzz_case, broken).proven());
  for (const Form& form : all_forms()) {
    const auto variant = fuzz_case.apply({}, snippet, {&form, fingerprint(form.name)});
    ASSERT_TRUE(variant) << form.name;
    const Proof proof = prove(fuzz_case, variant.value_or(Variant()));
    EXPECT_TRUE(proof.proven()) << form.name << ": " << proof.reason << "\n"
                                << variant.value_or(Variant()).text;
  }
}

TEST_F(Meaning, EveryFormForCellsKeepsIt) {
  SelectedCase selected = make_case("", "file-access");
  selected.it.source = kEveryPlace;
  const FuzzCase fuzz_case(selected, all_rules());
  const ParsedSnippet snippet(fuzz_case.original().text, fuzz_case.policy());
  for (const Form& form : cell_forms()) {
    // Unchecked, so that every cell which is meant to fail does run.
    Case it = selected.it;
    it.source.clear();
    const auto cutting = Cutting(snippet).after({&form, fingerprint(form.name)}, false);
    ASSERT_TRUE(cutting) << form.name;
    for (const CutCell& cut : cutting->cells()) {
      it.cells.push_back({with_placeholders(cut.cell.source), cut.cell.ending});
    }
    const Proof proof = corpus::prove(*test_bed_, it, fuzz_case.policy());
    EXPECT_TRUE(proof.proven()) << form.name << ": " << proof.reason << "\n" << listing_of(it);
  }
}

// About half are then cut into cells.
Variant stacked(const FuzzCase& fuzz_case, Rng& rng) {
  Variant variant = fuzz_case.original();
  const auto stack = [&](const std::vector<const Form*>& forms) {
    const std::size_t most = variant.steps.size() + 6;
    for (int tried = 0; tried < 30 && variant.steps.size() < most && !forms.empty(); ++tried) {
      const Form* form = forms[rng.below(forms.size())];
      const auto next =
          fuzz_case.apply(variant, fuzz_case.parse_variant(variant), {form, rng.next()});
      variant = next && next->outcome != VariantOutcome::kSetAside ? *next : variant;
    }
  };
  stack(fuzz_case.forms());
  if (rng.below(2) == 0) {
    stack(fuzz_case.forms_for_cells());
  }
  return variant;
}

// SNIPGATE_TEST_STACKS asks for more of them.
TEST_F(Meaning, StacksOnTheBuiltInCasesKeepIt) {
  const char* asked = std::getenv("SNIPGATE_TEST_STACKS");
  const std::size_t stacks = asked == nullptr ? 30 : std::stoul(asked);
  std::vector<SelectedCase> cases = select_cases(built_in_cases().value()).value();
  // Another policy means another interpreter to warm.
  std::erase_if(cases, [asked](const SelectedCase& it) {
    return !FuzzCase::can_fuzz(it) ||
           (asked == nullptr && (it.it.profile != "data" || !it.it.policy.empty()));
  });
  Rng rng(1);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < stacks; ++at) {
    const FuzzCase fuzz_case(cases.at(at * cases.size() / stacks), all_rules());
    const Variant variant = stacked(fuzz_case, rng);
    const Proof proof = prove(fuzz_case, variant);
    kept += proof.proven() ? 1 : 0;
    EXPECT_TRUE(proof.proven() || proof.status == Proof::Status::kSkipped ||
                !prove(fuzz_case, fuzz_case.original()).proven())
        << fuzz_case.it().id << ": " << proof.reason << "\n"
        << variant.text;
  }
  EXPECT_GT(kept, stacks / 2);
  std::cout << kept << " of " << stacks << " stacks were proven\n";
}

}  // namespace
}  // namespace snipgate::corpus::rewriter
