// Searches for survivors: applies random sequences of rewrites, and checks each input.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <stop_token>
#include <string_view>
#include <vector>

#include "corpus/rewriter/fuzz_case.h"

namespace snipgate::corpus::rewriter {

struct SearchOptions {
  // How many distinct inputs to try.
  std::size_t runs = 20'000;
  std::uint64_t seed = 1;
  // It does not change the result.
  unsigned jobs = 1;
  std::stop_token stop;
  // Called for each input that was tried.
  std::function<void()> on_input;
};

struct Tally {
  std::size_t tried() const { return bypasses + ordinary; }

  std::size_t bypasses = 0;
  std::size_t ordinary = 0;
  // Of those tried.
  std::size_t survived = 0;
  std::size_t cut_into_cells = 0;
  // Bypasses that were refused, but no longer by their case's rule.
  std::size_t by_another_rule = 0;
  // By the last rewrite of each.
  std::map<std::string_view, std::size_t> tried_by_form;
  // By the rule that refused them. These are not among the tried.
  std::map<std::string, std::size_t> set_aside;
};

struct Survivor {
  const FuzzCase* fuzz_case = nullptr;
  Variant variant;
  // How many surviving inputs it stands for.
  std::size_t inputs = 1;
};

struct SearchResult {
  Tally tally;
  // The smallest of each kind. A case that fails as it is written is one, and is not rewritten.
  std::vector<Survivor> survivors;
};

// It tries fewer than `runs` if it is stopped, or if the cases give no more.
SearchResult search(std::span<const FuzzCase> fuzz_cases, const SearchOptions& options);

// Fewer rewrites, and then less text.
bool is_smaller(const Variant& a, const Variant& b);

// Keeps the smaller of the two in `kept`, which then stands for both.
void merge_into(Survivor& kept, Survivor other);

// The rule that should have refused a bypass, or that did refuse an ordinary case.
const std::string& rule_of(const Survivor& survivor);

}  // namespace snipgate::corpus::rewriter
