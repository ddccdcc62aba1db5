// A search of the neighbouring levels and choices, for what an evolution strategy blurs.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_LOCAL_SEARCH_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_LOCAL_SEARCH_H_

#include <cstdint>
#include <vector>

#include "engine/random/stream.h"
#include "engine/study/search/ledger.h"
#include "engine/study/search/region.h"
#include "engine/study/search/task.h"

namespace manyrun::search {

struct LocalSearchRules {
  std::vector<size_t> variables;  // Those that it may change. Each has levels.
  int64_t allowance = 0;          // In observations.
  double proof_count = 1;         // As for Evolution.
};

// Starts from the best of `points`, and replaces them with finalists: the best that it found, then
// others that are nearly as good, cheaper or safer.
Task SearchLocally(const Region& region, Ledger& ledger, Stream& stream,
                   const LocalSearchRules& rules, std::vector<Point>& points);

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_LOCAL_SEARCH_H_
