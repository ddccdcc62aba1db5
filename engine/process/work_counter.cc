#include "engine/process/work_counter.h"

#include <fmt/format.h>

#include <limits>

#include "engine/metrics/meter.h"
#include "engine/replication/model_error.h"

namespace manyrun {

void WorkCounter::Reset(const RunSettings& settings) {
  constexpr uint64_t kNoLimit = std::numeric_limits<uint64_t>::max();
  left_ = granted_ = kSlice;
  spent_before_grant_ = 0;
  instant_ = 0;
  spent_in_instant_ = 0;
  instant_limit_ = settings.limits.steps_per_instant;
  const bool has_end = settings.until != kInfinity || settings.max_events != kNoLimit;
  event_limit_ = has_end ? kNoLimit : settings.limits.events_without_end;
}

void WorkCounter::Rewind(const WorkCounter& earlier) {
  left_ = earlier.left_;
  granted_ = earlier.granted_;
  spent_before_grant_ = earlier.spent_before_grant_;
  instant_ = earlier.instant_;
  spent_in_instant_ = earlier.spent_in_instant_;
  // Rewound work never ends a slice, so this is the only chance to notice a cancel.
  CheckCancelled();
}

void WorkCounter::CheckLimitsAndGrant(int64_t grant) {
  spent_in_instant_ = engine_.Now() == instant_ ? spent_in_instant_ + granted_ - left_ : 0;
  instant_ = engine_.Now();
  spent_before_grant_ = spent();
  left_ = granted_ = grant;
  if (spent_in_instant_ > instant_limit_) {
    throw ModelError{
        fmt::format("time does not advance: more than the limit of {} steps ran at one instant",
                    instant_limit_),
        "make sure that the loop ends, or that each round of it waits for some time",
        ModelError::kEndless};
  }
  if (engine_.executed() > event_limit_) {
    throw ModelError{fmt::format("the replication has not ended after {} events", event_limit_),
                     "set `until` or `max_events`, or call stop()", ModelError::kEndless};
  }
}

// Checks the limits. It grants no more steps, so that the replication pauses as soon as it can.
void WorkCounter::Overrun() {
  CheckCancelled();
  CheckLimitsAndGrant(0);
  if (give_up_at_ && spent() > *give_up_at_) Fail("a lambda takes too long to be indexed");
}

void WorkCounter::CheckCancelled() const {
  if (cancelled_->load(std::memory_order_relaxed)) throw Cancelled();
}

}  // namespace manyrun
