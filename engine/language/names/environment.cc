#include "engine/language/names/environment.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "engine/bytecode/compile_limits.h"

namespace manyrun::language {

Environment::Environment(Modules& modules, Module& module)
    : modules(modules),
      tree(modules.tree()),
      reporter(modules.reporter()),
      module(module),
      functions{tree.functions[0]} {}

Symbol* Environment::Find(const std::string& name) const {
  for (const Scope& scope : std::views::reverse(scopes)) {
    if (const auto found = scope.find(name); found != scope.end()) return found->second;
  }
  const auto found = module.globals.find(name);
  return found != module.globals.end() ? found->second : nullptr;
}

Symbol* Environment::FindQualified(const Expr& expr) const {
  if (expr.kind == ExprKind::kName) return Find(expr.name);
  const Symbol* const owner =
      expr.kind == ExprKind::kAttribute ? FindQualified(*expr.operands[0]) : nullptr;
  if (owner == nullptr) return nullptr;
  if (owner->kind == SymbolKind::kModule)
    return modules.FindMember(modules[owner->module], expr.name);
  const ClassMember* const member =
      owner->kind == SymbolKind::kClass ? owner->named_class->Find(expr.name) : nullptr;
  return member != nullptr ? member->variable : nullptr;
}

std::string Environment::BuiltinNameOf(const Expr& expr) const {
  const Symbol* const symbol = FindQualified(expr);
  if (symbol == nullptr) return expr.kind == ExprKind::kName ? expr.name : "";
  return symbol->kind == SymbolKind::kConstant ? symbol->constant->name : "";
}

std::vector<std::string> Environment::VisibleNames() const {
  std::vector<std::string> names;
  for (const auto& [name, symbol] : module.globals) names.push_back(name);
  for (const Scope& scope : scopes) {
    for (const auto& [name, symbol] : scope) names.push_back(name);
  }
  std::ranges::sort(names);  // The order of a hash table changes from run to run.
  return names;
}

Symbol* Environment::Declare(SymbolKind kind, const Expr& name) {
  Symbol*& symbol = scopes.back()[name.name];
  if (symbol != nullptr) return symbol;
  symbol =
      tree.AddSymbol({.kind = kind, .name = name.name, .span = name.span, .owner = &function()});
  if (kind == SymbolKind::kLocal) function().locals.push_back(symbol);
  return symbol;
}

Symbol* Environment::AddHiddenGlobal(std::string name, SourceSpan span) {
  return tree.AddSymbol({.kind = SymbolKind::kGlobal,
                         .name = std::move(name),
                         .span = span,
                         .assignments = 1,
                         .is_hidden = true,
                         .is_fresh = false});
}

void Environment::NoteUse(Symbol& symbol) {
  if (symbol.owner == nullptr) return;
  for (Definition* inner : std::views::reverse(functions)) {
    if (inner == symbol.owner) return;
    symbol.is_captured = true;
    symbol.is_fresh = false;
    if (std::ranges::count(inner->captures, &symbol) > 0) return;
    if (inner->captures.size() == kMaxParameters) {
      return reporter.Error(
          inner->span,
          Text("this uses more than ", kMaxParameters, " variables of the functions around it"),
          "group them in lists or objects");
    }
    inner->captures.push_back(&symbol);
  }
}

void Environment::Refuse(Expr& expr, std::string_view message, std::string_view hint) const {
  reporter.Error(expr.span, message, hint);
  Become(expr, {});
}

}  // namespace manyrun::language
