// Nelder and Mead's search. A packaged one may fuse multiplies with adds, and so end at another
// point on another processor.

#ifndef MANYRUN_ENGINE_FIT_SIMPLEX_H_
#define MANYRUN_ENGINE_FIT_SIMPLEX_H_

#include <span>
#include <vector>

#include "absl/functional/function_ref.h"

namespace manyrun::fit {

// A local maximum, which is no lower than `start`. Steps of 0.1 should suit every coordinate. The
// objective may be -infinity, but not NaN.
std::vector<double> Maximize(absl::FunctionRef<double(std::span<const double>)> objective,
                             std::vector<double> start);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_SIMPLEX_H_
