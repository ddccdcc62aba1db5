#include "engine/vm/values/slice.h"

#include <algorithm>
#include <cstdlib>

#include "engine/replication/model_error.h"
#include "engine/vm/values/arithmetic.h"

namespace manyrun::vm {
namespace {

int64_t WholeBound(Value bound) {
  if (!IsWhole(bound.number()))
    FailBadNumber("a bound of a slice", "a whole number", bound.number());
  return static_cast<int64_t>(std::clamp(bound.number(), -0x1p53, 0x1p53));
}

}  // namespace

SliceRange::SliceRange(const SliceBounds& bounds, size_t size)
    : step(bounds.step.is_number() ? WholeBound(bounds.step) : 1) {
  if (step == 0) Fail("the step of a slice cannot be 0");
  const auto length = static_cast<int64_t>(size);
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + length;
  const auto resolve = [&](Value bound, int64_t if_none) {
    if (!bound.is_number()) return if_none;
    const int64_t index = WholeBound(bound);
    return std::clamp(index < 0 ? index + length : index, lowest, highest);
  };
  start = resolve(bounds.start, step > 0 ? lowest : highest);
  const int64_t stop = resolve(bounds.stop, step > 0 ? highest : lowest);
  const int64_t distance = step > 0 ? stop - start : start - stop;
  count = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
}

}  // namespace manyrun::vm
