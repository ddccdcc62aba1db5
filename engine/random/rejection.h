// Helpers for the distributions that use rejection sampling.

#ifndef MANYRUN_ENGINE_RANDOM_REJECTION_H_
#define MANYRUN_ENGINE_RANDOM_REJECTION_H_

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

#include "engine/random/portable_math.h"
#include "engine/random/stream.h"

namespace manyrun::dist::internal {

// Returns the first value that `propose(u, v)` accepts. It tries `first`, and then the stream's
// side pairs, so retries do not move the stream.
template <typename Propose>
double FirstAccepted(std::array<double, 2> first, const Stream& stream, Propose propose) {
  std::array<double, 2> uniforms = first;
  for (uint64_t attempt = 0;; ++attempt) {
    if (const std::optional<double> value = propose(uniforms[0], uniforms[1])) return *value;
    uniforms = stream.SidePair(attempt);
  }
}

// x log(x / mean) + mean - x for positive numbers, without cancellation when they are close
// (Loader, 2000).
inline double Deviance(double x, double mean) {
  const double t = (x - mean) / (x + mean);
  if (std::abs(t) > 0.01) return x * portable::Log(x / mean) + mean - x;
  const double t2 = t * t;
  return t * (x - mean + 2 * x * t2 * (1.0 / 3 + t2 * (1.0 / 5 + t2 * (1.0 / 7 + t2 / 9))));
}

}  // namespace manyrun::dist::internal

#endif  // MANYRUN_ENGINE_RANDOM_REJECTION_H_
