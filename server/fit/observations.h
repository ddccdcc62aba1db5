// Takes the values or times that a FitRequest asks for from its data, group by group.

#ifndef MANYRUN_SERVER_FIT_OBSERVATIONS_H_
#define MANYRUN_SERVER_FIT_OBSERVATIONS_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/calendar/clock.h"
#include "engine/fit/findings.h"
#include "manyrun/v1/fit.pb.h"

namespace manyrun::server {

struct Observations {
  std::string title;
  std::string heading;  // What the values are called. Empty if they have no name.
  ModelClock clock;     // Dates count from its start, which is a Monday.
  bool has_unit = false;
  bool has_dates = false;
  // Each has at least one, in the order that they happened.
  std::map<std::string, std::vector<double>> groups;
  std::vector<fit::Note> notes;
};

absl::StatusOr<Observations> ReadObservations(const v1::FitRequest& request);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_FIT_OBSERVATIONS_H_
