#include "engine/stats/selector.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "engine/stats/interval_checks.h"
#include "engine/stats/student_t.h"

namespace manyrun {
namespace {

constexpr size_t kPanelSize = 16;
constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr double kRiskShareOfTest = 0.1;

// A jump that comes once in 100 observations shows among this many 95% of the time.
constexpr int64_t kObservationsForJumps = 300;

// Kim and Nelson's h^2. It tends to -2 ln(risk), and is larger while the variance rests on few
// observations.
double SquaredBoundaryConstant(double risk, int64_t observations) {
  const long double freedom = std::max<int64_t>(observations, kFewestObservations) - 1;
  return PortableResult(freedom *
                        std::expm1(-2 * std::log(static_cast<long double>(risk)) / freedom));
}

// The factor by which to inflate a variance. A short sample of a skewed output that has missed its
// tail looks both better and less variable than it is. The factor tends to 1 as the sample grows.
double VarianceInflation(const SkewMoments& moments) {
  constexpr double kWeight = 10;  // Chosen with bench/calibrate.
  const double skewness = moments.skewness();
  return 1 + kWeight * skewness * skewness / moments.count();
}

}  // namespace

Selector::Selector(int candidates, double tolerance, double confidence)
    : tolerance_(tolerance),
      risk_per_rival_((1 - confidence) / (candidates - 1)),
      candidates_(candidates),
      contenders_(candidates) {
  std::iota(contenders_.begin(), contenders_.end(), 0);
}

bool Selector::Observe(int candidate, std::vector<double> observations, bool are_cheap,
                       Feasibility feasibility) {
  candidates_[candidate].feasibility = feasibility;
  for (const double x : observations) candidates_[candidate].all.Add(x);
  candidates_[candidate].round = std::move(observations);
  if (++observed_ < contenders_.size()) return false;
  observed_ = 0;
  return CloseRound(are_cheap);
}

bool Selector::CloseRound(bool are_cheap) {
  const size_t before = contenders_.size();
  std::erase_if(contenders_, [this](int candidate) {
    if (candidates_[candidate].feasibility != Feasibility::kInfeasible) return false;
    candidates_[candidate].dropped_by = candidate;
    return true;
  });
  if (contenders_.size() < 2) return contenders_.size() < before || !Wants(contenders_[0]);

  FillPanel();
  for (const int candidate : contenders_) candidates_[candidate].expected_count = kNever;
  for (PanelMember& member : panel_) Compare(member, are_cheap);
  if (are_cheap && candidates_[contenders_[0]].all.count() < kObservationsForJumps) KeepRunnerUp();

  // A candidate that trails no member of the panel will run as long as the last of the others.
  double longest = kFewestObservations;
  for (const int candidate : contenders_) {
    const double expected_count = candidates_[candidate].expected_count;
    if (expected_count < kNever) longest = std::max(longest, expected_count);
  }
  for (const int candidate : contenders_) {
    candidates_[candidate].expected_count =
        std::min(candidates_[candidate].expected_count, longest);
  }

  const auto is_dropped = [this](int candidate) { return dropped_by(candidate).has_value(); };
  std::erase_if(panel_, [&](const PanelMember& member) { return is_dropped(member.candidate); });
  std::erase_if(contenders_, is_dropped);
  return contenders_.size() < before;
}

bool Selector::Wants(int candidate) const {
  return !dropped_by(candidate) && (contenders_.size() > 1 || !IsFeasible(candidate));
}

// If this round's drops would leave only the leader, reinstates the best of the dropped candidates.
void Selector::KeepRunnerUp() {
  std::vector<int> losers = contenders_;
  if (std::erase_if(losers, [this](int candidate) { return !dropped_by(candidate); }) > 1) return;
  const int runner_up = std::ranges::min(losers, [this](int a, int b) { return Leads(a, b); });
  candidates_[runner_up].dropped_by.reset();
}

// Ties are broken by index. The order is therefore strict, and the leader is never dropped.
bool Selector::Leads(int a, int b) const {
  const double mean_a = candidates_[a].all.mean();
  const double mean_b = candidates_[b].all.mean();
  return mean_a > mean_b || (mean_a == mean_b && a < b);
}

void Selector::FillPanel() {
  while (panel_.size() < std::min(kPanelSize, contenders_.size())) {
    int best = -1;
    for (const int candidate : contenders_) {
      if (!candidates_[candidate].on_panel && IsFeasible(candidate) &&
          (best < 0 || Leads(candidate, best)))
        best = candidate;
    }
    if (best < 0) return;
    candidates_[best].on_panel = true;
    panel_.push_back(
        {.candidate = best, .differences = std::vector<SkewMoments>(candidates_.size())});
  }
}

bool Selector::IsDecidable(const SkewMoments& differences, int a, int b) const {
  // (x + 0.1) - x varies in its last bits, which is no evidence about rare events.
  const double rounding =
      0x1p-48 * std::max(candidates_[a].all.magnitude(), candidates_[b].all.magnitude());
  const bool all_equal = differences.max() - differences.min() <= rounding ||
                         IsNearlyConstant(differences.sd(), std::max(candidates_[a].all.sd(),
                                                                     candidates_[b].all.sd()));
  // A member that joined the panel late must have estimated its variance from at least a quarter of
  // the observations behind the means.
  return differences.count() >= (all_equal ? kFewestEqualObservations : kFewestObservations) &&
         4 * differences.count() >= candidates_[a].all.count();
}

void Selector::Compare(PanelMember& member, bool are_cheap) {
  const Candidate& own = candidates_[member.candidate];
  const int64_t n = own.all.count();
  const double own_inflation = VarianceInflation(own.all);
  const double test_risk = kRiskShareOfTest * risk_per_rival_;
  std::optional<double> constant;
  for (const int rival : contenders_) {
    if (rival == member.candidate) continue;
    const Candidate& other = candidates_[rival];
    SkewMoments& differences = member.differences[rival];
    for (size_t i = 0; i < own.round.size(); ++i) differences.Add(own.round[i] - other.round[i]);
    if (!constant) {
      constant = SquaredBoundaryConstant(risk_per_rival_ - test_risk, differences.count());
    }

    // The sum of the differences, n * lead, crosses the boundary, height - n * tolerance / 2, at
    // n = crossing.
    const double sd = differences.sd();
    const double variance =
        sd * sd *
        std::max({own_inflation, VarianceInflation(other.all), VarianceInflation(differences)});
    const double height = *constant * variance / (2 * tolerance_);
    const double lead = std::abs(own.all.mean() - other.all.mean());
    const double crossing = height / (lead + tolerance_ / 2);
    const bool member_leads = Leads(member.candidate, rival);
    const int ahead = member_leads ? member.candidate : rival;
    Candidate& behind = candidates_[member_leads ? rival : member.candidate];
    behind.expected_count = std::min(behind.expected_count, crossing);
    if (!IsFeasible(ahead)) continue;
    if (behind.dropped_by && !Leads(ahead, *behind.dropped_by)) continue;

    const bool awaits_jumps = n < kObservationsForJumps;
    const bool is_narrow =
        IsNarrowLead(lead, n, std::max(own.all.magnitude(), other.all.magnitude()));
    if (are_cheap && awaits_jumps && is_narrow) continue;
    if (!IsDecidable(differences, member.candidate, rival)) continue;
    // The first test spares close rivals the cost of the second, which they could not pass.
    if (n >= crossing || (!(awaits_jumps && is_narrow) && n * lead * lead > 4 * variance &&
                          PassesSequentialTest(lead, variance, n, test_risk))) {
      behind.dropped_by = ahead;
    }
  }
}

}  // namespace manyrun
