#include "engine/kernel/event_queue.h"

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#ifdef __SSE2__
#include <pmmintrin.h>
#endif

namespace manyrun {
namespace {

TEST(EventQueue, OrdersByTimeThenPriorityThenPushing) {
  EventQueue<char> queue;
  queue.Push(2, 'e');
  queue.Push(1, 'c');
  queue.Push(1, 'd');
  queue.Push(1, 'b', -1);
  queue.Push(-5, 'a', 9);
  for (const char expected : {'a', 'b', 'c', 'd', 'e'}) {
    EXPECT_EQ(queue.Peek()->payload, expected);
    EXPECT_EQ(queue.Pop()->payload, expected);
  }
  EXPECT_TRUE(queue.empty());
  EXPECT_FALSE(queue.Peek());
  EXPECT_FALSE(queue.Pop());
}

TEST(EventQueue, AnOldIdNamesNothing) {
  EventQueue<int> queue;
  const EventId popped = queue.Push(1, 0);
  queue.Pop();
  const EventId cleared = queue.Push(2, 0);
  EXPECT_FALSE(queue.Cancel(popped));
  queue.Clear();
  queue.Push(3, 0);
  EXPECT_FALSE(queue.Cancel(cleared));
  EXPECT_FALSE(queue.Cancel(EventId{}));
  EXPECT_EQ(queue.size(), 1);
}

TEST(EventQueue, LetsGoOfPayloadsAtOnce) {
  const auto shared = std::make_shared<int>();
  EventQueue<std::shared_ptr<int>> queue;
  const EventId id = queue.Push(1, shared);
  queue.Push(2, shared);
  queue.PushRecurring(3, shared);
  queue.Push(4, shared);
  queue.Cancel(id);
  EXPECT_EQ(shared.use_count(), 4);
  queue.Pop();
  EXPECT_EQ(shared.use_count(), 3);
  queue.Clear();
  EXPECT_EQ(shared.use_count(), 1);
}

TEST(EventQueue, TakesPayloadsThatHaveNoDefault) {
  struct Token {
    explicit Token(int number) : number(number) {}
    int number;
  };
  EventQueue<Token> queue;
  for (int i = 20; i > 0; --i) queue.Push(i, Token(i));
  for (int i = 1; i <= 20; ++i) EXPECT_EQ(queue.Pop()->payload.number, i);
}

#ifdef __SSE2__
// As in a program that is linked with -ffast-math.
TEST(EventQueue, KeepsItsOrderWhereSubnormalsReadAsZero) {
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | _MM_DENORMALS_ZERO_ON);
  EventQueue<char> queue;
  queue.Push(1, 'c');
  queue.Push(0, 'a');
  queue.Push(0, 'b');
  queue.Push(2, 'd');
  std::string order;
  while (const auto event = queue.Pop()) order += event->payload;
  _mm_setcsr(mode);
  EXPECT_EQ(order, "abcd");
}
#endif

TEST(EventQueue, ReserveAndPurgeMakeRoom) {
  EventQueue<std::unique_ptr<int>> queue;
  queue.Reserve(40);
  const size_t capacity = queue.capacity();
  ASSERT_GE(capacity, 40);
  std::vector<EventId> ids(capacity);
  for (EventId& id : ids) id = queue.Push(1, nullptr);
  for (const EventId id : ids) queue.Cancel(id);
  queue.Purge();
  for (size_t i = 0; i < capacity; ++i) queue.Push(1, nullptr);
  EXPECT_EQ(queue.capacity(), capacity);
}

TEST(EventQueue, MemoryFollowsThePendingEvents) {
  constexpr size_t kPending = 500;
  std::mt19937_64 random(1);
  std::exponential_distribution<> delay;
  EventQueue<int> queue;
  for (size_t i = 0; i < kPending; ++i) queue.Push(delay(random), 0);
  // With each event comes a timeout that is cancelled, some of them far in the future.
  const auto churn = [&](int events) {
    for (int i = 0; i < events; ++i) {
      const double now = queue.Pop()->time;
      const EventId timeout = queue.Push(now + std::pow(10, i % 7 - 1), 0);
      queue.Push(now + delay(random), 0);
      queue.Cancel(timeout);
    }
  };
  churn(20'000);
  const size_t bytes = mallinfo2().uordblks;  // Always 0 under a sanitizer.
  churn(200'000);
  EXPECT_LE(mallinfo2().uordblks, bytes + 100'000);
  EXPECT_LE(queue.capacity(), 6 * kPending);
}

// The time of a new event. `step` counts the operations so far.
using Pattern = double (*)(double now, double u, int step);

struct NamedPattern {
  const char* name;
  double start;
  Pattern next_time;
};

constexpr NamedPattern kPatterns[] = {
    {"Exponential", 0, [](double now, double u, int) { return now - std::log(1 - u); }},
    {"AllEqual", 5, [](double now, double, int) { return now; }},
    {"ConstantDelay", 0, [](double now, double, int) { return now + 1; }},
    {"WholeNumbers", 0, [](double now, double u, int) { return now + std::floor(u * 40); }},
    {"MixedScales", 0, [](double now, double u, int) { return now + std::pow(10, 18 * u - 9); }},
    {"Negative", -20, [](double now, double u, int) { return now + 30 * u; }},
    {"AFewFarOff", 0, [](double now, double u, int) { return now + (u < 1e-3 ? 1e12 * u : u); }},
    {"Clusters", 0,
     [](double now, double u, int) { return std::ceil(now + 1) + std::floor(u * 3) + u * 1e-9; }},
    {"ChangingPace", 0,
     [](double now, double u, int step) { return now + u * std::pow(1e3, step / 3000 % 3); }},
    {"FewDigitsLeft", 1e15, [](double now, double u, int) { return now + 50 * u; }},
    {"LastBitsDiffer", 1, [](double now, double u, int) { return now + 3e-14 * u; }},
    {"Denormal", 0, [](double now, double u, int) { return now + 1e-318 * u; }},
    {"Enormous", -1.7e308, [](double now, double u, int) { return now + 1e303 * u; }},
    {"IntoThePast", 0, [](double now, double u, int) { return now + (u < 0.02 ? -1e3 * u : u); }},
};

// A queue, and a sorted map that should behave as it does. A payload is its event's serial number.
class Twins {
 public:
  explicit Twins(double start) : now_(start) {}

  double now() const { return now_; }
  size_t size() const { return naive_.size(); }
  void Purge() { queue_.Purge(); }

  void Clear() {
    queue_.Clear();
    naive_.clear();
  }

  void Push(double time, int priority, bool recurs) {
    const Key key = {time, priority, pushed_.size()};
    const EventId id = recurs ? queue_.PushRecurring(time, pushed_.size(), priority)
                              : queue_.Push(time, pushed_.size(), priority);
    naive_.emplace(key, id);
    pushed_.emplace_back(key, id);
  }

  // The event may be long gone.
  void Cancel(size_t age) {
    if (age >= pushed_.size()) return;
    const auto [key, id] = pushed_[pushed_.size() - 1 - age];
    ASSERT_EQ(queue_.Contains(id), naive_.contains(key));
    ASSERT_EQ(queue_.Cancel(id), naive_.erase(key) == 1);
    ASSERT_EQ(queue_.size(), naive_.size());
  }

  void Peek() {
    const auto event = queue_.Peek();
    ASSERT_EQ(event.has_value(), !naive_.empty());
    if (event) ExpectFirst(*event);
  }

  void Pop(double limit = INFINITY) {
    const auto event = queue_.Pop(limit);
    ASSERT_EQ(event.has_value(), !naive_.empty() && std::get<0>(naive_.begin()->first) <= limit);
    if (!event) return;
    ExpectFirst(*event);
    naive_.erase(naive_.begin());
    now_ = std::max(now_, event->time);
    if (!naive_.empty()) {
      ASSERT_TRUE(queue_.MayHaveEventAt(std::get<0>(naive_.begin()->first)));
    }
    ASSERT_EQ(queue_.size(), naive_.size());
  }

 private:
  using Key = std::tuple<double, int, size_t>;

  template <typename Payload>
  void ExpectFirst(const Event<Payload>& event) const {
    ASSERT_EQ(Key(event.time, event.priority, event.payload), naive_.begin()->first);
    ASSERT_EQ(event.id, naive_.begin()->second);
  }

  double now_;
  EventQueue<size_t> queue_;
  std::map<Key, EventId> naive_;
  std::vector<std::pair<Key, EventId>> pushed_;
};

// Fills the queue to `size`, holds it near there for `steps` operations, and drains it.
void Exercise(const NamedPattern& pattern, size_t size, int steps) {
  SCOPED_TRACE(testing::Message() << pattern.name << ", size " << size);
  std::mt19937_64 random(size);
  const auto next_time = [&](double now, int step) {
    return pattern.next_time(now, static_cast<double>(random() >> 11) * 0x1p-53, step);
  };
  Twins twins(pattern.start);
  std::optional<Twins> snapshot;
  for (int step = 0; step < steps && !testing::Test::HasFatalFailure(); ++step) {
    // Now and then the queue runs low, so that the wheel stops and starts again.
    const size_t wanted = size <= 1000 && step / 4000 % 4 == 2 ? std::min<size_t>(size, 2) : size;
    while (twins.size() < wanted) {
      const int priority = random() % 4 == 0 ? static_cast<int>(random() % 5) - 2 : 0;
      twins.Push(random() % 16 == 0 ? twins.now() : next_time(twins.now(), step), priority,
                 random() % 4 == 0);
    }
    const uint64_t choice = random() % 20;
    if (choice < 4) {
      twins.Cancel(random() % (choice < 2 ? 2 * size : 4));
    } else if (choice == 4) {
      twins.Peek();
    } else if (choice == 5) {
      twins.Pop(next_time(twins.now(), step));
    } else {
      twins.Pop();
    }
    const uint64_t rare = random() % steps;
    if (rare < 3) twins.Purge();
    if (rare == 3 || rare == 4) snapshot = twins;
    if (rare == 5 && snapshot) twins = *snapshot;
    if (rare == 6 && size <= 1000) twins.Clear();
  }
  while (twins.size() > 0 && !testing::Test::HasFatalFailure()) twins.Pop();
}

TEST(EventQueue, AgreesWithANaiveTwin) {
  for (const NamedPattern& pattern : kPatterns) {
    for (const size_t size : {1, 2, 3, 6, 16, 18}) Exercise(pattern, size, 1000);
    for (const size_t size : {30, 1000}) Exercise(pattern, size, 16'000);
  }
}

TEST(EventQueue, AgreesWithANaiveTwinWhenLarge) {
  for (const int pattern : {0, 4, 7}) Exercise(kPatterns[pattern], 50'000, 40'000);
}

}  // namespace
}  // namespace manyrun
