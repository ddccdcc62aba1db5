// Sobol indices of the means of a simulation's metrics, with each variable uniform on its range.

#ifndef MANYRUN_ENGINE_STUDY_SENSITIVITY_SOBOL_H_
#define MANYRUN_ENGINE_STUDY_SENSITIVITY_SOBOL_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/study/search/variable.h"

namespace manyrun::sensitivity {

struct Problem {
  std::vector<search::Variable> variables;
  int metrics = 1;     // How many values each replication gives.
  int64_t budget = 0;  // The most replications that it may ask for in all.
  double confidence = 0.95;
  uint64_t seed = 0;
};

int64_t DefaultBudget(int variables);
// Anything less is refused.
int64_t LeastBudget(int variables);

// The mean of a metric while one variable is near `value`, and the others vary.
struct EffectPoint {
  double value = 0;
  double mean = 0;
  double half_width = 0;
};

// What one variable does to one metric. The indices are shares of Indices::variance. They are not
// clipped to [0, 1], and are NaN unless Indices::varies.
struct Effect {
  double first = 0;
  double first_half_width = 0;
  double total = 0;
  double total_half_width = 0;
  std::vector<EffectPoint> main_effect;  // For each level, or each of up to 12 parts of the range.
};

// Of one metric.
struct Indices {
  double mean = 0;
  double variance = 0;        // Of the metric's mean, as the variables vary.
  double noise_variance = 0;  // Between replications of one point, on average.
  bool varies = false;        // Whether `variance` was shown to be above 0.
  // The rows of the design that count, and those left out because a point of theirs failed or was
  // undefined. If many were left out, the indices describe only the rest of the ranges.
  int64_t rows = 0;
  int64_t rows_left_out = 0;
  std::vector<Effect> effects;  // For each variable.
};

// Call Ask, run what it asks for, call Tell, and repeat until Ask gives nothing. What it asks
// depends only on the problem and what it was told, to the bit and on any machine. Not thread-safe.
class SobolStudy {
 public:
  // Fails with InvalidArgument if the problem is malformed.
  static absl::StatusOr<std::unique_ptr<SobolStudy>> Create(Problem problem);

  virtual ~SobolStudy() = default;

  // The next batch, which stays the same until Tell. It has at most a few thousand requests. Each
  // has an id of its own, even if another has an equal point.
  virtual const std::vector<search::Request>& Ask() const = 0;
  // Takes a response to each request, in order. A row has `metrics` values.
  virtual void Tell(std::span<const search::Response> responses) = 0;
  // Once Ask gives nothing, raises the budget to this total. What has run still counts.
  virtual void Extend(int64_t budget) = 0;

  virtual int64_t replications() const = 0;
  // For each metric, from what it has been told so far.
  virtual std::vector<Indices> Estimate() const = 0;
};

}  // namespace manyrun::sensitivity

#endif  // MANYRUN_ENGINE_STUDY_SENSITIVITY_SOBOL_H_
