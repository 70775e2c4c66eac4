#include "analyzer/syntax/constant_key.h"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "analyzer/source/identifier.h"

namespace snipgate {
namespace {

// The binary digits of an integer literal without underscores, with no leading zeros.
std::string integer_bits(std::string_view literal) {
  const char mark = literal.size() > 2 ? to_ascii_lower(literal[1]) : '\0';
  const int width = mark == 'x' ? 4 : mark == 'o' ? 3 : mark == 'b' ? 1 : 0;
  std::string bits;
  if (width != 0) {
    for (const char c : literal.substr(2)) {
      bits +=
          fmt::format("{:0{}b}", is_ascii_digit(c) ? c - '0' : to_ascii_lower(c) - 'a' + 10, width);
    }
  } else {
    std::vector<std::uint32_t> limbs;
    for (const char c : literal) {
      std::uint64_t carry = c - '0';
      for (std::uint32_t& limb : limbs) {
        carry += std::uint64_t{limb} * 10;
        limb = static_cast<std::uint32_t>(carry);
        carry >>= 32;
      }
      if (carry != 0) {
        limbs.push_back(static_cast<std::uint32_t>(carry));
      }
    }
    std::for_each(limbs.rbegin(), limbs.rend(),
                  [&](std::uint32_t limb) { bits += fmt::format("{:032b}", limb); });
  }
  return bits.substr(std::min(bits.find('1'), bits.size()));
}

// Not by from_chars, which libc++ lacks for floats, and not by the locale of the host's program.
double float_in(const std::string& literal) {
  static auto* const kPlainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  return strtod_l(literal.c_str(), nullptr, kPlainLocale);
}

// Empty for zero.
std::string real_key(const Node& number, bool is_negative) {
  std::string literal(number.text);
  std::erase(literal, '_');
  std::string magnitude;
  if (number.kind == Kind::kInteger) {
    magnitude = integer_bits(literal);
  } else if (const double value = float_in(literal); std::isinf(value)) {
    magnitude = "infinity";
  } else {
    magnitude = value == std::floor(value) ? integer_bits(fmt::format("{:.0f}", value))
                                           : fmt::format("{:a}", value);
  }
  return is_negative && !magnitude.empty() ? "-" + magnitude : magnitude;
}

std::string number_key(const Tree& tree, NodeId id) {
  std::string imaginary;
  if (tree[id].kind == Kind::kBinOp) {
    imaginary = real_key(tree[tree.child(id, Role::kRight)], tree[id].op == Op::kSubtract);
    id = tree.child(id, Role::kLeft);
  }
  const Node& number = tree[tree[id].kind == Kind::kUnaryOp ? tree[id].first_child : id];
  const std::string part = real_key(number, tree[id].op == Op::kMinus);
  return number.kind == Kind::kImaginary ? "number ," + part : "number " + part + "," + imaginary;
}

}  // namespace

std::optional<std::string> constant_key(const Tree& tree, NodeId key) {
  const Node& node = tree[key];
  if (node.kind == Kind::kAttribute || node.inexact) {
    return std::nullopt;
  }
  switch (node.kind) {
    case Kind::kString:
      return fmt::format("text {}", node.text);
    case Kind::kBytes:
      return fmt::format("bytes {}", node.text);
    case Kind::kNone:
      return "none";
    case Kind::kTrue:
      return "number 1,";
    case Kind::kFalse:
      return "number ,";
    default:
      return number_key(tree, key);
  }
}

}  // namespace snipgate
