#include "engine/study/search/matrix.h"

#include <algorithm>
#include <cmath>

namespace manyrun::search {

Vector Times(const Matrix& matrix, const Vector& vector) {
  Vector product;
  for (const Vector& row : matrix) product.push_back(Dot(row, vector));
  return product;
}

Vector Combine(const Matrix& rows, const Vector& weights) {
  Vector sum(rows[0].size());
  for (size_t i = 0; i < rows.size(); ++i) AddScaled(sum, weights[i], rows[i]);
  return sum;
}

void Factorize(Matrix& matrix) {
  for (size_t i = 0; i < matrix.size(); ++i) {
    Vector& row = matrix[i];
    for (size_t j = 0; j <= i; ++j) {
      const double rest = row[j] - Dot(std::span(row).first(j), matrix[j]);
      row[j] = j < i ? rest / matrix[j][j] : std::sqrt(std::max(rest, 1e-14 * row[j]));
    }
  }
}

Vector SolveFactorized(const Matrix& factor, Vector right) {
  for (size_t i = 0; i < right.size(); ++i)
    right[i] = (right[i] - Dot(std::span(right).first(i), factor[i])) / factor[i][i];
  for (size_t i = right.size(); i-- > 0;) {
    right[i] /= factor[i][i];
    AddScaled(right, -right[i], std::span(factor[i]).first(i));
  }
  return right;
}

// Jacobi's method.
Spectrum SpectrumOf(Matrix symmetric) {
  constexpr int kSweeps = 10;
  const size_t size = symmetric.size();
  Spectrum spectrum{.vectors = Matrix(size, Vector(size))};
  for (size_t i = 0; i < size; ++i) spectrum.vectors[i][i] = 1;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (size_t p = 0; p < size; ++p) {
      for (size_t q = p + 1; q < size; ++q) {
        if (std::abs(symmetric[p][q]) <=
            1e-15 * (std::abs(symmetric[p][p]) + std::abs(symmetric[q][q])))
          continue;
        const double theta = (symmetric[q][q] - symmetric[p][p]) / (2 * symmetric[p][q]);
        const double tangent =
            std::copysign(1 / (std::abs(theta) + std::sqrt(theta * theta + 1)), theta);
        const double cosine = 1 / std::sqrt(tangent * tangent + 1);
        const auto rotate = [&](double& a, double& b) {
          const double old = a;
          a = cosine * (a - tangent * b);
          b = cosine * (b + tangent * old);
        };
        for (size_t k = 0; k < size; ++k) rotate(symmetric[p][k], symmetric[q][k]);
        for (size_t k = 0; k < size; ++k) rotate(symmetric[k][p], symmetric[k][q]);
        for (size_t k = 0; k < size; ++k) rotate(spectrum.vectors[p][k], spectrum.vectors[q][k]);
      }
    }
  }
  for (size_t i = 0; i < size; ++i) spectrum.values.push_back(symmetric[i][i]);
  return spectrum;
}

}  // namespace manyrun::search
