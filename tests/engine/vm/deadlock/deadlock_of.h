// What the tests of the deadlock finder share. Their expected times and waits are worked out from
// the models' text. Each model runs interpreted, as machine code, and with a trace.

#ifndef MANYRUN_TESTS_ENGINE_VM_DEADLOCK_DEADLOCK_OF_H_
#define MANYRUN_TESTS_ENGINE_VM_DEADLOCK_DEADLOCK_OF_H_

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>
#include <string_view>

#include "tests/engine/vm/run_model.h"

namespace manyrun {

// The deadlock that the model ends in, as "TIME: WAITS", or "none".
inline std::string DeadlockOf(const std::string& model, double until = 100) {
  const ModelRun run = RunModel(model, {.until = until});
  if (run.error) return fmt::format("line {}: {}", run.error->span.line, run.error->message);
  const std::optional<Deadlock>& deadlock = run.outcome.deadlock;
  return deadlock ? fmt::format("{}: {}", deadlock->time, deadlock->waits) : "none";
}

// Only the time of the deadlock, or "none".
inline std::string WhenOf(const std::string& model) {
  const std::string found = DeadlockOf(model);
  return found.starts_with("line") ? found : found.substr(0, found.find(':'));
}

// Processes that keep the clock going, but wake none of the others.
inline constexpr const char* kBystanders = R"(
ticks = 0
lobby = Resource(1)
def monitor():
    global ticks
    while True:
        delay(1)
        ticks += 1
def visitor():
    lobby.use(0.5)
spawn(monitor)
arrivals(visitor, rate=1)
)";

inline void ExpectDeadlock(const std::string& model, std::string_view expected) {
  EXPECT_EQ(DeadlockOf(model), expected);
  EXPECT_EQ(DeadlockOf(model + kBystanders), expected) << "while the clock goes on";
}

inline void ExpectNoDeadlock(const std::string& model) { ExpectDeadlock(model, "none"); }

}  // namespace manyrun

#endif  // MANYRUN_TESTS_ENGINE_VM_DEADLOCK_DEADLOCK_OF_H_
