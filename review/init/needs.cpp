#include "review/init/needs.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/policy_loader.h"
#include "analyzer/policy/setting_list.h"
#include "analyzer/policy/spelling.h"
#include "review/dotted_name.h"
#include "review/lint/context.h"
#include "review/lint/lint_data.h"
#include "review/lint/table_walk.h"
#include "review/members.h"
#include "snipgate/printable.h"

namespace snipgate::init {
namespace {

constexpr std::size_t kMostCharacters = 65'536;
constexpr std::size_t kMostLines = 1600;
constexpr std::size_t kMostLiterals = 320;

bool is_listed_in(std::string_view file, std::string_view name) {
  return !name.empty() &&
         init_file(file).find(fmt::format("\n{}\n", name)) != std::string_view::npos;
}

bool draws_charts(std::string_view path) {
  return is_listed_in("chart_libraries.txt", root_of(path));
}

// A few odd outputs must not cost a team the variable that all the others use.
bool is_typical(std::size_t outputs, const Tally& tally) { return 10 * outputs >= tally.outputs; }

std::size_t limit_in(const Draft& draft, std::string_view key, std::size_t profiles) {
  for (const auto& [it, count] : draft.additions) {
    profiles = std::max(profiles, it.key == key ? it.limit : 0);
  }
  return profiles;
}

Need doubled(const Subject& subject, const Draft& draft) {
  const auto next = [&](std::string_view key, std::size_t profiles, std::size_t most) {
    const std::size_t now = limit_in(draft, key, profiles);
    if (subject.too_large || now >= most) {
      return Need{.objection = fmt::format("`policy init` raises `{}` to {} at most.", key, most)};
    }
    return Need{{{.key = key, .shape = Shape::kLimit, .limit = std::min(2 * now, most)}}};
  };
  const Policy& base = *draft.base;
  if (subject.rule == "literal-data") {
    return next(kLiterals, base.literals_per_container, kMostLiterals);
  }
  return subject.of_lines ? next("source.max_lines", base.max_lines, kMostLines)
                          : next(kSourceSize, base.max_characters, kMostCharacters);
}

// `sales_2023` is no misspelling of `sales_2024`.
bool is_misspelling(std::string name, std::string meant) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  std::erase_if(name, is_digit);
  std::erase_if(meant, is_digit);
  return name != meant && is_one_slip_from(name, meant);
}

bool is_system_function(std::string_view name) {
  return is_listed_in("module_functions.txt", name) ||
         std::ranges::any_of(lint::lint_data().paths, [name](const auto& it) {
           return it.first != name && last_name(it.first) == name;
         });
}

}  // namespace

std::size_t least_for(const Addition& addition, const Thresholds& thresholds) {
  return addition.key == kTable || addition.key == kLiterals ? thresholds.common
                                                             : thresholds.addition;
}

Subject subject_of(const Finding& finding) {
  Subject subject{finding.rule, finding.name};
  if (finding.cap) {
    const std::size_t most = finding.rule == "literal-data" ? 2 * kMostLiterals : kMostCharacters;
    subject.of_lines = finding.rule == "source-size" && finding.cap->limit <= kMostLines;
    subject.too_large = finding.cap->measured.value_or(0) > static_cast<double>(most);
  }
  return subject;
}

Profiles::Profiles() {
  for (const char* name : {"data", "plot", "analysis", "skill", "research", "notebook"}) {
    all.push_back(load_profile(name).value());
  }
}

const Policy* Profiles::find(std::string_view name) const {
  const auto found = std::ranges::find(all, name, &Policy::name);
  return found == all.end() ? nullptr : &*found;
}

bool is_plain_name(std::string_view text) {
  return review::is_dotted_name(text) && printable(text) == text;
}

bool is_domain(std::string_view text) {
  static const RE2 kDomain{std::string(kDomainSyntax)};
  return !text.starts_with('*') && RE2::FullMatch({text.data(), text.size()}, kDomain);
}

std::string lint_objection(const Policy& base, const std::vector<Addition>& additions) {
  Draft draft{&base};
  for (const Addition& it : additions) {
    draft.additions[it] = 0;
  }
  const lint::LintReport report = lint::lint_policy(trace_policy_text(draft.toml(), "init.toml"));
  return report.findings.empty() ? "" : report.findings.front().message;
}

void Needs::note_imports(const ImportCounts& imported) {
  for (const auto& [binding, outputs] : imported) {
    if (const std::string module(root_of(binding.second)); is_module(module)) {
      imported_[binding.first][module] += outputs;
    }
  }
}

void Needs::note_name(const std::string& name, std::size_t outputs) {
  frequent_names_[name] = std::max(frequent_names_[name], outputs);
}

Need Needs::need_for(const Subject& subject, const Tally& tally, const Draft& draft) const {
  Need need = unvetted(subject, tally, draft);
  if (need.additions.empty()) {
    return need;
  }
  if (const std::size_t least = least_for(need.additions.front(), thresholds_);
      tally.outputs < least) {
    return {.objection = fmt::format("It is rare: an addition takes {} outputs.", least)};
  }
  need.objection = lint_objection(*draft.base, need.additions);
  return need.objection.empty() ? need : Need{.objection = need.objection};
}

std::string Needs::reason_against(const Subject& subject, const Tally& tally,
                                  const Draft& draft) const {
  const Need need = need_for(subject, tally, draft);
  if (need.additions.empty()) {
    return need.objection.empty() ? tally.message : need.objection;
  }
  const Addition& last = need.additions.back();
  if (last.key == kDomains) {
    return "A domain is yours to grant: list it in `network.domains`.";
  }
  return "Allowing it would let too few of them pass." +
         (last.key == kModules ? fmt::format(" It was tried as the module `{}`; if it is your own "
                                             "variable, pass `--input {}`.",
                                             last.module, last.text)
                               : "");
}

bool Needs::asks_for_a_profile(const Finding& finding, const Policy& base) const {
  if (finding.rule == "forbidden-import" || finding.rule == "undefined-name") {
    const std::string module =
        finding.rule == "undefined-name" ? module_called(finding.name) : finding.name;
    return draws_charts(module) && !base.grants(Capability::kPlot);
  }
  return finding.rule == "file-access" || finding.rule == "network-access" ||
         finding.rule == "forbidden-capability";
}

Need Needs::unvetted(const Subject& subject, const Tally& tally, const Draft& draft) const {
  const std::string& rule = subject.rule;
  const std::string& name = subject.name;
  if (rule == "literal-data" || rule == "source-size") {
    return doubled(subject, draft);
  }
  if (rule == "missing-df") {
    return {{{kTable, Shape::kWord, "optional"}}};
  }
  if (rule == "unlisted-domain" && is_domain(name)) {
    return {{{.key = kDomains, .text = name}}};
  }
  if (!is_plain_name(name)) {
    return {};
  }
  if (rule == "undefined-name") {
    return for_undefined(name, tally, *draft.base);
  }
  if (rule == "forbidden-import") {
    return for_import(name, *draft.base);
  }
  const Addition classes{"language.classes", Shape::kFlag};
  if (rule == "forbidden-syntax" && name == "class") {
    return {{classes}};
  }
  if (rule == "reserved-name" && reference_.permits_special_method(name)) {
    Need need{{{.key = kSpecialMethods, .text = name}}};
    if (!draft.base->classes) {
      need.additions.push_back(classes);
    }
    return need;
  }
  Need need;
  for (const std::string& path : reference_.private_attributes) {
    if (rule == "private-attribute" && root_of(path) == name) {
      need.additions.push_back({.key = kPrivateAttributes, .text = path});
    }
  }
  return need;
}

// Only what some profile allows, so that traffic cannot name a package of its own choosing.
Need Needs::for_import(const std::string& path, const Policy& base) const {
  if (draws_charts(path) && !base.grants(Capability::kPlot)) {
    return {.objection = "It draws charts, which takes the profile `plot`."};
  }
  for (const Policy& profile : profiles_.all) {
    Need need;
    for (const std::string& entry : profile.allowed_imports) {
      if ((covers(path, entry) || covers(entry, path)) && !base.permits(entry)) {
        const bool unreviewed = !profile.unreviewed_root(entry).empty() &&
                                !any_covers(lint::lint_data().harmless, entry);
        need.additions.push_back({.key = kImports, .text = entry, .unreviewed = unreviewed});
      }
    }
    if (!need.additions.empty()) {
      return need;
    }
  }
  return {.objection =
              "It has no API table, and no profile allows it. If you trust it, add it to "
              "`imports.allow`."};
}

Need Needs::for_undefined(const std::string& name, const Tally& tally, const Policy& base) const {
  const Addition variable{.key = kNames, .text = name};
  const std::string module = module_called(name);
  if (module.empty()) {
    const std::string objection = against_variable(name, tally);
    return objection.empty() ? Need{{variable}} : Need{.objection = objection};
  }
  if (module == "builtins" || !lint::lint_data().risk_of(module).empty()) {
    return {.objection = "It is the name of a system module, which a snippet must import."};
  }
  Need need = base.permits(module) ? Need() : for_import(module, base);
  if (need.objection.empty()) {
    need.additions.push_back({kModules, Shape::kModuleName, name, module});
  }
  return need;
}

// The module with a table that goes by this name, or "".
std::string Needs::module_called(const std::string& name) const {
  for (const Policy& profile : profiles_.all) {
    if (const auto found = profile.predefined_modules.find(name);
        found != profile.predefined_modules.end()) {
      return found->second;
    }
  }
  const Catalog& catalog = *reference_.catalog;
  return catalog.has_built_in_table(name) ? name : std::string(catalog.usually_imported_as(name));
}

bool Needs::is_module(std::string_view name) const {
  const Catalog& catalog = *reference_.catalog;
  return !catalog.known_module(name).empty() || catalog.is_system_module(name) ||
         !lint::lint_data().risk_of(name).empty() || profiles_.all.back().leads_to_permitted(name);
}

// The check takes a predefined name for a plain value, so one that is more would be a hole.
std::string Needs::against_variable(const std::string& name, const Tally& tally) const {
  const auto doubt = [&name](const std::string& cause) {
    return fmt::format("{} If it is your own variable, pass `--input {}`.", cause, name);
  };
  if (name.starts_with('_') || !reference_.instead_of(path_to("builtins", name)).empty()) {
    return doubt("Such a name is usually the interpreter's.");
  }
  if (is_module(name)) {
    return doubt("It is the name of a module.");
  }
  if (const std::string cause = as_an_alias(name, tally); !cause.empty()) {
    return doubt(cause);
  }
  constexpr std::size_t kMuchMoreOften = 4;
  for (const auto& [other, outputs] : frequent_names_) {
    if (outputs >= kMuchMoreOften * tally.outputs && is_misspelling(name, other)) {
      return doubt(fmt::format("It looks like a misspelling of `{}`.", other));
    }
  }
  const std::string cause = is_typical(tally.calls, tally) ? against_function(name, tally) : "";
  return cause.empty() ? "" : doubt(cause);
}

std::string Needs::as_an_alias(const std::string& name, const Tally& tally) const {
  if (const auto found = imported_.find(name); found != imported_.end()) {
    for (const auto& [module, outputs] : found->second) {
      if (is_typical(outputs, tally) || !lint::lint_data().risk_of(module).empty()) {
        return fmt::format("Other outputs import it from `{}`.", module);
      }
    }
  }
  for (const auto& [method, outputs] : tally.methods) {
    if (is_typical(outputs, tally) && is_system_function(method)) {
      return fmt::format("With its `{}`, it may be a system module.", method);
    }
  }
  return "";
}

std::string Needs::against_function(const std::string& name, const Tally& tally) const {
  const Catalog& catalog = *reference_.catalog;
  if (is_system_function(name)) {
    return "It may be a system module's function.";
  }
  for (const std::string_view module : lint::tabled_modules()) {
    const std::string candidate = path_to(module, name);
    const Member* member = member_at(catalog, candidate);
    // A plain function, such as `search`, may well share its name with the application's.
    const bool is_library = member == nullptr ? catalog.is_omitted(candidate)
                                              : member->kind == MemberKind::kClass ||
                                                    tally.outputs < thresholds_.common ||
                                                    !entries_of_member(catalog, candidate).empty();
    if (is_library) {
      return fmt::format("It may be `{}`, without its import.", candidate);
    }
  }
  for (const auto& [builtin, member] : catalog.module("builtins")->members) {
    if (tally.outputs < thresholds_.common && is_one_slip_from(name, builtin)) {
      return fmt::format("It looks like a misspelling of `{}`.", builtin);
    }
  }
  return "";
}

}  // namespace snipgate::init
