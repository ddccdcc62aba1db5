// The budget goes in turn to runs of an evolution strategy from different starts, to the best of
// those runs, to a local search if some variables have few levels, and to a playoff.

#include "engine/study/search/optimizer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "engine/random/stream.h"
#include "engine/study/search/evolution.h"
#include "engine/study/search/ledger.h"
#include "engine/study/search/local_search.h"
#include "engine/study/search/panel.h"
#include "engine/study/search/playoff.h"
#include "engine/study/search/refinement.h"
#include "engine/study/search/region.h"
#include "engine/study/search/task.h"

namespace manyrun::search {
namespace {

constexpr uint64_t kSearchSite = 0x5ea2c4;
constexpr int kTriesForAStart = 300;
constexpr size_t kMostRuns = 8;
// A large budget buys more observations of each point, since every point is kept and reported.
constexpr int64_t kMostPoints = 20'000;

absl::Status CheckProblem(const Problem& problem) {
  const size_t size = problem.variables.size();
  if (absl::Status status = CheckVariables(problem.variables); !status.ok()) return status;
  const auto is_point = [&](const std::vector<double>& values) {
    return values.size() == size &&
           std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
  };
  if (!is_point(problem.start))
    return absl::InvalidArgumentError("the start needs a finite value for each variable");
  for (const LinearConstraint& row : problem.linear) {
    if (!is_point(row.coefficients) || !(row.low < INFINITY && row.high > -INFINITY)) {
      return absl::InvalidArgumentError(
          "a linear constraint needs a bound, and a finite coefficient for each variable");
    }
    if (row.low > row.high)
      return absl::FailedPreconditionError("a linear constraint's bounds contradict each other");
  }
  if (problem.constraints < 0 || problem.block < 1 || problem.block > kFirstFreshReplication ||
      !(problem.confidence > 0 && problem.confidence < 1)) {
    return absl::InvalidArgumentError(
        "the number of constraints, the block or the confidence is out of range");
  }
  if (problem.budget < LeastBudget(problem.block) || problem.budget > kFirstFreshReplication) {
    return absl::InvalidArgumentError(fmt::format("the budget must be from {} to {} replications",
                                                  LeastBudget(problem.block),
                                                  kFirstFreshReplication));
  }
  return absl::OkStatus();
}

class StagedOptimizer final : public Optimizer {
 public:
  explicit StagedOptimizer(Problem problem)
      : problem_(std::move(problem)),
        region_(problem_),
        ledger_(problem_),
        stream_({.seed = problem_.seed, .site = kSearchSite}) {}

  // False if it finds no allowed point.
  bool Start() {
    std::optional<Point> start = region_.Repair(problem_.start);
    for (int tries = 0; !start && tries < kTriesForAStart; ++tries) start = region_.Draw(stream_);
    if (!start) return false;
    ledger_.Enter(*start);
    task_.emplace(Search(*start)).Start();
    return true;
  }

  const std::vector<Request>& Ask() const override { return ledger_.batch(); }
  void Tell(std::span<const Response> responses) override { ledger_.Resume(responses); }

  void Extend(int64_t budget) override {
    if (!Ask().empty()) return;
    ledger_.set_budget(std::min(budget, kFirstFreshReplication));
    if (ledger_.left() < LeastBudget() || trials()[0].verdict == Verdict::kFailed) return;
    task_.emplace(Search(trials()[answer_.winner.value_or(answer_.nearest.value_or(0))].point))
        .Start();
  }

  int64_t replications() const override { return ledger_.replications(); }
  const std::vector<Trial>& trials() const override { return ledger_.trials(); }
  const std::vector<Milestone>& milestones() const override { return ledger_.milestones(); }
  const Answer& answer() const override { return answer_; }

 private:
  Task Search(Point start) {
    const int64_t budget = ledger_.left();
    const bool is_constrained = problem_.constraints > 0;
    if (ledger_.spent() == 0) {
      std::vector<Ledger::Order> first(1);
      first[0].count = std::clamp<int64_t>(budget / 500, 2, 30);
      co_await ledger_.Run(first);
      if (trials()[0].verdict == Verdict::kFailed) co_return;
      const std::vector<double>& means = trials()[0].means;
      if (!means.empty() &&
          std::all_of(means.begin() + 1, means.end(), [](double mean) { return mean <= 0; }))
        ledger_.MarkBest(0, means[0]);
    }
    const auto for_playoff = static_cast<int64_t>(budget * (is_constrained ? 0.3 : 0.05)) + 12;
    const Evolution::Settings settings = {
        .pairs = static_cast<int>(std::clamp(std::sqrt(budget) / 8.0, 3.0, 24.0) + 0.5),
        .least_count = std::max<int64_t>(2, budget / kMostPoints),
        .proof_count = for_playoff / 2.5};

    co_await Explore(start, settings, (ledger_.left() - for_playoff) * 0.25);
    Evolution& run = *best_run_;
    const int64_t for_search = ledger_.left() - for_playoff;
    const auto allowance = [&] { return ledger_.left() - for_playoff; };
    const auto for_local_search = [&] {
      const double coarse_share =
          static_cast<double>(Variables(/*coarse=*/true).size()) / region_.size();
      return static_cast<int64_t>(coarse_share > 0 ? for_search * (0.15 + 0.45 * coarse_share) : 0);
    };
    const auto is_time_to_refine = [&] {
      return run.IsNoiseBound() && allowance() < for_search * 0.9 &&
             CanRefine(Variables(/*coarse=*/false).size(), allowance() - for_local_search());
    };
    while (!run.IsFinished() && !is_time_to_refine() &&
           run.CanStep(allowance() - for_local_search())) {
      co_await run.Step(allowance() - for_local_search());
      run.MarkProgress();
    }

    std::vector<Point> finalists = run.Estimates();
    const bool refines = is_time_to_refine();
    if (for_local_search() > 0) {
      for (const Evolution& other : runs_) finalists.push_back(other.Estimates()[0]);
      finalists.push_back(start);
      const LocalSearchRules rules = {Variables(/*coarse=*/true),
                                      refines ? for_local_search() : allowance(),
                                      settings.proof_count};
      co_await SearchLocally(region_, ledger_, stream_, rules, finalists);
    }
    std::vector<Point> refined;
    if (refines) {
      const std::vector<size_t> fine = Variables(/*coarse=*/false);
      const RefinementRules rules = {fine,
                                     finalists[for_local_search() > 0 ? 0 : 1],
                                     run.Covariance(fine),
                                     run.Multipliers(),
                                     allowance(),
                                     settings.proof_count};
      co_await Refine(region_, ledger_, stream_, rules, refined);
      if (refined.empty()) {
        while (!run.IsFinished() && run.CanStep(allowance())) co_await run.Step(allowance());
        refined = run.Estimates();
        if (is_constrained) refined = run.Ladder(refined[0]);
      }
    } else if (is_constrained) {
      refined = run.Ladder(finalists[0]);
    }
    if (refines && !is_constrained) finalists.resize(1);
    finalists.insert(finalists.begin(), refined.begin(), refined.end());
    // The start is there so that the answer is not worse than it.
    finalists.insert(finalists.begin() + std::min<int64_t>(std::ssize(finalists), 2), start);
    const double risk = 1 - problem_.confidence;
    co_await RunPlayoff(ledger_, finalists, {ledger_.left(), risk, !is_constrained}, answer_);
    if (!answer_.winner && ledger_.left() >= 2) co_await FallBack(risk);
    if (!answer_.winner && !answer_.nearest) {
      const std::vector<int64_t> ranked = RankTrials();
      if (!ranked.empty()) (is_constrained ? answer_.nearest : answer_.winner) = ranked[0];
    }
  }

  // Starts runs until the allowance is spent, and picks the best. An earlier search's best run is
  // among them.
  Task Explore(const Point& start, const Evolution::Settings& settings, double share) {
    const int64_t end = ledger_.spent() + static_cast<int64_t>(share);
    const size_t first = runs_.size();
    int64_t cost = 0;
    for (std::optional<Point> from = start; from; from = region_.Draw(stream_)) {
      Evolution& run = runs_.emplace_back(region_, ledger_, stream_, *from, settings);
      const int64_t spent = ledger_.spent();
      while (!run.IsSettled() && run.CanStep(end - ledger_.spent())) {
        co_await run.Step(std::min(ledger_.left() / 2, 3 * (end - ledger_.spent())));
        if (runs_.size() == 1) run.MarkProgress();
      }
      cost = ledger_.spent() - spent;
      if (runs_.size() - first >= kMostRuns || ledger_.spent() + cost > end || cost == 0) break;
    }
    best_run_ = &runs_[first];
    if (runs_.size() - first == 1) co_return;

    Panel panel(ledger_);
    std::vector<Panel::Member> members;
    for (size_t i = first; i < runs_.size(); ++i)
      members.push_back(panel.Add(runs_[i].Estimates()[0]));
    std::vector<Panel::Member> distinct(panel.size());
    for (size_t i = 0; i < distinct.size(); ++i) distinct[i] = i;
    co_await panel.Raise(distinct, std::clamp<int64_t>(share / 8 / distinct.size(), 2, 400),
                         ledger_.left() / 2);
    double least = INFINITY;
    for (size_t i = 0; i < members.size(); ++i) {
      if (!panel.IsKnown(members[i])) continue;
      std::vector<double> means;
      for (size_t c = 0; c < ledger_.width(); ++c)
        means.push_back(panel.moments(members[i], c).mean());
      double merit = 0;
      for (size_t judge = first; judge < runs_.size(); ++judge) merit += runs_[judge].Merit(means);
      if (merit < least) {
        least = merit;
        best_run_ = &runs_[first + i];
      }
    }
  }

  // When no finalist was feasible, tries the points that looked most so.
  Task FallBack(double risk) {
    std::vector<Point> finalists;
    for (const int64_t id : RankTrials()) {
      if (finalists.size() < 8) finalists.push_back(trials()[id].point);
    }
    if (finalists.empty()) co_return;
    Answer second;
    const int64_t left = ledger_.left();
    co_await RunPlayoff(ledger_, finalists, {left, risk / 2, false}, second);
    if (!second.too_close && second.winner) second.too_close = answer_.too_close;
    if (second.winner || !answer_.nearest) answer_ = second;
  }

  // The points that have means and were not tested: those that broke the constraints least, and
  // then those with the best objectives.
  std::vector<int64_t> RankTrials() const {
    std::vector<int64_t> ids;
    for (int64_t id = 0; id < std::ssize(trials()); ++id) {
      const Trial& trial = trials()[id];
      if (!trial.means.empty() &&
          (problem_.constraints == 0 || trial.verdict == Verdict::kUntested))
        ids.push_back(id);
    }
    std::ranges::stable_sort(ids, {}, [&](int64_t id) {
      const std::vector<double>& means = trials()[id].means;
      return std::pair(means.size() > 1 ? *std::max_element(means.begin() + 1, means.end()) : 0,
                       means[0]);
    });
    return ids;
  }

  std::vector<size_t> Variables(bool coarse) const {
    std::vector<size_t> variables;
    for (size_t i = 0; i < region_.size(); ++i) {
      if (region_[i].levels() != 1 && best_run_->IsCoarse(i) == coarse) variables.push_back(i);
    }
    return variables;
  }

  Problem problem_;
  Region region_;
  Ledger ledger_;
  Stream stream_;
  std::deque<Evolution> runs_;
  Evolution* best_run_ = nullptr;
  Answer answer_;
  std::optional<Task> task_;
};

}  // namespace

int64_t DefaultBudget(int variables) {
  return std::clamp<int64_t>(int64_t{2000} * variables, 10'000, 200'000);
}

int64_t LeastBudget(int64_t block) { return 50 * block; }

absl::StatusOr<std::unique_ptr<Optimizer>> Optimizer::Create(Problem problem) {
  if (absl::Status status = CheckProblem(problem); !status.ok()) return status;
  auto optimizer = std::make_unique<StagedOptimizer>(std::move(problem));
  if (!optimizer->Start())
    return absl::FailedPreconditionError(
        "found no point in the ranges that meets the constraints on the parameters");
  return optimizer;
}

}  // namespace manyrun::search
