// This is a most-significant-digit radix sort, whose digits are doubles. A key's first digit is the
// key itself, its first item or field, or the first bytes of that. Only items that tie get further
// digits, so `(due, job)` is sorted without a look at `job` unless two are due together.
//
// Each digit is sorted by distribution into equal buckets. That takes linear time for most data,
// and has few of the unpredictable branches that make a comparison sort slow.

#include "engine/vm/values/sorting.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "engine/vm/values/cell.h"
#include "engine/vm/values/string_table.h"

namespace manyrun::vm {
namespace {

using RankedItems = std::span<RankedItem>;

constexpr size_t kMostToInsert = 24;
constexpr int kMostDistributions = 4;  // Data that is still lumpy after these is merged instead.
constexpr size_t kStepsPerPass = 3;    // For each item.

constexpr auto kByRank = [](const RankedItem& a, const RankedItem& b) { return a.rank < b.rank; };

void InsertionSort(RankedItems items) {
  for (size_t i = 1; i < items.size(); ++i) {
    const RankedItem item = items[i];
    size_t hole = i;
    for (; hole > 0 && item.rank < items[hole - 1].rank; --hole) items[hole] = items[hole - 1];
    items[hole] = item;
  }
}

// Returns the work that it took.
size_t SortRanks(RankedItems items, int distributions_left);

size_t Distribute(RankedItems items, double least, double scale, int distributions_left) {
  std::vector<uint32_t> ends(items.size() + 1);
  for (RankedItem& item : items) {
    item.bucket = static_cast<uint32_t>((item.rank - least) * scale);
    ++ends[item.bucket];
  }
  const std::vector<RankedItem> unsorted(items.begin(), items.end());
  absl::InlinedVector<RankedItems, 8> crowded;
  uint32_t start = 0;
  for (uint32_t& end : ends) {
    const uint32_t count = end;
    if (count > kMostToInsert) crowded.push_back(items.subspan(start, count));
    end = start;
    start += count;
  }
  for (const RankedItem& item : unsorted) items[ends[item.bucket]++] = item;
  size_t steps = kStepsPerPass * items.size();
  for (const RankedItems bucket : crowded) steps += SortRanks(bucket, distributions_left - 1);
  InsertionSort(items);
  return steps;
}

size_t SortRanks(RankedItems items, int distributions_left) {
  const size_t size = items.size();
  if (size <= kMostToInsert) {
    InsertionSort(items);
    return kStepsPerPass * size;
  }
  // A list is often sorted again after a few items have been added to it.
  const auto sorted_end = std::is_sorted_until(items.begin(), items.end(), kByRank);
  if (sorted_end - items.begin() > items.end() - sorted_end) {
    const size_t steps = SortRanks({sorted_end, items.end()}, distributions_left);
    std::inplace_merge(items.begin(), sorted_end, items.end(), kByRank);
    return steps + size;
  }
  double least = items[0].rank;
  double greatest = least;
  // Taking two at a time halves the chain of dependent instructions.
  for (size_t i = 0; i <= size / 2; ++i) {
    least = std::min(least, std::min(items[i].rank, items[size - 1 - i].rank));
    greatest = std::max(greatest, std::max(items[i].rank, items[size - 1 - i].rank));
  }
  const double scale = static_cast<double>(size) / (greatest - least);
  if (distributions_left > 0 && std::isnormal(scale)) {
    return Distribute(items, least, scale, distributions_left);
  }
  std::stable_sort(items.begin(), items.end(), kByRank);
  return kStepsPerPass * size * std::bit_width(size);
}

constexpr size_t kBytesPerDigit = 6;

// The next bytes, and then in three bits how many there are, or one more if the text goes on.
double DigitOfText(std::string_view rest) {
  uint64_t digit = 0;
  for (size_t i = 0; i < kBytesPerDigit; ++i) {
    digit = digit << 8 | (i < rest.size() ? static_cast<uint8_t>(rest[i]) : 0);
  }
  return static_cast<double>(
      static_cast<int64_t>(digit << 3 | std::min(rest.size(), kBytesPerDigit + 1)));
}

class RadixSorter {
 public:
  RadixSorter(ValueContext& context, std::span<const Value> keys, bool descending)
      : context_(context), keys_(keys), sign_(descending ? -1 : 1) {}

  bool Run(RankedItems order) {
    if (!FindColumns()) return false;
    for (uint32_t i = 0; i < order.size(); ++i) order[i].index = i;
    if (columns_ > 0) ties_.push_back({order, 0, 0});
    while (!ties_.empty()) {
      const Tie tie = ties_.back();
      ties_.pop_back();
      if (!Break(tie)) return false;
    }
    return true;
  }

 private:
  // Items whose keys are equal before this byte of this column.
  struct Tie {
    RankedItems items;
    size_t column;
    size_t offset;
  };

  // Keys that are cells must all have one shape and size. Any other key is its own only column.
  bool FindColumns() {
    if (!keys_[0].Is(Value::Kind::kCell)) return true;
    const Cell& first = *keys_[0].pointer<Cell>();
    are_cells_ = true;
    columns_ = first.size;
    if (const RecordType* const type = context_.ClassOf(first)) {
      if (!type->is_ordered || type->less != kNoFunction || type->equals != kNoFunction)
        return false;
      fields_ = type->compared_fields.data();
      columns_ = type->compared_fields.size();
    }
    return !first.is_dict_or_set() && std::ranges::all_of(keys_, [&](Value key) {
      return key.Is(Value::Kind::kCell) && key.pointer<Cell>()->shape == first.shape &&
             key.pointer<Cell>()->size == first.size;
    });
  }

  Value PartOf(const RankedItem& item, size_t column) const {
    const Value key = keys_[item.index];
    if (!are_cells_) return key;
    return key.pointer<Cell>()->items[fields_ != nullptr ? fields_[column] : column];
  }

  // Sorts by one more digit, and notes the ties that remain.
  bool Break(const Tie& tie) {
    const bool is_text = PartOf(tie.items[0], tie.column).Is(Value::Kind::kString);
    for (RankedItem& item : tie.items) {
      const Value part = PartOf(item, tie.column);
      // A Value that is not a number reads as NaN.
      if (is_text ? !part.Is(Value::Kind::kString) : std::isnan(part.number())) return false;
      item.rank = sign_ * (is_text ? DigitOfText(TextOf(part).substr(tie.offset)) : part.number());
    }
    context_.Spend(tie.items.size() + SortRanks(tie.items, kMostDistributions));
    const bool has_more_columns = tie.column + 1 < columns_;
    if (!is_text && !has_more_columns) return true;
    for (auto first = tie.items.begin(), end = first; first != tie.items.end(); first = end) {
      while (end != tie.items.end() && end->rank == first->rank) ++end;
      if (end - first == 1) continue;
      const size_t next = tie.offset + kBytesPerDigit;
      if (is_text && TextOf(PartOf(*first, tie.column)).size() > next) {
        ties_.push_back({{first, end}, tie.column, next});
      } else if (has_more_columns) {
        ties_.push_back({{first, end}, tie.column + 1, 0});
      }
    }
    return true;
  }

  ValueContext& context_;
  const std::span<const Value> keys_;
  const double sign_;
  bool are_cells_ = false;
  size_t columns_ = 1;
  const int32_t* fields_ = nullptr;  // If the keys are dataclasses, the field of each column.
  absl::InlinedVector<Tie, 4> ties_;
};

}  // namespace

bool SortByRanks(ValueContext& context, std::span<const Value> keys, bool descending,
                 std::span<RankedItem> order) {
  return keys.empty() || RadixSorter(context, keys, descending).Run(order);
}

}  // namespace manyrun::vm
