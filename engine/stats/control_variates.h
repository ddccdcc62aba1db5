// Means that are adjusted by control variates. docs/statistics.md gives the method and its
// coverage.
//
// The first observations are kept, and cross-fitted whenever an estimate is wanted. Once there are
// enough of them the coefficients are frozen, and later observations are adjusted as they come. So
// memory is bounded, and a long experiment pays only for the controls that it uses.

#ifndef MANYRUN_ENGINE_STATS_CONTROL_VARIATES_H_
#define MANYRUN_ENGINE_STATS_CONTROL_VARIATES_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/stats/cross_fit.h"
#include "engine/stats/estimate.h"

namespace manyrun {

// The controls and responses of consecutive replications. Cheap to copy.
class ControlledSample {
 public:
  struct Shape {
    size_t controls = 0;
    size_t favoured = 0;  // As in CrossFit.
    size_t responses = 0;
    int64_t observations_to_keep = 0;
  };

  ControlledSample() = default;

  // `columns` has each control's value in each replication, and then each response's (NaN where
  // undefined). If `antithetic`, each two replications are one observation.
  ControlledSample(const Shape& shape, std::vector<double> columns, bool antithetic);

  // Merges in the replications that come before these, which must be fresh from the constructor.
  // Either sample may be empty. Otherwise they have the same shape.
  void Prepend(const ControlledSample& earlier);

  // Whether an estimate needs no fit, and so costs next to nothing.
  bool is_frozen() const { return frozen_ != nullptr; }

 private:
  friend class ControlEstimator;

  struct Chunk {
    std::span<const double> column(size_t i) const { return {&values[i * rows], rows}; }

    size_t rows;
    std::vector<double> values;
  };
  using Coefficients = std::vector<std::vector<ControlTerm>>;  // By response.

  CrossFit NewFit() const;
  std::vector<double> Response(size_t response) const;
  void Freeze();
  void AdjustChunks();

  Shape shape_;
  int64_t observations_ = 0;
  std::vector<std::shared_ptr<const Chunk>> chunks_;  // Empty once frozen.
  std::shared_ptr<const Coefficients> frozen_;
  std::vector<CrossFit::Adjusted> adjusted_;  // By response, once frozen.
};

// Not thread-safe.
class ControlEstimator {
 public:
  // `sample` must outlive it.
  explicit ControlEstimator(const ControlledSample& sample) : sample_(sample) {}

  // `plain` is the response's estimate from the same replications. It is returned as it is, unless
  // the controls can be trusted to narrow its interval. The half-width is left to the caller.
  Estimate Adjust(size_t response, const Estimate& plain);

 private:
  const ControlledSample& sample_;
  std::optional<CrossFit> fit_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_STATS_CONTROL_VARIATES_H_
