// The scopes around the code that is being resolved.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_ENVIRONMENT_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_ENVIRONMENT_H_

#include <string>
#include <string_view>
#include <vector>

#include "engine/language/names/modules.h"

namespace manyrun::language {

class Environment {
 public:
  Environment(Modules& modules, Module& module);

  // The innermost symbol of this name, or null.
  Symbol* Find(const std::string& name) const;
  // What a name or a dotted name refers to, if that is known without running anything; else null.
  Symbol* FindQualified(const Expr& expr) const;
  // The name of the built-in that `expr` refers to, such as "dataclass" for `dc.dataclass`. It is
  // empty if `expr` is anything else.
  std::string BuiltinNameOf(const Expr& expr) const;
  std::vector<std::string> VisibleNames() const;

  // Finds the name in the innermost scope, or adds it as a variable of the present function.
  Symbol* Declare(SymbolKind kind, const Expr& name);
  Symbol* AddHiddenGlobal(std::string name, SourceSpan span);

  // Notes that the present function uses the symbol, which it may have to capture.
  void NoteUse(Symbol& symbol);

  // Reports an error, and makes `expr` a kError.
  void Refuse(Expr& expr, std::string_view message, std::string_view hint = "") const;

  Definition& function() const { return *functions.back(); }
  bool is_top_level() const { return functions.size() == 1; }

  Modules& modules;
  SyntaxTree& tree;
  Reporter& reporter;
  Module& module;
  std::vector<Scope> scopes;           // Those within the module's globals, outermost first.
  std::vector<Definition*> functions;  // The top level, and then those being defined.
  Class* method_class = nullptr;       // Whose method is being defined, if any.
  Stmt* loop = nullptr;
  bool is_handling = false;  // Within an `except` block.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_ENVIRONMENT_H_
