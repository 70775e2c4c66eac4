// Chooses the profile and the additions, by checking the traffic under one draft after another.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "review/init/init.h"
#include "review/init/needs.h"

namespace snipgate::init {

// Checks the traffic under drafts. After an error it does nothing more, so that a search ends.
class DraftCheck {
 public:
  explicit DraftCheck(const Traffic& traffic) : traffic_(traffic) {}

  // Findings have the snippet's own names, also under a profile that withholds them.
  void under_drafts(const std::vector<Draft>& drafts, const PartSink& sink);
  void under_texts(const std::vector<std::string>& policies, const PartSink& sink);
  void under(const std::vector<Validator>& validators, const PartSink& sink);

  const std::optional<Error>& error() const { return error_; }

 private:
  const Traffic& traffic_;
  std::optional<std::size_t> parts_;
  std::optional<Error> error_;
};

// Whether it holds code that is meant to run: no counter-example, and no broken line.
bool is_sample(const CheckedPart& part);

// Counts refused parts by what their findings are about.
class Tallies {
 public:
  void add(const CheckedPart& part);

  // At most `most`, the most frequent first.
  std::vector<std::pair<Subject, Tally>> most_frequent(std::size_t most) const;

 private:
  std::map<Subject, Tally> tallies_;
};

// Of one check's findings, only so many kinds are weighed, since each takes a run of lint.
inline constexpr std::size_t kMostSubjects = 200;

struct Choice {
  Draft draft;
  ProfileNeed profile_need;
};

struct Search {
  // The tightest of these drafts that the traffic needs, with the additions that it needs.
  Choice best_of(const std::vector<Draft>& starts);

  DraftCheck& check;
  Needs& needs;
  Thresholds thresholds;
  // For a profile with the network.
  std::size_t network_threshold = 0;
};

}  // namespace snipgate::init
