// The shape is updated by multiplication, as in matrix adaptation and natural evolution strategies,
// so it is never factorised. Its loops add in a fixed order, which a library that vectorises sums
// would not keep from one processor to another.

#include "engine/study/search/distribution.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/random/portable_math.h"

namespace manyrun::search {
namespace {

constexpr double kWidest = 0.4;
constexpr double kNarrowest = 1e-12;
// However narrow it gets, about this share of the draws change a level or a choice.
constexpr double kLeastChange = 0.5;

}  // namespace

Distribution::Distribution(const Region& region, const Point& centre, double width)
    : region_(&region), fixed_(centre) {
  int discrete = 0;
  for (size_t i = 0; i < region.size(); ++i) discrete += region[i].levels() > 1;
  const double steps_out = -portable::NormalQuantile(kLeastChange / (2 * discrete + 2));
  for (size_t i = 0; i < region.size(); ++i) {
    const int64_t levels = region[i].levels();
    if (levels == 1) continue;
    if (!region[i].ordered && levels > 2) {
      categories_.push_back({i, std::vector<double>(levels, 0.8 / levels)});
      categories_.back().chances[region[i].LevelOf(centre[i])] += 0.2;
    } else {
      axes_.push_back(
          {.variable = i, .least_width = levels > 0 ? 0.5 / steps_out / levels : kNarrowest});
      mean_.push_back(PositionOn(axes_.back(), centre[i]));
    }
  }
  path_.resize(axes());
  shape_.assign(axes(), Vector(axes()));
  for (size_t a = 0; a < axes(); ++a) shape_[a][a] = 1;
  Scale(width);
}

double Distribution::ValueOn(const Axis& axis, double position) const {
  const Variable& variable = (*region_)[axis.variable];
  if (!variable.choices.empty()) return variable.Quantile(std::clamp(position, 0.0, 1.0));
  return variable.low - variable.step / 2 +
         position * (variable.high - variable.low + variable.step);
}

double Distribution::PositionOn(const Axis& axis, double value) const {
  const Variable& variable = (*region_)[axis.variable];
  if (!variable.choices.empty()) return (variable.LevelOf(value) + 0.5) / variable.levels();
  return (value - variable.low + variable.step / 2) /
         (variable.high - variable.low + variable.step);
}

Point Distribution::Centre() const {
  Point point = fixed_;
  for (size_t a = 0; a < axes(); ++a) point[axes_[a].variable] = ValueOn(axes_[a], mean_[a]);
  for (const auto& [variable, chances] : categories_) {
    point[variable] =
        (*region_)[variable].ValueAt(std::ranges::max_element(chances) - chances.begin());
  }
  return point;
}

void Distribution::DrawPair(Stream& stream, std::vector<Draw>& draws) const {
  Draw draw{.point = fixed_};
  for (size_t a = 0; a < axes(); ++a) draw.z.push_back(stream.Normal());
  for (size_t a = 0; a < axes(); ++a) draw.offset.push_back(Dot(shape_[a], draw.z));
  for (int side = 0; side < 2; ++side) {
    for (size_t a = 0; a < axes(); ++a) {
      draw.z[a] = -draw.z[a];
      draw.offset[a] = -draw.offset[a];
      draw.point[axes_[a].variable] = ValueOn(axes_[a], mean_[a] + draw.offset[a]);
    }
    for (const auto& [variable, chances] : categories_) {
      size_t level = 0;
      for (double u = stream.Uniform(); level + 1 < chances.size() && u > chances[level]; ++level)
        u -= chances[level];
      draw.point[variable] = (*region_)[variable].ValueAt(level);
    }
    draws.push_back(draw);
  }
}

void Distribution::Learn(std::span<const Draw> draws, std::span<const double> utilities,
                         double trust) {
  Vector step(axes());
  const Vector before = Standing();
  for (size_t k = 0; k < draws.size(); ++k) {
    const double weight = utilities[k] * (1 + trust) / 2;
    AddScaled(mean_, weight, draws[k].offset);
    AddScaled(step, weight, draws[k].z);
  }
  Vector moved = Standing();
  // The mean may stand a little outside the region, so that most draws land on a bound that binds.
  for (size_t a = 0; a < axes(); ++a) {
    const double reach = (IsCoarse(axes_[a].variable) ? 0.25 : 0.5) * axes_[a].width;
    mean_[a] = std::clamp(mean_[a], moved[a] - reach, moved[a] + reach);
  }
  AddScaled(moved, -1, before);
  ExtendPath(std::move(step), moved, draws.size());
  LearnShape(draws, utilities, trust);
  LearnChoices(draws, utilities, trust);
}

// The nearest position to the mean that is in the region.
Vector Distribution::Standing() const {
  const Point inside = region_->Project(Centre());
  Vector standing;
  for (size_t a = 0; a < axes(); ++a) {
    const Variable& variable = (*region_)[axes_[a].variable];
    const double position = PositionOn(axes_[a], inside[axes_[a].variable]);
    const double slack = variable.choices.empty() ? 0 : 0.5 / variable.levels();
    standing.push_back(
        std::clamp(std::clamp(mean_[a], slack, 1 - slack), position - slack, position + slack));
  }
  return standing;
}

void Distribution::ExtendPath(Vector step, const Vector& moved, size_t draws) {
  const double meant = Dot(step, step);
  // Pushing against a bound is no progress. Kaczmarz's method finds the z of the move that was
  // made.
  for (int sweep = 0; sweep < 4; ++sweep) {
    for (size_t a = 0; a < axes(); ++a) {
      AddScaled(step, (moved[a] - Dot(shape_[a], step)) / Dot(shape_[a], shape_[a]), shape_[a]);
    }
  }
  persistence_ = 0;
  if (meant == 0) return;
  const double memory = std::min((draws / 4.0 + 2) / (axes() + draws / 4.0 + 5), 0.5);
  const double rate = std::sqrt(memory * (2 - memory) / std::max(meant / 4, Dot(step, step)));
  for (double& part : path_) part *= 1 - memory;
  persistence_ = 0.8 * rate * Dot(path_, step);
  AddScaled(path_, rate, step);
}

void Distribution::LearnShape(std::span<const Draw> draws, std::span<const double> utilities,
                              double trust) {
  const size_t n = axes();
  if (n < 2) return;
  const double pairs = draws.size() / 2.0;
  const double full_rate = trust * std::min(0.5, 0.5 * pairs / ((n + 2.0) * (n + 2) + pairs));
  const double path_rate = trust * n / ((n + 1.3) * (n + 1.3) + pairs);
  // A width is one number to learn, and not n, so it can be learnt faster.
  const double axis_rate = trust * std::min(0.4, 0.35 * pairs / (2.0 * n + pairs));

  std::vector<double> stretches(n);
  std::vector<double> along_path(n);
  double growth = path_rate * Dot(path_, path_);
  for (size_t a = 0; a < n; ++a) along_path[a] = Dot(shape_[a], path_);
  for (size_t a = 0; a < n; ++a) {
    for (size_t b = 0; b < n; ++b) shape_[a][b] += path_rate * along_path[a] * path_[b];
  }
  for (size_t k = 0; k < draws.size(); k += 2) {
    const Draw& draw = draws[k];
    const double utility = utilities[k] + utilities[k + 1];
    const double length = Dot(draw.z, draw.z);
    // The limit keeps one long draw from flattening the shape.
    const double rate = std::max(full_rate * utility, -0.3 / length);
    growth += rate * length;
    for (size_t a = 0; a < n; ++a) {
      AddScaled(shape_[a], rate * draw.offset[a], draw.z);
      const double out = draw.offset[a] / axes_[a].width;
      stretches[a] += axis_rate * utility * out * out;
    }
  }
  // The overall size is left to Scale.
  growth += std::accumulate(stretches.begin(), stretches.end(), 0.0);
  for (size_t a = 0; a < n; ++a) {
    const double factor = portable::Exp(std::clamp(stretches[a] - growth / n, -0.5, 0.5));
    for (size_t b = 0; b < n; ++b) shape_[a][b] *= factor;
  }
  Scale(1);
}

void Distribution::LearnChoices(std::span<const Draw> draws, std::span<const double> utilities,
                                double trust) {
  for (auto& [variable, chances] : categories_) {
    const double rate =
        trust * std::min(0.5, 0.1 * draws.size() / std::sqrt(chances.size() * region_->size()));
    for (size_t k = 0; k < draws.size(); ++k) {
      chances[(*region_)[variable].LevelOf(draws[k].point[variable])] += rate * utilities[k];
    }
    const double least = kLeastChange / (categories_.size() + 1) / chances.size();
    double total = 0;
    for (double& chance : chances) total += chance = std::max(chance, least);
    for (double& chance : chances) chance /= total;
  }
}

void Distribution::Scale(double factor) {
  for (size_t a = 0; a < axes(); ++a) {
    Vector& row = shape_[a];
    const double width = std::sqrt(Dot(row, row));
    axes_[a].width = std::max(std::min(width * factor, kWidest), axes_[a].least_width);
    for (double& entry : row) entry *= axes_[a].width / width;
  }
}

Matrix Distribution::Covariance(const std::vector<size_t>& variables) const {
  Matrix rows;
  for (const size_t i : variables) {
    Vector& row =
        rows.emplace_back(shape_[std::ranges::find(axes_, i, &Axis::variable) - axes_.begin()]);
    for (double& entry : row) entry *= (*region_)[i].high - (*region_)[i].low;
  }
  Matrix covariance;
  for (const Vector& row : rows) covariance.push_back(Times(rows, row));
  return covariance;
}

bool Distribution::IsCoarse(size_t variable) const {
  const int64_t levels = (*region_)[variable].levels();
  const auto axis = std::ranges::find(axes_, variable, &Axis::variable);
  return levels > 1 && (axis == axes_.end() || levels <= 12 || axis->width * levels < 2);
}

bool Distribution::IsNarrowerThan(double width) const {
  return std::ranges::all_of(axes_, [&](const Axis& axis) {
    return axis.width < std::max(width, 1.5 * axis.least_width);
  });
}

}  // namespace manyrun::search
