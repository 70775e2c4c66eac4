// Finds paths that are probably misspelt. The loader accepts them, since a path may name a library
// without a table.
#include <fmt/format.h>

#include <algorithm>

#include "analyzer/policy/dotted_path.h"
#include "analyzer/policy/spelling.h"
#include "base/contains.h"
#include "review/lint/context.h"
#include "review/lint/lint_data.h"
#include "review/lint/table_walk.h"

namespace snipgate::lint {
namespace {

class NameChecker {
 public:
  NameChecker(LintContext& context, const Item& item)
      : context_(context),
        policy_(context.policy()),
        catalog_(context.catalog()),
        item_(item),
        path_(item.text()),
        denies_(item.key().ends_with(".deny")),
        of_members_(item.key().starts_with("members.")) {}

  void check() {
    const WalkResult walked = walk(catalog_, path_);
    if (!is_known_root()) {
      check_root();
    } else if (walked.is_unlisted()) {
      check_unlisted(walked);
    } else if (walked.real != path_ && item_.key() != "imports.preload") {
      report(kDeadEntry, "and entries are matched with a module's real name", walked.real);
    } else if (!walked.attribute().empty()) {
      check_attribute(walked);
    }
    if (item_.key().ends_with(".allow") && policy_.permits(path_) &&
        policy_.unreviewed_root(path_) == path_ && !any_covers(lint_data().harmless, path_)) {
      context_.warn(
          item_, kUnreviewedModule,
          fmt::format("No table describes `{}`, so all that is public in it passes.", path_),
          "`snipgate policy audit` shows what it reaches, and `snipgate policy tables` starts a "
          "table.");
    }
  }

 private:
  void report(std::string_view id, std::string_view what, std::string_view suggestion,
              std::string hint = "") {
    context_.report(item_, Severity::kError, id,
                    fmt::format(R"(`{}` names "{}", {}.)", item_.key(), path_, what),
                    std::move(hint), suggestion);
  }

  bool is_known_root() const {
    const std::string_view root = root_of(path_);
    return catalog_.module(root) != nullptr || !catalog_.known_module(root).empty() ||
           any_covers(lint_data().other_modules, root) || !lint_data().risk_of(path_).empty() ||
           std::ranges::any_of(tabled_modules(),
                               [root](std::string_view module) { return covers(root, module); });
  }

  void check_root() {
    const std::string root(root_of(path_));
    const std::string rest = path_.substr(root.size());
    const auto predefined = policy_.predefined_modules.find(root);
    const std::string module(predefined != policy_.predefined_modules.end() &&
                                     predefined->second != root
                                 ? std::string_view(predefined->second)
                                 : catalog_.usually_imported_as(root));
    // The user's own module, of which a part is denied.
    if (denies_ && policy_.leads_to_permitted(root)) {
      return;
    }
    if (!module.empty()) {
      report(kUnknownModule, fmt::format("but `{}` is only a short name for `{}`", root, module),
             module + rest);
      return;
    }
    std::vector<std::string_view> roots;
    if (denies_) {
      std::ranges::transform(policy_.allowed_imports, std::back_inserter(roots), root_of);
      roots.emplace_back("builtins");
    } else {
      // Many real packages are two letters from another, and a misspelt allowance opens nothing.
      for (const std::string_view tabled : tabled_modules()) {
        if (is_one_slip_from(root, root_of(tabled))) {
          roots.push_back(root_of(tabled));
        }
      }
    }
    if (const std::string nearest(likely_meant(root, roots)); !nearest.empty() && nearest != root) {
      report(kUnknownModule, fmt::format("and no module `{}` is known", root), nearest + rest);
    } else if (const std::string owner = of_members_ || denies_ ? owner_of(root) : "";
               !owner.empty()) {
      report(kUnknownModule, "which does not start with a module", path_to(owner, path_));
    }
  }

  // The allowed module that has a member of this name, as in "DataFrame.iterrows".
  std::string owner_of(std::string_view name) const {
    std::vector<std::string> modules = {"builtins"};
    modules.insert(modules.end(), policy_.allowed_imports.begin(), policy_.allowed_imports.end());
    for (const std::string& allowed : modules) {
      const Module* module = catalog_.module(allowed);
      if (module != nullptr && module->members.contains(name)) {
        return allowed;
      }
    }
    return "";
  }

  void check_unlisted(const WalkResult& walked) {
    const std::string member = path_to(walked.module->name, walked.name);
    const bool is_real = catalog_.is_omitted(member) || !catalog_.advice_for(member).empty() ||
                         lint_data().paths.contains(member) ||
                         any_covers(lint_data().harmless, member);
    if (is_real || (!item_.key().ends_with(".allow") && !policy_.unreviewed_root(path_).empty())) {
      return;
    }
    const bool opens_a_module = !denies_ && !of_members_;
    std::vector<std::string_view> names;
    for (const auto& [name, offered] : walked.module->members) {
      if (!opens_a_module || offered.kind == MemberKind::kModule) {
        names.push_back(name);
      }
    }
    const std::string_view nearest = likely_meant(walked.name, names);
    // A submodule may exist without a table, and so may much of a module that is offered in part.
    if (nearest.empty() && (opens_a_module || !lint_data().risk_of(member).empty())) {
      return;
    }
    report(of_members_ ? kUnknownMember : kUnknownModule,
           fmt::format("but `{}` offers no `{}`", walked.module->name, walked.name),
           nearest.empty() ? "" : path_to(walked.module->name, nearest) + std::string(walked.rest),
           denies_ ? "It denies nothing. What a table leaves out is refused anyway."
                   : "If it exists, it has not been reviewed.");
  }

  void check_attribute(const WalkResult& walked) {
    const std::string_view name = walked.attribute();
    if (!of_members_) {
      report(kDeadEntry, "and `imports` does not reach the attributes of a value", "",
             denies_ ? "Move it to `members.deny`." : "Move it to `members.allow`.");
      return;
    }
    const std::vector<std::string>& properties = lint_data().properties;
    // The tables know neither private names nor those that fitting a model sets.
    if (catalog_.is_method(name) || !entries_at(catalog_, walked).empty() ||
        name.starts_with('_') || name.ends_with('_') || contains(properties, name)) {
      return;
    }
    std::vector<std::string_view> names(properties.begin(), properties.end());
    std::ranges::copy_if(tabled_methods(), std::back_inserter(names),
                         [this](std::string_view method) { return catalog_.is_method(method); });
    const std::string nearest(likely_meant(name, names));
    const std::string owner = path_.substr(0, path_.size() - name.size() - 1);
    const std::vector<std::string>& known = lint_data().known_classes;
    if (nearest.empty() && !contains(known, owner)) {
      context_.warn(
          item_, kUnknownMember,
          fmt::format(R"(`{}` names "{}", which is no method in the tables.)", item_.key(), path_),
          "If it is a property, keep it with a [[lint.accept]].");
      return;
    }
    report(kUnknownMember, fmt::format("but no class in the tables has a `{}`", name),
           nearest.empty() ? "" : path_to(owner, nearest));
  }

  LintContext& context_;
  const Policy& policy_;
  const Catalog& catalog_;
  const Item& item_;
  const std::string& path_;
  bool denies_;
  bool of_members_;
};

}  // namespace

void find_unknown_names(LintContext& context) {
  for (const char* key :
       {"imports.allow", "imports.deny", "imports.preload", "members.allow", "members.deny"}) {
    for (const Item& item : context.entries(key)) {
      NameChecker(context, item).check();
    }
  }
}

}  // namespace snipgate::lint
