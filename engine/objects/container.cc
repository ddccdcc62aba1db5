#include "engine/objects/container.h"

#include "engine/replication/model_error.h"

namespace manyrun {

Container::Container(ProcessScheduler& scheduler, Conditions& conditions, double capacity,
                     double initial)
    : Stock(scheduler, conditions, capacity, initial) {
  if (!(capacity >= 0)) Fail("a container's capacity must be 0 or more, but is {}", capacity);
  if (!(initial >= 0 && initial <= capacity)) {
    Fail("a container's initial level must be from 0 to its capacity, {}, but is {}", capacity,
         initial);
  }
}

void Container::Serve() {
  while (true) {
    if (Claim* get = gets_.front(); get && TryGet(scheduler_, *get->process, get->quantity)) {
      WakeGet(scheduler_, *get);
    } else if (Claim* put = puts_.front();
               put && TryPut(scheduler_, *put->process, put->quantity)) {
      Wake(scheduler_, *put, /*is_full=*/false);
    } else {
      return;
    }
  }
}

void Container::CheckAmountSlowPath(double amount) const {
  if (!(amount >= 0 && amount < kInfinity)) {
    Fail("an amount must be finite and 0 or more, but is {}", amount);
  }
  if (amount * kRoundingTolerance > capacity_) {
    Fail("the amount {} is more than `{}` can hold, which is {}", amount, name, capacity_);
  }
}

}  // namespace manyrun
