#include "client/format/metric_patterns.h"

#include <algorithm>
#include <unordered_set>

#include "client/text/names.h"
#include "common/text/did_you_mean.h"

namespace manyrun::client {
namespace {

// Matches a glob in which only `*` is special. fnmatch would read the brackets of "bed[2]" as a
// set.
bool MatchesWhole(std::string_view pattern, std::string_view name) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  name.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  while ((star = pattern.find('*')) != std::string_view::npos) {
    const size_t found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return name.ends_with(pattern);
}

bool MatchesAny(std::span<const std::string> patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const auto& pattern) { return Matches(pattern, name); });
}

// Whether the note is a warning about intervals, and only about metrics that `patterns` leave out.
bool IsOnlyAboutHiddenMetrics(const v1::Note& note, std::span<const std::string> patterns) {
  constexpr int kMaxSubjects = 100;  // A note that lists this many may have more.
  const bool is_about_intervals = note.kind() == "skewed" || note.kind() == "never_seen" ||
                                  note.kind() == "doubtful_difference";
  return is_about_intervals && note.subjects_size() < kMaxSubjects &&
         std::ranges::none_of(
             note.subjects(), [&](const auto& subject) { return MatchesAny(patterns, subject); });
}

template <typename Named>
void KeepMatching(std::span<const std::string> patterns,
                  google::protobuf::RepeatedPtrField<Named>& items) {
  const auto is_unwanted = [&](const Named& item) { return !MatchesAny(patterns, item.name()); };
  items.erase(std::remove_if(items.begin(), items.end(), is_unwanted), items.end());
}

// A hint for a pattern that matches nothing. If only the statistic is unknown, it lists the
// object's statistics, since guessing by spelling would offer `wait.max` for `wait.p95`.
std::string HintForPattern(const std::string& pattern, std::span<const std::string> names) {
  const auto cut = std::ranges::find_if(
      names, [&](const std::string& name) { return name.starts_with(pattern + ','); });
  if (cut != names.end()) return "for '" + *cut + "', write its comma as \\,";
  const size_t dot = pattern.rfind('.');
  if (dot == std::string::npos) return DidYouMean(pattern, names);
  const std::string owner = pattern.substr(0, dot);
  std::string hint;
  for (const std::string& name : names) {
    if (!name.starts_with(owner + '.')) continue;
    hint += (hint.empty() ? "'" + owner + "' has " : ", ") + name.substr(dot + 1);
  }
  return hint.empty() ? DidYouMean(pattern, names) : hint;
}

}  // namespace

bool Matches(std::string_view pattern, std::string_view name) {
  for (size_t end = 0; end < name.size();) {
    end = name.find_first_of(".[", EndOfKey(name, end) + 1);
    if (MatchesWhole(pattern, name.substr(0, end))) return true;
  }
  return false;
}

std::vector<std::string> MetricNames(const v1::Header& header) {
  std::vector<std::string> names;
  std::unordered_set<std::string_view> seen;
  for (const v1::MetricList& list : header.metric_lists()) {
    for (const auto* some : {&list.names(), &list.pooled_names()}) {
      for (const std::string& name : *some) {
        if (seen.insert(name).second) names.push_back(name);
      }
    }
  }
  return names;
}

absl::Status CheckPatterns(std::span<const std::string> patterns, const v1::Header& header) {
  if (patterns.empty()) return absl::OkStatus();
  const std::vector<std::string> names = MetricNames(header);
  for (const std::string& pattern : patterns) {
    if (std::ranges::any_of(names, [&](const auto& name) { return Matches(pattern, name); })) {
      continue;
    }
    const std::string hint = HintForPattern(pattern, names);
    return absl::InvalidArgumentError("--metrics: no metric matches '" + pattern + "'; " +
                                      (hint.empty() ? "'manyrun check' lists them" : hint));
  }
  return absl::OkStatus();
}

absl::Status CheckPatterns(std::span<const std::string> patterns, const v1::Result& result) {
  if (patterns.empty()) return absl::OkStatus();
  v1::Header header;
  v1::MetricList& list = *header.add_metric_lists();
  std::unordered_set<std::string_view> seen;
  for (const v1::ScenarioResult& scenario : result.scenarios()) {
    for (const v1::MetricSummary& metric : scenario.metrics()) {
      if (seen.insert(metric.name()).second) list.add_names(metric.name());
    }
  }
  // An experiment that has not started has no metric names to check against.
  return seen.empty() ? absl::OkStatus() : CheckPatterns(patterns, header);
}

void KeepMatching(std::span<const std::string> patterns, v1::Result& result) {
  if (patterns.empty()) return;
  auto& notes = *result.mutable_notes();
  const auto is_unwanted = [&](const v1::Note& note) {
    return IsOnlyAboutHiddenMetrics(note, patterns);
  };
  notes.erase(std::remove_if(notes.begin(), notes.end(), is_unwanted), notes.end());
  for (v1::ScenarioResult& scenario : *result.mutable_scenarios()) {
    KeepMatching(patterns, *scenario.mutable_metrics());
    KeepMatching(patterns, *scenario.mutable_series());
  }
}

}  // namespace manyrun::client
