#include "engine/experiment/warmup/warmup_study.h"

#include <utility>

namespace manyrun {

WarmupStudy::WarmupStudy(const Plan& plan, Executor& executor, bool local_work)
    : finder_(plan), dispatcher_(plan, executor, finder_, {.local_work = local_work}) {}

void WarmupStudy::Start(std::function<void()> on_end) {
  dispatcher_.Start(finder_.pilot_settings(), std::move(on_end));
}

std::optional<WarmupChoice> WarmupStudy::Choice() const {
  if (dispatcher_.Inspect().state != ExperimentState::kDone) return std::nullopt;
  return finder_.Choice();
}

}  // namespace manyrun
