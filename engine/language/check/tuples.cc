#include "engine/language/check/tuples.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/items.h"

namespace manyrun::language {
namespace {

// A tuple of these parts, as long as each of `sources` has a fixed size.
TypeId TupleMadeFrom(Checker check, const std::vector<TypeId>& parts,
                     std::span<const TypeId> sources, SourceSpan span) {
  if (parts.size() >= kMaxTupleSize)
    return check.Refuse(span, Text("this tuple has ", kMaxTupleSize, " items or more"),
                        "use a list");
  const TypeId fixed = check.TupleOf(parts, span);
  if (sources.empty()) return fixed;
  const TypeId result = check.types().Unknown();
  check.Flow(fixed, result, {span});
  for (const TypeId source : sources) {
    check.solver().WhenSizeVaries(source, [=] {
      check.Flow(check.ContainerOf(TypeKind::kTuple, check.types().rest(source), span), result,
                 {span, "this tuple"});
    });
  }
  return result;
}

// Waits for the kind of each starred item in turn.
void ExpandStarredItems(Checker check, Expr& tuple) {
  const auto is_unknown = [&](const Expr* item) {
    if (!IsStarred(item)) return false;
    const TypeKind kind = check.KindOf(item->operands[0]->type);
    return kind == TypeKind::kUnknown || kind == TypeKind::kError;
  };
  if (const auto waiting = std::ranges::find_if(tuple.operands, is_unknown);
      waiting != tuple.operands.end()) {
    return check.Use(*(*waiting)->operands[0], [=, &tuple] { ExpandStarredItems(check, tuple); });
  }
  std::vector<TypeId> parts;
  std::vector<TypeId> sources;
  for (const Expr* item : tuple.operands) {
    if (!IsStarred(item)) {
      parts.push_back(item->type);
      continue;
    }
    Expr& source = *item->operands[0];
    source.is_required = true;
    const bool is_tuple = check.KindOf(source.type) == TypeKind::kTuple;
    sources.push_back(
        is_tuple ? source.type
                 : check.ContainerOf(TypeKind::kTuple, ItemsOf(check, source), source.span));
    std::ranges::copy(check.types().parts(sources.back()), std::back_inserter(parts));
  }
  check.Flow(TupleMadeFrom(check, parts, sources, tuple.span), tuple.type, {tuple.span});
}

// The position that a bound of a slice stands for, if it is written out.
std::optional<size_t> PositionOf(const Expr& bound, size_t size, size_t if_none) {
  if (bound.kind == ExprKind::kNone) return if_none;
  if (bound.kind != ExprKind::kNumber || bound.number != std::floor(bound.number))
    return std::nullopt;
  const auto end = static_cast<double>(size);
  return static_cast<size_t>(
      std::clamp(bound.number < 0 ? bound.number + end : bound.number, 0.0, end));
}

}  // namespace

TypeId CheckTuple(Checker check, Expr& tuple) {
  std::vector<TypeId> parts;
  parts.reserve(tuple.operands.size());
  for (Expr* item : tuple.operands)
    parts.push_back(CheckExpression(check, IsStarred(item) ? *item->operands[0] : *item));
  if (parts.size() >= kMaxTupleSize || std::ranges::none_of(tuple.operands, IsStarred))
    return TupleMadeFrom(check, parts, {}, tuple.span);
  tuple.type = check.types().Unknown();
  ExpandStarredItems(check, tuple);
  return tuple.type;
}

TypeId JoinTuples(Checker check, TypeId left, TypeId right, SourceSpan span) {
  const TypeId sides[] = {left, right};
  std::vector<TypeId> parts;
  for (const TypeId side : sides)
    std::ranges::copy(check.types().parts(side), std::back_inserter(parts));
  return TupleMadeFrom(check, parts, sides, span);
}

TypeId SliceOfTuple(Checker check, Expr& call) {
  const TypeId whole = call.receiver->type;
  const std::span<const TypeId> parts = check.types().parts(whole);
  const std::optional<size_t> start = PositionOf(*call.operands[1], parts.size(), 0);
  const std::optional<size_t> stop = PositionOf(*call.operands[2], parts.size(), parts.size());
  if (!start || !stop || call.operands[3]->kind != ExprKind::kNone) {
    return check.ContainerOf(TypeKind::kTuple, ItemsOf(check, *call.receiver), call.span);
  }
  const std::span<const TypeId> kept = parts.subspan(*start, std::max(*start, *stop) - *start);
  return TupleMadeFrom(check, {kept.begin(), kept.end()}, {&whole, 1}, call.span);
}

}  // namespace manyrun::language
