#include "engine/language/names/modules.h"

#include <algorithm>
#include <array>
#include <optional>

#include "engine/language/library/library.h"
#include "engine/language/names/declarations.h"
#include "engine/language/names/statements.h"
#include "engine/language/syntax/lexer.h"
#include "engine/language/syntax/parser.h"
#include "engine/language/syntax/unicode.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

// The compiler itself provides all that these have.
constexpr std::array<std::string_view, 8> kModulesWithoutCode = {
    "__future__", "abc",     "collections.abc", "dataclasses",
    "enum",       "manyrun", "manyrun.model",   "typing"};

// The members of standard modules that need no code. Any name at all may come from `typing`.
constexpr std::pair<std::string_view, std::string_view> kProvidedMembers[] = {
    {"abc", "ABC"},
    {"abc", "abstractmethod"},
    {"dataclasses", "dataclass"},
    {"dataclasses", "field"},
    {"enum", "Enum"},
    {"enum", "IntEnum"},
    {"enum", "auto"},
    {"enum", "unique"},
    {"itertools", "combinations"},
    {"itertools", "permutations"},
    {"itertools", "product"},
    {"math", "ceil"},
    {"math", "cos"},
    {"math", "exp"},
    {"math", "floor"},
    {"math", "log"},
    {"math", "sin"},
    {"math", "sqrt"},
    {"typing", "Any"},
    {"typing", "Callable"},
    {"typing", "Optional"}};

bool HasEveryName(std::string_view module) {
  return module == "typing" || module == "collections.abc" || module == "__future__" ||
         module == "manyrun.model";
}

}  // namespace

// Which of its files holds a part is no concern of traces and streams.
std::string Module::prefix() const {
  if (file <= 0) return "";
  return Text(name.starts_with(kPartsPackage) ? kPartsPackage : std::string_view(name), ".");
}

Modules::Modules(std::vector<Source> sources, SyntaxTree& tree, Reporter& reporter)
    : sources_(std::move(sources)), tree_(tree), reporter_(reporter) {
  for (const PartsFile& file : PartsFiles()) sources_.emplace_back(file.module_name(), file.text);
  tree.module_names = {""};
  for (const auto& [name, text] : sources_) tree.module_names.emplace_back(name);
}

Module& Modules::LoadModel(std::string_view text) { return Add("__main__", 0, text); }

Module* Modules::Load(const std::string& name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  if (std::ranges::count(kModulesWithoutCode, name) > 0) return &Add(name, kLibraryFile, "");
  if (const std::optional<std::string_view> text = LibraryModule(name)) {
    Module& module = Add(name, kLibraryFile, *text);
    ResolveModule(*this, module);
    return &module;
  }
  const auto own = std::ranges::find(sources_, name, &Source::first);
  if (own == sources_.end()) return nullptr;
  return &Add(name, static_cast<int>(own - sources_.begin()) + 1, own->second);
}

Module* Modules::LoadSubmodule(Module& package, const std::string& name) {
  Module* const module = Load(Text(package.name, ".", name));
  if (module != nullptr && !package.globals.contains(name)) {
    package.globals[name] = tree_.AddSymbol({.kind = SymbolKind::kModule, .module = module->index});
  }
  return module;
}

Symbol* Modules::FindMember(Module& module, const std::string& name) {
  if (const auto found = module.globals.find(name); found != module.globals.end()) {
    return found->second;
  }
  return module.file == kLibraryFile && HasEveryName(module.name) ? AddProvided(module, name)
                                                                  : nullptr;
}

Symbol* Modules::FindInLibrary(const std::string& module, const std::string& name) {
  return FindMember(*Load(module), name);
}

// It stands for a built-in, or for a name that only has a meaning as a decorator or an annotation.
Symbol* Modules::AddProvided(Module& module, const std::string& name) {
  const std::string qualified = module.name + "." + name;
  return module.globals[name] = tree_.AddSymbol(
             {.kind = SymbolKind::kConstant,
              .name = name,
              .constant = tree_.NewName(IsBuiltinFunction(qualified) ? qualified : name, {})});
}

// Python would make a new local variable, and say nothing. That is refused wherever it looks as if
// the global was meant.
void Modules::ReportShadowing() {
  for (const auto& [local, global, first_value, is_update, is_in_class_or_closure] : shadowings_) {
    // As in `model = build()`, where the function has a `model` of its own.
    const bool is_built = first_value != nullptr && first_value->kind == ExprKind::kCall &&
                          first_value->operands[0]->symbol != nullptr;
    if (local->is_read && !is_update &&
        (!global->is_read_by_function || is_built || is_in_class_or_closure))
      continue;
    const std::string& name = local->name;
    const auto is_a = [value = first_value](std::string_view kind) {
      return value != nullptr && CallsBuiltin(*value, kind);
    };
    const std::string change = is_a("Counter") ? Text("write `", name, ".add(...)`")
                               : is_a("Level")
                                   ? Text("write `", name, ".set(...)` or `", name, ".add(...)`")
                                   : Text("start the function with `global ", name, "`");
    reporter_.Error(
        local->span,
        Text("this would make a new ", Quote(name), " inside ", Quote(local->owner->name),
             ", and leave the one of line ", global->span.line, " unchanged"),
        Text("to change that one, ", change, "; else use another name"));
  }
}

Module& Modules::Add(const std::string& name, int file, std::string_view text) {
  Module& module = modules_.emplace_back(
      Module{.name = name, .index = static_cast<int>(modules_.size()), .file = file});
  by_name_[name] = &module;
  // A full reporter stops the parser, but the compiler relies on the library's definitions.
  Reporter spare;
  Reporter& reporter = file == kLibraryFile && reporter_.full() ? spare : reporter_;
  if (const std::optional<std::string> decoded = DecodeSource(text, reporter, file)) {
    module.body = Parse(Tokenize(*decoded, reporter, file), tree_, reporter);
  }
  if (reporter.full()) module.body.clear();
  DeclareGlobals(*this, module);
  for (const auto& [owner, member] : kProvidedMembers) {
    if (owner == name) AddProvided(module, std::string(member));
  }
  module.is_declared = true;
  return module;
}

}  // namespace manyrun::language
