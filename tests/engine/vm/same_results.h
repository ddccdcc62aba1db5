#ifndef MANYRUN_TESTS_ENGINE_VM_SAME_RESULTS_H_
#define MANYRUN_TESTS_ENGINE_VM_SAME_RESULTS_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "engine/replication/outcome.h"

namespace manyrun {

// Whether two outcomes agree bit for bit, series aside.
inline bool SameResults(const Outcome& left, const Outcome& right) {
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
  return left.stop_reason == right.stop_reason && left.end_time == right.end_time &&
         left.events == right.events && left.samples == right.samples &&
         left.stranded == right.stranded && left.deadlock == right.deadlock &&
         std::ranges::equal(left.metrics, right.metrics, {}, bits, bits);
}

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_VM_SAME_RESULTS_H_
