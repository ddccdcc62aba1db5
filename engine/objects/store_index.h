// Spares a large store from trying every item for a selective get, and every get for a put.
//
// It gives the answers that trying them all would. Wherever it cannot be sure of that, as when a
// lambda fails or gives a value with no order, it does try them all.
//
// An index pays only if it saves more than it costs to keep up, which depends on how the model
// runs. So each is built once scanning has cost more than building would, and is dropped once it
// has spent its savings. These costs are counted, so the work of a replication is the same on every
// machine.

#ifndef MANYRUN_ENGINE_OBJECTS_STORE_INDEX_H_
#define MANYRUN_ENGINE_OBJECTS_STORE_INDEX_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/btree_map.h"
#include "engine/objects/item_groups.h"
#include "engine/process/claim_list.h"
#include "engine/process/evaluator.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/store_items.h"

namespace manyrun {

// Chooses up to `at_most` items that pass the filter of the process's get, by trying each in turn.
void ChooseByScan(Evaluator& evaluator, Process& process, const StoreItems& items, double at_most,
                  std::vector<StoreItems::Item*>& chosen);

class StoreIndex {
 public:
  using Item = StoreItems::Item;

  // With fewer items, or fewer gets, no index could pay.
  static constexpr int kMinSize = 32;
  static constexpr int64_t kBytes = 4096;  // Apart from its entries.

  StoreIndex(ProcessScheduler& scheduler, Subscriptions& subscriptions, const StoreItems& items,
             const ClaimList& gets, int64_t item_count);

  // Must be called before it is destroyed, unless the replication is over.
  void Clear();

  // To be told of every item and get that joins or leaves the two lists.
  void AddItem(Item& item);
  void RemoveItem(const Item& item);
  void AddGet(Claim& get);
  void RemoveGet(const Claim& get);

  // As ChooseByScan, but a get that has a key is given just the best item.
  void Choose(Process& process, double at_most, std::vector<Item*>& chosen);

  // The first get, from this one on, that may be able to take an item. Null if there is none.
  Claim* FirstCandidate(Claim& from);

  // Ends an offer in which `tried` of the `waiting` gets were tried. `is_settled` says that nothing
  // that a filter reads changed meanwhile.
  void EndOffer(int64_t tried, int64_t waiting, bool is_settled);

  // Visits the values that it holds, for the garbage collector.
  template <typename Visit>
  void ForEachValue(Visit visit) const {
    for (const Search& search : searches_) {
      for (const Value value : search.plan.captures) visit(value);
    }
  }

 private:
  // What an index has saved, or would have saved, less its upkeep. The unit is one item scanned.
  class Account {
   public:
    int64_t balance() const { return balance_; }
    // `size` is how many entries the index has, or would have.
    void Add(int64_t saved, int64_t size);
    void Pay(int64_t entries);
    // Whether to build the index now.
    bool TryToOpen(int64_t size);
    void Close();

   private:
    bool is_open_ = false;
    int64_t balance_ = 0;
    int64_t profit_ = 0;    // Since it was opened.
    int64_t patience_ = 1;  // Grows while indexes make a loss.
  };

  // An index of the items for the gets of one plan.
  struct Search {
    IndexPlan plan;
    Account account;
    std::unique_ptr<ItemGroups> groups;  // Null while it is not built.
  };

  // These return the cost of the scan that they still had to make.
  int64_t ChooseWith(bool sorts, Process& process, double at_most, std::vector<Item*>& chosen);
  std::optional<int64_t> ChooseFromGroup(Search& search, Process& process, double at_most,
                                         std::vector<Item*>& chosen);
  int64_t Scan(const IndexPlan& plan, Process& process, double at_most, std::vector<Item*>& chosen);

  Search* FindSearch(const IndexPlan& plan);
  Search* AddSearch(const IndexPlan& plan);
  std::unique_ptr<ItemGroups> Build(const IndexPlan& plan);
  bool HasRoomFor(int64_t entries) const;
  void PayUpkeep(Search& search);
  void PayUpkeepOfGets();
  static void Drop(Search& search);
  void DropGets();

  ProcessScheduler& scheduler_;
  Subscriptions& subscriptions_;
  const StoreItems& items_;
  const ClaimList& gets_;
  int64_t item_count_;
  std::vector<Search> searches_;

  // While the gets are indexed, each is in the groups of its call, or else in `ungrouped_gets_`.
  bool has_gets_ = false;
  Account account_of_gets_;
  std::vector<std::unique_ptr<ItemGroups>> calls_;
  absl::btree_map<uint64_t, Claim*> ungrouped_gets_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_STORE_INDEX_H_
