#ifndef MANYRUN_ENGINE_LANGUAGE_CHECK_TYPES_H_
#define MANYRUN_ENGINE_LANGUAGE_CHECK_TYPES_H_

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/diagnostics/diagnostic.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

enum class TypeKind {
  kError,  // The type of code whose error has been reported. It unifies with every type.
  kNumber,
  kProcess,
  kResource,
  kContainer,
  kSignal,
  kSchedule,
  kTally,
  kCounter,
  kLevel,
  kStore,  // This kind and those below have many types each.
  kList,
  kTuple,
  kRecord,
  kUnknown,
};

// The only type of a kind before kStore.
constexpr TypeId SoleType(TypeKind kind) { return static_cast<TypeId>(kind); }
inline constexpr TypeId kErrorType = SoleType(TypeKind::kError);
inline constexpr TypeId kNumberType = SoleType(TypeKind::kNumber);

constexpr bool IsHandle(TypeKind kind) {
  return kind >= TypeKind::kProcess && kind <= TypeKind::kStore;
}
constexpr bool IsSequence(TypeKind kind) {
  return kind == TypeKind::kList || kind == TypeKind::kTuple;
}

// As an annotation spells it.
std::string_view NameOf(TypeKind kind);

// The types of a model, inferred by unification. Two list types become one only when a value may
// pass between them, so a type also stands for all the lists that may be the same list.
class TypeTable {
 public:
  enum class Fit { kYes, kNo, kCircular, kTooLarge };

  // Who changes a list or record of some type.
  enum class Changes { kNobody, kItsMaker, kAnybody };

  TypeTable();

  TypeId Unknown() { return Make(TypeKind::kUnknown, {}, {}); }
  TypeId Make(TypeKind kind, std::vector<TypeId> parts, SourceSpan origin);
  TypeId MakeRecord(const Definition& record);

  TypeKind kind(TypeId type) const { return node(type).kind; }
  // The item of a list or store; the items of a tuple.
  std::span<const TypeId> parts(TypeId type) const { return node(type).parts; }
  const Definition& record(TypeId type) const { return *node(type).record; }

  Fit Unify(TypeId a, TypeId b);

  // Runs `then` at once if the type's kind is known, else in a RunReady after it has become so.
  // Never runs it for kError.
  void WhenKnown(TypeId type, std::function<void()> then);
  void RunReady();

  // Returns where a type was made that has since outgrown the limits, or null. Once this has
  // returned null, it is safe to walk any type recursively.
  const SourceSpan* FindTooLarge() const;

  // The type in words, for a message: "a list of numbers".
  std::string Describe(TypeId type) const { return Describe(type, false, 0); }

  Changes changes(TypeId type) const { return node(type).changes; }
  void NoteChange(TypeId type, Changes changes);

 private:
  struct Node {
    TypeKind kind = TypeKind::kUnknown;
    std::vector<TypeId> parts;
    SourceSpan origin;
    const Definition* record = nullptr;
    Changes changes = Changes::kNobody;
    std::vector<std::function<void()>> waiting;
  };

  TypeId Root(TypeId type) const;
  const Node& node(TypeId type) const { return nodes_[Root(type)]; }
  Fit Unify(TypeId a, TypeId b, int depth);
  Fit Bind(TypeId unknown, TypeId type);
  Fit Measure(TypeId type, TypeId forbidden, int depth, int& size) const;
  std::string Describe(TypeId type, bool plural, int depth) const;

  std::deque<Node> nodes_;
  mutable std::vector<TypeId> parents_;  // A union-find forest, with path compression.
  std::deque<std::function<void()>> ready_;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_CHECK_TYPES_H_
