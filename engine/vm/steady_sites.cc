#include "engine/vm/steady_sites.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace manyrun::vm {
namespace {

// For each static, whether it keeps the first value that it is given: a constant, or a global that
// is assigned in one place, at the top level and in no loop.
std::vector<bool> FindFixedStatics(const Program& program) {
  std::vector<bool> fixed(program.statics.size(), true);
  std::vector<bool> assigned(program.statics.size(), false);
  int64_t loop_start = std::ssize(program.code);
  for (int64_t i = std::ssize(program.code); i-- > 0;) {
    const Instruction& instruction = program.code[i];
    if (SignatureOf(instruction.opcode).starts_with('j')) {
      loop_start = std::min(loop_start, i + instruction.to);
    } else if (instruction.opcode == Opcode::kSetGlobal) {
      const size_t global = ~instruction.to;
      if (assigned[global] || program.info[i].function != 0 || i >= loop_start)
        fixed[global] = false;
      assigned[global] = true;
    }
  }
  return fixed;
}

#define MANYRUN_MATCHES(name, signature) || opcode == Opcode::k##name
bool IsDraw(Opcode opcode) { return false MANYRUN_DRAW_OPCODES(MANYRUN_MATCHES); }
bool IsArithmetic(Opcode opcode) { return false MANYRUN_NUMBER_OPCODES(MANYRUN_MATCHES); }
#undef MANYRUN_MATCHES

// Follows straight runs of code, and numbers the values that cannot change in a replication, such
// as `1 / rate` or `means[0]` of parameters. Those worked out in the same way get the same number.
class FixedValues {
 public:
  using Id = int32_t;  // A static's is its operand.
  static constexpr Id kVaries = 0;

  explicit FixedValues(const Program& program) : is_fixed_(FindFixedStatics(program)) {
    for (Operand index = 0; index < std::ssize(program.statics); ++index) {
      if (!program.statics[index].is_global) frozen_.insert(~index);
    }
    for (size_t i = 0; i + 1 < program.code.size(); ++i) {
      if (program.code[i].opcode == Opcode::kDefaultParameter)
        frozen_.insert(program.code[i + 1].to);
    }
  }

  Id Of(Operand operand) const {
    if (operand < 0) return is_fixed_[~operand] ? operand : kVaries;
    const auto found = in_register_.find(operand);
    return found != in_register_.end() ? found->second : kVaries;
  }

  void Forget() { in_register_.clear(); }

  void Follow(const Instruction& instruction) {
    const std::string_view signature = SignatureOf(instruction.opcode);
    if (signature.find('r') != signature.npos || !FallsThrough(instruction.opcode)) {
      Forget();
    } else if (const size_t field = signature.find('w'); field != signature.npos) {
      in_register_[instruction.*kInstructionFields[field]] = ResultOf(instruction);
    }
  }

 private:
  Id ResultOf(const Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    if (opcode == Opcode::kMove) return Of(instruction.a);
    const bool is_lookup = opcode == Opcode::kGetItem && frozen_.contains(Of(instruction.a));
    if (!is_lookup && !IsArithmetic(opcode)) return kVaries;
    const Id a = Of(instruction.a);
    const Id b = SignatureOf(opcode) == "wvv" ? Of(instruction.b) : a;
    if (a == kVaries || b == kVaries) return kVaries;
    const Id id = ids_.try_emplace({opcode, a, b}, ids_.size() + 1).first->second;
    frozen_.insert(id);
    return id;
  }

  const std::vector<bool> is_fixed_;
  absl::flat_hash_set<Id> frozen_;  // If they are lists, their items are fixed too.
  absl::flat_hash_map<Operand, Id> in_register_;
  absl::flat_hash_map<std::tuple<Opcode, Id, Id>, Id> ids_;
};

}  // namespace

// A site in an inlined function stands in several instructions, which must then agree.
std::vector<bool> FindSteadySites(const Program& program) {
  std::vector<bool> is_jumped_to(program.code.size());
  for (size_t i = 0; i < program.code.size(); ++i) {
    if (SignatureOf(program.code[i].opcode).starts_with('j'))
      is_jumped_to[i + program.code[i].to] = true;
  }
  struct Use {
    int32_t site;
    std::vector<FixedValues::Id> arguments;
    bool operator==(const Use&) const = default;
  };
  absl::flat_hash_map<int32_t, Use> first_use_of_stream;
  std::vector<bool> is_steady(program.sites.size());
  FixedValues values(program);
  for (size_t i = 0; i < program.code.size(); ++i) {
    const Instruction& instruction = program.code[i];
    if (is_jumped_to[i]) values.Forget();
    if (IsDraw(instruction.opcode)) {
      Use use{instruction.a};
      for (size_t field = 2; field < SignatureOf(instruction.opcode).size(); ++field) {
        use.arguments.push_back(values.Of(instruction.*kInstructionFields[field]));
      }
      const auto [first, is_new] = first_use_of_stream.emplace(program.sites[use.site].stream, use);
      if (is_new)
        is_steady[use.site] = std::ranges::count(use.arguments, FixedValues::kVaries) == 0;
      if (use != first->second) is_steady[first->second.site] = false;
    }
    values.Follow(instruction);
  }
  return is_steady;
}

}  // namespace manyrun::vm
