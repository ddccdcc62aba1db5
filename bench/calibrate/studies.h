// Measures the statistical promises, by running many experiments on models whose answers are known.
// Experiment i has the seed i + 1, so every figure is reproducible.

#ifndef MANYRUN_BENCH_CALIBRATE_STUDIES_H_
#define MANYRUN_BENCH_CALIBRATE_STUDIES_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "bench/calibrate/cases.h"
#include "engine/experiment/experiment.h"

namespace manyrun::calibration {

// Throws if `source` does not compile.
std::shared_ptr<const Model> CompileModel(std::string_view source);

// Every number in a result, exactly, as text.
std::string Transcribe(const ExperimentResult& result);

// A distribution of one replication's output.
struct Output {
  std::string_view draw;  // In the model language, given `mean`.
  double mean;
  double sd;
};

inline constexpr Output kNormal = {"normal(mean, 1)", 1, 1};
// Theory needs only 35 for 10%, where a sequential rule is at its worst.
inline constexpr Output kNarrowNormal = {"normal(mean, 0.3)", 1, 0.3};
inline constexpr Output kSkewed = {"gamma(shape=0.5, scale=2 * mean)", 1, 1.4142135623730951};
inline constexpr Output kRare = {"bernoulli(mean)", 0.01, 0.099498743710662};

// Each share is of the experiments.
struct Coverage {
  double covered = 0;
  double noted = 0;       // With any note.
  double wrong_sign = 0;  // Marked as real, on the wrong side of 0.
  double covered_or_noted = 0;
  double mean_replications = 0;
  double mean_warmup = 0;
  double mean_half_width = 0;
  double mean_squared_error = 0;
};

struct SelectionRate {
  double correct = 0;
  double mean_replications = 0;  // Over all the scenarios.
};

class Studies {
 public:
  Studies(Executor& executor, int experiments) : executor_(executor), experiments_(experiments) {}

  Coverage Cover(const Case& test) const;
  Coverage FixedCount(const Output& output, int64_t replications, bool antithetic = false) const;
  Coverage Precision(const Output& output, double relative) const;
  // The share in which all nine differences of ten independent scenarios are covered.
  double JointCoverage() const;

  // Independent scenarios. The best leads the next by `lead`, or else by `tolerance`, and each of
  // the others trails the one before by `spacing`.
  SelectionRate Select(const Output& output, int scenarios, double tolerance, double spacing,
                       std::optional<double> lead = std::nullopt) const;

  // The same share and count for a case of two scenarios, whose least mean is the first's.
  SelectionRate SelectFirst(Case test, double tolerance) const;

  // The variance of the difference between two queues whose service times differ by 3%, if they
  // were independent, over what it is with common random numbers.
  double VarianceReduction() const;

  // The share whose results are identical on 1, 2 and 8 threads, taking each way to stop in turn.
  double Reproducibility() const;

 private:
  template <typename Visit>
  void Repeat(ExperimentSpec spec, std::string_view source, std::string_view figure,
              Visit visit) const;

  Executor& executor_;
  int experiments_;
};

// How many replications give a 95% half-width of `relative`, if the variance is known.
double TheoreticalCount(const Output& output, double relative);

// How many replications in all Bechhofer's equal allocation needs, if the variance is known, to
// pick a best that leads by `tolerance` 95% of the time.
double EqualAllocationCount(const Output& output, int scenarios, double tolerance);

}  // namespace manyrun::calibration

#endif  // MANYRUN_BENCH_CALIBRATE_STUDIES_H_
