// Models on which control variates could mislead, each with its true answer.

#ifndef MANYRUN_BENCH_CALIBRATE_CONTROL_CASES_H_
#define MANYRUN_BENCH_CALIBRATE_CONTROL_CASES_H_

#include <vector>

#include "bench/calibrate/cases.h"

namespace manyrun::calibration {

std::vector<Case> ControlCases();

}  // namespace manyrun::calibration

#endif  // MANYRUN_BENCH_CALIBRATE_CONTROL_CASES_H_
