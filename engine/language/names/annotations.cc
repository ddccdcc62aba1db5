#include "engine/language/names/annotations.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/language/types/types.h"

namespace manyrun::language {
namespace {

// The numbers that a table or a spec writes in ways of their own.
constexpr std::string_view kSpecialNumbers[] = {"int", "bool", "Time", "Duration"};

std::optional<TypeKind> KindCalled(std::string_view name) {
  using enum TypeKind;
  if (std::ranges::count(kSpecialNumbers, name) > 0) return kNumber;
  constexpr std::pair<std::string_view, TypeKind> kSpellings[] = {
      {"float", kNumber},     {"str", kString}, {"list", kList},        {"List", kList},
      {"deque", kList},       {"Deque", kList}, {"tuple", kTuple},      {"Tuple", kTuple},
      {"dict", kDict},        {"Dict", kDict},  {"defaultdict", kDict}, {"DefaultDict", kDict},
      {"OrderedDict", kDict}, {"set", kSet},    {"Set", kSet},          {"object", kUnknown}};
  for (const auto& [spelling, kind] : kSpellings) {
    if (name == spelling) return kind;
  }
  for (auto kind = static_cast<int>(kProcess); kind <= static_cast<int>(kEvent); ++kind) {
    if (name == NameOf(static_cast<TypeKind>(kind))) return static_cast<TypeKind>(kind);
  }
  return std::nullopt;
}

size_t PartCountOf(TypeKind kind) {
  if (kind == TypeKind::kDict) return 2;
  return HasParts(kind) && kind != TypeKind::kTuple ? 1 : 0;
}

class AnnotationResolver {
 public:
  explicit AnnotationResolver(Environment& env) : env_(env) {}

  Expr* Resolve(const Expr& annotation) {
    const std::vector<Expr*>& operands = annotation.operands;
    switch (annotation.kind) {
      case ExprKind::kError:
      case ExprKind::kNone:
        return Anything(annotation);
      case ExprKind::kName:
      case ExprKind::kAttribute:
        return Named(annotation, {});
      case ExprKind::kIndex:
        return Named(*operands[0], operands[1]->kind == ExprKind::kTuple
                                       ? operands[1]->operands
                                       : std::vector{operands[1]});
      case ExprKind::kOr:
      case ExprKind::kArithmetic:
        return Union(annotation, operands);
      default:
        return Refuse(annotation, "this is not a type",
                      "write one like `float`, `list[Job]` or `Job | None`");
    }
  }

 private:
  Expr* Anything(const Expr& at) { return env_.tree.NewExpr(ExprKind::kNone, at.span); }

  Expr* Refuse(const Expr& at, std::string_view message, std::string_view hint = "") {
    env_.reporter.Error(at.span, message, hint);
    return Anything(at);
  }

  // Any type may be None, so only the other members matter.
  Expr* Union(const Expr& at, std::vector<Expr*> members) {
    const size_t nones =
        std::erase_if(members, [](const Expr* member) { return member->kind == ExprKind::kNone; });
    for (Expr*& member : members) member = Resolve(*member);
    Expr* const type = members.size() == 1 ? members[0] : Anything(at);
    type->allows_none |= nones > 0;
    return type;
  }

  Expr* Named(const Expr& type, const std::vector<Expr*>& parts) {
    const Symbol* const symbol = env_.FindQualified(type);
    if (symbol != nullptr && symbol->kind == SymbolKind::kClass) {
      Expr* const name = env_.tree.NewName(symbol->name, type.span);
      name->named_class = symbol->named_class;
      return name;
    }
    // A variable called `list` or `float` does not hide the type.
    const bool is_imported = symbol != nullptr && symbol->kind == SymbolKind::kConstant;
    const bool is_from_library = symbol != nullptr && symbol->span.file == kLibraryFile;
    const std::string name = is_imported       ? symbol->constant->name
                             : is_from_library ? symbol->name
                                               : type.name;
    if (name == "Optional" || name == "Union" || name == "ClassVar" || name == "Final") {
      Expr* const inner = Union(type, parts);
      inner->allows_none |= name == "Optional";
      return inner;
    }
    if (name == "Callable" && is_imported) return env_.tree.NewName(name, type.span);
    if (const std::optional<TypeKind> kind = KindCalled(name)) {
      Expr* const resolved = OfKind(type, *kind, parts);
      const auto* const special = std::ranges::find(kSpecialNumbers, name);
      if (special != std::end(kSpecialNumbers)) resolved->spelling = *special;
      return resolved;
    }
    if (symbol != nullptr || env_.tree.doubtful_names.contains(RootOf(type).name) ||
        env_.reporter.full()) {
      return Anything(type);
    }
    std::vector<std::string> names = {"float", "int",   "bool", "str",
                                      "list",  "tuple", "dict", "set"};
    for (auto kind = static_cast<int>(TypeKind::kProcess);
         kind <= static_cast<int>(TypeKind::kEvent); ++kind) {
      names.emplace_back(NameOf(static_cast<TypeKind>(kind)));
    }
    for (const Class& each : env_.tree.classes) names.push_back(each.name);
    return Refuse(type, "this is not the name of a type",
                  DidYouMean(name, names, "a number is a `float`; import others from `typing`"));
  }

  Expr* OfKind(const Expr& type, TypeKind kind, const std::vector<Expr*>& parts) {
    const bool is_tuple = kind == TypeKind::kTuple;
    if (kind == TypeKind::kUnknown) return Anything(type);
    if (!is_tuple && !parts.empty() && parts.size() != PartCountOf(kind)) {
      return Refuse(type, Text(Quote(type.name), " takes ", Count(PartCountOf(kind), "type")));
    }
    Expr* const name = env_.tree.NewName(std::string(NameOf(kind)), type.span);
    // The parser gives a kNone for the `...` of `tuple[int, ...]`.
    if (is_tuple && !parts.empty() && parts.back()->kind == ExprKind::kNone) return name;
    for (const Expr* part : parts) name->operands.push_back(Resolve(*part));
    return name;
  }

  Environment& env_;
};

}  // namespace

Expr* ResolveAnnotation(Environment& env, const Expr* annotation) {
  return annotation != nullptr ? AnnotationResolver(env).Resolve(*annotation) : nullptr;
}

bool IsClassVariable(const Environment& env, const Expr& annotation) {
  return env.BuiltinNameOf(annotation.kind == ExprKind::kIndex ? *annotation.operands[0]
                                                               : annotation) == "ClassVar";
}

}  // namespace manyrun::language
