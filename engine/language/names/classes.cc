#include "engine/language/names/classes.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/names/annotations.h"
#include "engine/language/names/dataclasses.h"
#include "engine/language/names/declarations.h"
#include "engine/language/names/enums.h"
#include "engine/language/names/functions.h"
#include "engine/language/names/statements.h"
#include "engine/language/syntax/hints.h"

namespace manyrun::language {
namespace {

// Any other would be ignored, and the model would then not do what it does in Python.
constexpr std::array<std::string_view, 15> kSpecialMethods = {
    "__init__", "__post_init__", "__lt__",   "__le__",   "__gt__",
    "__ge__",   "__eq__",        "__hash__", "__str__",  "__repr__",
    "__len__",  "__bool__",      "__call__", "__next__", "__getitem__"};

int DepthOf(const Class& self) { return self.base != nullptr ? 1 + DepthOf(*self.base) : 1; }

void ReadBase(Environment& env, const Expr& base, bool is_followed_by_enum, Class& self) {
  const std::string builtin = env.BuiltinNameOf(base);
  const Symbol* const symbol = env.FindQualified(base);
  if (builtin == "object" || builtin == "ABC" || builtin == "Protocol") return;
  if (builtin == "str" && is_followed_by_enum) return;
  if (self.base != nullptr || self.kind != Class::kPlain || base.keyword != nullptr) {
    return env.reporter.Error(base.span, "a class can have only one base",
                              "inherit from one, and keep an object of the other in an attribute");
  }
  if (builtin == "Enum" || builtin == "IntEnum") {
    self.kind = builtin == "Enum" ? Class::kEnum : Class::kIntEnum;
  } else if (builtin.ends_with("Error") || builtin == "Exception") {
    env.reporter.Error(base.span, "a model cannot have exceptions of its own",
                       "return a value that says what happened, or use `interrupt(cause)`");
  } else if (symbol == nullptr || symbol->named_class == nullptr) {
    if (env.tree.doubtful_names.contains(RootOf(base).name)) return;
    env.reporter.Error(base.span, "a base must be one of your own classes, and be defined above",
                       builtin == "NamedTuple"
                           ? HintForName(builtin)
                           : "to build on a Resource or a list, keep one in an attribute");
  } else if (symbol->named_class->kind >= Class::kEnum) {
    env.reporter.Error(base.span, "an enum cannot be inherited from",
                       "list all the members in one");
  } else if (DepthOf(*symbol->named_class) == kMaxInheritanceDepth) {
    env.reporter.Error(base.span,
                       Text("classes inherit more than ", kMaxInheritanceDepth, " deep"));
  } else {
    self.base = symbol->named_class;
  }
}

ClassMember::Kind KindOfMethod(Environment& env, Definition& method) {
  ClassMember::Kind kind = ClassMember::kMethod;
  for (const Expr* decorator : method.decorators) {
    const std::string name = env.BuiltinNameOf(*decorator);
    if (name == "property" || name == "staticmethod") {
      kind = name == "property" ? ClassMember::kProperty : ClassMember::kStaticMethod;
    } else if (decorator->kind == ExprKind::kAttribute && decorator->name == "setter") {
      method.name += "=";
    } else if (name != "abstractmethod") {
      env.reporter.Error(
          decorator->span, "a method can be only a `@property` or a `@staticmethod`",
          name == "classmethod" ? "make it a `@staticmethod` that names its class" : "remove this");
    }
  }
  if (kind != ClassMember::kStaticMethod &&
      (method.fields.empty() || method.fields[0].is_starred)) {
    env.reporter.Error(method.span, "a method takes its object as its first parameter",
                       Text("write `def ", method.name, "(self):`"));
    return ClassMember::kStaticMethod;
  }
  return kind;
}

void NoteAssignedAttributes(const Definition& method, Class& self) {
  std::vector<std::string> names;
  VisitAll(method.body, [&](const Stmt& stmt) {
    if (stmt.kind == StmtKind::kUpdate) return;
    for (const Expr* target : stmt.targets) {
      ForEachPlace(*target, [&](const Expr& place) {
        const bool is_of_self = place.kind == ExprKind::kAttribute &&
                                place.operands[0]->kind == ExprKind::kName &&
                                place.operands[0]->name == method.fields[0].name->name;
        if (is_of_self) names.push_back(place.name);
      });
    }
  });
  std::vector<std::string>& all = self.assigned_by_methods;
  all.insert(method.name == "__init__" ? all.begin() : all.end(), names.begin(), names.end());
}

void DeclareMethod(Environment& env, Definition& method, Class& self) {
  const std::string& name = method.name;
  if (method.is_class) {
    return env.reporter.Error(method.span, "a class is defined at top level only", "move it there");
  }
  if (name.starts_with("__") && name.ends_with("__") &&
      std::ranges::count(kSpecialMethods, name) == 0) {
    env.reporter.Error(method.span, Text("a model's classes have no ", Quote(name)),
                       "give the method a plain name, and call it by that");
  }
  const ClassMember::Kind kind = KindOfMethod(env, method);
  Symbol* const symbol = env.tree.AddSymbol({.kind = SymbolKind::kFunction,
                                             .name = self.name + "." + name,
                                             .span = method.span,
                                             .definition = &method});
  if (!self.members.emplace(name, ClassMember{kind, &method, symbol}).second) {
    env.reporter.Error(method.span, Text(Quote(self.name), " already has a ", Quote(name)),
                       "give one of them another name");
  }
  env.modules.defines_get |= name == "get";
  if (kind != ClassMember::kStaticMethod) NoteAssignedAttributes(method, self);
}

}  // namespace

Class& DeclareClass(Environment& env, Definition& definition) {
  Class& self =
      env.tree.AddClass(Class::kPlain, env.module.prefix() + definition.name, definition.span);
  for (const Expr* base : definition.bases)
    ReadBase(env, *base, env.BuiltinNameOf(*definition.bases.back()) == "Enum", self);
  const bool has_fields = ReadClassDecorators(env, definition, self);
  for (Stmt* stmt : definition.body) {
    if (stmt->kind == StmtKind::kDefinition) DeclareMethod(env, *stmt->definition, self);
  }
  if (self.kind >= Class::kEnum) {
    DeclareEnum(env, definition, self);
    return self;
  }
  if (has_fields) DeclareFields(env, definition, self);
  self.has_own_constructor =
      !has_fields && (self.members.contains("__init__") ||
                      (self.base != nullptr && self.base->has_own_constructor));
  ForEachBinding(env.tree, definition.body, [&](const Stmt& stmt, const Expr& name) {
    if (stmt.value != nullptr) DeclareClassVariable(env, self, name.name, name.span);
  });
  return self;
}

void ResolveClass(Environment& env, Definition& definition, Class& self, Block& block) {
  Scope& scope = env.scopes.emplace_back();
  for (const auto& [name, member] : self.members) scope[name] = member.variable;
  if (self.kind >= Class::kEnum) ResolveEnum(env, definition, self, block);
  if (self.kind == Class::kDataclass) ResolveFields(env, self, block);
  for (Stmt* stmt : definition.body) {
    if (stmt->kind == StmtKind::kDefinition) {
      if (!stmt->definition->is_class) ResolveMethod(env, *stmt->definition, self, block);
    } else if (stmt->kind == StmtKind::kAssign || stmt->kind == StmtKind::kPass) {
      if (stmt->value != nullptr) ResolveStatement(env, *stmt, block);
    } else {
      env.reporter.Error(stmt->span, "a class holds only variables and methods",
                         "move this into a method, or out of the class");
    }
  }
  env.scopes.pop_back();
}

Symbol* DeclareClassVariable(Environment& env, Class& self, const std::string& name,
                             SourceSpan span) {
  Symbol*& variable = self.members[name].variable;
  if (variable == nullptr) {
    variable = env.tree.AddSymbol(
        {.kind = SymbolKind::kGlobal, .name = self.name + "." + name, .span = span});
  }
  return variable;
}

}  // namespace manyrun::language
