// Renders a template without its data: once for each branch, with placeholders for the values.
#pragma once

#include <cstddef>
#include <optional>
#include <tl/expected.hpp>
#include <vector>

#include "prompts/extract/template_tags.h"
#include "prompts/extract/traced_text.h"

namespace snipgate::prompts {

struct Rendering {
  TracedText text;
  // The bodies of macros and of `set`, which are in `text` too.
  std::vector<TracedText> captured;
  // Every `if` without an `else` is left out, which the real data may never do.
  bool is_speculative = false;
};

class Template {
 public:
  // The source must outlive the template.
  static tl::expected<Template, ReadError> read(const TracedText& source, bool is_declared,
                                                Budget& budget);

  // Together, the renderings hold every branch, though not every combination of them.
  std::size_t renderings() const { return root_.variants + (has_optional_ ? 1 : 0); }
  Rendering render(std::size_t number) const;
  // The quoted strings in its tags, which a placeholder may stand for.
  std::vector<TracedText> strings(Budget& budget) const;
  // The number of its tags and of the texts between them.
  std::size_t size() const { return pieces_.size(); }

 private:
  struct Branch;
  struct Part {
    TemplatePiece piece;
    std::vector<Branch> branches;
    bool has_else = false;
  };
  struct Branch {
    std::vector<Part> parts;
    // How many renderings it takes to show all the branches in it.
    std::size_t variants = 1;
  };

  explicit Template(const TracedText& source) : source_(&source) {}
  std::optional<ReadError> read_branch(Branch& branch, std::size_t& at, std::size_t depth);
  std::optional<ReadError> read_choice(Part& choice, std::size_t& at, std::size_t depth);
  void render(const Branch& branch, std::size_t variant, Rendering& rendering) const;
  void render_piece(const TemplatePiece& piece, TracedText& text) const;

  const TracedText* source_;
  std::vector<TemplatePiece> pieces_;
  Branch root_;
  bool has_optional_ = false;
};

// A rendering of JSON or TOML, with quotes around each bare placeholder and no comma before a
// closing bracket, such as a loop leaves.
TracedText as_data(const TracedText& rendered);

}  // namespace snipgate::prompts
