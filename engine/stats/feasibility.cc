#include "engine/stats/feasibility.h"

#include <cmath>

#include "engine/stats/student_t.h"

namespace manyrun {

bool PassesSequentialTest(double mean, double variance, int64_t observations, double risk) {
  const long double n = observations;
  const long double explained = n * mean * mean / ((n - 1) * variance + n * mean * mean);
  const long double log_ratio = -(std::log(n + 1) + n * std::log1p(-explained * n / (n + 1))) / 2;
  return PortableResult(log_ratio + std::log(static_cast<long double>(risk))) >= 0;
}

}  // namespace manyrun
