#ifndef MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_CHOICE_H_
#define MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_CHOICE_H_

#include <string>
#include <vector>

namespace manyrun {

struct WarmupChoice {
  struct Drift {
    int scenario;
    std::string series;  // Empty if there was too little to judge by.
  };

  double length = 0;
  std::vector<Drift> drifts;  // A few for each scenario that has no steady state.
  // A period of the model that the window does not hold whole, or that leaves no room for a
  // warm-up. 0 if there is none.
  double partial_period = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_WARMUP_WARMUP_CHOICE_H_
