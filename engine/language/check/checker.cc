#include "engine/language/check/checker.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "engine/language/check/context.h"
#include "engine/language/check/final_checks.h"
#include "engine/language/check/instances.h"
#include "engine/language/check/objects.h"
#include "engine/language/check/statements.h"

namespace manyrun::language {
namespace {

void CheckOutput(Checker check, Definition& output) {
  check.solver().WhenKnown(output.type, [=, &output] {
    output.returns_dict = check.KindOf(output.type) == TypeKind::kDict;
    check.solver().Expect(
        output.returns_dict ? check.PartOf(output.type, kValuePart) : output.type, kNumberType,
        {output.span, output.returns_dict ? "each value of an output" : "an output",
         "an output is a number, or a dict of numbers"});
  });
}

// Guesses are made only when nothing else is left to do, and one at a time.
void RunToCompletion(ModelCheck& model) {
  while (!model.reporter.full()) {
    model.solver.Solve();
    if (model.tasks.empty() && model.instances.ForceOne()) continue;
    std::deque<TypeSolver::Action>& queue = model.tasks.empty() ? model.guesses : model.tasks;
    if (queue.empty()) return;
    const TypeSolver::Action action = std::move(queue.front());
    queue.pop_front();
    action();
  }
}

void Infer(ModelCheck& model) {
  SyntaxTree& tree = model.tree;
  for (Symbol& symbol : tree.symbols) {
    if (symbol.owner == nullptr || symbol.owner == tree.functions[0])
      symbol.type = model.types.Unknown();
  }
  const Checker top_level = {&model, tree.functions[0]};
  top_level.function->type = model.types.Unknown();
  CheckBody(top_level);
  RunToCompletion(model);
  // Those that nothing names come before the rest, which they may call.
  std::vector<const Symbol*> functions;
  for (const Symbol& symbol : tree.symbols) {
    if (symbol.kind == SymbolKind::kFunction && symbol.definition->is_always_checked)
      functions.push_back(&symbol);
  }
  std::ranges::stable_sort(functions, {}, [](const Symbol* each) {
    return std::pair(!each->definition->is_output, each->is_read);
  });
  for (const Symbol* function : functions) {
    Definition& instance = model.instances.AnyOf(*function->definition);
    if (instance.is_output) CheckOutput(top_level, instance);
    RunToCompletion(model);
  }
}

// An enum's lookup tables are made in every replication, so they must not be made in vain.
void DropUnusedEnumTables(SyntaxTree& tree) {
  absl::flat_hash_set<const Symbol*> unused;
  for (const Class& each : tree.classes) {
    for (const Symbol* table :
         {each.all_members, each.members_by_name, each.members_by_value, each.names_by_value}) {
      if (table != nullptr && !table->is_read) unused.insert(table);
    }
  }
  std::erase_if(tree.functions[0]->body, [&](const Stmt* stmt) {
    return stmt->kind == StmtKind::kAssign && unused.contains(stmt->targets[0]->symbol);
  });
}

void ListFunctions(ModelCheck& model) {
  std::vector<Definition*>& functions = model.tree.functions;
  std::ranges::stable_sort(functions, {}, [](const Definition* function) {
    return std::pair(function->is_hidden, function->order);
  });
  int index = 0;
  for (Definition* function : functions) {
    function->index = index++;
    for (const Stmt* stmt : function->body) {
      VisitAllExprs(*stmt, [&](Expr& expr) {
        std::ranges::sort(expr.targets, {}, &Target::class_index);
        if (expr.kind == ExprKind::kCall) function->calls.push_back(&expr);
        ForEachCallee(expr, [&](Definition& callee) { function->callees.push_back(&callee); });
      });
    }
  }
  for (const auto& [function, type] : model.deferred.truths) {
    for (const Class* tested : model.types.classes(type)) {
      if (tested->truth != nullptr) function->callees.push_back(tested->truth);
    }
  }
}

}  // namespace

bool CheckTypes(SyntaxTree& tree, TypeTable& types, LibraryLookup library, Reporter& reporter) try {
  ModelCheck model(tree, types, library, reporter);
  Infer(model);
  if (reporter.full()) return false;
  for (Class& each : tree.classes) LayOut(each);
  RunFinalChecks({&model, tree.functions[0]});
  DropUnusedEnumTables(tree);
  ListFunctions(model);
  return true;
} catch (const InferenceLimit& limit) {
  reporter.Error(limit.error);
  return false;
}

}  // namespace manyrun::language
