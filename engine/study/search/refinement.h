// Pins down an optimum that noise hides, by fitting response surfaces around it.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_REFINEMENT_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_REFINEMENT_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/random/stream.h"
#include "engine/study/search/ledger.h"
#include "engine/study/search/matrix.h"
#include "engine/study/search/region.h"
#include "engine/study/search/task.h"

namespace manyrun::search {

struct RefinementRules {
  std::vector<size_t> variables;  // Those that it may change.
  Point centre;
  Matrix covariance;       // Of those variables, in the first points.
  Vector multipliers;      // A guess at each column's weight in the Lagrangian. The first is 1.
  int64_t allowance = 0;   // In observations.
  double proof_count = 1;  // As for Evolution.
};

// Whether the surfaces of this many variables are few enough terms for the allowance, and for
// speed.
bool CanRefine(size_t variables, int64_t allowance);

// Gives its estimate of the optimum, and then others with more or less slack in the constraints. It
// gives none, and stops early, if many points fail or are undefined.
Task Refine(const Region& region, Ledger& ledger, Stream& stream, const RefinementRules& rules,
            std::vector<Point>& finalists);

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_REFINEMENT_H_
