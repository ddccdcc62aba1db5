#ifndef MANYRUN_ENGINE_LANGUAGE_TYPES_TYPES_H_
#define MANYRUN_ENGINE_LANGUAGE_TYPES_TYPES_H_

// The types of a model. Each variable and expression has a type of its own, which says what values
// can reach it: values of one kind, and perhaps None. TypeSolver works that out.

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/container/node_hash_map.h"
#include "engine/language/syntax/classes.h"

namespace manyrun::language {

enum class TypeKind : uint8_t {
  kError,  // The type of code whose error has been reported. It fits anywhere.
  kNumber,
  kString,
  kProcess,
  kResource,
  kContainer,
  kSignal,
  kSchedule,
  kLog,  // It has a structure without parts, which tells what logs may meet and so share columns.
  kTally,
  kCounter,
  kLevel,
  kState,  // The kinds from here to kSet have parts.
  kStore,
  kEvent,
  kList,
  kTuple,
  kDict,
  kSet,
  kInstance,  // An object of one of the model's classes, or a function.
  kUnknown,   // No value reaches it, unless None does.
};

// For a kind before kState: the type of its values, without None.
constexpr TypeId SoleType(TypeKind kind) { return static_cast<TypeId>(kind); }
inline constexpr TypeId kErrorType = SoleType(TypeKind::kError);
inline constexpr TypeId kNumberType = SoleType(TypeKind::kNumber);
inline constexpr TypeId kStringType = SoleType(TypeKind::kString);
inline constexpr TypeId kNoneType = SoleType(TypeKind::kState);

constexpr bool IsHandle(TypeKind kind) {
  return kind >= TypeKind::kProcess && kind <= TypeKind::kEvent;
}
constexpr bool IsSequence(TypeKind kind) {
  return kind == TypeKind::kList || kind == TypeKind::kTuple;
}
constexpr bool IsHashTable(TypeKind kind) {
  return kind == TypeKind::kDict || kind == TypeKind::kSet;
}
// Unless its class says otherwise.
constexpr bool IsFalseOnlyIfNone(TypeKind kind) {
  return kind == TypeKind::kInstance || (IsHandle(kind) && kind != TypeKind::kStore);
}
constexpr bool HasParts(TypeKind kind) {
  return kind >= TypeKind::kState && kind <= TypeKind::kSet;
}
// Whether a loop can visit it. A State or an Event has a part only for the type of its value.
constexpr bool HasItems(TypeKind kind) {
  return HasParts(kind) && kind != TypeKind::kState && kind != TypeKind::kEvent;
}

// The parts of a dict's type. The factory is that of a defaultdict.
enum DictPart { kKeyPart, kValuePart, kFactoryPart, kDictParts };

// As an annotation spells it.
std::string_view NameOf(TypeKind kind);

// The kind of the values that a resolved annotation allows, or kUnknown for any.
TypeKind KindNamedBy(const Expr& annotation);

class TypeTable {
 public:
  // Who changes a list, dict or set of some type.
  enum class Changes { kNobody, kItsMaker, kAnybody };

  struct Facts {
    TypeKind kind = TypeKind::kUnknown;
    bool may_be_none = false;
    bool is_constant = false;  // Nothing flows into it.
    int32_t structure = -1;
    absl::InlinedVector<Class*, 1> classes;
  };

  // The parts of a container that is made at one place. Those that may meet in a variable form a
  // set, which therefore stands for all the lists that may be the same list.
  struct Structure {
    std::vector<TypeId> parts;
    TypeId rest = 0;  // Of a tuple: all its items, if its size turns out to vary.
    // These two hold for the whole set, in its root.
    bool varies_in_size = false;
    Changes changes = Changes::kNobody;
  };

  TypeTable();

  // A type that values can flow into.
  TypeId Unknown() { return Add({}); }
  // A container whose parts are unknown as yet.
  TypeId Make(TypeKind kind, size_t part_count);
  TypeId Make(TypeKind kind) { return Make(kind, kind == TypeKind::kDict ? kDictParts : 1); }
  TypeId MakeTupleOfAnySize();
  TypeId Of(Class& type);
  // A process that runs the function, or any function if that is null. It has a class, whose
  // `function` is that one, so that a `join` can find its result.
  TypeId ProcessOf(Definition* function);
  // That of an annotation. Naming a class does not say that it has objects.
  TypeId AnyObject() { return Add({.kind = TypeKind::kInstance, .is_constant = true}); }

  TypeKind kind(TypeId type) const { return facts_[type].kind; }
  bool may_be_none(TypeId type) const { return facts_[type].may_be_none; }
  // The classes that an object may have. For a number, the IntEnums that it may be a member of.
  std::span<Class* const> classes(TypeId type) const {
    return kind(type) == TypeKind::kProcess ? std::span<Class* const>() : origins(type);
  }
  // As `classes`, but for a process it has a class for each function that the process may run.
  std::span<Class* const> origins(TypeId type) const { return facts_[type].classes; }
  // The item of a list, set or store; the value of an event; the items of a tuple; or each
  // DictPart.
  std::span<const TypeId> parts(TypeId type) const;
  TypeId rest(TypeId tuple) const { return structures_[facts_[tuple].structure].rest; }
  bool varies_in_size(TypeId tuple) const { return structures_[SetOf(tuple)].varies_in_size; }
  bool IsFixedTuple(TypeId type) const {
    return kind(type) == TypeKind::kTuple && !varies_in_size(type);
  }

  Changes changes(TypeId type) const;
  void NoteChange(TypeId type, Changes changes);

  // The type in words, for a message: "a list of numbers".
  std::string Describe(TypeId type) const { return Describe(type, false, 0); }

  // The root of the set that the structure of a type with parts belongs to.
  int32_t SetOf(TypeId type) const;

  // For the solver.
  size_t size() const { return facts_.size(); }
  Facts& facts(TypeId type) { return facts_[type]; }
  Structure& structure(int32_t index) { return structures_[index]; }
  void Join(int32_t root, int32_t other_root) { parents_[other_root] = root; }

 private:
  TypeId Add(Facts facts);
  std::string Describe(TypeId type, bool plural, int depth) const;
  std::string Noun(TypeId type) const;

  std::deque<Facts> facts_;
  std::deque<Structure> structures_;
  absl::node_hash_map<const Definition*, Class> process_classes_;
  mutable std::vector<int32_t> parents_;  // A union-find forest of the structures.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_TYPES_TYPES_H_
