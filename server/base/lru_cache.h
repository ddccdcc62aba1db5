// A small cache that evicts the least recently used values.

#ifndef MANYRUN_SERVER_BASE_LRU_CACHE_H_
#define MANYRUN_SERVER_BASE_LRU_CACHE_H_

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace manyrun::server {

// Lookup is a linear search, so it suits a few dozen values. Thread-safe.
template <typename Value>
class LruCache {
 public:
  // `capacity` bounds the sum of the values' costs.
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  // Returns null if the key is not cached.
  std::shared_ptr<const Value> Find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(items_, key, &CachedValue::key);
    if (found == items_.end()) return nullptr;
    items_.splice(items_.begin(), items_, found);
    return found->value;
  }

  // Replaces any value with the same key. One that costs more than the capacity is not kept.
  void Add(const std::string& key, std::shared_ptr<const Value> value, size_t cost = 1) {
    const std::lock_guard lock(mutex_);
    items_.remove_if([&](const CachedValue& item) { return item.key == key; });
    if (cost > capacity_) return;
    items_.push_front({key, std::move(value), cost});
    size_t total = 0;
    for (const CachedValue& item : items_) total += item.cost;
    for (; total > capacity_; items_.pop_back()) total -= items_.back().cost;
  }

 private:
  struct CachedValue {
    std::string key;
    std::shared_ptr<const Value> value;
    size_t cost;
  };

  const size_t capacity_;
  std::mutex mutex_;
  std::list<CachedValue> items_;  // The most recently used comes first.
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_BASE_LRU_CACHE_H_
