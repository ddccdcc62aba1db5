#include "engine/objects/state.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "engine/random/site_key.h"

namespace manyrun {
namespace {

std::string ShareName(const StateVariable::Option& option, const MetricWriter& writer) {
  return writer.wants_names() ? "share[" + option.label + "]" : "";
}

}  // namespace

StateVariable::StateVariable(ProcessScheduler& scheduler, Conditions& conditions,
                             std::vector<Option> options)
    : Observable(scheduler, conditions), options_(std::move(options)) {
  uint64_t hash = 0;
  for (const Option& option : options_) hash = MixBits(hash) ^ KeyOfName(option.label);
  signature_ = static_cast<double>(hash);
}

bool StateVariable::Enter(Value value) {
  const auto found = std::ranges::find_if(options_, [value](const Option& option) {
    return option.value.SameAs(value) || option.value.number() == value.number();
  });
  scheduler_.work().SpendWithoutPause(found - options_.begin());
  if (found == options_.end()) return false;
  options_[index_].time = TimeIn(current(), scheduler_.now());
  since_ = scheduler_.now();
  index_ = static_cast<size_t>(found - options_.begin());
  Changed();
  return true;
}

void StateVariable::Restart(double now) {
  for (Option& option : options_) {
    option.time_in_warmup += TimeIn(option, now);
    option.time = 0;
  }
  since_ = now;
}

void StateVariable::Report(const ReportWindow& window, MetricWriter& writer) const {
  for (const Option& option : options_) {
    writer.Add(ShareName(option, writer), TimeIn(option, window.end) / window.length);
  }
}

void StateVariable::Sample(double now, MetricWriter& writer) const {
  for (const Option& option : options_) {
    writer.AddSeries(ShareName(option, writer), option.time_in_warmup + TimeIn(option, now), now);
  }
}

}  // namespace manyrun
