#include "engine/language/compiler.h"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/bytecode/verifier.h"
#include "engine/diagnostics/internal_error.h"
#include "engine/language/analysis/call_graph.h"
#include "engine/language/analysis/declarations.h"
#include "engine/language/analysis/definite_assignment.h"
#include "engine/language/analysis/draw_sites.h"
#include "engine/language/analysis/effect_inference.h"
#include "engine/language/analysis/effect_rules.h"
#include "engine/language/analysis/endless_loops.h"
#include "engine/language/analysis/model_features.h"
#include "engine/language/analysis/named_constants.h"
#include "engine/language/check/checker.h"
#include "engine/language/codegen/codegen.h"
#include "engine/language/ir/ir_verifier.h"
#include "engine/language/ir/printer.h"
#include "engine/language/lowering/lowering.h"
#include "engine/language/names/modules.h"
#include "engine/language/names/resolver.h"
#include "engine/language/passes/pipeline.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/unicode.h"

namespace manyrun {
namespace language {
namespace {

// From text to IR. The early stages carry on past errors, so that one attempt finds many.
std::optional<ir::Module> RunFrontEnd(std::string_view source, const CompileOptions& options,
                                      Reporter& reporter) {
  std::vector<Modules::Source> sources;
  for (const ModuleSource& module : options.modules) sources.emplace_back(module.name, module.text);
  SyntaxTree tree;
  Modules modules(std::move(sources), tree, reporter);
  ResolveModel(source, modules);
  if (reporter.full()) return std::nullopt;

  TypeTable types;
  const auto library = [&](const std::string& module, const std::string& name) {
    return modules.FindInLibrary(module, name);
  };
  if (!CheckTypes(tree, types, library, reporter)) return std::nullopt;
  const std::vector<Definition*> functions = OrderByCalls(tree, reporter);
  InferEffects(functions, types, reporter);
  CheckEffects(functions, types, reporter);
  if (reporter.failed()) return std::nullopt;

  CheckDeclarations(tree, types, reporter);
  CheckAssignment(tree, functions, reporter);
  if (reporter.failed()) return std::nullopt;

  Program program;
  program.clock = tree.clock;
  program.processes_read_statistics = std::ranges::any_of(functions, [](const Definition* each) {
    return (each->is_process || each->is_special) && (each->effects & kReadsStatistics) != 0;
  });
  const Features features = FeaturesOf(tree);
  MarkEndless(functions);
  program.perpetual_loop = FindPerpetualLoop(tree, features);
  NumberDrawSites(tree, program);
  FoldNamedConstants(tree);
  return Lower(tree, types, features, functions, std::move(program), reporter);
}

void VerifyAfter(std::string_view stage, const ir::Module& module) try {
  ir::Verify(module);
} catch (const InternalError& error) {
  throw InternalError(Text(error.what(), ", after ", stage), error.span());
}

// From IR to bytecode.
Compilation RunBackEnd(ir::Module module, const CompileOptions& options) {
  if (options.verifies_each_pass) VerifyAfter("lowering", module);
  ir::RunPasses(module, options.passes, [&](std::string_view pass) {
    if (options.verifies_each_pass) VerifyAfter(pass, module);
  });
  ir::Verify(module);
  std::string listing = options.dumps_ir ? ir::Print(module) : "";
  auto program = std::make_shared<Program>(codegen::Generate(std::move(module), options.passes));
  Verify(*program);
  return {.program = std::move(program), .ir = std::move(listing)};
}

// The first in the code, so that a function is blamed before its callers.
const Function* FindOversizedFrame(const Program& program) {
  const Function* first = nullptr;
  for (const Function& function : program.functions) {
    if (function.stack_size <= kMaxStackSize) continue;
    if (first == nullptr || function.entry < first->entry) first = &function;
  }
  return first;
}

Compilation RunStages(std::string_view source, CompileOptions options) try {
  Reporter reporter;
  if (std::optional<ir::Module> module = RunFrontEnd(source, options, reporter)) {
    Compilation compilation = RunBackEnd(*std::move(module), options);
    const Function* const oversized = FindOversizedFrame(*compilation.program);
    if (oversized == nullptr) return compilation;
    // These take registers, and no pass may be the reason that a model is refused.
    const PassSet frugal =
        options.passes.Without(Pass::kScalarReplacement).Without(Pass::kValueNumbering);
    if (std::exchange(options.passes, frugal) != frugal) return RunStages(source, options);
    reporter.Error(oversized->name.empty() ? SourceSpan{1, 1, 1} : oversized->span,
                   Text("this and the functions that it calls hold more than ", kMaxStackSize,
                        " values at once"),
                   "keep them in lists");
  }
  return {.errors = reporter.TakeErrors()};
} catch (const ir::CallbackOnCycle& cycle) {
  return {
      .errors = {
          {cycle.span,
           "this may call the function that it stands in, which a `print` or a condition cannot do",
           "work it out on a line of its own, and use the variable"}}};
}

Compilation BugInCompiler(const std::logic_error& error) {
  const auto* const placed = dynamic_cast<const InternalError*>(&error);
  const bool has_place = placed != nullptr && placed->span().line != 0;
  return {.errors = {{has_place ? placed->span() : SourceSpan{1, 1, 1},
                      Text("internal error in the compiler: ", error.what()),
                      "this is a bug in manyrun, not in the model: please report it"}}};
}

}  // namespace
}  // namespace language

Compilation Compile(std::string_view source, const CompileOptions& options) try {
  return language::RunStages(source, options);
} catch (const std::logic_error& error) {
  return language::BugInCompiler(error);
}

}  // namespace manyrun
