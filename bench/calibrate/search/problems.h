// Problems whose best values are known, for measuring the optimiser.

#ifndef MANYRUN_BENCH_CALIBRATE_SEARCH_PROBLEMS_H_
#define MANYRUN_BENCH_CALIBRATE_SEARCH_PROBLEMS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "engine/study/search/optimizer.h"

namespace manyrun::calibration {

// Gives the row of each replication that a request names.
using Simulation = std::function<search::Response(const search::Request&, uint64_t seed)>;

struct SearchCase {
  std::string name;
  search::Problem problem;
  Simulation simulate;
  // The objective's mean and the constraints' means: exact, or from many other replications.
  std::function<std::vector<double>(const search::Point&)> means;
  double best = 0;
};

// Formulas with noise, whose means are exact.
std::vector<SearchCase> FormulaCases();
// `count` unordered choices that all miss a bound by `miss` standard deviations, and a dearer one
// that meets it. `draw` turns a uniform number into noise of mean 0 and variance 1.
SearchCase NearMissCase(int count, double miss, const std::function<double(double)>& draw);
// The models of this folder, by name. Making one scores its best point, which takes a while.
std::vector<std::pair<std::string, std::function<SearchCase()>>> ModelCases();

}  // namespace manyrun::calibration

#endif  // MANYRUN_BENCH_CALIBRATE_SEARCH_PROBLEMS_H_
