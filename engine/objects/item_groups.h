// A store's items, and perhaps its waiting gets, grouped and sorted by what the lambdas of one call
// give for them. A get can take only items of its own group.
//
// What a lambda gave is kept until something that it read changes. So nothing need be known of
// where a model sets an attribute: a change costs one more evaluation, for the item that it
// affects.

#ifndef MANYRUN_ENGINE_OBJECTS_ITEM_GROUPS_H_
#define MANYRUN_ENGINE_OBJECTS_ITEM_GROUPS_H_

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "engine/process/evaluator.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/store_items.h"
#include "engine/process/subscriptions.h"

namespace manyrun {

class ItemGroups {
 public:
  using Item = StoreItems::Item;
  struct Group;

  // An item or a get.
  struct Entry final : Subscriber {
    enum class State : uint8_t { kStale, kKnown, kUnknown };

    void OnChange(Location /*location*/) override { owner->MakeStale(*this); }

    ItemGroups* owner = nullptr;
    std::list<Entry>::iterator self;
    Item* item = nullptr;
    Claim* get = nullptr;
    uint64_t serial = 0;
    State state = State::kKnown;
    size_t place_in_stale = 0;
    Group* group = nullptr;  // Null if it matches nothing, or if that is not known.
    SortKey order;           // Within its group.
  };

  // The first word of an entry's order is kept beside it, as that decides most comparisons.
  struct Place {
    uint64_t first_word;
    Entry* entry;  // Null in a probe.

    bool operator<(const Place& other) const {
      if (first_word != other.first_word) return first_word < other.first_word;
      return entry != nullptr && other.entry != nullptr && entry->order < other.entry->order;
    }
  };

  struct Group {
    const SortKey* name = nullptr;
    absl::btree_set<Place> items;  // By any key, and then in the store's order.
    absl::btree_set<Place> gets;   // In order of arrival.
    std::optional<size_t> place_in_open;
  };

  static constexpr int64_t kBytesPerEntry = 256;

  ItemGroups(ProcessScheduler& scheduler, Subscriptions& subscriptions, IndexPlan plan)
      : scheduler_(scheduler), subscriptions_(subscriptions), plan_(std::move(plan)) {}
  ItemGroups(const ItemGroups&) = delete;
  ItemGroups& operator=(const ItemGroups&) = delete;

  // Must be called before it is destroyed, unless the replication is over.
  void Clear();

  const IndexPlan& plan() const { return plan_; }

  // Items must be added in the store's order, at least among those of one priority.
  void AddItem(Item& item);
  void AddGet(Claim& get);
  bool Remove(const void* item_or_get);  // Returns whether it was here.

  // How many entries have been added or have changed since this was last called.
  int64_t TakeChangeCount() { return std::exchange(changes_, 0); }

  // Evaluates the lambdas for those entries, on a process that is in the plan's call. Returns
  // whether the groups are then complete. If they are not, they must not be used.
  bool Refresh(Process& process);

  Process* waiter() const { return gets_.empty() ? nullptr : gets_.front().get->process; }
  const Group* Find(const SortKey& name) const;

  // The groups in which a get may be able to take an item.
  std::span<Group* const> open_groups() const { return open_; }
  // To be called when each of their gets has refused all the items.
  void CloseGroups();

 private:
  Entry& NewEntry(std::list<Entry>& list, const void* item_or_get);
  void MakeStale(Entry& entry);
  void Classify(Entry& entry, Process& process);
  void Join(Entry& entry, const SortKey& name);
  void Leave(Entry& entry);
  void Close(Group& group);

  ProcessScheduler& scheduler_;
  Subscriptions& subscriptions_;
  const IndexPlan plan_;
  std::list<Entry> items_;
  std::list<Entry> gets_;
  absl::flat_hash_map<const void*, Entry*> entries_;
  absl::node_hash_map<SortKey, Group> groups_;
  std::vector<Entry*> stale_;
  std::vector<Group*> open_;
  std::optional<uint64_t> key_form_;  // That of the first key. Others cannot be compared with it.
  uint64_t items_added_ = 0;
  int64_t unknown_ = 0;
  int64_t changes_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_ITEM_GROUPS_H_
