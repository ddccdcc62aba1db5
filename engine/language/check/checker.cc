#include "engine/language/check/checker.h"

#include <algorithm>
#include <utility>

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

void Checker::Run() {
  for (Symbol& symbol : tree_.symbols) symbol.type = types_.Unknown();
  for (Definition& record : tree_.records) {
    record.type = record_types_[record.name] = types_.MakeRecord(record);
  }
  for (Definition& record : tree_.records) Declare(record);
  for (Definition& function : tree_.functions) Declare(function);
  for (Definition& function : tree_.functions) {
    function_ = &function;
    Check(function.body);
  }
  Finish();
}

void Checker::Declare(Definition& definition) {
  for (const Field& field : definition.fields) {
    Symbol& symbol = *field.name->symbol;
    if (field.annotation != nullptr) symbol.type = FromAnnotation(*field.annotation);
    if (field.default_value == nullptr) continue;
    Require(field.default_value->span, Check(*field.default_value), symbol.type,
            Quote(symbol.name));
  }
  if (definition.is_record) return;

  Returns& returns = returns_.emplace_back(Returns{.none = CanComplete(definition.body)});
  VisitAll(definition.body, [&](const Stmt& stmt) {
    if (stmt.kind != StmtKind::kReturn) return;
    (stmt.value == nullptr || stmt.value->kind == ExprKind::kNone ? returns.none : returns.value) =
        true;
  });
  if (definition.is_damaged) returns = {.value = true};

  const Expr* annotation = definition.result_annotation;
  const bool says_none = annotation != nullptr && annotation->kind == ExprKind::kNone;
  definition.type =
      annotation == nullptr || says_none ? types_.Unknown() : FromAnnotation(*annotation);
  if (says_none)
    nones_.push_back({annotation->span, definition.type,
                      "this says that the function returns nothing",
                      "correct or remove the annotation"});
  if (!definition.is_output) return;
  Require(definition.span, definition.type, kNumberType, "an output");
  if (returns.none) {
    Refuse(definition.span,
           Text("the output ", Quote(definition.name), " can end without returning a number"),
           "end every path through it with `return` and a number");
  }
}

TypeId Checker::FromAnnotation(const Expr& annotation) {
  const std::vector<Expr*>& operands = annotation.operands;
  if (annotation.kind == ExprKind::kName) return FromTypeName(annotation.name, {}, annotation.span);
  if (IsPlainString(annotation)) {
    return FromTypeName(annotation.format->pieces[0], {}, annotation.span);
  }
  if (annotation.kind == ExprKind::kOr && operands.size() == 2 &&
      operands[1]->kind == ExprKind::kNone) {
    return FromTypeName("Optional", {FromAnnotation(*operands[0])}, annotation.span);
  }
  if (annotation.kind != ExprKind::kIndex || operands[0]->kind != ExprKind::kName) {
    return Refuse(annotation.span, "this is not a type",
                  "write one like `float`, `list[Job]` or `Job | None`");
  }
  std::vector<TypeId> parts;
  for (const Expr* part :
       operands[1]->kind == ExprKind::kTuple ? operands[1]->operands : std::vector{operands[1]}) {
    parts.push_back(FromAnnotation(*part));
  }
  return FromTypeName(operands[0]->name, std::move(parts), annotation.span);
}

TypeId Checker::FromTypeName(const std::string& name, std::vector<TypeId> parts, SourceSpan span) {
  const auto sole = [&](TypeId type) {
    return parts.empty() ? type : Refuse(span, Text(Quote(name), " takes no `[...]`"));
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
    if (parts.size() > 1) return Refuse(span, Text(Quote(name), " takes one type"));
    const TypeId item = parts.empty() ? types_.Unknown() : parts[0];
    if (name != "Optional")
      return types_.Make(name == "Store" ? TypeKind::kStore : TypeKind::kList, {item}, span);
    nones_.push_back({span, item});
    return item;
  }
  if (tree_.doubtful_names.contains(name) || reporter_.full()) return kErrorType;
  if (name == "str")
    return Refuse(span, "strings are not values in a model",
                  "number the cases, and give the numbers names");
  for (const Definition& record : tree_.records) names.push_back(record.name);
  return Refuse(span, "this is not the name of a type",
                DidYouMean(name, names, "a number is a `float`"));
}

void Checker::Check(const Block& block) {
  for (Stmt* stmt : block) {
    if (reporter_.full()) return;
    Check(*stmt);
    types_.RunReady();
    for (const Branch& branch : stmt->branches) {
      if (stmt->kind == StmtKind::kIf) CheckCondition(*branch.test);
    }
    ForEachBlock(*stmt, [&](const Block& inner) { Check(inner); });
  }
}

void Checker::Check(Stmt& stmt) {
  switch (stmt.kind) {
    case StmtKind::kExpression:
      return CheckUnused(*stmt.value);
    case StmtKind::kAssign:
      return CheckAssign(stmt);
    case StmtKind::kUpdate: {
      Expr& target = *stmt.targets[0];
      Check(target);
      Check(*stmt.value);
      RequireChangeable(target);
      return Require(stmt.span, Arithmetic(stmt.update, target, target.type, *stmt.value),
                     target.type, "the result");
    }
    case StmtKind::kFor:
      return Assign(*stmt.targets[0], CheckIterable(*stmt.value));
    case StmtKind::kWith:
      return CheckWith(stmt);
    case StmtKind::kReturn:
      return CheckReturn(stmt);
    case StmtKind::kAssert:
      if (stmt.value->kind == ExprKind::kTuple) {
        Refuse(stmt.value->span, "a tuple is always true, so this would check nothing",
               "remove the parentheses");
      }
      if (stmt.message != nullptr) CheckPrintable(*stmt.message);
      return CheckCondition(*stmt.value);
    case StmtKind::kWhile:
      return CheckCondition(*stmt.value);
    default:
      return;
  }
}

void Checker::CheckAssign(Stmt& stmt) {
  if (stmt.annotation != nullptr) Assign(*stmt.targets[0], FromAnnotation(*stmt.annotation));
  if (stmt.value == nullptr) return;
  Check(*stmt.value);
  for (Expr* target : stmt.targets) Assign(*target, stmt.value->type);
}

void Checker::CheckWith(Stmt& stmt) {
  Expr& value = *stmt.value;
  Check(value);
  const Expr& callee = value.kind == ExprKind::kCall ? *value.operands[0] : value;
  const bool seizes =
      CallsBuiltin(value, "seize_any") ||
      (&callee != &value && callee.kind == ExprKind::kAttribute && callee.name == "seize");
  if (!seizes && callee.kind != ExprKind::kError) {
    Refuse(value.span, "`with` can only hold the units of a resource",
           "write `with r.seize():` or `with seize_any([...]) as r:`");
  }
  for (Expr* target : stmt.targets) Assign(*target, value.type);
}

void Checker::CheckReturn(Stmt& stmt) {
  if (stmt.value == nullptr || stmt.value->kind == ExprKind::kNone) return;
  Require(stmt.value->span, Check(*stmt.value), function_->type,
          Text("the result of ", Quote(function_->name)),
          function_->is_output ? "an output is one number: write one for each"
                               : "a function returns one type");
}

void Checker::Assign(Expr& target, TypeId type) {
  if (target.kind == ExprKind::kName) {
    target.type = type;
    if (target.name == "_" && !target.symbol->is_read) return;
    return Require(target.span, type, target.symbol->type, Quote(target.name),
                   "a variable keeps one type: use another name for this");
  }
  if (!IsDisplay(target)) {
    Require(target.span, type, Check(target),
            target.kind == ExprKind::kIndex ? "an item of this list" : Quote(target.name));
    return RequireChangeable(target);
  }
  target.type = type;
  std::vector<TypeId> parts(target.operands.size());
  for (TypeId& part : parts) part = types_.Unknown();
  WhenKnown(target, type, [this, &target, parts] { Unpack(target, parts); });
  for (size_t i = 0; i < parts.size(); ++i) Assign(*target.operands[i], parts[i]);
}

void Checker::Unpack(Expr& target, const std::vector<TypeId>& parts) {
  const bool is_list = types_.kind(target.type) == TypeKind::kList;
  const std::span<const TypeId> items = types_.parts(target.type);
  if (!is_list && (types_.kind(target.type) != TypeKind::kTuple || items.size() != parts.size())) {
    Refuse(target.span,
           Text(types_.Describe(target.type), " cannot be unpacked into ",
                Count(parts.size(), "name")),
           "write one name for each item of a tuple or list");
    return;
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    Require(target.operands[i]->span, items[is_list ? 0 : i], parts[i], "this variable",
            "a variable keeps one type: use another name for this");
  }
}

void Checker::RequireChangeable(Expr& target) {
  if (!IsPart(target)) return;
  Expr& owner = *target.operands[0];
  if (owner.symbol != nullptr && owner.symbol->kind == SymbolKind::kException) {
    Refuse(target.span, "an exception cannot be changed");
  }
  types_.WhenKnown(owner.type, [this, &target, &owner] {
    const TypeKind kind = types_.kind(owner.type);
    if (kind == TypeKind::kTuple) {
      Refuse(target.span, "a tuple cannot be changed",
             "use a list or a record, or make a new tuple");
    } else if (IsHandle(kind) && target.kind == ExprKind::kAttribute) {
      Refuse(target.span,
             Text("the attributes of ", types_.Describe(owner.type), " cannot be assigned"),
             "call a method, such as `set_capacity`, `set` or `put`; keep data of your own in a "
             "record");
    }
  });
}

TypeId Checker::Refuse(SourceSpan span, std::string_view message, std::string_view hint) {
  reporter_.Error(span, message, hint);
  return kErrorType;
}

void Checker::Require(SourceSpan span, TypeId found, TypeId wanted, std::string_view subject,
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

void Checker::RefuseTooLarge(SourceSpan span) {
  reporter_.Error(span,
                  Text("the type of this has more than ", kMaxTypeSize,
                       " parts, or is nested more than ", kMaxTypeDepth, " deep"),
                  "use a list in place of a long tuple");
}

void Checker::WhenKnown(Expr& subject, TypeId type, std::function<void()> then) {
  if (types_.kind(type) == TypeKind::kUnknown) awaited_.emplace_back(&subject, type);
  types_.WhenKnown(type, std::move(then));
}

}  // namespace manyrun::language
