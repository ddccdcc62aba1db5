// Lowers f-strings, and the messages of `print`, `assert` and `metric`.

#ifndef MANYRUN_ENGINE_LANGUAGE_LOWERING_FORMATS_H_
#define MANYRUN_ENGINE_LANGUAGE_LOWERING_FORMATS_H_

#include <string>
#include <string_view>

#include "engine/language/lowering/context.h"

namespace manyrun::language {

// Gathers a Format, and evaluates what fills its gaps.
class Message {
 public:
  explicit Message(Context& context, std::string text = "");

  Message& AddText(std::string_view text);
  Message& Add(const Expr& expr);  // A string, or any value.

  // For an opcode that takes a message and its run.
  ValueId Emit(Opcode opcode, SourceSpan span);

 private:
  void AddGap(const Expr& expr, std::string spec, bool is_repr);

  Context& context_;
  Format format_;
  Values values_;
};

// The arguments of a `print` are evaluated only for a trace, so they become a callback.
void LowerPrint(Context& context, const Expr& call);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_LOWERING_FORMATS_H_
