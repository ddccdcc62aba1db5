#include "engine/language/types/types.h"

#include <algorithm>
#include <utility>

#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

std::string_view NameOf(TypeKind kind) {
  constexpr std::string_view kNames[] = {
      "value",    "number", "string", "Process", "Resource", "Container", "Signal",
      "Schedule", "Log",    "Tally",  "Counter", "Level",    "State",     "Store",
      "Event",    "list",   "tuple",  "dict",    "set",      "object",    "value"};
  return kNames[static_cast<int>(kind)];
}

TypeKind KindNamedBy(const Expr& annotation) {
  if (const Class* const named = annotation.named_class) {
    return named->kind == Class::kIntEnum ? TypeKind::kNumber : TypeKind::kInstance;
  }
  for (TypeId kind = kNumberType; kind < SoleType(TypeKind::kInstance); ++kind) {
    if (annotation.name == NameOf(static_cast<TypeKind>(kind))) return static_cast<TypeKind>(kind);
  }
  return TypeKind::kUnknown;
}

TypeTable::TypeTable() {
  for (TypeId type = 0; type < kNoneType; ++type) {
    Add({.kind = static_cast<TypeKind>(type), .is_constant = true});
  }
  Add({.may_be_none = true, .is_constant = true});
}

TypeId TypeTable::Add(Facts facts) {
  facts_.push_back(std::move(facts));
  return static_cast<TypeId>(facts_.size() - 1);
}

TypeId TypeTable::Make(TypeKind kind, size_t part_count) {
  const int32_t index = parents_.emplace_back(static_cast<int32_t>(structures_.size()));
  Structure& structure = structures_.emplace_back();
  structure.parts.resize(part_count);
  for (TypeId& part : structure.parts) part = Unknown();
  if (kind == TypeKind::kTuple) structure.rest = Unknown();
  return Add({.kind = kind, .is_constant = true, .structure = index});
}

TypeId TypeTable::MakeTupleOfAnySize() {
  const TypeId tuple = Make(TypeKind::kTuple, 0);
  structures_.back().varies_in_size = true;
  return tuple;
}

TypeId TypeTable::Of(Class& type) {
  if (type.type == kErrorType) {
    type.type = Add({.kind = type.kind == Class::kIntEnum ? TypeKind::kNumber : TypeKind::kInstance,
                     .is_constant = true,
                     .classes = {&type}});
  }
  return type.type;
}

TypeId TypeTable::ProcessOf(Definition* function) {
  Class& type = process_classes_[function];
  if (type.type == kErrorType) {
    type.function = function;
    type.type = Add({.kind = TypeKind::kProcess, .is_constant = true, .classes = {&type}});
  }
  return type.type;
}

std::span<const TypeId> TypeTable::parts(TypeId type) const {
  if (!HasParts(kind(type))) return {};
  return structures_[facts_[type].structure].parts;
}

int32_t TypeTable::SetOf(TypeId type) const {
  int32_t at = facts_[type].structure;
  while (parents_[at] != at) at = parents_[at] = parents_[parents_[at]];
  return at;
}

TypeTable::Changes TypeTable::changes(TypeId type) const {
  return HasParts(kind(type)) ? structures_[SetOf(type)].changes : Changes::kNobody;
}

void TypeTable::NoteChange(TypeId type, Changes changes) {
  if (HasParts(kind(type)))
    structures_[SetOf(type)].changes = std::max(this->changes(type), changes);
  if (changes != Changes::kAnybody) return;
  for (Class* each : classes(type)) each->is_changed = true;
}

std::string TypeTable::Noun(TypeId type) const {
  if (kind(type) == TypeKind::kProcess) return "process";
  if (kind(type) != TypeKind::kInstance || classes(type).empty())
    return std::string(NameOf(kind(type)));
  const Class& first = *classes(type)[0];
  if (first.is_callable()) return "function";
  return Text(first.name, first.kind == Class::kDataclass ? " record"
                          : first.kind == Class::kEnum    ? " member"
                                                          : " object");
}

std::string TypeTable::Describe(TypeId type, bool plural, int depth) const {
  constexpr int kDeepest = 3;
  constexpr size_t kMostItems = 4;
  if (kind(type) == TypeKind::kUnknown && may_be_none(type)) return "None";
  std::string name = kind(type) == TypeKind::kTally && plural ? "Tallie" : Noun(type);
  if (plural) {
    name += name.ends_with('s') ? "es" : "s";
  } else {
    name = Text(std::string_view("AEIOo").find(name[0]) == name.npos ? "a " : "an ", name);
  }
  const std::span<const TypeId> inner = parts(type);
  if (inner.empty() || depth == kDeepest) return name;
  if (kind(type) != TypeKind::kTuple) {
    if (kind(inner[0]) == TypeKind::kUnknown) return name;
    if (kind(type) != TypeKind::kDict)
      return Text(name, " of ", Describe(inner[0], true, depth + 1));
    return Text(name, " from ", Describe(inner[kKeyPart], true, depth + 1), " to ",
                Describe(inner[kValuePart], true, depth + 1));
  }
  if (inner.size() > kMostItems) return Text(name, " of ", inner.size(), " items");
  std::string items;
  for (const TypeId part : inner)
    items += Text(items.empty() ? "" : ", ", Describe(part, false, depth + 1));
  return Text(name, " (", items, ")");
}

}  // namespace manyrun::language
