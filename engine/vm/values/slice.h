#ifndef MANYRUN_ENGINE_VM_VALUES_SLICE_H_
#define MANYRUN_ENGINE_VM_VALUES_SLICE_H_

#include <cstddef>
#include <cstdint>

#include "engine/process/value.h"

namespace manyrun::vm {

// `start:stop:step` as it is written. Each is a number or None.
struct SliceBounds {
  Value start;
  Value stop;
  Value step;
};

// The positions that a slice picks from a sequence.
struct SliceRange {
  // Fails the model if a bound is not whole, or the step is 0.
  SliceRange(const SliceBounds& bounds, size_t size);

  size_t operator[](size_t i) const { return start + static_cast<int64_t>(i) * step; }

  int64_t start;
  int64_t step;
  size_t count;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_VALUES_SLICE_H_
