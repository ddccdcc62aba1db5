#include "engine/language/record_flow.h"

#include <algorithm>
#include <cstddef>
#include <span>

#include "engine/bytecode/compile_limits.h"

namespace manyrun::language {
namespace {

constexpr size_t kMostFields = 12;  // Each is copied whenever the record is passed on.
constexpr size_t kMostFieldsInAll = kMaxStackSize / 8;  // So that they do not fill a stack.

// Whether it makes a record, from arguments that may be worked out in the order of the fields.
bool MakesRecord(const Expr& expr) {
  if (expr.definition == nullptr || !expr.definition->is_record) return false;
  const std::span arguments = std::span(expr.operands).subspan(1);
  const auto draws = [](const Expr* argument) { return (argument->effects & kDraws) != 0; };
  return std::ranges::is_sorted(arguments, {}, &Expr::slot) ||
         ((expr.effects & ~(kReads | kDraws)) == 0 && std::ranges::count_if(arguments, draws) <= 1);
}

class RecordFlow {
 public:
  RecordFlow(const SyntaxTree& tree, const TypeTable& types)
      : tree_(tree), holders_(tree.symbols.size() + tree.functions.size()) {
    size_t room = kMostFieldsInAll;
    const auto offer = [&](Holder& holder, TypeId type) {
      if (types.kind(type) != TypeKind::kRecord) return;
      const size_t fields = types.record(type).fields.size();
      if (fields == 0 || fields > std::min(kMostFields, room)) return;
      holder.record = &types.record(type);
      room -= fields;
    };
    for (Holder& holder : holders_) holder.group = &holder;
    for (const Definition& function : tree.functions) {
      if (!CanComplete(function.body)) offer(ResultOf(function), function.type);
      for (const Symbol* local : function.locals) {
        if (!local->may_be_unassigned) offer(holders_[local->index], local->type);
      }
      for (const Field& parameter : function.fields) {
        if (parameter.default_value != nullptr) HolderOf(*parameter.name).record = nullptr;
      }
    }
  }

  SplittableRecords Run() {
    for (const Definition& function : tree_.functions) {
      for (const Stmt* stmt : function.body) {
        VisitAllExprs(*stmt, [&](const Expr& expr) { CountUse(expr); });
      }
    }
    for (const Definition& function : tree_.functions) Follow(function, function.body);
    return Conclude();
  }

 private:
  // A variable, or the result of a function.
  struct Holder {
    const Definition* record = nullptr;  // Null if it cannot be split.
    Holder* group = nullptr;             // Those that pass records to one another go together.
    int uses = 0;
    int splittable_uses = 0;
    bool is_changed = false;
    bool is_borrowed = false;  // It may be given a record that another still holds.
    bool outlasts = false;     // And that other may then go on running.
  };

  Holder& HolderOf(const Expr& name) { return holders_[name.symbol->index]; }
  Holder& ResultOf(const Definition& function) {
    return holders_[tree_.symbols.size() + function.index];
  }

  static Holder& GroupOf(Holder& holder) {
    Holder* group = &holder;
    while (group->group != group) group = group->group = group->group->group;
    return *group;
  }

  static void Pass(Holder& from, Holder& to) {
    ++from.splittable_uses;
    GroupOf(from).group = &GroupOf(to);
  }

  void CountUse(const Expr& expr) {
    if (expr.symbol != nullptr) ++HolderOf(expr).uses;
    if (const Definition* callee = CalledFunction(expr)) ++ResultOf(*callee).uses;
    if (const Expr* owner = NamedOwnerOf(expr)) ++HolderOf(*owner).splittable_uses;
  }

  void Follow(const Definition& function, const Block& block) {
    const Symbol* just_assigned = nullptr;
    for (const Stmt* stmt : block) {
      const Expr* const whole = stmt->kind == StmtKind::kExpression ? stmt->value : nullptr;
      ForEachExpr(*stmt, [&](Expr& root) {
        VisitAll(root, [&](const Expr& expr) {
          FollowArguments(expr, &expr == whole ? just_assigned : nullptr);
        });
      });
      for (const Expr* target : stmt->targets) {
        ForEachPlace(*target, [&](const Expr& place) {
          if (const Expr* owner = NamedOwnerOf(place)) HolderOf(*owner).is_changed = true;
        });
      }
      if (stmt->kind == StmtKind::kReturn &&
          (stmt->value == nullptr || !MakesRecord(*stmt->value))) {
        ResultOf(function).record = nullptr;
      }
      const Expr* const name = AssignedName(*stmt);
      just_assigned = name != nullptr ? name->symbol : nullptr;
      if (name != nullptr) FollowAssignment(HolderOf(*name), *stmt->value);
      ForEachBlock(*stmt, [&](const Block& inner) { Follow(function, inner); });
    }
  }

  void FollowAssignment(Holder& variable, const Expr& value) {
    const Definition* const callee = CalledFunction(value);
    if (callee != nullptr) Pass(ResultOf(*callee), variable);
    if (callee != nullptr || MakesRecord(value)) ++variable.splittable_uses;
  }

  // `just_assigned` is the variable that the statement before this call set, if any.
  void FollowArguments(const Expr& call, const Symbol* just_assigned) {
    if (call.definition == nullptr || call.definition->is_record) return;
    for (const Expr* argument : call.operands) {
      if (argument->slot < 0 || argument->is_for_builtin) continue;
      Holder& parameter = HolderOf(*call.definition->fields[argument->slot].name);
      bool is_shared = CallsBuiltin(call, "arrivals");  // All its processes get the one record.
      if (argument->symbol != nullptr) {
        Pass(HolderOf(*argument), parameter);
        // A variable that only that statement and this call name gives its record away.
        is_shared |= argument->symbol != just_assigned || HolderOf(*argument).uses > 2;
      } else if (!MakesRecord(*argument)) {
        parameter.record = nullptr;
      }
      parameter.is_borrowed |= is_shared;
      const bool starts_process = CalledFunction(call) == nullptr;
      parameter.outlasts |= is_shared && starts_process;
    }
  }

  SplittableRecords Conclude() {
    std::vector<bool> is_changed(holders_.size());
    std::vector<bool> is_refused(holders_.size());
    const auto group_of = [&](Holder& holder) { return &GroupOf(holder) - holders_.data(); };
    for (Holder& holder : holders_) {
      if (holder.is_changed) is_changed[group_of(holder)] = true;
    }
    for (Holder& holder : holders_) {
      const bool copy_would_differ = (holder.is_borrowed && holder.is_changed) ||
                                     (holder.outlasts && is_changed[group_of(holder)]);
      if (holder.record == nullptr || holder.splittable_uses < holder.uses || copy_would_differ) {
        is_refused[group_of(holder)] = true;
      }
    }
    std::vector<const Definition*> records;
    for (Holder& holder : holders_) {
      records.push_back(is_refused[group_of(holder)] ? nullptr : holder.record);
    }
    const auto results = records.begin() + std::ssize(tree_.symbols);
    return {{records.begin(), results}, {results, records.end()}};
  }

  const SyntaxTree& tree_;
  std::vector<Holder> holders_;  // The symbols, then the results.
};

}  // namespace

SplittableRecords FindSplittableRecords(const SyntaxTree& tree, const TypeTable& types) {
  return RecordFlow(tree, types).Run();
}

}  // namespace manyrun::language
