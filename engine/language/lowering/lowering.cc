#include "engine/language/lowering/lowering.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/analysis/call_graph.h"
#include "engine/language/lowering/code_facts.h"
#include "engine/language/lowering/context.h"
#include "engine/language/lowering/small_functions.h"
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
  for (const Definition& record : tree.records) {
    RecordType& type = program.records.emplace_back(RecordType{record.name});
    for (const Field& field : record.fields) {
      type.shown_fields.push_back(static_cast<int32_t>(type.fields.size()));
      type.fields.push_back(field.name->name);
    }
    type.compared_fields = type.shown_fields;
  }
  for (const Definition& definition : tree.functions) {
    model.module.AddFunction({.name = definition.name,
                              .span = definition.span,
                              .is_process = definition.is_process,
                              .is_endless = definition.is_endless,
                              .is_fixed = definition.is_fixed});
    if (definition.is_output) program.outputs.push_back(definition.index);
  }
}

void DeclareLocals(Context& context, const Definition& definition) {
  for (size_t i = 0; i < definition.locals.size(); ++i) {
    const Symbol& local = *definition.locals[i];
    const ir::Type type = context.TypeOf(local.type);
    const bool is_parameter = i < definition.fields.size();
    const ValueId first = is_parameter ? context.code.AddParameter(type) : context.unassigned();
    if (is_parameter && local.assignments == 1) {
      context.names.Bind({&local}, first);
      continue;
    }
    context.names.Declare(local, type);
    if (is_parameter || local.may_be_unassigned) context.names.Write(local, first, definition.span);
  }
}

}  // namespace

std::optional<ir::Module> Lower(const SyntaxTree& tree, const TypeTable& types,
                                const Features& features, std::span<Definition* const> functions,
                                Program program, Reporter& reporter) try {
  std::optional<ir::Module> module(std::move(program));
  ModelContext model = {.types = types, .features = features, .module = *module};
  DeclareAll(tree, model);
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
  module->RemoveUnusedFunctions();
  RecordCodeFacts(*module, model.emitted);
  return module;
} catch (const TooManyInstructions& overflow) {
  reporter.Error(overflow.span.line != 0 ? overflow.span : SourceSpan{1, 1, 1},
                 Text("the model needs more than ", kMaxInstructions, " instructions"),
                 "replace repeated text by loops and functions");
  return std::nullopt;
}

}  // namespace manyrun::language
