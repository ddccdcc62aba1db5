#include "engine/vm/values/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/fixed_array.h"
#include "engine/replication/model_error.h"
#include "engine/vm/values/arithmetic.h"
#include "engine/vm/values/dict.h"
#include "engine/vm/values/sorting.h"

namespace manyrun::vm {
namespace {

const RecordType* ClassOfValue(const ValueContext& context, Value value) {
  return value.Is(Value::Kind::kCell) ? context.ClassOf(*value.pointer<Cell>()) : nullptr;
}

// What the `__eq__` of either says, if both are objects and either has one.
std::optional<bool> EqualByMethod(ValueContext& context, Value left, Value right) {
  const RecordType* type = ClassOfValue(context, left);
  const RecordType* const other = ClassOfValue(context, right);
  if (type == nullptr || other == nullptr) return std::nullopt;
  if (type->equals == kNoFunction) {
    type = other;
    std::swap(left, right);
  }
  if (type->equals == kNoFunction) return std::nullopt;
  const Descent descent(context, *left.pointer<Cell>(), *right.pointer<Cell>());
  return context.methods->Call(type->equals, left, right).number() != 0;
}

// The loops over items below read each size and item afresh, since a method may change them.
bool EqualDicts(ValueContext& context, const Cell& a, const Cell& b) {
  if (a.dict.count != b.dict.count) return false;
  for (size_t i = 0; i < AllEntriesOf(a).size(); ++i) {
    const DictEntry entry = AllEntriesOf(a)[i];
    if (entry.is_deleted()) continue;
    const DictEntry* const other = FindEntry(context, b, entry.key);
    if (other == nullptr || !EqualItems(context, entry.value, other->value)) return false;
  }
  return true;
}

bool EqualCells(ValueContext& context, const Cell& a, const Cell& b) {
  context.Spend(a.size);
  if (a.shape != b.shape) return false;
  const Descent descent(context, a, b);
  if (a.is_dict_or_set()) return EqualDicts(context, a, b);
  if (const RecordType* const type = context.ClassOf(a)) {
    return type->is_compared_by_fields() &&
           std::ranges::all_of(type->compared_fields, [&](int32_t field) {
             return EqualItems(context, a.items[field], b.items[field]);
           });
  }
  for (size_t i = 0; a.size == b.size && i < a.size; ++i) {
    if (!EqualItems(context, a.items[i], b.items[i])) return false;
  }
  return a.size == b.size;
}

// Passes the items that plainly differ from the cell `sought`, and counts the work as EqualCells
// would. Those are objects of its own class that are compared by identity, or whose first field
// differs, and likewise tuples and lists.
size_t SkipUnequal(ValueContext& context, const Cell& cell, size_t position, const Cell& sought) {
  const RecordType* const type = context.ClassOf(sought);
  if (sought.is_dict_or_set() || (type != nullptr && type->equals != kNoFunction)) return position;
  const bool is_by_identity = type != nullptr && !type->is_compared_by_fields();
  size_t first = 0;
  if (!is_by_identity) {
    if (type != nullptr ? type->compared_fields.empty() : sought.size == 0) return position;
    if (type != nullptr) first = type->compared_fields[0];
    if (sought.items[first].Is(Value::Kind::kCell)) return position;
  }
  const size_t start = position;
  for (; position < cell.size && cell.items[position].Is(Value::Kind::kCell); ++position) {
    const Cell& other = *cell.items[position].pointer<Cell>();
    if (&other == &sought || other.shape != sought.shape || other.size != sought.size) break;
    if (is_by_identity) continue;
    const Value a = other.items[first];
    if (a.SameAs(sought.items[first]) || a.number() == sought.items[first].number()) break;
  }
  context.Spend((position - start) * sought.size);
  return position;
}

[[noreturn, gnu::cold]] void FailUnordered(const ValueContext& context, Value left, Value right) {
  const std::string first = DescribeType(context, left);
  const std::string second = DescribeType(context, right);
  const RecordType* const type = ClassOfValue(context, left);
  if (left.Is(Value::Kind::kNone) || right.Is(Value::Kind::kNone)) {
    FailWithHint("check first with `is None`", "{} and {} have no order", first, second);
  }
  if (type != nullptr && type->kind != RecordType::Kind::kDataclass && first == second) {
    FailWithHint("compare something else first, such as a count, or give the class a `__lt__`",
                 "objects of class `{}` have no order", type->name);
  }
  if (type == nullptr && !left.Is(Value::Kind::kProcess) && !left.Is(Value::Kind::kObject)) {
    FailWithHint("sort by numbers alone, with key=", "{} and {} have no order", first, second);
  }
  FailWithHint("sort by numbers alone, with key=", "records and handles have no order");
}

// Sequences are ordered by their first items that are not equal. So the result of a comparison is
// empty for values that are equal, and 0 for those that only tie by their `__lt__`.
// This is one word, because copying a std::optional<double> stalls the processor for each item.
class Decision {
 public:
  Decision(std::nullopt_t /*equal*/) {}
  Decision(double order) : order_(order) {}

  explicit operator bool() const { return order_ != kEqual; }
  double value_or(double if_equal) const { return *this ? order_ : if_equal; }

 private:
  static constexpr double kEqual = 2;

  double order_ = kEqual;
};

class Orderer {
 public:
  // If `is_only_less`, 1 stands for anything but less, which saves a call of `__lt__`.
  Orderer(ValueContext& context, bool is_only_less)
      : context_(context), is_only_less_(is_only_less) {}

  double Run(Value left, Value right) {
    if (HasLess(left, right)) return ByMethod(left, right);
    return Compare(left, right).value_or(0);
  }

 private:
  static Decision BySign(auto order) {
    if (order == 0) return std::nullopt;
    return order < 0 ? -1 : order > 0 ? 1 : NAN;
  }

  [[gnu::always_inline]] Decision Compare(Value left, Value right) {
    if (left.is_number() && right.is_number()) return BySign(left.number() <=> right.number());
    return CompareOthers(left, right);
  }

  Decision CompareOthers(Value left, Value right) {
    if (left.Is(Value::Kind::kString) && right.Is(Value::Kind::kString)) {
      context_.Spend(std::min(TextOf(left).size(), TextOf(right).size()) / 16);
      return BySign(TextOf(left) <=> TextOf(right));  // UTF-8 sorts as its code points do.
    }
    if (!left.Is(Value::Kind::kCell) || !right.Is(Value::Kind::kCell)) {
      if (left.SameAs(right)) return std::nullopt;
      FailUnordered(context_, left, right);
    }
    const Cell& a = *left.pointer<Cell>();
    const Cell& b = *right.pointer<Cell>();
    const Descent descent(context_, a, b);
    if (a.shape == b.shape && a.shape <= kTupleShape) return CompareSequences(a, b);
    if (EqualItems(context_, left, right)) return std::nullopt;
    if (HasLess(left, right)) return ByMethod(left, right);
    const RecordType* const type = context_.ClassOf(a);
    if (type == nullptr || !type->is_ordered || a.shape != b.shape) {
      FailUnordered(context_, left, right);
    }
    for (const int32_t field : type->compared_fields) {
      if (const Decision order = Compare(a.items[field], b.items[field])) return order;
    }
    return 0;
  }

  Decision CompareSequences(const Cell& a, const Cell& b) {
    for (size_t i = 0; i < a.size && i < b.size; ++i) {
      context_.Spend(1);
      if (const Decision order = Compare(a.items[i], b.items[i])) return order;
    }
    return BySign(a.size <=> b.size);
  }

  bool HasLess(Value left, Value right) const {
    if (!context_.has_methods) return false;
    const RecordType* const type = ClassOfValue(context_, left);
    return type != nullptr && type->less != kNoFunction && ClassOfValue(context_, right) != nullptr;
  }

  double ByMethod(Value left, Value right) {
    const Descent descent(context_, *left.pointer<Cell>(), *right.pointer<Cell>());
    const auto is_less = [this](Value self, Value other) {
      return HasLess(self, other) &&
             context_.methods->Call(ClassOfValue(context_, self)->less, self, other).number() != 0;
    };
    if (is_less(left, right)) return -1;
    return is_only_less_ || is_less(right, left) ? 1 : 0;
  }

  ValueContext& context_;
  bool is_only_less_;
};

struct SortEntry {
  Value key;
  Value item;
};

// std::stable_sort may read out of bounds if a model's `__lt__` is inconsistent. Merging cannot.
void MergeSort(std::vector<SortEntry>& entries, const auto& less) {
  std::vector<SortEntry> merged(entries.size());
  for (size_t width = 1; width < entries.size(); width *= 2) {
    const auto at = [&](size_t i) { return entries.data() + std::min(i, entries.size()); };
    for (size_t i = 0; i < entries.size(); i += 2 * width) {
      std::merge(at(i), at(i + width), at(i + width), at(i + 2 * width), &merged[i], less);
    }
    entries.swap(merged);
  }
}

}  // namespace

bool Equal(ValueContext& context, Value left, Value right) {
  if (context.has_methods && left.SameAs(right)) {
    if (const std::optional<bool> equal = EqualByMethod(context, left, right)) return *equal;
  }
  return EqualItems(context, left, right);
}

bool EqualItems(ValueContext& context, Value left, Value right) {
  if (left.is_number()) return left.number() == right.number();
  if (left.SameAs(right)) return true;
  if (!left.Is(Value::Kind::kCell) || !right.Is(Value::Kind::kCell)) return false;
  if (context.has_methods) {
    if (const std::optional<bool> equal = EqualByMethod(context, left, right)) return *equal;
  }
  return EqualCells(context, *left.pointer<Cell>(), *right.pointer<Cell>());
}

size_t PositionOfEqual(ValueContext& context, const Cell& cell, Value item) {
  const Value* const begin = cell.items;
  if (!item.Is(Value::Kind::kCell)) {
    const auto find = [&](auto is_equal) {
      return std::find_if(begin, begin + cell.size, is_equal) - begin;
    };
    return item.is_number() ? find([item](Value other) { return other.number() == item.number(); })
                            : find([item](Value other) { return other.SameAs(item); });
  }
  // The size is read afresh, since an `__eq__` may change the list, or drop it.
  std::optional<Heap::Root> root;
  if (context.has_methods) root.emplace(context.heap, cell.AsValue());
  for (size_t position = 0;; ++position) {
    position = SkipUnequal(context, cell, position, *item.pointer<Cell>());
    if (position >= cell.size || EqualItems(context, cell.items[position], item)) return position;
  }
}

double Order(ValueContext& context, Value left, Value right) {
  return Orderer(context, /*is_only_less=*/false).Run(left, right);
}

bool Less(ValueContext& context, Value left, Value right) {
  const double order = Orderer(context, /*is_only_less=*/true).Run(left, right);
  if (std::isnan(order)) FailBadNumber("a key", "a number", order);
  return order < 0;
}

Value Sort(ValueContext& context, const Cell& items, const Cell& keys, bool descending) {
  absl::FixedArray<RankedItem, 32> order(std::min(items.size, keys.size));
  if (SortByRanks(context, keys.span().first(order.size()), descending, order)) {
    Cell& sorted = context.heap.NewCell(kListShape, order.size());
    for (size_t i = 0; i < order.size(); ++i) sorted.items[i] = items.items[order[i].index];
    return sorted.AsValue();
  }
  std::vector<SortEntry> entries(order.size());
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = {keys.items[i], items.items[i]};
  const auto less = [&](const SortEntry& first, const SortEntry& second) {
    context.Spend(4);
    const Value left = descending ? second.key : first.key;
    const Value right = descending ? first.key : second.key;
    // A Value that is not a number reads as NaN.
    return std::isunordered(left.number(), right.number()) ? Less(context, left, right)
                                                           : left.number() < right.number();
  };
  std::optional<Heap::Root> root;
  if (context.has_methods) {
    // A method could empty the lists, so a copy keeps their items alive.
    Cell& copy = context.heap.NewCell(kTupleShape, 2 * entries.size());
    std::copy_n(items.items, entries.size(), std::copy_n(keys.items, entries.size(), copy.items));
    root.emplace(context.heap, copy.AsValue());
    MergeSort(entries, less);
  } else {
    std::ranges::stable_sort(entries, less);
  }
  Cell& sorted = context.heap.NewCell(kListShape, entries.size());
  std::ranges::transform(entries, sorted.items, &SortEntry::item);
  return sorted.AsValue();
}

}  // namespace manyrun::vm
