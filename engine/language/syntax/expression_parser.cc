#include "engine/language/syntax/expression_parser.h"

#include <algorithm>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/header_parser.h"
#include "engine/language/syntax/string_parser.h"
#include "engine/language/syntax/templates.h"
#include "engine/language/syntax/unicode.h"

namespace manyrun::language {

Expr* ExpressionParser::Make(ExprKind kind, SourceSpan start, std::vector<Expr*> operands) {
  return WithinLimit(tree_.NewExpr(kind, cursor_.Since(start), std::move(operands)));
}

Expr* ExpressionParser::WithinLimit(Expr* expr) {
  if (expr->depth > kMaxExpressionDepth) FailTooDeep(expr->span);
  return expr;
}

void ExpressionParser::FailTooDeep(SourceSpan span) {
  cursor_.Fail(span, Text("this expression is nested more than ", kMaxExpressionDepth, " deep"),
               "give its parts names of their own");
}

Expr* ExpressionParser::Nested(Rule rule) {
  if (++depth_ > kMaxExpressionDepth) FailTooDeep(cursor_.Peek().span);
  Expr* expr = cursor_.failed() ? Make(ExprKind::kError, {}) : (this->*rule)();
  --depth_;
  return expr;
}

Expr* ExpressionParser::Expression() { return Nested(&ExpressionParser::Conditional); }
Expr* ExpressionParser::ExpressionOrTuple() { return TupleOf(&ExpressionParser::Item); }

Expr* ExpressionParser::LoopTarget() {
  Expr* target = TupleOf(&ExpressionParser::TargetItem);
  RequireTarget(*target);
  return target;
}

Expr* ExpressionParser::TupleOf(Rule item) {
  const SourceSpan start = cursor_.Peek().span;
  std::vector<Expr*> items = {(this->*item)()};
  if (!cursor_.At(",")) {
    RefuseStarred(*items[0]);
    return items[0];
  }
  while (cursor_.Accept(",") && AtExpression()) items.push_back((this->*item)());
  return Make(ExprKind::kTuple, start, std::move(items));
}

bool ExpressionParser::AtExpression() const {
  constexpr std::string_view kEnders[] = {")", "]", "}", "=", ":", ";", "in"};
  return !cursor_.At(TokenKind::kNewline) && !cursor_.At(TokenKind::kEnd) &&
         std::ranges::none_of(kEnders, [&](std::string_view ender) { return cursor_.At(ender); });
}

Expr* ExpressionParser::MaybeStarred(Rule operand) {
  const SourceSpan start = cursor_.Peek().span;
  if (!cursor_.Accept("*")) return (this->*operand)();
  return Make(ExprKind::kStarred, start, {(this->*operand)()});
}

Expr* ExpressionParser::Item() { return MaybeStarred(&ExpressionParser::Expression); }
Expr* ExpressionParser::TargetItem() { return MaybeStarred(&ExpressionParser::Postfix); }

void ExpressionParser::RefuseStarred(const Expr& expr) {
  if (expr.kind != ExprKind::kStarred) return;
  cursor_.Fail(expr.span, "`*` cannot unpack here",
               "use it among arguments or items: `f(*items)`, `[*items, x]`");
}

Expr* ExpressionParser::Name() {
  const Token& token = cursor_.Peek();
  if (cursor_.Accept(TokenKind::kName)) return tree_.NewName(NormalizeName(token.text), token.span);
  if (cursor_.At("**")) {
    cursor_.Fail(token.span, "models have no `**kwargs`", "name each parameter, or take a dict");
  } else if (std::ranges::count(Keywords(), token.text) > 0) {
    cursor_.Fail(token.span, Text(Quote(token.text), " is a keyword, so it cannot be a name"),
                 Text("write ", Quote(Text(token.text, "_"))));
  }
  cursor_.FailExpecting("a name");
  return Make(ExprKind::kError, token.span);
}

Expr* ExpressionParser::TypeExpression() {
  const bool outer = std::exchange(may_be_type_, true);
  Expr* type = Expression();
  may_be_type_ = outer;
  return type;
}

void ExpressionParser::RequireTarget(const Expr& target) {
  if (target.kind == ExprKind::kName || IsPart(target)) return;
  if (!IsDisplay(target)) {
    return cursor_.Fail(target.span, "this cannot be assigned to",
                        "assign to a name, an item or a field; to compare, write `==`");
  }
  for (const Expr* part : target.operands) {
    const bool is_starred = part->kind == ExprKind::kStarred;
    if (is_starred && part != target.operands.back()) {
      cursor_.Fail(part->span, "only the last target can have a `*`",
                   "use slices: `rest, last = items[:-1], items[-1]`");
    }
    RequireTarget(is_starred ? *part->operands[0] : *part);
  }
}

std::optional<Operator> ExpressionParser::AcceptUpdate() {
  if (!cursor_.At(TokenKind::kSymbol)) return std::nullopt;
  for (int op = 0; op <= static_cast<int>(Operator::kBitXor); ++op) {
    if (cursor_.Accept(Text(Spelling(Operator{op}), "="))) return Operator{op};
  }
  return std::nullopt;
}

Expr* ExpressionParser::Conditional() {
  if (cursor_.At("lambda")) return Lambda();
  const SourceSpan start = cursor_.Peek().span;
  Expr* then = Or();
  if (!cursor_.Accept("if")) return then;
  Expr* condition = Or();
  cursor_.Expect("else");
  return Make(ExprKind::kConditional, start, {condition, then, Expression()});
}

Expr* ExpressionParser::Lambda() {
  const SourceSpan start = cursor_.Next().span;
  if (cursor_.At("=") || cursor_.At(")") || cursor_.At(",") || cursor_.At(TokenKind::kNewline)) {
    cursor_.Fail(start, "`lambda` is a keyword, so it cannot be a name", "call it `rate` or `lam`");
  }
  std::vector<Field> parameters;
  while (!cursor_.At(":")) {
    if (cursor_.At("*")) {
      cursor_.Fail(cursor_.Peek().span, "a lambda's parameters have no `*`",
                   "name each of them, or write a `def`");
    }
    Field& parameter = parameters.emplace_back(Field{Name()});
    if (cursor_.Accept("=")) parameter.default_value = Expression();
    if (!cursor_.Accept(",")) break;
  }
  cursor_.Expect(":");
  CheckParameters(parameters, start, cursor_);
  std::vector<Expr*> operands;
  for (const Field& parameter : parameters) {
    Expr* name = operands.emplace_back(parameter.name);
    name->default_value = parameter.default_value;
    if (name->default_value != nullptr) name->depth += name->default_value->depth;
  }
  operands.push_back(Expression());
  return Make(ExprKind::kLambda, start, std::move(operands));
}

Expr* ExpressionParser::Junction(ExprKind kind, std::string_view keyword, Rule operand) {
  const SourceSpan start = cursor_.Peek().span;
  Expr* first = (this->*operand)();
  if (!cursor_.At(keyword)) return first;
  std::vector<Expr*> operands = {first};
  while (cursor_.Accept(keyword)) operands.push_back((this->*operand)());
  return Make(kind, start, std::move(operands));
}

Expr* ExpressionParser::Or() { return Junction(ExprKind::kOr, "or", &ExpressionParser::And); }
Expr* ExpressionParser::And() { return Junction(ExprKind::kAnd, "and", &ExpressionParser::Not); }

Expr* ExpressionParser::Not() {
  const SourceSpan start = cursor_.Peek().span;
  if (cursor_.Accept("not")) return Make(ExprKind::kNot, start, {Nested(&ExpressionParser::Not)});
  return Chain(ExprKind::kComparison, Operator::kLess, Operator::kNotIn, &ExpressionParser::BitOr);
}

std::optional<Operator> ExpressionParser::AcceptOperator(Operator first, Operator last) {
  if (last == Operator::kNotIn && cursor_.At("not") && cursor_.At("in", 1)) {
    cursor_.Next();
    cursor_.Next();
    return Operator::kNotIn;
  }
  for (int index = static_cast<int>(first); index <= static_cast<int>(last); ++index) {
    const Operator op{index};
    if (!cursor_.Accept(Spelling(op))) continue;
    return op == Operator::kIs && cursor_.Accept("not") ? Operator::kIsNot : op;
  }
  return std::nullopt;
}

Expr* ExpressionParser::Chain(ExprKind kind, Operator first, Operator last, Rule operand) {
  const SourceSpan start = cursor_.Peek().span;
  Expr* left = (this->*operand)();
  std::vector<Expr*> operands;
  std::vector<ChainOperator> steps;
  while (const std::optional<Operator> op = AcceptOperator(first, last)) {
    Expr* right = (this->*operand)();
    if (operands.empty() && op == Operator::kModulo && IsPlainString(*left)) {
      left = WithinLimit(ExpandPercent(*left, *right, cursor_.Since(start), cursor_, tree_));
      continue;
    }
    if (operands.empty()) operands.push_back(left);
    operands.push_back(right);
    steps.push_back({*op, cursor_.Since(right->span.line == start.line ? start : right->span)});
  }
  if (steps.empty()) return left;
  Expr* chain = Make(kind, start, std::move(operands));
  chain->operators = std::move(steps);
  return chain;
}

Expr* ExpressionParser::BitOr() {
  return Chain(ExprKind::kArithmetic, Operator::kBitOr, Operator::kBitOr,
               &ExpressionParser::BitXor);
}

Expr* ExpressionParser::BitXor() {
  return Chain(ExprKind::kArithmetic, Operator::kBitXor, Operator::kBitXor,
               &ExpressionParser::BitAnd);
}

Expr* ExpressionParser::BitAnd() {
  return Chain(ExprKind::kArithmetic, Operator::kBitAnd, Operator::kBitAnd, &ExpressionParser::Sum);
}

Expr* ExpressionParser::Sum() {
  return Chain(ExprKind::kArithmetic, Operator::kAdd, Operator::kSubtract,
               &ExpressionParser::Product);
}

Expr* ExpressionParser::Product() {
  return Chain(ExprKind::kArithmetic, Operator::kMultiply, Operator::kModulo,
               &ExpressionParser::Unary);
}

Expr* ExpressionParser::Unary() {
  if (!cursor_.At("-") && !cursor_.At("+")) return Power();
  const bool is_doubled =
      cursor_.position() > 0 && cursor_.token(cursor_.position() - 1).text == cursor_.Peek().text;
  const Token& sign = cursor_.Next();
  if (is_doubled && !AtExpression()) {
    cursor_.Fail(sign.span, Text("models have no ", Quote(Text(sign.text, sign.text))),
                 Text("write `x ", sign.text, "= 1`"));
  }
  return Make(sign.text == "-" ? ExprKind::kNegate : ExprKind::kPlus, sign.span,
              {Nested(&ExpressionParser::Unary)});
}

Expr* ExpressionParser::Power() {
  const SourceSpan start = cursor_.Peek().span;
  Expr* base = Postfix();
  if (!cursor_.Accept("**")) return base;
  Expr* power = Make(ExprKind::kArithmetic, start, {base, Nested(&ExpressionParser::Unary)});
  power->operators = {{Operator::kPower, power->span}};
  return power;
}

Expr* ExpressionParser::Postfix() {
  Expr* expr = Atom();
  while (true) {
    if (cursor_.Accept("(")) {
      expr = Call(expr);
      if (FormatsLiteral(*expr)) expr = WithinLimit(ExpandFormat(*expr, cursor_, tree_));
    } else if (cursor_.Accept("[")) {
      expr = Index(expr);
    } else if (cursor_.Accept(".")) {
      const Expr* member = Name();
      expr = Make(ExprKind::kAttribute, expr->span, {expr});
      expr->name = member->name;
      expr->name_span = member->span;
    } else {
      return expr;
    }
  }
}

Expr* ExpressionParser::Call(Expr* callee) {
  std::vector<Expr*> operands = {callee};
  while (!cursor_.At(")")) {
    const Expr* keyword = nullptr;
    if (cursor_.At("=", 1)) {
      keyword = Name();
      cursor_.Next();
    }
    Expr* argument = keyword == nullptr ? Item() : Expression();
    if (cursor_.At("for")) {
      argument = Comprehension(ExprKind::kGenerator, argument->span, argument);
      if (operands.size() > 1 || keyword != nullptr || cursor_.At(",")) {
        cursor_.Fail(argument->span, "a generator beside other arguments needs its own parentheses",
                     "write `f((x for x in items), ...)`");
      }
    }
    if (keyword == nullptr && operands.back()->keyword != nullptr) {
      cursor_.Fail(argument->span, "an argument without a keyword cannot follow one with a keyword",
                   "move it forward, or give it its keyword");
    }
    argument->keyword = keyword;
    operands.push_back(argument);
    if (!cursor_.Accept(",")) break;
  }
  Close(")");
  return Make(ExprKind::kCall, callee->span, std::move(operands));
}

Expr* ExpressionParser::Index(Expr* sequence) {
  const SourceSpan start = cursor_.Peek().span;
  const bool outer = std::exchange(may_be_type_, true);
  Expr* index = cursor_.At(":") ? tree_.NewExpr(ExprKind::kNone, start) : ExpressionOrTuple();
  may_be_type_ = outer;
  if (cursor_.At(":")) index = Slice(start, index);
  if (index->kind == ExprKind::kSlice &&
      (cursor_.At(",") || index->operands[0]->kind == ExprKind::kTuple)) {
    cursor_.Fail(index->span, "a slice has only one dimension",
                 "for a column, write `[row[j] for row in rows]`");
  }
  cursor_.Expect("]");
  return Make(ExprKind::kIndex, sequence->span, {sequence, index});
}

Expr* ExpressionParser::Slice(SourceSpan start, Expr* first) {
  const auto next_bound = [this] {
    const bool is_given = cursor_.Accept(":") && !cursor_.At(",") && AtExpression();
    return is_given ? Expression() : tree_.NewExpr(ExprKind::kNone, cursor_.Peek().span);
  };
  return Make(ExprKind::kSlice, start, {first, next_bound(), next_bound()});
}

Expr* ExpressionParser::Atom() {
  const Token& token = cursor_.Peek();
  if (token.kind == TokenKind::kName) return Name();
  if (token.kind == TokenKind::kString) return WithinLimit(ParseString(cursor_, tree_, depth_));
  if (cursor_.Accept(TokenKind::kNumber) || cursor_.Accept("True") || cursor_.Accept("False")) {
    Expr* number = Make(ExprKind::kNumber, token.span);
    number->number = token.text == "True" ? 1 : token.number;
    return number;
  }
  if (cursor_.Accept("None") || (may_be_type_ && cursor_.Accept("...")))
    return Make(ExprKind::kNone, token.span);
  if (cursor_.At("(")) return Bracketed(")");
  if (cursor_.At("[")) return Bracketed("]");
  if (cursor_.At("{")) return Braced();
  if (cursor_.At("**")) {
    cursor_.Fail(token.span, "models have no unpacking with `**`",
                 "write out the keywords, or join dicts with `a | b`");
  } else if (cursor_.At("...")) {
    cursor_.Fail(token.span, "`...` is not a value", "write `None`");
  }
  cursor_.FailExpecting("a value",
                        cursor_.At("//") || cursor_.At("/") ? "a comment starts with `#`" : "");
  return Make(ExprKind::kError, token.span);
}

Expr* ExpressionParser::Bracketed(std::string_view closer) {
  const SourceSpan start = cursor_.Next().span;
  const bool is_list = closer == "]";
  std::vector<Expr*> items;
  while (!cursor_.At(closer)) {
    Expr* item = items.emplace_back(Item());
    if (items.size() == 1 && cursor_.At("for")) {
      return ClosedComprehension(is_list ? ExprKind::kComprehension : ExprKind::kGenerator, start,
                                 item, closer);
    }
    if (items.size() == 1 && !is_list && cursor_.Accept(closer)) {
      RefuseStarred(*item);
      return item;
    }
    if (!cursor_.Accept(",")) break;
  }
  Close(closer);
  return Make(is_list ? ExprKind::kList : ExprKind::kTuple, start, std::move(items));
}

Expr* ExpressionParser::Braced() {
  const SourceSpan start = cursor_.Next().span;
  bool is_dict = true;
  std::vector<Expr*> items;
  while (!cursor_.At("}")) {
    const bool is_first = items.empty();
    Expr* item = items.emplace_back(Item());
    if (is_first) is_dict = cursor_.At(":");
    if (is_dict) {
      RefuseStarred(*item);
      cursor_.Expect(":");
      items.push_back(Expression());
    }
    if (is_first && cursor_.At("for")) {
      if (!is_dict) return ClosedComprehension(ExprKind::kSetComprehension, start, item, "}");
      Expr* pair = Make(ExprKind::kTuple, item->span, std::move(items));
      return ClosedComprehension(ExprKind::kDictComprehension, start, pair, "}");
    }
    if (!cursor_.Accept(",")) break;
  }
  Close("}");
  return Make(is_dict ? ExprKind::kDict : ExprKind::kSet, start, std::move(items));
}

Expr* ExpressionParser::Comprehension(ExprKind kind, SourceSpan start, Expr* item) {
  RefuseStarred(*item);
  std::vector<Expr*> operands;
  while (cursor_.At("for") || cursor_.At("if")) {
    const Token& keyword = cursor_.Next();
    if (keyword.text == "if") {
      operands.push_back(Nested(&ExpressionParser::Or));
      continue;
    }
    Expr* target = Nested(&ExpressionParser::LoopTarget);
    VisitAll(*target, [&](const Expr& part) {
      if (part.kind == ExprKind::kName || part.kind == ExprKind::kStarred || IsDisplay(part))
        return;
      cursor_.Fail(part.span, "the variables of a comprehension must be plain names");
    });
    cursor_.Expect("in");
    operands.push_back(
        Make(ExprKind::kForClause, keyword.span, {Nested(&ExpressionParser::Or), target}));
  }
  operands.push_back(item);
  Expr* comprehension = Make(kind, start, std::move(operands));
  // Later stages nest each clause in the one before.
  comprehension->depth += std::ssize(comprehension->operands) - 2;
  return WithinLimit(comprehension);
}

Expr* ExpressionParser::ClosedComprehension(ExprKind kind, SourceSpan start, Expr* item,
                                            std::string_view closer) {
  Expr* comprehension = Comprehension(kind, start, item);
  cursor_.Expect(closer);
  comprehension->span = cursor_.Since(start);
  return comprehension;
}

void ExpressionParser::Close(std::string_view closer) {
  if (!cursor_.Accept(closer)) cursor_.FailExpecting(Text("`,` or ", Quote(closer)));
}

}  // namespace manyrun::language
