// The files of a model: the model itself, its own modules, and those of the standard library.

#ifndef MANYRUN_ENGINE_LANGUAGE_NAMES_MODULES_H_
#define MANYRUN_ENGINE_LANGUAGE_NAMES_MODULES_H_

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

using Scope = absl::flat_hash_map<std::string, Symbol*>;

struct Module {
  // What goes before the names of its functions and variables.
  std::string prefix() const;

  std::string name;
  int index = 0;
  int file = kLibraryFile;
  bool is_declared = false;  // It is false while the modules that this one imports are loaded.
  bool has_run = false;      // Its body has been made part of the top level.
  Block body;
  Scope globals;
  // The names that its top level assigns, other than loop variables, each with its first value.
  absl::flat_hash_map<std::string, const Expr*> first_values;
};

// A local variable with the name of a global. It may be a `global` statement that was forgotten.
struct Shadowing {
  const Symbol* local;
  const Symbol* global;
  const Expr* first_value;  // Of the global.
  bool is_update;
  bool is_in_class_or_closure;
};

class Modules {
 public:
  using Source = std::pair<std::string, std::string_view>;  // A module's name and text.

  Modules(std::vector<Source> sources, SyntaxTree& tree, Reporter& reporter);

  // These parse a file once, and declare its globals.
  Module& LoadModel(std::string_view text);
  Module* Load(const std::string& name);  // Null if there is no such module.

  // For `from package import name`. If that is a module, it becomes a member of the package.
  Module* LoadSubmodule(Module& package, const std::string& name);

  // What `module.name` refers to, or null.
  Symbol* FindMember(Module& module, const std::string& name);
  // A function of the standard library, such as ("builtins", "divmod"); or null.
  Symbol* FindInLibrary(const std::string& module, const std::string& name);

  void NoteShadowing(const Shadowing& shadowing) { shadowings_.push_back(shadowing); }
  void ReportShadowing();  // Once all names have been resolved.

  int NextOrder() { return ++order_; }
  bool defines_get = false;  // Whether any class has a method called `get`.

  Module& operator[](int index) { return modules_[index]; }
  SyntaxTree& tree() { return tree_; }
  Reporter& reporter() { return reporter_; }

 private:
  Symbol* AddProvided(Module& module, const std::string& name);
  Module& Add(const std::string& name, int file, std::string_view text);

  std::vector<Source> sources_;
  SyntaxTree& tree_;
  Reporter& reporter_;
  std::deque<Module> modules_;
  absl::flat_hash_map<std::string, Module*> by_name_;
  std::vector<Shadowing> shadowings_;
  int order_ = 0;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_NAMES_MODULES_H_
