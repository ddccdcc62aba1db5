// A priority queue for any number of events. Most are in a timing wheel, and those that the wheel
// cannot place are in a heap. Not thread-safe.
//
// The fast paths, which are inlined, handle an event that has a slot of the wheel to itself. Each
// slow operation is counted, and enough of them trigger a review, which retunes the wheel to the
// rate at which events are popped.
//
// Cancel unlinks a node that is alone in its slot, and otherwise only marks it as dead (lazy
// deletion). Dead nodes are purged once they outnumber the live ones by a small allowance.

#ifndef MANYRUN_ENGINE_KERNEL_LONG_QUEUE_H_
#define MANYRUN_ENGINE_KERNEL_LONG_QUEUE_H_

#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/kernel/event.h"
#include "engine/kernel/event_heap.h"
#include "engine/kernel/event_node.h"
#include "engine/kernel/large_allocator.h"
#include "engine/kernel/timing_wheel.h"

namespace manyrun::kernel_internal {

template <typename Payload>
class LongQueue {
 public:
  using Node = EventNode<Payload>;

  size_t size() const { return pushed_ - popped_; }
  uint64_t popped() const { return popped_; }  // Since Start.
  size_t capacity() const { return nodes_.capacity(); }
  void Reserve(size_t events) { nodes_.reserve(events); }
  EventId IdOf(const Node& node) const {
    return {node.stamp / 2, static_cast<NodeIndex>(&node - nodes_.data())};
  }

  // Empties the queue, and prepares it for events from about `time` on. Nodes are then handed out
  // from index 0 up. The wheel keeps its last tuning, since one replication is much like the next.
  void Start(double time) {
    Clear();
    present_ = time;
    wheel_.Start(time, wheel_.ticks_per_time(), 0);
    StartPeriod(kWorkBeforeFirstReview);
  }

  // Start must come before any further push or pop.
  void Clear() {
    nodes_.clear();
    heap_.Clear();
    free_ = kNoNode;
    pushed_ = popped_ = cancelled_ = 0;
  }

  [[gnu::always_inline]] NodeIndex Push(double time, uint64_t serial, int priority,
                                        Payload payload) {
    if (free_ == kNoNode) [[unlikely]] {
      return AddNode(time, serial, priority, std::move(payload));
    }
    const NodeIndex index = std::exchange(free_, nodes_[free_].next);
    nodes_[index].payload = std::move(payload);
    return Fill(index, time, serial, priority);
  }

  bool MayHaveEventAt(double time) const {
    return heap_.first_time() <= time || wheel_.MayHaveNodeAt(time);
  }

  // The queue must not be empty.
  const Node& front() { return nodes_[FindLiveFront().index]; }

  // Removes and returns the first node, or returns null if the queue is empty or `is_due` is false
  // of that node. The node stays valid until the next push.
  template <typename IsDue>
  Node* PopIf(IsDue is_due) {
    if (size() == 0) return nullptr;
    const Front front = FindLiveFront();
    Node& node = nodes_[front.index];
    if (!is_due(node)) return nullptr;
    Unlink(front);
    CountPop(node, front.index);
    if (--slow_work_until_review_ <= 0) Review();
    return &node;
  }

  // The fast path: returns the first node if it has a slot to itself, and otherwise null.
  [[gnu::always_inline]] Node* FastFront() {
    if (!wheel_.FindFrontNearby()) [[unlikely]] {
      return nullptr;
    }
    const NodeIndex index = wheel_.last_of_front();
    Node& node = nodes_[index];
    if (node.next != index || node.dead() || node.time >= heap_.first_time()) [[unlikely]] {
      return nullptr;
    }
    return &node;
  }

  // Removes the node that FastFront returned.
  [[gnu::always_inline]] void PopFastFront(Node& node) {
    wheel_.PopSlot();
    CountPop(node, node.next);
  }

  // Returns the node at `index` if it holds that event and the event is pending, and otherwise
  // null.
  const Node* Find(NodeIndex index, uint64_t serial) const {
    return index < nodes_.size() && nodes_[index].stamp == 2 * serial ? &nodes_[index] : nullptr;
  }

  // The event must be pending.
  [[gnu::always_inline]] void Cancel(NodeIndex index) {
    Node& node = nodes_[index];
    [[maybe_unused]] const Payload discarded = std::move(node.payload);
    --pushed_;
    if (node.next == index) {
      wheel_.RemoveLone(node);
      Free(node, index);
    } else {
      node.stamp |= 1;
      if (++cancelled_ > size() + kCancelledAllowance) Purge();
    }
  }

  [[gnu::noinline]] void Purge() { Rebuild(wheel_.ticks_per_time()); }

 private:
  struct Front {
    NodeIndex index;
    bool in_heap;
  };

  static constexpr size_t kCancelledAllowance = 256;
  static constexpr double kTicksPerEvent = 12;
  // How much slow work triggers a review, and what entering a block counts for. The unit is a slow
  // pop.
  static constexpr int64_t kWorkBeforeFirstReview = 24;
  static constexpr int64_t kLeastWorkBetweenReviews = 512;
  static constexpr int64_t kCostOfBlock = 8;

  [[gnu::noinline]] NodeIndex AddNode(double time, uint64_t serial, int priority, Payload payload) {
    assert(nodes_.size() < kNoNode);
    nodes_.push_back({.payload = std::move(payload)});
    return Fill(static_cast<NodeIndex>(nodes_.size() - 1), time, serial, priority);
  }

  [[gnu::always_inline]] NodeIndex Fill(NodeIndex index, double time, uint64_t serial,
                                        int priority) {
    Node& node = nodes_[index];
    node.time = time;
    node.stamp = 2 * serial;
    node.priority = priority;
    ++pushed_;
    if (!wheel_.InsertAlone(node, index, time)) [[unlikely]] {
      Place(index);
    }
    return index;
  }

  void Free(Node& node, NodeIndex index) {
    node.stamp |= 1;
    node.next = std::exchange(free_, index);
  }

  void CountPop(Node& node, NodeIndex index) {
    present_ = node.time;
    ++popped_;
    Free(node, index);
  }

  [[gnu::noinline]] void Place(NodeIndex index) {
    nodes_[index].next = kNoNode;
    if (!wheel_.Insert(nodes_.data(), index)) PutInHeap(index);
  }

  void PutInHeap(NodeIndex index) {
    heap_.Push(nodes_.data(), index);
    --slow_work_until_review_;
  }

  // Finds the first node, live or dead. There must be one.
  Front FindFront() {
    while (!wheel_.FindFrontNearby()) {
      if (size() + cancelled_ == heap_.size()) return {heap_.front(), true};
      if (wheel_.AdvanceCursor(nodes_.data(), [this](NodeIndex refused) { PutInHeap(refused); })) {
        slow_work_until_review_ -= kCostOfBlock;
      }
    }
    const NodeIndex first = nodes_[wheel_.last_of_front()].next;
    if (heap_.size() > 0 && nodes_[heap_.front()].Precedes(nodes_[first])) {
      return {heap_.front(), true};
    }
    return {first, false};
  }

  Front FindLiveFront() {
    while (true) {
      const Front front = FindFront();
      if (!nodes_[front.index].dead()) return front;
      Unlink(front);
      Free(nodes_[front.index], front.index);
      --cancelled_;
    }
  }

  void Unlink(Front front) {
    if (front.in_heap) {
      heap_.PopFront(nodes_.data());
      ++pops_from_heap_;
    } else {
      wheel_.PopNode(nodes_.data());
    }
  }

  // Retunes the wheel if its tick rate or size no longer fits. The interval between reviews grows
  // with the queue, which amortises the cost of a rebuild.
  [[gnu::noinline]] void Review() {
    if (present_ == period_start_) {  // No rate can be measured yet.
      slow_work_until_review_ = kWorkBeforeFirstReview;
      return;
    }
    const uint64_t pops = popped_ - popped_before_period_;
    const double wanted = kTicksPerEvent * static_cast<double>(pops) / (present_ - period_start_);
    if (wanted > 0 && std::isfinite(wanted)) {
      const double error = wheel_.ticks_per_time() / wanted;
      if (error < 0.7 || error > 1.5 || !wheel_.HasRoomFor(size()) || pops_from_heap_ > pops / 8) {
        Rebuild(wanted);
      }
    }
    StartPeriod(std::max(kLeastWorkBetweenReviews, static_cast<int64_t>(size())));
  }

  void StartPeriod(int64_t slow_work) {
    slow_work_until_review_ = slow_work;
    period_start_ = present_;
    popped_before_period_ = popped_;
    pops_from_heap_ = 0;
  }

  // Restarts the wheel at the given tick rate, reinserts the live nodes and frees the dead ones.
  void Rebuild(double ticks_per_time) {
    std::vector<NodeIndex> taken;
    taken.reserve(size() + cancelled_);
    wheel_.ListAll(nodes_.data(), taken);
    heap_.TakeAll(taken);
    wheel_.Start(present_, ticks_per_time, size());
    for (const NodeIndex index : taken) {
      if (nodes_[index].dead()) {
        Free(nodes_[index], index);
      } else {
        Place(index);
      }
    }
    cancelled_ = 0;
  }

  std::vector<Node, LargeAllocator<Node>> nodes_;
  NodeIndex free_ = kNoNode;
  uint64_t pushed_ = 0;  // Does not include cancelled events.
  uint64_t popped_ = 0;
  size_t cancelled_ = 0;  // Nodes that are marked as dead but still linked.
  double present_ = 0;    // The time of the last pop.
  EventHeap<Node> heap_;
  TimingWheel<Node> wheel_;

  int64_t slow_work_until_review_ = 0;
  double period_start_ = 0;
  uint64_t popped_before_period_ = 0;
  uint64_t pops_from_heap_ = 0;
};

}  // namespace manyrun::kernel_internal

#endif  // MANYRUN_ENGINE_KERNEL_LONG_QUEUE_H_
