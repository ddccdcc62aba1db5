#include "engine/fit/simplex.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace manyrun::fit {
namespace {

using Objective = absl::FunctionRef<double(std::span<const double>)>;

constexpr int kMovesPerCoordinate = 150;
constexpr int kMaxRestarts = 3;

struct Vertex {
  std::vector<double> point;
  double value;
};

Vertex VertexAt(Objective objective, std::vector<double> point) {
  const double value = objective(point);
  return {std::move(point), value};
}

// The point that is `share` of the way from `from` to `to`.
Vertex VertexAlong(Objective objective, std::vector<double> from, const Vertex& to, double share) {
  for (size_t i = 0; i < from.size(); ++i) from[i] += share * (to.point[i] - from[i]);
  return VertexAt(objective, std::move(from));
}

bool IsNegligible(double gain, double value) { return gain <= 1e-8 + 1e-14 * std::abs(value); }

Vertex Climb(Objective objective, const Vertex& start, double step) {
  const size_t size = start.point.size();
  std::vector<Vertex> simplex = {start};
  for (size_t i = 0; i < size; ++i) {
    std::vector<double> point = start.point;
    point[i] += step;
    simplex.push_back(VertexAt(objective, std::move(point)));
  }
  for (size_t move = 0;; ++move) {
    std::ranges::stable_sort(simplex, std::greater(), &Vertex::value);
    const Vertex& best = simplex.front();
    Vertex& worst = simplex.back();
    if (move == kMovesPerCoordinate * size || IsNegligible(best.value - worst.value, best.value))
      return best;
    std::vector<double> centre(size);
    for (size_t i = 0; i < size; ++i) {
      for (size_t j = 0; j < size; ++j)
        centre[j] += simplex[i].point[j] / static_cast<double>(size);
    }
    const Vertex reflected = VertexAlong(objective, centre, worst, -1);
    if (reflected.value > best.value) {
      const Vertex expanded = VertexAlong(objective, centre, worst, -2);
      worst = expanded.value > reflected.value ? expanded : reflected;
    } else if (reflected.value > simplex[size - 1].value) {
      worst = reflected;
    } else if (const Vertex contracted = VertexAlong(objective, centre, worst,
                                                     reflected.value > worst.value ? -0.5 : 0.5);
               contracted.value > std::max(worst.value, reflected.value)) {
      worst = contracted;
    } else {
      for (size_t i = 1; i <= size; ++i)
        simplex[i] = VertexAlong(objective, best.point, simplex[i], 0.5);
    }
  }
}

}  // namespace

std::vector<double> Maximize(Objective objective, std::vector<double> start) {
  Vertex best = VertexAt(objective, std::move(start));
  if (!std::isfinite(best.value)) return best.point;
  best = Climb(objective, best, 0.1);
  // A simplex can collapse, or straddle the peak, short of the maximum.
  for (int i = 0; i < kMaxRestarts; ++i) {
    const double before = best.value;
    best = Climb(objective, best, 0.003);
    if (IsNegligible((best.value - before) / 1000, before)) break;
  }
  return best.point;
}

}  // namespace manyrun::fit
