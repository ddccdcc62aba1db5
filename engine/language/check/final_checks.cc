#include "engine/language/check/final_checks.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/compile_limits.h"
#include "engine/language/check/builtin_calls.h"
#include "engine/language/check/members.h"
#include "engine/language/syntax/hints.h"
#include "engine/language/types/builtins.h"

namespace manyrun::language {
namespace {

bool ReturnsValue(const Definition& function) {
  bool does = function.is_damaged;
  VisitAll(function.body, [&](const Stmt& stmt) {
    does |= stmt.kind == StmtKind::kReturn && stmt.value != nullptr &&
            stmt.value->kind != ExprKind::kNone;
  });
  return does;
}

class FinalChecks {
 public:
  explicit FinalChecks(Checker check)
      : check_(check), types_(check.types()), deferred_(check.deferred()) {}

  void Run() {
    ListMembers();
    for (const auto& [subject, type] : deferred_.awaited)
      subject->is_untyped |= types_.kind(type) == TypeKind::kUnknown;
    for (const auto& [call, fault] : deferred_.misfits) {
      if (call->targets.empty()) check_.model->reporter.Error(fault);
    }
    for (const Expr* result : deferred_.results) {
      if (result->is_required) CheckResult(*result);
    }
    // As in `x = x.sort()`.
    for (const Expr* call : deferred_.assigned_results) {
      if (call->receiver != nullptr && HasParts(types_.kind(call->receiver->type)))
        CheckResult(*call);
    }
    for (const Expr* member : deferred_.assigned_members) CheckAssignedMember(*member);
    for (const Expr* member : deferred_.members) CheckMember(*member);
    for (const Expr* member : deferred_.tested_members) CheckTestedMember(*member);
    for (const Expr* index : deferred_.mismatched_indices) CheckMismatchedIndex(*index);
    for (const Expr* target : deferred_.unpacked_tuples) CheckUnpacked(*target);
    for (const auto& [span, type] : deferred_.keys) CheckKey(span, type);
    for (const auto& [span, type] : deferred_.identities) CheckIdentity(span, type);
    for (const Class& type : check_.tree().classes) CheckClass(type);
    for (const Definition* function : check_.tree().functions) {
      if (!function->is_output || ReturnsValue(*function) || !CanComplete(function->body)) continue;
      check_.Refuse(function->span, Text("the output ", Quote(function->name), " returns nothing"),
                    "give it a `return` with a number");
    }
  }

 private:
  void ListMembers() {
    for (const Class& type : check_.tree().classes) {
      const auto add = [&](const std::string& name) {
        members_.emplace(&type.root(), name);
        members_.emplace(nullptr, name);
      };
      for (const auto& [name, member] : type.members) add(name);
      for (const Field& field : type.fields) add(field.name->name);
      std::ranges::for_each(type.assigned_by_methods, add);
      std::ranges::for_each(type.layout, add);
    }
  }

  // Refuses a use of what is sure to be None from its text alone.
  void CheckResult(const Expr& expr) const {
    if (types_.kind(expr.type) != TypeKind::kUnknown || !types_.may_be_none(expr.type)) return;
    if (expr.kind == ExprKind::kNone) {
      check_.Refuse(expr.span, "None cannot be used here", "give a value");
    } else if (expr.builtin != nullptr && expr.builtin->result == kNoResult) {
      check_.Refuse(expr.span,
                    Text(Quote(expr.builtin->name), " returns nothing, but a value is needed"),
                    "call it on a line of its own");
    } else if (!expr.targets.empty() && !check_.model->reporter.full() &&
               !ReturnsValue(*expr.targets[0].function)) {
      check_.Refuse(expr.span,
                    Text(Quote(expr.operands[0]->name), " returns nothing, but a value is needed"),
                    expr.targets[0].function->is_hidden ? "call it on a line of its own"
                                                        : "give it a `return` with a value");
    }
  }

  // Code that is still waiting for a type can never run, as it has no value to work on. It is not
  // an error, unless it names a member that no type has.
  void CheckMemberOfUntyped(const Expr& member) const {
    const std::string& name = member.name;
    if (members_.contains(std::pair(nullptr, name)) || name.starts_with("__") ||
        check_.tree().doubtful_names.contains(name))
      return;
    std::vector<std::string> names;
    for (TypeId id = kStringType; id <= SoleType(TypeKind::kSet); ++id) {
      const auto kind = static_cast<TypeKind>(id);
      if (!FindBuiltins(kind, name).empty() || FindLibraryMethod(check_, kind, name) != nullptr)
        return;
      std::ranges::move(BuiltinNames(kind), std::back_inserter(names));
    }
    for (const auto& [family, each] : members_) {
      if (family == nullptr) names.push_back(each);
    }
    std::ranges::sort(names);
    const std::string& owner = member.operands[0]->name;
    const std::string hint = IsFamiliarModule(owner)
                                 ? HintForModuleMember(owner, name, IsBuiltinFunction(name))
                                 : std::string(HintForMember(name));
    check_.Refuse(member.name_span, Text("nothing in this model has a ", Quote(name)),
                  hint.empty() ? DidYouMean(name, names) : hint);
  }

  // Whether an object has the attribute shows at run time, if any class of its family has it.
  void CheckMember(const Expr& member) const {
    const Expr& owner = *member.operands[0];
    const std::span<Class* const> classes = types_.classes(owner.type);
    if (check_.model->reporter.full()) return;
    if (owner.is_untyped && !has_failed_) CheckMemberOfUntyped(member);
    const auto has = [&](const Class* type) {
      return members_.contains(
          std::pair(deferred_.tests_classes ? nullptr : &type->root(), member.name));
    };
    const bool is_number = types_.kind(owner.type) == TypeKind::kNumber;
    if (is_number && classes.size() > 1 && member.name != "value") {
      check_.Refuse(member.span,
                    Text("this may be a member of ", Quote(classes[0]->name), " or of ",
                         Quote(classes[1]->name)),
                    "keep the members of each IntEnum in variables of their own");
    } else if ((is_number || !classes.empty()) && std::ranges::none_of(classes, has) &&
               !check_.tree().doubtful_names.contains(member.name)) {
      RefuseMember(check_, member);
    }
  }

  // An attribute that a dataclass neither declares nor reads is probably misspelt.
  void CheckAssignedMember(const Expr& member) const {
    const std::span<Class* const> classes = types_.classes(member.operands[0]->type);
    const auto is_stray = [&](const Class* type) {
      const auto index = type->attribute_indices.find(member.name);
      const auto is_declared = [&](const Field& field) { return field.name->name == member.name; };
      return type->kind == Class::kDataclass && index != type->attribute_indices.end() &&
             !type->attributes[index->second].is_read &&
             std::ranges::none_of(type->fields, is_declared) && member.operands[0]->name != "self";
    };
    if (!classes.empty() && std::ranges::all_of(classes, is_stray)) RefuseMember(check_, member);
  }

  void CheckTestedMember(const Expr& member) const {
    const TypeId owner = member.operands[0]->type;
    const std::span<const Builtin> builtins = FindBuiltins(types_.kind(owner), member.name);
    const auto is_method = [&](const Class* type) {
      return type->FindMethod(member.name) != nullptr;
    };
    const bool is_bound =
        (member.helper != nullptr && member.helper->kind == ExprKind::kClosure) ||
        (!types_.classes(owner).empty() && std::ranges::all_of(types_.classes(owner), is_method));
    if (!is_bound) return;
    check_.Refuse(member.span,
                  Text(Quote(member.name), " is a method, and does nothing unless it is called"),
                  Text("add parentheses: ",
                       Quote(builtins.empty() ? member.name + "()" : Usage(builtins[0]))));
  }

  void CheckMismatchedIndex(const Expr& item) const {
    const TypeId tuple = item.operands[0]->type;
    if (types_.varies_in_size(tuple)) return;
    check_.Refuse(
        item.operands[1]->span,
        Text("a tuple of ", Count(types_.parts(tuple).size(), "item"), " has no such index"),
        "indices start at 0");
  }

  void CheckUnpacked(const Expr& target) const {
    const size_t names = target.operands.size();
    const size_t size = types_.parts(target.type).size();
    const bool fits =
        names > 0 && IsStarred(target.operands.back()) ? size + 1 >= names : size == names;
    if (fits || types_.varies_in_size(target.type)) return;
    check_.Refuse(target.type, {target.span,
                                Text(types_.Describe(target.type), " cannot be unpacked into ",
                                     Count(names, "name")),
                                "write one name for each item of a tuple or list"});
  }

  void CheckKey(SourceSpan span, TypeId key) {
    std::vector<TypeId> pending = {key};
    while (!pending.empty()) {
      const TypeId type = pending.back();
      pending.pop_back();
      if (!keys_.insert(type).second) continue;
      const TypeKind kind = types_.kind(type);
      if (kind == TypeKind::kList || IsHashTable(kind)) {
        check_.Refuse(type, {span,
                             Text(types_.Describe(type),
                                  " cannot be a key, or be in a set, because it can change"),
                             "use a tuple"});
      } else if (kind == TypeKind::kTuple) {
        pending.insert(pending.end(), types_.parts(type).begin(), types_.parts(type).end());
        pending.push_back(types_.rest(type));
      }
      for (Class* each : types_.classes(type)) {
        const bool is_by_value = each->kind == Class::kDataclass && each->compares_fields;
        if (each->equals != nullptr || (is_by_value && !each->is_frozen)) {
          check_.Refuse(span,
                        Text(types_.Describe(types_.Of(*each)),
                             " cannot be a key, or be in a set, because it is compared by values "
                             "that can change"),
                        "write `@dataclass(frozen=True)`, or use one of its attributes as the key");
        }
        for (const Field& field : is_by_value ? each->fields : std::span<const Field>()) {
          if (field.is_compared)
            pending.push_back(each->attributes[each->attribute_indices.at(field.name->name)].type);
        }
      }
    }
  }

  void CheckIdentity(SourceSpan span, TypeId type) const {
    const TypeKind kind = types_.kind(type);
    const bool is_value =
        kind == TypeKind::kNumber || kind == TypeKind::kString || kind == TypeKind::kTuple;
    if (is_value && types_.classes(type).empty()) {
      check_.Refuse(span,
                    Text("`is` cannot compare ", types_.Describe(type), " with anything but None"),
                    "write `==` or `!=`");
    }
    // Such a list must be made afresh each time, and not be shared as a constant.
    if (kind == TypeKind::kList) types_.NoteChange(type, TypeTable::Changes::kItsMaker);
  }

  void CheckClass(const Class& type) const {
    if (type.index == kMaxClasses) {
      check_.Refuse(type.span,
                    Text("the model has more than ", kMaxClasses, " classes and function values"),
                    "replace repeated text by loops and functions");
    }
    for (const Field& field : type.fields) {
      const Expr* const usual = field.default_value;
      if (usual == nullptr || usual->symbol == nullptr) continue;
      const TypeId held = usual->symbol->type;
      const auto is_mutable = [](const Class* each) {
        return each->kind == Class::kDataclass && !each->is_frozen;
      };
      const bool is_record = std::ranges::any_of(types_.classes(held), is_mutable);
      if (!is_record && types_.kind(held) != TypeKind::kList && !IsHashTable(types_.kind(held)))
        continue;
      check_.Refuse(usual->span,
                    Text("every ", Quote(type.name), " would share this one ",
                         is_record ? "record" : NameOf(types_.kind(held))),
                    "write `field(default_factory=...)`, or pass a new one for each");
    }
  }

  const Checker check_;
  TypeTable& types_;
  const DeferredChecks& deferred_;
  const bool has_failed_ =
      check_.model->reporter.failed();  // Which may be why a value has no type.
  // The names that each family of classes has, by its root; and under null, those that any has.
  absl::flat_hash_set<std::pair<const Class*, std::string>> members_;
  absl::flat_hash_set<TypeId> keys_;  // Those that have been checked.
};

}  // namespace

void RunFinalChecks(Checker check) { FinalChecks(check).Run(); }

}  // namespace manyrun::language
