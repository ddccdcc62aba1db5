// The binary heap in which LongQueue keeps the events that its timing wheel cannot place.

#ifndef MANYRUN_ENGINE_KERNEL_EVENT_HEAP_H_
#define MANYRUN_ENGINE_KERNEL_EVENT_HEAP_H_

#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "engine/kernel/event_node.h"

namespace manyrun::kernel_internal {

// A min-heap of node indices. The caller owns the nodes. Each entry has a copy of its node's time,
// so a node is read only to break a tie.
template <typename Node>
class EventHeap {
 public:
  size_t size() const { return size_; }
  double first_time() const { return first_time_; }  // Infinite if the heap is empty.
  NodeIndex front() const { return entries_[1].index; }

  void Push(const Node* nodes, NodeIndex index) {
    const double time = nodes[index].time;
    size_t hole = ++size_;
    if (hole >= capacity_) [[unlikely]] {
      Grow();
    }
    Entry* const entries = entries_.data();
    for (; hole > 1 && Precedes(nodes, time, index, entries[hole / 2]); hole /= 2) {
      Put(entries[hole], entries[hole / 2].time, entries[hole / 2].index);
    }
    Put(entries[hole], time, index);
    first_time_ = entries[1].time;
  }

  void PopFront(const Node* nodes) {
    Entry* const entries = entries_.data();
    const double time = entries[size_].time;
    const NodeIndex index = entries[size_].index;
    const size_t size = --size_;
    size_t hole = 1;
    for (size_t child = 2; child <= size; child = 2 * hole) {
      if (child < size) {
        child += Precedes(nodes, entries[child + 1].time, entries[child + 1].index, entries[child]);
      }
      if (Precedes(nodes, time, index, entries[child])) break;
      Put(entries[hole], entries[child].time, entries[child].index);
      hole = child;
    }
    Put(entries[hole], time, index);
    first_time_ = size > 0 ? entries[1].time : kNever;
  }

  // Moves every node to the end of `taken`.
  void TakeAll(std::vector<NodeIndex>& taken) {
    for (size_t i = 1; i <= size_; ++i) taken.push_back(entries_[i].index);
    Clear();
  }

  void Clear() {
    size_ = 0;
    first_time_ = kNever;
  }

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  struct Entry {
    double time;
    NodeIndex index;
  };

  [[gnu::noinline]] void Grow() {
    capacity_ = 2 * size_ + 8;
    entries_.resize(capacity_);
  }

  // Writes field by field, because loading a whole entry just after its fields were stored would
  // defeat the processor's store forwarding.
  static void Put(Entry& entry, double time, NodeIndex index) {
    entry.time = time;
    entry.index = index;
  }

  static bool Precedes(const Node* nodes, double time, NodeIndex index, const Entry& other) {
    if (std::islessgreater(time, other.time)) [[likely]] {
      return time < other.time;
    }
    return nodes[index].Precedes(nodes[other.index]);
  }

  double first_time_ = kNever;
  size_t size_ = 0;
  size_t capacity_ = 0;
  std::vector<Entry> entries_;  // The root is at index 1, and index 0 is unused.
};

}  // namespace manyrun::kernel_internal

#endif  // MANYRUN_ENGINE_KERNEL_EVENT_HEAP_H_
