#include "engine/objects/arrivals.h"

#include <cmath>

#include "engine/random/continuous.h"
#include "engine/random/draw_sum.h"
#include "engine/replication/model_error.h"

namespace manyrun {
namespace {

void CheckRate(double rate) {
  if (!(rate >= 0 && rate < kInfinity)) {
    Fail("an arrival rate must be finite and 0 or more, but is {}", rate);
  }
}

}  // namespace

void ArrivalSource::Start(const Request& request) {
  if (std::isnan(request.until)) Fail("the `until` of arrivals cannot be nan");
  type_ = request.type;
  origin_ = request.origin;
  schedule_ = request.schedule;
  until_ = request.until;
  arguments_.assign(request.arguments.begin(), request.arguments.end());
  stream_.Reset(request.stream);
  gaps_.Reset();
  if (schedule_ != nullptr) {
    for (const Schedule::Step& step : schedule_->steps()) CheckRate(step.value);
    latest_arrival_ = schedule_->IntegralPointNow();
  } else {
    CheckRate(request.rate);
    mean_gap_ = 1 / std::abs(request.rate);  // -0 too gives an infinite gap.
  }
}

void ArrivalSource::DrawGaps() {
  if (sum_ != nullptr) sum_->AddTaken();
  gaps_.Refill(dist::Exponential(1), stream_);
}

bool ArrivalSource::endless() const {
  if (until_ != kInfinity) return false;
  if (schedule_ == nullptr) return mean_gap_ != kInfinity;
  const auto positive = [](const Schedule::Step& step) { return step.value > 0; };
  return schedule_->repeats() ? std::ranges::any_of(schedule_->steps(), positive)
                              : positive(schedule_->steps().back());
}

}  // namespace manyrun
