#ifndef MANYRUN_ENGINE_LANGUAGE_ASSEMBLER_H_
#define MANYRUN_ENGINE_LANGUAGE_ASSEMBLER_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/program.h"
#include "engine/diagnostics/diagnostic.h"

namespace manyrun::language {

// A place in the code of the function in hand. 0 is no place.
using Label = int32_t;

// Appends code to a program, a function at a time. It resolves jumps, leaves out what cannot be
// reached, shares constants, and hands out registers as a stack.
class Assembler {
 public:
  explicit Assembler(Program& program);

  void BeginFunction(int index);
  void EndFunction();

  // `fields` are those that the signature uses, in order, with a Label for each jump.
  void Emit(Opcode opcode, SourceSpan span, std::span<const int32_t> fields);
  void Emit(Opcode opcode, SourceSpan span, std::initializer_list<int32_t> fields) {
    Emit(opcode, span, std::span(fields.begin(), fields.size()));
  }
  void Move(Operand to, Operand from, SourceSpan span);  // Nothing if they are the same.
  void Jump(Label label, SourceSpan span) { Emit(Opcode::kJump, span, {label}); }

  Label NewLabel();
  // One that can be reached if this place can, though no earlier instruction jumps to it.
  Label NewEntry();
  void Bind(Label label);

  // Covers what is emitted until EndHandler, within any handler that is already open.
  int BeginHandler(Operand exception, int32_t catches);
  void EndHandler();
  void BindHandler(int handler);  // Its code starts here.

  // Says that the code here is touched by the revision.
  void Note(Revision revision);

  // What is emitted until EndInlined stands for the call of `function` at `span`.
  void BeginInlined(int32_t function, SourceSpan span);
  void EndInlined();

  Operand top() const { return top_; }  // The first free register.
  Operand Allocate(int count = 1);
  void SetTop(Operand top);

  Operand Number(double number);
  Operand Constant(const StaticValue& value);
  Operand none() const { return none_; }
  Operand unassigned() const { return unassigned_; }
  Operand NewGlobal();
  int32_t TextIndex(const std::string& text);
  int32_t FormatIndex(Format format);

  // Where the program outgrew kMaxInstructions, after which nothing is emitted. Else line 0.
  SourceSpan overflow() const { return overflow_; }

 private:
  static constexpr int32_t kUnbound = -1;
  static constexpr int32_t kDeadHandler = -1;

  struct Place {
    int32_t position = kUnbound;
    bool is_used = false;
  };

  Operand NewStatic(StaticValue value, bool is_global);
  void ShortenJump(int32_t position);

  Program& program_;
  const Operand none_;
  const Operand unassigned_;
  absl::flat_hash_map<uint64_t, Operand> numbers_;  // By their bits.
  absl::flat_hash_map<std::string, int32_t> texts_;
  SourceSpan overflow_;

  int function_ = 0;
  int32_t inlined_call_ = -1;
  Operand top_ = 0;
  bool is_reachable_ = true;
  bool follows_dead_handler_ = false;
  std::vector<Place> places_;  // By label.
  std::vector<int32_t> open_handlers_;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_ASSEMBLER_H_
