#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "analyzer/syntax/checks.h"
#include "analyzer/syntax/constant_key.h"

namespace snipgate {
namespace {

class PatternCheck {
 public:
  explicit PatternCheck(const Tree& tree) : tree_(tree) {}

  std::optional<SpanFinding> run(NodeId match_case) && {
    const bool may_always_match = tree_[match_case].next_sibling == kNoNode ||
                                  tree_.child(match_case, Role::kTest) != kNoNode;
    Names names;
    visit(tree_.child(match_case, Role::kPattern), may_always_match, names);
    return std::move(finding_);
  }

 private:
  using Names = std::set<std::string_view>;

  void fail(NodeId id, const Wording& wording) {
    if (!finding_) {
      finding_ = make_finding(tree_[id].span, wording);
    }
  }

  void visit(NodeId id, bool may_always_match, Names& names) {
    const Kind kind = tree_[id].kind;
    if (kind == Kind::kMatchOr) {
      alternatives(id, may_always_match, names);
      return;
    }
    if (kind == Kind::kMatchAs && !may_always_match && tree_.child(id, Role::kPattern) == kNoNode) {
      fail(id, {"This pattern matches everything, so those after it can never match.",
                "Put it last; to compare with a variable, use an `if` guard."});
    } else if (kind == Kind::kMatchSequence) {
      check_stars(id);
    } else if (kind == Kind::kMatchMapping) {
      check_keys(id);
    } else if (kind == Kind::kMatchClass) {
      check_attributes(id);
    }
    for (const NodeId inner : tree_.children(id, Role::kPattern)) {
      visit(inner, may_always_match || kind != Kind::kMatchAs, names);
    }
    for (const NodeId target : tree_.children(id, Role::kTarget)) {
      bind(id, tree_[target].text, names);
    }
  }

  void bind(NodeId id, std::string_view name, Names& names) {
    if (!names.insert(name).second) {
      fail(id, {"This pattern captures the same name twice.", "Use two names."});
    }
  }

  void alternatives(NodeId id, bool may_always_match, Names& names) {
    Names first;
    for (const NodeId inner : tree_.children(id)) {
      Names bound;
      visit(inner, may_always_match && tree_[inner].next_sibling == kNoNode, bound);
      if (inner == tree_[id].first_child) {
        first = std::move(bound);
      } else if (bound != first) {
        fail(id, {"These alternatives capture different names.",
                  "Capture the same names in each, or write separate cases."});
      }
    }
    for (const std::string_view name : first) {
      bind(id, name, names);
    }
  }

  void check_stars(NodeId id) {
    constexpr std::size_t kMaxBeforeStar = 255;
    std::size_t before = 0;
    bool after_star = false;
    for (const NodeId inner : tree_.children(id)) {
      if (tree_[inner].kind != Kind::kMatchStar) {
        ++before;
      } else if (std::exchange(after_star, true)) {
        fail(id, {"A sequence pattern can have only one `*`.", "Keep one."});
      } else if (before > kMaxBeforeStar && tree_[inner].first_child != kNoNode) {
        fail(id, {"Too many patterns stand before the starred one.", "Use slices instead."});
      }
    }
  }

  void check_keys(NodeId id) {
    std::set<std::string> keys;
    for (const NodeId key : tree_.children(id, Role::kKey)) {
      if (std::optional<std::string> text = constant_key(tree_, key);
          text && !keys.insert(std::move(*text)).second) {
        fail(id, {"This mapping pattern has the same key twice.", "Remove one of the two."});
      }
    }
  }

  void check_attributes(NodeId id) {
    Names attributes;
    for (const NodeId inner : tree_.children(id, Role::kPattern)) {
      if (tree_[inner].kind == Kind::kMatchKeyword &&
          !attributes.insert(tree_[inner].text).second) {
        fail(tree_[inner].first_child,
             {"This class pattern names the same attribute twice.", "Remove one of the two."});
      }
    }
  }

  const Tree& tree_;
  std::optional<SpanFinding> finding_;
};

}  // namespace

std::optional<SpanFinding> check_patterns(const Tree& tree, NodeId match_case) {
  return PatternCheck(tree).run(match_case);
}

}  // namespace snipgate
