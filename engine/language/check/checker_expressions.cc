#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/checker.h"
#include "engine/language/syntax/hints.h"

namespace manyrun::language {

TypeId Checker::Check(Expr& expr) { return expr.type = Infer(expr); }

TypeId Checker::Infer(Expr& expr) {
  const std::vector<Expr*>& operands = expr.operands;
  switch (expr.kind) {
    case ExprKind::kError:
    case ExprKind::kForClause:
      return kErrorType;
    case ExprKind::kNumber:
      return kNumberType;
    case ExprKind::kNone:
      return NoneType(expr.span);
    case ExprKind::kString:
      return Refuse(expr.span, "strings are not values in a model",
                    "number the cases and give the numbers names, as in `URGENT = 0`; to print "
                    "text with values in it, use an f-string");
    case ExprKind::kName:
      return CheckName(expr);
    case ExprKind::kNegate:
    case ExprKind::kPlus:
      Require(operands[0]->span, Check(*operands[0]), kNumberType, "what follows a sign");
      return kNumberType;
    case ExprKind::kNot:
      CheckCondition(*operands[0]);
      return kNumberType;
    case ExprKind::kArithmetic:
      return CheckChain(expr);
    case ExprKind::kComparison:
      CheckComparison(expr);
      return kNumberType;
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return CheckAlike(operands, "each side of an `and` or `or` whose value is used",
                        "make each side a comparison, such as `x is not None` or `len(x) > 0`");
    case ExprKind::kConditional:
      CheckCondition(*operands[0]);
      return CheckAlike(std::span(operands).subspan(1), "the value after `else`",
                        "both values must have one type");
    case ExprKind::kTuple: {
      std::vector<TypeId> parts(operands.size());
      std::ranges::transform(operands, parts.begin(), [&](Expr* item) { return Check(*item); });
      return TupleOf(std::move(parts), expr.span);
    }
    case ExprKind::kList:
      return ListOf(CheckAlike(operands, "an item of this list",
                               "a list holds one type: mix types in a tuple or a record"),
                    expr.span);
    case ExprKind::kIndex:
      return CheckIndex(expr);
    case ExprKind::kAttribute:
      return CheckAttribute(expr);
    case ExprKind::kCall:
      return CheckCall(expr);
    case ExprKind::kLambda:
      return Refuse(expr.span,
                    "a lambda can only be a `key=`, a `where=` or the condition of `wait_until`",
                    "define a function with `def`");
    case ExprKind::kComprehension:
      CheckClauses(expr);
      return ListOf(Check(*operands.back()), expr.span);
    case ExprKind::kGenerator:
      return Refuse(expr.span,
                    "a generator can only be looped over, or passed to a built-in such as `sum`",
                    "make it a list, with square brackets");
  }
  return kErrorType;
}

TypeId Checker::TupleOf(std::vector<TypeId> parts, SourceSpan origin) {
  if (parts.size() < kMaxTypeSize) return types_.Make(TypeKind::kTuple, std::move(parts), origin);
  RefuseTooLarge(origin);
  return kErrorType;
}

// Anything can be true or false, so the parts of a condition need not share a type.
void Checker::CheckCondition(Expr& expr) {
  if (expr.kind == ExprKind::kAnd || expr.kind == ExprKind::kOr ||
      expr.kind == ExprKind::kConditional) {
    for (Expr* operand : expr.operands) CheckCondition(*operand);
  } else {
    Check(expr);
  }
}

void Checker::CheckUnused(Expr& expr) {
  if (CalledFunction(expr) != nullptr) {
    expr.type = CallDefinition(expr, /*is_used=*/false);
  } else if (expr.kind == ExprKind::kConditional) {
    CheckCondition(*expr.operands[0]);
    CheckUnused(*expr.operands[1]);
    CheckUnused(*expr.operands[2]);
  } else if (expr.kind == ExprKind::kComparison && expr.operators[0].op == Operator::kEqual) {
    Refuse(expr.span, "the result of this comparison is not used", "to assign, write `=`");
  } else {
    CheckCondition(expr);
  }
}

TypeId Checker::NoneType(SourceSpan span, std::string origin, std::string_view hint) {
  return nones_.emplace_back(MaybeNone{span, types_.Unknown(), std::move(origin), hint}).type;
}

TypeId Checker::CheckName(Expr& name) {
  if (name.symbol == nullptr || name.symbol->kind == SymbolKind::kDefinition) {
    return Refuse(name.span, Text(Quote(name.name), " is not a value: it can only be called"),
                  Text("write `", name.name, "(...)`"));
  }
  if (name.symbol->kind == SymbolKind::kException) {
    return Refuse(name.span, "an exception is not a value",
                  Text("read `", name.name, ".cause` or `", name.name, ".remaining`"));
  }
  return name.symbol->type;
}

TypeId Checker::CheckAlike(std::span<Expr* const> exprs, std::string_view subject,
                           std::string_view hint) {
  if (exprs.empty()) return types_.Unknown();
  const TypeId type = Check(*exprs[0]);
  for (Expr* expr : exprs.subspan(1)) Require(expr->span, Check(*expr), type, subject, hint);
  return type;
}

TypeId Checker::CheckChain(Expr& chain) {
  TypeId type = Check(*chain.operands[0]);
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    Check(*chain.operands[i + 1]);
    type = chain.operators[i].type =
        Arithmetic(chain.operators[i], *chain.operands[0], type, *chain.operands[i + 1]);
  }
  return type;
}

// `left` is the type of the chain so far, which starts with `first`.
TypeId Checker::Arithmetic(const ChainOperator& step, Expr& first, TypeId left, Expr& right) {
  const int numbers =
      (types_.kind(left) == TypeKind::kNumber) + (types_.kind(right.type) == TypeKind::kNumber);
  const int numbers_needed = step.op == Operator::kAdd ? 1 : step.op == Operator::kMultiply ? 2 : 0;
  if (numbers >= numbers_needed) {
    const std::string subject = Text("each side of this ", Quote(Spelling(step.op)));
    Require(first.span, left, kNumberType, subject);
    Require(right.span, right.type, kNumberType, subject);
    return kNumberType;
  }
  const TypeId result = types_.Unknown();
  WhenKnown(first, left, [this, &step, &right, left, result] {
    WhenKnown(right, right.type, [this, &step, &right, left, result] {
      Require(step.span, SequenceArithmetic(step, left, right.type), result, "the result");
    });
  });
  return result;
}

// A `+` or `*` of known types.
TypeId Checker::SequenceArithmetic(const ChainOperator& step, TypeId left, TypeId right) {
  if (step.op == Operator::kMultiply && types_.kind(left) == TypeKind::kNumber)
    std::swap(left, right);
  const TypeKind kind = types_.kind(left);
  const std::span<const TypeId> parts = types_.parts(left);
  if (types_.kind(right) == (step.op == Operator::kAdd ? kind : TypeKind::kNumber)) {
    if (kind == TypeKind::kNumber) return kNumberType;
    if (kind == TypeKind::kList) {
      const TypeId list = ListOf(parts[0], step.span);
      if (step.op == Operator::kAdd)
        Require(step.span, types_.parts(right)[0], parts[0], "an item of the list on the right");
      return list;
    }
    if (kind == TypeKind::kTuple && step.op == Operator::kAdd) {
      std::vector<TypeId> all(parts.begin(), parts.end());
      all.insert(all.end(), types_.parts(right).begin(), types_.parts(right).end());
      return TupleOf(std::move(all), step.span);
    }
  }
  return Refuse(step.span,
                Text(Quote(Spelling(step.op)), " cannot combine ", types_.Describe(left), " and ",
                     types_.Describe(right)),
                "it works on numbers, and on lists as in `a + b` and `[x] * n`");
}

void Checker::CheckComparison(Expr& chain) {
  Check(*chain.operands[0]);
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    const ChainOperator& step = chain.operators[i];
    const Expr& left = *chain.operands[i];
    Expr& right = *chain.operands[i + 1];
    if (step.op == Operator::kIn || step.op == Operator::kNotIn) {
      const bool is_range = CallsBuiltin(right, "range") && &right == chain.operands.back();
      Require(left.span, left.type, is_range ? CheckIterable(right) : ItemsOf(right, Check(right)),
              "what is looked for");
      continue;
    }
    Require(right.span, Check(right), left.type,
            Text("the right side of this ", Quote(Spelling(step.op))));
    if (step.op <= Operator::kAtLeast) ordered_.emplace_back(step.span, left.type);
    const bool is_identity = step.op == Operator::kIs || step.op == Operator::kIsNot;
    if (is_identity && right.kind != ExprKind::kNone)
      identities_.emplace_back(step.span, left.type);
  }
}

TypeId Checker::CheckIndex(Expr& expr) {
  Expr& sequence = *expr.operands[0];
  Expr& index = *expr.operands[1];
  Check(sequence);
  Require(index.span, Check(index), kNumberType, "an index",
          index.kind == ExprKind::kTuple ? "write `x[i][j]`" : "");
  const TypeId result = types_.Unknown();
  WhenKnown(sequence, sequence.type, [this, &expr, &sequence, &index, result] {
    const TypeKind kind = types_.kind(sequence.type);
    const std::span<const TypeId> parts = types_.parts(sequence.type);
    TypeId item = kErrorType;
    if (!IsSequence(kind)) {
      Refuse(sequence.span, Text(types_.Describe(sequence.type), " cannot be indexed"),
             kind == TypeKind::kStore ? "loop over it, or index `list(store)`"
                                      : "only lists and tuples can");
    } else if (kind == TypeKind::kList || index.kind != ExprKind::kNumber) {
      item = ItemsOf(sequence, sequence.type);
    } else if (const double at = index.number < 0 ? index.number + parts.size() : index.number;
               at >= 0 && at < parts.size() && index.number == std::floor(index.number)) {
      expr.field = static_cast<int>(at);
      item = parts[expr.field];
    } else {
      Refuse(index.span, Text("a tuple of ", Count(parts.size(), "item"), " has no such index"),
             "indices start at 0");
    }
    Require(expr.span, item, result, "this item");
  });
  return result;
}

TypeId Checker::CheckAttribute(Expr& expr) {
  Expr& owner = *expr.operands[0];
  if (owner.symbol != nullptr && owner.symbol->kind == SymbolKind::kException) {
    // The fields are registers of the Handler.
    const int32_t catches = owner.symbol->catches;
    if (expr.name == "cause" && (catches & kInterruptRaised) != 0) expr.field = 1;
    if (expr.name == "remaining" && catches != kTimeoutRaised) expr.field = 2;
    if (expr.field >= 0) return kNumberType;
    return Refuse(expr.name_span, Text("this exception has no ", Quote(expr.name)),
                  "an Interrupt has `.cause` and `.remaining`, and a Preempted has `.remaining`");
  }
  Check(owner);
  members_.push_back(&expr);
  const TypeId result = types_.Unknown();
  WhenKnown(owner, owner.type, [this, &expr, &owner, result] {
    Require(expr.span, AttributeOf(expr, owner.type), result, Quote(expr.name));
  });
  return result;
}

TypeId Checker::AttributeOf(Expr& expr, TypeId owner) {
  if (types_.kind(owner) == TypeKind::kRecord) {
    const std::vector<Field>& fields = types_.record(owner).fields;
    const auto found = std::ranges::find_if(
        fields, [&](const Field& field) { return field.name->name == expr.name; });
    if (found == fields.end()) return RefuseMember(expr, owner);
    expr.field = found - fields.begin();
    return found->name->symbol->type;
  }
  const std::span<const Builtin> members = FindBuiltins(types_.kind(owner), expr.name);
  if (members.empty()) return RefuseMember(expr, owner);
  if (members[0].form != Form::kAttribute) {
    return Refuse(expr.span,
                  Text(Quote(expr.name), " is a method, and does nothing unless it is called"),
                  Text("add parentheses: ", Quote(Usage(members[0]))));
  }
  expr.builtin = members.data();
  return kNumberType;
}

TypeId Checker::RefuseMember(const Expr& attribute, TypeId owner) {
  const TypeKind kind = types_.kind(owner);
  std::vector<std::string> names = BuiltinNames(kind);
  if (kind == TypeKind::kRecord) {
    for (const Field& field : types_.record(owner).fields) names.push_back(field.name->name);
  }
  std::string hint(kind == TypeKind::kRecord ? "" : HintForMember(attribute.name));
  if (hint.empty()) {
    for (const std::string& name : names)
      hint += Text(hint.empty() ? "it has " : ", ", Quote(name));
    hint = DidYouMean(attribute.name, names, hint);
  }
  if (kind == TypeKind::kList &&
      !FindBuiltins(types_.kind(types_.parts(owner)[0]), attribute.name).empty() &&
      IsHandle(types_.kind(types_.parts(owner)[0]))) {
    hint = Text("choose one of its items: `items[i].", attribute.name, "`");
  }
  return Refuse(attribute.name_span,
                Text(types_.Describe(owner), " has no ", Quote(attribute.name)), hint);
}

TypeId Checker::CheckIterable(Expr& expr) {
  if (expr.kind == ExprKind::kGenerator) {
    CheckClauses(expr);
    return Check(*expr.operands.back());
  }
  if (CallsBuiltin(expr, "range") || CallsBuiltin(expr, "enumerate") || CallsBuiltin(expr, "zip"))
    return CallBuiltin(expr);
  return ItemsOf(expr, Check(expr));
}

TypeId Checker::ItemsOf(Expr& subject, TypeId type) {
  const TypeId item = types_.Unknown();
  WhenKnown(subject, type, [this, &subject, type, item] {
    const TypeKind kind = types_.kind(type);
    if (!IsSequence(kind) && kind != TypeKind::kStore) {
      Refuse(subject.span, Text(types_.Describe(type), " has no items"),
             kind == TypeKind::kNumber ? "to count, write `range(n)`; for a list of one, `[x]`"
                                       : "for a list of one, write `[x]`");
    }
    for (const TypeId part : types_.parts(type)) {
      Require(subject.span, part, item, "each of these items",
              kind == TypeKind::kTuple
                  ? "a tuple of mixed types can only be unpacked, or indexed by a literal"
                  : "");
    }
  });
  return item;
}

void Checker::CheckClauses(Expr& comprehension) {
  for (Expr* clause : std::span(comprehension.operands).first(comprehension.operands.size() - 1)) {
    if (clause->kind == ExprKind::kForClause) {
      Assign(*clause->operands[1], CheckIterable(*clause->operands[0]));
    } else {
      CheckCondition(*clause);
    }
  }
}

}  // namespace manyrun::language
