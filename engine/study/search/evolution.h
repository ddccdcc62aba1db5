// An evolution strategy for noisy values with constraints on their means.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_EVOLUTION_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_EVOLUTION_H_

#include <cstdint>
#include <vector>

#include "engine/random/stream.h"
#include "engine/study/search/distribution.h"
#include "engine/study/search/ledger.h"
#include "engine/study/search/region.h"
#include "engine/study/search/task.h"

namespace manyrun::search {

// One run of it, from one starting point.
class Evolution {
 public:
  struct Settings {
    int pairs = 4;            // Of draws, in each generation.
    int64_t least_count = 2;  // Of observations, for each draw.
    // How many observations the playoff will have to show a point feasible. The run aims inside
    // each constraint by what that many can show.
    double proof_count = 1;
  };

  Evolution(const Region& region, Ledger& ledger, Stream& stream, const Point& start,
            const Settings& settings);

  // Whether `allowance` pays for another generation.
  bool CanStep(int64_t allowance) const { return allowance >= size() * settings_.least_count; }
  // Runs a generation, which takes a part of the `allowance` that is left for all of them.
  Task Step(int64_t allowance);
  // Tells the ledger of the last generation's centre, if that looked feasible.
  void MarkProgress();

  // Whether noise makes up much of the differences that it follows.
  bool IsNoiseBound() const;
  // Whether it has found its valley, so that more generations would only refine the answer.
  bool IsSettled() const;
  // Whether they would not even do that.
  bool IsFinished() const;
  bool IsCoarse(size_t variable) const { return distribution_.IsCoarse(variable); }

  Matrix Covariance(const std::vector<size_t>& variables) const;
  Vector Multipliers() const;  // Each column's weight in the Lagrangian.
  // The augmented Lagrangian of a point with these means. Less is better.
  double Merit(const std::vector<double>& means) const;

  // Estimates of the best point, the most trusted first. There is at least one.
  std::vector<Point> Estimates() const;
  // Points on a line through `point`, from just outside the constraints that bind to well inside
  // them, the likeliest winner first. Coarse variables stay as they are.
  std::vector<Point> Ladder(const Point& point) const;

 private:
  // The centre is the last of the points.
  struct Generation {
    int64_t count = 0;
    std::vector<Point> points;
    std::vector<std::vector<double>> rows;   // For each point. Empty if it is bad.
    std::vector<std::vector<double>> means;  // The same.
  };
  // The objective, or a constraint.
  struct Column {
    double spread = 0;      // Between the points of a generation.
    double noise = 0;       // The standard deviation of one observation.
    double level = 0;       // A constraint's value at the centre, with its margin, in spreads.
    double multiplier = 0;  // Of Lagrange, in spreads.
    Point covariance;       // With each variable.
    double variance = 0;
  };
  struct Footprint {
    Point centre;
    int64_t cost = 0;
  };

  int64_t size() const { return 2 * settings_.pairs + 1; }
  double Margin(size_t column) const;
  void MeasureColumns(const Generation& generation);
  std::vector<double> Merits(const Generation& generation) const;
  double NoiseShare(const Generation& generation) const;

  double SuccessRate(const Generation& generation, const std::vector<double>& merits) const;
  Point AverageCentre(double share) const;

  const Region& region_;
  Ledger& ledger_;
  Stream& stream_;
  Settings settings_;
  Distribution distribution_;
  Point centre_;  // Repaired.
  std::vector<Column> columns_;
  double count_;            // The observations that each point should have.
  double noise_share_ = 0;  // Of the variance between the points' merits.
  int narrow_for_ = 0;      // Generations in a row.
  int flat_for_ = 0;        // The same.
  std::vector<Footprint> trail_;
  // The last centre, and its objective smoothed over the generations that agree with it.
  int64_t centre_id_ = -1;
  double progress_ = 0;
  double progress_count_ = 0;
};

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_EVOLUTION_H_
