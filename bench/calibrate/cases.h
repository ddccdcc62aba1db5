// Models whose intervals are easy to get wrong, each with its true answer.

#ifndef MANYRUN_BENCH_CALIBRATE_CASES_H_
#define MANYRUN_BENCH_CALIBRATE_CASES_H_

#include <string>
#include <vector>

#include "engine/experiment/plan/spec.h"

namespace manyrun::calibration {

struct Case {
  std::string name;
  std::string source;
  ExperimentSpec spec;  // With no count of replications.
  std::string figure;   // Of the last scenario; if there are two, its difference from the first.
  double truth;
};

// Rare events, long tails, cycles and pooled figures.
std::vector<Case> HardCases();
Case HardCase(const std::string& name);
// Going without insurance looks 0.4 cheaper from day to day, amid noise, and costs 0.6 more.
Case RareJumpUnderNoise();

}  // namespace manyrun::calibration

#endif  // MANYRUN_BENCH_CALIBRATE_CASES_H_
