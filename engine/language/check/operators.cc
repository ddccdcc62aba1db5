#include "engine/language/check/operators.h"

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/language/check/expressions.h"
#include "engine/language/check/items.h"
#include "engine/language/check/tuples.h"

namespace manyrun::language {
namespace {

// One operator. `left` is the type of the chain so far, which starts with `first`.
struct Operation {
  Checker check;
  ChainOperator* step;
  Expr* first;
  TypeId left;
  Expr* right;

  Expr* NewOperand(int index) const {
    return check.NewOperand(index, index == 0 ? left : right->type, step->span);
  }

  // Makes `call`, a method of one operand that takes the other, do this operation.
  TypeId UseMethod(std::string name, int receiver = 0) const {
    step->helper = check.NewMethodCall(NewOperand(receiver), std::move(name),
                                       {NewOperand(1 - receiver)}, step->span);
    return CheckExpression(check, *step->helper);
  }
};

// The method of a set that does what the operator does, or "".
std::string SetMethodFor(Operator op) {
  if (op == Operator::kBitOr) return "union";
  if (op == Operator::kBitAnd) return "intersection";
  if (op == Operator::kSubtract) return "difference";
  return op == Operator::kBitXor ? "symmetric_difference" : "";
}

// The result, once the kinds of both operands are known.
TypeId Combine(const Operation& operation) {
  const Checker check = operation.check;
  const Operator op = operation.step->op;
  const SourceSpan span = operation.step->span;
  TypeId left = operation.left;
  TypeId right = operation.right->type;
  if (op == Operator::kMultiply && check.KindOf(left) == TypeKind::kNumber) std::swap(left, right);
  const TypeKind kind = check.KindOf(left);
  if (check.KindOf(right) == (op == Operator::kMultiply ? TypeKind::kNumber : kind)) {
    const bool joins = op == Operator::kAdd || op == Operator::kMultiply;
    if (kind == TypeKind::kNumber || (kind == TypeKind::kString && joins)) return SoleType(kind);
    if (kind == TypeKind::kTuple && op == Operator::kAdd)
      return JoinTuples(check, left, right, span);
    if (kind == TypeKind::kTuple && joins) {
      return check.ContainerOf(kind, ItemsOf(check, *check.NewOperand(0, left, span)), span);
    }
    if (kind == TypeKind::kList && joins) {
      const TypeId list = check.ContainerOf(kind, check.PartOf(left), span);
      if (op == Operator::kAdd)
        check.Flow(check.PartOf(right), check.PartOf(list),
                   {span, "an item of the list on the right"});
      return list;
    }
    if ((kind == TypeKind::kSet && !joins) || (kind == TypeKind::kDict && op == Operator::kBitOr)) {
      return operation.UseMethod(SetMethodFor(op));
    }
  }
  return check.Refuse(
      left, {span,
             Text(Quote(Spelling(op)), " cannot combine ", check.Describe(left), " and ",
                  check.Describe(right)),
             "it works on numbers, and on lists and strings as in `a + b` and `[x] * n`"});
}

TypeId ResultOfOperation(const Operation& operation) {
  const Checker check = operation.check;
  const Operator op = operation.step->op;
  Expr& right = *operation.right;
  operation.first->is_required = right.is_required = true;
  const int numbers = (check.KindOf(operation.left) == TypeKind::kNumber ? 1 : 0) +
                      (check.KindOf(right.type) == TypeKind::kNumber ? 1 : 0);
  if (numbers == 2) return kNumberType;
  const auto as_numbers = [=, &right] {
    const std::string subject = Text("each side of this ", Quote(Spelling(op)));
    check.solver().Expect(operation.left, kNumberType, {operation.first->span, subject});
    check.Require(right, kNumberType, subject);
    return kNumberType;
  };
  const bool is_only_for_numbers = op >= Operator::kDivide && op <= Operator::kPower;
  if (is_only_for_numbers || (numbers == 1 && op != Operator::kMultiply)) return as_numbers();
  const TypeId result = check.types().Unknown();
  check.deferred().awaited.emplace_back(operation.first, operation.left);
  check.solver().WhenKnown(operation.left, [=, &right] {
    if (check.KindOf(operation.left) == TypeKind::kNumber && op != Operator::kMultiply) {
      return check.Flow(as_numbers(), result, {operation.step->span});
    }
    check.Use(right, [=] { check.Flow(Combine(operation), result, {operation.step->span}); });
  });
  return result;
}

// In a spreadsheet, `x ^ 2` is a square.
void RefuseCaretAsPower(Checker check, const ChainOperator& step, const Expr& right) {
  if (step.op != Operator::kBitXor || right.kind != ExprKind::kNumber || right.number == 0 ||
      right.number == 1)
    return;
  check.Refuse(step.span, "`^` is exclusive or, not a power",
               "for a power, write `**`; for exclusive or, give the number a name");
}

// `a < b` calls `a.__lt__(b)`, or else `b.__gt__(a)`. With neither, the VM orders them if it can.
void OrderObjects(const Operation& operation) {
  constexpr std::pair<const char*, const char*> kMethods[] = {
      {"__lt__", "__gt__"}, {"__le__", "__ge__"}, {"__gt__", "__lt__"}, {"__ge__", "__le__"}};
  const auto names =
      kMethods[static_cast<int>(operation.step->op) - static_cast<int>(Operator::kLess)];
  operation.check.solver().ForEachClass(operation.left, [=](const Class& type) {
    if (operation.step->helper != nullptr) return;
    const bool has_own = type.FindMethod(names.first) != nullptr;
    if (!has_own && type.FindMethod(names.second) == nullptr) return;
    const TypeId result =
        operation.UseMethod(has_own ? names.first : names.second, has_own ? 0 : 1);
    operation.check.solver().Expect(result, kNumberType,
                                    {operation.step->span, "the result of this comparison"});
  });
}

void OrderSets(const Operation& operation) {
  const Operator op = operation.step->op;
  const int larger = op == Operator::kLess || op == Operator::kAtMost ? 1 : 0;
  if (op == Operator::kAtMost || op == Operator::kAtLeast) {
    operation.UseMethod("issuperset", larger);
    return;
  }
  operation.step->helper = operation.check.NewLibraryCall(
      "_is_proper_subset", {operation.NewOperand(1 - larger), operation.NewOperand(larger)},
      operation.step->span);
  CheckExpression(operation.check, *operation.step->helper);
}

void CheckOrdering(const Operation& operation) {
  const Checker check = operation.check;
  operation.first->is_required = operation.right->is_required = true;
  if (check.KindOf(operation.left) == TypeKind::kNumber) return;
  check.solver().WhenKnown(operation.left, [=] {
    const TypeKind kind = check.KindOf(operation.left);
    if (kind == TypeKind::kInstance) return OrderObjects(operation);
    kind == TypeKind::kSet ? OrderSets(operation)
                           : RequireOrder(check, operation.left, operation.step->span);
  });
}

void CheckSearch(Checker check, Expr& sought, Expr& container) {
  // A range is searched by arithmetic.
  sought.is_required |= CallsBuiltin(container, "range");
  check.Use(container, [=, &sought, &container] {
    const TypeKind kind = check.KindOf(container.type);
    const Reason reason = {sought.span, "what is looked for"};
    if (kind == TypeKind::kString) return check.Require(sought, kStringType, reason.subject);
    if (!HasItems(kind)) {
      check.Refuse(container.type,
                   {container.span, Text(check.Describe(container.type), " has no items"),
                    "for a list of one, write `[x]`"});
    }
    const std::span<const TypeId> parts = check.types().parts(container.type);
    for (const TypeId part : kind == TypeKind::kDict ? parts.first(1) : parts)
      check.solver().Expect(sought.type, part, reason);
  });
}

}  // namespace

TypeId CheckArithmetic(Checker check, Expr& chain) {
  TypeId type = CheckExpression(check, *chain.operands[0]);
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    CheckExpression(check, *chain.operands[i + 1]);
    RefuseCaretAsPower(check, chain.operators[i], *chain.operands[i + 1]);
    type = chain.operators[i].type = ResultOfOperation(
        {check, &chain.operators[i], chain.operands[0], type, chain.operands[i + 1]});
  }
  return type;
}

TypeId CheckUpdate(Checker check, ChainOperator& step, Expr& target, Expr& value) {
  const Operation operation = {check, &step, &target, target.type, &value};
  const TypeId result = step.type = check.types().Unknown();
  check.Use(target, [=, &step, &target, &value] {
    const TypeKind kind = check.KindOf(target.type);
    const std::string method = SetMethodFor(step.op);
    value.is_required = true;
    if (kind == TypeKind::kList && step.op == Operator::kAdd &&
        check.KindOf(value.type) != TypeKind::kNumber) {
      check.Flow(ItemsOf(check, value), check.PartOf(target.type),
                 {step.span, "an item of the list on the right"});
    } else if (IsHashTable(kind) && !method.empty()) {
      operation.UseMethod(step.op == Operator::kBitOr ? "update" : method + "_update");
    } else {
      return check.Flow(ResultOfOperation(operation), result, {step.span});
    }
    check.solver().FlowWithoutNone(target.type, result, {step.span});
  });
  return result;
}

void CheckComparison(Checker check, Expr& chain) {
  for (Expr* operand : chain.operands) CheckExpression(check, *operand);
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    ChainOperator& step = chain.operators[i];
    Expr& left = *chain.operands[i];
    Expr& right = *chain.operands[i + 1];
    if (step.op >= Operator::kIn) {
      CheckSearch(check, left, right);
      continue;
    }
    check.solver().Expect(right.type, left.type,
                          {right.span, Text("the right side of this ", Quote(Spelling(step.op)))});
    if (step.op <= Operator::kAtLeast) CheckOrdering({check, &step, &left, left.type, &right});
    const bool is_with_none = left.kind == ExprKind::kNone || right.kind == ExprKind::kNone;
    if (step.op >= Operator::kIs && !is_with_none)
      check.deferred().identities.emplace_back(step.span, left.type);
  }
}

void RequireOrder(Checker check, TypeId type, SourceSpan span) {
  check.solver().WhenKnown(type, [=] {
    if (!IsHandle(check.KindOf(type)) && !IsHashTable(check.KindOf(type))) return;
    check.Refuse(type, {span, Text(check.Describe(type), " cannot be put in order"),
                        "compare numbers, strings, or tuples of them; `min`, `max` and `sorted` "
                        "take `key=lambda item: ...`"});
  });
}

}  // namespace manyrun::language
