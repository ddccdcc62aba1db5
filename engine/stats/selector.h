// Ranking and selection: the procedure behind `select`.

#ifndef MANYRUN_ENGINE_STATS_SELECTOR_H_
#define MANYRUN_ENGINE_STATS_SELECTOR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/stats/feasibility.h"
#include "engine/stats/moments.h"

namespace manyrun {

// Finds the candidate with the largest mean, by a fully sequential procedure on paired differences:
// Paulson's boundary, with Kim and Nelson's updated variances. If the best leads the rest by
// `tolerance`, it is kept with probability `confidence`. Not thread-safe.
//
// Paulson's bound holds at all times at once, so a comparison may be skipped without harm. Each
// candidate is therefore compared only with a small panel of the leading candidates, and the cost
// is linear in the number of candidates.
//
// That boundary needs observations in proportion to 1 / tolerance, however clearly a candidate is
// losing. So 10% of the risk is spent on a second rule that ignores the tolerance: a sequential t
// test.
class Selector {
 public:
  Selector(int candidates, double tolerance, double confidence);

  // Gives a contender's next observations. Once each contender has had the same number, the round
  // closes and the losers are dropped. Returns whether any is no longer wanted.
  //
  // Neither rule can allow for a rare, large jump that has not been seen. So while observations
  // `are_cheap`, narrow leads and the final choice wait for a few hundred observations.
  //
  // Under constraints, a candidate can drop others only once it is feasible, which it must then
  // stay. One that is infeasible is dropped by itself.
  bool Observe(int candidate, std::vector<double> observations, bool are_cheap = false,
               Feasibility feasibility = Feasibility::kFeasible);

  // Whether the candidate needs more observations.
  bool Wants(int candidate) const;

  const std::vector<int>& contenders() const { return contenders_; }  // Ascending.
  std::optional<int> dropped_by(int candidate) const { return candidates_[candidate].dropped_by; }

  // An estimate of the total number of observations that a contender will get.
  double ExpectedObservations(int candidate) const { return candidates_[candidate].expected_count; }

 private:
  struct Candidate {
    SkewMoments all;
    std::vector<double> round;
    double expected_count =
        kFewestObservations;  // The count at which it is expected to lose or win.
    bool on_panel = false;
    Feasibility feasibility = Feasibility::kUntested;
    std::optional<int> dropped_by;
  };
  struct PanelMember {
    int candidate;
    std::vector<SkewMoments> differences;  // From each candidate, since this one joined the panel.
  };

  bool IsFeasible(int candidate) const {
    return candidates_[candidate].feasibility == Feasibility::kFeasible;
  }
  bool CloseRound(bool are_cheap);
  void KeepRunnerUp();
  bool Leads(int a, int b) const;
  void FillPanel();
  void Compare(PanelMember& member, bool are_cheap);
  bool IsDecidable(const SkewMoments& differences, int a, int b) const;

  double tolerance_;
  double risk_per_rival_;
  std::vector<Candidate> candidates_;
  std::vector<int> contenders_;
  std::vector<PanelMember> panel_;
  size_t observed_ = 0;  // The contenders that have reported in this round.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_SELECTOR_H_
