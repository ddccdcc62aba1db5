// A quadratic response surface, fitted to blocks of points that shared their random numbers.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_QUADRATIC_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_QUADRATIC_H_

#include <cstddef>
#include <vector>

#include "engine/study/search/matrix.h"

namespace manyrun::search {

struct Block {
  Matrix places;   // A row for each point.
  Matrix values;   // The same, with a column for each surface.
  Vector weights;  // Positive.
};

// level + slope * z + z * curvature * z / 2
struct Quadratic {
  double level = 0;
  Vector slope;
  Matrix curvature;
};

struct QuadraticFit {
  std::vector<Quadratic> surfaces;
  Matrix
      residuals;  // For each surface: each point's, less its block's, times the root of its weight.
  Vector block_sd;     // For each surface: how far the blocks' levels vary.
  double freedom = 0;  // The degrees of freedom within the blocks, by weight.
};

constexpr size_t QuadraticTerms(size_t size) { return size * (size + 3) / 2; }

// Weighted least squares, with a level of its own for each block. There must be a block.
QuadraticFit FitQuadratics(const std::vector<Block>& blocks);

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_QUADRATIC_H_
