#include "engine/language/check/targets.h"

#include <algorithm>
#include <span>
#include <vector>

#include "engine/language/check/items.h"
#include "engine/language/check/members.h"

namespace manyrun::language {
namespace {

// `items` has a type for each of the target's operands. That of a `*rest` is for its items.
void Unpack(Checker check, Expr& target, const std::vector<TypeId>& items) {
  const TypeTable& types = check.types();
  const TypeKind kind = types.kind(target.type);
  const Reason reason = {target.span, "each item here"};
  if (kind != TypeKind::kTuple) {
    if (!HasItems(kind) && kind != TypeKind::kString) {
      check.Refuse(target.type, {target.span,
                                 Text(types.Describe(target.type), " cannot be unpacked into ",
                                      Count(items.size(), "name")),
                                 "write one name for each item of a tuple or list"});
      return;
    }
    const TypeId item = ItemsOf(check, target);
    for (const TypeId each : items) check.Flow(item, each, reason);
    return;
  }
  check.deferred().unpacked_tuples.push_back(&target);
  const std::span<const TypeId> parts = types.parts(target.type);
  const bool has_rest = !items.empty() && IsStarred(target.operands.back());
  for (size_t i = 0; i < (has_rest ? parts.size() : std::min(parts.size(), items.size())); ++i) {
    check.Flow(parts[i], items[std::min(i, items.size() - 1)], reason);
  }
  for (const TypeId each : items) check.Flow(types.rest(target.type), each, reason);
}

}  // namespace

void CheckTarget(Checker check, Expr& target, TypeId type) {
  if (target.kind == ExprKind::kIndex) return CheckIndexTarget(check, target, type);
  if (target.kind == ExprKind::kAttribute) return CheckAttributeTarget(check, target, type);
  if (target.kind == ExprKind::kStarred) {
    target.type = check.ContainerOf(TypeKind::kList, type, target.span);
    return CheckTarget(check, *target.operands[0], target.type);
  }
  if (target.kind == ExprKind::kName) {
    if (!target.is_checked) target.type = type;
    if (target.name == "_" && !target.symbol->is_read) return;
    return check.Flow(
        type, target.symbol->type,
        {target.span, Quote(target.name), "a variable keeps one type: use another name for this"});
  }
  if (!IsDisplay(target)) return;
  target.type = type;
  std::vector<TypeId> items(target.operands.size());
  for (TypeId& item : items) item = check.types().Unknown();
  check.Use(target, [=, &target] { Unpack(check, target, items); });
  for (size_t i = 0; i < items.size(); ++i) {
    CheckTarget(check, *target.operands[i], items[i]);
    target.operands[i]->element_type = items[i];
  }
}

}  // namespace manyrun::language
