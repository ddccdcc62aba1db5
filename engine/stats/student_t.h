#ifndef MANYRUN_ENGINE_STATS_STUDENT_T_H_
#define MANYRUN_ENGINE_STATS_STUDENT_T_H_

#include <cstdint>
#include <unordered_map>

#include "engine/stats/estimate.h"

namespace manyrun {

// Two-sided critical values of Student's t at one level. Remembers them, so is not thread-safe.
class StudentT {
 public:
  // `risk` is one less the confidence, in (0, 1).
  explicit StudentT(double risk) : risk_(risk) {}

  double CriticalValue(int64_t degrees_of_freedom);

  // With infinitely many degrees of freedom: less than any CriticalValue.
  double NormalCriticalValue() const;

  // NaN with fewer than two observations.
  double HalfWidth(const Estimate& estimate) {
    if (estimate.degrees_of_freedom() < 1) return kUndefined;
    return CriticalValue(estimate.degrees_of_freedom()) * estimate.standard_error;
  }

 private:
  double risk_;
  std::unordered_map<int64_t, double> known_;
};

// Rounds to 44 bits. The C library's functions of double pick their code by processor. Those of
// long double do not, but their last bits still differ between makers, and this removes those.
double PortableResult(long double x);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_STUDENT_T_H_
