// The syntax tree. The parser builds it. The resolver, the checker and the analyses then fill in
// the fields that are marked with their names.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_SYNTAX_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_SYNTAX_H_

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "engine/bytecode/program.h"
#include "engine/diagnostics/diagnostic.h"

namespace manyrun::language {

struct Builtin;
struct Definition;
struct Symbol;
using TypeId = int32_t;  // An index into the TypeTable.

// What running a piece of code may do, as bits.
using Effects = uint32_t;
enum Effect : Effects {
  kBlocks = 1 << 0,
  kDraws = 1 << 1,
  kSpawns = 1 << 2,
  kActs = 1 << 3,  // Changes a process or an object, or makes one.
  kSetsGlobal = 1 << 4,
  kChangesData = 1 << 5,  // Changes a list or record that other code may see.
  kReadsClock = 1 << 6,   // Reads the time, or anything else that changes without an event.
  kReadsState = 1 << 7,
  kReadsMetrics = 1 << 8,
  kNeedsProcess = 1 << 9,
  kRaises = 1 << 10,  // By a timeout or `raise`. Interrupts come with kBlocks.
  // A function's callers do not inherit the effects below.
  kChangesOwnData = 1 << 11,  // A list or record that this call of the function made.
  kReturns = 1 << 12,
  kLeavesLoop = 1 << 13,  // By `break` or `continue`; does not reach beyond the loop.
};

// Code with no other effects changes nothing.
inline constexpr Effects kReads = kReadsClock | kReadsState | kReadsMetrics | kNeedsProcess;

enum class Operator {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kPower,
  kLess,
  kAtMost,
  kGreater,
  kAtLeast,
  kEqual,
  kNotEqual,
  kIs,
  kIsNot,
  kIn,
  kNotIn,
};

// The operator as a model writes it.
std::string_view Spelling(Operator op);

// The instruction that applies an arithmetic operator to numbers.
constexpr Opcode ArithmeticOpcode(Operator op) {
  using enum Opcode;
  constexpr Opcode kOpcodes[] = {kAdd,         kSubtract, kMultiply, kDivide,
                                 kFloorDivide, kModulo,   kPower};
  return kOpcodes[static_cast<int>(op)];
}

// An operator in a chain such as `a + b - c` or `a < b <= c`.
struct ChainOperator {
  Operator op = Operator::kAdd;
  SourceSpan span;  // Of the operator with its operands.
  TypeId type = 0;  // Checker: of the result so far.
};

// The comment on each kind lists its operands.
enum class ExprKind {
  kError,  // Already reported.
  kNumber,
  kNone,
  kString,  // The values in an f-string.
  kName,
  kNegate,         // x
  kPlus,           // x
  kNot,            // x
  kArithmetic,     // Two or more, with `operators` between them, applied from the left.
  kComparison,     // Two or more, with `operators` between them.
  kAnd,            // Two or more.
  kOr,             // Two or more.
  kConditional,    // condition, then, otherwise
  kTuple,          // The items.
  kList,           // The items.
  kIndex,          // sequence, index
  kAttribute,      // object
  kCall,           // callee, then the arguments
  kLambda,         // The parameters, then the body.
  kComprehension,  // The clauses, each a kForClause or a condition, then the item.
  kGenerator,      // The same operands as kComprehension.
  kForClause,      // iterable, target
};

struct Expr {
  ExprKind kind = ExprKind::kError;
  SourceSpan span;
  int depth = 1;  // The height of this subtree.
  std::vector<Expr*> operands;
  std::vector<ChainOperator> operators;
  double number = 0;
  std::string name;                // Of a kName or kAttribute.
  SourceSpan name_span;            // Of a kAttribute.
  const Format* format = nullptr;  // Of a kString.
  const Expr* keyword = nullptr;   // The name before the `=`, if this is a keyword argument.

  // Resolver.
  Symbol* symbol = nullptr;          // Of a kName, unless it names a built-in.
  Definition* definition = nullptr;  // What a kCall calls, constructs or starts as a process.

  // Checker.
  TypeId type = 0;
  const Builtin* builtin = nullptr;  // Of a kCall or kAttribute.
  TypeId item_type = 0;              // Of a kCall of a built-in function: see Accepts.
  int slot = -1;   // Of an argument: its parameter in `definition`, or else in `builtin`.
  int field = -1;  // Of a record or exception; or a literal index into a tuple.
  bool is_for_builtin = false;  // Of an argument: `slot` refers to `builtin`.
  // No use in the model gives it a type, yet one is needed. If it is ever reached, it is None.
  bool is_untyped = false;

  // Analyses.
  Effects effects = 0;
  bool may_be_unassigned = false;  // Of a kName.
  int site = 0;                    // Of a kCall that draws.
};

struct Stmt;
using Block = std::vector<Stmt*>;

inline constexpr int32_t kAnyException = kTimeoutRaised | kInterruptRaised | kPreemptedRaised;

// An `if`, `elif` or `except` with its block.
struct Branch {
  Expr* test = nullptr;   // The condition; or the exceptions, if any are named.
  Expr* alias = nullptr;  // The name after `except ... as`.
  Block body;
  int32_t catches = 0;  // Resolver: ExceptionKind bits.
};

// The comment on each kind lists the fields of Stmt that it uses.
enum class StmtKind {
  kPass,
  kExpression,  // value
  kAssign,      // targets, annotation, value (missing after a bare annotation)
  kUpdate,      // targets[0], update, value: `x += 1`
  kIf,          // branches, otherwise
  kWhile,       // value, body, otherwise
  kFor,         // targets[0], value, body, otherwise
  kWith,        // value, targets (none or one), body
  kTry,         // body, branches, otherwise, finally
  kBreak,
  kContinue,
  kReturn,  // value, if any
  kRaise,
  kAssert,  // value, message
  kGlobal,  // targets
};

struct Stmt {
  StmtKind kind = StmtKind::kPass;
  SourceSpan span;
  std::vector<Expr*> targets;
  Expr* value = nullptr;
  Expr* annotation = nullptr;
  Expr* message = nullptr;
  ChainOperator update;
  Block body;
  std::vector<Branch> branches;
  Block otherwise;
  Block finally;

  bool has_break = false;  // Resolver.
  Effects effects = 0;     // Analyses.
};

enum class SymbolKind {
  kLocal,
  kGlobal,
  kInner,      // A variable of a comprehension or lambda.
  kException,  // The name after `except ... as`.
  kDefinition,
};

// What a name refers to.
struct Symbol {
  SymbolKind kind = SymbolKind::kLocal;
  std::string name;
  SourceSpan span;  // Where it is first bound.
  int index = 0;    // In SyntaxTree::symbols.
  Definition* definition = nullptr;
  int32_t catches = 0;  // Of a kException.
  int assignments = 0;  // How many places assign it. Being a function's parameter counts as one.
  bool is_read = false;
  bool is_shared = false;     // A global that some function assigns.
  bool is_parameter = false;  // Of the model: assigned from `param`.
  bool is_fresh = true;       // A local that only ever holds lists and records made right there.

  TypeId type = 0;  // Checker.

  // Analyses.
  bool is_object = false;          // It gives its name to an object, or to lists of them.
  bool may_be_unassigned = false;  // True if it is so for any read of it.
};

// A function's parameter or a record's field.
struct Field {
  Expr* name = nullptr;
  Expr* annotation = nullptr;
  // A number, None, or a hidden global that the top level assigns where the definition stands.
  Expr* default_value = nullptr;
};

// A function, a record type or the top level.
struct Definition {
  std::string name;
  SourceSpan span;
  int index = 0;  // Among the functions, or among the records.
  bool is_record = false;
  bool is_output = false;
  bool is_damaged = false;  // A statement with a syntax error was left out of it.
  std::vector<Field> fields;
  Expr* result_annotation = nullptr;
  Block body;

  // Resolver.
  std::vector<Symbol*> locals;  // The parameters first.
  std::vector<Expr*> calls;     // Every call in its text.
  bool is_process = false;

  // Checker.
  TypeId type = 0;               // Of the result, or of the record.
  bool returns_value = false;    // Some `return` has a value other than None.
  bool may_return_none = false;  // By `return`, or by reaching its end.

  // Analyses.
  Effects effects = 0;
  bool is_endless = false;
  bool is_fixed = false;
};

// Owns the nodes, which point to one another and never move.
struct SyntaxTree {
  std::deque<Definition> functions;  // The top level is the first.
  std::deque<Definition> records;
  std::deque<Symbol> symbols;
  // Names in text that had a syntax error. They may have been defined there.
  absl::flat_hash_set<std::string> doubtful_names;

  std::deque<Expr> expressions;
  std::deque<Stmt> statements;
  std::deque<Format> formats;

  Expr* NewExpr(ExprKind kind, SourceSpan span, std::vector<Expr*> operands = {});
  Expr* NewName(std::string name, SourceSpan span);
  Expr* NewName(Symbol& variable, SourceSpan span);  // Already resolved and typed.
  Stmt* NewStmt(StmtKind kind, SourceSpan span);
};

// A tuple or list that is written out, which Python calls a display.
inline bool IsDisplay(const Expr& expr) {
  return expr.kind == ExprKind::kTuple || expr.kind == ExprKind::kList;
}

// An item or an attribute.
inline bool IsPart(const Expr& expr) {
  return expr.kind == ExprKind::kIndex || expr.kind == ExprKind::kAttribute;
}

inline bool IsGlobal(const Expr& expr) {
  return expr.symbol != nullptr && expr.symbol->kind == SymbolKind::kGlobal;
}

inline bool IsPlainString(const Expr& expr) {
  return expr.kind == ExprKind::kString && expr.operands.empty();
}

// Whether `expr` is a plain string, or conditionals that choose among such.
bool IsChoiceOfStrings(const Expr& expr);

// Whether `expr` calls the built-in function of this name.
bool CallsBuiltin(const Expr& expr, std::string_view name);

// The user's function that `call` runs at once, if any.
Definition* CalledFunction(const Expr& call);

// The arguments of a call that come before any keyword.
std::span<Expr* const> PositionalArguments(const Expr& call);

// What was passed for a parameter of the call's definition or built-in, or null.
Expr* FindArgument(const Expr& call, int slot, bool is_for_builtin);
Expr* DefinitionArgument(const Expr& call, int slot);

// The `a` of `a[i].b[j]`.
const Expr& RootOf(const Expr& expr);

// The `a` of `a.b`, if that is a variable and one of its fields; else null.
const Expr* NamedOwnerOf(const Expr& expr);

// The `a` of the statement `a = ...`; else null.
const Expr* AssignedName(const Stmt& stmt);

// Visit the names, items and fields that assigning to `target` sets; or only the names.
void ForEachPlace(const Expr& target, absl::FunctionRef<void(const Expr&)> visit);
void ForEachBoundName(const Expr& target, absl::FunctionRef<void(const Expr&)> visit);

// Visit what lies directly within a statement. Annotations and exception names are left out.
void ForEachExpr(const Stmt& stmt, absl::FunctionRef<void(Expr&)> visit);
void ForEachBlock(const Stmt& stmt, absl::FunctionRef<void(const Block&)> visit);

// Visit everything within, outer before inner.
void VisitAll(Expr& expr, absl::FunctionRef<void(Expr&)> visit);
void VisitAll(const Block& block, absl::FunctionRef<void(Stmt&)> visit);
void VisitAllExprs(const Stmt& stmt, absl::FunctionRef<void(Expr&)> visit);

inline bool IsLoop(const Stmt& stmt) {
  return stmt.kind == StmtKind::kWhile || stmt.kind == StmtKind::kFor;
}

bool IsWhileTrue(const Stmt& stmt);

// False if control is sure not to reach the end of the block, or what follows the statement.
bool CanComplete(const Block& block);
bool CanGoPast(const Stmt& stmt);

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_SYNTAX_SYNTAX_H_
