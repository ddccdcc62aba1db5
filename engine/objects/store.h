#ifndef MANYRUN_ENGINE_OBJECTS_STORE_H_
#define MANYRUN_ENGINE_OBJECTS_STORE_H_

#include <cstdint>

#include "engine/objects/stock.h"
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
    Item* const chosen = selective
                             ? scheduler.evaluator().Select(process, items_.begin(), items_.end())
                             : items_.begin();
    if (selective ? chosen == nullptr : items_.empty()) {
      const auto purpose = selective ? Claim::Purpose::kSelect : Claim::Purpose::kPlain;
      Enqueue(scheduler, process, purpose, timeout).result_slot = process.SlotOf(result);
      return false;
    }
    Take(scheduler, process, *chosen, result);
    waits_.AddZero();
    if (!puts_.empty()) AdmitPuts(scheduler);
    return true;
  }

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
  }

  // Returns the items' memory to the pool, before the store is collected.
  void DiscardItems() {
    while (!items_.empty()) items_.Erase(*items_.begin());
  }

  MetricInfo Identity() const override { return IdentityAs(MetricSource::kStore); }

 private:
  using Item = StoreItems::Item;

  // Adds the item of a put. If the put had to wait, `claim` is its claim.
  [[gnu::always_inline]] void Enter(ProcessScheduler& scheduler, const Process& process, Value item,
                                    double priority, Claim* claim = nullptr) {
    Count(scheduler, TraceKind::kPut, process, 1, level() + 1);
    if (claim != nullptr) Wake(scheduler, *claim, claim->is_full);
    if (gets_.empty()) {
      items_.Insert(priority, item);
    } else if (Claim& get = gets_.first(); get.purpose == Claim::Purpose::kPlain) [[likely]] {
      // A get that takes anything waits only at an empty store, so the item goes straight to it.
      get.result() = item;
      Count(scheduler, TraceKind::kGet, *get.process, 1, 0);
      WakeGet(scheduler, get);
    } else {
      OfferToGets(item, priority);
    }
  }

  [[gnu::always_inline]] void Take(const ProcessScheduler& scheduler, const Process& process,
                                   Item& item, Value* result) {
    *result = item.value;
    items_.Erase(item);
    Count(scheduler, TraceKind::kGet, process, 1, level() - 1);
  }

  void AdmitPuts(ProcessScheduler& scheduler);
  void OfferToGets(Value item, double priority);

  StoreItems items_;
  uint64_t retried_in_ = 0;  // The filter epoch at the start of the last OfferToGets.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_STORE_H_
