#include "engine/kernel/engine.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/infinity.h"

namespace manyrun {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

class EngineTest : public testing::Test {
 protected:
  // Schedules 'a', 'b', ... at these times.
  void ScheduleAt(const std::vector<double>& times) {
    char name = 'a';
    for (const double time : times) ASSERT_TRUE(engine_.Schedule(time, name++).ok());
  }

  auto Logger() {
    return [this](Engine<char>& /*engine*/, Event<char>& event) { log_ += event.payload; };
  }

  Engine<char> engine_;
  std::string log_;
};

TEST_F(EngineTest, TheHandlerGetsTheEngineAndTheEvent) {
  const EventId id = *engine_.Schedule(2.5, 'x', -3);
  const RunOutcome outcome = engine_.Run([&](Engine<char>& engine, Event<char>& event) {
    EXPECT_EQ(&engine, &engine_);
    EXPECT_EQ(engine.Now(), 2.5);
    EXPECT_EQ(std::tie(event.id, event.time, event.priority, event.payload),
              std::tuple(id, 2.5, -3, 'x'));
    EXPECT_FALSE(engine.Cancel(id));
  });
  EXPECT_EQ(outcome.events_executed, 1);
}

TEST_F(EngineTest, AnEventForNowGoesBehindThoseOfItsPriority) {
  ScheduleAt({1, 1});
  ASSERT_TRUE(engine_.Schedule(1, 'z', 1).ok());
  const EventId doomed = *engine_.Schedule(1, '!');
  engine_.Run([&](Engine<char>& engine, Event<char>& event) {
    log_ += event.payload;
    if (event.payload != 'a') return;
    EXPECT_TRUE(engine.ScheduleAfter(0, 'n').ok());
    EXPECT_TRUE(engine.Schedule(1, 'u', -1).ok());
    EXPECT_TRUE(engine.Cancel(doomed));
  });
  EXPECT_EQ(log_, "aubnz");
}

TEST_F(EngineTest, StateAndOutcomeFollowTheRun) {
  engine_ = *Engine<char>::Create({.start_time = -10});
  ASSERT_TRUE(engine_.ScheduleAfter(4, 'a').ok());
  ASSERT_TRUE(engine_.Schedule(3, 'b').ok());
  const auto state = [&] {
    const auto [now, executed, pending, next_time, status] = engine_.State();
    return std::tuple(now, executed, pending, next_time.value_or(kInf), status);
  };
  EXPECT_EQ(state(), std::tuple(-10, 0, 2, -6, EngineStatus::kInitialized));
  const RunOutcome outcome = engine_.Run([&](Engine<char>&, Event<char>& event) {
    if (event.payload != 'a') return;
    EXPECT_EQ(state(), std::tuple(-6, 1, 1, 3, EngineStatus::kRunning));
  });
  EXPECT_EQ(state(), std::tuple(3, 2, 0, kInf, EngineStatus::kFinished));
  EXPECT_EQ(outcome.stop_reason, StopReason::kQueueEmpty);
  EXPECT_EQ(outcome.events_executed, 2);
  EXPECT_EQ(outcome.events_remaining, 0);
  EXPECT_EQ(outcome.start_time, -10);
  EXPECT_EQ(outcome.end_time, 3);
  EXPECT_GT(outcome.event_rate, 0);
}

TEST_F(EngineTest, AnEventAtTheTimeLimitRunsAndLaterOnesStay) {
  engine_ = *Engine<char>::Create({.time_limit = 2});
  ScheduleAt({1, 2, 3, 9});
  const RunOutcome outcome = engine_.Run(Logger());
  EXPECT_EQ(log_, "ab");
  EXPECT_EQ(outcome.stop_reason, StopReason::kTimeLimit);
  EXPECT_EQ(outcome.events_remaining, 2);
  EXPECT_FALSE(engine_.Step(Logger()));

  ASSERT_TRUE(engine_.SetTimeLimit(5).ok());
  engine_.Run(Logger());
  EXPECT_EQ(log_, "abc");
  EXPECT_EQ(engine_.Now(), 3);
}

TEST_F(EngineTest, RunUntilMovesTheClockButNotPastTheTimeLimit) {
  ScheduleAt({1, 2, 5});
  EXPECT_EQ(engine_.RunUntil(2, Logger())->stop_reason, StopReason::kTimeLimit);
  EXPECT_EQ(engine_.RunUntil(4, Logger())->end_time, 4);
  EXPECT_EQ(log_, "ab");
  EXPECT_EQ(engine_.RunUntil(7, Logger())->stop_reason, StopReason::kQueueEmpty);
  EXPECT_EQ(engine_.Now(), 7);
  ASSERT_TRUE(engine_.SetTimeLimit(8).ok());
  EXPECT_EQ(engine_.RunUntil(20, Logger())->end_time, 8);
}

TEST_F(EngineTest, TheEventLimitCountsOverTheEnginesLife) {
  engine_ = *Engine<char>::Create({.event_limit = 3});
  ScheduleAt({1, 2, 3, 4, 5});
  EXPECT_TRUE(engine_.Step(Logger()));
  const RunOutcome outcome = *engine_.RunUntil(10, Logger());
  EXPECT_EQ(outcome.stop_reason, StopReason::kEventLimit);
  EXPECT_EQ(outcome.events_executed, 2);
  EXPECT_EQ(engine_.Now(), 3);
  EXPECT_EQ(engine_.Run(Logger()).events_executed, 0);

  ASSERT_TRUE(engine_.SetEventLimit(4).ok());
  engine_.Run(Logger());
  EXPECT_EQ(log_, "abcd");
}

TEST_F(EngineTest, AStopRequestEndsOneRunAfterThePresentEvent) {
  ScheduleAt({1, 1, 2});
  const RunOutcome outcome = *engine_.RunUntil(9, [&](Engine<char>& engine, Event<char>& event) {
    engine.RequestStop();
    log_ += event.payload;
  });
  EXPECT_EQ(outcome.stop_reason, StopReason::kRequested);
  EXPECT_EQ(outcome.end_time, 1);
  EXPECT_EQ(log_, "a");
  EXPECT_EQ(engine_.Run(Logger()).stop_reason, StopReason::kQueueEmpty);
  EXPECT_EQ(log_, "abc");
}

TEST_F(EngineTest, StepRunsOneEvent) {
  ScheduleAt({2, 1});
  EXPECT_TRUE(engine_.Step(Logger()));
  EXPECT_EQ(log_, "b");
  EXPECT_TRUE(engine_.Step(Logger()));
  EXPECT_FALSE(engine_.Step(Logger()));
  EXPECT_EQ(engine_.Now(), 2);
}

TEST_F(EngineTest, AHandlerMayClearAndCarryOn) {
  ScheduleAt({1, 1, 2});
  engine_.Run([&](Engine<char>& engine, Event<char>& event) {
    log_ += event.payload;
    if (event.payload != 'a') return;
    engine.Clear();
    EXPECT_TRUE(engine.ScheduleAfter(3, 'z').ok());
  });
  EXPECT_EQ(log_, "az");
  EXPECT_EQ(engine_.Now(), 4);
}

TEST_F(EngineTest, RefusesBadTimesAndLimits) {
  engine_ = *Engine<char>::Create({.start_time = 5});
  for (const double time : {4.999, kNan, kInf, -kInf}) {
    EXPECT_TRUE(absl::IsInvalidArgument(engine_.Schedule(time, 'a').status())) << time;
    EXPECT_FALSE(engine_.ScheduleAfter(time - 5, 'a').ok()) << time;
    EXPECT_FALSE(engine_.RunUntil(time, Logger()).ok()) << time;
    EXPECT_EQ(engine_.SetTimeLimit(time).ok(), time == kInf) << time;
  }
  EXPECT_FALSE(engine_.ScheduleAfter(-1e-300, 'a').ok());
  EXPECT_EQ(engine_.Schedule(4, 'a').status().message(),
            "an event's time, 4, is in the past: the clock is at 5");
  EXPECT_TRUE(engine_.queue().empty());

  EXPECT_FALSE(Engine<char>::Create({.start_time = kNan}).ok());
  EXPECT_FALSE(Engine<char>::Create({.start_time = 2, .time_limit = 1}).ok());
  EXPECT_FALSE(Engine<char>::Create({.event_limit = -1}).ok());
}

TEST_F(EngineTest, HooksSurroundEachEventAndEndTheRun) {
  ScheduleAt({1, 2, 3});
  engine_.hooks() = {
      .before_event = [&](auto&, const Event<char>& event) { log_ += {'(', event.payload}; },
      .after_event = [&](auto&, const Event<char>&) { log_ += ')'; },
      .on_finish = [&](auto&, const RunOutcome& o) { log_ += std::to_string(o.events_executed); }};
  engine_.Step(Logger());
  engine_.Run(Logger());
  EXPECT_EQ(log_, "(aa)(bb)(cc)2");
}

TEST_F(EngineTest, ARestoredRunRepeatsExactly) {
  ScheduleAt({1, 2, 2, 3});
  engine_.Step(Logger());
  const auto saved = engine_.Snapshot();
  const auto run = [&] {
    std::vector<std::tuple<uint64_t, double, char, uint64_t>> events;
    engine_.Run([&](Engine<char>& engine, Event<char>& event) {
      events.emplace_back(event.id.serial, event.time, event.payload, engine.executed());
      if (event.payload == 'b') engine.ScheduleAfter(1, 'n').IgnoreError();
    });
    return events;
  };
  const decltype(run()) expected = {{2, 2, 'b', 2}, {3, 2, 'c', 3}, {4, 3, 'd', 4}, {5, 3, 'n', 5}};
  EXPECT_EQ(run(), expected);
  engine_.Restore(saved);
  EXPECT_EQ(engine_.Now(), 1);
  EXPECT_EQ(engine_.State().status, EngineStatus::kRunning);
  EXPECT_EQ(run(), expected);
}

// An unsorted list of events and a clock.
struct NaiveEngine {
  using Entry = std::tuple<double, int, uint64_t>;  // Time, priority and serial.

  std::optional<Entry> Next(double limit) {
    const auto first = std::ranges::min_element(pending);
    if (first == pending.end() || std::get<0>(*first) > limit) return std::nullopt;
    const Entry entry = *first;
    pending.erase(first);
    now = std::get<0>(entry);
    return entry;
  }

  double now = 0;
  std::vector<Entry> pending;
  std::vector<EventId> ids;
};

TEST(Engine, KnowsWhenNoOtherEventIsDue) {
  for (const int later : {0, 100}) {  // Enough for the short queue, and for the long one.
    Engine<int> engine;
    for (const double time : {1, 2, 2, 3}) engine.ScheduleValid(time, 0);
    for (int i = 0; i < later; ++i) engine.ScheduleValid(1e6 + i, 0);
    std::vector<bool> seen;
    const auto look = [&](Engine<int>&, Event<int>& event) {
      if (event.time == 3 && event.payload == 0) engine.ScheduleValid(3, 1);
      seen.push_back(engine.MayHaveEventNow());
    };
    ASSERT_TRUE(engine.RunUntil(3, look).ok());
    EXPECT_TRUE(seen[1] && seen[3]);
    EXPECT_TRUE(later > 0 || !(seen[0] || seen[2] || seen[4]));  // The long queue may be unsure.
  }
}

TEST(Engine, AgreesWithANaiveTwin) {
  std::mt19937_64 random(1);
  Engine<int> engine;
  NaiveEngine naive;
  auto saved = std::pair(engine.Snapshot(), naive);
  const auto schedule = [&] {
    const double delay = static_cast<double>(random() % 200) / 4;
    const int priority = static_cast<int>(random() % 3);
    naive.ids.push_back(*engine.ScheduleAfter(delay, 0, priority));
    naive.pending.emplace_back(naive.now + delay, priority, naive.ids.size());
  };
  const auto cancel = [&] {
    const EventId id = naive.ids[naive.ids.size() - 1 - random() % 40 % naive.ids.size()];
    const size_t erased =
        std::erase_if(naive.pending, [&](const auto& e) { return std::get<2>(e) == id.serial; });
    EXPECT_EQ(engine.Cancel(id), erased == 1);
  };
  const auto handler = [&](Engine<int>&, Event<int>& event) {
    EXPECT_EQ(naive.Next(kInf), NaiveEngine::Entry(event.time, event.priority, event.id.serial));
    if (random() % 2 == 0) schedule();
    if (random() % 8 == 0) cancel();
    const auto is_due = [&](const auto& entry) { return std::get<0>(entry) == naive.now; };
    EXPECT_TRUE(engine.MayHaveEventNow() || std::ranges::none_of(naive.pending, is_due));
  };
  for (int step = 0; step < 10'000 && !HasFailure(); ++step) {
    schedule();
    const uint64_t choice = random() % 200;
    if (choice < 30) {
      cancel();
    } else if (choice < 60) {
      engine.Step(handler);
    } else if (choice < 90) {
      const double until = naive.now + static_cast<double>(random() % 12);
      ASSERT_TRUE(engine.RunUntil(until, handler).ok());
      ASSERT_FALSE(naive.Next(until));
      naive.now = until;
    } else if (choice == 90) {
      saved = {engine.Snapshot(), naive};
    } else if (choice == 91 && step % 4 == 0) {
      engine.Restore(saved.first);
      naive = saved.second;
    }
    ASSERT_EQ(engine.Now(), naive.now);
    ASSERT_EQ(engine.State().pending, naive.pending.size());
  }
}

}  // namespace
}  // namespace manyrun
