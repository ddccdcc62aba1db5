#include "engine/objects/store.h"

#include <cstdint>
#include <utility>

#include "engine/replication/model_error.h"

namespace manyrun {

Store::Store(ProcessScheduler& scheduler, Conditions& conditions, double capacity)
    : Stock(scheduler, conditions, capacity, 0), items_(scheduler.item_pool()) {
  if (!(capacity >= 1 && (IsWhole(capacity) || capacity == kInfinity))) {
    Fail("a store's capacity must be a whole number from 1 up, or inf, but is {}", capacity);
  }
}

// Serves waiting puts while there is room. There must be room for one, and one waiting.
void Store::AdmitPuts(ProcessScheduler& scheduler) {
  do {
    Claim& put = puts_.first();
    Enter(scheduler, *put.process, put.item, PriorityOf(put), &put);
  } while (level() < capacity_ && !puts_.empty());
}

// Adds an item, and offers it to the waiting gets in order. Each has already refused all the older
// items, so it is shown those again only if something that its `where` read has changed.
void Store::OfferToGets(Value item, double priority) {
  Item* newest = &items_.Insert(priority, item);
  const uint64_t refused_in = std::exchange(retried_in_, conditions_.filter_epoch());
  for (Claim *get = gets_.front(), *next; get != nullptr && !items_.empty(); get = next) {
    next = gets_.After(*get);
    scheduler_.work().Spend(1);
    Item* chosen = items_.begin();
    if (get->purpose == Claim::Purpose::kSelect) {
      const Item* end = items_.end();
      if (conditions_.filter_epoch() == refused_in) {
        if (newest == nullptr) return;
        chosen = newest;
        end = newest->next;
      }
      chosen = scheduler_.evaluator().Select(*get->process, chosen, end);
      if (chosen == nullptr) continue;
    }
    if (chosen == newest) newest = nullptr;
    Take(scheduler_, *get->process, *chosen, &get->result());
    WakeGet(scheduler_, *get);
  }
}

}  // namespace manyrun
