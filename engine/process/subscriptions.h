// Who must be told when something that a lambda has read changes.

#ifndef MANYRUN_ENGINE_PROCESS_SUBSCRIPTIONS_H_
#define MANYRUN_ENGINE_PROCESS_SUBSCRIPTIONS_H_

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/node_hash_map.h"
#include "engine/process/pool.h"

namespace manyrun {

// An address, and a part of the value there: an index, or one of those that Conditions names.
struct Location {
  const void* address;
  int64_t part;

  auto operator<=>(const Location&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Location& location) {
    return Hash::combine(std::move(hash), location.address, location.part);
  }
};

// One thing that an evaluation has read.
struct Read {
  enum class Kind : uint8_t {
    kSingle,
    kItem,        // Of a list or dict. These alone can change a range at a time.
    kMissingKey,  // Of a dict. Its part stands for the key: see PartOfMissingKey.
    kFixed,       // It can no longer change, so it needs no subscription.
  };
  static constexpr int8_t kNoInput = -1;

  Location location;
  Kind kind = Kind::kSingle;
  int8_t input = kNoInput;  // The slot of the condition's input that it was read for.

  bool operator==(const Read&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Read& read) {
    return Hash::combine(std::move(hash), read.location, read.input);
  }
};

struct Subscription;

// It must not move while it has subscriptions.
class Subscriber {
 public:
  // It has just lost all its subscriptions. This is called in the middle of an instruction, perhaps
  // before the write, so it must not run a model's code. If it subscribes to `location` again, it
  // is called again.
  virtual void OnChange(Location location) = 0;

 protected:
  ~Subscriber() = default;

 private:
  friend class Subscriptions;
  Subscription* newest_ = nullptr;
};

// Each operation takes constant time for each subscription that it touches, on average. Waiters
// tend to come back to the same locations, so a location stays in the tables for a while after its
// last subscriber has left.
class Subscriptions {
 public:
  explicit Subscriptions(MemoryBudget& budget);

  // Drops all subscriptions. Their subscribers must not be used again.
  void Reset();

  // These collect what one evaluation reads. `reads` has each thing once, in the order of reading.
  void StartRecording() {
    reads_.clear();
    distinct_reads_ = 1;
    if (topics_.size() >= sweep_at_) [[unlikely]] {
      Sweep();
    }
  }
  void Record(const Read& read) {
    if (reads_.size() == reads_.capacity()) [[unlikely]] {
      MakeRoom();
    }
    reads_.push_back(read);
  }
  std::span<const Read> reads() {
    if (reads_.size() > distinct_reads_) RemoveRepeatedReads();
    return reads_;
  }

  void Subscribe(Subscriber& subscriber, const Read& read);
  void Subscribe(Subscriber& subscriber, std::span<const Read> reads) {
    for (const Read& read : reads) Subscribe(subscriber, read);
  }
  void Unsubscribe(Subscriber& subscriber);

  // Tells those who subscribe to the parts `first` to `last` at `address`. A range holds either
  // items or negative parts.
  void Notify(const void* address, int64_t first, int64_t last) {
    if (counts_[CounterOf(address)] != 0) NotifyParts(address, first, last);
  }

  // How many locations the tables hold.
  int64_t size() const { return std::ssize(topics_); }

 private:
  static constexpr size_t kFewTopics = 256;

  struct Topic {
    Subscription* first = nullptr;
    bool is_in_items = false;
  };

  // Fibonacci hashing.
  static uint8_t CounterOf(const void* address) {
    return (reinterpret_cast<uintptr_t>(address) * 0x9e3779b97f4a7c15) >> 56;
  }

  void NotifyParts(const void* address, int64_t first, int64_t last);
  void MakeRoom();
  void RemoveRepeatedReads();
  void Sweep();
  Topic* TellAll(Location location);

  MemoryBudget& budget_;
  Pool pool_;
  std::vector<Read> reads_;
  size_t distinct_reads_ = 1;  // No read is repeated among this many of the first.
  absl::node_hash_map<Location, Topic> topics_;
  absl::btree_set<Location> items_;  // Those of the topics that a range can hold.
  size_t sweep_at_ = kFewTopics;
  // Of the subscriptions, by a hash of their address. Whatever a lambda has once read reports all
  // its changes from then on, and this shows at once that most concern no one.
  std::array<uint32_t, 256> counts_ = {};
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_SUBSCRIPTIONS_H_
