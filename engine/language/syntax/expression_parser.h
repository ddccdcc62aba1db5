#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_EXPRESSION_PARSER_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_EXPRESSION_PARSER_H_

#include <optional>
#include <string_view>
#include <vector>

#include "engine/language/syntax/syntax.h"
#include "engine/language/syntax/token_cursor.h"

namespace manyrun::language {

// Parses expressions by recursive descent. After a syntax error, the cursor has failed and the
// result is to be discarded; it is never null.
class ExpressionParser {
 public:
  // `depth` is that of the expression around this text, if that is within a string.
  ExpressionParser(TokenCursor& cursor, SyntaxTree& tree, int depth = 0)
      : cursor_(cursor), tree_(tree), depth_(depth) {}

  Expr* Expression();
  Expr* ExpressionOrTuple();  // The tuple needs no parentheses.
  Expr* LoopTarget();
  Expr* Name();

  // An expression in which `...` is a kNone.
  Expr* TypeExpression();

  // Fails unless something can be assigned to `target`.
  void RequireTarget(const Expr& target);

  // The operator of `+=` or the like, if one is next.
  std::optional<Operator> AcceptUpdate();

 private:
  using Rule = Expr* (ExpressionParser::*)();

  Expr* Make(ExprKind kind, SourceSpan start, std::vector<Expr*> operands = {});
  Expr* WithinLimit(Expr* expr);
  Expr* Nested(Rule rule);
  void FailTooDeep(SourceSpan span);
  Expr* TupleOf(Rule item);
  bool AtExpression() const;
  Expr* MaybeStarred(Rule operand);
  Expr* Item();
  Expr* TargetItem();
  void RefuseStarred(const Expr& expr);

  Expr* Conditional();
  Expr* Lambda();
  Expr* Junction(ExprKind kind, std::string_view keyword, Rule operand);
  Expr* Or();
  Expr* And();
  Expr* Not();
  std::optional<Operator> AcceptOperator(Operator first, Operator last);
  Expr* Chain(ExprKind kind, Operator first, Operator last, Rule operand);
  Expr* BitOr();
  Expr* BitXor();
  Expr* BitAnd();
  Expr* Sum();
  Expr* Product();
  Expr* Unary();
  Expr* Power();
  Expr* Postfix();
  Expr* Call(Expr* callee);
  Expr* Index(Expr* sequence);
  Expr* Slice(SourceSpan start, Expr* first);
  Expr* Atom();
  Expr* Bracketed(std::string_view closer);
  Expr* Braced();
  Expr* Comprehension(ExprKind kind, SourceSpan start, Expr* item);
  Expr* ClosedComprehension(ExprKind kind, SourceSpan start, Expr* item, std::string_view closer);
  void Close(std::string_view closer);

  TokenCursor& cursor_;
  SyntaxTree& tree_;
  int depth_;
  bool may_be_type_ = false;  // In an annotation, or in an index, as in `Pair = tuple[int, ...]`.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_EXPRESSION_PARSER_H_
