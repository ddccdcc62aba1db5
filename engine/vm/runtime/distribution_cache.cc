#include "engine/vm/runtime/distribution_cache.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>

namespace manyrun::vm {
namespace {

// What a kept table takes at most: two words for each item, and its entry.
constexpr int64_t kBytesPerTableItem = 16;
constexpr int64_t kBytesPerTable = 256;
// The tables are dropped when they outgrow this part of the limit on memory.
constexpr int64_t kShareOfMemoryForTables = 32;

auto NumbersIn(const Cell& list) {
  return list.span() | std::views::transform([](Value item) { return item.number(); });
}

}  // namespace

void WeightTable::Assign(const Cell& weights) {
  moments.reset();
  if (!categorical.AssignWithoutGuide(NumbersIn(weights))) {
    Fail("choice needs weights that are finite and 0 or more, and not all 0");
  }
  draws_until_guide = weights.size / 4;
}

// A site's own table outlasts the replication, so a list of observations is sorted only once.
void EmpiricalTable::Assign(const Cell& list) {
  const bool is_same = values.size() == list.size &&
                       std::memcmp(values.data(), list.items, list.span().size_bytes()) == 0;
  if (is_same) return;
  const auto numbers = NumbersIn(list);
  if (!std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) {
    Fail("empirical needs finite values");
  }
  moments.reset();
  values.assign(numbers.begin(), numbers.end());
  sorted = values;
  std::ranges::stable_sort(sorted);
}

template <typename Table>
Table& TableCache<Table>::Find(Table& own, Cell& list, WorkCounter& work) {
  // A list that nothing has drawn from since it changed may never be seen again, so is not kept.
  const bool is_known = (list.watchers & (Cell::kStamped | Cell::kFrozen)) != 0;
  const uint64_t stamp = is_known || list.size > Table::kFewItems ? heap_.StampOf(list) : 0;
  if (stamp != 0 && stamp == own.stamp) return own;
  const bool alternates = is_known && own.stamp != 0 && own.list != &list;
  Table& table = alternates && list.size > Table::kFewItems ? Keep(own, list) : own;
  if (stamp != 0 && stamp == table.stamp) return table;
  work.Spend(list.size);
  table.stamp = 0;
  table.Assign(list);
  table.stamp = stamp;
  table.list = &list;
  return table;
}

// Gives `own` if there is no room.
template <typename Table>
Table& TableCache<Table>::Keep(Table& own, const Cell& list) {
  const int64_t needed = kBytesPerTable + kBytesPerTableItem * list.size;
  const auto found = kept_.find({&own, &list});
  if (found != kept_.end() && found->second.bytes >= needed) return found->second.table;
  const int64_t room = std::min(budget_.limit() / kShareOfMemoryForTables, budget_.left() / 2);
  if (needed > room) return own;
  if (bytes_ + needed > room) {
    budget_.Refund(bytes_);
    Reset();
  }
  Kept& kept = kept_[{&own, &list}];
  budget_.Charge(needed - kept.bytes);
  bytes_ += needed - kept.bytes;
  kept = {.bytes = needed};
  return kept.table;
}

template class TableCache<WeightTable>;
template class TableCache<EmpiricalTable>;

}  // namespace manyrun::vm
