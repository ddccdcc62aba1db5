// Stage 6: bytecode.

#ifndef MANYRUN_ENGINE_LANGUAGE_GENERATOR_H_
#define MANYRUN_ENGINE_LANGUAGE_GENERATOR_H_

#include <array>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "engine/bytecode/program.h"
#include "engine/language/analysis/effect_inference.h"
#include "engine/language/analysis/model_features.h"
#include "engine/language/assembler.h"
#include "engine/language/check/builtins.h"
#include "engine/language/check/types.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/syntax/syntax.h"

namespace manyrun::language {

// Generates the code of a tree that has passed every check.
//
// A function's variables take its first registers, and temporaries are a stack above them. Code for
// a value leaves it in a variable, a static, or the first register that was free, which is then the
// only one still taken. A `hint` is a register where the value is wanted; only the last instruction
// may write it, as the expression may read it or raise.
class Generator {
 public:
  Generator(const SyntaxTree& tree, const TypeTable& types, const Features& features,
            Program& program)
      : tree_(tree), types_(types), features_(features), program_(program), code_(program) {}

  // `functions` is from OrderByCalls. Reports a program that is too large.
  void Run(std::span<Definition* const> functions, Reporter& reporter);

 private:
  static constexpr Operand kAnywhere = std::numeric_limits<Operand>::min();

  // A value, or the parts of a tuple that has not been built.
  struct Item {
    Operand operand = kAnywhere;
    std::vector<Item> parts;
    bool is_spread() const { return operand == kAnywhere; }
  };

  // An iterable whose operands have been evaluated.
  struct Source {
    enum Kind { kRange, kCell, kEnumerate, kZip, kClauses } kind;
    const Expr* expr = nullptr;
    Operand state = 0;  // The registers of a walk, or the count of `enumerate`.
    std::vector<Source> inner;
  };
  using LoopBody = absl::FunctionRef<void(const Item& item, Label next)>;

  // The evaluated arguments of a call.
  struct Arguments {
    Operand run = 0;              // Those of its definition, defaults included.
    std::vector<Operand> values;  // Those of its built-in, by slot. A lambda is a Label.
  };

  enum Exit { kBreak, kContinue, kReturn, kExitCount };

  // A statement that an Exit has to deal with on its way out.
  struct Scope {
    const Stmt* stmt = nullptr;
    std::array<Label, 2> loop = {};  // By Exit.
    Operand resource = 0;            // These two for `with`.
    Operand amount = 0;
    Label finally = 0;
    Operand sequel = 0;  // What to do after `finally`. A result or exception follows it.
    std::array<bool, kExitCount> is_left_by = {};
  };

  // Where the `return` of an inlined function goes. In any other, the label is 0.
  struct ReturnPoint {
    Label label = 0;
    Operand result = kAnywhere;
  };

  // generator.cc: functions and statements.
  void GenerateFunction(const Definition& definition);
  void DeclareLocals(const Definition& definition, size_t first);
  void Generate(const Block& block);
  void Generate(const Stmt& stmt);
  void Discard(const Expr& expr);
  void If(const Stmt& stmt);
  void Loop(const Stmt& stmt);
  void Assert(const Stmt& stmt);
  void Return(const Stmt& stmt);
  void Leave(Exit exit, Operand result, SourceSpan span);
  void With(const Stmt& stmt);
  void TryFinally(const Stmt& stmt);
  void TryExcept(const Stmt& stmt);
  bool CanRaise(Effects effects) const;

  // generator_assignments.cc
  void Assignment(const Stmt& stmt);
  void Update(const Stmt& stmt);
  void FailIfChanged(const Expr& target, std::span<const Operand> place, Operand old);
  Operand Parameter(const Expr& name, const Expr& call);
  Item Spread(const Expr& value, const Expr* target, Effects later);
  Operand Gather(const Item& item, SourceSpan span);
  void Assign(const Expr& target, const Item& item);
  void Store(const Expr& target, Operand value);
  void StoreAt(const Expr& target, std::span<const Operand> place, Operand value);
  void Unpack(const Expr& target, Operand cell);
  Operand RegisterOf(const Expr* target) const;

  // generator_expressions.cc
  Operand Value(const Expr& expr, Operand hint = kAnywhere);
  Operand Compute(const Expr& expr, Operand hint);
  Operand Push(const Expr& expr);
  void Into(const Expr& expr, Operand to);
  Operand Held(const Expr& expr, Effects later);
  Operand Hold(Operand value, Effects later, SourceSpan span);
  Operand Copy(Operand value, SourceSpan span);
  Operand Result(Operand mark, Operand hint = kAnywhere);
  Operand Produce(Opcode opcode, SourceSpan span, Operand mark, Operand hint,
                  std::vector<int32_t> inputs);
  void Fail(SourceSpan span, std::string message);
  void FailIfUntyped(const Expr& expr);
  Operand Variable(const Expr& name);
  Operand Chain(const Expr& chain, Operand hint);
  Operand Arithmetic(const ChainOperator& step, TypeId left_type, Operand left, TypeId right_type,
                     Operand right, Operand mark, Operand hint);
  Operand Junction(const Expr& expr);
  Operand Conditional(const Expr& expr, Operand hint);
  Operand Display(const Expr& expr, Operand hint);
  Operand NewCell(std::span<Expr* const> items, Shape shape, SourceSpan span, Operand hint);
  bool CanFreeze(const Expr& list) const;
  Operand Frozen(const Expr& display);
  std::vector<Operand> Place(const Expr& part, Effects later);
  Operand LoadFrom(const Expr& part, std::span<const Operand> place, Operand mark, Operand hint);
  Operand Sequence(const Expr& iterable, Effects later);

  // generator_conditions.cc: each jumps to `target` if its condition is `when`.
  void Branch(const Expr& expr, bool when, Label target);
  void BranchOnValue(Operand value, TypeId type, SourceSpan span, bool when, Label target);
  void BranchOnChain(const Expr& chain, bool when, Label target);
  void Compare(const ChainOperator& step, TypeId type, Operand left, Operand right, bool when,
               Label target);
  void BranchInRange(Operand value, const Expr& range, bool when, Label target);
  void Choose(const Expr& conditional, absl::FunctionRef<void(const Expr&)> generate_part);
  // 1 or 0. `branch` jumps to its label for 0.
  Operand Truth(SourceSpan span, Operand hint, absl::FunctionRef<void(Label)> branch);

  // generator_loops.cc
  Source Open(const Expr& iterable);
  Source OpenToReduce(const Expr& call, const Expr& iterable);
  Source OpenWithStart(const Expr& call, Operand to);
  Source OpenCell(const Expr& expr, Operand cell, Operand mark);
  Source OpenClauses(const Expr& comprehension);
  std::array<Operand, 3> RangeArguments(const Expr& range);
  // `target`, if any, is what the body assigns the item to first. It may be there already.
  void Walk(const Source& source, const Expr* target, LoopBody body);
  void WalkClauses(const Source& clauses, size_t index, Label next,
                   absl::FunctionRef<void(Label)> body);
  Item Pull(const Source& source, const Expr* target, Label exhausted);
  Item Numbered(const Source& source, const Expr* target, Item item);
  Item Zipped(const Source& source, const Expr* target, Item first, Label exhausted);
  Operand Collect(const Expr& expr, const Expr* key, absl::FunctionRef<Source()> open);
  Operand Key(const Expr* lambda, Operand item);
  Operand Sum(const Expr& call);
  Operand AnyOrAll(const Expr& call, Operand hint);
  Operand Extreme(const Expr& call, Operand hint);
  Operand Best(const Expr& call);
  void KeepBest(const Expr& call, const Source& source, Operand best, TypeId key_type);
  void KeepBestByParts(const Expr& call, const Source& source, Operand best, TypeId key_type);
  std::array<Operand, 2> Rivals(const Expr& call, TypeId type, Operand key, Operand best_key);
  Operand Sorted(const Expr& call, Operand hint);

  // generator_calls.cc
  Operand Call(const Expr& call, Operand hint);
  Operand CallBuiltin(const Expr& call, Operand hint);
  Arguments Evaluate(const Expr& call, bool keep_amount = false);
  Operand BuiltinValue(const Expr& argument, Accepts accepts, Effects later);
  Operand Unchanging(const Expr& expr);
  Operand Instruction(const Expr& call, Operand hint);
  Operand EmitInstruction(const Expr& call, Operand receiver, const Arguments& arguments,
                          Operand mark, Operand hint);
  void Fragments(const Expr& call, const Arguments& arguments);
  Operand StartProcess(const Expr& call, Operand hint, bool wants_handle);
  void Print(const Expr& call);
  void ChooseString(const Expr& expr, Operand index, std::vector<std::string>& choices);
  void AddToFormat(const Expr& expr, Format& format);

  // generator_inlining.cc
  void ChooseInlined(std::span<Definition* const> functions);
  bool IsInlined(const Expr& expr) const;
  void Within(const Expr& call, absl::FunctionRef<void()> body);
  bool InlineUpToResult(const Expr& call, absl::FunctionRef<void(const Expr&)> use);
  Operand InlinedValue(const Expr& call, Operand hint);
  void InlineBody(const Expr& call, Operand to);

  TypeKind KindOf(const Expr& expr) const { return types_.kind(expr.type); }

  const SyntaxTree& tree_;
  const TypeTable& types_;
  const Features features_;
  Program& program_;
  Assembler code_;
  std::vector<Operand> homes_;           // By symbol.
  absl::flat_hash_set<Operand> shared_;  // Globals that functions assign.
  absl::flat_hash_set<const Definition*> inlined_;
  std::vector<bool> is_run_by_outputs_;  // By function.
  const Definition* function_ = nullptr;
  ReturnPoint return_point_;
  std::vector<Scope> scopes_;
  std::vector<Operand> exceptions_;  // Being handled.
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_GENERATOR_H_
