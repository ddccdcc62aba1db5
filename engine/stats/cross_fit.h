// Regression on control variates that no observation can flatter.
//
// The observations are dealt into folds, and each fold is adjusted by a fit to the others. An
// adjusted value therefore has exactly the mean of the response, and its spread includes the cost
// of choosing controls and estimating their coefficients. Each fit is a forward selection, which
// takes only the controls that clearly pay.
//
// All sums are taken in a fixed order, so the bits are the same on every processor.

#ifndef MANYRUN_ENGINE_STATS_CROSS_FIT_H_
#define MANYRUN_ENGINE_STATS_CROSS_FIT_H_

#include <cstddef>
#include <span>
#include <vector>

#include "engine/stats/moments.h"

namespace manyrun {

// One control's part in a fit. A response is adjusted by subtracting coefficient times control.
struct ControlTerm {
  size_t control;
  double coefficient;
};

// Not thread-safe.
class CrossFit {
 public:
  struct Adjusted {
    SkewMoments values;
    // How far the controls' averages lie from their true means, in squared standard errors.
    double leverage = 0;
  };

  // `controls` has a row of `width` for each observation. Their true means are 0. The first
  // `favoured` of a row need less evidence to be used.
  CrossFit(std::vector<double> controls, size_t width, size_t favoured);

  // `response` has a number for each observation.
  Adjusted Adjust(std::span<const double> response);
  // The fit to all the observations, for adjusting later ones.
  std::vector<ControlTerm> FitAll(std::span<const double> response);

 private:
  static constexpr size_t kFolds = 10;

  // Sums over each fold and, at index kFolds, over none. Each leaves out its fold.
  struct Products {
    std::vector<double> with_controls;  // As [fold * width + control], about the means.
    std::vector<double> squares;        // About the mean.
  };

  struct Fit {
    std::vector<ControlTerm> terms;
    double leverage = 0;
  };

  double CountWithout(size_t fold) const;
  Products ProductsOf(std::span<const double> column) const;
  const Products& ProductsOfControl(size_t control);
  Fit Select(const Products& response, size_t fold);

  std::vector<double> centred_;  // The controls, less `means_`.
  size_t width_;
  size_t rows_;
  std::vector<double> means_;
  // As [fold * width + control], leaving out the fold.
  std::vector<double> sums_;
  std::vector<double> squares_;
  std::vector<double> thresholds_;  // The F statistic that each control needs.
  std::vector<Products> products_;  // Of each control, once some fit has taken it.
  bool has_missed_event_ = false;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_CROSS_FIT_H_
