#include "engine/experiment/notes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/experiment/wording.h"
#include "engine/stats/precision.h"

namespace manyrun {
namespace {

constexpr size_t kMostSubjects = 100;

// Gathers findings into one note of each kind, so that a large design stays readable.
class NoteBook {
 public:
  explicit NoteBook(const Plan& plan) : plan_(plan) {}

  // Scenarios come in order. `subject` may be empty, and must outlive the book. Only the first
  // finding of a kind is asked to `explain` itself.
  template <typename Explain>
  void Add(NoteKind kind, int scenario, std::string_view subject, Explain explain) {
    const auto [found, is_new] = entries_.try_emplace(kind);
    auto& [note, subjects] = found->second;
    if (is_new) note = {.kind = kind, .message = explain()};
    if (note.scenarios.empty() || note.scenarios.back() != scenario) {
      note.scenarios.push_back(scenario);
    }
    if (!subject.empty() && subjects.insert(subject).second && subjects.size() <= kMostSubjects) {
      note.subjects.emplace_back(subject);
    }
  }

  std::vector<Note> Finish() && {
    std::vector<Note> notes;
    for (auto& [kind, entry] : entries_) {
      Note& note = notes.emplace_back(std::move(entry.note));
      if (plan_.scenarios.size() > 1) {
        note.message = fmt::format("In scenario {}, {}",
                                   Quoted(plan_.scenarios[note.scenarios[0]].name), note.message);
      }
      if (entry.subjects.size() > 1) {
        note.message += fmt::format(" Likewise {}.", ListNames(std::span(note.subjects).subspan(1),
                                                               entry.subjects.size() - 1));
      }
      if (note.scenarios.size() > 1) {
        note.message += fmt::format(" This applies to {} of the {} scenarios.",
                                    note.scenarios.size(), plan_.scenarios.size());
      }
    }
    return notes;
  }

 private:
  struct Entry {
    Note note;
    absl::flat_hash_set<std::string_view> subjects;
  };

  const Plan& plan_;
  std::map<NoteKind, Entry> entries_;
};

// Whether `metric` is its owner's name and then `suffix`.
bool IsNamed(const MetricInfo& metric, std::string_view suffix) {
  return metric.name.size() == metric.owner.size() + suffix.size() && metric.name.ends_with(suffix);
}

class ScenarioCheck {
 public:
  ScenarioCheck(const Plan& plan, const ExperimentResult& result, int index, NoteBook& book)
      : plan_(plan),
        index_(index),
        metrics_(*plan.scenarios[index].model->metrics),
        result_(result.scenarios[index]),
        window_share_(1 - result.warmup / plan.settings.until),
        book_(book) {}

  void CheckMetrics() {
    for (size_t i = 0; i < metrics_.size(); ++i) {
      const MetricInfo& metric = metrics_[i];
      if (metric.endless) continue;
      CheckDefined(i);
      if (metric.source == MetricSource::kProcess && IsNamed(metric, ".unfinished")) {
        CheckUnfinished(i);
      } else if (metric.source == MetricSource::kResource && IsNamed(metric, ".queue.final")) {
        CheckGrowth(i, ".queue.mean", ".queue.max");
      } else if (metric.source == MetricSource::kStore && IsNamed(metric, ".final")) {
        CheckGrowth(i, ".mean", ".max");
      } else if (metric.source == MetricSource::kOutput) {
        CheckSkewness(i);
      }
    }
    for (const int target : plan_.scenarios[index_].targets) CheckSkewness(target);
  }

  void CheckEndings(const Totals& totals) {
    if (const auto& first = totals.first_deadlock) {
      book_.Add(NoteKind::kDeadlock, index_, "", [&] {
        return fmt::format(
            "{} of {} replications ended in a deadlock, and their figures include the time spent "
            "stuck. In replication {}, from time {:.6g}: {}. To watch it form, trace that "
            "replication.",
            totals.deadlocked, totals.replications, first->replication, first->deadlock.time,
            first->deadlock.waits);
      });
    }
    if (totals.stranded > 0) {
      book_.Add(NoteKind::kStranded, index_, "", [&] {
        return fmt::format(
            "{} of {} replications ran out of events while a process was still "
            "waiting for a resource that never came free.",
            totals.stranded, totals.replications);
      });
    }
    if (totals.cut_short > 0) {
      book_.Add(NoteKind::kEventLimit, index_, "", [&] {
        return fmt::format(
            "{} of {} replications were cut by max_events short of until, so their "
            "metrics cover less time.",
            totals.cut_short, totals.replications);
      });
    }
  }

  // For a scenario that reached the cap.
  void CheckPrecision(PrecisionRule& rule) {
    for (const int target : plan_.scenarios[index_].targets) {
      const Estimate& estimate = result_.metrics[target];
      if (rule.IsMet(estimate)) continue;
      const std::string& name = metrics_[target].name;
      // It cannot be told from 0, or is very small beside its spread.
      const bool near_zero =
          plan_.spec.precision->relative && estimate.half_width > rule.Target(estimate) &&
          std::abs(estimate.mean) < std::max(2 * estimate.half_width, estimate.sd / 100);
      const NoteKind kind = near_zero ? NoteKind::kMeanNearZero : NoteKind::kPrecisionNotMet;
      book_.Add(kind, index_, name, [&] {
        return fmt::format("precision gave up on {} at the cap of {} replications: {}.",
                           Quoted(name), result_.replications,
                           WhyImprecise(estimate, rule.Target(estimate), near_zero));
      });
    }
  }

 private:
  static std::string WhyImprecise(const Estimate& estimate, double target, bool near_zero) {
    if (near_zero) {
      return fmt::format(
          "its mean, {:.3g} ± {:.2g}, is too near zero for a relative target; ask "
          "for an absolute one",
          estimate.mean, estimate.half_width);
    }
    if (estimate.observations < kFewestObservations) return "it was too seldom defined";
    if (estimate.half_width > target) {
      return fmt::format("its half-width is {:.3g}, not {:.3g}; raise max_replications",
                         estimate.half_width, target);
    }
    if (estimate.min < estimate.max) return "it is too skewed for so few; raise max_replications";
    return fmt::format("its values are all equal, and it takes {} to rule out a rare event",
                       kFewestEqualObservations);
  }

  // Another metric of the same object. Those of one object lie together.
  const Estimate* Sibling(size_t index, std::string_view suffix) const {
    const std::string& owner = metrics_[index].owner;
    while (index > 0 && metrics_[index - 1].owner == owner) --index;
    for (; index < metrics_.size() && metrics_[index].owner == owner; ++index) {
      if (IsNamed(metrics_[index], suffix)) return &result_.metrics[index];
    }
    return nullptr;
  }

  void CheckDefined(size_t index) {
    const MetricInfo& metric = metrics_[index];
    const int64_t missing = result_.replications - result_.metrics[index].n;
    if (missing == 0) return;
    // A resource of infinite capacity is meant to lack these two.
    if (metric.source == MetricSource::kResource &&
        (IsNamed(metric, ".utilization") || IsNamed(metric, ".capacity.mean"))) {
      const Estimate* capacity = Sibling(index, ".capacity.mean");
      if (capacity != nullptr && capacity->n == 0) return;
    }
    book_.Add(NoteKind::kUndefinedMetric, index_, metric.name, [&] {
      return fmt::format(
          "{} was undefined in {} of {} replications, which its statistics leave out.",
          Quoted(metric.name), missing, result_.replications);
    });
  }

  void CheckUnfinished(size_t index) {
    const Estimate& unfinished = result_.metrics[index];
    const Estimate* started = Sibling(index, ".started");
    if (started == nullptr || !(started->mean > 0)) return;
    // Just over a tenth counts only if it is clearly over.
    const double excess = unfinished.mean - started->mean / 10;
    if (!(excess > started->mean / 200 || excess > 2 * unfinished.half_width)) return;
    const std::string& function = metrics_[index].owner;
    book_.Add(NoteKind::kUnfinished, index_, function, [&] {
      return fmt::format(
          "{} was unfinished at the end for {:.3g} of {:.6g} starts on average. Its "
          "times leave those out, and so may be too low.",
          Quoted(function), unfinished.mean, started->mean);
    });
  }

  void CheckGrowth(size_t index, std::string_view mean_suffix, std::string_view max_suffix) {
    const Estimate& last = result_.metrics[index];
    const Estimate* mean = Sibling(index, mean_suffix);
    const Estimate* max = Sibling(index, max_suffix);
    if (mean == nullptr || max == nullptr) return;
    // Steady growth from time 0 puts the mean below the last length by half of the share of the run
    // that the window covers. Half as much is suspect.
    const double excess = last.mean - mean->mean;
    if (!(excess >= std::max(1.0, last.mean * window_share_ / 4))) return;
    const bool beyond_chance = excess > 2 * last.half_width;
    const bool ends_at_its_longest = last.mean >= 10 && last.mean >= 0.9 * max->mean;
    if (!beyond_chance && !ends_at_its_longest) return;
    const std::string& owner = metrics_[index].owner;
    book_.Add(NoteKind::kGrowingQueue, index_, owner, [&] {
      return fmt::format(
          "the queue of {} was still growing: {:.4g} at the end, against a mean of "
          "{:.4g}. Its waits depend on the length of the run.",
          Quoted(owner), last.mean, mean->mean);
    });
  }

  void CheckSkewness(size_t index) {
    if (result_.dropped_by) return;  // select stopped it early on purpose, and allowed for skew.
    const Estimate& estimate = result_.metrics[index];
    const std::string& name = metrics_[index].name;
    if (IsTooSkewed(estimate)) {
      book_.Add(NoteKind::kSkewed, index_, name, [&] {
        return fmt::format(
            "{} is too skewed ({:.1f}) for {} replications, so its interval misses "
            "more often than stated. Run more, or use precision.",
            Quoted(name), estimate.skewness, estimate.n);
      });
    } else if (estimate.min == 0 && estimate.max == 0 && estimate.n > 1 &&
               estimate.n < kFewestEqualObservations) {
      book_.Add(NoteKind::kSkewed, index_, name, [&] {
        return fmt::format(
            "{} was 0 in all {} replications. If it counts something rare, that is "
            "too few for so skewed an output, and its interval is too narrow.",
            Quoted(name), estimate.n);
      });
    }
  }

  const Plan& plan_;
  int index_;
  const std::vector<MetricInfo>& metrics_;
  const ScenarioResult& result_;
  double window_share_;
  NoteBook& book_;
};

void NoteDrifts(const WarmupChoice& warmup, NoteBook& book) {
  for (const WarmupChoice::Drift& drift : warmup.drifts) {
    book.Add(NoteKind::kNoSteadyState, drift.scenario, drift.series, [&] {
      return "warmup: auto found no steady state: " +
             (drift.series.empty()
                  ? "the model has no queue, level or process that lasts long enough to judge by."
                  : Quoted(drift.series) + " was still drifting in the second half of the run.");
    });
  }
}

Note NoWinnerNote(const Plan& plan, const Selection& selection) {
  std::vector<std::string> names;
  for (const int contender : selection.contenders) names.push_back(plan.scenarios[contender].name);
  return {.kind = NoteKind::kNoWinner,
          .message = fmt::format("select gave up at the cap of {} replications, with {} still in "
                                 "contention. Raise max_replications or the tolerance.",
                                 plan.max_replications, ListNames(names, names.size())),
          .scenarios = selection.contenders};
}

}  // namespace

std::vector<Note> WriteNotes(const Plan& plan, const ExperimentResult& result,
                             std::span<const Standing> standings, const WarmupChoice& warmup) {
  NoteBook book(plan);
  NoteDrifts(warmup, book);
  std::optional<PrecisionRule> rule;
  if (plan.spec.precision) rule = PrecisionRuleOf(plan.spec);
  for (size_t i = 0; i < standings.size(); ++i) {
    const Totals& totals = *standings[i].totals;
    if (totals.replications == 0) continue;
    ScenarioCheck check(plan, result, i, book);
    check.CheckMetrics();
    check.CheckEndings(totals);
    if (rule && totals.replications == plan.max_replications) check.CheckPrecision(*rule);
    if (standings[i].kept_going) {
      book.Add(NoteKind::kKeptReplications, i, "", [&] {
        return fmt::format(
            "the experiment already had more replications than precision needs. All {} count, so a "
            "fresh run of this spec would stop sooner.",
            totals.replications);
      });
    }
  }
  std::vector<Note> notes = std::move(book).Finish();
  if (result.state == ExperimentState::kDone && result.selection && !result.selection->winner) {
    notes.push_back(NoWinnerNote(plan, *result.selection));
  }
  return notes;
}

}  // namespace manyrun
