// Critical values of Student's t distribution that are the same on every machine.

#ifndef MANYRUN_ENGINE_STATS_STUDENT_T_H_
#define MANYRUN_ENGINE_STATS_STUDENT_T_H_

#include <cstdint>
#include <unordered_map>

#include "engine/stats/estimate.h"

namespace manyrun {

// Two-sided critical values at one level. It caches them, so it is not thread-safe.
class StudentT {
 public:
  // `risk` is 1 - confidence, and lies in (0, 1).
  explicit StudentT(double risk) : risk_(risk) {}

  double CriticalValue(int64_t degrees_of_freedom);

  // The limit for infinitely many degrees of freedom, which is less than any CriticalValue.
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

// Rounds a result of the C library to 44 bits, to make it the same on every machine. The library
// picks its double functions by processor. It does not do so for long double, but the last bits of
// those still differ between processor vendors, and this removes them.
double PortableResult(long double x);

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_STUDENT_T_H_
