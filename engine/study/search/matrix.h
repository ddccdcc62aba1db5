// The little linear algebra that the search needs. Libraries group their sums to suit the
// processor's vectors and caches, which would change the answer from one machine to another.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_MATRIX_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_MATRIX_H_

#include <numeric>
#include <span>
#include <vector>

namespace manyrun::search {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;  // By rows.

inline double Dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// to += factor * from, over the length of `from`.
inline void AddScaled(Vector& to, double factor, std::span<const double> from) {
  for (size_t i = 0; i < from.size(); ++i) to[i] += factor * from[i];
}

Vector Times(const Matrix& matrix, const Vector& vector);
// The sum of the rows, each times its weight.
Vector Combine(const Matrix& rows, const Vector& weights);

// Replaces the lower triangle of a positive definite matrix with its Cholesky factor.
void Factorize(Matrix& matrix);
Vector SolveFactorized(const Matrix& factor, Vector right);

struct Spectrum {
  Vector values;
  Matrix vectors;  // A row for each value.
};
Spectrum SpectrumOf(Matrix symmetric);

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_MATRIX_H_
