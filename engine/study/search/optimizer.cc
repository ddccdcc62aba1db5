// The budget goes in turn to runs of an evolution strategy from different starts, to the best of
// those runs, to a local search if some variables have few levels, to response surfaces if noise
// hides the others, and to a playoff. The shares were measured with bench/calibrate/search.

#include "engine/study/search/optimizer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <iterator>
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
constexpr double kExploringShare = 0.25;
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
  // What may be spent before the playoff.
  int64_t allowance() const { return ledger_.left() - for_playoff_; }
  bool is_constrained() const { return problem_.constraints > 0; }

  Task Search(Point start) {
    const int64_t budget = ledger_.left();
    if (ledger_.spent() == 0) co_await RunStart();
    if (trials()[0].verdict == Verdict::kFailed) co_return;
    for_playoff_ = static_cast<int64_t>(budget * (is_constrained() ? 0.3 : 0.02)) + 12;
    settings_ = {
        .pairs = static_cast<int>(std::lround(std::clamp(std::sqrt(budget) / 8, 3.0, 24.0))),
        .least_count = std::max<int64_t>(2, budget / kMostPoints),
        .proof_count = for_playoff_ / 2.5};

    std::vector<Point> finalists;
    co_await Explore(start);
    co_await Exploit(start, finalists);
    // With these, the answer is no worse than the start, and something is likely to be feasible.
    finalists.insert(finalists.begin() + std::min<int64_t>(std::ssize(finalists), 2), start);
    const std::optional<int64_t> safest = SafestTrial();
    if (safest && is_constrained()) {
      const Point& safe = trials()[*safest].point;
      finalists.insert(finalists.begin() + 2, safe);
      for (const double share : {0.1, 0.3}) {
        Point between = finalists[0];
        for (const size_t i : Variables(/*coarse=*/false))
          between[i] += share * (safe[i] - between[i]);
        finalists.push_back(region_.Repair(between).value_or(safe));
      }
    }

    Answer answer;
    const PlayoffRules rules = {ledger_.left(), 1 - problem_.confidence, !is_constrained()};
    co_await RunPlayoff(ledger_, finalists, rules, answer);
    if (!answer.winner && !answer.nearest)
      (is_constrained() ? answer.nearest : answer.winner) = SafestTrial();
    const bool had_winner = answer_.winner &&
                            trials()[*answer_.winner].verdict != Verdict::kInfeasible &&
                            !ledger_.IsBad(*answer_.winner);
    if (!answer.winner && had_winner) {
      // An earlier search showed it feasible.
      answer = {.winner = answer_.winner};
      ledger_.trials()[*answer.winner].verdict = Verdict::kFeasible;
    }
    answer_ = answer;
  }

  Task RunStart() {
    std::vector<Ledger::Order> first(1);
    first[0].count = std::clamp<int64_t>(ledger_.left() / 500, 2, 30);
    co_await ledger_.Run(first);
    const std::vector<double>& means = trials()[0].means;
    if (!means.empty() &&
        std::all_of(means.begin() + 1, means.end(), [](double mean) { return mean <= 0; }))
      ledger_.MarkBest(0, means[0]);
  }

  // Carries on with the best run, and hands over to the methods that finish better than it does.
  Task Exploit(const Point& start, std::vector<Point>& finalists) {
    Evolution& run = *best_run_;
    const int64_t whole = allowance();
    const auto for_local_search = [&] {
      const double share = static_cast<double>(Variables(/*coarse=*/true).size()) / region_.size();
      return static_cast<int64_t>(share > 0 ? whole * (0.15 + 0.45 * share) : 0);
    };
    const auto for_fine = [&] { return allowance() - for_local_search(); };
    const auto is_time_to_refine = [&] {
      return run.IsNoiseBound() && allowance() < whole * 0.9 &&
             CanRefine(Variables(/*coarse=*/false).size(), for_fine());
    };
    while (!run.IsFinished() && !is_time_to_refine() && run.CanStep(for_fine())) {
      co_await run.Step(for_fine());
      run.MarkProgress();
    }

    finalists = run.Estimates();
    const bool refines = is_time_to_refine();
    Point centre = finalists[finalists.size() / 2];
    if (for_local_search() > 0) {
      for (const Evolution& other : runs_) finalists.push_back(other.Estimates()[0]);
      finalists.push_back(start);
      const LocalSearchRules rules = {Variables(/*coarse=*/true),
                                      refines ? for_local_search() : allowance(),
                                      settings_.proof_count};
      co_await SearchLocally(region_, ledger_, stream_, rules, finalists);
      centre = finalists[0];
    }
    std::vector<Point> refined;
    if (refines) {
      const std::vector<size_t> fine = Variables(/*coarse=*/false);
      const RefinementRules rules = {fine,
                                     centre,
                                     run.Covariance(fine),
                                     run.Multipliers(),
                                     allowance(),
                                     settings_.proof_count};
      co_await Refine(region_, ledger_, stream_, rules, refined);
      if (refined.empty()) {
        while (!run.IsFinished() && run.CanStep(allowance())) co_await run.Step(allowance());
        std::ranges::copy(run.Estimates(), std::inserter(finalists, finalists.begin()));
      } else if (!is_constrained()) {
        finalists.resize(1);
      }
    }
    if (refined.empty() && is_constrained()) refined = run.Ladder(finalists[0]);
    finalists.insert(finalists.begin(), refined.begin(), refined.end());
  }

  // Makes runs from the start and from random points, each until it settles, and picks the best.
  Task Explore(const Point& start) {
    const auto share = static_cast<int64_t>(allowance() * kExploringShare);
    const int64_t end = ledger_.spent() + share;
    runs_.clear();
    for (std::optional<Point> from = start; from; from = region_.Draw(stream_)) {
      Evolution& run = runs_.emplace_back(region_, ledger_, stream_, *from, settings_);
      const int64_t spent = ledger_.spent();
      while (!run.IsSettled() && run.CanStep(end - ledger_.spent())) {
        co_await run.Step(std::min(ledger_.left() / 2, 3 * (end - ledger_.spent())));
        if (runs_.size() == 1) run.MarkProgress();
      }
      const int64_t cost = ledger_.spent() - spent;
      if (runs_.size() >= kMostRuns || ledger_.spent() + cost > end || cost == 0) break;
    }
    best_run_ = &runs_[0];
    if (runs_.size() == 1) co_return;

    Panel panel(ledger_);
    std::vector<Panel::Member> members;
    for (const Evolution& run : runs_) members.push_back(panel.Add(run.Estimates()[0]));
    const std::vector<Panel::Member> distinct = panel.Members();
    co_await panel.Raise(distinct, std::clamp<int64_t>(share / 8 / distinct.size(), 2, 400),
                         ledger_.left() / 2);
    double least = INFINITY;
    for (size_t i = 0; i < members.size(); ++i) {
      if (!panel.IsKnown(members[i])) continue;
      std::vector<double> means;
      for (size_t c = 0; c < ledger_.width(); ++c)
        means.push_back(panel.moments(members[i], c).mean());
      double merit = 0;
      for (const Evolution& judge : runs_) merit += judge.Merit(means);
      if (merit < least) {
        least = merit;
        best_run_ = &runs_[i];
      }
    }
  }

  // The point that looked furthest inside the constraints, and of equals the dearest, since a cheap
  // one may only have been lucky. With no constraints, the one that looked best.
  std::optional<int64_t> SafestTrial() const {
    const auto key = [&](int64_t id) {
      const std::vector<double>& means = trials()[id].means;
      return is_constrained()
                 ? std::pair(*std::max_element(means.begin() + 1, means.end()), -means[0])
                 : std::pair(means[0], 0.0);
    };
    std::optional<int64_t> safest;
    for (int64_t id = 0; id < std::ssize(trials()); ++id) {
      if (!ledger_.IsBad(id) && (!safest || key(id) < key(*safest))) safest = id;
    }
    return safest;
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
  Evolution::Settings settings_;
  int64_t for_playoff_ = 0;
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
