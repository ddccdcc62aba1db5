#include "engine/fit/goodness.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/fit/special_functions.h"
#include "engine/random/portable_math.h"

namespace manyrun::fit {
namespace {

constexpr double kTestLevel = 0.003;
constexpr double kCloseDistance = 0.01;
constexpr double kCloseMean = 0.02;  // As a share of the standard deviation, or the mean if less.
constexpr double kFewestInBin = 5;
constexpr size_t kMostCompared = 2000;

double DistanceBetween(const ObservationModel& model, const Sample& sample) {
  const size_t stride = sample.sorted.size() / kMostCompared + 1;
  double distance = 0;
  for (size_t i = 0; i < sample.sorted.size(); i += stride) {
    const double x = sample.sorted[i];
    if (i > 0 && x == sample.sorted[i - stride]) continue;
    distance =
        std::max({distance, std::abs(model.ChanceUpTo(x) - sample.CountUpTo(x) / sample.size),
                  std::abs(model.ChanceBelow(x) - sample.CountBelow(x) / sample.size)});
  }
  return distance;
}

// The counts at which bins end. They are equal, but the outer ones are halved and halved again,
// since a queue feels the tails most.
std::vector<double> BinEnds(double size) {
  const int bins = static_cast<int>(std::clamp(portable::Pow(size, 0.35), 3.0, 24.0));
  std::vector<double> ends;
  for (int i = 1; i < bins; ++i) ends.push_back(size * i / bins);
  for (int parts = 2; parts <= 16 && size / bins / parts >= 2 * kFewestInBin; parts *= 2) {
    ends.push_back(size / bins / parts);
    ends.push_back(size - size / bins / parts);
  }
  std::ranges::sort(ends);
  return ends;
}

double PValueOf(const ObservationModel& model, const Sample& sample, double parameter_count) {
  double statistic = 0;
  double cuts = 0;
  double count_so_far = 0;
  double chance_so_far = 0;
  const auto end_bin = [&](double count, double chance) {
    const double observed = count - count_so_far;
    const double expected = sample.size * std::max(chance - chance_so_far, 1e-300);
    statistic += 2 * observed * portable::Log(observed / expected);
    count_so_far = count;
    chance_so_far = chance;
  };
  for (const double end : BinEnds(sample.size)) {
    const double x = sample.Quantile(end / sample.size);
    // A value that is common gets a bin of its own.
    for (const double count : {sample.CountBelow(x), sample.CountUpTo(x)}) {
      if (std::min(count - count_so_far, sample.size - count) < kFewestInBin) continue;
      const auto index = static_cast<size_t>(count);
      end_bin(count, (model.ChanceUpTo(sample.sorted[index - 1]) +
                      model.ChanceBelow(sample.sorted[index])) /
                         2);
      ++cuts;
    }
  }
  end_bin(sample.size, 1);
  // An argument that was fitted to the values, and not to the bins, takes between none and one of
  // the degrees of freedom (Chernoff and Lehmann, 1954).
  return cuts == 0 ? 1 : ChiSquaredTail(std::max(cuts - parameter_count / 2, 1.0), statistic);
}

}  // namespace

Goodness Judge(const ObservationModel& model, const Sample& sample, double parameter_count) {
  Goodness goodness = {.distance = DistanceBetween(model, sample)};
  // Bins cannot see a heap of equal values within one, such as a cap. Kolmogorov's test can.
  const double tail = 2 * portable::Exp(-2 * sample.size * goodness.distance * goodness.distance);
  goodness.p_value = std::min(PValueOf(model, sample, parameter_count), tail);
  goodness.is_significant = goodness.p_value < kTestLevel;
  const Recording& recording = model.recording();
  const double mean = sample.mean + recording.TopOf(0) - recording.grid / 2;
  const double scale = sample.min() < 0 ? sample.sd : std::min(sample.sd, sample.mean);
  const double slack = std::max(kCloseMean * scale, 3 * sample.sd / std::sqrt(sample.size));
  const bool is_close =
      goodness.distance < kCloseDistance &&
      (std::abs(model.mean() - mean) < slack || !model.distribution().has_variance);
  goodness.is_acceptable = !goodness.is_significant || is_close;
  return goodness;
}

}  // namespace manyrun::fit
