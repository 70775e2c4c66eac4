// Folding of text that is built from constants and numbers.
#include <string>

#include "analyzer/semantic/format_string.h"
#include "analyzer/semantic/values.h"

namespace snipgate {
namespace {

constexpr std::string_view kSpecDigits = "0123456789.";

// A spec such as `.2f` gives a number's spelling or fails, whatever it is applied to. A date gives
// the spec itself back, so `.d`, which would read as an attribute, is left out.
bool spells_a_number(std::string_view spec) {
  return !spec.empty() && spec.find_first_not_of(kSpecDigits) == spec.size() - 1 &&
         !spec.substr(0, spec.size() - 1).ends_with('.') &&
         std::string_view("defg").find(spec.back()) != std::string_view::npos;
}

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

ValueSet constant_text(std::string_view text) { return {{.kind = ValueKind::kText, .text = text}}; }

}  // namespace

ValueSet Values::formatted(const ValueSet& values, std::string_view conversion,
                           std::string_view spec) {
  const std::string hole(1, kNumberHole);
  if (spells_a_number(spec) && conversion.empty()) {
    return {store_.text(hole)};
  }
  ValueSet texts;
  for (const Value& value : values) {
    const bool quoted = conversion == "r" || conversion == "a";
    if (value.kind == ValueKind::kNumber && spec.empty()) {
      store_.add(texts, store_.text(value.integer ? std::to_string(*value.integer) : hole));
    } else if ((value.kind == ValueKind::kText || value.kind == ValueKind::kFragment) &&
               spec.empty() && !quoted) {
      store_.add(texts, value);
    } else if (value.kind != ValueKind::kText || !spec.empty()) {
      store_.add(texts, Value());
    } else {
      const bool simple = is_printable_ascii(value.text) &&
                          value.text.find_first_of("'\\") == std::string_view::npos;
      store_.add(texts, simple ? store_.text("'" + std::string(value.text) + "'") : Value());
    }
  }
  return texts;
}

ValueSet Values::of_joined_string(NodeId id) {
  ValueSet values = constant_text("");
  for (const NodeId part : tree_.children(id)) {
    if (tree_[part].kind != Kind::kFormattedValue) {
      values = store_.concatenate(values, of(part));
      continue;
    }
    const NodeId spec = tree_.child(part, Role::kSpec);
    const ValueSet specs = spec == kNoNode ? constant_text("") : of(spec);
    if (specs.size() != 1 || !specs.front().is_exact_text()) {
      values = store_.concatenate(values, only(ValueKind::kUnknown));
      continue;
    }
    values = store_.concatenate(
        values, formatted(of(tree_[part].first_child), tree_[part].text, specs.front().text));
  }
  return values;
}

ValueSet Values::of_text_method(const CallSite& site, std::string_view text) {
  const std::string_view name = tree_[site.function].text;
  if (name == "format") {
    return of_format_call(site, text);
  }
  if (name != "join" || !site.only_positional() || site.positional.size() != 1) {
    return only(ValueKind::kUnknown);
  }
  const ValueSet& parts = of(site.positional.front());
  if (parts.size() != 1 || parts.front().contents == nullptr || !parts.front().contents->exact) {
    return only(ValueKind::kUnknown);
  }
  ValueSet values = constant_text("");
  std::string_view separator;
  for (const ValueSet& part : parts.front().contents->items) {
    values = store_.concatenate(store_.concatenate(values, constant_text(separator)), part);
    separator = text;
  }
  return values;
}

ValueSet Values::of_format_call(const CallSite& site, std::string_view text) {
  const std::optional<FormatString> format =
      analysis_.budget.spend(text.size()) ? parse_format_string(text) : std::nullopt;
  if (!format) {
    return only(ValueKind::kUnknown);
  }
  ValueSet values = constant_text("");
  std::size_t next = 0;
  for (const FormatPiece& piece : format->pieces) {
    values = store_.concatenate(values, {store_.text(piece.literal)});
    if (!piece.has_field) {
      continue;
    }
    std::optional<std::size_t> position;
    const std::string_view name = piece.argument;
    if (name.empty()) {
      position = next++;
    } else if (name.size() == 1 && name[0] >= '0' && name[0] <= '9') {
      position = name[0] - '0';
    }
    const NodeId argument = site.unpacks() ? kNoNode : site.find(tree_, position, name);
    if (argument == kNoNode || piece.navigates || piece.spec.find('{') != std::string_view::npos) {
      return store_.concatenate(values, only(ValueKind::kUnknown));
    }
    values = store_.concatenate(values, formatted(of(argument), piece.conversion, piece.spec));
  }
  return values;
}

ValueSet Values::of_percent_format(std::string_view text, NodeId right) {
  std::vector<ValueSet> arguments;
  const ValueSet& given = of(right);
  if (tree_[right].kind == Kind::kTuple && given.front().contents != nullptr &&
      given.front().contents->exact) {
    arguments = given.front().contents->items;
  } else {
    arguments = {given};
  }
  ValueSet values = constant_text("");
  std::size_t next = 0;
  for (std::size_t mark = text.find('%'); mark != std::string_view::npos; mark = text.find('%')) {
    const std::size_t letter = text.find_first_not_of(kSpecDigits, mark + 1);
    if (letter == std::string_view::npos || !analysis_.budget.spend()) {
      return only(ValueKind::kUnknown);
    }
    const std::string_view spec = text.substr(mark + 1, letter - mark);
    values = store_.concatenate(values, constant_text(text.substr(0, mark)));
    if (spec == "%") {
      values = store_.concatenate(values, constant_text(spec));
    } else if (spells_a_number(spec)) {
      values = store_.concatenate(values, formatted({}, "", spec));
      ++next;
    } else if ((spec == "s" || spec == "r") && next < arguments.size()) {
      values = store_.concatenate(values, formatted(arguments[next++], spec, ""));
    } else {
      return store_.concatenate(values, only(ValueKind::kUnknown));
    }
    text.remove_prefix(letter + 1);
  }
  return store_.concatenate(values, constant_text(text));
}

}  // namespace snipgate
