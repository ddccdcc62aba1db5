#include <algorithm>
#include <memory>
#include <utility>

#include "engine/language/generator.h"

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

}  // namespace

Operand Generator::Value(const Expr& expr, Operand hint) {
  const Operand value = Compute(expr, hint);
  FailIfUntyped(expr);
  return value;
}

Operand Generator::Compute(const Expr& expr, Operand hint) {
  const Operand mark = code_.top();
  switch (expr.kind) {
    case ExprKind::kNumber:
      return code_.Number(expr.number);
    case ExprKind::kName:
      return Variable(expr);
    case ExprKind::kNegate:
      return Produce(Opcode::kNegate, expr.span, mark, hint, {Value(*expr.operands[0])});
    case ExprKind::kPlus:
      return Value(*expr.operands[0], hint);
    case ExprKind::kNot:
    case ExprKind::kComparison:
      return Truth(expr.span, hint, [&](Label no) { Branch(expr, false, no); });
    case ExprKind::kArithmetic:
      return Chain(expr, hint);
    case ExprKind::kAnd:
    case ExprKind::kOr:
      return Junction(expr);
    case ExprKind::kConditional:
      return Conditional(expr, hint);
    case ExprKind::kTuple:
    case ExprKind::kList:
      return Display(expr, hint);
    case ExprKind::kIndex:
    case ExprKind::kAttribute:
      if (const Symbol* owner = expr.operands[0]->symbol;
          owner != nullptr && owner->kind == SymbolKind::kException) {
        return homes_[owner->index] + expr.field;
      }
      return LoadFrom(expr, Place(expr, 0), mark, hint);
    case ExprKind::kCall:
      return Call(expr, hint);
    case ExprKind::kComprehension:
      return Collect(expr, nullptr, [&] { return OpenClauses(expr); });
    default:
      return code_.none();  // The checker lets only None through.
  }
}

Operand Generator::Push(const Expr& expr) {
  const Operand mark = code_.top();
  const Operand value = Value(expr);
  code_.Move(Result(mark), value, expr.span);
  return mark;
}

void Generator::Into(const Expr& expr, Operand to) {
  const Operand mark = code_.top();
  code_.Move(to, Value(expr, to), expr.span);
  code_.SetTop(mark);
}

// For a value that is used only after code with the effects `later`.
Operand Generator::Held(const Expr& expr, Effects later) {
  return Hold(Value(expr), later, expr.span);
}

Operand Generator::Hold(Operand value, Effects later, SourceSpan span) {
  return (later & (kBlocks | kSetsGlobal)) != 0 && shared_.contains(value) ? Copy(value, span)
                                                                           : value;
}

Operand Generator::Copy(Operand value, SourceSpan span) {
  const Operand copy = code_.Allocate();
  code_.Move(copy, value, span);
  return copy;
}

// Frees the temporaries from `mark` up, and chooses the register for their result.
Operand Generator::Result(Operand mark, Operand hint) {
  code_.SetTop(mark);
  return hint != kAnywhere ? hint : code_.Allocate();
}

Operand Generator::Produce(Opcode opcode, SourceSpan span, Operand mark, Operand hint,
                           std::vector<int32_t> inputs) {
  inputs.insert(inputs.begin(), Result(mark, hint));
  code_.Emit(opcode, span, inputs);
  return inputs[0];
}

void Generator::Fail(SourceSpan span, std::string message) {
  code_.Emit(Opcode::kFail, span, {code_.FormatIndex({.pieces = {std::move(message)}}), 0});
}

// What follows is then unreachable, so it does not matter what code it would get.
void Generator::FailIfUntyped(const Expr& expr) {
  if (expr.is_untyped) Fail(expr.span, "this is None");
}

Operand Generator::Variable(const Expr& name) {
  const Operand home = homes_[name.symbol->index];
  if (name.may_be_unassigned)
    code_.Emit(Opcode::kCheckAssigned, name.span, {home, code_.TextIndex(name.name)});
  return home;
}

Operand Generator::Chain(const Expr& chain, Operand hint) {
  const Operand mark = code_.top();
  Operand left = Held(*chain.operands[0], chain.operands[1]->effects);
  TypeId type = chain.operands[0]->type;
  for (size_t i = 0; i < chain.operators.size(); ++i) {
    const Expr& right = *chain.operands[i + 1];
    left = Arithmetic(chain.operators[i], type, left, right.type, Value(right), mark,
                      &right == chain.operands.back() ? hint : kAnywhere);
    type = chain.operators[i].type;
  }
  return left;
}

Operand Generator::Arithmetic(const ChainOperator& step, TypeId left_type, Operand left,
                              TypeId right_type, Operand right, Operand mark, Operand hint) {
  using enum Opcode;
  constexpr Opcode kOpcodes[] = {kAdd,         kSubtract, kMultiply, kDivide,
                                 kFloorDivide, kModulo,   kPower};
  Opcode opcode = kOpcodes[static_cast<int>(step.op)];
  if (IsSequence(types_.kind(left_type))) {
    opcode = opcode == kAdd ? kConcatenate : kRepeat;
  } else if (IsSequence(types_.kind(right_type))) {
    opcode = kRepeat;
    std::swap(left, right);
  }
  return Produce(opcode, step.span, mark, hint, {left, right});
}

Operand Generator::Junction(const Expr& expr) {
  const Operand result = code_.top();
  const Label end = code_.NewLabel();
  for (const Expr* operand : expr.operands) {
    code_.SetTop(result);
    Push(*operand);
    if (operand != expr.operands.back())
      BranchOnValue(result, expr.type, operand->span, expr.kind == ExprKind::kOr, end);
  }
  code_.Bind(end);
  return result;
}

Operand Generator::Conditional(const Expr& expr, Operand hint) {
  const Operand mark = code_.top();
  Choose(expr, [&](const Expr& part) {
    code_.SetTop(mark);
    hint != kAnywhere ? Into(part, hint) : static_cast<void>(Push(part));
  });
  return Result(mark, hint);
}

Operand Generator::Display(const Expr& expr, Operand hint) {
  if (expr.kind == ExprKind::kTuple) return NewCell(expr.operands, kTupleShape, expr.span, hint);
  if (CanFreeze(expr)) return Frozen(expr);
  if (expr.operands.size() > 1 && HoldsOnlyLiterals(expr)) {
    return Produce(Opcode::kRepeat, expr.span, code_.top(), hint, {Frozen(expr), code_.Number(1)});
  }
  if (expr.operands.size() <= kLongestRun)
    return NewCell(expr.operands, kListShape, expr.span, hint);
  const Operand list = NewCell({}, kListShape, expr.span, kAnywhere);
  for (const Expr* item : expr.operands) {
    code_.Emit(Opcode::kAppend, item->span, {list, Value(*item)});
    code_.SetTop(list + 1);
  }
  return list;
}

Operand Generator::NewCell(std::span<Expr* const> items, Shape shape, SourceSpan span,
                           Operand hint) {
  const Operand run = code_.top();
  for (const Expr* item : items) Push(*item);
  return Produce(Opcode::kNewCell, span, run, hint,
                 {run, static_cast<int32_t>(items.size()), shape});
}

// Nothing can tell a literal list from a constant unless it may be changed.
bool Generator::CanFreeze(const Expr& list) const {
  return list.kind == ExprKind::kList && types_.changes(list.type) == TypeTable::Changes::kNobody &&
         (HoldsOnlyLiterals(list) ||
          std::ranges::all_of(list.operands, [&](const Expr* item) { return CanFreeze(*item); }));
}

Operand Generator::Frozen(const Expr& display) {
  return code_.Constant(std::make_shared<const NumberList>(ToNumberList(display)));
}

// The operands of an item or attribute: its owner, and any index.
std::vector<Operand> Generator::Place(const Expr& part, Effects later) {
  const Expr& owner = *part.operands[0];
  if (part.kind == ExprKind::kAttribute || part.field >= 0) return {Held(owner, later)};
  const Expr& index = *part.operands[1];
  const bool is_constant = owner.kind == ExprKind::kTuple && HoldsOnlyLiterals(owner);
  return {is_constant ? Frozen(owner) : Held(owner, later | index.effects), Held(index, later)};
}

Operand Generator::LoadFrom(const Expr& part, std::span<const Operand> place, Operand mark,
                            Operand hint) {
  if (part.builtin != nullptr)
    return Produce(part.builtin->opcode, part.span, mark, hint, {place[0]});
  if (place.size() == 1)
    return Produce(Opcode::kGetField, part.span, mark, hint, {place[0], part.field});
  return Produce(Opcode::kGetItem, part.span, mark, hint, {place[0], place[1]});
}

// A list or tuple of the items, which is only to be read.
Operand Generator::Sequence(const Expr& iterable, Effects later) {
  if (IsLazy(iterable)) return Collect(iterable, nullptr, [&] { return Open(iterable); });
  if (HoldsOnlyLiterals(iterable)) return Frozen(iterable);
  if (KindOf(iterable) != TypeKind::kStore) return Held(iterable, later);
  const Operand mark = code_.top();
  return Produce(Opcode::kStoreItems, iterable.span, mark, kAnywhere, {Value(iterable)});
}

}  // namespace manyrun::language
