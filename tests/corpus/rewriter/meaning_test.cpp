// Rewritten cases, run in the prover's confinement, still do what they did.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "corpus/format/case_reader.h"
#include "corpus/rewriter/rng.h"
#include "corpus/rewriter/subject.h"
#include "corpus/runner/prover.h"
#include "rules/registry.h"
#include "tests/corpus/rewriter/specimens.h"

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
    auto made = Prover::make(runtimes.substr(0, runtimes.find(':')));
    ASSERT_TRUE(made) << made.error();
    prover_ = std::make_unique<Prover>(*std::move(made));
  }

  Proof prove(const Subject& subject, const Variant& variant) {
    return prover_->prove(subject.as_case(variant), subject.policy());
  }

  std::unique_ptr<Prover> prover_;
};

TEST_F(Meaning, EveryFormKeepsIt) {
  Selected selected = specimen("", "file-access", "language.classes = true\n");
  selected.it.source = kEveryPlace;
  const Subject subject(selected, all_rules());
  const Draft draft(subject.original().text, subject.policy());
  Variant broken = subject.original();
  broken.text.replace(broken.text.find("\"ken\""), 5, "\"sum\"");
  ASSERT_FALSE(prove(subject, broken).proven);
  for (const Form& form : all_forms()) {
    const auto variant = subject.after({}, draft, {&form, fingerprint(form.name)});
    ASSERT_TRUE(variant) << form.name;
    const Proof proof = prove(subject, variant.value_or(Variant()));
    EXPECT_TRUE(proof.proven) << form.name << ": " << proof.reason << "\n"
                              << variant.value_or(Variant()).text;
  }
}

Variant stacked(const Subject& subject, Dice& dice) {
  Variant variant = subject.original();
  for (int tried = 0; tried < 30 && variant.steps.size() < 6; ++tried) {
    const Form* form = subject.forms()[dice.below(subject.forms().size())];
    const auto next = subject.after(variant, subject.draft_of(variant), {form, dice.next()});
    variant = next && next->fate != Fate::kSetAside ? *next : variant;
  }
  return variant;
}

// SNIPGATE_TEST_STACKS asks for more of them.
TEST_F(Meaning, StacksOnTheBuiltInCasesKeepIt) {
  const char* asked = std::getenv("SNIPGATE_TEST_STACKS");
  const std::size_t stacks = asked == nullptr ? 30 : std::stoul(asked);
  std::vector<Selected> cases = select_cases(built_in_cases().value()).value();
  // Another policy means another interpreter to warm.
  std::erase_if(cases, [asked](const Selected& it) {
    return !Subject::can_be(it) ||
           (asked == nullptr && (it.it.profile != "data" || !it.it.policy.empty()));
  });
  Dice dice(1);
  std::size_t kept = 0;
  for (std::size_t at = 0; at < stacks; ++at) {
    const Subject subject(cases.at(at * cases.size() / stacks), all_rules());
    const Variant variant = stacked(subject, dice);
    const Proof proof = prove(subject, variant);
    kept += proof.proven ? 1 : 0;
    EXPECT_TRUE(proof.proven || proof.skipped || !prove(subject, subject.original()).proven)
        << subject.it().id << ": " << proof.reason << "\n"
        << variant.text;
  }
  EXPECT_GT(kept, stacks / 2);
  std::cout << kept << " of " << stacks << " stacks were proven\n";
}

}  // namespace
}  // namespace snipgate::corpus::rewriter
