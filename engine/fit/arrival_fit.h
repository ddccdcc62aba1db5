// Fits a rate that changes in steps to the times of arrivals, and checks that they are Poisson.

#ifndef MANYRUN_ENGINE_FIT_ARRIVAL_FIT_H_
#define MANYRUN_ENGINE_FIT_ARRIVAL_FIT_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/fit/findings.h"

namespace manyrun::fit {

// How time is divided. All lengths are in the unit of the times.
struct ArrivalOptions {
  double step = 0;    // With 0 there is one rate.
  double period = 0;  // With 0 the rates do not repeat.
  double day = 0;     // With 0 the times have no dates. Otherwise time 0 starts a Monday.
};

// The steps that were watched, which all groups share.
struct ArrivalWindow {
  double origin = 0;  // The time at which the schedule starts.
  double step = 0;
  int64_t slots = 1;  // How many rates there are. Step i has rate i % slots.
  int64_t first = 0;  // Steps count from the origin.
  int64_t end = 0;
  ArrivalOptions options;
};

// As manyrun.v1.FitGroup describes.
struct ArrivalFit {
  Fitted fitted;
  std::vector<double> rates;
  std::optional<double> dispersion;
  std::string verdict;
  std::vector<Note> notes;
};

// `times` are those of all groups, in order.
absl::StatusOr<ArrivalWindow> FindWindow(std::span<const double> times,
                                         const ArrivalOptions& options);

// `times` are in order and within the window. There is at least one.
ArrivalFit FitArrivals(std::span<const double> times, const ArrivalWindow& window);

}  // namespace manyrun::fit

#endif  // MANYRUN_ENGINE_FIT_ARRIVAL_FIT_H_
