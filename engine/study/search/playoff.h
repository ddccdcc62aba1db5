// Chooses among a few finalists, and tests their constraints.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_PLAYOFF_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_PLAYOFF_H_

#include <cstdint>
#include <vector>

#include "engine/study/search/ledger.h"
#include "engine/study/search/optimizer.h"
#include "engine/study/search/task.h"

namespace manyrun::search {

struct PlayoffRules {
  int64_t allowance = 0;  // In observations.
  double risk = 0.05;     // Of calling any finalist feasible that is not.
  // Whether the first finalist rests on more evidence than the playoff can buy, and so wins unless
  // another is clearly better.
  bool favours_first = false;
};

// Runs the finalists on replications that had no part in choosing them, and gives each its verdict.
// If the allowance is too small for them all, the last are left out.
Task RunPlayoff(Ledger& ledger, const std::vector<Point>& finalists, PlayoffRules rules,
                Answer& answer);

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_PLAYOFF_H_
