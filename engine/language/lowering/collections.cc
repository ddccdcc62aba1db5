#include "engine/language/lowering/collections.h"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "engine/language/lowering/expressions.h"
#include "engine/language/lowering/iteration.h"
#include "engine/language/lowering/reductions.h"

namespace manyrun::language {
namespace {

// A longer list is built item by item, to keep the frame small.
constexpr size_t kLongestRun = 8;

bool HoldsOnlyLiterals(const Expr& expr) {
  return IsDisplay(expr) && std::ranges::all_of(expr.operands, [](const Expr* item) {
           return item->kind == ExprKind::kNumber;
         });
}

NumberList ToNumberList(const Expr& display) {
  NumberList list;
  for (const Expr* item : display.operands) {
    item->kind == ExprKind::kNumber ? list.numbers.push_back(item->number)
                                    : list.lists.push_back(ToNumberList(*item));
  }
  return list;
}

// A constant list, which all replications share.
ValueId Frozen(Context& context, const Expr& display) {
  return context.module().Constant(std::make_shared<const NumberList>(ToNumberList(display)));
}

// Nothing can tell a literal list from a constant unless it may be changed.
bool CanFreeze(const TypeTable& types, const Expr& list) {
  const auto can_freeze = [&](const Expr* item) { return CanFreeze(types, *item); };
  return list.kind == ExprKind::kList && types.changes(list.type) == TypeTable::Changes::kNobody &&
         (HoldsOnlyLiterals(list) || std::ranges::all_of(list.operands, can_freeze));
}

Values LowerItems(Context& context, const Expr& display) {
  Values items;
  for (const Expr* item : display.operands) items.push_back(LowerValue(context, *item));
  return items;
}

// `add` is the opcode that adds one item.
ValueId AddElements(Context& context, const Expr& display, ValueId collection, Opcode add) {
  for (const Expr* element : display.operands) {
    const auto add_item = [&](ValueId item, Label = {}) {
      context.code.Emit(add, element->span, {collection, item});
    };
    IsStarred(element)
        ? ForEachItem(context, OpenIterable(context, *element->operands[0]), add_item)
        : add_item(LowerValue(context, *element));
  }
  return collection;
}

ValueId LowerList(Context& context, const Expr& expr) {
  if (CanFreeze(context.model.types, expr)) return Frozen(context, expr);
  if (expr.operands.size() > 1 && HoldsOnlyLiterals(expr))
    return CopyList(context, Frozen(context, expr), expr.span);
  if (expr.operands.size() <= kLongestRun && std::ranges::none_of(expr.operands, IsStarred)) {
    return context.NewList(LowerItems(context, expr), expr.span);
  }
  return AddElements(context, expr, context.NewList({}, expr.span), Opcode::kAppend);
}

ValueId LowerTuple(Context& context, const Expr& expr) {
  if (std::ranges::none_of(expr.operands, IsStarred))
    return context.NewTuple(LowerItems(context, expr), expr.span);
  ValueId tuple = context.NewTuple({}, expr.span);
  for (const Expr* item : expr.operands) {
    const ValueId more = IsStarred(item)
                             ? LowerSequence(context, *item->operands[0])
                             : context.NewTuple({LowerValue(context, *item)}, item->span);
    tuple = context.code.Emit(Opcode::kConcatenate, item->span, {tuple, more}, {.type = ir::kCell});
  }
  return tuple;
}

ValueId LowerHashTable(Context& context, const Expr& expr) {
  const bool is_dict = context.KindOf(expr) == TypeKind::kDict;
  const int32_t key_names =
      NamesOfKeys(context.model, context.model.types.parts(expr.type)[kKeyPart]);
  const ValueId table = context.code.Emit(
      Opcode::kNewDict, expr.span, {},
      {.immediates = {is_dict ? kDictShape : kSetShape, key_names}, .type = ir::kCell});
  const auto add_entries = [&](const std::vector<Expr*>& parts) {
    for (size_t i = 0; i < parts.size(); i += 2) {
      context.code.Emit(
          Opcode::kDictSet, parts[i]->span,
          {table, LowerValue(context, *parts[i]), LowerValue(context, *parts[i + 1])});
    }
  };
  if (IsComprehension(expr)) {
    ForEachRound(context, OpenComprehension(context, expr), [&](const Expr& item, Label) {
      if (is_dict) return add_entries(item.operands);
      context.code.Emit(Opcode::kSetAdd, item.span, {table, LowerValue(context, item)});
    });
  } else if (is_dict) {
    add_entries(expr.operands);
  } else {
    AddElements(context, expr, table, Opcode::kSetAdd);
  }
  return table;
}

// The type of some item of a list or tuple. Those of a tuple that is checked here are all alike.
std::vector<TypeId> ItemTypes(const TypeTable& types, TypeId type) {
  if (!IsSequence(types.kind(type))) return {};
  std::vector<TypeId> items(types.parts(type).begin(), types.parts(type).end());
  if (types.kind(type) == TypeKind::kTuple) items.push_back(types.rest(type));
  return items;
}

bool MayHoldNone(const TypeTable& types, TypeId item, int depth) {
  return types.may_be_none(item) ||
         (depth > 1 && std::ranges::any_of(ItemTypes(types, item), [&](TypeId inner) {
            return MayHoldNone(types, inner, depth - 1);
          }));
}

}  // namespace

ValueId LowerCollection(Context& context, const Expr& expr) {
  if (expr.kind == ExprKind::kList) return LowerList(context, expr);
  if (expr.kind == ExprKind::kTuple) return LowerTuple(context, expr);
  if (IsHashTable(context.KindOf(expr))) return LowerHashTable(context, expr);
  return Collect(context, expr.span, [&] { return OpenComprehension(context, expr); });
}

int32_t NamesOfKeys(ModelContext& model, TypeId key) {
  const auto of_number = [&](TypeId type) {
    const std::span<Class* const> enums = model.types.classes(type);
    return model.types.kind(type) == TypeKind::kNumber && enums.size() == 1
               ? model.int_enums.at(enums[0])
               : -1;
  };
  if (!model.types.IsFixedTuple(key)) return of_number(key);
  NumberNames names;
  std::ranges::transform(model.types.parts(key), std::back_inserter(names.of_items), of_number);
  if (std::ranges::count(names.of_items, -1) == std::ssize(names.of_items)) return -1;
  std::vector<NumberNames>& all = model.module.program().int_enums;
  all.push_back(std::move(names));
  return static_cast<int32_t>(all.size() - 1);
}

Opcode LengthOpcode(TypeKind kind) {
  if (kind == TypeKind::kStore) return Opcode::kStoreSize;
  if (kind == TypeKind::kString) return Opcode::kStringLength;
  return IsHashTable(kind) ? Opcode::kDictLength : Opcode::kLength;
}

ValueId LowerSequence(Context& context, const Expr& iterable) {
  if (HoldsOnlyLiterals(iterable)) return Frozen(context, iterable);
  return AsSequence(context, iterable, LowerValue(context, iterable));
}

ValueId AsSequence(Context& context, const Expr& iterable, ValueId value) {
  const TypeKind kind = context.KindOf(iterable);
  if (kind == TypeKind::kStore || kind == TypeKind::kString) {
    return context.code.Emit(kind == TypeKind::kStore ? Opcode::kStoreItems : Opcode::kCharacters,
                             iterable.span, {value}, {.type = ir::kCell});
  }
  if (!IsHashTable(kind) && kind != TypeKind::kInstance) return value;
  return Collect(context, iterable.span, [&] { return OpenValue(context, iterable, value); });
}

void CheckItemsNotNone(Context& context, const Expr& at, ValueId sequence, TypeId item, int depth) {
  const TypeTable& types = context.model.types;
  if (!MayHoldNone(types, item, depth)) return;
  ForEachItem(context, OpenSequence(context, at, sequence, ir::kAny), [&](ValueId value, Label) {
    context.code.Emit(Opcode::kCheckNotNone, at.span, {value});
    const std::vector<TypeId> inner = ItemTypes(types, item);
    const auto optional = std::ranges::find_if(
        inner, [&](TypeId each) { return depth > 1 && MayHoldNone(types, each, depth - 1); });
    if (optional != inner.end()) CheckItemsNotNone(context, at, value, *optional, depth - 1);
  });
}

}  // namespace manyrun::language
