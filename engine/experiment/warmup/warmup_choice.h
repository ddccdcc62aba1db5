#ifndef MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_CHOICE_H_
#define MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_CHOICE_H_

#include <string>
#include <vector>

namespace manyrun {

// The warm-up that an experiment uses, and what the pilots found that its notes should mention.
struct WarmupChoice {
  // A series that had not settled by the end of the pilots.
  struct Drift {
    int scenario;
    std::string series;  // Empty if there was too little data to judge.
  };

  double length = 0;
  std::vector<Drift> drifts;  // A few for each scenario that has no steady state.
  // A period of the model that does not fit a whole number of times after the warm-up, or that
  // leaves no room for a warm-up. 0 if there is none.
  double partial_period = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_CHOICE_H_
