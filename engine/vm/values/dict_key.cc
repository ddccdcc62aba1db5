#include "engine/vm/values/dict_key.h"

#include <algorithm>

#include "engine/replication/model_error.h"

namespace manyrun::vm {

uint64_t DictKey::HashOfCell(Value value) const {
  const Cell& cell = *value.pointer<Cell>();
  const RecordType* const type = context_.ClassOf(cell);
  if (type == nullptr && cell.shape != kTupleShape) {
    FailWithHint("use a tuple",
                 "{} can change, so it cannot be a key of a dict or a member of a set",
                 DescribeType(context_, value));
  }
  if (type != nullptr && type->equals != kNoFunction) {
    FailWithHint("use one of its attributes, or a `@dataclass(frozen=True)` with no `__eq__`",
                 "`{}` has an `__eq__`, so it cannot be a key of a dict or a member of a set",
                 type->name);
  }
  if (type != nullptr && !type->is_compared_by_fields()) return HashOfBits(value);

  const Descent descent(context_, cell);
  context_.Spend(2 + 2 * size_t{cell.size});
  uint64_t hash = cell.shape;
  const auto add = [&](Value item) {
    hash = absl::HashOf(
        hash, item.Is(Value::Kind::kCell) ? HashOfCell(item) : HashOfBits(Canonical(item)));
  };
  if (type == nullptr) {
    std::ranges::for_each(cell.span(), add);
  } else {
    for (const int32_t field : type->compared_fields) add(cell.items[field]);
  }
  return hash;
}

// It goes no deeper than the hashing of `left` did.
bool DictKey::AreEqual(Value left, Value right) const {
  if (Canonical(left).SameAs(Canonical(right))) return true;
  if (!left.Is(Value::Kind::kCell) || !right.Is(Value::Kind::kCell)) return false;
  const Cell& a = *left.pointer<Cell>();
  const Cell& b = *right.pointer<Cell>();
  if (a.shape != b.shape) return false;
  const RecordType* const type = context_.ClassOf(a);
  if (type == nullptr) {
    return std::ranges::equal(a.span(), b.span(),
                              [this](Value x, Value y) { return AreEqual(x, y); });
  }
  return type->is_compared_by_fields() &&
         std::ranges::all_of(type->compared_fields, [&](int32_t field) {
           return AreEqual(a.items[field], b.items[field]);
         });
}

}  // namespace manyrun::vm
