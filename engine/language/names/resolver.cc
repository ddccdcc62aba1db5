#include "engine/language/names/resolver.h"

#include "engine/language/names/environment.h"
#include "engine/language/names/loop_variables.h"
#include "engine/language/names/statements.h"

namespace manyrun::language {

void ResolveModel(std::string_view source, Modules& modules) {
  SyntaxTree& tree = modules.tree();
  Definition& top_level = *tree.functions.emplace_back(&tree.definitions.emplace_back());
  top_level.body = ResolveModule(modules, modules.LoadModel(source));
  modules.ReportShadowing();
  SeparateLoopVariables(tree, top_level);
}

}  // namespace manyrun::language
