#include "engine/language/check/types.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/reporter.h"

namespace manyrun::language {

std::string_view NameOf(TypeKind kind) {
  constexpr std::string_view kNames[] = {"value",  "number",   "Process", "Resource", "Container",
                                         "Signal", "Schedule", "Tally",   "Counter",  "Level",
                                         "Store",  "list",     "tuple",   "record",   "value"};
  return kNames[static_cast<int>(kind)];
}

TypeTable::TypeTable() {
  for (TypeId type = 0; type < SoleType(TypeKind::kStore); ++type) Make(TypeKind{type}, {}, {});
}

TypeId TypeTable::Make(TypeKind kind, std::vector<TypeId> parts, SourceSpan origin) {
  nodes_.push_back({kind, std::move(parts), origin});
  return parents_.emplace_back(std::ssize(parents_));
}

TypeId TypeTable::MakeRecord(const Definition& record) {
  const TypeId type = Make(TypeKind::kRecord, {}, record.span);
  nodes_[type].record = &record;
  return type;
}

TypeId TypeTable::Root(TypeId type) const {
  while (parents_[type] != type) type = parents_[type] = parents_[parents_[type]];
  return type;
}

TypeTable::Fit TypeTable::Unify(TypeId a, TypeId b) { return Unify(a, b, 0); }

TypeTable::Fit TypeTable::Unify(TypeId a, TypeId b, int depth) {
  a = Root(a);
  b = Root(b);
  if (a == b) return Fit::kYes;
  const Node& first = nodes_[a];
  const Node& second = nodes_[b];
  if (first.kind == TypeKind::kUnknown) return Bind(a, b);
  if (second.kind == TypeKind::kUnknown) return Bind(b, a);
  if (a == kErrorType || b == kErrorType) return Fit::kYes;
  if (first.kind != second.kind || first.kind == TypeKind::kRecord ||
      first.parts.size() != second.parts.size()) {
    return Fit::kNo;
  }
  if (depth >= kMaxTypeDepth) return Fit::kTooLarge;
  for (size_t i = 0; i < first.parts.size(); ++i) {
    if (const Fit fit = Unify(first.parts[i], second.parts[i], depth + 1); fit != Fit::kYes)
      return fit;
  }
  parents_[std::max(a, b)] = std::min(a, b);
  return Fit::kYes;
}

TypeTable::Fit TypeTable::Bind(TypeId unknown, TypeId type) {
  int size = 0;
  const Fit fit = Measure(type, unknown, 0, size);
  if (fit != Fit::kYes) type = kErrorType;
  parents_[unknown] = type;
  std::vector<std::function<void()>> waiting = std::move(nodes_[unknown].waiting);
  if (Node& target = nodes_[type]; target.kind == TypeKind::kUnknown) {
    if (target.waiting.size() < waiting.size()) target.waiting.swap(waiting);
    std::ranges::move(waiting, std::back_inserter(target.waiting));
  } else if (type != kErrorType) {
    std::ranges::move(waiting, std::back_inserter(ready_));
  }
  return fit;
}

TypeTable::Fit TypeTable::Measure(TypeId type, TypeId forbidden, int depth, int& size) const {
  if (Root(type) == forbidden) return Fit::kCircular;
  if (depth > kMaxTypeDepth || ++size > kMaxTypeSize) return Fit::kTooLarge;
  for (const TypeId part : parts(type)) {
    if (const Fit fit = Measure(part, forbidden, depth + 1, size); fit != Fit::kYes) return fit;
  }
  return Fit::kYes;
}

void TypeTable::WhenKnown(TypeId type, std::function<void()> then) {
  Node& root = nodes_[Root(type)];
  if (root.kind == TypeKind::kUnknown) {
    root.waiting.push_back(std::move(then));
  } else if (root.kind != TypeKind::kError) {
    then();
  }
}

void TypeTable::RunReady() {
  for (; !ready_.empty(); ready_.pop_front()) ready_.front()();
}

const SourceSpan* TypeTable::FindTooLarge() const {
  for (TypeId type = 0; type < std::ssize(nodes_); ++type) {
    int size = 0;
    if (parents_[type] == type && Measure(type, -1, 0, size) != Fit::kYes)
      return &nodes_[type].origin;
  }
  return nullptr;
}

void TypeTable::NoteChange(TypeId type, Changes changes) {
  Node& root = nodes_[Root(type)];
  root.changes = std::max(root.changes, changes);
}

std::string TypeTable::Describe(TypeId type, bool plural, int depth) const {
  constexpr int kDeepest = 3;
  constexpr size_t kMostItems = 4;
  const Node& root = node(type);
  std::string name(root.kind == TypeKind::kRecord ? root.record->name : NameOf(root.kind));
  if (root.kind == TypeKind::kRecord) name += " record";
  if (root.kind == TypeKind::kProcess) name = "process";
  if (root.kind == TypeKind::kTally && plural) name = "Tallie";
  if (plural) {
    name += name.ends_with('s') ? "es" : "s";
  } else {
    name = Text(std::string_view("AEIO").find(name[0]) == name.npos ? "a " : "an ", name);
  }
  if (root.parts.empty() || depth == kDeepest) return name;
  if (root.kind != TypeKind::kTuple) {
    if (kind(root.parts[0]) == TypeKind::kUnknown) return name;
    return Text(name, " of ", Describe(root.parts[0], true, depth + 1));
  }
  if (root.parts.size() > kMostItems) return Text(name, " of ", root.parts.size(), " items");
  std::string items;
  for (const TypeId part : root.parts)
    items += Text(items.empty() ? "" : ", ", Describe(part, false, depth + 1));
  return Text(name, " (", items, ")");
}

}  // namespace manyrun::language
