// time_check all|check POLICY.toml ROUNDS FILE...
// Prints, as JSON, the processor time of tree-sitter's bare parse, of our reading and of a whole
// check. The three take turns on each file, and each keeps its best round for that file. With
// `check`, the other two are left out.
#include <fmt/format.h>
#include <tree_sitter/api.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <limits>
#include <memory>
#include <span>
#include <sstream>
#include <stdexcept>
#include <tuple>

#include "analyzer/policy/policy_loader.h"
#include "analyzer/source/source.h"
#include "analyzer/syntax/parse.h"
#include "snipgate/validator.h"

extern "C" const TSLanguage* tree_sitter_python();
// What ts_set_allocator sets; see tree-sitter's alloc.h.
extern "C" void* (*ts_current_malloc)(std::size_t);
extern "C" void* (*ts_current_calloc)(std::size_t, std::size_t);
extern "C" void* (*ts_current_realloc)(void*, std::size_t);
extern "C" void (*ts_current_free)(void*);

namespace snipgate {
namespace {

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

struct Subject {
  std::string text;
  double bare = std::numeric_limits<double>::max();
  double reading = bare;
  double check = bare;
};

template <typename Work>
void keep_best(double& best, const Work& work) {
  const double start = thread_seconds();
  work();
  best = std::min(best, thread_seconds() - start);
}

// The bare parse must not pay for passing through our allocator.
template <typename Work>
void with_stock_allocator(const Work& work) {
  const std::tuple ours(ts_current_malloc, ts_current_calloc, ts_current_realloc, ts_current_free);
  ts_set_allocator(nullptr, nullptr, nullptr, nullptr);
  work();
  std::apply(ts_set_allocator, ours);
}

std::string content_of(const char* path) {
  const std::ifstream stream(path, std::ios::binary);
  if (!stream) {
    throw std::runtime_error(fmt::format("cannot read {}", path));
  }
  std::ostringstream content;
  content << stream.rdbuf();
  return content.str();
}

bool reads(std::string_view text, const Policy& policy) {
  const SourceOptions options{policy.max_bytes, policy.max_characters, policy.max_lines,
                              policy.max_nesting};
  const auto source = Source::read(text, options);
  return source && parse(*source, options);
}

void measure(const Validator& validator, const Policy& policy, bool all, int rounds,
             std::span<char*> paths) {
  std::vector<Subject> subjects;
  for (const char* path : paths) {
    subjects.push_back({content_of(path)});
    // A check that stops before the analysis would flatter the figure.
    if (!reads(subjects.back().text, policy)) {
      throw std::runtime_error(fmt::format("{} is refused before it is analysed", path));
    }
  }
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(),
                                                                      ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_python());
  for (int round = 0; round < rounds; ++round) {
    for (Subject& subject : subjects) {
      const std::string& text = subject.text;
      keep_best(subject.check, [&] { validator.check(text); });
      if (!all) {
        continue;
      }
      with_stock_allocator([&] {
        keep_best(subject.bare, [&] {
          ts_tree_delete(ts_parser_parse_string(parser.get(), nullptr, text.data(),
                                                static_cast<std::uint32_t>(text.size())));
        });
      });
      keep_best(subject.reading, [&] { reads(text, policy); });
    }
  }
  const auto total = [&subjects](double Subject::*part) {
    double sum = 0;
    for (const Subject& subject : subjects) {
      sum += subject.*part;
    }
    return sum;
  };
  fmt::print(R"({{"check": {})", total(&Subject::check));
  if (all) {
    fmt::print(R"(, "bare": {}, "reading": {})", total(&Subject::bare), total(&Subject::reading));
  }
  fmt::print("}}\n");
}

}  // namespace
}  // namespace snipgate

int main(int count, char** words) try {
  if (count < 5 || std::stoi(words[3]) < 1) {
    throw std::runtime_error("usage: time_check all|check POLICY.toml ROUNDS FILE...");
  }
  const auto loaded = snipgate::Validator::from_file(words[2]);
  if (const auto* error = std::get_if<snipgate::Error>(&loaded)) {
    throw std::runtime_error(error->message);
  }
  snipgate::measure(
      std::get<snipgate::Validator>(loaded), snipgate::load_policy_file(words[2]).value(),
      words[1] != std::string_view("check"), std::stoi(words[3]), std::span(words + 4, count - 4));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "time_check: %s\n", error.what());
  return 2;
}
