#include "engine/language/names/declarations.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "engine/language/names/classes.h"
#include "engine/language/names/environment.h"
#include "engine/language/syntax/hints.h"

namespace manyrun::language {
namespace {

Symbol* DeclareGlobal(Environment& env, SymbolKind kind, const std::string& name, SourceSpan span) {
  Symbol*& symbol = env.module.globals[name];
  if (symbol == nullptr) {
    symbol = env.tree.AddSymbol({.kind = kind, .name = env.module.prefix() + name, .span = span});
  }
  return symbol;
}

void ReportRedefinition(Environment& env, const Symbol& earlier, const std::string& name,
                        SourceSpan span) {
  const bool is_nearby = earlier.span.file == span.file && earlier.span.line != 0;
  env.reporter.Error(span,
                     is_nearby ? Text(Quote(name), " is also defined on line ", earlier.span.line)
                               : Text(Quote(name), " is also imported"),
                     "give one of them another name");
}

void DeclareDefinition(Environment& env, Definition& definition) {
  // As in Python, a definition replaces something that was imported earlier.
  const Symbol* const earlier = env.Find(definition.name);
  if (earlier != nullptr && earlier->span.file == env.module.file && earlier->span.line != 0) {
    return ReportRedefinition(env, *earlier, definition.name, definition.span);
  }
  env.module.globals.erase(definition.name);
  Symbol& symbol =
      *DeclareGlobal(env, definition.is_class ? SymbolKind::kClass : SymbolKind::kFunction,
                     definition.name, definition.span);
  symbol.definition = &definition;
  if (definition.is_class) symbol.named_class = &DeclareClass(env, definition);
}

// A variable that is imported is copied, as in Python. Anything else is shared.
void BindImported(Environment& env, Symbol& symbol, const Expr& alias) {
  if (symbol.is_variable()) {
    DeclareGlobal(env, SymbolKind::kGlobal, alias.name, alias.span);
    return;
  }
  Symbol*& bound = env.module.globals[alias.name];
  if (bound != nullptr && bound->span.file == env.module.file && bound->span.line != 0) {
    return ReportRedefinition(env, *bound, alias.name, alias.span);
  }
  bound = &symbol;
}

void RefuseImport(Environment& env, const Import& import) {
  const Expr& module = *import.module.name;
  std::vector<std::string_view> names;
  for (const auto& [name, alias] : import.names) {
    names.push_back(name->name);
    env.tree.doubtful_names.insert(alias->name);
  }
  if (import.is_from && names.empty()) names = {"*"};
  env.tree.doubtful_names.insert(import.module.alias->name);
  const std::string package = module.name.substr(0, module.name.find('.'));
  env.reporter.Error(module.span, Text("there is no module called ", Quote(module.name)),
                     IsFamiliarModule(package) ? HintForImport(package, names)
                     : !HintForModule(package).empty()
                         ? std::string(HintForModule(package))
                         : Text("put `", package, ".sim` or `", package,
                                ".py` beside the model, or see the manual for the standard ones"));
}

std::vector<std::string> PublicNamesOf(const Module& module) {
  std::vector<std::string> names;
  for (const auto& [name, symbol] : module.globals) {
    if (!name.starts_with('_')) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

void DeclareImport(Environment& env, Stmt& stmt, bool is_indented) {
  Import& import = const_cast<Import&>(*stmt.import);  // `import *` gets its names here.
  const Expr& name = *import.module.name;
  Module* const module = name.name == "builtins" ? nullptr : env.modules.Load(name.name);
  stmt.kind = StmtKind::kPass;  // Unless it turns out to have code to run.
  if (module == nullptr) return RefuseImport(env, import);
  if (!module->is_declared) {
    return env.reporter.Error(name.span, Text(Quote(name.name), " imports this file in turn"),
                              "move what they share into a module of its own");
  }
  bool has_code = module->file != kLibraryFile;
  for (const auto& [member, alias] : import.names) {
    if (const Module* const inner = env.modules.LoadSubmodule(*module, member->name)) {
      has_code |= inner->file != kLibraryFile;
    }
  }
  if (has_code && is_indented) {
    return env.reporter.Error(name.span,
                              name.name.starts_with("manyrun.") || name.name == "manyrun"
                                  ? "`manyrun.parts` is imported at top level only"
                                  : "a module of your own is imported at top level only",
                              "move this to the top of the file, without indentation");
  }
  stmt.kind = StmtKind::kImport;
  if (!import.is_from) {
    // As in Python, `import a.b` binds `a`, which then has `b`.
    const size_t dot = import.module.alias->name.find('.');
    if (dot != std::string::npos) {
      Module& package = *env.modules.Load(name.name.substr(0, dot));
      env.modules.LoadSubmodule(package, name.name.substr(dot + 1));
      return BindImported(
          env, *env.tree.AddSymbol({.kind = SymbolKind::kModule, .module = package.index}),
          *env.tree.NewName(package.name, name.span));
    }
    return BindImported(env,
                        *env.tree.AddSymbol({.kind = SymbolKind::kModule, .module = module->index}),
                        *import.module.alias);
  }
  for (const std::string& each :
       import.names.empty() ? PublicNamesOf(*module) : std::vector<std::string>()) {
    Expr* const expr = env.tree.NewName(each, name.span);
    import.names.push_back({expr, expr});
  }
  for (const auto& [member, alias] : import.names) {
    if (Symbol* const symbol = env.modules.FindMember(*module, member->name)) {
      BindImported(env, *symbol, *alias);
    } else {
      env.tree.doubtful_names.insert(alias->name);
      env.reporter.Error(member->span, Text(Quote(name.name), " has no ", Quote(member->name)),
                         DidYouMean(member->name, PublicNamesOf(*module),
                                    HintForName(Text(name.name, ".", member->name))));
    }
  }
}

// Imports and `global` statements reach the module from inside functions too.
void DeclareFromWithin(Environment& env, const Definition& definition) {
  VisitAll(definition.body, [&](Stmt& stmt) {
    if (stmt.kind == StmtKind::kImport) DeclareImport(env, stmt, /*is_indented=*/true);
    if (stmt.kind == StmtKind::kDefinition) DeclareFromWithin(env, *stmt.definition);
    if (stmt.kind != StmtKind::kGlobal) return;
    for (const Expr* name : stmt.targets) {
      DeclareGlobal(env, SymbolKind::kGlobal, name->name, name->span);
    }
  });
}

}  // namespace

void DeclareGlobals(Modules& modules, Module& module) {
  Environment env(modules, module);
  std::vector<const Definition*> definitions;
  for (Stmt* outer : module.body) {
    VisitAll(Block{outer}, [&](Stmt& stmt) {
      if (stmt.kind == StmtKind::kImport) DeclareImport(env, stmt, &stmt != outer);
      if (stmt.kind != StmtKind::kDefinition) return;
      DeclareDefinition(env, *stmt.definition);
      definitions.push_back(stmt.definition);
    });
  }
  ForEachBinding(env.tree, module.body, [&](const Stmt& stmt, const Expr& name) {
    if (stmt.kind == StmtKind::kDefinition) return;
    const Symbol* const earlier = env.Find(name.name);
    if (earlier != nullptr && earlier->kind == SymbolKind::kConstant)
      module.globals.erase(name.name);
    Symbol& symbol = *DeclareGlobal(env, SymbolKind::kGlobal, name.name, name.span);
    const bool is_assigned = stmt.kind != StmtKind::kGlobal && stmt.kind != StmtKind::kFor;
    if (is_assigned && symbol.is_variable()) module.first_values.emplace(name.name, stmt.value);
    if (module.file != kLibraryFile) return;
    // The library's top level never runs, so its variables are constants.
    symbol.kind = SymbolKind::kConstant;
    symbol.constant = stmt.value;
  });
  for (const Definition* definition : definitions) DeclareFromWithin(env, *definition);
}

void ForEachBinding(SyntaxTree& tree, const Block& block,
                    absl::FunctionRef<void(const Stmt&, const Expr& name)> visit) {
  VisitAll(block, [&](const Stmt& stmt) {
    if (stmt.kind == StmtKind::kDefinition) {
      visit(stmt, *tree.NewName(stmt.definition->name, stmt.definition->span));
    }
    if (stmt.kind == StmtKind::kDelete) return;
    for (const Expr* target : stmt.targets) {
      ForEachBoundName(*target, [&](const Expr& name) { visit(stmt, name); });
    }
  });
}

}  // namespace manyrun::language
