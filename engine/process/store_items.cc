#include "engine/process/store_items.h"

#include <iterator>

namespace manyrun {

StoreItems::Item* StoreItems::IndexNewItem(Item& item, double priority) {
  Item* before = end_.previous;
  if (empty() || priority > last_priority_) {
    if (!empty()) last_of_earlier_.emplace_hint(last_of_earlier_.end(), last_priority_, before);
    last_priority_ = priority;
  } else {
    const auto later = last_of_earlier_.upper_bound(priority);
    before = later == last_of_earlier_.begin() ? &end_ : std::prev(later)->second;
    last_of_earlier_.insert_or_assign(later, priority, &item);
  }
  has_earlier_priorities_ = !last_of_earlier_.empty();
  return before;
}

void StoreItems::UnindexItem(const Item& item) {
  if (item.next->priority == item.priority) return;
  const bool was_last_of_all = item.next == &end_;
  if (item.previous->priority == item.priority) {
    if (!was_last_of_all) last_of_earlier_[item.priority] = item.previous;
    return;
  }
  if (was_last_of_all) last_priority_ = item.previous->priority;
  last_of_earlier_.erase(was_last_of_all ? last_priority_ : item.priority);
  has_earlier_priorities_ = !last_of_earlier_.empty();
}

}  // namespace manyrun
