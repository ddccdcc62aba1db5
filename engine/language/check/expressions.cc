#include "engine/language/check/expressions.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "engine/language/check/calls.h"
#include "engine/language/check/function_values.h"
#include "engine/language/check/items.h"
#include "engine/language/check/members.h"
#include "engine/language/check/operators.h"
#include "engine/language/check/targets.h"
#include "engine/language/check/tuples.h"

namespace manyrun::language {
namespace {

bool NamesFunction(const Expr& expr) {
  return expr.kind == ExprKind::kName && (expr.symbol == nullptr || !expr.symbol->is_variable());
}

TypeId CheckName(Checker check, Expr& name) {
  if (NamesFunction(name)) return CheckFunctionName(check, name);
  if (name.symbol->kind != SymbolKind::kException) return name.symbol->type;
  return check.Refuse(name.span, "an exception is not a value",
                      Text("read `", name.name, ".cause` or `", name.name, ".remaining`"));
}

TypeId CheckString(Checker check, Expr& text) {
  for (size_t i = 0; i < text.operands.size(); ++i) {
    Expr& value = *text.operands[i];
    CheckExpression(check, value);
    if (text.format->specs[i].empty()) continue;
    value.is_required = true;
    check.solver().WhenKnown(value.type, [=, &value] {
      if (check.KindOf(value.type) <= TypeKind::kString) return;
      check.Refuse(value.span,
                   Text("a value with a format must be a number or a string, but this is ",
                        check.Describe(value.type)),
                   "to pad its text, write `!s` before the colon");
    });
  }
  return kStringType;
}

// `and` and `or` give the operand that decides. That is never a None before an `or`; and before an
// `and`, an object that decides is taken to be None.
TypeId CheckJunction(Checker check, Expr& junction) {
  const TypeId result = check.types().Unknown();
  for (Expr* operand : junction.operands) {
    const TypeId type = CheckExpression(check, *operand);
    const Reason reason = {operand->span, "each side of an `and` or `or` whose value is used",
                           "make each side a comparison, such as `x is not None` or `len(x) > 0`"};
    if (operand == junction.operands.back()) {
      check.Flow(type, result, reason);
      break;
    }
    check.deferred().truths.emplace_back(check.function, type);
    const bool is_and = junction.kind == ExprKind::kAnd;
    if (is_and) check.solver().WhenNone(type, [=] { check.Flow(kNoneType, result, reason); });
    check.solver().WhenKnown(type, [=] {
      if (!is_and || !IsFalseOnlyIfNone(check.KindOf(type)))
        return check.solver().FlowWithoutNone(type, result, reason);
      check.solver().ForEachClass(type, [=](Class& tested) {
        if (tested.FindMethod("__len__") != nullptr || tested.FindMethod("__bool__") != nullptr)
          check.Flow(type, result, reason);
      });
    });
  }
  return result;
}

void AddElements(Checker check, std::span<Expr* const> elements, TypeId item,
                 std::string_view noun) {
  for (Expr* element : elements) {
    const TypeId type = IsStarred(element) ? CheckIterable(check, *element->operands[0])
                                           : CheckExpression(check, *element);
    if (type == kNumberType && check.KindOf(item) == TypeKind::kNumber) continue;
    check.Flow(type, item,
               {element->span, Text("an item of this ", noun),
                "all the items have one type: mix types in a tuple or a dataclass"});
  }
}

// For a display or a comprehension. Those of a dict come in pairs.
TypeId CheckCollection(Checker check, Expr& expr, TypeKind kind) {
  std::span<Expr* const> elements = expr.operands;
  if (IsComprehension(expr)) {
    CheckClauses(check, expr);
    elements = kind == TypeKind::kDict ? elements.back()->operands : elements.last(1);
  }
  const TypeId type = check.types().Make(kind);
  if (IsHashTable(kind) && !elements.empty())
    check.deferred().keys.emplace_back(elements[0]->span, check.PartOf(type));
  if (kind != TypeKind::kDict) AddElements(check, elements, check.PartOf(type), NameOf(kind));
  for (size_t i = 0; kind == TypeKind::kDict && i < elements.size(); ++i) {
    const bool is_key = i % 2 == 0;
    check.Flow(CheckExpression(check, *elements[i]),
               check.PartOf(type, is_key ? kKeyPart : kValuePart),
               {elements[i]->span, is_key ? "a key of this dict" : "a value of this dict",
                is_key ? "all the keys have one type"
                       : "all the values have one type: mix types in a dataclass"});
  }
  return type;
}

TypeId CheckConditional(Checker check, Expr& expr) {
  CheckCondition(check, *expr.operands[0]);
  const TypeId result = check.types().Unknown();
  for (Expr* value : std::span(expr.operands).subspan(1)) {
    check.Flow(CheckExpression(check, *value), result,
               {value->span, "each value of this conditional", "both values must have one type"});
  }
  return result;
}

TypeId InferType(Checker check, Expr& expr) {
  using enum ExprKind;
  const std::vector<Expr*>& operands = expr.operands;
  switch (expr.kind) {
    case kNumber:
      return expr.named_class != nullptr ? check.types().Of(*expr.named_class) : kNumberType;
    case kNone:
      if (!check.function->is_hidden) check.deferred().results.push_back(&expr);
      return kNoneType;
    case kString:
      return CheckString(check, expr);
    case kName:
      return CheckName(check, expr);
    case kNegate:
    case kPlus:
      CheckExpression(check, *operands[0]);
      check.Require(*operands[0], kNumberType, "what follows a sign");
      return kNumberType;
    case kNot:
      CheckCondition(check, *operands[0]);
      return kNumberType;
    case kArithmetic:
      return CheckArithmetic(check, expr);
    case kComparison:
      CheckComparison(check, expr);
      return kNumberType;
    case kAnd:
    case kOr:
      return CheckJunction(check, expr);
    case kConditional:
      return CheckConditional(check, expr);
    case kTuple:
      return CheckTuple(check, expr);
    case kList:
    case kComprehension:
    case kGenerator:
      return CheckCollection(check, expr, TypeKind::kList);
    case kDict:
    case kDictComprehension:
      return CheckCollection(check, expr, TypeKind::kDict);
    case kSet:
    case kSetComprehension:
      return CheckCollection(check, expr, TypeKind::kSet);
    case kIndex:
      return CheckIndex(check, expr);
    case kAttribute:
      return CheckAttribute(check, expr);
    case kCall:
      return CheckCall(check, expr);
    case kClosure:
      return CheckClosure(check, expr);
    case kClosureField:
      CheckExpression(check, *operands[0]);
      return expr.named_class->field_types[expr.field];
    case kIsInstance:
      check.deferred().tests_classes = true;
      CheckExpression(check, *operands[0]);
      return kNumberType;
    case kNamed:
      check.Flow(CheckExpression(check, *operands[0]), CheckExpression(check, *operands[1]),
                 {expr.span});
      return operands[0]->type;
    case kLambda:
      return check.Refuse(expr.span, "a lambda cannot be given here",
                          "pass it as `key=` or `where=`");
    case kStarred:
      return check.Refuse(expr.span, "`*` cannot stand here");
    case kError:
    case kSlice:
    case kForClause:
    case kOperand:
      break;
  }
  return kErrorType;
}

}  // namespace

TypeId CheckExpression(Checker check, Expr& expr) {
  if (expr.is_checked) return expr.type;
  const TypeId type = InferType(check, expr);
  expr.is_checked = true;
  return expr.type = type;
}

void CheckCondition(Checker check, Expr& expr) {
  if (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr ||
      expr.kind == ExprKind::kConditional) {
    for (Expr* operand : expr.operands) CheckCondition(check, *operand);
  } else if (NamesFunction(expr)) {
    check.Refuse(expr.span,
                 Text(Quote(expr.name), " is a function, and does nothing unless it is called"),
                 Text("write `", expr.name, "(...)`"));
  } else if (CheckExpression(check, expr) != kNumberType) {
    check.deferred().truths.emplace_back(check.function, expr.type);
    if (expr.kind == ExprKind::kAttribute) check.deferred().tested_members.push_back(&expr);
  }
}

void CheckDiscarded(Checker check, Expr& expr) {
  if (expr.kind == ExprKind::kCall) {
    expr.is_discarded = true;
    CheckExpression(check, expr);
  } else if (expr.kind == ExprKind::kConditional) {
    CheckCondition(check, *expr.operands[0]);
    CheckDiscarded(check, *expr.operands[1]);
    CheckDiscarded(check, *expr.operands[2]);
  } else if (expr.kind == ExprKind::kComparison && expr.operators[0].op == Operator::kEqual) {
    check.Refuse(expr.span, "the result of this comparison is not used", "to assign, write `=`");
  } else {
    CheckCondition(check, expr);
  }
}

void CheckClauses(Checker check, Expr& comprehension) {
  for (Expr* clause : std::span(comprehension.operands).first(comprehension.operands.size() - 1)) {
    if (clause->kind == ExprKind::kForClause) {
      CheckTarget(check, *clause->operands[1], CheckIterable(check, *clause->operands[0]));
    } else {
      CheckCondition(check, *clause);
    }
  }
}

void DelegateTo(Checker check, Expr& expr, Expr* helper) {
  expr.helper = helper;
  check.Flow(CheckExpression(check, *helper), expr.type, {expr.span});
}

}  // namespace manyrun::language
