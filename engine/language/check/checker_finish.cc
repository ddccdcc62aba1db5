#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/checker.h"
#include "engine/language/syntax/hints.h"

namespace manyrun::language {

void Checker::Finish() {
  types_.RunReady();
  for (const Expr* call : parameters_) FinishParameter(*call);
  if (const SourceSpan* origin = types_.FindTooLarge()) return RefuseTooLarge(*origin);
  FinishUntyped();
  for (const auto& [span, type] : ordered_) {
    if (reporter_.full() || IsOrderable(type)) continue;
    Refuse(span, Text(types_.Describe(type), " cannot be put in order"),
           "compare numbers, or tuples of them; `min`, `max` and `sorted` take `key=lambda item: "
           "...`");
  }
  for (const auto& [span, type] : identities_) {
    if (!CanBeNone(type))
      Refuse(span, "`is` compares only records, handles and None", "write `==` or `!=`");
  }
  for (const MaybeNone& none : nones_) CheckNone(none);
  record_nesting_.resize(tree_.records.size());
  for (const Definition& record : tree_.records) CheckRecord(record);
}

// An empty default is taken to be a list of numbers, unless its use says more.
void Checker::FinishParameter(const Expr& call) {
  TypeId type = call.type;
  for (int depth = 0; depth < kMaxTypeDepth && types_.kind(type) == TypeKind::kList; ++depth)
    type = types_.parts(type)[0];
  if (types_.Unify(type, kNumberType) != TypeTable::Fit::kYes) {
    Refuse(call.span, Text("a parameter cannot be ", types_.Describe(call.type)),
           "it is a number, or a list of numbers, nested or not");
  }
  types_.RunReady();
}

// What is still waiting for a type will never run. A member that no type has is a mistake even so.
void Checker::FinishUntyped() {
  for (const auto& [subject, type] : awaited_)
    subject->is_untyped |= types_.kind(type) == TypeKind::kUnknown;
  absl::flat_hash_set<std::string> known = tree_.doubtful_names;
  for (int kind = SoleType(TypeKind::kProcess); kind <= SoleType(TypeKind::kList); ++kind) {
    for (const std::string& name : BuiltinNames(TypeKind{kind})) known.insert(name);
  }
  for (const Definition& record : tree_.records) {
    for (const Field& field : record.fields) known.insert(field.name->name);
  }
  for (const Expr* member : members_) {
    const Expr& owner = *member->operands[0];
    if (!owner.is_untyped || known.contains(member->name) || reporter_.full()) continue;
    std::string hint =
        IsFamiliarModule(owner.name)
            ? HintForModuleMember(owner.name, member->name, IsBuiltinFunction(member->name))
            : std::string(HintForMember(member->name));
    if (hint.empty()) {
      std::vector<std::string> names(known.begin(), known.end());
      std::ranges::sort(names);
      hint = DidYouMean(member->name, names);
    }
    Refuse(member->name_span, Text("nothing in this model has a ", Quote(member->name)), hint);
  }
}

// Takes what is unknown to be a number, so that CheckNone refuses to order None.
bool Checker::IsOrderable(TypeId type) {
  if (!IsSequence(types_.kind(type)))
    return types_.Unify(type, kNumberType) == TypeTable::Fit::kYes;
  return std::ranges::all_of(types_.parts(type), [this](TypeId part) { return IsOrderable(part); });
}

bool Checker::CanBeNone(TypeId type) const {
  return types_.kind(type) != TypeKind::kNumber && !IsSequence(types_.kind(type));
}

void Checker::CheckNone(const MaybeNone& none) {
  if (CanBeNone(none.type) || reporter_.full()) return;
  const std::string needed = types_.Describe(none.type);
  if (!none.origin.empty()) {
    Refuse(none.span, Text(none.origin, ", but ", needed, " is needed"), none.hint);
  } else {
    Refuse(none.span, Text(needed, " cannot be None: only records and handles can"),
           types_.kind(none.type) == TypeKind::kNumber
               ? "use a number that cannot occur, such as `inf` or -1"
               : "use an empty list, or a record");
  }
}

void Checker::CheckRecord(const Definition& record) {
  for (const Field& field : record.fields) {
    const TypeKind kind = types_.kind(field.name->symbol->type);
    const bool has_default =
        field.default_value != nullptr && field.default_value->kind != ExprKind::kNone;
    if (has_default && (kind == TypeKind::kList || kind == TypeKind::kRecord)) {
      Refuse(field.default_value->span,
             Text("every ", Quote(record.name), " would share this one ", NameOf(kind)),
             "remove the default, and pass a new one for each");
    }
  }
  if (record_nesting_[record.index] != 0 || NestingOf(record.type, kMaxTypeDepth) <= kMaxTypeDepth)
    return;
  Refuse(
      record.span,
      Text(Quote(record.name), " contains itself, or a record that does, or is nested more than ",
           kMaxTypeDepth, " deep"),
      "keep the records in a list, and refer to them by index");
}

// How deeply values of this type nest. More than `room` if they do not fit in it.
int Checker::NestingOf(TypeId type, int room) {
  const TypeKind kind = types_.kind(type);
  if (!IsSequence(kind) && kind != TypeKind::kRecord) return 0;
  if (room == 0) return kMaxTypeDepth + 1;
  int deepest = 0;
  if (kind != TypeKind::kRecord) {
    for (const TypeId part : types_.parts(type))
      deepest = std::max(deepest, NestingOf(part, room - 1));
    return deepest + 1;
  }
  int& nesting = record_nesting_[types_.record(type).index];
  if (nesting != 0) return nesting;
  nesting = kMaxTypeDepth + 1;  // For a field that leads back here.
  for (const Field& field : types_.record(type).fields)
    deepest = std::max(deepest, NestingOf(field.name->symbol->type, room - 1));
  return nesting = std::min(deepest + 1, nesting);
}

}  // namespace manyrun::language
