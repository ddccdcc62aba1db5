#include "engine/model/native/native_replicator.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <limits>
#include <optional>
#include <utility>

#include "engine/random/site_key.h"
#include "engine/replication/model_error.h"

namespace manyrun::native {
namespace {

constexpr auto kSlice = std::chrono::milliseconds(1);
constexpr int kEventsPerClockReading = 16;
// The work that one event counts as, in Outcome::steps and against RunLimits::steps_per_instant.
constexpr int64_t kStepsPerEvent = 50;

// Runs some of the model's code. Returns what went wrong, if anything did.
template <typename Code>
std::optional<Diagnostic> Guard(Code code) {
  try {
    code();
    return std::nullopt;
  } catch (const ModelError& error) {
    return Diagnostic{.message = error.message, .hint = error.hint};
  } catch (const std::exception& error) {
    return Diagnostic{.message = std::string("the model threw an exception: ") + error.what()};
  } catch (...) {
    return Diagnostic{.message = "the model threw something that is not a std::exception"};
  }
}

}  // namespace

void NativeReplicator::Describe(BoundNativeModel& bound, const RunSettings& settings) {
  Start(bound, settings, 0, nullptr);
  std::vector<MetricInfo> metrics;
  std::vector<MetricInfo> series;
  bound.startup_error = Guard([&] {
    Construct();
    recorder_.Describe(metrics, series);
    for (const Output& output : outputs_) {
      metrics.push_back(
          {std::string(output.name), std::string(output.name), MetricSource::kOutput});
    }
    if (std::ssize(metrics) > settings.limits.metrics) {
      Fail("the model has more than the limit of {} metrics",
           static_cast<double>(settings.limits.metrics));
    }
    for (const MetricInfo& metric : metrics) {
      if (!bound.metric_index.emplace(metric.name, bound.metric_index.size()).second) {
        Fail("two metrics are called `{}`", metric.name);
      }
    }
  });
  bound.declarations = declarations_;
  bound.metrics = std::make_shared<const std::vector<MetricInfo>>(std::move(metrics));
  bound.series = std::make_shared<const std::vector<MetricInfo>>(std::move(series));
  DropModel();
}

void NativeReplicator::Start(const BoundModel& model, const RunSettings& settings,
                             uint64_t replication, const TraceSink* trace) {
  DropModel();
  bound_ = static_cast<const BoundNativeModel*>(&model);
  settings_ = settings;
  replication_ = replication;
  trace_ = trace;
  stage_ = Stage::kConstructing;
  instant_ = 0;
  events_at_instant_ = 0;
  engine_.Reset();
  const uint64_t most_events = std::numeric_limits<int64_t>::max();
  engine_.SetEventLimit(static_cast<int64_t>(std::min(settings.max_events, most_events)))
      .IgnoreError();
  recorder_.Start(settings);
  streams_.clear();
  meters_.clear();
  declarations_.clear();
}

// The model is destroyed after the actions that refer to it, and before the streams and meters that
// its destructor may use.
void NativeReplicator::DropModel() {
  trace_ = nullptr;
  stage_ = Stage::kOver;
  engine_.Clear();
  outputs_.clear();
  model_.reset();
}

Progress NativeReplicator::Advance(const std::atomic<bool>& cancelled) {
  bool finished = false;
  std::optional<Diagnostic> error = Guard([&] { finished = RunSlice(cancelled); });
  if (!error && !finished) return Progress::kPaused;
  DropModel();
  if (!error) return Progress::kFinished;
  error_ = *std::move(error);
  return Progress::kFailed;
}

void NativeReplicator::Construct() {
  model_ = constructor_(*this);
  stage_ = Stage::kRunning;
}

// Returns whether the replication is over.
bool NativeReplicator::RunSlice(const std::atomic<bool>& cancelled) {
  const auto deadline = std::chrono::steady_clock::now() + kSlice;
  if (stage_ == Stage::kConstructing) {
    Construct();
    if (const auto& error = bound_->startup_error) throw ModelError{error->message, error->hint};
    if (declarations_ != bound_->declarations) {
      FailWithHint("let only parameters decide which metrics there are",
                   "the model makes other metrics than it did in replication 0");
    }
  }
  do {
    for (int i = 0; i < kEventsPerClockReading; ++i) {
      if (cancelled.load(std::memory_order_relaxed)) return false;
      if (!Step()) {
        Finish();
        return true;
      }
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

// Runs one event, or passes the end of the warm-up or of a series' interval. Returns false when the
// replication is over.
bool NativeReplicator::Step() {
  const double horizon = recorder_.horizon();
  const auto run = [this](auto& event) {
    CheckEventLimits();
    event.payload();
  };
  if (engine_.Next(horizon, run)) return true;
  const bool was_warming_up = recorder_.warming_up();
  if (!recorder_.Continue(engine_.TakeStopReason(horizon), now())) return false;
  if (tracing() && was_warming_up && !recorder_.warming_up()) {
    trace_->write({.time = horizon, .kind = TraceKind::kChange, .text = "warm-up ends"});
  }
  return true;
}

void NativeReplicator::CheckEventLimits() {
  const RunLimits& limits = settings_.limits;
  events_at_instant_ = std::exchange(instant_, now()) == now() ? events_at_instant_ + 1 : 1;
  if (events_at_instant_ * kStepsPerEvent > limits.steps_per_instant) {
    FailWithHint("look for an action that keeps scheduling itself with no delay",
                 "time has not advanced in {} events", static_cast<double>(events_at_instant_));
  }
  if (std::cmp_greater(engine_.executed(), limits.events_without_end) &&
      settings_.until == kInfinity && settings_.max_events == RunSettings().max_events) {
    FailWithHint("set `until` or `max_events`", "the replication has not ended after {} events",
                 static_cast<double>(limits.events_without_end));
  }
}

void NativeReplicator::Finish() {
  Outcome& outcome = recorder_.outcome();
  outcome.events = engine_.executed();
  outcome.steps = outcome.events * kStepsPerEvent;
  stage_ = Stage::kReporting;
  engine_.Reset(outcome.end_time);  // Outputs see the clock at the window's end.
  for (const Output& output : outputs_) MetricWriter(outcome).Add("", output.compute());
}

const ParameterValue& NativeReplicator::ValueOf(std::string_view name, int depth) const {
  const auto found = std::ranges::find(parameters_, name, &ParameterInfo::name);
  if (found == parameters_.end()) {
    FailWithHint("list it in the model's Parameters()", "there is no parameter `{}`", name);
  }
  if (found->depth != depth) {
    constexpr std::array kKinds = {"number", "list", "table"};
    Fail("the parameter `{}` is a {}, not a {}", name, kKinds[found->depth], kKinds[depth]);
  }
  return bound_->parameters[found - parameters_.begin()];
}

double NativeReplicator::Number(std::string_view name) const {
  return std::get<double>(ValueOf(name, 0));
}

std::span<const double> NativeReplicator::List(std::string_view name) const {
  return std::get<std::shared_ptr<const NumberList>>(ValueOf(name, 1))->numbers;
}

std::span<const NumberList> NativeReplicator::Table(std::string_view name) const {
  return std::get<std::shared_ptr<const NumberList>>(ValueOf(name, 2))->lists;
}

EventId NativeReplicator::At(double time, Action action, int priority) {
  if (events_are_over()) return {};
  if (!(time >= now())) Fail("cannot schedule for the time {}: the clock is at {}", time, now());
  if (time == kInfinity) return {};
  if (std::cmp_greater_equal(engine_.queue().size(), settings_.limits.live_processes)) {
    Fail("more than the limit of {} events are pending",
         static_cast<double>(settings_.limits.live_processes));
  }
  return engine_.ScheduleValid(time, std::move(action), priority);
}

Stream& NativeReplicator::NamedStream(std::string_view name, std::string_view distribution) {
  StreamAddress address = ReplicationAddress(settings_.seed, replication_, settings_.antithetic);
  address.site = NamedSiteKey(name, distribution);
  return streams_.try_emplace(address.site, address).first->second;
}

std::string_view NativeReplicator::Declare(Declaration declaration) {
  if (stage_ != Stage::kConstructing) {
    FailWithHint("make it in the model's constructor", "the metric `{}` is made too late",
                 declaration.name);
  }
  if (declaration.name.empty()) Fail("a metric needs a name");
  if (std::ssize(declarations_) == settings_.limits.objects) {
    Fail("the model makes more than the limit of {} objects",
         static_cast<double>(settings_.limits.objects));
  }
  return declarations_.emplace_back(std::move(declaration)).name;
}

Meter& NativeReplicator::Keep(std::string name, std::unique_ptr<Meter> meter,
                              std::vector<double> quantiles) {
  meter->name = Declare({std::move(name), meter->Identity().source, std::move(quantiles)});
  recorder_.Add(meter.get());
  return *meters_.emplace_back(std::move(meter));
}

void NativeReplicator::NewOutput(std::string name, std::function<double()> compute) {
  outputs_.push_back({Declare({std::move(name), MetricSource::kOutput}), std::move(compute)});
}

double NativeReplicator::Metric(std::string_view name) const {
  if (stage_ != Stage::kReporting) Fail("only an output can read the metric `{}`", name);
  const auto found = bound_->metric_index.find(absl::string_view(name.data(), name.size()));
  if (found == bound_->metric_index.end() || found->second >= outcome().metrics.size()) {
    Fail("there is no metric or earlier output called `{}`", name);
  }
  return outcome().metrics[found->second];
}

double NativeReplicator::Window() const {
  if (stage_ != Stage::kReporting) Fail("only an output can read the window's length");
  return recorder_.window().length;
}

void NativeReplicator::Print(std::string text) {
  if (tracing()) trace_->write({.time = now(), .kind = TraceKind::kPrint, .text = text});
}

}  // namespace manyrun::native
