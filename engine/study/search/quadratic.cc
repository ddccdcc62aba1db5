#include "engine/study/search/quadratic.h"

#include <cmath>
#include <numeric>

namespace manyrun::search {
namespace {

// A term that the points do not vary comes out as 0.
constexpr double kRidge = 1e-3;

Vector TermsAt(const Vector& z) {
  Vector terms = z;
  for (size_t i = 0; i < z.size(); ++i) {
    for (size_t j = 0; j <= i; ++j) terms.push_back(z[i] * z[j] * (i == j ? 0.5 : 1));
  }
  return terms;
}

// Subtracts the weighted average of the rows from each, and returns it.
Vector Demean(Matrix& rows, const Vector& weights) {
  // Working from the first row keeps equal values exactly equal.
  Vector average = rows[0];
  for (Vector& row : rows) AddScaled(row, -1, average);
  Vector rest = Combine(rows, weights);
  for (double& part : rest) part /= std::accumulate(weights.begin(), weights.end(), 0.0);
  for (Vector& row : rows) AddScaled(row, -1, rest);
  AddScaled(average, 1, rest);
  return average;
}

}  // namespace

QuadraticFit FitQuadratics(const std::vector<Block>& blocks) {
  const size_t size = blocks[0].places[0].size();
  const size_t terms = QuadraticTerms(size);
  const size_t columns = blocks[0].values[0].size();
  QuadraticFit fit;
  Matrix normal(terms, Vector(terms));
  Matrix moments(columns, Vector(terms));
  std::vector<Block> demeaned = blocks;
  Block averages;
  for (Block& block : demeaned) {
    for (Vector& place : block.places) place = TermsAt(place);
    averages.places.push_back(Demean(block.places, block.weights));
    averages.values.push_back(Demean(block.values, block.weights));
    const double weight = averages.weights.emplace_back(
        std::accumulate(block.weights.begin(), block.weights.end(), 0.0));
    fit.freedom += weight - Dot(block.weights, block.weights) / weight;
    for (size_t k = 0; k < block.places.size(); ++k) {
      const Vector& row = block.places[k];
      for (size_t i = 0; i < terms; ++i)
        AddScaled(normal[i], block.weights[k] * row[i], std::span(row).first(i + 1));
      for (size_t c = 0; c < columns; ++c)
        AddScaled(moments[c], block.weights[k] * block.values[k][c], row);
    }
  }
  for (size_t i = 0; i < terms; ++i) normal[i][i] += kRidge;
  Factorize(normal);

  const double weight = std::accumulate(averages.weights.begin(), averages.weights.end(), 0.0);
  for (size_t c = 0; c < columns; ++c) {
    const Vector coefficients = SolveFactorized(normal, moments[c]);
    Quadratic& surface = fit.surfaces.emplace_back();
    surface.slope.assign(coefficients.begin(),
                         coefficients.begin() + std::ssize(blocks[0].places[0]));
    surface.curvature.assign(size, Vector(size));
    for (size_t i = 0, term = size; i < size; ++i) {
      for (size_t j = 0; j <= i; ++j)
        surface.curvature[i][j] = surface.curvature[j][i] = coefficients[term++];
    }
    Vector& residuals = fit.residuals.emplace_back();
    Vector levels;
    for (size_t b = 0; b < blocks.size(); ++b) {
      const Block& block = demeaned[b];
      levels.push_back(averages.values[b][c] - Dot(averages.places[b], coefficients));
      for (size_t k = 0; k < block.places.size(); ++k) {
        residuals.push_back(std::sqrt(block.weights[k]) *
                            (block.values[k][c] - Dot(block.places[k], coefficients)));
      }
    }
    surface.level = Dot(levels, averages.weights) / weight;
    for (double& level : levels) level = (level - surface.level) * (level - surface.level);
    fit.block_sd.push_back(std::sqrt(Dot(levels, averages.weights) / weight));
  }
  return fit;
}

}  // namespace manyrun::search
