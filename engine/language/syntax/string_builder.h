// Puts a kString together from text and gaps.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_BUILDER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_BUILDER_H_

#include <string>
#include <string_view>
#include <vector>

#include "engine/language/syntax/syntax.h"
#include "engine/language/syntax/token_cursor.h"

namespace manyrun::language {

// What is done to a value before it is formatted: nothing, `!s` or `!r`.
enum class Conversion { kNone, kStr, kRepr };

class StringBuilder {
 public:
  StringBuilder(TokenCursor& cursor, SyntaxTree& tree) : cursor_(cursor), tree_(tree) {}

  // The text since the last gap.
  std::string& piece() { return format_.pieces.back(); }

  // Fails at `place` if `spec` is not a format.
  void AddGap(Expr* value, Conversion conversion, std::string spec, SourceSpan place);

  // The same, for a spec that may have gaps of its own.
  void AddGap(Expr* value, Conversion conversion, StringBuilder spec, SourceSpan place);

  // Leaves the builder unusable.
  Expr* Finish(SourceSpan span);

 private:
  Expr* Convert(Expr* value, Conversion conversion);

  TokenCursor& cursor_;
  SyntaxTree& tree_;
  Format format_{.pieces = {""}};
  std::vector<Expr*> values_;
};

// A call of the function with this name, placed at its first argument.
Expr* NewCallOf(std::string name, std::vector<Expr*> arguments, SyntaxTree& tree);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_STRING_BUILDER_H_
