#include "engine/language/lowering/lowering.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/analysis/call_graph.h"
#include "engine/language/analysis/small_functions.h"
#include "engine/language/lowering/builtin_calls.h"
#include "engine/language/lowering/code_facts.h"
#include "engine/language/lowering/context.h"
#include "engine/language/lowering/objects.h"
#include "engine/language/lowering/statements.h"

namespace manyrun::language {
namespace {

// Adds the globals, the record types and the functions, as yet without code.
void DeclareAll(const SyntaxTree& tree, ModelContext& model) {
  Program& program = model.module.program();
  for (const Symbol& symbol : tree.symbols) {
    const bool is_global = symbol.kind == SymbolKind::kGlobal;
    model.globals.push_back(is_global ? model.module.AddGlobal(symbol.is_shared) : 0);
  }
  DeclareClasses(tree, model);
  for (const Definition* definition : tree.functions) {
    model.module.AddFunction({.name = definition->name,
                              .span = definition->span,
                              .is_lambda = definition->is_hidden,
                              .is_process = definition->is_process,
                              .is_endless = definition->is_endless,
                              .returns_dict = definition->returns_dict,
                              .is_fixed = definition->is_fixed});
    if (definition->is_output) program.outputs.push_back(definition->index);
  }
}

// The globals that the top level assigns come first.
void ListPathRoots(const SyntaxTree& tree, ModelContext& model) {
  absl::flat_hash_set<const Symbol*> seen;
  const auto add = [&](const Expr& name) {
    if (!IsGlobal(name)) return;
    const Symbol& symbol = *name.symbol;
    const TypeKind kind = model.types.kind(symbol.type);
    const bool may_hold_objects = kind > TypeKind::kProcess && kind != TypeKind::kUnknown;
    if (!may_hold_objects || symbol.is_hidden || symbol.is_set_in_loop ||
        !seen.insert(&symbol).second)
      return;
    model.module.program().path_roots.push_back({symbol.name, model.globals[symbol.index]});
  };
  for (const Definition* function : tree.functions) {
    VisitAll(function->body, [&](const Stmt& stmt) {
      for (const Expr* target : stmt.targets) ForEachBoundName(*target, add);
    });
  }
}

void BindCaptures(Context& context, const Definition& definition) {
  const ValueId closure = context.code.AddParameter(ir::kCell);
  for (int32_t i = 0; i < std::ssize(definition.captures); ++i) {
    const Symbol& symbol = *definition.captures[i];
    const ir::Type type = symbol.is_boxed() ? ir::kCell : context.TypeOf(symbol.type);
    context.names.Bind({&symbol}, context.code.Emit(Opcode::kGetField, definition.span, {closure},
                                                    {.immediates = {i}, .type = type}));
  }
}

void DeclareLocals(Context& context, const Definition& definition) {
  if (definition.is_closure) BindCaptures(context, definition);
  for (const Symbol* symbol : definition.locals) {
    const Symbol& local = *symbol;
    std::optional<ValueId> first;
    if (local.may_be_unassigned) first = context.unassigned();
    if (local.is_argument) first = context.code.AddParameter(context.TypeOf(local.type));
    local.is_argument&& local.assignments == 1
        ? context.names.Bind({&local}, *first)
        : context.DeclareVariable(local, first, definition.span);
  }
}

}  // namespace

std::optional<ir::Module> Lower(const SyntaxTree& tree, const TypeTable& types,
                                const Features& features, std::span<Definition* const> functions,
                                Program program, Reporter& reporter) try {
  std::optional<ir::Module> module(std::move(program));
  ModelContext model = {.types = types, .features = features, .module = *module};
  DeclareAll(tree, model);
  ListPathRoots(tree, model);
  DeclareLogColumns(model, functions);
  const std::vector<bool> is_small = ChooseSmallFunctions(functions);
  const std::vector<bool> is_run_by_outputs =
      ReachedFrom(functions, [](const Definition& root) { return root.is_output; });

  for (const Definition* definition : functions) {
    const int32_t index = definition->index;
    ir::Body& body = module->body(index);
    body.is_small = is_small[index];
    body.is_required = !body.is_small || definition->is_process || definition->is_output;
    Context context(model, index, is_run_by_outputs[index]);
    DeclareLocals(context, *definition);
    LowerBlock(context, definition->body);
    context.code.Return(context.none(), definition->span);
    context.code.Finish();
  }
  LowerSpecialMethods(tree, model);
  module->RemoveUnusedFunctions();
  RecordCodeFacts(*module, features, model.emitted);
  return module;
} catch (const TooManyInstructions& overflow) {
  reporter.Error(overflow.span.line != 0 ? overflow.span : SourceSpan{1, 1, 1},
                 Text("the model needs more than ", kMaxInstructions, " instructions"),
                 "replace repeated text by loops and functions");
  return std::nullopt;
}

}  // namespace manyrun::language
