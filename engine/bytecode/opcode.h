// The opcodes, and questions about them. The answers all come from opcode_table.h.

#ifndef MANYRUN_ENGINE_BYTECODE_OPCODE_H_
#define MANYRUN_ENGINE_BYTECODE_OPCODE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

#include "engine/bytecode/opcode_table.h"

namespace manyrun {

enum class Opcode : uint32_t {
#define MANYRUN_ENUMERATOR(name, ...) k##name,
  MANYRUN_OPCODES(MANYRUN_ENUMERATOR)
#undef MANYRUN_ENUMERATOR
};

// What an instruction may do besides giving its result. A trait includes those that it implies.
namespace trait {
using Set = uint32_t;
inline constexpr Set kPure = 0;                 // It can be left out if nothing uses its result.
inline constexpr Set kFails = 1 << 0;           // It may end the replication with a model error.
inline constexpr Set kActs = 1 << 1 | kFails;   // It changes something that can be seen later.
inline constexpr Set kNeverContinues = 1 << 2;  // The next instruction does not follow it.
inline constexpr Set kRaises = 1 << 3;          // It may raise an exception that a model can catch.
inline constexpr Set kMayBlock = 1 << 4 | kActs | kRaises;
inline constexpr Set kAlwaysBlocks = 1 << 5 | kMayBlock;

// The rest say how it may wait for another process or wake one, which the deadlock finder follows.
inline constexpr Set kGets = 1 << 6 | kMayBlock;      // From a store or container.
inline constexpr Set kPuts = 1 << 7 | kMayBlock;      // Into a store or container.
inline constexpr Set kRequests = 1 << 8 | kMayBlock;  // Units of a resource.
inline constexpr Set kJoins = 1 << 9 | kMayBlock;
inline constexpr Set kStartsProcesses = 1 << 10 | kActs;
inline constexpr Set kChangesList = 1 << 11 | kActs;   // Or a dict or set.
inline constexpr Set kSetsVariable = 1 << 12 | kActs;  // Only a condition can be waiting for it.
inline constexpr Set kWakes = 1 << 13 | kActs;         // In some way other than those above.

// The VM may evaluate its functions, on the registers from its run upwards.
inline constexpr Set kRunsCallback = 1 << 14 | kActs;

// It compares or formats values, and so may call the special methods of their classes.
inline constexpr Set kCallsMethods = 1 << 17 | kFails;

// Its result is a whole number, or else not finite: always, or whenever its operands are.
inline constexpr Set kGivesWhole = 1 << 15;
inline constexpr Set kKeepsWhole = 1 << 16;
}  // namespace trait

// What an instruction reads, through its operands, that another process could change. A
// `wait_until` or `where=` watches exactly these things, so as to be evaluated again.
enum class Reads : uint8_t {
  kNothing,
  kField,     // Field b of the record a.
  kItem,      // Item b of the list a.
  kKey,       // Whether the dict a has the key b, and its value.
  kLength,    // Of the list a, or which keys the dict a has.
  kItemsOfA,  // The length and all the items of the list or dict a.
  kItemsOfB,
  kContents,  // Everything within its operands, to any depth.
  kObject,    // The state of the simulation object a.
  kProcess,   // Whether the process a has ended.
};

struct OpcodeFacts {
  std::string_view name;
  std::string_view signature;
  trait::Set traits;
  Reads reads;
};

namespace trait {
#define MANYRUN_ROW(name, signature, traits, reads) {#name, signature, traits, Reads::reads},
inline constexpr OpcodeFacts kOpcodeFacts[] = {MANYRUN_OPCODES(MANYRUN_ROW)};
#undef MANYRUN_ROW
}  // namespace trait

inline constexpr size_t kOpcodeCount = std::size(trait::kOpcodeFacts);

constexpr const OpcodeFacts& FactsOf(Opcode opcode) {
  return trait::kOpcodeFacts[static_cast<uint32_t>(opcode)];
}
constexpr std::string_view SignatureOf(Opcode opcode) { return FactsOf(opcode).signature; }
constexpr bool Has(Opcode opcode, trait::Set traits) {
  return (FactsOf(opcode).traits & traits) == traits;
}
constexpr bool FallsThrough(Opcode opcode) { return !Has(opcode, trait::kNeverContinues); }
constexpr bool MayBlock(Opcode opcode) { return Has(opcode, trait::kMayBlock); }
constexpr bool IsPure(Opcode opcode) {
  return (FactsOf(opcode).traits & (trait::kFails | trait::kNeverContinues | trait::kRaises)) == 0;
}

constexpr bool IsCall(Opcode opcode) {
  return opcode == Opcode::kCall || opcode == Opcode::kCallInCycle;
}
constexpr bool IsReturn(Opcode opcode) {
  return opcode == Opcode::kReturn || opcode == Opcode::kReturnInCycle;
}

// Whether other functions may run, and change things, before the next instruction does.
constexpr bool Suspends(Opcode opcode) { return MayBlock(opcode) || IsCall(opcode); }

// Whether a function's frame starts at its run, so that the function overwrites all above that.
constexpr bool OpensFrame(Opcode opcode) {
  return opcode == Opcode::kCall || Has(opcode, trait::kRunsCallback);
}

// The first field whose letter is one of these, if there is any.
constexpr std::optional<size_t> FindField(Opcode opcode, std::string_view letters) {
  const size_t field = SignatureOf(opcode).find_first_of(letters);
  return field != std::string_view::npos ? std::optional(field) : std::nullopt;
}
constexpr std::optional<size_t> ResultFieldOf(Opcode opcode) { return FindField(opcode, "ws"); }
constexpr std::optional<size_t> RunFieldOf(Opcode opcode) { return FindField(opcode, "r"); }

// In registers. An iterator over a range has its next number, its end and its step. One over a list
// has the list, and the index of its next item. One over a dict is a vm::DictIterator.
constexpr int ResultWidth(Opcode opcode) {
  if (opcode == Opcode::kStartRange || opcode == Opcode::kStartDict) return 3;
  if (opcode == Opcode::kStartList) return 2;
  return ResultFieldOf(opcode) ? 1 : 0;
}

// These classify a letter of a signature.
constexpr bool IsValueField(char letter) {
  return std::string_view("nxcovt").find(letter) != std::string_view::npos;
}
constexpr bool IsIntegerField(char letter) {
  return letter == 'i' || (letter >= 'A' && letter <= 'Z');
}

// Whether it jumps or not by a test of its operands, and does nothing else.
constexpr bool IsConditionalJump(Opcode opcode) {
  return opcode >= Opcode::kJumpIfTrue && opcode <= Opcode::kJumpUnlessSame;
}

// The conditional jump that is taken exactly when `jump` is not.
constexpr Opcode OppositeOf(Opcode jump) {
  constexpr auto kFirst = static_cast<uint32_t>(Opcode::kJumpIfTrue);
  return Opcode{kFirst + ((static_cast<uint32_t>(jump) - kFirst) ^ 1)};
}

static_assert(std::ranges::none_of(trait::kOpcodeFacts,
                                   [](const OpcodeFacts& facts) {
                                     return facts.signature.find_first_of("co") !=
                                                std::string_view::npos &&
                                            (facts.traits & trait::kActs) != trait::kActs &&
                                            facts.reads == Reads::kNothing;
                                   }),
              "an instruction that looks into a cell or object must say what it reads, or a "
              "`wait_until` that uses it would not wake");

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_BYTECODE_OPCODE_H_
