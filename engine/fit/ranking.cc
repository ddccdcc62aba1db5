#include "engine/fit/ranking.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/fit/estimator.h"
#include "engine/random/portable_math.h"

namespace manyrun::fit {
namespace {

constexpr double kCoarseGrid = 0.04;  // As a share of the interquartile range.
constexpr double kStepsNearZero = 20;

struct Candidate {
  const Family* family;
  Recording recording;
  Arguments arguments;
  double parameter_count;
  double bic;  // Over the condensed sample.
};

double ParameterCount(const Family& family, const Recording& recording) {
  // Whole bounds are soon known exactly, and a rounded `uniform` must not win for its loose ones.
  const double own = family.name == "randint" ? 1 : static_cast<double>(family.arguments.size());
  const bool is_usual =
      recording.rounding == Rounding::kNearest || recording.rounding == Rounding::kBothEnds;
  return own + (recording.sets_zeros_apart ? 1 : 0) + (is_usual ? 0 : 1);
}

// Zeros are set apart if there is no other way to explain them, or no better one.
std::optional<Candidate> FitFamily(const Family& family, Recording recording,
                                   const Sample& sample) {
  std::optional<Candidate> best;
  for (const bool sets_apart : {false, true}) {
    const bool may_round_to_zero = recording.grid > 0 && recording.rounding != Rounding::kUp;
    if (sets_apart ? sample.zeros == 0 : sample.zeros > 0 && !may_round_to_zero) continue;
    // With no more values than arguments, the likelihood has no single maximum.
    const size_t values = sample.distinct.size() + (sample.zeros > 0 && !sets_apart ? 1 : 0);
    if (values + (family.name == "randint" ? 1 : 0) <= family.arguments.size()) continue;
    recording.sets_zeros_apart = sets_apart;
    const Estimator estimator(family, recording, sample);
    const std::optional<Arguments> arguments = estimator.Estimate();
    if (!arguments) continue;
    const double count = ParameterCount(family, recording);
    const double bic = count * portable::Log(sample.size) - 2 * estimator.LogLikelihood(*arguments);
    if (!best || bic < best->bic) best = {&family, recording, *arguments, count, bic};
  }
  return best;
}

std::vector<Candidate> FitFamilies(std::span<const Family> families, const Recording& recording,
                                   const Sample& sample, absl::FunctionRef<bool()> may_go_on) {
  std::vector<Candidate> candidates;
  double previous_bic = kEndless;
  for (const Family& family : families) {
    if (!may_go_on()) return {};
    const std::optional<Candidate> candidate = FitFamily(family, recording, sample);
    const double bic = candidate ? candidate->bic : kEndless;
    // A shift is bounded by the least value, and so gains more by chance than other arguments do.
    const double bar = family.is_shifted ? previous_bic - portable::Log(sample.size) : kEndless;
    if (candidate && bic < bar) candidates.push_back(*candidate);
    previous_bic = bic;
  }
  return candidates;
}

double LeastBic(std::span<const Candidate> candidates) {
  double least = kEndless;
  for (const Candidate& candidate : candidates) least = std::min(least, candidate.bic);
  return least;
}

std::vector<Recording> PossibleRecordings(const Sample& sample, const ValueOptions& options) {
  const double grid = sample.grid;
  const Rounding usual = options.are_differences ? Rounding::kBothEnds : Rounding::kNearest;
  if (grid == 0) return {Recording()};
  if (grid <= kCoarseGrid * (sample.Quantile(0.75) - sample.Quantile(0.25)))
    return {{grid, usual, sample.zeros > 0 ? kStepsNearZero * grid : -kEndless}};
  std::vector<Recording> recordings = {{grid, usual, kEndless}};
  if (sample.min() < 0) return recordings;
  recordings.push_back({grid, Rounding::kDown, kEndless});
  recordings.push_back({grid, Rounding::kUp, kEndless});
  if (sample.zeros == 0 && sample.min() < 1.5 * grid)
    recordings.push_back({grid, Rounding::kNeverZero, kEndless});
  return recordings;
}

Ranked Assess(const Candidate& candidate, const Sample& sample) {
  const Family& family = *candidate.family;
  const Estimator estimator(family, candidate.recording, sample);
  ObservationModel model = estimator.ModelOf(candidate.arguments);
  const Goodness goodness = Judge(model, sample, candidate.parameter_count);
  Fitted fitted = {.distribution = family.name,
                   .expression = estimator.Expression(candidate.arguments),
                   .distance = goodness.distance,
                   .p_value = goodness.p_value,
                   .is_acceptable = goodness.is_acceptable,
                   .mean = model.mean()};
  fitted.SetLikelihood(model.LogLikelihood(sample.distinct), candidate.parameter_count,
                       sample.size);
  for (size_t i = 0; i < family.arguments.size(); ++i)
    fitted.parameters.emplace_back(family.arguments[i].name, candidate.arguments[i]);
  if (model.zero_chance() > 0) fitted.parameters.emplace_back("zeros", model.zero_chance());
  return {std::move(fitted), std::move(model), family.is_discrete, goodness.is_significant};
}

}  // namespace

std::vector<Ranked> RankFamilies(const Sample& sample, const ValueOptions& options,
                                 absl::FunctionRef<bool()> may_go_on) {
  const std::vector<Family> continuous = ContinuousFamilies(sample.min() < 0);
  std::vector<Candidate> candidates;
  for (const Recording& recording : PossibleRecordings(sample, options)) {
    // Two values are too few to tell a rounded distribution by.
    if (sample.distinct.size() + (sample.zeros > 0 ? 1 : 0) <= 2) break;
    std::vector<Candidate> others = FitFamilies(continuous, recording, sample, may_go_on);
    if (LeastBic(others) < LeastBic(candidates)) candidates = std::move(others);
  }
  std::vector<Family> discrete;
  if (sample.grid == 1 && !options.are_times)
    discrete = DiscreteFamilies(sample.min(), sample.max());
  const std::vector<Candidate> counts = FitFamilies(discrete, {.grid = 1}, sample, may_go_on);
  candidates.insert(candidates.begin(), counts.begin(), counts.end());

  std::vector<Ranked> ranking;
  for (const Candidate& candidate : candidates) {
    if (!may_go_on()) return {};
    Ranked ranked = Assess(candidate, sample);
    if (ranked.fitted.log_likelihood > -kEndless) ranking.push_back(std::move(ranked));
  }
  std::ranges::stable_sort(ranking, {}, [](const Ranked& ranked) { return ranked.fitted.bic; });
  return ranking;
}

}  // namespace manyrun::fit
