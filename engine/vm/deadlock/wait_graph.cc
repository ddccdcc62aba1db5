#include "engine/vm/deadlock/wait_graph.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

namespace manyrun::vm::deadlock {
namespace {

bool Awaits(const Waiter& waiter, const Change& change) {
  return std::ranges::any_of(waiter.awaited, [&](const Change& awaited) {
    return awaited.address == change.address &&
           (awaited.part == change.part || awaited.part < 0 || change.part < 0);
  });
}

// Marks and returns all the unmarked nodes that can be reached from `root`, which is unmarked.
template <typename Neighbors>
std::vector<int32_t> Flood(int32_t root, std::vector<bool>& marked, const Neighbors& neighbors) {
  std::vector<int32_t> reached = {root};
  marked[root] = true;
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const int32_t next : neighbors(reached[i])) {
      if (!marked[next]) reached.push_back(next);
      marked[next] = true;
    }
  }
  return reached;
}

}  // namespace

void WaitGraph::Build(std::span<const Waiter> waiters) {
  waiters_ = waiters;
  effects_.Clear();
  const auto count = static_cast<int32_t>(waiters.size());
  for (int32_t i = 0; i < count && !budget_.is_spent(); ++i) {
    for (const Units& held : waiters[i].holdings) {
      effects_.Add({.change = ChangeOf(Change::Kind::kRelease, *held.resource), .cause = i});
    }
    forecaster_.AddAssumingNoWaits(waiters[i].continuation, i, effects_);
  }
  wakers_.clear();
  starts_.assign(1, 0);
  first_results_.resize(count);
  for (int32_t i = 0; i < count; ++i) {
    if (!budget_.is_spent()) AddWakersOf(i);
    if (const OneShotEvent* const unless = waiters[i].unless) {
      effects_.ForEach(ChangeOf(Change::Kind::kFire, *unless), [&](const Effect& effect) {
        if (effect.cause != i) wakers_.push_back(effect.cause);
      });
    }
    starts_.push_back(wakers_.size());
  }
}

void WaitGraph::AddWakersOf(int32_t index) {
  using Kind = Change::Kind;
  const Waiter& waiter = waiters_[index];
  // An effect on an unknown object would link every idle stage of a line to every other.
  const auto add = [&](const Effect& effect) {
    if (effect.change.address != nullptr) wakers_.push_back(effect.cause);
  };
  for (const Units& request : waiter.requests) {
    const Resource& resource = *request.resource;
    effects_.ForEach(ChangeOf(Kind::kRelease, resource), add);
    if (resource.is_down()) effects_.ForEach(ChangeOf(Kind::kUp, resource), add);
    effects_.ForEach(ChangeOf(Kind::kSetCapacity, resource), [&](const Effect& effect) {
      if (effect.cause != index && !(effect.result <= resource.capacity())) add(effect);
    });
  }
  if (waiter.opcode() != Opcode::kWaitUntil) {
    for (const Change& awaited : waiter.awaited) {
      effects_.ForEach(awaited, [&](const Effect& effect) {
        const Waiter& other = waiters_[effect.cause];
        const bool competes = (awaited.kind == Kind::kFire || awaited.kind == Kind::kPut) &&
                              other.opcode() == waiter.opcode() && Awaits(other, awaited) &&
                              !other.continuation.point->has_taken;
        if (!competes) add(effect);
      });
    }
    return;
  }

  for (const Change& read : waiter.awaited) ForEachChanger(index, read, add);
  const auto may_change = [&](const Change& read) {
    bool has_changer = !Awaits(waiter, read);
    ForEachChanger(index, read, [&](const Effect&) { has_changer = true; });
    return has_changer;
  };
  // If the condition also needs something that none of them can change, it is not waiting for them.
  if (wakers_.size() > starts_.back() && !forecaster_.MayHold(waiter.continuation, may_change)) {
    wakers_.resize(starts_.back());
  }
}

// Visits the effects that may help a waiter by changing something that its condition reads. What
// the waiter would itself do to that, such as taking a job from a list, is no help. A rival, which
// would start by doing the same, helps only if it can give back what it has already taken.
template <typename Visit>
void WaitGraph::ForEachChanger(int32_t waiter, const Change& read, const Visit& visit) {
  std::optional<double> own;
  effects_.ForEach(read, [&](const Effect& effect) {
    first_results_[effect.cause] = effect.result;
    if (effect.cause == waiter) own = effect.result;
  });
  effects_.ForEach(read, [&](const Effect& effect) {
    const Waiter& other = waiters_[effect.cause];
    budget_.Spend(std::ssize(other.awaited));
    const double first = first_results_[effect.cause];
    const bool is_rival =
        own && (std::isnan(*own) ? std::isnan(first) && Awaits(other, read) : first == *own);
    if (effect.is_redundant || effect.result == own) return;
    if (!is_rival || other.continuation.point->has_taken) visit(effect);
  });
}

const Effect* WaitGraph::OwnEffectOn(int32_t waiter, const Change& awaited) const {
  const Effect* first = nullptr;
  effects_.ForEach(awaited, [&](const Effect& effect) {
    if (effect.cause == waiter) first = &effect;
  });
  return first;
}

std::vector<std::vector<int32_t>> WaitGraph::Knots(const std::vector<bool>& included) const {
  const auto count = static_cast<int32_t>(waiters_.size());
  std::vector<std::vector<int32_t>> woken(count);
  for (int32_t i = 0; i < count; ++i) {
    for (const int32_t waker : WakersOf(i)) woken[waker].push_back(i);
  }
  budget_.Spend(count + std::ssize(wakers_));
  const auto backwards = [&](int32_t i) { return std::span(woken[i]); };
  const auto forwards = [&](int32_t i) { return WakersOf(i); };
  std::vector<bool> excluded = included;
  excluded.flip();

  // Flood against the edges from each unmarked node. A root that no later root reaches is in a
  // knot.
  std::vector<int32_t> roots;
  std::vector<bool> marked = excluded;
  for (int32_t i = 0; i < count; ++i) {
    if (!marked[i]) roots.push_back(Flood(i, marked, backwards).front());
  }
  std::vector<std::vector<int32_t>> knots;
  marked = excluded;
  for (const int32_t root : roots | std::views::reverse) {
    if (marked[root]) continue;
    Flood(root, marked, backwards);
    knots.push_back(Flood(root, excluded, forwards));
  }
  return knots;
}

}  // namespace manyrun::vm::deadlock
