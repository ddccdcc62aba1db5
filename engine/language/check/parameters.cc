#include "engine/language/check/parameters.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/bytecode/compile_limits.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/language/check/builtin_arguments.h"
#include "engine/language/check/expressions.h"
#include "engine/language/check/objects.h"
#include "engine/language/syntax/cloning.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// A class that two fields name is described twice, so a short model could have a huge type.
constexpr int kMaxPartsOfParameter = 2000;

// An annotation usually only restricts what may reach a variable. For a parameter, an experiment
// may give any value that it allows.
void SupplyValues(Checker check, const Expr* annotation, TypeId type, const Reason& reason) {
  if (annotation == nullptr) return;
  if (annotation->allows_none) check.Flow(kNoneType, type, reason);
  if (Class* const named = annotation->named_class) {
    const bool is_number = named->kind == Class::kIntEnum;
    return check.Flow(is_number ? check.types().Of(*named) : ObjectType(check, *named), type,
                      reason);
  }
  const TypeKind kind = KindNamedBy(*annotation);
  const std::vector<Expr*>& parts = annotation->operands;
  if (kind == TypeKind::kUnknown || (kind == TypeKind::kTuple && parts.empty())) return;
  if (!HasParts(kind)) return check.Flow(SoleType(kind), type, reason);
  const TypeId container =
      kind == TypeKind::kTuple ? check.types().Make(kind, parts.size()) : check.types().Make(kind);
  for (int i = 0; i < std::ssize(parts); ++i)
    SupplyValues(check, parts[i], check.PartOf(container, i), reason);
  check.Flow(container, type, reason);
}

ParameterType::Kind KindOfNumber(const Expr* annotation, bool is_in_record) {
  const std::string_view spelling = annotation != nullptr ? annotation->spelling : "";
  if (spelling == "Time") return ParameterType::kTime;
  if (spelling == "Duration") return ParameterType::kDuration;
  // Released models take any number for `n: int = param(3)`.
  if (!is_in_record || spelling.empty()) return ParameterType::kNumber;
  return spelling == "int" ? ParameterType::kWhole : ParameterType::kBool;
}

ParameterType TypeOfEnum(const Class& type) {
  ParameterType result = {.kind = ParameterType::kIntEnum};
  for (const auto& [number, name] : type.numbers) {
    result.numbers.push_back(number);
    result.names.push_back(name);
  }
  if (type.kind == Class::kIntEnum) return result;
  std::vector<std::pair<int, std::string>> members;
  for (const auto& [name, member] : type.members) {
    const Symbol* const symbol = member.variable;
    if (member.kind == ClassMember::kVariable && symbol->is_hidden &&
        symbol->name == type.name + "." + name) {
      members.emplace_back(symbol->index, name);
    }
  }
  std::ranges::sort(members);
  for (auto& member : members) result.names.push_back(std::move(member.second));
  result.kind = ParameterType::kEnum;
  result.record = type.index;
  return result;
}

// Turns the types that inference has found into a ParameterType, and guesses those that it has not.
class ParameterDescriber {
 public:
  ParameterDescriber(Checker check, Expr& call) : check_(check), call_(call) {}

  ParameterType Describe(TypeId type, const Expr* annotation, int depth) {
    if (++parts_ > kMaxPartsOfParameter || depth > kMaxListDepth) {
      return Refuse("this parameter's type is too large, or contains itself", "");
    }
    Guess(type);
    ParameterType result = DescribeKind(type, annotation, depth);
    result.is_optional = check_.types().may_be_none(type);
    return result;
  }

 private:
  ParameterType Refuse(const std::string& message, std::string_view hint) {
    if (!std::exchange(has_failed_, true)) check_.Refuse(call_.span, message, hint);
    return {};
  }

  // None, and the items of an empty default, are taken for numbers, unless their use says more.
  void Guess(TypeId type) const {
    if (check_.KindOf(type) != TypeKind::kUnknown) return;
    const TypeId use = check_.solver().FindKnownUse(type);
    const TypeKind kind = check_.KindOf(use);
    check_.Flow(kind == TypeKind::kList     ? use
                : kind == TypeKind::kString ? kStringType
                                            : kNumberType,
                type, {call_.span});
    check_.solver().Solve();
  }

  ParameterType DescribeKind(TypeId type, const Expr* annotation, int depth) {
    const TypeTable& types = check_.types();
    const auto container = [&](ParameterType::Kind kind, size_t part_count) {
      ParameterType result = {.kind = kind};
      for (size_t i = 0; i < part_count; ++i) {
        const bool is_annotated = annotation != nullptr && i < annotation->operands.size();
        result.parts.push_back(Describe(
            types.parts(type)[i], is_annotated ? annotation->operands[i] : nullptr, depth + 1));
      }
      return result;
    };
    Class* const sole = types.classes(type).size() == 1 ? types.classes(type)[0] : nullptr;
    const TypeKind kind = types.kind(type);
    if (kind == TypeKind::kError) return {};
    if (sole != nullptr && (sole->kind == Class::kEnum || sole->kind == Class::kIntEnum))
      return TypeOfEnum(*sole);
    if (sole != nullptr && sole->kind == Class::kDataclass) return DescribeRecord(*sole, depth);
    if (kind == TypeKind::kNumber) return {.kind = KindOfNumber(annotation, records_ > 0)};
    if (kind == TypeKind::kString) return {.kind = ParameterType::kString};
    if (kind == TypeKind::kList) return container(ParameterType::kList, 1);
    if (types.IsFixedTuple(type)) return container(ParameterType::kTuple, types.parts(type).size());
    if (kind == TypeKind::kDict) return CheckedDict(container(ParameterType::kDict, 2), type);
    return Refuse(Text("a parameter cannot ", depth == 0 ? "be " : "hold ", types.Describe(type)),
                  "it is a number, a string, an enum member, None, or a list, a dict or one "
                  "dataclass of those");
  }

  ParameterType CheckedDict(ParameterType dict, TypeId type) {
    const ParameterType& key = dict.parts[0];
    if (check_.KindOf(check_.PartOf(type, kFactoryPart)) != TypeKind::kUnknown)
      return Refuse("a parameter cannot hold a defaultdict", "use a dict, and its `get`");
    if (key.is_scalar() || (key.kind == ParameterType::kTuple &&
                            std::ranges::all_of(key.parts, &ParameterType::is_scalar))) {
      return dict;
    }
    return Refuse("a parameter's keys must be numbers, strings, enum members or tuples of them",
                  "");
  }

  ParameterType DescribeRecord(Class& type, int depth) {
    if (type.has_own_constructor || type.FindMethod("__post_init__") != nullptr) {
      return Refuse(Text("a parameter cannot hold ", Quote(type.name),
                         ", since its `__post_init__` or `__init__` would not be run"),
                    "work the value out in a `@property`, or in another class that holds the row");
    }
    ParameterType record = {.kind = ParameterType::kRecord, .record = type.index};
    ++records_;
    for (const Field& field : type.fields) {
      if (has_failed_) break;
      const std::string& name = field.name->name;
      const TypeId held = AttributeOf(check_, type, name).type;
      const Reason reason = {field.name->span, Quote(name)};
      SupplyValues(check_, field.annotation, held, reason);
      std::vector<Expr*>& defaults = call_.helper->operands;
      const auto index = field.default_value != nullptr ? static_cast<int>(defaults.size()) : -1;
      if (index >= 0) {
        Expr& usual = *defaults.emplace_back(
            CloneExpr(check_.tree(), *field.default_value, field.default_value->span));
        check_.Flow(CheckExpression(check_, usual), held, reason);
      }
      check_.solver().Solve();
      record.names.push_back(name);
      record.parts.push_back(Describe(held, field.annotation, depth + 1));
      record.parts.back().default_index = index;
    }
    --records_;
    return record;
  }

  const Checker check_;
  Expr& call_;
  int parts_ = 0;
  int records_ = 0;  // How many the type that is being described lies within.
  bool has_failed_ = false;
};

bool HoldsOnlyNumbers(const ParameterType& type) {
  const bool is_container = type.kind == ParameterType::kList || type.kind == ParameterType::kDict;
  return is_container ? HoldsOnlyNumbers(type.parts.back()) : type.is_number();
}

TypeId CheckParam(Checker check, Expr& call) {
  const TypeId type = call.element_type = check.types().Unknown();
  for (Expr* argument : ArgumentsOf(call)) CheckArgument(check, call, *argument);
  SupplyValues(check, call.annotation, type, {call.span, "the parameter"});
  check.model->guesses.emplace_back([=, &call] {
    call.parameter_type = std::make_shared<const ParameterType>(
        ParameterDescriber(check, call).Describe(type, call.annotation, 0));
    for (const char* name : {"low", "high", "step"}) {
      const Expr* const limit = BuiltinArgument(call, name);
      if (limit == nullptr || HoldsOnlyNumbers(*call.parameter_type)) continue;
      check.Refuse(limit->span, Text(Quote(name), " is only for numbers"), "use `choices=`");
    }
  });
  return type;
}

// Returns the index of the field that `key=` names, or -1.
int FindKeyField(Checker check, Expr& call, const Class& row) {
  Expr* const key = BuiltinArgument(call, "key");
  if (key == nullptr || !IsPlainString(*key)) return -1;
  std::vector<std::string> names;
  for (const Field& field : row.fields) names.push_back(field.name->name);
  const std::string& name = key->format->pieces[0];
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  check.Refuse(key->span, Text(Quote(row.name), " has no field ", Quote(name)),
               DidYouMean(name, names));
  return -1;
}

TypeId CheckTable(Checker check, Expr& call) {
  Expr& named = *BuiltinArgument(call, "row");
  Class* const row = named.symbol != nullptr ? named.symbol->named_class : nullptr;
  if (row == nullptr || row->kind != Class::kDataclass) {
    return check.Refuse(named.span, "`table` needs the dataclass of its rows first",
                        "write `table(Tool)`, where `Tool` is a `@dataclass`");
  }
  std::erase(call.operands, &named);
  for (Expr* argument : ArgumentsOf(call)) CheckArgument(check, call, *argument);

  // Whatever the table is, its default is a list of rows.
  const TypeId list = check.ContainerOf(TypeKind::kList, ObjectType(check, *row), call.span);
  const TypeId item = check.PartOf(list);
  if (const Expr* const rows = BuiltinArgument(call, "default")) {
    const TypeId either = check.types().Unknown();
    check.Flow(list, either, {call.span});
    check.Flow(rows->type, either, {rows->span, "`default` of `table`"});
  }
  const int key = FindKeyField(check, call, *row);
  check.model->guesses.emplace_back([=, &call] {
    ParameterType table = {.kind = ParameterType::kTable,
                           .parts = {ParameterDescriber(check, call).Describe(item, nullptr, 1)},
                           .key = key};
    table.parts[0].is_optional = false;
    const std::vector<ParameterType>& fields = table.parts[0].parts;
    if (key >= 0 && key < std::ssize(fields) && !fields[key].is_scalar())
      check.Refuse(call.span, "a table's key must be a number, a string or an enum member");
    call.parameter_type = std::make_shared<const ParameterType>(std::move(table));
  });
  for (const Field& field : row->fields) {
    SupplyValues(check, field.annotation, AttributeOf(check, *row, field.name->name).type,
                 {field.name->span, Quote(field.name->name)});
  }
  if (key < 0) return list;
  const TypeId dict = check.types().Make(TypeKind::kDict);
  check.Flow(AttributeOf(check, *row, row->fields[key].name->name).type,
             check.PartOf(dict, kKeyPart), {call.span});
  check.Flow(item, check.PartOf(dict, kValuePart), {call.span});
  return dict;
}

}  // namespace

TypeId CheckParameter(Checker check, Expr& call) {
  call.helper = check.tree().NewExpr(ExprKind::kTuple, call.span);
  call.helper->is_checked = true;
  return CallsBuiltin(call, "table") ? CheckTable(check, call) : CheckParam(check, call);
}

}  // namespace manyrun::language
