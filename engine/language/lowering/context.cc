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
  if (kind == TypeKind::kNumber) return ir::kNumber;
  if (kind == TypeKind::kList || kind == TypeKind::kRecord) return ir::kCell;
  if (kind != TypeKind::kTuple) return IsHandle(kind) ? ir::kObject : ir::kAny;
  return TupleType(model.types.parts(type),
                   [&](TypeId part) { return KindOf(part) == TypeKind::kNumber; });
}

ir::Type Context::ItemTypeOf(TypeId sequence) const {
  const std::span<const TypeId> parts = model.types.parts(sequence);
  return parts.empty() ? ir::kAny : TypeOf(parts[0]);
}

// With no `try` in the model, an exception is reported where it is raised.
bool Context::CanRaise(Effects effects) const {
  return model.features.has_try &&
         ((effects & kRaises) != 0 || ((effects & kBlocks) != 0 && model.features.interrupts));
}

void Context::Note(Revision revision) const {
  if (code.is_reachable()) program().revisions |= revision;
}

ValueId Context::NewList(Values items, SourceSpan span) {
  const auto count = static_cast<int32_t>(items.size());
  return code.Emit(Opcode::kNewCell, span, std::move(items),
                   {.immediates = {count, kListShape}, .type = ir::kCell});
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

// What follows cannot then be reached, so it does not matter that it has no types.
void Context::FailIfUntyped(const Expr& expr) {
  if (expr.is_untyped) Fail(expr.span, "this is None");
}

}  // namespace manyrun::language
