#ifndef MANYRUN_ENGINE_OBJECTS_STORE_H_
#define MANYRUN_ENGINE_OBJECTS_STORE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "engine/objects/stock.h"
#include "engine/objects/store_index.h"
#include "engine/process/store_items.h"
#include "engine/process/value.h"

namespace manyrun {

// A model's `Store`. Items leave by priority and then first in, first out, unless a get selects one
// with `where` or `key`.
class Store final : public Stock {
 public:
  Store(ProcessScheduler& scheduler, Conditions& conditions, double capacity);

  // These return true if served at once. Otherwise the process is blocked.
  [[gnu::always_inline]] bool Put(ProcessScheduler& scheduler, Process& process, Value item,
                                  double priority, double timeout) {
    if (level() < capacity_) {
      Enter(scheduler, process, item, priority);
      return true;
    }
    if (priority == 0) {
      Enqueue(scheduler, process, Claim::Purpose::kPut, timeout).item = item;
    } else {
      auto& claim = Enqueue<FullClaim>(scheduler, process, Claim::Purpose::kPut, timeout);
      claim.item = item;
      claim.priority = priority;
    }
    return false;
  }

  [[gnu::always_inline]] bool Get(ProcessScheduler& scheduler, Process& process, bool selective,
                                  Value* result, double timeout) {
    Item* const chosen = selective ? Select(process) : items_.begin();
    if (selective ? chosen == nullptr : items_.empty()) {
      const auto purpose = selective ? Claim::Purpose::kSelect : Claim::Purpose::kPlain;
      Claim& get = Enqueue(scheduler, process, purpose, timeout);
      get.result_slot = process.SlotOf(result);
      NoteWaiting(get);
      return false;
    }
    Take(scheduler, process, *chosen, result);
    waits_.AddZero();
    if (!puts_.empty()) AdmitPuts(scheduler);
    return true;
  }

  struct BatchSize {
    double at_most;
    double at_least;
  };

  // Takes a list of items, once there are enough that pass any filter. Returns as Get does.
  bool GetBatch(Process& process, BatchSize size, bool selective, Value* result, double timeout);

  // Takes an item from whichever store has one first, and gives the pair of that store and the
  // item. Returns as Get does. There must be at least one store.
  static bool GetAny(Process& process, std::span<Store* const> stores, Value* result,
                     double timeout);

  void Withdraw(Claim& claim) override;

  // Visits the items in the order in which they would leave.
  template <typename Visit>
  void ForEachItem(Visit visit) const {
    for (const Item* item = items_.begin(); item != items_.end(); item = item->next) {
      visit(item->value);
    }
  }

  // Visits the items, and those that blocked puts are holding.
  template <typename Visit>
  void ForEachValue(Visit visit) const {
    ForEachItem(visit);
    for (const Claim* put = puts_.front(); put != nullptr; put = puts_.After(*put))
      visit(put->item);
    if (index_ != nullptr) index_->ForEachValue(visit);
  }

  // Returns the items' memory to the pool, before the store is collected.
  void DiscardItems() {
    if (index_ != nullptr) DiscardIndex();
    while (!items_.empty()) items_.Erase(*items_.begin());
  }

  MetricInfo Identity() const override { return IdentityAs(MetricSource::kStore); }

 private:
  friend class SharedGets;
  using Item = StoreItems::Item;

  // Adds the item of a put. If the put had to wait, `claim` is its claim.
  [[gnu::always_inline]] void Enter(ProcessScheduler& scheduler, const Process& process, Value item,
                                    double priority, Claim* claim = nullptr) {
    Count(scheduler, TraceKind::kPut, process, 1, level() + 1);
    if (claim != nullptr) Wake(scheduler, *claim, claim->is_full);
    if (shared_ != nullptr) [[unlikely]] {
      OfferToGets(item, priority);
    } else if (own_queue_length() == 0) {
      Insert(priority, item);
    } else if (!gets_.empty() && gets_.first().purpose == Claim::Purpose::kPlain) [[likely]] {
      Claim& get = gets_.first();
      // A get that takes anything waits only at an empty store, so the item goes straight to it.
      get.result() = item;
      Count(scheduler, TraceKind::kGet, *get.process, 1, 0);
      NoteLeaving(get);
      WakeGet(scheduler, get);
    } else {
      OfferToGets(item, priority);
    }
  }

  [[gnu::always_inline]] void Take(const ProcessScheduler& scheduler, const Process& process,
                                   Item& item, Value* result) {
    *result = item.value;
    Erase(item);
    Count(scheduler, TraceKind::kGet, process, 1, level() - 1);
  }

  // Every change to the items or to `gets_` goes through these, which tell the index.
  [[gnu::always_inline]] Item& Insert(double priority, Value value) {
    Item& item = items_.Insert(priority, value);
    if (index_ != nullptr) [[unlikely]] {
      index_->AddItem(item);
    }
    return item;
  }
  [[gnu::always_inline]] void Erase(Item& item) {
    if (index_ != nullptr) [[unlikely]] {
      index_->RemoveItem(item);
    }
    items_.Erase(item);
  }
  [[gnu::always_inline]] void NoteWaiting(Claim& get) {
    get.serial_of_get = scheduler_.NextSerial();
    if (index_ != nullptr) [[unlikely]] {
      index_->AddGet(get);
    }
  }
  [[gnu::always_inline]] void NoteLeaving(const Claim& get) {
    if (index_ != nullptr) [[unlikely]] {
      index_->RemoveGet(get);
    }
  }

  StoreIndex* IndexFor(double size);
  void DiscardIndex();
  Item* Select(Process& process);
  void AdmitPuts(ProcessScheduler& scheduler);
  void OfferToGets(Value item, double priority);
  bool OfferToBatch(FullClaim& get, Item* newest, bool is_filter_unchanged);
  FullClaim* FindFilledBatch();
  void ServeBatch(FullClaim& get);
  void ServeAny(Claim& get);
  void ChooseBatch(Process& process, double at_most, bool selective);
  void TakeBatch(Process& process, Value* result);
  bool TryGetWithStore(Process& process, Value* result);
  void TakeWithStore(Process& process, Value* result);
  void DropLaneIfEmpty(double at_least);
  double WaitedSoFar(double now) const override;

  StoreItems items_;
  uint64_t retried_in_ = 0;            // The filter epoch at the start of the last OfferToGets.
  std::unique_ptr<StoreIndex> index_;  // Null until the store has been large.
  // The batches that have no filter and need several items, by how many. They are not in `gets_`,
  // so that a put need not look at those that it cannot serve.
  std::map<double, ClaimList> lanes_;
  std::vector<Item*> chosen_;  // The items that are being taken.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_STORE_H_
