// A row of the design has two independent points, A and B, and for each variable the point C that
// is A with that variable from B. They all run the same replications, in two halves. A product of a
// difference in one half with a difference in the other has no term for the noise, so
//
//   variance = E[(A - B)(A - B)'] / 2
//   total    = E[(C - A)(C - A)'] / 2 / variance
//   first    = E[(B - (A + C) / 2)(C - A)'] / variance
//
// are about the metric's mean alone. The rows are dealt among groups, each an independent
// scrambling of Sobol's sequence, and the intervals come from the spread between the groups.

#include "engine/study/sensitivity/sobol.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/random/sobol.hpp>
#include <cassert>
#include <cmath>
#include <utility>

#include "engine/random/site_key.h"
#include "engine/stats/moments.h"
#include "engine/stats/student_t.h"

namespace manyrun::sensitivity {
namespace {

using search::Point;
using search::Request;
using search::Response;
using search::Variable;

constexpr int64_t kGroups = 32;
constexpr int64_t kFewestRows = 2 * kGroups;
constexpr int64_t kMostBins = 12;
constexpr int64_t kMostUnorderedBins = 100;
constexpr int64_t kRequestsInBatch = 2048;
// A larger budget buys more replications of each point, which cost less than new points.
constexpr int64_t kMostPoints = 50'000;
constexpr int64_t kLargestBudget = int64_t{1} << 30;

using GroupSums = std::array<double, kGroups>;

// Owen's scrambling: each binary digit is flipped or not by a hash of the digits before it.
double Scramble(uint64_t digits, uint64_t key) {
  constexpr int kScrambled = 16;  // The rest are simply random.
  uint64_t path = 1;
  uint64_t scrambled = 0;
  for (int place = 63; place > 63 - kScrambled; --place) {
    const uint64_t digit = digits >> place & 1;
    scrambled |= (digit ^ (MixBits(key + path) & 1)) << place;
    path = 2 * path + digit;
  }
  scrambled |= MixBits(key ^ MixBits(digits)) >> kScrambled;
  return static_cast<double>(scrambled >> 11) * 0x1p-53;
}

// The ratio of two totals, with the delta method's standard error.
Estimate RatioOf(const GroupSums& above, const GroupSums& below) {
  Moments top;
  Moments bottom;
  for (int64_t group = 0; group < kGroups; ++group) {
    top.Add(above[group]);
    bottom.Add(below[group]);
  }
  Estimate ratio{.mean = top.mean() / bottom.mean(), .observations = kGroups};
  if (!std::isfinite(ratio.mean)) return {};
  Moments residuals;
  for (int64_t group = 0; group < kGroups; ++group)
    residuals.Add(above[group] - ratio.mean * below[group]);
  ratio.standard_error = residuals.sd() / std::sqrt(kGroups) / std::abs(bottom.mean());
  return ratio;
}

int64_t BinsOf(const Variable& variable) {
  const int64_t levels = variable.levels();
  return levels == 0 ? kMostBins
                     : std::min(levels, variable.ordered ? kMostBins : kMostUnorderedBins);
}

// A metric at one point: its average in each half of the replications.
struct Halves {
  double mean() const { return (one + other) / 2; }
  Halves operator-(const Halves& that) const { return {one - that.one, other - that.other}; }
  double CrossProduct(const Halves& that) const {
    return (one * that.other + other * that.one) / 2;
  }

  double one = 0;
  double other = 0;
};

struct BinSums {
  GroupSums count = {};
  GroupSums metric = {};
  Moments values;
};

struct VariableSums {
  GroupSums first = {};
  GroupSums total = {};
  std::vector<BinSums> bins;
};

struct MetricSums {
  GroupSums rows = {};
  GroupSums variance = {};
  Moments means;
  Moments noise;
  int64_t rows_left_out = 0;
  std::vector<VariableSums> variables;
};

class SaltelliStudy final : public SobolStudy {
 public:
  explicit SaltelliStudy(Problem problem)
      : problem_(std::move(problem)),
        half_((problem_.budget + 2 * kMostPoints - 1) / (2 * kMostPoints)),
        sequence_(2 * problem_.variables.size()),
        digits_(2 * problem_.variables.size()) {
    MetricSums empty;
    for (const Variable& variable : problem_.variables)
      empty.variables.push_back({.bins = std::vector<BinSums>(BinsOf(variable))});
    sums_.assign(problem_.metrics, empty);
    PlanBatch();
  }

  const std::vector<Request>& Ask() const override { return batch_; }

  void Tell(std::span<const Response> responses) override {
    assert(responses.size() == batch_.size());
    for (size_t first = 0; first < batch_.size(); first += row_size()) {
      for (size_t metric = 0; metric < sums_.size(); ++metric) {
        AddRow(std::span(batch_).subspan(first, row_size()), responses.subspan(first, row_size()),
               metric);
      }
      ++rows_;
    }
    PlanBatch();
  }

  void Extend(int64_t budget) override {
    if (!batch_.empty()) return;
    problem_.budget = std::min(budget, kLargestBudget);
    PlanBatch();
  }

  int64_t replications() const override { return rows_ * row_size() * 2 * half_; }

  std::vector<Indices> Estimate() const override {
    StudentT t(1 - problem_.confidence);
    std::vector<Indices> all;
    for (const MetricSums& sums : sums_) {
      const manyrun::Estimate variance = RatioOf(sums.variance, sums.rows);
      Indices& indices = all.emplace_back(Indices{.mean = sums.means.mean(),
                                                  .variance = variance.mean,
                                                  .noise_variance = sums.noise.mean(),
                                                  .varies = variance.mean > t.HalfWidth(variance),
                                                  .rows = rows_ - sums.rows_left_out,
                                                  .rows_left_out = sums.rows_left_out});
      for (const VariableSums& variable : sums.variables) {
        const auto share = [&](const GroupSums& part) {
          return indices.varies ? RatioOf(part, sums.variance) : manyrun::Estimate();
        };
        const manyrun::Estimate first = share(variable.first);
        const manyrun::Estimate total = share(variable.total);
        Effect& effect = indices.effects.emplace_back(
            Effect{first.mean, t.HalfWidth(first), total.mean, t.HalfWidth(total)});
        for (const BinSums& bin : variable.bins) {
          if (bin.values.count() == 0) continue;
          const manyrun::Estimate mean = RatioOf(bin.metric, bin.count);
          effect.main_effect.push_back({bin.values.mean(), mean.mean, t.HalfWidth(mean)});
        }
      }
    }
    return all;
  }

 private:
  int64_t row_size() const { return std::ssize(problem_.variables) + 2; }

  void PlanBatch() {
    batch_.clear();
    const size_t size = problem_.variables.size();
    const int64_t end =
        std::min(problem_.budget / (row_size() * 2 * half_), rows_ + kRequestsInBatch / row_size());
    for (int64_t row = rows_; row < end; ++row) {
      // Boost leaves out the sequence's first point, which is all zeros.
      if (row > 0 && row % kGroups == 0)
        std::ranges::generate(digits_, [&] { return sequence_(); });
      const uint64_t key = MixBits(MixBits(problem_.seed) + row % kGroups + 1);
      std::array<Point, 2> ends;
      for (size_t k = 0; k < 2 * size; ++k) {
        ends[k / size].push_back(
            problem_.variables[k % size].Quantile(Scramble(digits_[k], MixBits(key + k))));
      }
      for (int64_t k = 0; k < row_size(); ++k) {
        batch_.push_back({row * row_size() + k, ends[k == 1], row * 2 * half_, 2 * half_});
        if (k >= 2) batch_.back().point[k - 2] = ends[1][k - 2];
      }
    }
  }

  void AddRow(std::span<const Request> requests, std::span<const Response> responses,
              size_t metric) {
    MetricSums& sums = sums_[metric];
    std::vector<Halves> points;
    for (const Response& response : responses) {
      assert(response.failed || response.values.size() == 2 * half_ * sums_.size());
      Halves& point = points.emplace_back();
      for (int64_t i = 0; i < half_ && !response.failed; ++i) {
        point.one += response.values[i * sums_.size() + metric] / half_;
        point.other += response.values[(half_ + i) * sums_.size() + metric] / half_;
      }
      if (response.failed || !std::isfinite(point.mean())) {
        ++sums.rows_left_out;
        return;
      }
    }
    const int64_t group = rows_ % kGroups;
    const Halves& a = points[0];
    const Halves& b = points[1];
    sums.rows[group] += 1;
    sums.variance[group] += (a - b).CrossProduct(a - b) / 2;
    for (const Halves& end : {a, b}) {
      sums.means.Add(end.mean());
      sums.noise.Add((end.one - end.other) * (end.one - end.other) * half_ / 2);
    }
    for (size_t i = 0; i < sums.variables.size(); ++i) {
      VariableSums& variable = sums.variables[i];
      const Halves change = points[i + 2] - a;
      const double total = change.CrossProduct(change) / 2;
      variable.total[group] += total;
      variable.first[group] += (b - a).CrossProduct(change) - total;
      for (const int end : {0, 1}) {
        BinSums& bin = variable.bins[BinOf(problem_.variables[i], requests[end].point[i])];
        bin.count[group] += 1;
        bin.metric[group] += points[end].mean();
        bin.values.Add(requests[end].point[i]);
      }
    }
  }

  static int64_t BinOf(const Variable& variable, double value) {
    const int64_t bins = BinsOf(variable);
    if (variable.levels() > 0) return variable.LevelOf(value) * bins / variable.levels();
    return std::min(
        static_cast<int64_t>((value - variable.low) / (variable.high - variable.low) * bins),
        bins - 1);
  }

  Problem problem_;
  int64_t half_;  // The replications in each half of a request.
  boost::random::sobol sequence_;
  std::vector<uint64_t> digits_;  // Of the sequence's latest point.
  int64_t rows_ = 0;
  std::vector<Request> batch_;
  std::vector<MetricSums> sums_;
};

}  // namespace

// A power of two rows, at which Sobol's sequence is most even.
int64_t DefaultBudget(int variables) {
  int64_t budget = 4096 * 2 * (variables + int64_t{2});
  while (budget > 2 * kMostPoints) budget /= 2;
  return budget;
}

int64_t LeastBudget(int variables) { return kFewestRows * 2 * (variables + 2); }

absl::StatusOr<std::unique_ptr<SobolStudy>> SobolStudy::Create(Problem problem) {
  if (absl::Status status = search::CheckVariables(problem.variables); !status.ok()) return status;
  if (problem.metrics < 1 || !(problem.confidence > 0 && problem.confidence < 1)) {
    return absl::InvalidArgumentError("the number of metrics or the confidence is out of range");
  }
  const int64_t least = LeastBudget(static_cast<int>(problem.variables.size()));
  if (problem.budget < least || problem.budget > kLargestBudget) {
    return absl::InvalidArgumentError(
        fmt::format("with this many variables, the budget must be from {} to {} replications",
                    least, kLargestBudget));
  }
  return std::make_unique<SaltelliStudy>(std::move(problem));
}

}  // namespace manyrun::sensitivity
