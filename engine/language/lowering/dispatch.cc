#include "engine/language/lowering/dispatch.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/language/syntax/reporter.h"

namespace manyrun::language {

ValueId Dispatch(Context& context, TypedValue object, ir::Type result, SourceSpan span,
                 absl::FunctionRef<DispatchKey(const Class&)> key_of,
                 absl::FunctionRef<ValueId(const Class&)> lower) {
  std::vector<std::vector<const Class*>> groups;
  absl::flat_hash_map<DispatchKey, size_t> indices;
  for (const Class* type : context.model.types.classes(object.type)) {
    const auto [entry, is_new] = indices.emplace(key_of(*type), groups.size());
    (is_new ? groups.emplace_back() : groups[entry->second]).push_back(type);
  }
  if (groups.empty()) context.Fail(span, "this is None");
  if (groups.size() <= 1) return groups.empty() ? context.none() : lower(*groups[0][0]);

  // The last group needs no test.
  std::ranges::stable_sort(groups, {}, &std::vector<const Class*>::size);
  Builder& code = context.code;
  const ValueId shape = code.Emit(Opcode::kShapeOf, span, {object.value});
  const VariableId variable = code.AddVariable(result);
  const Label end = code.NewLabel();
  for (const std::vector<const Class*>& group : groups) {
    const Label found = code.NewLabel();
    const Label next = code.NewLabel();
    for (size_t i = 0; &group != &groups.back() && i < group.size(); ++i) {
      const bool is_last = i + 1 == group.size();
      code.JumpIf(Opcode::kJumpIfEqual, !is_last, is_last ? next : found, span,
                  {shape, context.Number(ShapeOf(*group[i]))});
    }
    code.Bind(found);
    code.Store(variable, lower(*group[0]), span);
    code.Jump(end, span);
    code.Bind(next);
  }
  code.Bind(end);
  return code.Load(variable, span);
}

std::string LacksAttribute(const Class& type, const std::string& name) {
  return Text("this ", type.is_callable() ? "function" : Quote(type.name), " has no ", Quote(name));
}

}  // namespace manyrun::language
