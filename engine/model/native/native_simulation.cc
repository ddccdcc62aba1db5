#include "engine/model/native/native_simulation.h"

#include <memory>
#include <utility>

namespace manyrun::native {

EventId Simulation::After(double delay, Action action, int priority) {
  if (!(delay >= 0)) Fail("a delay must be 0 or more, but is {}", delay);
  return At(now() + delay, std::move(action), priority);
}

Tally Simulation::NewTally(std::string name, std::vector<double> quantiles) {
  for (const double share : quantiles) {
    if (!(share >= 0 && share <= 1)) {
      Fail("the quantiles of `{}` must be from 0 to 1, but one is {}", name, share);
    }
  }
  auto meter = std::make_unique<manyrun::Tally>(quantiles);
  return Tally(
      static_cast<manyrun::Tally&>(Keep(std::move(name), std::move(meter), std::move(quantiles))));
}

Counter Simulation::NewCounter(std::string name) {
  return Counter(static_cast<manyrun::Counter&>(
      Keep(std::move(name), std::make_unique<manyrun::Counter>(), {})));
}

Level Simulation::NewLevel(std::string name, double initial) {
  const Level level(
      static_cast<manyrun::Level&>(Keep(std::move(name), std::make_unique<manyrun::Level>(), {})),
      *this);
  level.Set(initial);
  return level;
}

}  // namespace manyrun::native
