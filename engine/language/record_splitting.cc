#include "engine/language/record_splitting.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace manyrun::language {
namespace {

class RecordSplitter {
 public:
  RecordSplitter(SyntaxTree& tree, const SplittableRecords& splittable)
      : tree_(tree), splittable_(splittable), parts_(tree.symbols.size()) {}

  void Run() {
    for (Definition& function : tree_.functions) SplitLocals(function);
    for (const Definition& function : tree_.functions) {
      VisitAll(function.body, [&](Stmt& stmt) { Rewrite(function, stmt); });
    }
    for (Definition& function : tree_.functions) SplitParameters(function);
  }

 private:
  // The variables that stand for it, or none if it is left whole.
  std::span<Symbol* const> PartsOf(const Symbol* symbol) const {
    if (symbol == nullptr || symbol->index >= std::ssize(parts_)) return {};
    return parts_[symbol->index];
  }

  void SplitLocals(Definition& function) {
    for (Symbol* local : std::exchange(function.locals, {})) {
      const Definition* const record = splittable_.by_symbol[local->index];
      if (record == nullptr) {
        function.locals.push_back(local);
        continue;
      }
      for (const Field& field : record->fields) {
        Symbol& part = tree_.symbols.emplace_back(*local);
        part.index = std::ssize(tree_.symbols) - 1;
        part.type = field.name->symbol->type;
        function.locals.push_back(parts_[local->index].emplace_back(&part));
      }
    }
  }

  void SplitParameters(Definition& function) {
    for (const Field& parameter : std::exchange(function.fields, {})) {
      if (PartsOf(parameter.name->symbol).empty()) {
        function.fields.push_back(parameter);
        continue;
      }
      for (Expr* name : FieldsOf(*parameter.name)) function.fields.push_back({.name = name});
    }
  }

  // Of a variable that is split, or a call that makes a record.
  std::vector<Expr*> FieldsOf(const Expr& whole) {
    std::vector<Expr*> fields;
    for (Symbol* part : PartsOf(whole.symbol)) fields.push_back(tree_.NewName(*part, whole.span));
    if (whole.kind == ExprKind::kName) return fields;
    for (const Field& field : whole.definition->fields) {
      Expr* const given = DefinitionArgument(whole, std::ssize(fields));
      fields.push_back(given != nullptr ? given
                                        : &tree_.expressions.emplace_back(*field.default_value));
    }
    return fields;
  }

  Expr* TupleOf(const Expr& whole) {
    Expr* const tuple = tree_.NewExpr(ExprKind::kTuple, whole.span, FieldsOf(whole));
    tuple->type = whole.type;  // The generator asks only that it be no list.
    tuple->effects = whole.effects;
    return tuple;
  }

  void Rewrite(const Definition& function, Stmt& stmt) {
    for (const Expr* target : stmt.targets) {
      ForEachPlace(*target, [&](const Expr& place) {
        if (Symbol* const part = PartNamedBy(place)) ++part->assignments;
      });
    }
    ForEachExpr(stmt, [&](Expr& root) { VisitAll(root, [&](Expr& expr) { Rewrite(expr); }); });
    const Expr* const name = AssignedName(stmt);
    if (name != nullptr && !PartsOf(name->symbol).empty()) {
      stmt.targets[0] = TupleOf(*name);
      if (CalledFunction(*stmt.value) == nullptr) stmt.value = TupleOf(*stmt.value);
    } else if (stmt.kind == StmtKind::kReturn && splittable_.by_function[function.index]) {
      stmt.value = TupleOf(*stmt.value);
    }
  }

  Symbol* PartNamedBy(const Expr& expr) const {
    const Expr* const owner = NamedOwnerOf(expr);
    if (owner == nullptr || PartsOf(owner->symbol).empty()) return nullptr;
    return PartsOf(owner->symbol)[expr.field];
  }

  void Rewrite(Expr& expr) {
    if (Symbol* const part = PartNamedBy(expr)) {
      expr.kind = ExprKind::kName;
      expr.symbol = part;
      expr.field = -1;
      expr.operands.clear();
    } else if (expr.definition != nullptr && !expr.definition->is_record) {
      SplitArguments(expr);
    }
  }

  void SplitArguments(Expr& call) {
    std::vector<int> new_slots = {0};
    for (const Field& parameter : call.definition->fields) {
      const int parts = static_cast<int>(PartsOf(parameter.name->symbol).size());
      new_slots.push_back(new_slots.back() + std::max(parts, 1));
    }
    for (Expr* operand : std::exchange(call.operands, {})) {
      if (operand->slot < 0 || operand->is_for_builtin) {
        call.operands.push_back(operand);
        continue;
      }
      const bool is_whole = PartsOf(call.definition->fields[operand->slot].name->symbol).empty();
      int slot = new_slots[operand->slot];
      for (Expr* argument : is_whole ? std::vector{operand} : FieldsOf(*operand)) {
        argument->slot = slot++;
        call.operands.push_back(argument);
      }
    }
  }

  SyntaxTree& tree_;
  const SplittableRecords& splittable_;
  std::vector<std::vector<Symbol*>> parts_;  // By symbol, for those that there were at first.
};

}  // namespace

void SplitRecords(SyntaxTree& tree, const SplittableRecords& splittable) {
  RecordSplitter(tree, splittable).Run();
}

}  // namespace manyrun::language
