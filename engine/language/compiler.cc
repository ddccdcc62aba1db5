#include "engine/language/compiler.h"

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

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
#include "engine/language/check/resolver.h"
#include "engine/language/generator.h"
#include "engine/language/record_arguments.h"
#include "engine/language/record_flow.h"
#include "engine/language/record_splitting.h"
#include "engine/language/syntax/lexer.h"
#include "engine/language/syntax/parser.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/unicode.h"

namespace manyrun {
namespace language {
namespace {

// The early stages carry on past errors, so that one pass finds many.
void RunStages(std::string_view source, Program& program, Reporter& reporter) {
  const std::optional<std::string> text = DecodeSource(source, reporter);
  if (!text) return;
  SyntaxTree tree;
  Parse(Tokenize(*text, reporter), tree, reporter);
  if (reporter.full()) return;
  ResolveNames(tree, reporter);
  TypeTable types;
  CheckTypes(tree, types, reporter);
  const std::vector<Definition*> functions = OrderByCalls(tree, reporter);
  InferEffects(functions, types, reporter);
  CheckEffects(functions, types, reporter);
  if (reporter.failed()) return;

  CheckDeclarations(tree, types, reporter);
  CheckAssignment(tree, functions, reporter);
  if (reporter.failed()) return;

  const Features features = FeaturesOf(tree);
  MarkEndless(functions);
  program.perpetual_loop = FindPerpetualLoop(tree, features);
  NumberDrawSites(tree, program);

  FoldNamedConstants(tree);
  NameRecordArguments(tree, types);
  SplitRecords(tree, FindSplittableRecords(tree, types));
  Generator(tree, types, features, program).Run(functions, reporter);
  if (reporter.failed()) return;

  Verify(program);
  program.revisions |= RevisionsInCode(program);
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

Compilation Compile(std::string_view source) try {
  auto program = std::make_shared<Program>();
  language::Reporter reporter;
  language::RunStages(source, *program, reporter);
  if (reporter.failed()) return {.errors = reporter.TakeErrors()};
  return {.program = std::move(program)};
} catch (const std::logic_error& error) {
  return language::BugInCompiler(error);
}

}  // namespace manyrun
