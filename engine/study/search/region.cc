#include "engine/study/search/region.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/study/search/matrix.h"

namespace manyrun::search {
namespace {

// As shares of a row's scale. Rounding may break a row by the first.
constexpr double kRowTolerance = 1e-12;
constexpr double kRowInset = 1e-10;
constexpr int kMostSweeps = 200;

}  // namespace

Region::Region(const Problem& problem) : variables_(problem.variables) {
  // Two bounds on one sum must be one row, or their insets could leave nothing between them.
  for (LinearConstraint row : problem.linear) {
    const auto lead = std::ranges::find_if(row.coefficients, [](double x) { return x != 0; });
    if (lead != row.coefficients.end() && *lead < 0) {
      for (double& coefficient : row.coefficients) coefficient = -coefficient;
      row.low = -std::exchange(row.high, -row.low);
    }
    const auto same = std::ranges::find(rows_, row.coefficients, &LinearConstraint::coefficients);
    if (same == rows_.end()) {
      rows_.push_back(std::move(row));
    } else {
      same->low = std::max(same->low, row.low);
      same->high = std::min(same->high, row.high);
    }
  }
  for (Variable& variable : variables_) {
    const int64_t levels = variable.levels();
    if (levels > 0) {
      variable.high = variable.ValueAt(levels - 1);
      variable.low = variable.ValueAt(0);
    }
    const double length = variable.high - variable.low;
    reach_.push_back(length * length);
    continuous_reach_.push_back(levels == 0 ? length * length : 0);
  }
  for (const LinearConstraint& row : rows_) {
    double scale = 0;
    for (size_t i = 0; i < size(); ++i) {
      scale += std::abs(row.coefficients[i]) * std::max(-variables_[i].low, variables_[i].high);
    }
    row_scales_.push_back(scale > 0 ? scale : 1);
  }
}

double Region::Excess(size_t row, double sum) const {
  const double excess = std::max(rows_[row].low - sum, sum - rows_[row].high);
  // A vast range must not loosen an inequality, which has its inset to aim at.
  const double scale = rows_[row].low < rows_[row].high
                           ? std::min(row_scales_[row], 1e3 * (1 + std::abs(sum)))
                           : row_scales_[row];
  return excess > kRowTolerance * scale ? excess / row_scales_[row] : 0;
}

bool Region::Allows(const Point& point) const {
  for (size_t row = 0; row < rows_.size(); ++row) {
    if (Excess(row, Dot(rows_[row].coefficients, point)) > 0) return false;
  }
  return true;
}

// Hildreth's method: each row in turn corrects its multiplier, which pushes the point along its
// normal.
void Region::ProjectAlong(std::span<const double> reach, Point& point) const {
  Point pushed = point;
  const auto clamp = [&](size_t i) {
    point[i] = std::clamp(pushed[i], variables_[i].low, variables_[i].high);
  };
  for (size_t i = 0; i < size(); ++i) clamp(i);
  std::vector<double> multipliers(rows_.size());
  bool moved = true;
  for (int sweep = 0; moved && sweep < kMostSweeps; ++sweep) {
    moved = false;
    for (size_t r = 0; r < rows_.size(); ++r) {
      const LinearConstraint& row = rows_[r];
      const double inset = std::min(kRowInset * row_scales_[r], (row.high - row.low) / 2);
      const double sum = Dot(row.coefficients, point);
      const bool is_high = multipliers[r] != 0 ? multipliers[r] > 0 : sum > row.high;
      if (multipliers[r] == 0 && sum >= row.low && sum <= row.high) continue;
      const double gap = sum - (is_high ? row.high - inset : row.low + inset);
      if (std::abs(gap) <= kRowTolerance / 4 * row_scales_[r]) continue;

      // The sum follows at the rate of the variables that are free to move. If none is, the push
      // goes on to where the first comes free.
      double rate = 0;
      double idle = INFINITY;
      for (size_t i = 0; i < size(); ++i) {
        const double speed = reach[i] * row.coefficients[i];
        const double end = speed * gap > 0 ? variables_[i].low : variables_[i].high;
        if (speed == 0 || point[i] == end) continue;
        rate += speed * row.coefficients[i];
        idle = std::min(idle, std::abs((pushed[i] - point[i]) / speed));
      }
      if (rate == 0) continue;
      double push = gap / rate + std::copysign(idle, gap);
      if (row.low < row.high && (multipliers[r] + push > 0) != is_high) push = -multipliers[r];
      multipliers[r] += push;
      for (size_t i = 0; i < size(); ++i) {
        pushed[i] -= push * reach[i] * row.coefficients[i];
        clamp(i);
      }
      moved = moved || push != 0;
    }
  }
}

Point Region::Project(Point point) const {
  ProjectAlong(reach_, point);
  return point;
}

// Of the moves by one level that lessen the excess, makes the one that strays least from `target`
// for what it gains.
bool Region::StepTowardsConstraints(const Point& target, Point& point) const {
  std::vector<double> sums;
  double excess = 0;
  for (size_t r = 0; r < rows_.size(); ++r) {
    sums.push_back(Dot(rows_[r].coefficients, point));
    excess += Excess(r, sums[r]);
  }
  std::optional<std::pair<size_t, double>> best;
  double least_cost = INFINITY;
  for (size_t i = 0; i < size(); ++i) {
    const int64_t now = variables_[i].LevelOf(point[i]);
    for (const int64_t level : {now - 1, now + 1}) {
      if (level < 0 || level >= variables_[i].levels()) continue;
      const double value = variables_[i].ValueAt(level);
      double gain = excess;
      for (size_t r = 0; r < rows_.size(); ++r) {
        gain -= Excess(r, sums[r] + rows_[r].coefficients[i] * (value - point[i]));
      }
      if (gain <= kRowTolerance) continue;
      const double cost = std::abs((value - target[i]) / (value - point[i])) / gain;
      if (cost < least_cost) {
        least_cost = cost;
        best = {i, value};
      }
    }
  }
  if (best) point[best->first] = best->second;
  return best.has_value();
}

std::optional<Point> Region::Repair(const Point& point) const {
  const Point target = Project(point);
  Point repaired = target;
  for (size_t i = 0; i < size(); ++i) {
    if (variables_[i].levels() > 0)
      repaired[i] = variables_[i].ValueAt(variables_[i].LevelOf(target[i]));
  }
  for (size_t step = 0; !Allows(repaired); ++step) {
    ProjectAlong(continuous_reach_, repaired);
    if (Allows(repaired)) break;
    if (step > 2 * size() || !StepTowardsConstraints(target, repaired)) return std::nullopt;
  }
  return repaired;
}

std::optional<Point> Region::Draw(Stream& stream) const {
  Point point;
  for (const Variable& variable : variables_) point.push_back(variable.Quantile(stream.Uniform()));
  return Repair(point);
}

}  // namespace manyrun::search
