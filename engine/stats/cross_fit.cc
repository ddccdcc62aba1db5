#include "engine/stats/cross_fit.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace manyrun {
namespace {

constexpr double kObservationsPerControl = 5;
constexpr double kThresholdOfFavoured = 3;
// A control with less than this share of its variation left is a copy of others, up to rounding.
constexpr double kLeastNewShare = 1e-9;
// A control whose average is many standard errors from 0 has a tail that the sample has missed. A
// line through the sample says nothing about that tail.
constexpr double kMostSquaredErrors = 16;
// A favoured one that is this far off shows that a rare event has not yet happened at all.
constexpr double kSquaredErrorsOfMissedEvent = 36;

// Turns sums over each of the folds into sums over all but that fold, and then over all.
void LeaveEachOut(std::vector<double>& sums, size_t width) {
  const size_t last = sums.size() - width;
  for (size_t i = 0; i < last; i += width) {
    for (size_t j = 0; j < width; ++j) sums[last + j] += sums[i + j];
  }
  for (size_t i = 0; i < last; i += width) {
    for (size_t j = 0; j < width; ++j) sums[i + j] = sums[last + j] - sums[i + j];
  }
}

}  // namespace

CrossFit::CrossFit(std::vector<double> controls, size_t width, size_t favoured)
    : centred_(std::move(controls)),
      width_(width),
      rows_(centred_.size() / width),
      means_(width),
      sums_((kFolds + 1) * width),
      squares_(sums_.size()),
      // The best of many useless controls has an F of about twice the logarithm of their number.
      thresholds_(width, 1 + static_cast<double>(std::bit_width(width))),
      products_(width) {
  std::fill_n(thresholds_.begin(), favoured, kThresholdOfFavoured);
  const auto count = static_cast<double>(rows_);
  for (size_t row = 0; row < rows_; ++row) {
    for (size_t j = 0; j < width; ++j) means_[j] += centred_[row * width + j];
  }
  for (double& mean : means_) mean /= count;
  for (size_t row = 0; row < rows_; ++row) {
    const size_t fold = row % kFolds * width;
    for (size_t j = 0; j < width; ++j) {
      const double x = centred_[row * width + j] -= means_[j];
      sums_[fold + j] += x;
      squares_[fold + j] += x * x;
    }
  }
  LeaveEachOut(sums_, width);
  LeaveEachOut(squares_, width);
  for (size_t j = 0; j < favoured; ++j) {
    const double total = means_[j] * count;
    has_missed_event_ |= total * total > kSquaredErrorsOfMissedEvent * squares_[kFolds * width + j];
  }
}

double CrossFit::CountWithout(size_t fold) const {
  const size_t in_fold = fold == kFolds ? 0 : (rows_ + kFolds - 1 - fold) / kFolds;
  return static_cast<double>(rows_ - in_fold);
}

CrossFit::Products CrossFit::ProductsOf(std::span<const double> column) const {
  Products products{std::vector<double>(sums_.size()), std::vector<double>(kFolds + 1)};
  std::vector<double> sums(kFolds + 1);
  double mean = 0;
  for (const double x : column) mean += x;
  mean /= static_cast<double>(rows_);
  // Four rows of a fold go together, so that each sum is loaded and stored a quarter as often. A
  // row past the end counts as 0.
  constexpr size_t kTogether = 4;
  for (size_t first = 0; first < rows_; first += kTogether * kFolds) {
    for (size_t fold = 0; fold < kFolds; ++fold) {
      std::array<double, kTogether> x;
      std::array<const double*, kTogether> controls;
      for (size_t k = 0, row = first + fold; k < kTogether; ++k, row += kFolds) {
        x[k] = row < rows_ ? column[row] - mean : 0;
        controls[k] = &centred_[std::min(row, rows_ - 1) * width_];
        sums[fold] += x[k];
        products.squares[fold] += x[k] * x[k];
      }
      double* const into = &products.with_controls[fold * width_];
      for (size_t j = 0; j < width_; ++j) {
        into[j] += (x[0] * controls[0][j] + x[1] * controls[1][j]) +
                   (x[2] * controls[2][j] + x[3] * controls[3][j]);
      }
    }
  }
  LeaveEachOut(sums, 1);
  LeaveEachOut(products.squares, 1);
  LeaveEachOut(products.with_controls, width_);
  for (size_t fold = 0; fold <= kFolds; ++fold) {
    const double offset = sums[fold] / CountWithout(fold);
    products.squares[fold] -= offset * sums[fold];
    for (size_t i = fold * width_; i < (fold + 1) * width_; ++i) {
      products.with_controls[i] -= offset * sums_[i];
    }
  }
  return products;
}

const CrossFit::Products& CrossFit::ProductsOfControl(size_t control) {
  if (products_[control].squares.empty()) {
    std::vector<double> column(rows_);
    for (size_t row = 0; row < rows_; ++row) column[row] = centred_[row * width_ + control];
    products_[control] = ProductsOf(column);
  }
  return products_[control];
}

// Each step adds a row to the Cholesky factor of the chosen controls, and takes the new control's
// direction out of the response and the other controls.
CrossFit::Fit CrossFit::Select(const Products& response, size_t fold) {
  Fit fit;
  if (has_missed_event_) return fit;
  const double count = CountWithout(fold);
  const size_t first = fold * width_;
  std::vector<double> scratch(3 * width_);
  const std::span covariances = std::span(scratch).first(width_);
  const std::span variances = std::span(scratch).subspan(width_, width_);
  const std::span totals = std::span(scratch).last(width_);
  for (size_t j = 0; j < width_; ++j) {
    covariances[j] = response.with_controls[first + j];
    variances[j] = squares_[first + j] - sums_[first + j] * sums_[first + j] / count;
    totals[j] = sums_[first + j] + means_[j] * count;
  }

  std::vector<double> factor;
  double unexplained = response.squares[fold];
  for (size_t taken = 0; static_cast<double>(taken + 1) * kObservationsPerControl <= count &&
                         unexplained > kLeastNewShare * response.squares[kFolds];
       ++taken) {
    size_t best = width_;
    double best_merit = 0;
    for (size_t j = 0; j < width_; ++j) {
      const double squared = covariances[j] * covariances[j];
      if (squared > best_merit * variances[j] * thresholds_[j] &&
          variances[j] > kLeastNewShare * squares_[kFolds * width_ + j] &&
          totals[j] * totals[j] < kMostSquaredErrors * variances[j]) {
        best = j;
        best_merit = squared / (variances[j] * thresholds_[j]);
      }
    }
    if (best == width_) break;
    unexplained -= best_merit * thresholds_[best];
    if (!(best_merit * (count - static_cast<double>(taken) - 2) > unexplained)) break;

    const double* const products = &ProductsOfControl(best).with_controls[first];
    factor.insert(factor.end(), products, products + width_);
    double* const row = &factor[taken * width_];
    for (const double* earlier = factor.data(); earlier != row; earlier += width_) {
      const double overlap = earlier[best];
      for (size_t j = 0; j < width_; ++j) row[j] -= overlap * earlier[j];
    }
    const double scale = 1 / std::sqrt(variances[best]);
    const double explained = covariances[best] * scale;
    const double errors = totals[best] * scale;
    for (size_t j = 0; j < width_; ++j) {
      row[j] *= scale;
      covariances[j] -= row[j] * explained;
      variances[j] -= row[j] * row[j];
      totals[j] -= row[j] * errors;
    }
    variances[best] = 0;
    fit.terms.push_back({best, explained});
    fit.leverage += errors * errors;
  }

  for (size_t i = fit.terms.size(); i-- > 0;) {
    const double* const row = &factor[i * width_];
    ControlTerm& term = fit.terms[i];
    for (const ControlTerm& later : std::span(fit.terms).subspan(i + 1)) {
      term.coefficient -= row[later.control] * later.coefficient;
    }
    term.coefficient /= row[term.control];
  }
  return fit;
}

CrossFit::Adjusted CrossFit::Adjust(std::span<const double> response) {
  const Products products = ProductsOf(response);
  Adjusted adjusted;
  for (size_t fold = 0; fold < kFolds; ++fold) {
    const Fit fit = Select(products, fold);
    adjusted.leverage += fit.leverage / kFolds;
    for (size_t row = fold; row < rows_; row += kFolds) {
      double value = response[row];
      for (const auto [control, coefficient] : fit.terms) {
        value -= coefficient * (centred_[row * width_ + control] + means_[control]);
      }
      adjusted.values.Add(value);
    }
  }
  return adjusted;
}

std::vector<ControlTerm> CrossFit::FitAll(std::span<const double> response) {
  return Select(ProductsOf(response), kFolds).terms;
}

}  // namespace manyrun
