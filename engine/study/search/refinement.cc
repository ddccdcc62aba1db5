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
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "engine/random/portable_math.h"
#include "engine/study/search/quadratic.h"

namespace manyrun::search {
namespace {

constexpr size_t kMostRefined = 20;
constexpr int64_t kMostRefiningPoints = 2400;
constexpr double kWidestCloud = 0.25;  // As a share of a range.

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
        centre_(rules.centre),
        multipliers_(rules.multipliers),
        count_(std::max<int64_t>(2.0, rules.allowance / kMostRefiningPoints)) {
    Matrix factor = rules.covariance;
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
        std::max<int64_t>(all / 12.0, QuadraticTerms(size()) / (block_size() - 1) + 2);
    for (int64_t left = all; left > 0;) {
      const int64_t blocks = left < 2 * round ? left
                             : left == all    ? std::min(left, round + round / 2)
                                              : round;
      left -= blocks;
      bool is_sound = false;
      co_await RunBlocks(blocks, is_sound);
      if (!is_sound || !Fit()) co_return;
      if (left == 0) break;
      centre_ = Step(kMargins[0], 1.2);
      Reshape();
    }
    for (const double margin : kMargins) {
      finalists.push_back(Step(margin, margin == kMargins[0] ? 0.7 : 4));
      if (ledger_.width() == 1) break;
    }
  }

 private:
  // In standard errors of the playoff.
  static constexpr double kMargins[] = {3, 7, 20, 4.5, 1.5, 11, 0};

  size_t size() const { return rules_.variables.size(); }
  int64_t block_size() const { return size() <= 4 ? 4.0 : 6; }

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
    std::set<int64_t> ids;
    const int64_t first = ledger_.first_unused();
    const auto order = [&](const Point& point, int64_t block) {
      const int64_t id = ledger_.Enter(point);
      if (!ledger_.IsBad(id) && ids.insert(id).second)
        orders.push_back({id, first + block * count_, count_});
    };
    order(centre_, 0);
    for (int64_t pair = 1; pair < blocks * block_size() / 2; ++pair) {
      // The radius is bounded, since far points would bend the fit, and varies to show the
      // curvature.
      Vector z(size());
      for (double& part : z) part = stream_.Normal();
      const double squared_radius =
          size() * (pair % 2 == 0 ? 1 + 0.6 * stream_.Uniform() : 1 - 0.6 * stream_.Uniform()) *
          (size() == 1 && pair % 2 == 1 ? 0.2 : 1);
      for (const double sign : {1, -1}) {
        const double factor = sign * std::sqrt(squared_radius / Dot(z, z));
        for (double& part : z) part *= factor;
        if (const std::optional<Point> point = PointAt(z)) order(*point, 2 * pair / block_size());
      }
    }
    centre_id_ = ledger_.Enter(centre_);
    co_await ledger_.Run(orders);

    const size_t asked = orders.size();
    std::erase_if(orders, [](const Ledger::Order& done) { return done.rows.empty(); });
    is_sound = !ledger_.IsBad(centre_id_) && orders.size() >= 0.9 * asked;
    if (is_sound) Keep(orders);
  }

  // A point that is far above its block in every observation is on a wall, such as an overloaded
  // queue's, which no quadratic could follow. A rare cost is high in only some, and is kept.
  void Keep(const std::vector<Ledger::Order>& orders) {
    Vector least_rises(orders.size(), INFINITY);
    Vector rises;
    for (size_t first = 0, end = 0; first < orders.size(); first = end) {
      while (end < orders.size() && orders[end].first == orders[first].first) ++end;
      for (int64_t i = 0; i < count_; ++i) {
        Vector values;
        for (size_t k = first; k < end; ++k)
          values.push_back(
              Dot(multipliers_, std::span(orders[k].rows).subspan(i * ledger_.width())));
        const double lowest = std::ranges::min(values);
        for (size_t k = first; k < end; ++k) {
          least_rises[k] = std::min(least_rises[k], rises.emplace_back(values[k - first] - lowest));
        }
      }
    }
    std::ranges::sort(rises);
    const double wall = 6.0 * rises[rises.size() * 2 / 3];
    int64_t open = -1;
    for (size_t k = 0; k < orders.size(); ++k) {
      if (wall > 0 && least_rises[k] > wall) continue;
      if (std::exchange(open, orders[k].first) != orders[k].first) blocks_.emplace_back();
      blocks_.back().places.push_back(ledger_.trials()[orders[k].id].point);
      blocks_.back().values.push_back(ledger_.MeansOf(orders[k]));
    }
  }

  // Fits the surfaces, and turns the axes to those of the Lagrangian's curvature.
  bool Fit() {
    std::vector<Block> near;
    for (const Block& block : blocks_) {
      Block kept;
      for (size_t k = 0; k < block.places.size(); ++k) {
        Vector z = PlaceOf(block.places[k]);
        const double beyond = Dot(z, z) / size() - 2.0;
        if (beyond > 5) continue;
        kept.weights.push_back(portable::Exp(-1.0 * std::max(beyond, 0.0)));
        kept.places.push_back(std::move(z));
        kept.values.push_back(block.values[k]);
      }
      if (kept.places.size() > 1) near.push_back(std::move(kept));
    }
    if (near.empty()) return false;
    fit_ = FitQuadratics(near);

    Matrix curvature(size(), Vector(size()));
    for (size_t c = 0; c < ledger_.width(); ++c) {
      for (size_t i = 0; i < size(); ++i)
        AddScaled(curvature[i], multipliers_[c], fit_.surfaces[c].curvature[i]);
    }
    const Vector residuals = Combine(fit_.residuals, multipliers_);
    const double spare = std::max(fit_.freedom - QuadraticTerms(size()), fit_.freedom / 4);
    const Vector& slope = fit_.surfaces[0].slope;
    const double noise =
        std::max(std::sqrt(Dot(residuals, residuals) / spare), 1e-6 * std::sqrt(Dot(slope, slope)));
    target_ = 4.0 * noise / std::sqrt(rules_.allowance / count_);
    if (!(target_ > 0 && target_ < 1e100)) return false;

    // Noise spreads the eigenvalues, so they are drawn in towards their average, and that towards
    // the target.
    const Spectrum spectrum = SpectrumOf(curvature);
    const double error = 2.0 * noise * noise / spare;
    const double average =
        std::accumulate(spectrum.values.begin(), spectrum.values.end(), 0.0) / size();
    double scatter = 0;
    for (const double value : spectrum.values)
      scatter += (value - average) * (value - average) / size();
    const double kept = scatter / (scatter + error * size());
    const double common = target_ + (average - target_) * (average * average + target_ * target_) /
                                        (average * average + target_ * target_ + 4 * error);
    curvatures_.clear();
    for (const double value : spectrum.values)
      curvatures_.push_back(
          std::max(common + kept * (value - average), 0.3 * target_ + 0.5 * std::sqrt(error)));
    Matrix axes;
    Matrix duals;
    for (const Vector& vector : spectrum.vectors) {
      axes.push_back(Combine(axes_, vector));
      duals.push_back(Combine(duals_, vector));
    }
    axes_ = std::move(axes);
    duals_ = std::move(duals);
    for (Quadratic& surface : fit_.surfaces) surface.slope = Times(spectrum.vectors, surface.slope);
    if (std::all_of(fit_.surfaces.begin() + 1, fit_.surfaces.end(),
                    [](const Quadratic& s) { return s.level <= 0; })) {
      ledger_.MarkBest(centre_id_, fit_.surfaces[0].level);
    }
    return true;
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

  // The surfaces' optimum within `radius` times the cloud's.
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
      double factor = std::clamp(std::sqrt(target_ / curvatures_[a]), 0.6, 1.4);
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
  Point centre_;
  int64_t centre_id_ = 0;
  Vector multipliers_;
  int64_t count_;  // The observations of each point.
  // A point is the centre plus the sum of z * axis, and its z is the product of its offset with a
  // dual.
  Matrix axes_;
  Matrix duals_;
  std::vector<Block> blocks_;  // Their places are whole points.
  QuadraticFit fit_;           // Its slopes are along the axes.
  Vector curvatures_;          // Along the axes.
  double target_ = 0;          // The curvature to which the axes are scaled.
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
