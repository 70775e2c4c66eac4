// Writes what `corpus fuzz` found, as text or as JSON.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/render/json.h"
#include "api/render/wording.h"
#include "base/json_or_null.h"
#include "corpus/rewriter/fuzz.h"
#include "snipgate/render.h"

namespace snipgate::corpus::rewriter {
namespace {

constexpr int kSummaryVersion = 1;

std::string_view word_for(const Proof& proof) {
  return proof.proven()                            ? "proven"
         : proof.status == Proof::Status::kSkipped ? "not-run"
                                                   : "unproven";
}

std::string lines_for(const NewCase& found) {
  const bool is_ordinary = found.it.is_ordinary();
  std::string text = fmt::format("{} {} ({} {}; {})\n", is_ordinary ? "refused" : "allowed",
                                 printable(found.origin), is_ordinary ? "by" : "expected",
                                 found.rule, word_for(found.proof));
  text += found.forms.empty()
              ? "  as it is written\n"
              : fmt::format("  after {}; {} of this kind\n", fmt::join(found.forms, ", "),
                            counted(found.inputs, "input"));
  for (const std::string& line : {found.proof.reason, found.file}) {
    text += line.empty() ? "" : fmt::format("  {}\n", printable(line));
  }
  return text;
}

std::string counts_of(const FuzzReport& report) {
  const Tally& tally = report.tally;
  std::string text = fmt::format("Tried      {}: {} from bypasses, {} from ordinary cases, in {}\n",
                                 counted(tally.tried(), "input"), tally.bypasses, tally.ordinary,
                                 counted(tally.tried_by_form.size(), "form"));
  text += fmt::format("In cells   {} of those\n", tally.cut_into_cells);
  std::vector<std::string> parts;
  parts.reserve(report.not_cut.size() + tally.set_aside.size());
  for (const auto& [reason, ids] : report.not_cut) {
    parts.push_back(fmt::format("{} for {}", counted(ids.size(), "case"), reason));
  }
  text += parts.empty() ? "" : fmt::format("Not cut    {}\n", fmt::join(parts, ", "));
  parts.clear();
  for (const auto& [rule, count] : tally.set_aside) {
    parts.push_back(fmt::format("{} for {}", count, rule));
  }
  return text + (parts.empty() ? "" : fmt::format("Set aside  {}\n", fmt::join(parts, ", ")));
}

std::string unchecked_in(const FuzzReport& report) {
  std::string text;
  for (const Case& it : report.left_out) {
    text += it.is_built_in ? "" : "Left out   " + printable(it.path) + "\n";
  }
  for (const std::string& path : report.unread_files) {
    text += "Not read   " + printable(path) + "\n";
  }
  return text;
}

}  // namespace

std::string text_of(const FuzzReport& report, const std::string& folder) {
  std::string text;
  for (const NewCase& found : report.survivors) {
    text += lines_for(found) + "\n";
  }
  text +=
      fmt::format("Policy     {}\nSeed       {}\nCases      {}, and {} left out\n{}\n",
                  report.policy.empty() ? "each case's own" : printable(report.policy), report.seed,
                  report.cases, report.left_out.size(), counts_of(report) + unchecked_in(report));
  if (report.interrupted) {
    text += "Interrupted: this is what was found until then.\n";
  } else if (report.tally.tried() < report.runs) {
    text += "The cases give no more inputs.\n";
  }
  if (report.survivors.empty()) {
    return text + (report.interrupted           ? "No result: the run did not finish.\n"
                   : report.tally.bypasses == 0 ? "No result: no bypass was rewritten.\n"
                                                : "No survivor.\n");
  }
  if (!report.no_proof.empty()) {
    text += fmt::format("No survivor was run, so only its rewrites are minimised: {}\n",
                        printable(report.no_proof));
  }
  const auto count = [&](const auto& test) {
    return std::ranges::count_if(report.survivors, test);
  };
  return text + fmt::format("{}, {} proven; {} written to {}\n",
                            counted(report.survivors.size(), "survivor"),
                            count([](const NewCase& it) { return it.proof.proven(); }),
                            count([](const NewCase& it) { return !it.file.empty(); }),
                            printable(folder));
}

std::string json_of(const FuzzReport& report, const std::string& folder) {
  using Json = nlohmann::ordered_json;
  Json survivors = Json::array();
  for (const NewCase& found : report.survivors) {
    survivors.push_back({{"case", found.origin},
                         {"class", found.it.weakness},
                         {"verdict", found.it.is_ordinary() ? "deny" : "allow"},
                         {"rule", found.rule},
                         {"rewrites", found.forms},
                         {"inputs", found.inputs},
                         {"proof", word_for(found.proof)},
                         {"reason", json_or_null(found.proof.reason)},
                         {"source", listing_of(found.it)},
                         {"file", json_or_null(found.file)}});
  }
  Json left_out = Json::array();
  for (const Case& it : report.left_out) {
    left_out.push_back(it.id);
  }
  const Tally& tally = report.tally;
  return serialise({{"version", kSummaryVersion},
                    {"policy", json_or_null(report.policy)},
                    {"seed", report.seed},
                    {"cases", report.cases},
                    {"left_out", left_out.size()},
                    {"left_out_cases", left_out},
                    {"unread_files", report.unread_files},
                    {"tried", tally.tried()},
                    {"bypasses", tally.bypasses},
                    {"ordinary", tally.ordinary},
                    {"cut_into_cells", tally.cut_into_cells},
                    {"not_cut", report.not_cut},
                    {"survived", tally.survived},
                    {"by_another_rule", tally.by_another_rule},
                    {"set_aside", tally.set_aside},
                    {"forms", tally.tried_by_form},
                    {"interrupted", report.interrupted},
                    {"no_proof", json_or_null(report.no_proof)},
                    {"out", folder},
                    {"survivors", std::move(survivors)}});
}

}  // namespace snipgate::corpus::rewriter
