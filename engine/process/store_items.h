#ifndef MANYRUN_ENGINE_PROCESS_STORE_ITEMS_H_
#define MANYRUN_ENGINE_PROCESS_STORE_ITEMS_H_

#include <cmath>
#include <limits>

#include "absl/container/btree_map.h"
#include "engine/process/pool.h"
#include "engine/process/value.h"

namespace manyrun {

// A store's items, as a linked list in order of priority and then of entry. An index holds the last
// item of each priority. With one priority every operation is O(1); with p of them, O(log p).
class StoreItems {
 public:
  struct Item {
    Item* previous;
    Item* next;
    double priority;
    Value value;
  };

  // Items come from `pool`, which must outlive this.
  explicit StoreItems(Pool& pool) : pool_(pool) {}
  StoreItems(const StoreItems&) = delete;
  StoreItems& operator=(const StoreItems&) = delete;

  bool empty() const { return end_.next == &end_; }
  Item* begin() const { return end_.next; }
  const Item* end() const { return &end_; }

  [[gnu::always_inline]] Item& Insert(double priority, Value value) {
    Item& item = *static_cast<Item*>(pool_.Allocate());
    Item* before = end_.previous;
    if (std::islessgreater(priority, last_priority_)) [[unlikely]] {
      before = IndexNewItem(item, priority);
    }
    item = {before, before->next, priority, value};
    before->next->previous = &item;
    before->next = &item;
    return item;
  }

  [[gnu::always_inline]] void Erase(Item& item) {
    if (has_earlier_priorities_) [[unlikely]] {
      UnindexItem(item);
    }
    item.previous->next = item.next;
    item.next->previous = item.previous;
    pool_.Free(&item);
  }

 private:
  // These update the index. The first returns the item that the new one must follow.
  Item* IndexNewItem(Item& item, double priority);
  void UnindexItem(const Item& item);

  Pool& pool_;
  Item end_ = {&end_, &end_, std::numeric_limits<double>::quiet_NaN(), Value::None()};
  double last_priority_ = 0;  // The priority of the last item, if there is one.
  bool has_earlier_priorities_ = false;
  absl::btree_map<double, Item*> last_of_earlier_;  // The index, for all but the last priority.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_STORE_ITEMS_H_
