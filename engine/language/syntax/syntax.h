// The syntax tree. The parser builds it. The resolver, the checker and the analyses then fill in
// the fields that are marked with their names.

#ifndef MANYRUN_ENGINE_LANGUAGE_SYNTAX_SYNTAX_H_
#define MANYRUN_ENGINE_LANGUAGE_SYNTAX_SYNTAX_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "engine/bytecode/program.h"
#include "engine/diagnostics/diagnostic.h"
#include "engine/language/syntax/classes.h"

namespace manyrun::language {

struct Builtin;

// SourceSpan::file, for the standard library.
inline constexpr int kLibraryFile = -1;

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
  kRaises = 1 << 10,          // By a timeout or `raise`. Interrupts come with kBlocks.
  kInsertsDefault = 1 << 11,  // Reads a defaultdict, which may add a key to it.
  // Of a library function. To its caller, this is a change to whatever it passed.
  kChangesFirstArgument = 1 << 12,
  kComparesObjects =
      1 << 13,  // It may call a special method such as `__lt__`, with no call written.
  kReadsStatistics = 1 << 17,   // Of a Counter or a Tally, as they stand.
  kReadsReplication = 1 << 18,  // Its number, which counts as chance.
  // A function's callers do not inherit the effects below.
  kChangesOwnData = 1 << 14,  // A list or record that this call of the function made.
  kReturns = 1 << 15,
  kLeavesLoop = 1 << 16,  // By `break` or `continue`; does not reach beyond the loop.
};

// Code with no other effects changes nothing.
inline constexpr Effects kReads = kReadsClock | kReadsState | kReadsMetrics | kNeedsProcess |
                                  kComparesObjects | kReadsStatistics | kReadsReplication;
inline constexpr Effects kChance = kDraws | kReadsReplication;

enum class Operator {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kModulo,
  kPower,
  kBitAnd,
  kBitOr,
  kBitXor,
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
  constexpr Opcode kOpcodes[] = {kAdd,    kSubtract, kMultiply, kDivide, kFloorDivide,
                                 kModulo, kPower,    kBitAnd,   kBitOr,  kBitXor};
  return kOpcodes[static_cast<int>(op)];
}

// An operator in a chain such as `a + b - c` or `a < b <= c`.
struct ChainOperator {
  Operator op = Operator::kAdd;
  SourceSpan span;         // Of the operator with its operands.
  TypeId type = 0;         // Checker: of the result so far.
  Expr* helper = nullptr;  // Checker: the call that does this operation, if it takes one.
};

// The comment on each kind lists its operands.
enum class ExprKind {
  kError,  // Already reported.
  kNumber,
  kNone,
  kString,  // The values in an f-string.
  kName,
  kNegate,             // x
  kPlus,               // x
  kNot,                // x
  kArithmetic,         // Two or more, with `operators` between them, applied from the left.
  kComparison,         // Two or more, with `operators` between them.
  kAnd,                // Two or more.
  kOr,                 // Two or more.
  kConditional,        // condition, then, otherwise
  kTuple,              // The items.
  kList,               // The items.
  kIndex,              // sequence, index
  kAttribute,          // object
  kCall,               // callee, then the arguments
  kLambda,             // The parameters, then the body.
  kComprehension,      // The clauses, each a kForClause or a condition, then the item.
  kGenerator,          // The same operands as kComprehension.
  kDict,               // Each key and then its value.
  kSet,                // The items.
  kSetComprehension,   // The same operands as kComprehension.
  kDictComprehension,  // The same, and the item is a kTuple of a key and a value.
  kSlice,      // start, stop, step, each kNone if it is left out. It stands only as an index.
  kStarred,    // x, of `*x`: an argument, an item of a display, or the last of some targets.
  kForClause,  // iterable, target

  // The parser makes none of the rest.
  kClosure,       // A function value of `named_class`: what it captures, and then its defaults.
  kClosureField,  // closure: its `field`. A default has no operand, and means the one being called.
  kIsInstance,    // x. Its `annotation` is a kTuple of the types to test for.
  kOperand,       // In a helper: operand number `field` of the operation that it does.
  kNamed,         // value, name: binds a hidden name. The value must have `field` items.
};

// A function that a call, or a read of a property, may reach.
struct Target {
  int class_index() const { return receiver != nullptr ? receiver->index : -1; }

  const Class* receiver = nullptr;  // It is the target when the receiver has this class.
  Definition* function = nullptr;
  bool takes_receiver = false;  // Before its other arguments.
  bool is_forwarder = false;    // It is called even by a `spawn`, and starts the process itself.
  // By parameter, the receiver aside: one of the call's operands, a default, or a kTuple of
  // operands for `*args`.
  std::vector<Expr*> arguments;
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
  Expr* default_value = nullptr;   // Of a lambda's parameter, if it has one.

  // Resolver.
  Symbol* symbol = nullptr;          // Of a kName, unless it names a built-in.
  Definition* definition = nullptr;  // Of a kClosure.
  const Expr* annotation = nullptr;  // Of a kIsInstance; or of the variable that a `param` sets.
  // Of an annotation: what it says that only matters to the reading of a parameter.
  std::string_view spelling;  // `int`, `bool`, `Time` or `Duration`.
  bool allows_none = false;
  // The class that a kCall makes an object of, that an annotation names, that a kClosure or a
  // member of an IntEnum belongs to, or in which the kAttribute of a `super()` is looked up.
  Class* named_class = nullptr;

  // Checker.
  TypeId type = 0;
  TypeId item_type = 0;  // Of an iterable: that of its items.
  // Of a call of a built-in: that of the items that it works on. Of one of several targets: that of
  // the item that it gets.
  TypeId element_type = 0;
  const Builtin* builtin = nullptr;  // Of a kCall or kAttribute.
  Expr* receiver = nullptr;          // Of a kCall: the part of it whose class picks the target.
  std::vector<Target> targets;       // In the order of their classes.
  // What does the work of a kCall, kIndex or kAttribute that is not one instruction, such as a read
  // of a defaultdict. For a kLambda that only calls a function value, the kNamed of that value.
  Expr* helper = nullptr;
  Expr* setter = nullptr;   // Of a kAttribute that is assigned: the call of a property's setter.
  Expr* advance = nullptr;  // Of an iterable that is an object: the call of its `__next__`.
  int slot = -1;            // Of an argument: its parameter in `builtin`, if it is for that.
  int field = -1;           // Of an exception; or a literal index into a tuple.
  std::shared_ptr<const ParameterType> parameter_type;  // Of a call of `param` or `table`.
  bool is_checked = false;
  bool is_discarded = false;  // Of a kCall: its result is not used.
  bool is_supplied = false;   // Of an argument: the checker added it, for a `default_factory`.
  bool is_required = false;   // It is an error if its value is None.
  // It is used for its attributes or items, but no value other than None can reach it.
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
  kReturn,      // value, if any
  kRaise,       // value, if any
  kAssert,      // value, message
  kGlobal,      // targets
  kNonlocal,    // targets
  kDelete,      // targets
  kDefinition,  // definition: a `def` or `class`
  kImport,      // import
};

// `import a.b as c`, or `from a import x as y, z`. A statement that names several modules becomes
// one statement for each.
struct Import {
  struct Name {
    Expr* name = nullptr;   // A kName.
    Expr* alias = nullptr;  // The same, unless there is an `as`.
  };

  Name module;  // Its name may have dots.
  bool is_from = false;
  std::vector<Name> names;  // Of a `from`. There are none for `import *`.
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
  Definition* definition = nullptr;
  const Import* import = nullptr;

  bool has_break = false;  // Resolver.
  Effects effects = 0;     // Analyses.
};

enum class SymbolKind {
  kLocal,
  kGlobal,
  kInner,      // A variable of a comprehension, or of a lambda that is evaluated in place.
  kException,  // The name after `except ... as`.
  // The rest are not variables.
  kFunction,
  kClass,
  kModule,
  kConstant,  // It stands for `constant`: a literal, or the name of a built-in.
};

// What a name refers to.
struct Symbol {
  SymbolKind kind = SymbolKind::kLocal;
  std::string name;                   // With its module and class, if it is a global.
  SourceSpan span;                    // Where it is first bound.
  int index = 0;                      // In SyntaxTree::symbols.
  const Definition* owner = nullptr;  // Whose variable it is. Null for a global.
  Definition* definition = nullptr;   // Of a kFunction.
  Class* named_class = nullptr;       // Of a kClass.
  const Expr* constant = nullptr;
  int module = 0;       // Of a kModule.
  int32_t catches = 0;  // Of a kException.
  int assignments = 0;  // How many places assign it. Being a function's parameter counts as one.
  bool is_argument = false;  // It is a function's parameter.
  bool is_read = false;
  bool is_read_by_function = false;
  bool is_captured = false;  // By a closure.
  bool is_shared = false;    // A global that some function assigns.
  bool is_hidden = false;    // The compiler made it.
  bool is_set_in_loop = false;
  bool is_parameter = false;  // Of the model: assigned from `param`.
  bool is_fresh = true;       // A local that only ever holds lists and objects made right there.

  TypeId type = 0;  // Checker.

  // Analyses.
  bool is_object = false;          // It gives its name to an object, or to lists of them.
  bool may_be_unassigned = false;  // True if it is so for any read of it.

  bool is_variable() const { return kind <= SymbolKind::kException; }
  // Whether its value is kept in a cell, so that its function and the closures all see changes.
  bool is_boxed() const { return is_captured && !(is_argument && assignments == 1); }
};

// A `def`, a `class` or the top level. The checker treats each `def` as a pattern, and makes an
// instance of it for each set of argument types.
struct Definition {
  std::string name;  // After name resolution, Python's qualified name, with its module.
  SourceSpan span;
  bool is_class = false;
  bool is_damaged = false;  // A statement with a syntax error was left out of it.
  std::vector<Expr*> decorators;
  std::vector<Expr*> bases;
  std::vector<Field> fields;
  Expr* result_annotation = nullptr;
  Block body;

  // Resolver.
  int order = 0;  // Among all the patterns, in the order of the text.
  bool is_output = false;
  bool is_always_checked = false;  // Even if nothing calls it. So are the model's own functions.
  bool is_closure = false;         // It takes its closure before its other parameters.
  // It is from the standard library, or made by the compiler, so it counts as part of its caller.
  bool is_hidden = false;
  std::vector<Symbol*> locals;    // The parameters first.
  std::vector<Symbol*> captures;  // The variables that it uses from the functions around it.

  // Checker, for an instance.
  int index = 0;                     // In SyntaxTree::functions.
  TypeId type = 0;                   // Of the result.
  std::string stream_owner;          // The name that its draws' streams depend on.
  std::vector<Expr*> calls;          // Every kCall in its text.
  std::vector<Definition*> callees;  // All that it may run at once.
  bool is_process = false;
  bool returns_dict = false;  // Of an output.
  bool is_special = false;  // It is a special method, which may be called where no call is written.

  // Analyses.
  int component = 0;  // Functions that may call each other have the same.
  bool is_recursive = false;
  Effects effects = 0;
  bool is_endless = false;
  bool is_fixed = false;
};

// Owns the nodes, which point to one another and never move.
struct SyntaxTree {
  // The top level, and then the instances in the order of their patterns.
  std::vector<Definition*> functions;
  std::vector<std::string> module_names;  // By SourceSpan::file.
  std::optional<ModelClock> clock;
  // Names in text that had a syntax error. They may have been defined there.
  absl::flat_hash_set<std::string> doubtful_names;

  std::deque<Class> classes;
  std::deque<Symbol> symbols;
  std::deque<Expr> expressions;
  std::deque<Stmt> statements;
  std::deque<Format> formats;
  std::deque<Import> imports;
  std::deque<Definition> definitions;

  Symbol* AddSymbol(Symbol symbol);
  Class& AddClass(Class::Kind kind, std::string name, SourceSpan span);

  Expr* NewExpr(ExprKind kind, SourceSpan span, std::vector<Expr*> operands = {});
  Expr* NewName(std::string name, SourceSpan span);
  Expr* NewName(Symbol& symbol, SourceSpan span);  // Already resolved.
  Expr* NewNumber(double number, SourceSpan span);
  Expr* NewString(std::string text, SourceSpan span);
  Expr* NewAttribute(Expr* owner, std::string name, SourceSpan span);
  Expr* NewCall(Expr* callee, std::vector<Expr*> arguments, SourceSpan span);
  Stmt* NewStmt(StmtKind kind, SourceSpan span);
  Stmt* NewAssignment(Expr* target, Expr* value);
};

// Puts `replacement` in the place of `expr`, which keeps its role in whatever holds it.
void Become(Expr& expr, const Expr& replacement);

inline bool IsComprehension(const Expr& expr) {
  return expr.kind == ExprKind::kComprehension || expr.kind == ExprKind::kGenerator ||
         expr.kind == ExprKind::kSetComprehension || expr.kind == ExprKind::kDictComprehension;
}

// A tuple or list that is written out, which Python calls a display.
inline bool IsDisplay(const Expr& expr) {
  return expr.kind == ExprKind::kTuple || expr.kind == ExprKind::kList;
}

// An item or an attribute.
inline bool IsPart(const Expr& expr) {
  return expr.kind == ExprKind::kIndex || expr.kind == ExprKind::kAttribute;
}

inline bool IsStarred(const Expr* expr) { return expr->kind == ExprKind::kStarred; }

inline bool IsGlobal(const Expr& expr) {
  return expr.symbol != nullptr && expr.symbol->kind == SymbolKind::kGlobal;
}

inline bool IsPlainString(const Expr& expr) {
  return expr.kind == ExprKind::kString && expr.operands.empty();
}

// Whether `expr` calls the built-in function of this name.
bool CallsBuiltin(const Expr& expr, std::string_view name);

// Whether `expr` is a call of `spawn` or `arrivals`.
inline bool IsProcessStart(const Expr& expr) {
  return CallsBuiltin(expr, "spawn") || CallsBuiltin(expr, "arrivals");
}

// Whether `expr` is a call of `param` or `table`.
inline bool DeclaresParameter(const Expr& expr) {
  return CallsBuiltin(expr, "param") || CallsBuiltin(expr, "table");
}

// What a call calls, or what a `spawn` or `arrivals` starts.
inline Expr& CalleeOf(const Expr& call) {
  return *call.operands[IsProcessStart(call) && call.operands.size() > 1 ? 1 : 0];
}

// What follows the callee.
inline std::span<Expr* const> ArgumentsOf(const Expr& call) {
  return std::span(call.operands).subspan(&CalleeOf(call) == call.operands[0] ? 1 : 2);
}

// Visits the functions that `expr` itself may run at once.
void ForEachCallee(const Expr& expr, absl::FunctionRef<void(Definition&)> visit);

// The arguments of a call that come before any keyword.
std::span<Expr* const> PositionalArguments(const Expr& call);

// The `a` of `a[i].b[j]`.
const Expr& RootOf(const Expr& expr);

// Visit the names, items and fields that assigning to `target` sets; or only the names.
void ForEachPlace(const Expr& target, absl::FunctionRef<void(const Expr&)> visit);
void ForEachBoundName(const Expr& target, absl::FunctionRef<void(const Expr&)> visit);

// Visit what lies directly within a statement. Annotations and exception names are left out.
void ForEachExpr(const Stmt& stmt, absl::FunctionRef<void(Expr&)> visit);
void ForEachBlock(const Stmt& stmt, absl::FunctionRef<void(const Block&)> visit);

// Visits the operands of an expression, and the calls that the checker has added to it.
void ForEachChild(const Expr& expr, absl::FunctionRef<void(Expr&)> visit);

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
