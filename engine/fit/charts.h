// The figures behind a histogram with densities, and a quantile-quantile plot.

#ifndef MANYRUN_ENGINE_FIT_CHARTS_H_
#define MANYRUN_ENGINE_FIT_CHARTS_H_

#include <span>

#include "engine/fit/ranking.h"
#include "engine/fit/sample.h"
#include "engine/fit/value_fit.h"

namespace manyrun::fit {

// Adds those of the sample to `result`, and those of the best few fits to them.
void AddCharts(const Sample& sample, std::span<Ranked> ranking, ValueFit& result);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_CHARTS_H_
