#include "engine/language/names/dataclasses.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/language/names/annotations.h"
#include "engine/language/names/expressions.h"
#include "engine/language/names/functions.h"

namespace manyrun::language {
namespace {

using Flags = std::span<const std::pair<std::string_view, bool*>>;

// Reads an argument such as `order=True`.
void ReadFlag(Environment& env, const Expr& argument, std::string_view function, Flags flags) {
  std::vector<std::string> names;
  for (const auto& [name, flag] : flags) {
    names.emplace_back(name);
    if (argument.keyword == nullptr || argument.keyword->name != name) continue;
    if (argument.kind != ExprKind::kNumber) {
      env.reporter.Error(argument.span,
                         Text(Quote(name), " must be written out, as `True` or `False`"));
    }
    *flag = argument.number != 0;
    return;
  }
  const std::string name = argument.keyword != nullptr ? argument.keyword->name : "";
  env.reporter.Error(argument.keyword != nullptr ? argument.keyword->span : argument.span,
                     Text(Quote(function), " has no such option in a model"),
                     DidYouMean(name, names, "remove it"));
}

// Reads `field(default=..., compare=False)` and the like.
void ReadFieldOptions(Environment& env, const Expr& call, Field& field) {
  field.default_value = nullptr;
  for (Expr* argument : std::span(call.operands).subspan(1)) {
    const std::string name = argument->keyword != nullptr ? argument->keyword->name : "";
    if (name == "default" || name == "default_factory") {
      argument->keyword = nullptr;
      // Until ResolveFields, a kStarred marks a factory.
      field.default_value = name == "default"
                                ? argument
                                : env.tree.NewExpr(ExprKind::kStarred, argument->span, {argument});
    } else if (name != "metadata") {
      const std::pair<std::string_view, bool*> flags[] = {{"init", &field.is_parameter},
                                                          {"compare", &field.is_compared},
                                                          {"repr", &field.is_shown}};
      ReadFlag(env, *argument, "field", flags);
    }
  }
}

// Its parameters are filled in by ResolveFields.
void AddConstructor(Environment& env, Class& self) {
  Definition& constructor = env.tree.definitions.emplace_back(
      Definition{.name = self.name + ".__init__", .span = self.span, .is_hidden = true});
  self.members["__init__"] = {ClassMember::kMethod, &constructor,
                              env.tree.AddSymbol({.kind = SymbolKind::kFunction,
                                                  .name = constructor.name,
                                                  .span = self.span,
                                                  .definition = &constructor})};
}

void FillConstructor(Environment& env, const Class& self, Definition& constructor) {
  SyntaxTree& tree = env.tree;
  const auto add_parameter = [&](Field field) {
    Symbol* const symbol = tree.AddSymbol({.name = field.name->name,
                                           .span = field.name->span,
                                           .owner = &constructor,
                                           .assignments = 1,
                                           .is_argument = true,
                                           .is_read = true});
    field.name = tree.NewName(*symbol, symbol->span);
    constructor.fields.push_back(field);
    return constructor.locals.emplace_back(symbol);
  };
  Symbol& object = *add_parameter({.name = tree.NewName("the object", self.span)});
  const auto attribute = [&](const std::string& name) {
    return tree.NewAttribute(tree.NewName(object, self.span), name, self.span);
  };
  for (const Field& field : self.fields) {
    if (!field.is_parameter && field.default_value == nullptr) continue;
    Expr* const value = tree.NewName(*add_parameter(field), field.name->span);
    constructor.body.push_back(tree.NewAssignment(attribute(field.name->name), value));
  }
  if (self.FindMethod("__post_init__") == nullptr) return;
  constructor.body.push_back(tree.NewStmt(StmtKind::kExpression, self.span));
  constructor.body.back()->value = tree.NewCall(attribute("__post_init__"), {}, self.span);
}

// The factory is called for each object. One that is not a plain function is worked out once.
Expr* ResolveFactory(Environment& env, const Class& self, const Field& field, Block& block) {
  Expr* factory = field.default_value->operands[0];
  ResolveExpression(env, *factory);
  if (factory->kind != ExprKind::kName ||
      (factory->symbol != nullptr && factory->symbol->is_variable())) {
    factory = HoistDefault(env, self.name, field, factory, block);
  }
  return env.tree.NewCall(factory, {}, factory->span);
}

}  // namespace

bool ReadClassDecorators(Environment& env, const Definition& definition, Class& self) {
  if (self.base != nullptr && self.base->kind == Class::kDataclass) {
    self.kind = Class::kDataclass;
    self.compares_fields = self.base->compares_fields;
    self.is_ordered = self.base->is_ordered;
    self.is_frozen = self.base->is_frozen;
  }
  bool has_fields = false;
  for (const Expr* decorator : definition.decorators) {
    const bool has_options = decorator->kind == ExprKind::kCall;
    const std::string name = env.BuiltinNameOf(has_options ? *decorator->operands[0] : *decorator);
    if (name == "unique" && self.kind >= Class::kEnum) continue;
    if ((name != "dataclass" && name != "record") || self.kind >= Class::kEnum) {
      env.reporter.Error(decorator->span, "this decorator cannot be used here",
                         "a class can be a `@dataclass` or a `@record`");
      continue;
    }
    has_fields = true;
    self.kind = Class::kDataclass;
    bool has_slots = false;
    const std::pair<std::string_view, bool*> flags[] = {{"eq", &self.compares_fields},
                                                        {"order", &self.is_ordered},
                                                        {"frozen", &self.is_frozen},
                                                        {"slots", &has_slots}};
    for (const Expr* option :
         std::span(decorator->operands).subspan(has_options ? 1 : decorator->operands.size())) {
      ReadFlag(env, *option, name, flags);
    }
  }
  return has_fields;
}

void DeclareFields(Environment& env, Definition& definition, Class& self) {
  std::erase_if(definition.body, [&](const Stmt* stmt) {
    if (stmt->annotation == nullptr || stmt->targets[0]->kind != ExprKind::kName ||
        IsClassVariable(env, *stmt->annotation)) {
      return false;
    }
    Field& field = self.fields.emplace_back(Field{stmt->targets[0], stmt->annotation, stmt->value});
    const Expr* const value = stmt->value;
    if (value != nullptr && value->kind == ExprKind::kCall &&
        env.BuiltinNameOf(*value->operands[0]) == "field") {
      ReadFieldOptions(env, *value, field);
    }
    return true;
  });
  if (const auto own = self.members.find("__init__"); own != self.members.end()) {
    env.reporter.Error(own->second.variable->span, "a dataclass makes its own `__init__`",
                       "use `__post_init__`, or remove the decorator");
  }
  AddConstructor(env, self);
}

void ResolveFields(Environment& env, Class& self, Block& block) {
  std::vector<Field> own = std::exchange(self.fields, {});
  if (self.base != nullptr) self.fields = self.base->fields;
  const auto inherited = static_cast<std::ptrdiff_t>(self.fields.size());
  for (Field& field : own) {
    field.annotation = ResolveAnnotation(env, field.annotation);
    if (Expr* const value = field.default_value;
        value != nullptr && value->kind == ExprKind::kStarred) {
      field.default_value = ResolveFactory(env, self, field, block);
    } else if (value != nullptr) {
      ResolveExpression(env, *value);
      field.default_value = HoistDefault(env, self.name, field, value, block);
    }
    // A field that is given again keeps its place.
    const auto end = self.fields.begin() + inherited;
    const auto same = std::find_if(self.fields.begin(), end, [&](const Field& other) {
      return other.name->name == field.name->name;
    });
    same != end ? static_cast<void>(*same = field) : self.fields.push_back(field);
  }
  CheckFields(env, self.fields, "field", self.span);
  const auto constructor = self.members.find("__init__");
  if (constructor != self.members.end() && constructor->second.function != nullptr &&
      constructor->second.function->is_hidden) {
    FillConstructor(env, self, *constructor->second.function);
  }
}

}  // namespace manyrun::language
