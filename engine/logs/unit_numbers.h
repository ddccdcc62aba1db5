// Numbers the units of resources, which the simulation itself only counts. Numbers are kept as
// ranges, since a request may be for billions of units.

#ifndef MANYRUN_ENGINE_LOGS_UNIT_NUMBERS_H_
#define MANYRUN_ENGINE_LOGS_UNIT_NUMBERS_H_

#include "absl/container/btree_map.h"
#include "absl/container/inlined_vector.h"

namespace manyrun {

struct UnitRange {
  double first;
  double count;
};

using UnitRanges = absl::InlinedVector<UnitRange, 1>;  // In ascending order.

double CountUnits(const UnitRanges& units);

// Removes the `count` highest of `units`, or all if there are fewer, and returns them.
UnitRanges TakeHighest(UnitRanges& units, double count);

// The numbers of one resource, from 1.
class UnitNumbers {
 public:
  UnitRanges TakeLowest(double count);
  void Free(const UnitRanges& units);

  bool all_free() const { return end_ == 1; }

 private:
  double end_ = 1;                        // It and all higher numbers are free.
  absl::btree_map<double, double> gaps_;  // The other free ranges, by first. None touches another.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_LOGS_UNIT_NUMBERS_H_
