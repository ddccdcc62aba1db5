#include "engine/language/check/final_checks.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/builtins.h"
#include "engine/language/syntax/hints.h"

namespace manyrun::language {
namespace {

class FinalChecks {
 public:
  FinalChecks(const SyntaxTree& tree, TypeSolver& solver)
      : tree_(tree), solver_(solver), types_(solver.types()), reporter_(solver.reporter()) {}

  void Run() {
    types_.RunReady();
    for (const Expr* call : solver_.deferred().parameters) CheckParameterType(*call);
    if (const SourceSpan* origin = types_.FindTooLarge()) return solver_.RefuseTooLarge(*origin);
    MarkUntyped();
    for (const auto& [span, type] : solver_.deferred().ordered) {
      if (reporter_.full() || IsOrderable(type)) continue;
      solver_.Refuse(
          span, Text(types_.Describe(type), " cannot be put in order"),
          "compare numbers, or tuples of them; `min`, `max` and `sorted` take `key=lambda item: "
          "...`");
    }
    for (const auto& [span, type] : solver_.deferred().identities) {
      if (!CanBeNone(type))
        solver_.Refuse(span, "`is` compares only records, handles and None", "write `==` or `!=`");
    }
    for (const MaybeNone& none : solver_.deferred().nones) CheckNone(none);
    record_nesting_.resize(tree_.records.size());
    for (const Definition& record : tree_.records) CheckRecord(record);
  }

 private:
  // An empty default is taken to be a list of numbers, unless its use says more.
  void CheckParameterType(const Expr& call) {
    TypeId type = call.type;
    for (int depth = 0; depth < kMaxTypeDepth && types_.kind(type) == TypeKind::kList; ++depth)
      type = types_.parts(type)[0];
    if (types_.Unify(type, kNumberType) != TypeTable::Fit::kYes) {
      solver_.Refuse(call.span, Text("a parameter cannot be ", types_.Describe(call.type)),
                     "it is a number, or a list of numbers, nested or not");
    }
    types_.RunReady();
  }

  // Code that is still waiting for a type can never run, as it has no value to work on. It is not
  // an error, unless it names a member that no type has.
  void MarkUntyped() {
    for (const auto& [subject, type] : solver_.deferred().awaited)
      subject->is_untyped |= types_.kind(type) == TypeKind::kUnknown;
    absl::flat_hash_set<std::string> known = tree_.doubtful_names;
    for (int kind = SoleType(TypeKind::kProcess); kind <= SoleType(TypeKind::kList); ++kind) {
      for (const std::string& name : BuiltinNames(TypeKind{kind})) known.insert(name);
    }
    for (const Definition& record : tree_.records) {
      for (const Field& field : record.fields) known.insert(field.name->name);
    }
    for (const Expr* member : solver_.deferred().members) {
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
      solver_.Refuse(member->name_span, Text("nothing in this model has a ", Quote(member->name)),
                     hint);
    }
  }

  // An unknown type is taken to be a number, so that CheckNone then refuses to order None.
  bool IsOrderable(TypeId type) {
    if (!IsSequence(types_.kind(type)))
      return types_.Unify(type, kNumberType) == TypeTable::Fit::kYes;
    return std::ranges::all_of(types_.parts(type),
                               [this](TypeId part) { return IsOrderable(part); });
  }

  bool CanBeNone(TypeId type) const {
    return types_.kind(type) != TypeKind::kNumber && !IsSequence(types_.kind(type));
  }

  void CheckNone(const MaybeNone& none) {
    if (CanBeNone(none.type) || reporter_.full()) return;
    const std::string needed = types_.Describe(none.type);
    if (!none.origin.empty()) {
      solver_.Refuse(none.span, Text(none.origin, ", but ", needed, " is needed"), none.hint);
    } else {
      solver_.Refuse(none.span, Text(needed, " cannot be None: only records and handles can"),
                     types_.kind(none.type) == TypeKind::kNumber
                         ? "use a number that cannot occur, such as `inf` or -1"
                         : "use an empty list, or a record");
    }
  }

  void CheckRecord(const Definition& record) {
    for (const Field& field : record.fields) {
      const TypeKind kind = types_.kind(field.name->symbol->type);
      const bool has_default =
          field.default_value != nullptr && field.default_value->kind != ExprKind::kNone;
      if (has_default && (kind == TypeKind::kList || kind == TypeKind::kRecord)) {
        solver_.Refuse(field.default_value->span,
                       Text("every ", Quote(record.name), " would share this one ", NameOf(kind)),
                       "remove the default, and pass a new one for each");
      }
    }
    if (record_nesting_[record.index] != 0 ||
        NestingOf(record.type, kMaxTypeDepth) <= kMaxTypeDepth)
      return;
    solver_.Refuse(
        record.span,
        Text(Quote(record.name), " contains itself, or a record that does, or is nested more than ",
             kMaxTypeDepth, " deep"),
        "keep the records in a list, and refer to them by index");
  }

  // How deeply values of this type nest. More than `room` if they do not fit in it.
  int NestingOf(TypeId type, int room) {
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

  const SyntaxTree& tree_;
  TypeSolver& solver_;
  TypeTable& types_;
  Reporter& reporter_;
  std::vector<int> record_nesting_;  // By record; 0 until NestingOf has visited it.
};

}  // namespace

void RunFinalChecks(const SyntaxTree& tree, TypeSolver& solver) { FinalChecks(tree, solver).Run(); }

}  // namespace manyrun::language
