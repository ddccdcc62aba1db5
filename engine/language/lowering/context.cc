#include "engine/language/lowering/context.h"

#include <cstddef>
#include <iterator>
#include <span>
#include <utility>

namespace manyrun::language {
namespace {

template <typename Items, typename IsNumber>
ir::Type TupleType(const Items& items, IsNumber is_number) {
  ir::Type type = ir::kCell;
  if (std::ssize(items) > ir::Type::kLongestDescribedTuple) return type;
  for (const auto& item : items)
    type.number_items |= (is_number(item) ? 1 : 0) << type.tuple_size++;
  return type;
}

}  // namespace

ir::Type Context::TypeOf(TypeId type) const {
  const TypeKind kind = KindOf(type);
  if (kind == TypeKind::kInstance || IsHandle(kind))
    return IsHandle(kind) ? ir::kObject : ir::kCell;
  if (model.types.may_be_none(type) || (kind != TypeKind::kNumber && !HasParts(kind)))
    return ir::kAny;
  if (kind == TypeKind::kNumber) return ir::kNumber;
  if (!model.types.IsFixedTuple(type)) return ir::kCell;
  return TupleType(model.types.parts(type), [&](TypeId part) {
    return KindOf(part) == TypeKind::kNumber && !model.types.may_be_none(part);
  });
}

// With no `try` in the model, an exception is reported where it is raised.
bool Context::CanRaise(Effects effects) const {
  return model.features.has_try &&
         ((effects & kRaises) != 0 || ((effects & kBlocks) != 0 && model.features.interrupts));
}

void Context::Note(Revision revision) const {
  if (code.is_reachable()) program().revisions |= revision;
}

ValueId Context::NewCell(int32_t shape, Values items, SourceSpan span) {
  const auto count = static_cast<int32_t>(items.size());
  return code.Emit(Opcode::kNewCell, span, std::move(items),
                   {.immediates = {count, shape}, .type = ir::kCell});
}

ValueId Context::NewList(Values items, SourceSpan span) {
  return NewCell(kListShape, std::move(items), span);
}

ValueId Context::NewTuple(Values items, SourceSpan span) {
  const auto count = static_cast<int32_t>(items.size());
  const ir::Type type =
      TupleType(items, [&](ValueId item) { return code.TypeOf(item).kind == ir::Type::kNumber; });
  return code.Emit(Opcode::kNewCell, span, std::move(items),
                   {.immediates = {count, kTupleShape}, .type = type});
}

void Context::Fail(SourceSpan span, std::string message) {
  code.Emit(Opcode::kFail, span, {},
            {.immediates = {module().AddFormat({.pieces = {std::move(message)}})}});
}

void Context::CheckNotNone(TypedValue subject, SourceSpan span) {
  if (model.types.may_be_none(subject.type))
    code.Emit(Opcode::kCheckNotNone, span, {subject.value});
}

void Context::RequireValue(TypedValue subject, SourceSpan span) {
  if (!TypeOf(subject.type).is_reference()) CheckNotNone(subject, span);
}

void Context::CheckUse(const Expr& expr, ValueId value) {
  // What follows cannot then be reached, so it does not matter that it has no types.
  if (expr.is_untyped) Fail(expr.span, "this is None");
  if (expr.is_required) RequireValue({value, expr.type}, expr.span);
}

void Context::DeclareVariable(const Symbol& symbol, std::optional<ValueId> first_value,
                              SourceSpan span) {
  if (symbol.is_boxed()) {
    return names.Bind({&symbol},
                      NewCell(model.box_shape, {first_value.value_or(unassigned())}, span));
  }
  names.Declare(symbol, TypeOf(symbol.type));
  if (first_value) names.Write(symbol, *first_value, span);
}

ValueId Context::ReadLocal(const Symbol& symbol, SourceSpan span) {
  const ValueId held = names.Read({&symbol}, span);
  return symbol.is_boxed()
             ? code.Emit(Opcode::kGetField, span, {held}, {.type = TypeOf(symbol.type)})
             : held;
}

void Context::WriteLocal(const Symbol& symbol, ValueId value, SourceSpan span) {
  if (!symbol.is_boxed()) return names.Write(symbol, value, span);
  code.Emit(Opcode::kSetField, span, {names.Read({&symbol}, span), value});
}

}  // namespace manyrun::language
