#include "engine/logs/unit_numbers.h"

#include <algorithm>
#include <iterator>

namespace manyrun {

double CountUnits(const UnitRanges& units) {
  double count = 0;
  for (const UnitRange& range : units) count += range.count;
  return count;
}

UnitRanges TakeHighest(UnitRanges& units, double count) {
  UnitRanges taken;
  while (count > 0 && !units.empty()) {
    UnitRange& last = units.back();
    const double piece = std::min(count, last.count);
    count -= piece;
    last.count -= piece;
    taken.push_back({last.first + last.count, piece});
    if (last.count == 0) units.pop_back();
  }
  std::ranges::reverse(taken);
  return taken;
}

UnitRanges UnitNumbers::TakeLowest(double count) {
  UnitRanges taken;
  while (count > 0 && !gaps_.empty()) {
    const auto [first, size] = *gaps_.begin();
    gaps_.erase(gaps_.begin());
    if (size > count) gaps_.emplace(first + count, size - count);
    taken.push_back({first, std::min(size, count)});
    count -= size;
  }
  if (count > 0) {
    taken.push_back({end_, count});
    end_ += count;
  }
  return taken;
}

void UnitNumbers::Free(const UnitRanges& units) {
  for (auto [first, count] : units) {
    auto next = gaps_.lower_bound(first);
    if (next != gaps_.end() && next->first == first + count) {
      count += next->second;
      next = gaps_.erase(next);
    }
    if (next != gaps_.begin() && std::prev(next)->first + std::prev(next)->second == first) {
      first = std::prev(next)->first;
      count += std::prev(next)->second;
      gaps_.erase(std::prev(next));
    }
    if (first + count == end_) {
      end_ = first;
    } else {
      gaps_.emplace(first, count);
    }
  }
}

}  // namespace manyrun
