#include "engine/language/check/items.h"

#include <cmath>
#include <span>

#include "engine/language/check/expressions.h"

namespace manyrun::language {
namespace {

void FlowItemsOfTuple(Checker check, TypeId tuple, TypeId item, SourceSpan span) {
  const Reason reason = {span, "each of these items",
                         "a tuple of mixed types can only be unpacked, or indexed by a literal"};
  for (const TypeId part : check.types().parts(tuple)) check.Flow(part, item, reason);
  check.Flow(check.types().rest(tuple), item, reason);
}

void RequirePosition(Checker check, Expr& index) {
  check.Require(index, kNumberType, "an index",
                index.kind == ExprKind::kTuple ? "write `x[i][j]`" : "");
}

void ReadTupleItem(Checker check, Expr& expr) {
  const TypeId tuple = expr.operands[0]->type;
  const Expr& index = *expr.operands[1];
  if (index.kind != ExprKind::kNumber)
    return FlowItemsOfTuple(check, tuple, expr.type, expr.operands[0]->span);
  const auto size = static_cast<double>(check.types().parts(tuple).size());
  const double at = index.number < 0 ? index.number + size : index.number;
  if (at >= 0 && at < size && at == std::floor(at)) {
    expr.field = static_cast<int>(at);
    return check.Flow(check.PartOf(tuple, expr.field), expr.type, {expr.span});
  }
  check.deferred().mismatched_indices.push_back(&expr);
  check.Flow(check.types().rest(tuple), expr.type, {expr.span});
}

void ReadDictItem(Checker check, Expr& expr) {
  const Expr& dict = *expr.operands[0];
  const Expr& key = *expr.operands[1];
  check.solver().Expect(key.type, check.PartOf(dict.type, kKeyPart),
                        {key.span, "a key of this dict"});
  check.Flow(check.PartOf(dict.type, kValuePart), expr.type, {expr.span});
  check.solver().WhenKnown(check.PartOf(dict.type, kFactoryPart), [=, &expr, &dict, &key] {
    DelegateTo(check, expr,
               check.NewLibraryCall(check.in_callback ? "_peek_item" : "_default_item",
                                    {check.NewOperand(0, dict.type, dict.span),
                                     check.NewOperand(1, key.type, key.span)},
                                    expr.span));
  });
}

void RefuseIndexing(Checker check, const Expr& owner) {
  const TypeKind kind = check.KindOf(owner.type);
  check.Refuse(owner.type,
               {owner.span, Text(check.Describe(owner.type), " cannot be indexed"),
                kind == TypeKind::kStore ? "loop over it, or index `list(store)`"
                                         : "only lists, tuples, strings and dicts can"});
}

void ReadItem(Checker check, Expr& expr) {
  const Expr& owner = *expr.operands[0];
  Expr& index = *expr.operands[1];
  const TypeKind kind = check.KindOf(owner.type);
  if (kind == TypeKind::kDict) return ReadDictItem(check, expr);
  if (kind == TypeKind::kInstance) {
    return DelegateTo(
        check, expr,
        check.NewMethodCall(check.NewOperand(0, owner.type, owner.span), "__getitem__",
                            {check.NewOperand(1, index.type, index.span)}, expr.span));
  }
  if (!IsSequence(kind) && kind != TypeKind::kString) return RefuseIndexing(check, owner);
  RequirePosition(check, index);
  if (kind == TypeKind::kTuple) return ReadTupleItem(check, expr);
  check.Flow(kind == TypeKind::kList ? check.PartOf(owner.type) : kStringType, expr.type,
             {expr.span});
}

}  // namespace

TypeId CheckIndex(Checker check, Expr& expr) {
  for (Expr* operand : expr.operands) CheckExpression(check, *operand);
  expr.type = check.types().Unknown();
  check.Use(*expr.operands[0], [=, &expr] { ReadItem(check, expr); });
  return expr.type;
}

void CheckIndexTarget(Checker check, Expr& target, TypeId value) {
  Expr& owner = *target.operands[0];
  Expr& index = *target.operands[1];
  for (Expr* operand : target.operands) CheckExpression(check, *operand);
  check.Use(owner, [=, &target, &owner, &index] {
    const TypeKind kind = check.KindOf(owner.type);
    if (kind == TypeKind::kList) {
      RequirePosition(check, index);
      check.Flow(value, check.PartOf(owner.type), {target.span, "an item of this list"});
    } else if (kind == TypeKind::kDict) {
      check.deferred().keys.emplace_back(index.span, index.type);
      check.Flow(index.type, check.PartOf(owner.type, kKeyPart),
                 {index.span, "a key of this dict", "all the keys have one type"});
      check.Flow(value, check.PartOf(owner.type, kValuePart),
                 {target.span, "a value of this dict",
                  "all the values have one type: mix types in a dataclass"});
    } else if (kind == TypeKind::kTuple) {
      check.Refuse(target.span, "a tuple cannot be changed",
                   "use a list or a record, or make a new tuple");
    } else if (kind == TypeKind::kString) {
      check.Refuse(target.span, "a string cannot be changed", "make a new one from slices of it");
    } else {
      RefuseIndexing(check, owner);
    }
  });
}

TypeId CheckIterable(Checker check, Expr& expr) {
  CheckExpression(check, expr);
  return ItemsOf(check, expr);
}

TypeId ItemsOf(Checker check, Expr& subject) {
  const TypeId item = subject.item_type = check.types().Unknown();
  check.Use(subject, [=, &subject] {
    const TypeKind kind = check.KindOf(subject.type);
    if (kind == TypeKind::kTuple) {
      FlowItemsOfTuple(check, subject.type, item, subject.span);
    } else if (HasItems(kind) || kind == TypeKind::kString) {
      check.Flow(HasParts(kind) ? check.PartOf(subject.type) : kStringType, item, {subject.span});
    } else if (kind == TypeKind::kInstance) {
      subject.advance = check.NewMethodCall(check.NewOperand(0, subject.type, subject.span),
                                            "__next__", {}, subject.span);
      check.Flow(CheckExpression(check, *subject.advance), item, {subject.span});
    } else {
      check.Refuse(subject.type, {subject.span, Text(check.Describe(subject.type), " has no items"),
                                  kind == TypeKind::kNumber
                                      ? "to count, write `range(n)`; for a list of one, `[x]`"
                                      : "for a list of one, write `[x]`"});
    }
  });
  return item;
}

}  // namespace manyrun::language
