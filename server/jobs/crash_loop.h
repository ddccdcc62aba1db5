// Finds the experiment that keeps getting the server killed, as for lack of memory.
//
// A kill does not say which experiment caused it, so the ones that were running are at first only
// suspects. A suspect is run alone until it stores an outcome, or outlasts the time in which the
// last server died. Only one that dies again and again while alone is set aside.
//
// A script can end the process in no other way than by taking its memory. So a kill while the
// server held little, as by a supervisor, counts against C++ models alone.

#ifndef MANYRUN_SERVER_JOBS_CRASH_LOOP_H_
#define MANYRUN_SERVER_JOBS_CRASH_LOOP_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "server/host/heartbeat.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// Of Entry::crash_count.
inline constexpr int64_t kCrashesToSuspect = 2;
inline constexpr int64_t kCrashesToGiveUp = 5;

// The entry's fruitless starts, once the last server's end is counted.
inline int64_t UpdatedCrashCount(const CatalogEntry& entry, bool was_running,
                                 const std::optional<Heartbeat>& crash) {
  if (!crash) return 0;
  const int64_t count = entry.crash_count;
  const bool is_native = !entry.build.plugin_hash().empty();
  if (!crash->held_much_memory && !is_native) return count;
  const bool is_implicated = crash->isolated_id.empty() ? was_running && count < kCrashesToSuspect
                                                        : crash->isolated_id == entry.id;
  return is_implicated ? count + 1 : count;
}

// How long a suspect must run alone, with no outcome, to be cleared. The others wait meanwhile.
inline std::chrono::seconds IsolationTime(const Heartbeat& crash) {
  return std::min<std::chrono::seconds>(2 * crash.lifetime + std::chrono::seconds(5),
                                        std::chrono::hours(1));
}

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_JOBS_CRASH_LOOP_H_
