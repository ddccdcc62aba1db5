// What each local name stands for, in the function that is being lowered.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_NAMES_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_NAMES_H_

#include <compare>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/language/lowering/builder.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// A variable, or one attribute of the `e` in `except ... as e`.
struct LocalName {
  const Symbol* symbol = nullptr;
  int attribute = 0;

  bool operator==(const LocalName&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const LocalName& name) {
    return Hash::combine(std::move(hash), name.symbol, name.attribute);
  }
};

// What `expr` names, if it is a name or an attribute of an exception. Otherwise it has no symbol.
inline LocalName LocalNameOf(const Expr& expr) {
  if (expr.kind == ExprKind::kName) return {expr.symbol};
  const Symbol* const owner = IsPart(expr) ? expr.operands[0]->symbol : nullptr;
  if (owner == nullptr || owner->kind != SymbolKind::kException) return {};
  return {owner, expr.field};
}

class LocalNames {
 public:
  explicit LocalNames(Builder& code) : code_(code) {}

  // Gives the symbol a variable, unless it has one.
  void Declare(const Symbol& symbol, ir::Type type) {
    if (!Has({&symbol})) homes_[{&symbol}] = {.is_variable = true, .id = code_.AddVariable(type)};
  }
  // For a name that is never assigned.
  void Bind(LocalName name, ValueId value) { homes_[name] = {.is_variable = false, .id = value}; }

  bool Has(LocalName name) const { return homes_.contains(name); }

  ValueId Read(LocalName name, SourceSpan span) {
    const Home home = homes_.at(name);
    return home.is_variable ? code_.Load(home.id, span) : home.id;
  }
  void Write(const Symbol& symbol, ValueId value, SourceSpan span) {
    code_.Store(homes_.at({&symbol}).id, value, span);
  }

 private:
  struct Home {
    bool is_variable;
    int32_t id;  // Of the variable, or else of the value.
  };

  Builder& code_;
  absl::flat_hash_map<LocalName, Home> homes_;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_NAMES_H_
