#include "engine/language/check/type_solver.h"

#include <algorithm>

#include "engine/bytecode/compile_limits.h"

namespace manyrun::language {
namespace {

// For an object that is used as if it were a number.
std::string_view HintForObject(TypeKind kind) {
  constexpr std::pair<TypeKind, std::string_view> kHints[] = {
      {TypeKind::kCounter, "count with `.add()`, and read the count in an output with `metric`"},
      {TypeKind::kTally,
       "record with `.observe(x)`, and read statistics in an output with `metric`"},
      {TypeKind::kLevel, "read its `.value`, and change it with `.set(x)` or `.add(x)`"},
      {TypeKind::kResource, "read its `.busy`, `.free`, `.capacity` or `.queue_length`"},
      {TypeKind::kContainer, "read its `.level`, and change it with `.put` or `.get`"},
      {TypeKind::kStore, "read its `.size`"},
      {TypeKind::kSchedule, "read its `.value`"}};
  for (const auto& [object, hint] : kHints) {
    if (object == kind) return hint;
  }
  return "";
}

}  // namespace

void TypeSolver::Require(SourceSpan span, TypeId found, TypeId wanted, std::string_view subject,
                         std::string_view hint) {
  if (reporter_.full()) return;
  switch (types_.Unify(found, wanted)) {
    case TypeTable::Fit::kYes:
      return;
    case TypeTable::Fit::kNo:
      if (hint.empty() && std::min(types_.kind(found), types_.kind(wanted)) == TypeKind::kNumber) {
        hint = HintForObject(std::max(types_.kind(found), types_.kind(wanted)));
      }
      return reporter_.Error(span,
                             Text(subject, " must be ", types_.Describe(wanted), ", but this is ",
                                  types_.Describe(found)),
                             hint);
    case TypeTable::Fit::kCircular:
      return reporter_.Error(span, "this would have to contain a value of its own type",
                             "refer to other items by their index in a list");
    case TypeTable::Fit::kTooLarge:
      return RefuseTooLarge(span);
  }
}

void TypeSolver::WhenKnown(Expr& subject, TypeId type, std::function<void()> then) {
  if (types_.kind(type) == TypeKind::kUnknown) deferred_.awaited.emplace_back(&subject, type);
  types_.WhenKnown(type, std::move(then));
}

TypeId TypeSolver::Refuse(SourceSpan span, std::string_view message, std::string_view hint) {
  reporter_.Error(span, message, hint);
  return kErrorType;
}

void TypeSolver::RefuseTooLarge(SourceSpan span) {
  reporter_.Error(span,
                  Text("the type of this has more than ", kMaxTypeSize,
                       " parts, or is nested more than ", kMaxTypeDepth, " deep"),
                  "use a list in place of a long tuple");
}

TypeId TypeSolver::NoneType(SourceSpan span, std::string origin, std::string_view hint) {
  return deferred_.nones.emplace_back(MaybeNone{span, types_.Unknown(), std::move(origin), hint})
      .type;
}

TypeId TypeSolver::TupleOf(std::vector<TypeId> parts, SourceSpan origin) {
  if (parts.size() < kMaxTypeSize) return types_.Make(TypeKind::kTuple, std::move(parts), origin);
  RefuseTooLarge(origin);
  return kErrorType;
}

TypeId TypeSolver::ItemsOf(Expr& subject, TypeId type) {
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

}  // namespace manyrun::language
