#include "engine/language/names/resolver.h"

#include "engine/language/names/clock.h"
#include "engine/language/names/environment.h"
#include "engine/language/names/loop_variables.h"
#include "engine/language/names/statements.h"

namespace manyrun::language {

void ResolveModel(std::string_view source, Modules& modules) {
  SyntaxTree& tree = modules.tree();
  Definition& top_level = *tree.functions.emplace_back(&tree.definitions.emplace_back());
  Module& model = modules.LoadModel(source);
  TakeClock(modules, model);
  top_level.body = ResolveModule(modules, model);
  modules.ReportShadowing();
  SeparateLoopVariables(tree, top_level);
}

}  // namespace manyrun::language
