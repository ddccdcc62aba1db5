#include "engine/study/search/optimizer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <set>

#include "engine/random/stream.h"

namespace manyrun::search {
namespace {

using ::testing::ElementsAre;
using Row = std::vector<double>;
// The stream is the replication's. An empty row is a failure.
using Simulation = std::function<Row(const Point&, Stream&)>;

double Square(double x) { return x * x; }

// Runs a search, and checks every promise of the header on the way.
class Driver {
 public:
  Driver(const Problem& problem, Simulation simulation)
      : problem_(problem),
        simulation_(std::move(simulation)),
        optimizer_(Optimizer::Create(problem).value()) {
    EXPECT_EQ(optimizer_->Ask().size(), 1);
    Finish();
  }

  void Extend(int64_t budget) {
    optimizer_->Extend(problem_.budget = budget);
    Finish();
  }

  const Optimizer* operator->() const { return optimizer_.get(); }
  const Point& point(std::optional<int64_t> id) const {
    return optimizer_->trials().at(id.value()).point;
  }
  const Point& winner() const { return point(optimizer_->answer().winner); }

 private:
  void Finish() {
    while (!optimizer_->Ask().empty()) {
      std::vector<Response> responses;
      std::set<Point> points;
      for (const Request& request : optimizer_->Ask()) {
        EXPECT_TRUE(points.insert(request.point).second);
        Check(request);
        Response& response = responses.emplace_back();
        for (int64_t i = request.first; i < request.first + request.count; ++i) {
          Stream stream({problem_.seed, static_cast<uint64_t>(i)});
          const Row row = simulation_(request.point, stream);
          response.failed = response.failed || row.empty();
          response.values.insert(response.values.end(), row.begin(), row.end());
        }
      }
      optimizer_->Tell(responses);
    }
    EXPECT_EQ(optimizer_->replications(), spent_);
    EXPECT_LE(spent_, problem_.budget);
    EXPECT_EQ(optimizer_->trials().size(), ends_.size());
    const Answer& answer = optimizer_->answer();
    std::vector<int64_t> feasible = answer.runners_up;
    if (answer.winner) feasible.push_back(*answer.winner);
    for (const int64_t id : feasible)
      EXPECT_EQ(optimizer_->trials()[id].verdict, Verdict::kFeasible);
  }

  void Check(const Request& request) {
    ASSERT_LE(request.id, std::ssize(ends_));
    EXPECT_GE(request.first, ends_[request.id]);
    ends_[request.id] = request.first + request.count;
    spent_ += request.count;
    EXPECT_GT(request.count, 0);
    EXPECT_EQ(request.first % problem_.block + request.count % problem_.block, 0);
    for (size_t i = 0; i < request.point.size(); ++i) {
      const Variable& variable = problem_.variables[i];
      const double value = request.point[i];
      EXPECT_EQ(value, variable.levels() > 0 ? variable.ValueAt(variable.LevelOf(value))
                                             : std::clamp(value, variable.low, variable.high));
    }
    for (const auto& [coefficients, low, high] : problem_.linear) {
      const double sum =
          std::inner_product(coefficients.begin(), coefficients.end(), request.point.begin(), 0.0);
      EXPECT_NEAR(sum, std::clamp(sum, low, high), 1e-7);
    }
  }

  Problem problem_;
  Simulation simulation_;
  std::unique_ptr<Optimizer> optimizer_;
  std::map<int64_t, int64_t> ends_;
  int64_t spent_ = 0;
};

// Stock costs 1, and a shortage 5, so it is best to cover exponential demand with a chance of 0.8.
Row Newsvendor(const Point& x, Stream& stream) {
  return {x[0] + 5 * std::max(stream.Exponential() - x[0], 0.0)};
}

TEST(OptimizerTest, FindsTheBestMeanOfSkewedCosts) {
  const Driver search({.variables = {{0, 20}}, .start = {15}, .budget = 5000}, Newsvendor);
  EXPECT_NEAR(search.winner()[0], std::log(5), 0.25);
  EXPECT_THAT(search.point(0), ElementsAre(15));
  EXPECT_EQ(search->milestones().back().id, search->answer().winner);
}

TEST(OptimizerTest, IsPreciseWhenCommonNumbersCancelTheNoise) {
  const Driver search(
      {.variables = {{-5, 5}, {-5, 5}, {0, 5}}, .start = {4, 4, 4}, .budget = 5000},
      [](const Point& x, Stream& stream) {
        return Row{Square(x[0] - 1) + 50 * Square(x[0] + x[1]) + x[2] + 100 * stream.Normal()};
      });
  EXPECT_THAT(search.winner(), testing::Pointwise(testing::DoubleNear(1e-3), {1.0, -1.0, 0.0}));
}

TEST(OptimizerTest, SharesOutAFixedTotalAndPicksAChoice) {
  std::vector<Variable> variables(3, {0, 12, 1});
  variables.push_back({.choices = {0, 1, 2, 3}, .ordered = false});
  const Driver search({.variables = variables,
                       .start = {0, 0, 0, 0},
                       .linear = {{{1, 1, 1, 0}, 9, 9}},
                       .budget = 4000},
                      [](const Point& x, Stream& stream) {
                        return Row{Square(x[0] - 2) + Square(x[1] - 4) + Square(x[2] - 6) +
                                   (x[3] != 2) + x[0] * stream.Normal() / 4};
                      });
  EXPECT_THAT(search.winner(), ElementsAre(1, 3, 5, 2));
}

Driver Staffing(double target, uint64_t seed = 0) {
  return {
      {.variables = {{0, 9, 1}}, .start = {1}, .constraints = 1, .budget = 2000, .seed = seed},
      [=](const Point& x, Stream& stream) { return Row{x[0], target - x[0] + stream.Normal()}; }};
}

TEST(OptimizerTest, FindsTheCheapestThatMeetsAConstraint) {
  EXPECT_THAT(Staffing(4.5).winner(), ElementsAre(5));
}

TEST(OptimizerTest, SeldomPassesAPointThatMissesByAHair) {
  int passed = 0;
  int too_close = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Driver search = Staffing(4.0001, seed);
    passed += search.winner()[0] < 5;
    too_close += search->answer().too_close && search.point(search->answer().too_close)[0] == 4;
  }
  EXPECT_LE(passed, 2);
  EXPECT_GE(too_close, 34);
}

TEST(OptimizerTest, GivesTheNearestIfNothingIsFeasible) {
  const Driver search = Staffing(11);
  EXPECT_FALSE(search->answer().winner);
  EXPECT_THAT(search.point(search->answer().nearest), ElementsAre(9));
  EXPECT_EQ(search->trials()[*search->answer().nearest].verdict, Verdict::kInfeasible);
}

TEST(OptimizerTest, StaysJustInsideAContinuousConstraint) {
  // With x * y at least 4, x + y is least at (2, 2).
  const Driver search(
      {.variables = {{0.1, 10}, {0.1, 10}}, .start = {9, 5}, .constraints = 1, .budget = 6000},
      [](const Point& x, Stream& stream) {
        return Row{x[0] + x[1], 4 * stream.Exponential() / (x[0] * x[1]) - 1};
      });
  EXPECT_GE(search.winner()[0] * search.winner()[1], 4);
  EXPECT_LT(search.winner()[0] + search.winner()[1], 4.6);
}

TEST(OptimizerTest, DoesNotTakeAnUnseenEventForAnImpossibleOne) {
  const Driver search({.variables = {{0, 1, 1}}, .start = {0}, .constraints = 1, .budget = 200},
                      [](const Point& x, Stream& stream) {
                        return Row{x[0], (stream.Uniform() < 0.0002) - 0.0001};
                      });
  EXPECT_FALSE(search->answer().winner);
}

TEST(OptimizerTest, AvoidsPointsThatFailOrAreUndefined) {
  const Driver search(
      {.variables = {{0, 10}, {0, 10}}, .start = {8, 8}, .budget = 3000},
      [](const Point& x, Stream&) { return x[0] < 2 ? Row() : Row{x[1] < 3 ? NAN : x[0] + x[1]}; });
  EXPECT_THAT(search.winner(), testing::Pointwise(testing::DoubleNear(0.1), {2.0, 3.0}));
  for (const Trial& trial : search->trials()) {
    EXPECT_EQ(trial.verdict, trial.point[0] < 2   ? Verdict::kFailed
                             : trial.point[1] < 3 ? Verdict::kUndefined
                                                  : Verdict::kFeasible);
    EXPECT_EQ(trial.bad_replication >= 0, trial.verdict != Verdict::kFeasible);
  }
}

TEST(OptimizerTest, StopsIfTheStartFails) {
  const Driver search({.variables = {{0, 1}}, .start = {0}, .budget = 100},
                      [](const Point&, Stream&) { return Row(); });
  EXPECT_EQ(search->trials().size(), 1);
  EXPECT_FALSE(search->answer().winner);
}

TEST(OptimizerTest, RepeatsItselfAndCanBeExtended) {
  const Problem problem = {.variables = {{0, 20}}, .start = {15}, .budget = 100};
  Driver search(problem, Newsvendor);
  EXPECT_EQ(search.winner(), Driver(problem, Newsvendor).winner());
  search.Extend(5000);
  EXPECT_GT(search->replications(), 4000);
  EXPECT_NEAR(search.winner()[0], std::log(5), 0.25);
}

TEST(OptimizerTest, RefusesBadProblems) {
  const auto code = [](const std::function<void(Problem&)>& spoil) {
    Problem problem = {.variables = {{0, 9, 1}, {0, 9, 1}}, .start = {0, 0}, .budget = 100};
    spoil(problem);
    return Optimizer::Create(problem).status().code();
  };
  using enum absl::StatusCode;
  EXPECT_EQ(code([](Problem&) {}), kOk);
  EXPECT_EQ(code([](Problem& p) { p.budget = LeastBudget() - 1; }), kInvalidArgument);
  EXPECT_EQ(code([](Problem& p) { p.variables[0].low = 10; }), kInvalidArgument);
  EXPECT_EQ(code([](Problem& p) { p.variables[0].high = INFINITY; }), kInvalidArgument);
  EXPECT_EQ(code([](Problem& p) { p.start.pop_back(); }), kInvalidArgument);
  EXPECT_EQ(code([](Problem& p) { p.linear = {{{1, 1}, 19, INFINITY}}; }), kFailedPrecondition);
  EXPECT_EQ(code([](Problem& p) { p.linear = {{{2, 2}, 5, 5}}; }), kFailedPrecondition);
  EXPECT_EQ(code([](Problem& p) { p.linear = {{{3, 5}, 17, 17}}; }), kOk);
}

TEST(OptimizerTest, KeepsItsPromisesOnOddProblems) {
  const std::vector<Variable> kinds = {{0, 1},
                                       {0, 1, 1},
                                       {-3, 3, 0.1},
                                       {0, 0},
                                       {-1e9, 1e9},
                                       {0, 1e6, 1},
                                       {.choices = {0}},
                                       {.choices = {0, 1, 50}},
                                       {.choices = {0, 1, 2}, .ordered = false}};
  for (uint64_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Stream dice({.seed = seed, .site = 1});
    const auto below = [&](int limit) { return static_cast<int>(dice.Uniform() * limit); };
    Problem problem = {.constraints = below(3), .block = 1 + below(4) / 3, .seed = seed};
    problem.budget = LeastBudget(problem.block) + below(1 + below(1500));
    for (int i = seed % 50 == 0 ? kMostVariables : 1 + below(5); i > 0; --i)
      problem.variables.push_back(kinds[below(9)]);
    problem.start.assign(problem.variables.size(), below(3));
    if (below(3) == 0) problem.linear = {{Row(problem.variables.size(), 1), -INFINITY, 2}};
    const int shape = below(6);
    Driver search(problem, [&](const Point& x, Stream& stream) {
      const double sum = std::accumulate(x.begin(), x.end(), 0.0);
      const double value = Row{0,
                               sum,
                               std::abs(sum) + sum * stream.Normal(),
                               1e300 * stream.Normal(),
                               stream.Uniform() < 0.01 ? NAN : sum,
                               std::floor(sum * stream.Exponential())}[shape];
      Row row(problem.constraints + 1, 1 - value + stream.Normal() * (shape % 2));
      row[0] = value;
      return row;
    });
    search.Extend(problem.budget + below(300));
    if (shape != 4) {
      EXPECT_NE(search->answer().winner.has_value(), search->answer().nearest.has_value());
    }
  }
}

}  // namespace
}  // namespace manyrun::search
