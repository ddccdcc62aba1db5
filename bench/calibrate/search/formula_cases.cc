#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "bench/calibrate/search/problems.h"
#include "engine/random/portable_math.h"
#include "engine/random/stream.h"

namespace manyrun::calibration {
namespace {

using search::Point;
using search::Variable;
using Row = std::vector<double>;
using Means = std::function<Row(const Point&)>;

double Square(double x) { return x * x; }
double Sum(const Point& x) { return std::accumulate(x.begin(), x.end(), 0.0); }

// `common` is the same at every point, as common random numbers would be at best. `own` is not.
using Sampler = std::function<Row(const Point&, Stream& common, Stream& own)>;

Simulation Sampled(Sampler sampler) {
  return [sampler = std::move(sampler)](const search::Request& request, uint64_t seed) {
    uint64_t site = 1;
    for (const double value : request.point) site = MixBits(site + std::bit_cast<uint64_t>(value));
    search::Response response;
    for (uint64_t replication = request.first;
         std::cmp_less(replication, request.first + request.count); ++replication) {
      Stream common({seed, replication});
      Stream own({seed, replication, site});
      for (const double value : sampler(request.point, common, own))
        response.values.push_back(value);
    }
    return response;
  };
}

// Each column gets normal noise of its `sd`, half of whose variance is common to all points.
SearchCase WithNoise(std::string name, search::Problem problem, const Means& means, const Row& sd,
                     double best) {
  problem.constraints = static_cast<int>(sd.size()) - 1;
  const auto sampler = [=](const Point& x, Stream& common, Stream& own) {
    Row row = means(x);
    for (size_t c = 0; c < row.size(); ++c)
      row[c] += sd[c] * (common.Normal() + own.Normal()) / std::numbers::sqrt2;
    return row;
  };
  return {std::move(name), std::move(problem), Sampled(sampler), means, best};
}

search::Problem Box(size_t size, const Variable& variable, double start, int64_t budget) {
  return {.variables = std::vector(size, variable), .start = Point(size, start), .budget = budget};
}

// The least cost of whole amounts from 0 to `most` that add up to `total`, if each cost is convex.
double Allocate(size_t size, int total, int most, const std::function<double(size_t, int)>& cost) {
  std::vector<int> amounts(size);
  for (int unit = 0; unit < total; ++unit) {
    const auto extra = [&](size_t i) {
      return amounts[i] < most ? cost(i, amounts[i] + 1) - cost(i, amounts[i]) : INFINITY;
    };
    size_t best = 0;
    for (size_t i = 1; i < size; ++i) best = extra(i) < extra(best) ? i : best;
    ++amounts[best];
  }
  double sum = 0;
  for (size_t i = 0; i < size; ++i) sum += cost(i, amounts[i]);
  return sum;
}

// Each product's demand is exponential. A unit costs 1, and sells for 5.
SearchCase Newsvendors(size_t size, int64_t budget) {
  const auto mean = [](size_t i) { return 2.0 + static_cast<double>(i % 7) * 3; };
  const auto means = [=](const Point& x) {
    double cost = 0;
    for (size_t i = 0; i < size; ++i) cost += x[i] + 5 * mean(i) * portable::Exp(-x[i] / mean(i));
    return Row{cost};
  };
  const auto sampler = [=](const Point& x, Stream& common, Stream&) {
    double cost = 0;
    for (size_t i = 0; i < size; ++i)
      cost += x[i] + 5 * std::max(mean(i) * common.Exponential() - x[i], 0.0);
    return Row{cost};
  };
  Point best;
  for (size_t i = 0; i < size; ++i) best.push_back(mean(i) * portable::Log(5));
  return {"stock of " + std::to_string(size), Box(size, {0, 100}, 50, budget), Sampled(sampler),
          means, means(best)[0]};
}

SearchCase Valley() {
  const auto means = [](const Point& x) {
    double sum = 0;
    for (size_t i = 1; i < x.size(); ++i)
      sum += 100 * Square(x[i] - Square(x[i - 1])) + Square(1 - x[i - 1]);
    return Row{sum};
  };
  return WithNoise("curved valley", Box(4, {-2, 2}, -1, 10'000), means, {0.1}, 0);
}

// The start is in the shallower of two pits, and most of the square is flat.
SearchCase TwoPits() {
  const auto means = [](const Point& x) {
    return Row{std::min({10.0, 3 + Square(x[0] - 2) + Square(x[1] - 2),
                         2 * Square(x[0] - 8) + 2 * Square(x[1] - 7)})};
  };
  return WithNoise("two pits", Box(2, {0, 10}, 1, 10'000), means, {1}, 0);
}

SearchCase Terraces() {
  const auto means = [](const Point& x) {
    double sum = 0;
    for (size_t i = 0; i < x.size(); ++i) sum += std::floor(std::abs(x[i] - 15.0 * i - 10) / 8);
    return Row{sum};
  };
  return WithNoise("terraces", Box(6, {0, 100, 1}, 100, 10'000), means, {1}, 0);
}

// The best rule depends on the machine, and the best speed and crew on both.
SearchCase Mixed() {
  const Variable five = {.choices = {0, 1, 2, 3, 4}, .ordered = false};
  const auto means = [](const Point& x) {
    const double machine = Row{2, 1, 3, 0, 2.5}[static_cast<size_t>(x[0])];
    const double rule = std::fmod(x[1] * 2 + x[0], 5) / 4;
    return Row{machine + rule + Square(x[2] - 4 - x[0] / 2) / 4 + Square(x[3] - 7 - x[1]) / 8 +
               Square(x[4] - 0.3) * 10};
  };
  return WithNoise("mixed kinds",
                   {.variables = {five, five, {0, 10}, {1, 20, 1}, {0, 1}},
                    .start = {0, 0, 1, 1, 1},
                    .budget = 10'000},
                   means, {1}, 0);
}

// Exactly 40 places are shared among 12 buffers.
SearchCase Buffers() {
  const auto cost = [](size_t i, double places) {
    return Square(2.0 + static_cast<double>(i % 6)) / (1 + places);
  };
  const auto means = [=](const Point& x) {
    double sum = 0;
    for (size_t i = 0; i < x.size(); ++i) sum += cost(i, x[i]);
    return Row{sum};
  };
  search::Problem problem = Box(12, {0, 20, 1}, 0, 24'000);
  problem.linear = {{Row(12, 1), 40, 40}};
  return WithNoise("buffers", problem, means, {1}, Allocate(12, 40, 20, cost));
}

// The fewest staff whose total delay is within a bound, which lies between two totals' best delays.
SearchCase Staff(size_t size, int64_t budget) {
  const auto delay = [](size_t i, double staff) {
    return Square(2.0 + static_cast<double>(i % 5)) / (1 + staff);
  };
  const int best = 5 * static_cast<int>(size);
  const double bound = (Allocate(size, best, 15, delay) + Allocate(size, best - 1, 15, delay)) / 2;
  const auto means = [=](const Point& x) {
    double sum = -bound;
    for (size_t i = 0; i < size; ++i) sum += delay(i, x[i]);
    return Row{Sum(x), sum};
  };
  return WithNoise("staff of " + std::to_string(size), Box(size, {0, 15, 1}, 1, budget), means,
                   {0, 1}, best);
}

// Each hour has its own service level, which is flat far from its need.
SearchCase Hours() {
  const auto need = [](size_t i) { return 3.0 + static_cast<double>(i * 5 % 9); };
  const auto means = [=](const Point& x) {
    Row row = {Sum(x)};
    for (size_t i = 0; i < x.size(); ++i)
      row.push_back(0.8 - portable::NormalCdf((x[i] - need(i) + 1.7) / 1.5));
    return row;
  };
  Row sd(13, 0.1);
  sd[0] = 0;
  double best = 0;
  for (size_t i = 0; i < 12; ++i) best += need(i);
  return WithNoise("twelve constraints", Box(12, {0, 20, 1}, 15, 24'000), means, sd, best);
}

// By Lagrange, the best speeds are in proportion to the roots of the loads, which add up to 21.
SearchCase Speeds() {
  const auto means = [](const Point& x) {
    double delay = -21;
    for (size_t i = 0; i < x.size(); ++i) delay += Square(i + 1.0) / x[i];
    return Row{Sum(x), delay};
  };
  return WithNoise("speeds", Box(6, {0.1, 20}, 10, 12'000), means, {0, 2}, 21);
}

// Of 30 projects, the 10 that may be done should be the most valuable.
SearchCase Projects() {
  const auto means = [](const Point& x) {
    double loss = 0;
    for (size_t i = 0; i < x.size(); ++i) loss -= x[i] * static_cast<double>(i * 7 % 30);
    return Row{loss};
  };
  search::Problem problem = Box(30, {0, 1, 1}, 0, 20'000);
  problem.linear = {{Row(30, 1), -INFINITY, 10}};
  return WithNoise("yes or no", problem, means, {5}, -245);
}

// The least reserve that an exponential loss exceeds on at most 2% of days.
SearchCase Reserve() {
  const auto means = [](const Point& x) { return Row{x[0], portable::Exp(-x[0]) - 0.02}; };
  const auto sampler = [](const Point& x, Stream& common, Stream&) {
    return Row{x[0], (common.Exponential() > x[0]) - 0.02};
  };
  search::Problem problem = Box(1, {0, 20}, 1, 10'000);
  problem.constraints = 1;
  return {"rare event", problem, Sampled(sampler), means, portable::Log(50)};
}

}  // namespace

std::vector<SearchCase> FormulaCases() {
  return {Newsvendors(1, 1000),
          Newsvendors(10, 20'000),
          Newsvendors(100, 200'000),
          Valley(),
          TwoPits(),
          Terraces(),
          Mixed(),
          Buffers(),
          Projects(),
          Staff(5, 10'000),
          Staff(20, 40'000),
          Hours(),
          Speeds(),
          Reserve()};
}

SearchCase NearMissCase(int count, double miss, const std::function<double(double)>& draw) {
  Variable choice = {.ordered = false};
  for (int i = 0; i <= count; ++i) choice.choices.push_back(i);
  const auto means = [=](const Point& x) { return x[0] < count ? Row{0, miss} : Row{1, -1}; };
  const auto sampler = [=](const Point& x, Stream&, Stream& own) {
    Row row = means(x);
    row[1] += draw(own.Uniform());
    return row;
  };
  return {"near miss",
          {.variables = {choice}, .start = {0}, .constraints = 1, .budget = 2000},
          Sampled(sampler),
          means,
          1};
}

}  // namespace manyrun::calibration
