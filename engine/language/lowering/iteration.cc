#include "engine/language/lowering/iteration.h"

#include <cstddef>
#include <span>

#include "engine/language/analysis/effect_inference.h"
#include "engine/language/lowering/arguments.h"
#include "engine/language/lowering/assignments.h"
#include "engine/language/lowering/collections.h"
#include "engine/language/lowering/conditions.h"
#include "engine/language/lowering/expressions.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

ValueId TakeNext(Context& context, const Iterable& iterable, Label exhausted);

// The item of `enumerate` or `zip`, given that of the first thing that it runs over.
ValueId CompleteItem(Context& context, const Iterable& iterable, ValueId first, Label exhausted) {
  Builder& code = context.code;
  const SourceSpan span = iterable.expr->span;
  if (iterable.kind == Iterable::kEnumerate) {
    const ValueId count = code.Load(iterable.count, span);
    code.Store(iterable.count, code.Emit(Opcode::kAdd, span, {count, context.Number(1)}), span);
    return context.NewTuple({count, first}, span);
  }
  Values items = {first};
  for (const Iterable& other : std::span(iterable.inner).subspan(1)) {
    items.push_back(TakeNext(context, other, exhausted));
  }
  return context.NewTuple(items, span);
}

ValueId TakeFromDict(Context& context, const Iterable& dict, Label exhausted) {
  const SourceSpan span = dict.expr->span;
  const ValueId key = context.code.Branch(Opcode::kForDict, exhausted, span, {dict.iterator},
                                          {.type = dict.item_type});
  if (dict.kind == Iterable::kKeys) return key;
  const ir::Type type =
      context.TypeOf(context.model.types.parts(dict.expr->receiver->type)[kValuePart]);
  const ValueId value =
      context.code.Emit(Opcode::kDictValue, span, {dict.iterator}, {.type = type});
  return dict.kind == Iterable::kValues ? value : context.NewTuple({key, value}, span);
}

Iterable OpenDict(Context& context, Iterable::Kind kind, const Expr& expr, TypedValue dict) {
  return {kind, &expr,
          context.code.Emit(Opcode::kStartDict, expr.span, {dict.value}, {.type = ir::kIterator}),
          context.TypeOf(context.model.types.parts(dict.type)[kKeyPart])};
}

// For an iterable with no comprehension in it.
ValueId TakeNext(Context& context, const Iterable& iterable, Label exhausted) {
  if (!iterable.inner.empty()) {
    return CompleteItem(context, iterable, TakeNext(context, iterable.inner[0], exhausted),
                        exhausted);
  }
  if (iterable.kind == Iterable::kObject)
    return LowerHelper(context, *iterable.expr->advance, {iterable.iterator});
  if (iterable.kind > Iterable::kSequence) return TakeFromDict(context, iterable, exhausted);
  return context.code.Branch(
      iterable.kind == Iterable::kRange ? Opcode::kForRange : Opcode::kForList, exhausted,
      iterable.expr->span, {iterable.iterator}, {.type = iterable.item_type});
}

// From clause `index` on. `next` goes on to the next item of the loop around that clause.
void LowerClauses(Context& context, const Iterable& comprehension, size_t index, Label next,
                  absl::FunctionRef<void(const Expr& item, Label next)> body) {
  const std::vector<Expr*>& operands = comprehension.expr->operands;
  for (; index + 1 < operands.size() && operands[index]->kind != ExprKind::kForClause; ++index) {
    BranchOn(context, *operands[index], false, next);
  }
  const Expr& clause = *operands[index];
  if (index + 1 == operands.size()) return body(clause, next);

  const Iterable iterable =
      index == 0 ? comprehension.inner[0] : OpenIterable(context, *clause.operands[0]);
  const Expr& target = *clause.operands[1];
  ForEachBoundName(target, [&](const Expr& name) {
    context.DeclareVariable(*name.symbol, std::nullopt, name.span);
  });
  ForEachItem(context, iterable, [&](ValueId item, Label inner_next) {
    Assign(context, target, item);
    LowerClauses(context, comprehension, index + 1, inner_next, body);
  });
}

}  // namespace

Iterable OpenIterable(Context& context, const Expr& iterable) {
  if (!IsLazy(iterable)) {
    const bool is_sequence = IsSequence(context.KindOf(iterable));
    return OpenValue(
        context, iterable,
        is_sequence ? LowerSequence(context, iterable) : LowerValue(context, iterable));
  }
  if (iterable.kind == ExprKind::kGenerator) return OpenComprehension(context, iterable);
  const auto open = [&](const Expr& part) { return OpenIterable(context, part); };
  if (const Form form = iterable.builtin->form; form >= Form::kKeys) {
    const Iterable::Kind kind = form == Form::kKeys     ? Iterable::kKeys
                                : form == Form::kValues ? Iterable::kValues
                                                        : Iterable::kEntries;
    return OpenDict(context, kind, iterable,
                    {LowerValue(context, *iterable.receiver), iterable.receiver->type});
  }
  if (iterable.builtin->form == Form::kRange) {
    const auto [start, stop, step] = LowerRangeArguments(context, iterable);
    return {Iterable::kRange, &iterable,
            context.code.Emit(Opcode::kStartRange, iterable.span, {start, stop, step},
                              {.type = ir::kIterator}),
            ir::kNumber};
  }
  if (iterable.builtin->form == Form::kZip) {
    Iterable zip = {Iterable::kZip, &iterable};
    for (const Expr* part : PositionalArguments(iterable)) zip.inner.push_back(open(*part));
    return zip;
  }
  const VariableId count = context.code.AddVariable(ir::kNumber);
  return {.kind = Iterable::kEnumerate,
          .expr = &iterable,
          .count = count,
          .inner = {OpenWithStart(context, iterable, count, open)}};
}

Iterable OpenValue(Context& context, const Expr& iterable, ValueId value) {
  if (IsHashTable(context.KindOf(iterable)))
    return OpenDict(context, Iterable::kKeys, iterable, {value, iterable.type});
  if (iterable.advance != nullptr) return {Iterable::kObject, &iterable, value};
  return OpenSequence(context, iterable, AsSequence(context, iterable, value),
                      context.TypeOf(iterable.item_type));
}

Iterable OpenComprehension(Context& context, const Expr& comprehension) {
  return {.kind = Iterable::kComprehension,
          .expr = &comprehension,
          .inner = {OpenIterable(context, *comprehension.operands[0]->operands[0])}};
}

Iterable OpenSequence(Context& context, const Expr& expr, ValueId sequence, ir::Type item_type) {
  return {Iterable::kSequence, &expr,
          context.code.Emit(Opcode::kStartList, expr.span, {sequence}, {.type = ir::kIterator}),
          item_type};
}

Iterable OpenWithStart(Context& context, const Expr& call, VariableId start,
                       absl::FunctionRef<Iterable(const Expr&)> open) {
  const Expr& iterable = *BuiltinArgument(call, "iterable");
  const Expr* const given = BuiltinArgument(call, "start");
  const auto store_start = [&] {
    context.code.Store(start, given != nullptr ? LowerValue(context, *given) : context.Number(0),
                       call.span);
  };
  if (given != nullptr && given == call.operands[1]) {
    if (OrderMatters(*given, iterable)) context.Note(kArgumentsInOrder);
    store_start();
    return OpenIterable(context, iterable);
  }
  Iterable opened = open(iterable);
  store_start();
  return opened;
}

std::array<ValueId, 3> LowerRangeArguments(Context& context, const Expr& range) {
  const Values values = LowerArguments(context, range).of_builtin;
  if (values.size() == 1) return {context.Number(0), values[0], context.Number(1)};
  return {values[0], values[1], values[2]};
}

ValueId LowerRangeView(Context& context, const Expr& range) {
  const auto [start, stop, step] = LowerRangeArguments(context, range);
  return context.code.Emit(Opcode::kRangeView, range.span, {start, stop, step},
                           {.type = ir::kCell});
}

void ForEachItem(Context& context, const Iterable& iterable,
                 absl::FunctionRef<void(ValueId item, Label next)> body) {
  Builder& code = context.code;
  const Label end = code.NewLabel();
  if (iterable.kind == Iterable::kComprehension) {
    ForEachRound(context, iterable,
                 [&](const Expr& item, Label next) { body(LowerValue(context, item), next); });
  } else if (!iterable.inner.empty()) {
    ForEachItem(context, iterable.inner[0], [&](ValueId first, Label next) {
      body(CompleteItem(context, iterable, first, end), next);
    });
  } else {
    const Label next = code.NewLabel();
    const Builder::LoopStart start = code.BeginLoop(iterable.expr->span);
    body(TakeNext(context, iterable, end), next);
    code.Bind(next);
    code.EndLoop(start, iterable.expr->span, /*is_while=*/false);
  }
  code.Bind(end);
}

void ForEachRound(Context& context, const Iterable& comprehension,
                  absl::FunctionRef<void(const Expr& item, Label next)> body) {
  LowerClauses(context, comprehension, 0, {}, body);
}

}  // namespace manyrun::language
