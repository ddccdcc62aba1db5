#ifndef MANYRUN_ENGINE_STATS_SELECTOR_H_
#define MANYRUN_ENGINE_STATS_SELECTOR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/stats/moments.h"

namespace manyrun {

// Finds the candidate with the largest mean, by a fully sequential procedure on paired differences:
// Paulson's boundary, with Kim and Nelson's updated variances. If the best leads the rest by
// `tolerance`, it is kept with probability `confidence`. Not thread-safe.
//
// Paulson's bound holds at all times at once, so a comparison may be skipped without harm. Each
// candidate therefore meets only a panel of the leaders, and the cost is linear in their number.
//
// That boundary needs observations in proportion to 1 / tolerance, however plain the loser. So a
// tenth of the risk goes to a second rule that ignores the tolerance: a sequential t test.
class Selector {
 public:
  Selector(int candidates, double tolerance, double confidence);

  // Gives a contender's next observations. Once each contender has had the same number, the round
  // closes and the losers are dropped. Returns whether any were.
  //
  // Neither rule can allow for a rare, large jump that has not been seen. While observations
  // `are_cheap`, narrow leads and the final verdict wait for a few hundred, to give one a chance.
  bool Observe(int candidate, std::vector<double> observations, bool are_cheap = false);

  const std::vector<int>& contenders() const { return contenders_; }  // Ascending.
  std::optional<int> dropped_by(int candidate) const { return candidates_[candidate].dropped_by; }

  // About how many observations a contender will get, in all.
  double ExpectedObservations(int candidate) const { return candidates_[candidate].horizon; }

 private:
  struct Candidate {
    SkewMoments all;
    std::vector<double> round;
    double horizon = kFewestObservations;  // When it is expected to lose or win.
    bool on_panel = false;
    std::optional<int> dropped_by;
  };
  struct Judge {
    int candidate;
    std::vector<SkewMoments> differences;  // From each candidate, since it joined the panel.
  };

  bool CloseRound(bool are_cheap);
  void KeepRunnerUp();
  bool Leads(int a, int b) const;
  void FillPanel();
  void Compare(Judge& judge, bool are_cheap);
  bool IsDecidable(const SkewMoments& differences, int a, int b) const;

  double tolerance_;
  double risk_per_rival_;
  std::vector<Candidate> candidates_;
  std::vector<int> contenders_;
  std::vector<Judge> panel_;
  size_t observed_ = 0;  // Contenders, in this round.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_SELECTOR_H_
