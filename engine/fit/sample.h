// Observed values, in the forms that fitting needs.

#ifndef MANYRUN_ENGINE_FIT_SAMPLE_H_
#define MANYRUN_ENGINE_FIT_SAMPLE_H_

#include <cstddef>
#include <span>
#include <vector>

namespace manyrun::fit {

struct Point {
  double x;
  double weight;
};

struct Sample {
  // There is at least one value, and all are finite.
  explicit Sample(std::span<const double> values);

  double min() const { return sorted.front(); }
  double max() const { return sorted.back(); }
  // The least value that has over this share of the values at or below it.
  double Quantile(double share) const;
  double CountBelow(double x) const;
  double CountUpTo(double x) const;

  std::vector<double> sorted;
  double size = 0;
  double mean = 0;
  double sd = 0;
  double grid = 0;   // The greatest step of which all are multiples, or 0 if none is plain.
  double zeros = 0;  // They are counted only if no value is negative.
  // Each distinct value and its count, in order, apart from `zeros`.
  std::vector<Point> distinct;
  // A few hundred points, over which a smooth function has very nearly the same weighted sum as
  // over `distinct`. So a search for a maximum costs little more for a million values than for 100.
  std::vector<Point> condensed;
};

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_SAMPLE_H_
