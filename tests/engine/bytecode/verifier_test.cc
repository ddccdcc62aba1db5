// Damages sound programs as a bug in the code generator might.

#include "engine/bytecode/verifier.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

#include "engine/diagnostics/internal_error.h"
#include "engine/language/compiler.h"

namespace manyrun::language {
namespace {

Program SoundProgram() {
  return *Compile(R"(r = Resource(1)
def job(n):
    for i in range(n):
        try:
            r.use(exponential(i), timeout=2)
        except Timeout:
            print(i, [n])
spawn(job, 3))")
              .program;
}

Instruction& First(Program& program, Opcode opcode) {
  return *std::ranges::find(program.code, opcode, &Instruction::opcode);
}

TEST(Verifier, NamesTheFaultAndItsLine) {
  using enum Opcode;
  struct Damage {
    std::function<void(Program&)> apply;
    const char* fault;
    int line;
  };
  const Damage damages[] = {
      {[](Program& p) { First(p, kStartRange) = {kStop}; }, "a loop has no start", 3},
      {[](Program& p) { First(p, kForRange).opcode = kForList; }, "a loop has no start", 3},
      {[](Program& p) { First(p, kForRange).to = -1; }, "does not count its work", 3},
      {[](Program& p) { First(p, kLoop).a = 0; }, "does not count its work", 3},
      {[](Program& p) { ++First(p, kLoop).to; }, "not as recorded", 3},
      {[](Program& p) { First(p, kSpawn).a = 0; }, "not a process", 8},
      {[](Program& p) { First(p, kSetGlobal).to = ~0; }, "a constant is assigned", 1},
      {[](Program& p) { First(p, kNewCell).b = 50; }, "outside its frame", 7},
      {[](Program& p) { p.handlers[0].entry = p.functions[0].entry; }, "leaves its function", 5},
      {[](Program& p) { p.handlers[0].exception = 50; }, "outside its frame", 5},
      {[](Program& p) { p.code.back() = {kStop}; }, "runs off the end", 0},
  };
  for (const auto& [apply, fault, line] : damages) {
    SCOPED_TRACE(fault);
    Program program = SoundProgram();
    apply(program);
    try {
      Verify(program);
      ADD_FAILURE() << "it passed";
    } catch (const InternalError& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(fault));
      EXPECT_TRUE(line == 0 || error.span().line == line) << error.span().line;
    }
  }
}

TEST(Verifier, RefusesAnyOperandThatIsFarOut) {
  const Program sound = SoundProgram();
  for (size_t position = 0; position < sound.code.size(); ++position) {
    const Opcode opcode = sound.code[position].opcode;
    const std::string_view signature = SignatureOf(opcode);
    for (size_t field = 0; field < signature.size(); ++field) {
      const bool is_any_number = signature[field] == 'i' && opcode != Opcode::kNewCell;
      if (signature[field] == '-' || is_any_number) continue;
      for (const int32_t wild : {1000, -1000}) {
        Program program = sound;
        program.code[position].*kInstructionFields[field] = wild;
        EXPECT_THROW(Verify(program), InternalError) << position << ' ' << field << ' ' << wild;
      }
    }
  }
}

}  // namespace
}  // namespace manyrun::language
