#include "engine/language/check/annotations.h"

namespace manyrun::language {
namespace {

void RequireSubclass(Checker check, TypeId type, Class& base, const Reason& reason) {
  check.solver().ForEachClass(type, [=, &base](Class& found) {
    if (found.Inherits(base)) return;
    check.Refuse(reason.span,
                 Text(reason.subject, " must be ", check.Describe(check.types().Of(base)),
                      ", but it may be given ", check.Describe(check.types().Of(found))),
                 "correct or remove the annotation");
  });
}

}  // namespace

void ApplyAnnotation(Checker check, const Expr* annotation, TypeId type, const std::string& name) {
  if (annotation == nullptr) return;
  const TypeKind kind = KindNamedBy(*annotation);
  const std::vector<Expr*>& parts = annotation->operands;
  const Reason reason = {annotation->span, Quote(name)};
  if (Class* const named = annotation->named_class) {
    if (named->kind == Class::kIntEnum) return check.Flow(check.types().Of(*named), type, reason);
    check.Flow(check.types().AnyObject(), type, reason);
    if (named->kind == Class::kDataclass) RequireSubclass(check, type, *named, reason);
    return;
  }
  // A function is an instance, and an instance of any class may have `__call__`.
  if (annotation->name == "Callable") return check.Flow(check.types().AnyObject(), type, reason);
  if (kind == TypeKind::kUnknown || (kind == TypeKind::kTuple && parts.empty())) return;
  if (kind == TypeKind::kLog) return check.Flow(check.types().Make(kind, 0), type, reason);
  if (!HasParts(kind)) return check.Flow(SoleType(kind), type, reason);
  const TypeId container =
      kind == TypeKind::kTuple ? check.types().Make(kind, parts.size()) : check.types().Make(kind);
  for (int i = 0; i < std::ssize(parts); ++i)
    ApplyAnnotation(check, parts[i], check.PartOf(container, i), name);
  check.Flow(container, type, reason);
}

}  // namespace manyrun::language
