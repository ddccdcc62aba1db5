// Turns a replication's draws into its controls: sums whose true mean is 0, whatever the model
// does.
//
// Each (draw - mean) has mean 0 given all that came before it. So it still has when it is
// multiplied by anything that was known beforehand, and so has the product of two such terms. The
// run is cut into slices of time, and each site's sum over a slice is multiplied by what was known
// at the slice's start: how far the run has got, and how many processes are alive. The latter
// matters most, as a long job delays more customers when the system is busy.
//
// The ends of slices are horizons of the Recorder and not events, so they change nothing else.

#ifndef MANYRUN_ENGINE_OBJECTS_CONTROL_RECORDER_H_
#define MANYRUN_ENGINE_OBJECTS_CONTROL_RECORDER_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include "engine/objects/arrivals.h"
#include "engine/process/process_type.h"
#include "engine/random/draw_sum.h"
#include "engine/replication/outcome.h"

namespace manyrun {

// For a model with this many call sites that draw, including those of `arrivals`.
ControlShape ControlShapeFor(size_t sites);

// Not thread-safe.
class ControlRecorder {
 public:
  // Discards the last replication, and records nothing until Start.
  void Reset() {
    is_on_ = false;
    slice_end_ = kInfinity;
  }

  // `types` and what is watched must last until Finish.
  void Start(const RunSettings& settings, size_t sites, const std::deque<ProcessType>& types);
  bool is_on() const { return is_on_; }

  void Watch(DrawSum& sum, int site) { sites_.push_back({&sum, GroupOf(site)}); }
  // Call it before the source starts on the request.
  void Watch(ArrivalSource& source, const ArrivalSource::Request& request, double now);

  // When to call EndSlice, after the events of that instant. May be infinite.
  double slice_end() const { return slice_end_; }
  void EndSlice(uint64_t events_so_far);

  void Finish(std::vector<double>& controls);

 private:
  // The sites that share a set of controls. That is just one, unless the model has very many.
  struct Group {
    DrawSum::Increment slice;
    double arrivals_in_slice = 0;  // The part of `slice` that is from arrivals.
    DrawSum::Increment total;      // After the warm-up.
    double in_warmup = 0;
    double by_load = 0;
    double by_time = 0;
    double by_time_squared = 0;
    double by_arrivals = 0;
    double squares = 0;
  };

  struct Site {
    DrawSum* sum;
    int group;
  };

  // The gaps of one `arrivals` call, in units in which their mean is 1.
  struct Arrivals : DrawSum {
    using DrawSum::DrawSum;

    int group = 0;
    double room = 0;  // What is left for further gaps before the arrivals or the run end.
  };

  int GroupOf(int site) const { return site % static_cast<int>(groups_.size()); }
  void Collect(Arrivals& arrivals);
  void Close(Arrivals& arrivals);
  void AddSlice();
  void BeginSlice(double now, double length);

  bool is_on_ = false;
  ControlShape shape_;
  const std::deque<ProcessType>* types_ = nullptr;
  double until_ = 0;
  double warmup_ = 0;
  double horizon_ = 0;  // Slices reach up to this time. Infinite if the run has no known length.
  std::vector<Group> groups_;
  std::vector<Site> sites_;
  std::deque<Arrivals> arrivals_;

  double slice_start_ = 0;
  double slice_end_ = kInfinity;
  uint64_t events_before_ = 0;
  bool is_warming_up_ = false;
  double load_ = 0;
  double progress_ = 0;  // Of the middle of the slice: from -1 after the warm-up to 1 at the end.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_CONTROL_RECORDER_H_
