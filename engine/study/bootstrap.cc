#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "engine/experiment/plan/message_text.h"
#include "engine/stats/moments.h"
#include "engine/stats/student_t.h"
#include "engine/study/procedure.h"
#include "engine/study/resample.h"

namespace manyrun {
namespace {

constexpr int kResamples = 200;
// With several samples, each is also resampled by itself this often, to find its share.
constexpr int kResamplesOfOne = 100;

// The means of one figure over some resamples.
struct ResampledMeans {
  // The variance that the data cause: that of the means, less what the simulation adds to it.
  double input_variance() const {
    return means.size() < 2 ? 0 : std::max(0.0, moments.sd() * moments.sd() - noise);
  }

  std::vector<double> means;  // Sorted.
  SkewMoments moments;
  double noise = 0;
};

ResampledMeans MeansOf(std::span<const TrialResult> trials, size_t figure) {
  ResampledMeans found;
  SkewMoments noise;
  for (const TrialResult& trial : trials) {
    if (trial.failed_replication || std::isnan(trial.values[2 * figure])) continue;
    found.moments.Add(found.means.emplace_back(trial.values[2 * figure]));
    if (const double variance = trial.values[2 * figure + 1]; !std::isnan(variance))
      noise.Add(variance);
  }
  std::ranges::sort(found.means);
  if (noise.count() > 0) found.noise = noise.mean();
  return found;
}

double Percentile(std::span<const double> sorted, double share) {
  const double place = std::clamp(share * (sorted.size() + 1) - 1, 0.0, sorted.size() - 1.0);
  const auto below = static_cast<size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - below);
}

// The percentile interval. The means are first drawn in to their centre, until they vary only as
// much as the data and the experiment's own replications account for. `tail` is the share to leave
// out at each end.
InputInterval IntervalOf(const ResampledMeans& found, const Estimate& own, bool is_pooled,
                         double tail) {
  if (found.means.size() < kResamples / 2 || std::isnan(own.half_width)) return {};
  const double sd = found.moments.sd();
  const double wanted = found.input_variance() + own.standard_error * own.standard_error;
  const double scale = sd > 0 ? std::sqrt(wanted) / sd : 0;
  // A figure that pools a few replications is biased, so only the spread of those is used.
  const double from = is_pooled ? Percentile(found.means, 0.5) : found.moments.mean();
  const auto end_at = [&](double share) {
    return (is_pooled ? own.mean : from) + scale * (Percentile(found.means, share) - from);
  };
  double low = end_at(tail);
  if (found.means[0] >= 0) low = std::max(low, 0.0);
  return {.low = std::min(low, own.mean - own.half_width),
          .high = std::max(end_at(1 - tail), own.mean + own.half_width)};
}

// Enough that the resamples take a few times the experiment's own work.
int64_t ReplicationsPerResample(const ScenarioResult& own) {
  return std::clamp<int64_t>(own.replications / 80, 2, 50) * 2;
}

// First those of all the samples together, and then those of each by itself.
std::vector<Trial> ResampleTrials(size_t samples, int scenario, int64_t count) {
  std::vector<Trial> trials;
  const auto add = [&](int resample, std::optional<size_t> only) {
    search::Point point(1 + samples, only ? 0 : resample);
    point[0] = scenario;
    if (only) point[1 + *only] = resample;
    trials.push_back(
        {std::move(point), kFirstTrialReplication + std::ssize(trials) * count, count});
  };
  for (int i = 1; i <= kResamples; ++i) add(i, std::nullopt);
  for (size_t sample = 0; samples > 1 && sample < samples; ++sample) {
    for (int i = 1; i <= kResamplesOfOne; ++i) add(i, sample);
  }
  return trials;
}

std::vector<double> SharesOf(std::span<const TrialResult> trials, size_t samples, size_t figure) {
  if (samples == 1) return {1};
  std::vector<double> shares;
  for (size_t i = 0; i < samples; ++i) {
    shares.push_back(
        MeansOf(trials.subspan(kResamples + i * kResamplesOfOne, kResamplesOfOne), figure)
            .input_variance());
  }
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= sum;
  return sum > 0 && std::isfinite(sum) ? shares : std::vector<double>();
}

std::vector<InputInterval> IntervalsOf(const StudyPlan& study, int scenario,
                                       const ScenarioResult& own,
                                       std::span<const TrialResult> trials) {
  const Plan& plan = *study.plan;
  double fewest = 1e9;
  for (const int sample : study.samples)
    fewest = std::min<double>(fewest, SampleSize(plan.ValueAt(scenario, sample)));
  StudentT t(1 - plan.spec.confidence);
  // Hesterberg's expanded percentiles, which make up for the bootstrap's narrowness on few data.
  const long double reach =
      std::sqrt(fewest / (fewest - 1)) * t.CriticalValue(static_cast<int64_t>(fewest) - 1);
  const double tail = PortableResult(std::erfc(reach / std::numbers::sqrt2) / 2);

  const Figures& figures = *plan.scenarios[scenario].figures;
  std::vector<InputInterval> intervals(figures.size());
  for (size_t watched = 0; watched < study.figures.size(); ++watched) {
    const bool is_in_place =
        watched < figures.size() && figures[watched].name == study.figures[watched];
    const std::optional<int> figure =
        is_in_place ? std::optional<int>(watched) : figures.Find(study.figures[watched]);
    if (!figure) continue;
    const ResampledMeans found = MeansOf(trials.first(kResamples), watched);
    InputInterval& interval = intervals[*figure] =
        IntervalOf(found, own.estimate(*figure), figures.pooled(*figure) != nullptr, tail);
    // Noise alone seldom leaves as much as this.
    if (found.input_variance() > 0.3 * found.noise && !std::isnan(interval.low))
      interval.shares = SharesOf(trials, study.samples.size(), watched);
  }
  return intervals;
}

}  // namespace

void Bootstrap(const StudyPlan& study, Stages& stages, StudyResult& result) {
  const int64_t resamples = std::ssize(ResampleTrials(study.samples.size(), 0, 0));
  int64_t expected = 0;
  for (const ScenarioResult& own : result.scenarios)
    expected += resamples * ReplicationsPerResample(own);
  stages.Announce("resampling", expected);

  std::optional<Note> note;
  for (int scenario = 0; scenario < std::ssize(result.scenarios); ++scenario) {
    const std::vector<Trial> trials = ResampleTrials(
        study.samples.size(), scenario, ReplicationsPerResample(result.scenarios[scenario]));
    const auto results = stages.RunTrials(trials, result);
    if (!results) break;
    result.inputs.push_back(IntervalsOf(study, scenario, result.scenarios[scenario], *results));

    const auto has_failed = [](const TrialResult& trial) {
      return trial.failed_replication.has_value();
    };
    const auto failed = std::ranges::find_if(*results, has_failed);
    if (failed == results->end()) continue;
    if (!note) {
      const ExperimentFailure failure =
          stages.Diagnose(trials[failed - results->begin()].point, *failed->failed_replication);
      note = {.kind = NoteKind::kFailedPoints,
              .message = fmt::format("The model failed on {} of {} resamples of the data, which "
                                     "the wider intervals leave out: {}.",
                                     std::ranges::count_if(*results, has_failed), resamples,
                                     failure.diagnostic.message)};
    }
    note->scenarios.push_back(scenario);
  }
  if (note) result.notes.push_back(*std::move(note));
}

}  // namespace manyrun
