// Finds the experiment that keeps getting the server killed, typically by exhausting its memory.
//
// A kill does not say which experiment caused it, so those that were running are at first only
// suspects. A suspect runs alone, in "isolation", until it stores an outcome or runs for longer
// than the previous server lived. Either clears it. The server gives up only on one that is
// repeatedly running alone when the server is killed.
//
// A script model can end the process only by exhausting memory. So a kill while the server held
// little memory, as by a supervisor, counts only against C++ models.

#ifndef MANYRUN_SERVER_JOBS_CRASH_LOOP_H_
#define MANYRUN_SERVER_JOBS_CRASH_LOOP_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "server/host/heartbeat.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// Thresholds for CatalogEntry::crash_count.
inline constexpr int64_t kCrashesToSuspect = 2;
inline constexpr int64_t kCrashesToGiveUp = 5;

// The entry's crash count, after taking into account how the previous server ended.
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

// How long a suspect must run alone to be cleared without an outcome. Other experiments wait
// meanwhile.
inline std::chrono::seconds IsolationTime(const Heartbeat& crash) {
  return std::min<std::chrono::seconds>(2 * crash.lifetime + std::chrono::seconds(5),
                                        std::chrono::hours(1));
}

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_JOBS_CRASH_LOOP_H_
