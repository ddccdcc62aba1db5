#include "engine/language/names/enums.h"

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/language/names/classes.h"
#include "engine/language/names/expressions.h"
#include "engine/language/syntax/cloning.h"
#include "engine/language/syntax/constant_folding.h"

namespace manyrun::language {
namespace {

bool DefinesMember(const Stmt& stmt) {
  return stmt.kind == StmtKind::kAssign && stmt.value != nullptr && stmt.targets.size() == 1 &&
         stmt.targets[0]->kind == ExprKind::kName;
}

using Literal = std::variant<double, std::string>;

// Works out `auto()`, and returns the value.
std::optional<Literal> ReadValue(Environment& env, Expr& value, double& latest) {
  if (value.kind == ExprKind::kCall && env.BuiltinNameOf(*value.operands[0]) == "auto") {
    BecomeNumber(value, latest + 1);
  }
  Fold(value);
  if (IsPlainString(value)) return value.format->pieces[0];
  if (value.kind == ExprKind::kNumber) return latest = value.number;
  return std::nullopt;
}

}  // namespace

void DeclareEnum(Environment& env, const Definition& definition, Class& self) {
  self.is_frozen = true;
  for (const char* name : {"name", "value"})
    self.fields.push_back({env.tree.NewName(name, self.span)});
  self.all_members = env.AddHiddenGlobal(self.name, self.span);
  self.members_by_name = env.AddHiddenGlobal(self.name + "[...]", self.span);
  self.members_by_value = env.AddHiddenGlobal(self.name + "(...)", self.span);
  self.names_by_value = env.AddHiddenGlobal(self.name + ".name", self.span);

  double latest = 0;
  std::map<Literal, Symbol*> by_value;
  for (Stmt* stmt : definition.body) {
    if (!DefinesMember(*stmt)) continue;
    const Expr& name = *stmt->targets[0];
    const std::optional<Literal> value = ReadValue(env, *stmt->value, latest);
    const bool is_whole = value && value->index() == 0 && latest == std::floor(latest);
    if (!value || (self.kind == Class::kIntEnum && !is_whole)) {
      env.Refuse(*stmt->value,
                 self.kind == Class::kIntEnum
                     ? "a member of an IntEnum must be a whole number, written out"
                     : "a member of an enum must be a number or a string, written out",
                 "write `auto()`, and keep other data in a dict by member");
    }
    if (self.members.contains(name.name)) {
      env.reporter.Error(name.span, Text(Quote(self.name), " already has a ", Quote(name.name)));
      continue;
    }
    // As in Python, a second member with the same value is another name for the first.
    Symbol*& member = by_value[value.value_or(name.name)];
    if (member != nullptr) {
      self.members[name.name].variable = member;
      continue;
    }
    member = DeclareClassVariable(env, self, name.name, name.span);
    member->is_hidden = true;
    if (self.kind != Class::kIntEnum) continue;
    stmt->value->named_class = &self;
    member->kind = SymbolKind::kConstant;
    member->constant = stmt->value;
    self.numbers.emplace_back(latest, name.name);
  }
}

void ResolveEnum(Environment& env, Definition& definition, Class& self, Block& block) {
  SyntaxTree& tree = env.tree;
  const SourceSpan span = self.span;
  std::vector<Expr*> all;
  std::vector<Expr*> by_name;
  std::vector<Expr*> by_value;
  std::vector<Expr*> names;
  std::erase_if(definition.body, [&](const Stmt* stmt) {
    if (!DefinesMember(*stmt)) return false;
    const Expr& name = *stmt->targets[0];
    Symbol& symbol = *self.members.at(name.name).variable;
    if (symbol.kind == SymbolKind::kFunction) return true;
    const auto text = [&] { return tree.NewString(name.name, span); };
    const auto value = [&] { return CloneExpr(tree, *stmt->value, span); };
    const auto member = [&] { return symbol.is_variable() ? tree.NewName(symbol, span) : value(); };
    by_name.insert(by_name.end(), {text(), member()});
    if (symbol.name != self.name + "." + name.name) return true;
    all.push_back(member());
    by_value.insert(by_value.end(), {value(), member()});
    names.insert(names.end(), {value(), text()});
    if (!symbol.is_variable()) return true;
    Symbol* const maker =
        tree.AddSymbol({.kind = SymbolKind::kClass, .name = self.name, .named_class = &self});
    symbol.assignments = 1;
    block.push_back(tree.NewAssignment(
        member(), tree.NewCall(tree.NewName(*maker, span), {text(), value()}, name.span)));
    return true;
  });
  const auto assign = [&](Symbol* table, ExprKind kind, std::vector<Expr*> items) {
    block.push_back(
        tree.NewAssignment(tree.NewName(*table, span), tree.NewExpr(kind, span, std::move(items))));
  };
  assign(self.all_members, ExprKind::kList, all);
  assign(self.members_by_name, ExprKind::kDict, by_name);
  assign(self.members_by_value, ExprKind::kDict, by_value);
  if (self.kind == Class::kIntEnum) assign(self.names_by_value, ExprKind::kDict, names);
}

}  // namespace manyrun::language
