#include "engine/language/syntax/parser.h"

#include <optional>
#include <string>
#include <utility>

#include "engine/bytecode/compile_limits.h"
#include "engine/language/syntax/annotation_parser.h"
#include "engine/language/syntax/expression_parser.h"
#include "engine/language/syntax/header_parser.h"
#include "engine/language/syntax/import_parser.h"
#include "engine/language/syntax/token_cursor.h"
#include "engine/language/syntax/unicode.h"

namespace manyrun::language {
namespace {

class Parser {
 public:
  Parser(std::vector<Token> tokens, SyntaxTree& tree, Reporter& reporter)
      : cursor_(std::move(tokens), reporter), tree_(tree), parse_(cursor_, tree) {}

  Block Run() {
    Block block;
    while (!cursor_.At(TokenKind::kEnd) && !cursor_.reporter().full()) {
      Statements(block);
      cursor_.Accept(TokenKind::kDedent);
    }
    return block;
  }

 private:
  // Parses statements up to the end of the block.
  void Statements(Block& block) {
    while (!cursor_.At(TokenKind::kDedent) && !cursor_.At(TokenKind::kEnd) &&
           !cursor_.reporter().full()) {
      const size_t start = cursor_.position();
      const size_t size = block.size();
      Statement(block);
      if (!cursor_.failed()) continue;
      block.resize(size);
      SkipStatement(start);
    }
  }

  // Skips the rest of a faulty statement, with its blocks and later clauses.
  void SkipStatement(size_t start) {
    cursor_.Recover();
    damaged_ = true;
    bool line_ended = cursor_.position() > start && cursor_.AtStartOfLine();
    for (int depth = 0; !cursor_.At(TokenKind::kEnd);) {
      if (depth == 0 && line_ended && !cursor_.At(TokenKind::kIndent) && !AtClause()) break;
      const TokenKind kind = cursor_.Next().kind;
      depth += (kind == TokenKind::kIndent) - (kind == TokenKind::kDedent);
      line_ended = cursor_.AtStartOfLine();
    }
    for (size_t i = start; i < cursor_.position(); ++i) {
      const Token& token = cursor_.token(i);
      if (token.kind == TokenKind::kName) tree_.doubtful_names.insert(NormalizeName(token.text));
    }
  }

  bool AtClause() const {
    return cursor_.At("elif") || cursor_.At("else") || cursor_.At("except") ||
           cursor_.At("finally");
  }

  void Statement(Block& block) {
    cursor_.StartStatement();
    const Token& first = cursor_.Peek();
    if (first.kind == TokenKind::kIndent) {
      cursor_.Fail(first.span, "this line is indented, but no block starts here",
                   "line it up with the line before");
    } else if (AtClause()) {
      cursor_.Fail(first.span, Text("this ", Quote(first.text), " has no statement to belong to"),
                   "line it up with its `if` or `try`");
    } else if (cursor_.At("@") || cursor_.At("def") || cursor_.At("class")) {
      block.push_back(DefinitionStatement());
    } else if (cursor_.Accept("if")) {
      block.push_back(If(first.span));
    } else if (cursor_.At("while") || cursor_.At("for")) {
      block.push_back(Loop());
    } else if (cursor_.Accept("with")) {
      block.push_back(With(first.span, AcceptParenthesisAroundItems()));
    } else if (cursor_.Accept("try")) {
      block.push_back(Try(first.span));
    } else {
      SimpleStatements(block);
    }
  }

  // Enters a block, or fails and returns false if blocks are nested too deeply. The caller leaves
  // the block with --depth_.
  bool Descend() {
    if (++depth_ <= kMaxBlockDepth) return true;
    cursor_.Fail(cursor_.Peek().span, Text("blocks are nested more than ", kMaxBlockDepth, " deep"),
                 "move the inner ones into a function");
    return false;
  }

  // Parses a colon and the block that follows it.
  Block Suite() {
    Block block;
    cursor_.Expect(":");
    if (Descend() && !cursor_.Accept(TokenKind::kNewline)) {
      SimpleStatements(block);
    } else if (cursor_.Accept(TokenKind::kIndent)) {
      Statements(block);
      cursor_.Accept(TokenKind::kDedent);
    } else if (!cursor_.failed()) {
      cursor_.Fail(cursor_.token(cursor_.position() - 2).span,
                   "an indented block must follow this `:`",
                   "indent the next line, or write `pass` for an empty block");
    }
    --depth_;
    return block;
  }

  Block Else() {
    if (!cursor_.Accept("else")) return {};
    if (cursor_.At("if"))
      cursor_.Fail(cursor_.Peek().span, "models have no `else if`", "write `elif`");
    return Suite();
  }

  Stmt* If(SourceSpan span) {
    Stmt* stmt = tree_.NewStmt(StmtKind::kIf, span);
    do {
      stmt->branches.push_back({.test = parse_.Expression(), .body = Suite()});
    } while (cursor_.Accept("elif"));
    stmt->otherwise = Else();
    return stmt;
  }

  Stmt* Loop() {
    const Token& keyword = cursor_.Next();
    Stmt* stmt =
        tree_.NewStmt(keyword.text == "for" ? StmtKind::kFor : StmtKind::kWhile, keyword.span);
    if (stmt->kind == StmtKind::kFor) {
      stmt->targets = {parse_.LoopTarget()};
      cursor_.Expect("in");
      stmt->value = parse_.ExpressionOrTuple();
    } else {
      stmt->value = parse_.Expression();
    }
    stmt->span = cursor_.Since(keyword.span);
    stmt->body = Suite();
    stmt->otherwise = Else();
    return stmt;
  }

  // Takes the `(` of `with (a.seize(), b.seize()):`, but not the one that starts
  // `with (a if c else b).seize():`.
  bool AcceptParenthesisAroundItems() {
    if (!cursor_.At("(")) return false;
    size_t ahead = 1;
    for (int open = 1; open > 0; ++ahead) {
      const TokenKind kind = cursor_.Peek(ahead).kind;
      if (kind == TokenKind::kNewline || kind == TokenKind::kEnd) return false;
      open += cursor_.At("(", ahead) - cursor_.At(")", ahead);
    }
    return cursor_.At(":", ahead) && cursor_.Accept("(");
  }

  // A `with` of several items becomes nested `with` statements.
  Stmt* With(SourceSpan span, bool in_parentheses) {
    Stmt* stmt = tree_.NewStmt(StmtKind::kWith, span);
    stmt->value = parse_.Expression();
    if (cursor_.Accept("as")) {
      stmt->targets = {parse_.Expression()};
      parse_.RequireTarget(*stmt->targets[0]);
    }
    if (cursor_.Accept(",") && !cursor_.At(")")) {
      if (Descend()) stmt->body = {With(span, in_parentheses)};
      --depth_;
    } else {
      if (in_parentheses) cursor_.Expect(")");
      stmt->body = Suite();
    }
    return stmt;
  }

  Stmt* Try(SourceSpan span) {
    Stmt* stmt = tree_.NewStmt(StmtKind::kTry, span);
    stmt->body = Suite();
    while (cursor_.At("except")) {
      if (!stmt->branches.empty() && stmt->branches.back().test == nullptr) {
        cursor_.Fail(cursor_.Peek().span, "a bare `except:` must be the last",
                     "move it to the end");
      }
      cursor_.Next();
      Branch& branch = stmt->branches.emplace_back();
      if (!cursor_.At(":")) branch.test = parse_.Expression();
      if (cursor_.At(",")) {
        cursor_.Fail(cursor_.Peek().span, "several exceptions need parentheses",
                     "write `except (Timeout, Interrupt):`");
      }
      if (cursor_.Accept("as")) branch.alias = parse_.Name();
      branch.body = Suite();
    }
    if (!stmt->branches.empty()) stmt->otherwise = Else();
    if (cursor_.Accept("finally")) {
      stmt->finally = Suite();
    } else if (stmt->branches.empty() && !cursor_.failed()) {
      if (cursor_.FailIfMisspeltKeyword(cursor_.Peek())) {
        cursor_.Recover();
        cursor_.Next();  // Error recovery must skip this clause too.
        cursor_.Abandon();
      }
      cursor_.Fail(span, "this `try` has no `except` or `finally`",
                   "add `except Timeout:` or the like");
    }
    return stmt;
  }

  void SimpleStatements(Block& block) {
    const Expr* last = nullptr;
    do {
      cursor_.StartStatement();
      // In `pass = 1`, Name explains that a keyword cannot be a name.
      if (cursor_.At(TokenKind::kSymbol) && cursor_.At("=", 1)) parse_.Name();
      if (cursor_.At("import") || cursor_.At("from")) {
        ParseImport(cursor_, tree_, block);
        continue;
      }
      const SourceSpan start = cursor_.Peek().span;
      Stmt* stmt = tree_.NewStmt(StmtKind::kPass, start);
      Simple(*stmt);
      stmt->span = cursor_.Since(start);
      last = stmt->value;
      const bool is_docstring = stmt->kind == StmtKind::kExpression && IsPlainString(*last);
      if (!is_docstring) block.push_back(stmt);
    } while (cursor_.Accept(";") && !cursor_.At(TokenKind::kNewline));
    if (cursor_.Accept(TokenKind::kNewline) || cursor_.failed()) return;
    const bool is_old_print = last != nullptr && last->name == "print";
    cursor_.FailExpecting("the end of the line", is_old_print ? "write `print(...)`" : "");
  }

  bool AtEndOfStatement() const { return cursor_.At(TokenKind::kNewline) || cursor_.At(";"); }

  void Simple(Stmt& stmt) {
    if (cursor_.Accept("pass") || cursor_.Accept("...")) return;
    if (cursor_.Accept("break")) {
      stmt.kind = StmtKind::kBreak;
    } else if (cursor_.Accept("continue")) {
      stmt.kind = StmtKind::kContinue;
    } else if (cursor_.Accept("return")) {
      stmt.kind = StmtKind::kReturn;
      if (!AtEndOfStatement()) stmt.value = parse_.ExpressionOrTuple();
    } else if (cursor_.Accept("raise")) {
      stmt.kind = StmtKind::kRaise;
      if (AtEndOfStatement()) return;
      stmt.value = parse_.Expression();
      if (cursor_.Accept("from")) parse_.Expression();
    } else if (cursor_.Accept("assert")) {
      stmt.kind = StmtKind::kAssert;
      stmt.value = parse_.Expression();
      if (cursor_.Accept(",")) stmt.message = parse_.Expression();
    } else if (cursor_.Accept("del")) {
      stmt.kind = StmtKind::kDelete;
      AddDeleted(parse_.ExpressionOrTuple(), stmt);
    } else if (cursor_.At("global") || cursor_.At("nonlocal")) {
      stmt.kind = cursor_.Next().text == "global" ? StmtKind::kGlobal : StmtKind::kNonlocal;
      do {
        stmt.targets.push_back(parse_.Name());
      } while (cursor_.Accept(","));
    } else {
      AssignmentOrExpression(stmt);
    }
  }

  void AddDeleted(Expr* target, Stmt& stmt) {
    if (IsDisplay(*target)) {
      for (Expr* part : target->operands) AddDeleted(part, stmt);
    } else if (IsPlace(*target)) {
      stmt.targets.push_back(target);
    } else {
      cursor_.Fail(target->span, "this cannot be deleted", "write `del items[i]` or `del d[key]`");
    }
  }

  static bool IsPlace(const Expr& expr) { return expr.kind == ExprKind::kName || IsPart(expr); }

  void AssignmentOrExpression(Stmt& stmt) {
    Expr* first = parse_.ExpressionOrTuple();
    if (const std::optional<Operator> op = parse_.AcceptUpdate()) {
      stmt.kind = StmtKind::kUpdate;
      stmt.targets = {first};
      stmt.value = parse_.ExpressionOrTuple();
      stmt.update = {*op, cursor_.Since(stmt.span)};
      if (IsDisplay(*first)) cursor_.Fail(first->span, "only one thing can be updated at a time");
    } else if (IsPlace(*first) && cursor_.Accept(":")) {
      stmt.kind = StmtKind::kAssign;
      stmt.targets = {first};
      stmt.annotation = ParseAnnotation(cursor_, tree_);
      if (cursor_.Accept("=")) stmt.value = parse_.ExpressionOrTuple();
    } else {
      stmt.value = first;
      while (cursor_.Accept("=")) {
        stmt.targets.push_back(std::exchange(stmt.value, parse_.ExpressionOrTuple()));
      }
      stmt.kind = stmt.targets.empty() ? StmtKind::kExpression : StmtKind::kAssign;
    }
    for (const Expr* target : stmt.targets) parse_.RequireTarget(*target);
  }

  Stmt* DefinitionStatement() {
    Definition definition = ParseHeader(cursor_, tree_);
    const bool was_damaged = std::exchange(damaged_, false);
    definition.body = Suite();
    definition.is_damaged = std::exchange(damaged_, was_damaged);
    Stmt* stmt = tree_.NewStmt(StmtKind::kDefinition, definition.span);
    if (!cursor_.failed())
      stmt->definition = &tree_.definitions.emplace_back(std::move(definition));
    return stmt;
  }

  TokenCursor cursor_;
  SyntaxTree& tree_;
  ExpressionParser parse_;
  int depth_ = 0;
  bool damaged_ = false;  // A statement of the current definition has been skipped.
};

}  // namespace

Block Parse(std::vector<Token> tokens, SyntaxTree& tree, Reporter& reporter) {
  return Parser(std::move(tokens), tree, reporter).Run();
}

}  // namespace manyrun::language
