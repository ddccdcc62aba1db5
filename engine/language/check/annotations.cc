#include "engine/language/check/annotations.h"

#include <utility>

namespace manyrun::language {

AnnotationReader::AnnotationReader(const SyntaxTree& tree, TypeSolver& solver)
    : tree_(tree), solver_(solver), types_(solver.types()) {
  for (const Definition& record : tree.records) record_types_[record.name] = record.type;
}

TypeId AnnotationReader::Read(const Expr& annotation) {
  const std::vector<Expr*>& operands = annotation.operands;
  if (annotation.kind == ExprKind::kName) return FromTypeName(annotation.name, {}, annotation.span);
  if (IsPlainString(annotation)) {
    return FromTypeName(annotation.format->pieces[0], {}, annotation.span);
  }
  if (annotation.kind == ExprKind::kOr && operands.size() == 2 &&
      operands[1]->kind == ExprKind::kNone) {
    return FromTypeName("Optional", {Read(*operands[0])}, annotation.span);
  }
  if (annotation.kind != ExprKind::kIndex || operands[0]->kind != ExprKind::kName) {
    return solver_.Refuse(annotation.span, "this is not a type",
                          "write one like `float`, `list[Job]` or `Job | None`");
  }
  std::vector<TypeId> parts;
  for (const Expr* part :
       operands[1]->kind == ExprKind::kTuple ? operands[1]->operands : std::vector{operands[1]}) {
    parts.push_back(Read(*part));
  }
  return FromTypeName(operands[0]->name, std::move(parts), annotation.span);
}

TypeId AnnotationReader::FromTypeName(const std::string& name, std::vector<TypeId> parts,
                                      SourceSpan span) {
  const auto sole = [&](TypeId type) {
    return parts.empty() ? type : solver_.Refuse(span, Text(Quote(name), " takes no `[...]`"));
  };
  if (const auto record = record_types_.find(name); record != record_types_.end())
    return sole(record->second);
  if (name == "float" || name == "int" || name == "bool") return sole(kNumberType);
  std::vector<std::string> names = {"float", "int", "bool", "list", "tuple", "Store"};
  for (TypeId type = SoleType(TypeKind::kProcess); type < SoleType(TypeKind::kStore); ++type) {
    if (name == names.emplace_back(NameOf(TypeKind{type}))) return sole(type);
  }
  if (name == "tuple" || name == "Tuple") {
    return parts.empty() ? types_.Unknown() : types_.Make(TypeKind::kTuple, std::move(parts), span);
  }
  if (name == "list" || name == "List" || name == "Store" || name == "Optional") {
    if (parts.size() > 1) return solver_.Refuse(span, Text(Quote(name), " takes one type"));
    const TypeId item = parts.empty() ? types_.Unknown() : parts[0];
    if (name != "Optional")
      return types_.Make(name == "Store" ? TypeKind::kStore : TypeKind::kList, {item}, span);
    solver_.deferred().nones.push_back({span, item});
    return item;
  }
  if (tree_.doubtful_names.contains(name) || solver_.reporter().full()) return kErrorType;
  if (name == "str")
    return solver_.Refuse(span, "strings are not values in a model",
                          "number the cases, and give the numbers names");
  for (const Definition& record : tree_.records) names.push_back(record.name);
  return solver_.Refuse(span, "this is not the name of a type",
                        DidYouMean(name, names, "a number is a `float`"));
}

}  // namespace manyrun::language
