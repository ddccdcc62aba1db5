// Each round runs small blocks of mirrored points, each block on replications of its own, so that
// both the noise that a block shares and the noise in the slope cancel. Quadratics are fitted to
// all the rounds' points that are still near, and the centre takes a step of sequential quadratic
// programming.
//
// Points that are close together show only noise, and points far apart fit a quadratic badly. So
// the cloud is reshaped until, in every direction, the curvature stands a set number of standard
// errors above the noise that will be left when the whole allowance is spent.

#include "engine/study/search/refinement.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "engine/random/portable_math.h"
#include "engine/study/search/quadratic.h"

namespace manyrun::search {
namespace {

constexpr size_t kMostRefined = 20;
constexpr int64_t kMostRefiningPoints = 2400;
constexpr double kWidestCloud = 0.25;  // As a share of a range.

constexpr int64_t kRounds = 12;
constexpr double kFirstCloud = 0.7;  // As a share of the given one.
constexpr double kMostShrinking = 0.6;
constexpr double kMostGrowth = 1.15;
constexpr double kCurvatureTarget = 4.5;  // In standard errors.
constexpr double kLeastCurvature = 0.4;   // As a share of that target.
constexpr double kWallHeight = 6;         // In typical rises above a block's lowest point.
// In squared radii of the cloud: where a point's weight starts to fall, and how far beyond it ends.
constexpr double kNear = 1.5;
constexpr double kFaded = 5;
// The longest steps: between rounds, to the answer, and to the other finalists.
constexpr double kRoundStep = 1.2;
constexpr double kLastStep = 1;
constexpr double kLadderStep = 4;

// normal * z <= bound
struct HalfSpace {
  Vector normal;
  double bound = 0;
};

// Minimises slope * z + the sum of curvature * z^2 / 2, by Hildreth's method.
Vector SolveProgram(const Vector& slope, const Vector& curvatures,
                    const std::vector<HalfSpace>& limits, Vector& multipliers) {
  Vector z;
  for (size_t i = 0; i < slope.size(); ++i) z.push_back(-slope[i] / curvatures[i]);
  multipliers.assign(limits.size(), 0);
  double moved = 1;
  for (int sweep = 0; sweep < 300 && moved > 1e-12; ++sweep) {
    moved = 0;
    for (size_t r = 0; r < limits.size(); ++r) {
      const double excess = Dot(limits[r].normal, z) - limits[r].bound;
      if (excess <= 0 && multipliers[r] == 0) continue;
      Vector way = limits[r].normal;
      for (size_t i = 0; i < way.size(); ++i) way[i] /= curvatures[i];
      const double rate = Dot(way, limits[r].normal);
      if (!(rate > 0)) continue;
      const double push = std::max(excess / rate, -multipliers[r]);
      multipliers[r] += push;
      AddScaled(z, -push, way);
      moved += push * push * Dot(way, way);
    }
  }
  return z;
}

class Refinement {
 public:
  Refinement(const Region& region, Ledger& ledger, Stream& stream, const RefinementRules& rules)
      : region_(region),
        ledger_(ledger),
        stream_(stream),
        rules_(rules),
        end_(ledger.spent() + rules.allowance),
        centre_(rules.centre),
        multipliers_(rules.multipliers),
        count_(1 + rules.allowance / kMostRefiningPoints) {
    Matrix factor = rules.covariance;
    for (Vector& row : factor) {
      for (double& entry : row) entry *= kFirstCloud * kFirstCloud;
    }

    Factorize(factor);
    axes_.assign(size(), Vector(size()));
    for (size_t i = 0; i < size(); ++i) {
      for (size_t j = 0; j <= i; ++j) axes_[j][i] = factor[i][j];
    }
    for (const Vector& axis : axes_) duals_.push_back(SolveFactorized(factor, axis));
  }

  Task Run(std::vector<Point>& finalists) {
    const int64_t block_cost = block_size() * count_;
    const int64_t all = rules_.allowance / block_cost;
    const int64_t round =
        std::max<int64_t>(all / kRounds, QuadraticTerms(size()) / (block_size() - 1) + 2);
    for (int64_t blocks = round + round / 2;; blocks = round) {
      if (left() < (blocks + round / 2) * block_cost) blocks = left() / block_cost;
      bool is_sound = false;
      if (blocks > 0) co_await RunBlocks(blocks, is_sound);
      if (!is_sound || !Fit()) co_return;
      if (left() < 2 * block_cost) break;
      centre_ = Step(kMargins[0], kRoundStep);
      Reshape();
    }
    for (const double margin : kMargins) {
      finalists.push_back(Step(margin, margin == kMargins[0] ? kLastStep : kLadderStep));
      if (ledger_.width() == 1) break;
    }
  }

 private:
  // In standard errors of the playoff.
  static constexpr double kMargins[] = {3, 7, 20, 4.5, 1.5, 11, 0};

  size_t size() const { return rules_.variables.size(); }
  // A block costs one observation for its level, and its points share their error in the slope. So
  // small blocks suit the slope, and larger ones the curvature, whose terms grow faster with size.
  int64_t block_size() const { return size() <= 3 ? 4 : 6; }
  int64_t left() const { return end_ - ledger_.spent(); }

  std::optional<Point> PointAt(const Vector& z) const {
    const Vector offset = Combine(axes_, z);
    Point point = centre_;
    for (size_t i = 0; i < size(); ++i) point[rules_.variables[i]] += offset[i];
    return region_.Repair(point);
  }

  Vector PlaceOf(const Point& point) const {
    Vector offset;
    for (const size_t i : rules_.variables) offset.push_back(point[i] - centre_[i]);
    return Times(duals_, offset);
  }

  Task RunBlocks(int64_t blocks, bool& is_sound) {
    std::vector<Ledger::Order> orders;

    const int64_t first = ledger_.first_unused();
    pair_of_.clear();
    const auto order = [&](const Point& point, int64_t pair) {
      const int64_t id = ledger_.Enter(point);
      if (!ledger_.IsBad(id) && pair_of_.emplace(id, pair).second)
        orders.push_back({id, first + 2 * pair / block_size() * count_, count_});
    };
    order(centre_, 0);
    for (int64_t pair = 1; pair < blocks * block_size() / 2; ++pair) {
      // The radius is bounded, since far points would bend the fit, and varies to show the
      // curvature.
      Vector z(size());
      for (double& part : z) part = stream_.Normal();
      const double swing = (size() == 1 ? 0.9 : 0.5) * std::sqrt(stream_.Uniform());
      const double squared_radius = size() * (pair % 2 == 0 ? 1 + swing : 1 - swing);
      for (const double sign : {1, -1}) {
        const double factor = sign * std::sqrt(squared_radius / Dot(z, z));
        for (double& part : z) part *= factor;
        if (const std::optional<Point> point = PointAt(z)) order(*point, pair);
      }
    }
    centre_id_ = ledger_.Enter(centre_);
    co_await ledger_.Run(orders);

    const size_t asked = orders.size();
    std::erase_if(orders, [](const Ledger::Order& done) { return done.rows.empty(); });
    is_sound = !ledger_.IsBad(centre_id_) && orders.size() >= 0.9 * asked;
    if (!is_sound) co_return;
    co_await DropWalls(orders);
    int64_t open = -1;
    for (const Ledger::Order& done : orders) {
      if (std::exchange(open, done.first) != done.first) blocks_.emplace_back();
      blocks_.back().places.push_back(ledger_.trials()[done.id].point);
      blocks_.back().values.push_back(ledger_.MeansOf(done));
      pairs_.push_back(pair_of_[done.id]);
    }
  }

  double Lagrangian(const Ledger::Order& done) const {
    return Dot(multipliers_, ledger_.MeansOf(done));
  }

  // A point far above its block may be on a wall, such as an overloaded queue's, which no quadratic
  // could follow. Or it met a rare cost, which must count. A second try tells which.
  Task DropWalls(std::vector<Ledger::Order>& orders) {
    std::map<int64_t, double> lowest;  // By block.
    for (const Ledger::Order& done : orders) {
      double& least = lowest.try_emplace(done.first, INFINITY).first->second;
      least = std::min(least, Lagrangian(done));
    }
    const auto rise = [&](const Ledger::Order& done) {
      return Lagrangian(done) - lowest[done.first];
    };
    Vector rises;
    for (const Ledger::Order& done : orders) rises.push_back(rise(done));
    std::ranges::sort(rises);
    const double wall = kWallHeight * rises[rises.size() * 2 / 3];
    std::vector<Ledger::Order> again(1);
    again[0] = {centre_id_, ledger_.first_unused(), count_};
    for (const Ledger::Order& done : orders) {
      if (wall > 0 && rise(done) > wall && done.id != centre_id_ &&
          std::ssize(again) < left() / count_) {
        again.push_back({done.id, again[0].first, count_});
      }
    }
    if (again.size() == 1) co_return;
    co_await ledger_.Run(again);
    for (const Ledger::Order& done : again) {
      if (done.rows.empty() ||
          (!again[0].rows.empty() && Lagrangian(done) - Lagrangian(again[0]) > wall / 2)) {
        std::erase_if(orders, [&](const Ledger::Order& first) { return first.id == done.id; });
      }
    }
  }

  // A few wild days often make most of the noise, so blocks that fit badly are given less weight.
  // That would be wrong if those days favour other points, so it stands only if it moves the slope
  // by no more than noise could (Hausman's test).
  void DiscountWildBlocks(std::vector<Block> near, double noise) {
    std::span<const double> residuals = fit_.residuals[0];
    for (Block& block : near) {
      const std::span<const double> own = residuals.first(block.weights.size());
      residuals = residuals.subspan(own.size());
      const double wildness = Dot(own, own) / std::max(1.0, own.size() - 1.0) / (noise * noise);
      for (double& weight : block.weights) weight /= 0.5 + wildness;
    }
    Quadratic calm = FitQuadratics(near).surfaces[0];
    Vector shift = calm.slope;
    AddScaled(shift, -1, fit_.surfaces[0].slope);
    if (Dot(shift, shift) > 1.5 * size() * noise * noise / fit_.freedom) return;
    calm.level = fit_.surfaces[0].level;
    fit_.surfaces[0] = std::move(calm);
  }

  // The points that are near the centre, in terms of z, and the pair of each.
  std::vector<Block> NearBlocks(std::vector<int64_t>& pairs) const {
    std::vector<Block> near;
    auto pair = pairs_.begin();
    for (const Block& block : blocks_) {
      Block kept;
      for (size_t k = 0; k < block.places.size(); ++k, ++pair) {
        Vector z = PlaceOf(block.places[k]);
        const double beyond = Dot(z, z) / size() - kNear;
        if (beyond > kFaded) continue;
        kept.weights.push_back(portable::Exp(-std::max(beyond, 0.0)));
        kept.places.push_back(std::move(z));
        kept.values.push_back(block.values[k]);
        pairs.push_back(*pair);
      }
      if (!kept.places.empty()) near.push_back(std::move(kept));
    }
    return near;
  }

  // Fits the surfaces, and sets the target. False if there is nothing to fit.
  bool Fit() {
    std::vector<int64_t> pairs;
    const std::vector<Block> near = NearBlocks(pairs);
    if (near.empty()) return false;
    fit_ = FitQuadratics(near);
    if (fit_.freedom < 2) return false;

    const Vector residuals = Combine(fit_.residuals, multipliers_);
    const double spare = std::max(fit_.freedom - QuadraticTerms(size()), fit_.freedom / 4);
    const Vector& slope = fit_.surfaces[0].slope;
    const double noise =
        std::max(std::sqrt(Dot(residuals, residuals) / spare), 1e-6 * std::sqrt(Dot(slope, slope)));
    // Noise in the slope parts a pair, and so spares the curvature. It also shrinks with the cloud,
    // which can then be smaller.
    double parted = 0;
    for (size_t k = 1; k < pairs.size(); ++k) {
      if (pairs[k] == pairs[k - 1])
        parted += (residuals[k] - residuals[k - 1]) * (residuals[k] - residuals[k - 1]) / 2;
    }
    const double even_freedom = fit_.freedom * (block_size() / 2.0 - 1) / (block_size() - 1) -
                                (QuadraticTerms(size()) - size());
    const double even_share =
        even_freedom < 5
            ? 1
            : std::clamp((Dot(residuals, residuals) - parted) / even_freedom / (noise * noise),
                         0.01, 1.0);
    target_ = kCurvatureTarget * std::sqrt(std::sqrt(even_share)) * noise /
              std::sqrt(rules_.allowance / count_);
    if (!(target_ > 0 && target_ < 1e100)) return false;

    if (ledger_.width() == 1 && even_share > 0.5) DiscountWildBlocks(near, noise);
    TurnAxes(2 * even_share * noise * noise / spare);
    if (std::all_of(fit_.surfaces.begin() + 1, fit_.surfaces.end(),
                    [](const Quadratic& s) { return s.level <= 0; })) {
      ledger_.MarkBest(centre_id_, fit_.surfaces[0].level);
    }
    return true;
  }

  // Turns the axes to those of the Lagrangian's curvature, whose entries have the variance `error`.
  void TurnAxes(double error) {
    Matrix curvature(size(), Vector(size()));
    for (size_t c = 0; c < ledger_.width(); ++c) {
      for (size_t i = 0; i < size(); ++i)
        AddScaled(curvature[i], multipliers_[c], fit_.surfaces[c].curvature[i]);
    }
    // Noise spreads the eigenvalues, so they are drawn in towards their average, and that towards
    // the target.
    const Spectrum spectrum = SpectrumOf(curvature);
    const double average =
        std::accumulate(spectrum.values.begin(), spectrum.values.end(), 0.0) / size();
    double scatter = 0;
    for (const double value : spectrum.values)
      scatter += (value - average) * (value - average) / size();
    const double kept = scatter / (scatter + error * size());
    const double prior = average * average + target_ * target_;
    const double common = target_ + (average - target_) * prior / (prior + 4 * error);
    const double least = kLeastCurvature * target_ + std::sqrt(error) / 2;
    curvatures_.clear();

    for (const double value : spectrum.values)
      curvatures_.push_back(std::max(common + kept * (value - average), least));
    Matrix axes;
    Matrix duals;
    for (const Vector& vector : spectrum.vectors) {
      axes.push_back(Combine(axes_, vector));
      duals.push_back(Combine(duals_, vector));
    }
    axes_ = std::move(axes);
    duals_ = std::move(duals);
    for (Quadratic& surface : fit_.surfaces) surface.slope = Times(spectrum.vectors, surface.slope);
  }

  // The surfaces' constraints come first.
  std::vector<HalfSpace> Limits(double margin) const {
    std::vector<HalfSpace> limits;
    for (size_t c = 1; c < ledger_.width(); ++c) {
      const double error =
          std::max(fit_.block_sd[c] * std::sqrt(count_ / rules_.proof_count),
                   1e-3 * std::sqrt(Dot(fit_.surfaces[c].slope, fit_.surfaces[c].slope)));
      limits.push_back({fit_.surfaces[c].slope, -fit_.surfaces[c].level - margin * error});
    }
    const auto add = [&](const Vector& coefficients, double low, double high) {
      Vector normal = Times(axes_, coefficients);
      if (high < INFINITY) limits.push_back({normal, high});
      for (double& part : normal) part = -part;
      if (low > -INFINITY) limits.push_back({normal, -low});
    };
    for (const LinearConstraint& row : region_.rows()) {
      Vector coefficients;
      for (const size_t i : rules_.variables) coefficients.push_back(row.coefficients[i]);
      const double sum = Dot(row.coefficients, centre_);
      add(coefficients, row.low - sum, row.high - sum);
    }
    for (size_t k = 0; k < size(); ++k) {
      Vector unit(size());
      unit[k] = 1;
      const size_t i = rules_.variables[k];
      add(unit, region_[i].low - centre_[i], region_[i].high - centre_[i]);
    }
    return limits;
  }

  // The surfaces' optimum, with `margin` to spare in each constraint, within a trust region.
  Point Step(double margin, double radius) {
    const std::vector<HalfSpace> limits = Limits(margin);
    const double longest = radius * std::sqrt(std::sqrt(size()));
    Vector curvatures = curvatures_;
    Vector multipliers;
    Vector z = SolveProgram(fit_.surfaces[0].slope, curvatures, limits, multipliers);
    for (double damping = target_ / 4; Dot(z, z) > longest * longest && damping < 1e4 * target_;
         damping *= 1.5) {
      for (double& curvature : curvatures) curvature += damping;
      z = SolveProgram(fit_.surfaces[0].slope, curvatures, limits, multipliers);
    }
    const double length = std::sqrt(Dot(z, z));
    if (!std::isfinite(length)) return centre_;
    if (length > longest) {
      for (double& part : z) part *= longest / length;
    } else {
      std::copy_n(multipliers.begin(), ledger_.width() - 1, multipliers_.begin() + 1);
    }
    return PointAt(z).value_or(centre_);
  }

  void Reshape() {
    for (size_t a = 0; a < size(); ++a) {
      double factor = std::clamp(std::sqrt(target_ / curvatures_[a]), kMostShrinking, kMostGrowth);
      for (size_t k = 0; k < size(); ++k) {
        const Variable& variable = region_[rules_.variables[k]];
        factor = std::min(
            factor,
            std::max(kWidestCloud * (variable.high - variable.low) / std::abs(axes_[a][k]), 0.8));
      }
      for (double& part : axes_[a]) part *= factor;
      for (double& part : duals_[a]) part /= factor;
    }
  }

  const Region& region_;
  Ledger& ledger_;
  Stream& stream_;
  const RefinementRules& rules_;
  int64_t end_;
  Point centre_;
  int64_t centre_id_ = 0;
  Vector multipliers_;
  int64_t count_;  // The observations of each point.
  // A point is the centre plus the sum of z * axis, and its z is the product of its offset with a
  // dual.
  Matrix axes_;
  Matrix duals_;
  std::vector<Block> blocks_;           // Their places are whole points.
  std::vector<int64_t> pairs_;          // The mirrored pair of each of their points.
  std::map<int64_t, int64_t> pair_of_;  // By id, in the latest round.
  QuadraticFit fit_;                    // Its slopes are along the axes.
  Vector curvatures_;                   // Along the axes.
  double target_ = 0;                   // The curvature to which the axes are scaled.
};

}  // namespace

bool CanRefine(size_t variables, int64_t allowance) {
  return variables > 0 && variables <= kMostRefined &&
         std::cmp_greater(allowance, 10 * QuadraticTerms(variables) + 40);
}

Task Refine(const Region& region, Ledger& ledger, Stream& stream, const RefinementRules& rules,
            std::vector<Point>& finalists) {
  Refinement refinement(region, ledger, stream, rules);
  co_await refinement.Run(finalists);
}

}  // namespace manyrun::search
