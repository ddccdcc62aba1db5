#include "engine/objects/control_recorder.h"

#include <algorithm>
#include <array>
#include <utility>

namespace manyrun {
namespace {

// A model with many sites gets fewer kinds of control for each, to bound the cost of using them.
constexpr int kKinds = 8;
constexpr int kMostGroups = 48;
constexpr int kMostControls = 96;

// Shorter slices follow the load more closely. With this many events they add a few percent to the
// time of the fastest models.
constexpr double kEventsPerSlice = 120;
constexpr double kEventsPerSumInSlice = 30;
// The first slice, which shows how fast events come, and the longest, as shares of the run.
constexpr double kFirstSlice = 0.2;
constexpr double kLongestSlice = 0.4;

}  // namespace

ControlShape ControlShapeFor(size_t sites) {
  const int groups = static_cast<int>(std::min<size_t>(sites, kMostGroups));
  if (groups == 0) return {};
  return {.totals = groups, .size = groups * std::min(kKinds, kMostControls / groups)};
}

void ControlRecorder::Start(const RunSettings& settings, size_t sites,
                            const std::deque<ProcessType>& types) {
  is_on_ = true;
  shape_ = ControlShapeFor(sites);
  types_ = &types;
  horizon_ = until_ = settings.until;
  warmup_ = settings.warmup;
  groups_.assign(shape_.totals, {});
  sites_.clear();
  arrivals_.clear();
  events_before_ = 0;
  load_ = 0;
  is_warming_up_ = warmup_ > 0;
  if (is_warming_up_) {
    slice_end_ = warmup_;
  } else {
    BeginSlice(0, kFirstSlice * horizon_);
  }
}

void ControlRecorder::Watch(ArrivalSource& source, const ArrivalSource::Request& request,
                            double now) {
  auto* arrivals = static_cast<Arrivals*>(source.sum());
  if (arrivals != nullptr) {
    Close(*arrivals);
  } else {
    arrivals = &arrivals_.emplace_back(source.gaps());
    arrivals->Expect(dist::MomentsOf(dist::Tag<dist::Exponential>(), 1));
    source.set_sum(arrivals);
  }
  arrivals->group = GroupOf(request.site);
  const double end = std::max(now, std::min(request.until, until_));
  arrivals->room = end == kInfinity ? kInfinity
                   : request.schedule != nullptr
                       ? request.schedule->IntegralTo(end) - request.schedule->IntegralTo(now)
                       : request.rate * (end - now);
  // A run with no `until` often has arrivals that end, and then only drains.
  if (horizon_ == kInfinity && now == 0 && end > warmup_ && end < kInfinity) {
    horizon_ = end;
    if (!is_warming_up_) BeginSlice(0, kFirstSlice * horizon_);
  }
}

void ControlRecorder::Collect(Arrivals& arrivals) {
  const auto [sum, gaps] = arrivals.Take();  // Each gap's mean and variance are 1.
  arrivals.room -= sum + gaps;
  if (is_warming_up_ && arrivals.room < 0) arrivals.room = 0;  // Its last gap is not in `total`.
  Group& group = groups_[arrivals.group];
  group.slice.sum += sum;
  group.slice.variance += gaps;
  group.arrivals_in_slice += sum;
}

// How far the last gap reaches past the end has no effect on the model. It too is exponential, so
// taking it out keeps the mean at 0, and leaves the expected count of arrivals less the actual one.
void ControlRecorder::Close(Arrivals& arrivals) {
  Collect(arrivals);
  if (!(arrivals.room < 0)) return;
  DrawSum::Increment& total = groups_[arrivals.group].total;
  total.sum -= -arrivals.room - 1;
  total.variance -= 1;
}

void ControlRecorder::AddSlice() {
  for (const auto [sum, group] : sites_) {
    const DrawSum::Increment increment = sum->Take();
    groups_[group].slice.sum += increment.sum;
    groups_[group].slice.variance += increment.variance;
  }
  double all_arrivals = 0;
  for (const Group& group : groups_) all_arrivals += group.arrivals_in_slice;
  for (Group& group : groups_) {
    const auto [sum, variance] = std::exchange(group.slice, {});
    const double other_arrivals = all_arrivals - std::exchange(group.arrivals_in_slice, 0);
    if (is_warming_up_) {
      group.in_warmup += sum;
      continue;
    }
    group.total.sum += sum;
    group.total.variance += variance;
    group.by_load += sum * load_;
    group.by_time += sum * progress_;
    group.by_time_squared += sum * progress_ * progress_;
    group.by_arrivals += sum * other_arrivals;
    group.squares += sum * sum - variance;
  }
}

void ControlRecorder::BeginSlice(double now, double length) {
  slice_start_ = now;
  slice_end_ = now + length;
  if (horizon_ == kInfinity) {
    progress_ = 0;
    return;
  }
  // No sliver is left at the end, and a slice too short for the clock to tell ends the slicing.
  if (!(slice_end_ + length / 2 < horizon_ && slice_end_ > now)) slice_end_ = kInfinity;
  progress_ = (now + std::min(slice_end_, horizon_) - 2 * warmup_) / (horizon_ - warmup_) - 1;
}

void ControlRecorder::EndSlice(uint64_t events_so_far) {
  for (Arrivals& arrivals : arrivals_) Collect(arrivals);
  AddSlice();
  int64_t alive = 0;
  for (const ProcessType& type : *types_) alive += type.alive();
  load_ = static_cast<double>(alive);

  const double now = slice_end_;
  const double last_length = now - (std::exchange(is_warming_up_, false) ? 0 : slice_start_);
  const auto events =
      static_cast<double>(events_so_far - std::exchange(events_before_, events_so_far));
  const auto sums = static_cast<double>(sites_.size() + arrivals_.size() + types_->size());
  const double length =
      last_length * (kEventsPerSlice + kEventsPerSumInSlice * sums) / (events + 1);
  BeginSlice(now, horizon_ == kInfinity ? kInfinity
                                        : std::min(length, kLongestSlice * (horizon_ - warmup_)));
}

void ControlRecorder::Finish(std::vector<double>& controls) {
  for (Arrivals& arrivals : arrivals_) Close(arrivals);
  AddSlice();
  controls.resize(shape_.size);
  for (size_t i = 0; i < groups_.size(); ++i) {
    const Group& group = groups_[i];
    const auto [total, variance] = group.total;
    const std::array<double, kKinds> kinds = {
        total,         group.by_load,     group.in_warmup,          group.by_time,
        group.squares, group.by_arrivals, total * total - variance, group.by_time_squared};
    for (size_t kind = 0, place = i; place < controls.size(); ++kind, place += groups_.size()) {
      controls[place] = kinds[kind];
    }
  }
}

}  // namespace manyrun
