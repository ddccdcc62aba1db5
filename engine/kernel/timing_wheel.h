// A two-level timing wheel, which orders the nodes that LongQueue owns. Not thread-safe.
//
// Time is divided into ticks, of which there are many for each event, and ticks into blocks. The
// current block and the next are "near": each of their ticks has a slot, which nearly always holds
// one node or none, and a bitmap finds the next occupied slot. Later blocks are unsorted arrays,
// which are distributed into slots when they become near. So the part that is accessed at random
// stays in the cache, however many events are pending.
//
// With more events than fit in the cache, the cursor also stops at each short "stretch" of ticks,
// to prefetch what the next few dozen events need. Any further ahead, and the processor would have
// forgotten those pages' addresses by then. If the payload is a pointer, its target is prefetched.
// A function PrefetchRelated(payload) in the payload's namespace, if there is one, can fetch more.
//
// The wheel may refuse a node that is before the current block, beyond the last block, or bound for
// a crowded slot. Its owner keeps those in a heap, so bad tuning costs time but never changes the
// order.

#ifndef MANYRUN_ENGINE_KERNEL_TIMING_WHEEL_H_
#define MANYRUN_ENGINE_KERNEL_TIMING_WHEEL_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/kernel/event_node.h"

namespace manyrun::kernel_internal {

template <typename Node>
class TimingWheel {
 public:
  double ticks_per_time() const { return ticks_per_time_; }
  bool HasRoomFor(size_t pending) const { return pending <= far_.size() * kPendingPerBlock; }

  // Empties the wheel and starts it at the time `origin`, with room for about `pending` events.
  void Start(double origin, double ticks_per_time, size_t pending) {
    origin_ = origin;
    ticks_per_time_ = ticks_per_time;
    occupied_.assign(kWords, 0);
    last_in_slot_.resize(kSlots);
    for (auto& block : far_) Empty(block);
    far_.resize(std::bit_ceil(std::max<size_t>(16, 2 * pending / kPendingPerBlock)));
    unsorted_.clear();
    latest_insertion_ = {};
    near_begin_ = TickOf(origin);
    word_ = near_begin_ / 64;
    next_block_word_ = word_ + kWordsPerBlock;
    prefetches_ = pending >= kLeastToPrefetch;
    stop_word_ = prefetches_ ? word_ : next_block_word_;
    for (auto& stretch : stretches_) stretch.clear();
  }

  // The fast path of Insert, for a near tick whose slot is empty. Otherwise it returns false and
  // does nothing.
  [[gnu::always_inline]] bool InsertAlone(Node& node, NodeIndex index, double time) {
    const uint64_t tick = TickOf(time);
    if (tick - near_begin_ >= kSlots) return false;
    uint64_t& word = occupied_[tick / 64 % kWords];
    if ((word >> (tick % 64) & 1) != 0) [[unlikely]] {
      return false;
    }
    word |= uint64_t{1} << (tick % 64);
    if (tick / 64 < word_) [[unlikely]] {
      RewindCursor(tick);
    }
    last_in_slot_[tick % kSlots] = index;
    node.next = index;
    return true;
  }

  // Returns false if it refuses the node.
  [[gnu::always_inline]] bool Insert(Node* nodes, NodeIndex index) {
    const uint64_t tick = TickOf(nodes[index].time);
    const uint64_t distance = tick - near_begin_;
    if (distance < kSlots) {
      return InsertAlone(nodes[index], index, nodes[index].time) ||
             InsertAmongOthers(nodes, index, tick);
    }
    if (distance - kSlots >= far_.size() * kTicksPerBlock) return false;
    unsorted_.emplace_back(BlockOf(tick), index);
    if (unsorted_.size() == kMostUnsorted) SortIntoBlocks();
    return true;
  }

  bool MayHaveNodeAt(double time) const {
    const uint64_t tick = TickOf(time);
    return tick - near_begin_ >= kSlots || (occupied_[tick / 64 % kWords] >> (tick % 64) & 1) != 0;
  }

  // Moves the cursor to the word of the bitmap that has the first occupied slot, which is called
  // the front slot. Returns false if that is beyond the block or stretch: call AdvanceCursor then.
  [[gnu::always_inline]] bool FindFrontNearby() {
    for (; word_ < stop_word_; ++word_) {
      if (occupied_[word_ % kWords] != 0) [[likely]] {
        return true;
      }
    }
    return false;
  }

  // The last node of the front slot. Its `next` is the first.
  [[gnu::always_inline]] NodeIndex last_of_front() const { return last_in_slot_[FrontSlot()]; }

  // Empties the front slot.
  [[gnu::always_inline]] void PopSlot() {
    uint64_t& word = occupied_[word_ % kWords];
    const uint64_t rest = word & (word - 1);
    word = rest;
    word_ += rest == 0 ? 1 : 0;  // Branch-free, since this is hard to predict.
  }

  // Removes the first node of the front slot.
  void PopNode(Node* nodes) {
    const NodeIndex last = last_of_front();
    if (nodes[last].next == last) return PopSlot();
    const NodeIndex second = nodes[nodes[last].next].next;
    nodes[last].next = second;
    PrefetchPayload(nodes[second]);
    __builtin_prefetch(&nodes[nodes[second].next]);
  }

  // Enters the next stretch, or else the next block, in which case it returns true. Nodes that then
  // become near but find their slot crowded are passed to `refuse`.
  template <typename Refuse>
  bool AdvanceCursor(Node* nodes, Refuse refuse) {
    if (word_ < next_block_word_) {
      EnterStretch(nodes);
      return false;
    }
    near_begin_ += kTicksPerBlock;
    next_block_word_ += kWordsPerBlock;
    if (!prefetches_) stop_word_ = next_block_word_;
    SortIntoBlocks();
    std::vector<NodeIndex>& block = far_[BlockOf(near_begin_ + kTicksPerBlock)];
    for (const NodeIndex index : block) __builtin_prefetch(&nodes[index]);
    for (const NodeIndex index : block) {
      if (!Insert(nodes, index)) refuse(index);
    }
    Empty(block);
    return true;
  }

  // Removes a node that is alone in its slot, which is the case if its `next` is itself.
  void RemoveLone(const Node& node) {
    const uint64_t tick = TickOf(node.time);
    occupied_[tick / 64 % kWords] &= ~(uint64_t{1} << (tick % 64));
  }

  // Appends every node to `listed`.
  void ListAll(const Node* nodes, std::vector<NodeIndex>& listed) const {
    for (size_t word = 0; word < occupied_.size(); ++word) {
      for (uint64_t bits = occupied_[word]; bits != 0; bits &= bits - 1) {
        const NodeIndex last = last_in_slot_[word * 64 + std::countr_zero(bits)];
        NodeIndex index = last;
        do {
          index = nodes[index].next;
          listed.push_back(index);
        } while (index != last);
      }
    }
    for (const auto& block : far_) listed.insert(listed.end(), block.begin(), block.end());
    for (const auto& [block, index] : unsorted_) listed.push_back(index);
  }

 private:
  static constexpr uint64_t kTicksPerBlock = 8192;
  static constexpr uint64_t kWordsPerBlock = kTicksPerBlock / 64;
  static constexpr uint64_t kSlots = 2 * kTicksPerBlock;
  static constexpr uint64_t kWords = kSlots / 64;
  static constexpr uint64_t kWordsPerStretch = 8;
  static constexpr size_t kLeastToPrefetch = 4096;
  static constexpr size_t kPendingPerBlock = 32;
  static constexpr size_t kMostUnsorted = 256;
  static constexpr int kLongestSearch = 8;

  // Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low bits. A time that is out
  // of range gives a tick far from the near ones.
  uint64_t TickOf(double time) const {
    return std::bit_cast<uint64_t>((time - origin_) * ticks_per_time_ + 0x1.8p52);
  }

  // Not inlined, so that it stays a branch and the next pop does not depend on the last push's
  // tick.
  [[gnu::noinline]] void RewindCursor(uint64_t tick) { word_ = tick / 64; }

  static void PrefetchPayload(const Node& node) {
    if constexpr (std::is_pointer_v<decltype(Node::payload)>) {
      for (const int offset : {0, 63}) {
        __builtin_prefetch(reinterpret_cast<const char*>(node.payload) + offset);
      }
    }
  }

  // Each step of prefetching needs what the one before it fetched, so they are a stretch apart. A
  // node may have been cancelled, or even reused, since it was listed.
  void EnterStretch(const Node* nodes) {
    stop_word_ += kWordsPerStretch;
    auto& [current, next, farthest] = stretches_;
    current.swap(next);
    next.swap(farthest);
    farthest.clear();
    for (uint64_t i = kWordsPerStretch; i < 2 * kWordsPerStretch; ++i) {
      const uint64_t word = (stop_word_ + i) % kWords;
      for (uint64_t bits = occupied_[word]; bits != 0; bits &= bits - 1) {
        farthest.push_back(last_in_slot_[word * 64 + std::countr_zero(bits)]);
        __builtin_prefetch(&nodes[farthest.back()]);
      }
    }
    for (const NodeIndex index : next) PrefetchPayload(nodes[index]);
    if constexpr (requires { PrefetchRelated(nodes->payload); }) {
      for (const NodeIndex index : current) {
        if (!nodes[index].dead()) PrefetchRelated(nodes[index].payload);
      }
    }
  }

  // Appends the buffered far nodes to their blocks. Doing many at once overlaps their cache misses.
  void SortIntoBlocks() {
    for (const auto& [block, index] : unsorted_) __builtin_prefetch(&far_[block]);
    for (const auto& [block, index] : unsorted_) far_[block].push_back(index);
    unsorted_.clear();
  }

  uint64_t FrontSlot() const {
    return word_ % kWords * 64 + std::countr_zero(occupied_[word_ % kWords]);
  }

  uint32_t BlockOf(uint64_t tick) const { return tick / kTicksPerBlock & (far_.size() - 1); }

  // Clears a block, and frees its memory if it is large. Every block peaks just before it becomes
  // near, so keeping that capacity in all of them would waste much memory.
  static void Empty(std::vector<NodeIndex>& block) {
    if (block.capacity() > 2 * kPendingPerBlock) block = std::vector<NodeIndex>();
    block.clear();
  }

  // A slot is a sorted circular list, referred to by its last node, so appending an event with an
  // equal time is O(1). When a run of equal times belongs in the middle, each search resumes from
  // the previous insertion. Returns false if the search is too long.
  [[gnu::noinline]] bool InsertAmongOthers(Node* nodes, NodeIndex index, uint64_t tick) {
    Node& node = nodes[index];
    NodeIndex& last = last_in_slot_[tick % kSlots];
    NodeIndex before = last;
    if (nodes[last].Precedes(node)) {
      last = index;
    } else {
      const auto [latest, stamp] = latest_insertion_;
      if (nodes[latest].stamp == stamp && nodes[latest].time == node.time &&
          nodes[latest].Precedes(node)) {
        before = latest;
      }
      for (int passed = 0; nodes[nodes[before].next].Precedes(node); ++passed) {
        if (passed == kLongestSearch) return false;
        before = nodes[before].next;
      }
      latest_insertion_ = {index, node.stamp};
    }
    node.next = nodes[before].next;
    nodes[before].next = index;
    return true;
  }

  double origin_ = 0;
  double ticks_per_time_ = 0;
  uint64_t near_begin_ = 0;
  // The cursor, in words of the bitmap. No node has a tick before 64 times this.
  uint64_t word_ = 0;
  uint64_t next_block_word_ = 0;
  uint64_t stop_word_ = 0;  // The end of the stretch, or else of the block.
  bool prefetches_ = false;
  std::vector<uint64_t> occupied_;
  std::vector<NodeIndex> last_in_slot_;
  std::vector<std::vector<NodeIndex>> far_;
  // Buffered (block, node) pairs for `far_`.
  std::vector<std::pair<uint32_t, NodeIndex>> unsorted_;
  struct {
    NodeIndex index = 0;
    uint64_t stamp = 0;
  } latest_insertion_;
  std::array<std::vector<NodeIndex>, 3> stretches_;  // Of each, the last node in each slot.
};

}  // namespace manyrun::kernel_internal

#endif  // MANYRUN_ENGINE_KERNEL_TIMING_WHEEL_H_
