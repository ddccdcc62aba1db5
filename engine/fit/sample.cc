#include "engine/fit/sample.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace manyrun::fit {
namespace {

// The grid, if it is a whole number of `parts` of 1; or else 0.
double GridIn(std::span<const double> values, double parts) {
  int64_t divisor = 0;
  for (const double value : values) {
    const double scaled = value * parts;
    const double whole = std::round(scaled);
    if (std::abs(scaled) > 1e12 || std::abs(scaled - whole) > 1e-6 || (whole == 0 && scaled != 0))
      return 0;
    if (divisor != 1) divisor = std::gcd(divisor, static_cast<int64_t>(whole));
  }
  return static_cast<double>(divisor) / parts;
}

// Decimals, and seconds as parts of the larger units of time.
double FindGrid(std::span<const double> values) {
  for (const double parts : {1., 60., 1e2, 3600., 1e4, 86'400., 604'800., 1e6}) {
    if (const double grid = GridIn(values, parts); grid > 0) return grid;
  }
  return 0;
}

// Whole minutes that are shown as hours, to two decimals, are 0.02, 0.03, 0.05, 0.07 and so on.
// This finds such a grid behind the one that is `shown`, if it is coarse enough to matter; or else
// 0.
double FindHiddenGrid(std::span<const double> sorted, double shown, double spread) {
  for (const double parts : {3., 4., 6., 12., 24., 60., 1440., 3600.}) {
    const double grid = 1 / parts;
    if (shown == 0 || grid < 1.5 * shown || grid < 0.01 * spread) break;
    const auto is_near = [&](double x) {
      return std::abs(std::remainder(x, grid)) < 0.501 * shown;
    };
    if (!std::ranges::all_of(sorted, is_near)) continue;
    double by_chance = 1;
    for (size_t i = 1; i < sorted.size(); ++i)
      by_chance *= sorted[i] > sorted[i - 1] ? shown / grid : 1;
    if (by_chance < 1e-5) return grid;
  }
  return 0;
}

// Adds two points with the same weight and first three moments as `bin`: Gauss's quadrature.
void Condense(std::span<const Point> bin, double weight, std::vector<Point>& points) {
  if (bin.size() <= 2) {
    points.insert(points.end(), bin.begin(), bin.end());
    return;
  }
  const double low = bin.front().x;
  const double width = bin.back().x - low;
  double mean = 0;
  for (const Point& point : bin) mean += point.weight / weight * (point.x - low) / width;
  double second = 0;
  double third = 0;
  for (const Point& point : bin) {
    const double gap = (point.x - low) / width - mean;
    second += point.weight / weight * gap * gap;
    third += point.weight / weight * gap * gap * gap;
  }
  const double lean = third / second / 2;
  const double reach = std::sqrt(lean * lean + second);
  points.push_back({low + width * (mean + lean - reach), weight * (reach + lean) / (2 * reach)});
  points.push_back({low + width * (mean + lean + reach), weight * (reach - lean) / (2 * reach)});
}

// Bins narrow towards both ends, where a log-density bends most, down to single values.
std::vector<Point> Condensed(std::span<const Point> distinct, double total) {
  std::vector<Point> points;
  double below = 0;
  for (size_t first = 0, end = 0; first < distinct.size(); first = end) {
    const double reach = distinct[first].x + (distinct[first].x - distinct[0].x) / 3;
    double weight = distinct[end++].weight;
    for (; end < distinct.size() && distinct[end].x < reach; ++end) {
      const double more = weight + distinct[end].weight;
      if (more > std::min({below / 5, (total - below - more) / 5, total / 24})) break;
      weight = more;
    }
    Condense(distinct.subspan(first, end - first), weight, points);
    below += weight;
  }
  return points;
}

}  // namespace

Sample::Sample(std::span<const double> values)
    : sorted(values.begin(), values.end()), size(static_cast<double>(values.size())) {
  for (double& x : sorted) x += 0.0;  // Turns -0 into 0.
  std::ranges::sort(sorted);
  grid = FindGrid(sorted);
  if (const double hidden = FindHiddenGrid(sorted, grid, Quantile(0.75) - Quantile(0.25));
      hidden > 0) {
    grid = hidden;
    for (double& x : sorted) x = std::round(x / grid) * grid;
  }
  for (double& x : sorted) {
    if (x == 0 && min() == 0) {
      ++zeros;
    } else if (!distinct.empty() && x - distinct.back().x <= grid / 2) {
      x = distinct.back().x;  // Errors of arithmetic must not split equal values.
      ++distinct.back().weight;
    } else {
      distinct.push_back({x, 1});
    }
    mean += x;
  }
  mean = std::clamp(mean / size, min(), max());
  for (const double x : sorted) sd += (x - mean) * (x - mean);
  sd = std::sqrt(sd / std::max(size - 1, 1.0));
  condensed = Condensed(distinct, size - zeros);
}

double Sample::Quantile(double share) const {
  return sorted[std::min(static_cast<size_t>(share * size), sorted.size() - 1)];
}

double Sample::CountBelow(double x) const {
  return static_cast<double>(std::ranges::lower_bound(sorted, x) - sorted.begin());
}

double Sample::CountUpTo(double x) const {
  return static_cast<double>(std::ranges::upper_bound(sorted, x) - sorted.begin());
}

}  // namespace manyrun::fit
