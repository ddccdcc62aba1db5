#include "engine/vm/deadlock/outline.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/metrics/meter.h"
#include "engine/vm/execute/query_instructions.h"

namespace manyrun::vm::deadlock {
namespace {

// Code past these limits gets no outline.
constexpr size_t kMostSteps = 20'000;
constexpr int64_t kMostRegisterCopies = 4'000'000;
// A formula with more parts than this counts as unknown.
constexpr int kLargestTerm = 40;

// Makes each distinct term once, so that equal terms have equal ids.
class TermTable {
 public:
  using Kind = Term::Kind;

  TermId Leaf(Kind kind, int32_t a = 0) { return Intern({.kind = kind, .a = a}, 1); }

  TermId Tuple(TermId items) { return Intern({.kind = Kind::kNewTuple, .a = items}, Size(items)); }

  TermId Either(TermId a, TermId b) {
    if (a == kUnknownTerm || b == kUnknownTerm) return kUnknownTerm;
    if (Covers(a, b)) return a;
    if (Covers(b, a)) return b;
    return Intern({.kind = Kind::kEither, .a = a, .b = b}, Size(a) + Size(b));
  }

  TermId Operation(Opcode opcode, TermId a, int32_t b = kUnknownTerm) {
    if (a == kUnknownTerm) return kUnknownTerm;
    const bool is_field = opcode == Opcode::kGetField;
    if (terms_[a].kind == Kind::kNewTuple && (is_field || opcode == Opcode::kGetItem)) {
      return terms_[a].a;
    }
    return Intern({Kind::kOperation, opcode, a, b}, Size(a) + (is_field ? 1 : Size(b)));
  }

  // Calls `visit` on the term and on all those within it.
  template <typename Visit>
  void ForEachPart(TermId id, const Visit& visit) const {
    const Term& term = terms_[id];
    visit(id, term);
    if (term.kind < Kind::kNewTuple) return;
    ForEachPart(term.a, visit);
    if (term.opcode != Opcode::kGetField) ForEachPart(term.b, visit);
  }

  const std::vector<Term>& terms() const { return terms_; }

 private:
  int Size(TermId id) const { return sizes_[id] + 1; }

  bool Covers(TermId whole, TermId part) const {
    const Term& term = terms_[whole];
    return whole == part ||
           (term.kind == Kind::kEither && (Covers(term.a, part) || Covers(term.b, part)));
  }

  TermId Intern(const Term& term, int size) {
    if (size > kLargestTerm) return kUnknownTerm;
    const auto [found, is_new] =
        ids_.try_emplace(std::tuple(term.kind, term.opcode, term.a, term.b), terms_.size());
    if (is_new) {
      terms_.push_back(term);
      sizes_.push_back(size);
    }
    return found->second;
  }

  std::vector<Term> terms_ = {Term{}};
  std::vector<int> sizes_ = {1};
  absl::flat_hash_map<std::tuple<Kind, Opcode, int32_t, int32_t>, TermId> ids_;
};

// Finds the term in each register at each instruction that can be reached. A called function is
// followed anew for each call. That ends, because the functions of a cycle count as one call.
class Outliner {
 public:
  explicit Outliner(const ProgramImage& image) : image_(image), program_(image.program()) {}

  Outline Make(std::span<const int32_t> place) && {
    int32_t call = kOwnFunction;
    for (const int32_t index : place.first(place.size() - 1)) {
      // The rest of the work of those calls is in saved frames, which terms cannot describe.
      if (program_.code[index].opcode == Opcode::kCallInCycle) return {};
      call = CallAt(call, index);
    }
    const Function& function = program_.functions[program_.info[place.front()].function];
    for (int32_t i = 0; i < function.stack_size; ++i) {
      registers_.push_back(table_.Leaf(Term::Kind::kInput, i));
    }
    Reach(call, place.back());
    for (int64_t copies = 0; !pending_.empty(); copies += std::ssize(registers_) + 1) {
      if (steps_.size() > kMostSteps || copies > kMostRegisterCopies) return {};
      current_ = pending_.extract(pending_.begin()).value().second;
      Analyze();
    }
    return Finish();
  }

 private:
  static constexpr int32_t kOwnFunction = 0;

  struct Call {
    int32_t caller;
    int32_t index;  // Of the Call instruction.
    int32_t frame;  // Its first register.
  };

  // What the analysis knows on the way into a step.
  struct Entry {
    int32_t call;
    int32_t index;
    bool in_condition;
    int32_t only_predecessor;  // kNoStep if there are several.
    std::vector<TermId> registers;
  };

  int32_t CallAt(int32_t caller, int32_t index) {
    const auto [found, is_new] = call_ids_.try_emplace({caller, index}, calls_.size());
    if (is_new)
      calls_.push_back({caller, index, calls_[caller].frame + RunOf(program_.code[index])});
    return found->second;
  }

  // Passes the present registers on to an instruction, and returns its step.
  int32_t Reach(int32_t call, int32_t index, bool enters_condition = false) {
    const auto [found, is_new] = step_ids_.try_emplace({call, index}, steps_.size());
    const int32_t id = found->second;
    bool changed = is_new;
    if (is_new) {
      const bool in_condition =
          enters_condition || (current_ != kNoStep && entries_[current_].in_condition);
      entries_.push_back({call, index, in_condition, current_, registers_});
      steps_.emplace_back();
    } else {
      changed = Merge(entries_[id]);
    }
    if (changed) pending_.insert({index, id});
    return id;
  }

  bool Merge(Entry& entry) {
    if (entry.only_predecessor != current_) entry.only_predecessor = kNoStep;
    const Entry& from = entries_[current_];
    const bool closes_loop = from.call == entry.call && from.index >= entry.index;
    bool changed = false;
    for (size_t i = 0; i < registers_.size(); ++i) {
      const TermId before = entry.registers[i];
      if (before == registers_[i]) continue;
      if (entry.only_predecessor != kNoStep) {
        entry.registers[i] = registers_[i];
      } else {
        entry.registers[i] = closes_loop ? kUnknownTerm : table_.Either(before, registers_[i]);
      }
      changed |= entry.registers[i] != before;
    }
    return changed;
  }

  TermId& Register(int32_t call, int32_t operand) {
    return registers_[calls_[call].frame + operand];
  }

  TermId In(Operand operand) {
    return operand < 0 ? table_.Leaf(Term::Kind::kStatic, operand)
                       : Register(entries_[current_].call, operand);
  }

  void Analyze() {
    using enum Opcode;
    const int32_t call = entries_[current_].call;
    const int32_t index = entries_[current_].index;
    const Instruction& instruction = program_.code[index];
    const Opcode opcode = instruction.opcode;
    registers_ = entries_[current_].registers;
    OutlineStep step = Describe(instruction);
    if (opcode == kWaitUntil) {
      step.condition = Reach(CallAt(call, index), program_.functions[instruction.a].entry, true);
    }
    if (opcode == kCall) {
      step.next = Reach(CallAt(call, index), program_.functions[instruction.a].entry);
    } else if (opcode == kCallInCycle) {
      FollowCallInCycle(instruction, step);
    } else if (IsReturn(opcode) && call != kOwnFunction) {
      const Call callee = calls_[call];
      Register(callee.caller, program_.code[callee.index].to) = In(instruction.a);
      step.next = Reach(callee.caller, callee.index + 1);
    } else {
      Write(instruction);
      if (SignatureOf(opcode).starts_with('j')) step.jump = Reach(call, index + instruction.to);
      if (FallsThrough(opcode)) step.next = Reach(call, index + 1);
      if (MayRaise(instruction)) step.handler = ReachHandler(call, index);
    }
    steps_[current_] = std::move(step);
  }

  // It is taken for a branch: either into the callee, or past the call. The two ways between them
  // reach every step that the process can.
  void FollowCallInCycle(const Instruction& instruction, OutlineStep& step) {
    const int32_t call = entries_[current_].call;
    const int32_t index = entries_[current_].index;
    const Function& callee = program_.functions[instruction.a];
    for (int32_t i = 0; i < callee.arity; ++i) Register(call, i) = In(instruction.b + i);
    step.jump = Reach(call, callee.entry);
    registers_ = entries_[current_].registers;
    Write(instruction);
    step.next = Reach(call, index + 1);
    step.handler = ReachHandler(call, index);
  }

  // Keeps the operands of an instruction that matters.
  OutlineStep Describe(const Instruction& instruction) {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    const std::string_view signature = SignatureOf(opcode);
    const auto value = [&](size_t field) {
      const bool is_value = field < signature.size() && IsValueField(signature[field]);
      return is_value ? In(instruction.*kInstructionFields[field]) : kUnknownTerm;
    };
    OutlineStep step = {.instruction = &instruction, .matters = true, .a = value(1)};
    if (IsConditionalJump(opcode)) {
      step.b = value(2);
      step.matters = IsDecidable(step.a) && (signature.size() < 3 || IsDecidable(step.b));
    } else if (StartsProcesses(opcode)) {
      for (int32_t i = 0; i < program_.functions[instruction.a].arity; ++i) {
        step.arguments.push_back(In(instruction.b + i));
      }
    } else if (SetsVariable(opcode) || ChangesList(opcode)) {
      const bool has_conditions = image_.Uses(kWaitUntil);
      if (has_conditions && (SetsVariable(opcode) || opcode == kSetItem || opcode == kDictSet)) {
        step.b = value(2);
        step.c = value(3);
      }
      step.matters = !entries_[current_].in_condition && (has_conditions || ChangesList(opcode));
    } else if (opcode == kSetCapacity) {
      step.b = value(2);
    } else if (opcode == kContainerGet || opcode == kContainerPut) {
      step.c = value(3);
    } else if (opcode == kReturn) {
      step.a = kUnknownTerm;
      step.matters = entries_[current_].call == kOwnFunction;
    } else {
      step.matters = (MayBlock(opcode) && opcode != kDelay && !IsJoin(opcode)) ||
                     opcode == kEndCallback || opcode == kFire || opcode == kInterrupt ||
                     opcode == kUp || opcode == kDown || opcode == kSucceed ||
                     opcode == kHandOver || opcode == kSetPriority;
    }
    return step.matters ? step : OutlineStep{.instruction = &instruction};
  }

  // Outside conditions, a record's numbers count as unknown. Seeing that now keeps the record out
  // of the inputs, so that processes with different records can be treated alike.
  bool IsDecidable(TermId id) const {
    bool reads_field = false;
    table_.ForEachPart(
        id, [&](TermId, const Term& term) { reads_field |= term.opcode == Opcode::kGetField; });
    return id != kUnknownTerm && (entries_[current_].in_condition || !reads_field);
  }

  void Write(const Instruction& instruction) {
    const int32_t call = entries_[current_].call;
    if (const std::optional<size_t> field = ResultFieldOf(instruction.opcode)) {
      Register(call, instruction.*kInstructionFields[*field]) = ResultOf(instruction);
    }
  }

  TermId ResultOf(const Instruction& instruction) {
    using enum Opcode;
    switch (const Opcode opcode = instruction.opcode) {
      case kMove:
      case kStartList:
      case kStartDict:
        return In(instruction.a);
      case kAdd:
      case kSubtract:
      case kMultiply:
      case kFloorDivide:
      case kModulo:
      case kGetItem:
      case kDictGet:
        return table_.Operation(opcode, In(instruction.a), In(instruction.b));
      case kGetField:
        return table_.Operation(opcode, In(instruction.a), instruction.b);
      case kForList:
        return table_.Operation(kGetItem, In(instruction.a));
      case kDictValue:
        return table_.Operation(kDictGet, In(instruction.a));
#define MANYRUN_CASE(name, Type, getter) case k##name:
        MANYRUN_PROPERTIES(MANYRUN_CASE)
#undef MANYRUN_CASE
      case kLength:
      case kAlive:
        return table_.Operation(opcode, In(instruction.a));
      case kChoice:
        return table_.Operation(kGetItem, In(instruction.b));
      case kNewCell:
        if (instruction.b > 0 && instruction.c == kTupleShape) {
          TermId items = In(instruction.a);
          for (int32_t i = 1; i < instruction.b; ++i) {
            items = table_.Either(items, In(instruction.a + i));
          }
          return table_.Tuple(items);
        }
        [[fallthrough]];
      case kConcatenate:
      case kRepeat:
      case kSort:
      case kRangeView:
      case kNewDeque:
      case kNewDict:
      case kDictCopy:
      case kSlice:
      case kSplit:
      case kCharacters:
      case kStoreItems:
      case kResourceWaiting:
      case kResourceHolders:
        return table_.Leaf(Term::Kind::kNewCell);
      default:
        return kUnknownTerm;
    }
  }

  bool MayRaise(const Instruction& instruction) const {
    using enum Opcode;
    if (!MayBlock(instruction.opcode)) return instruction.opcode == kReraise;
    // Only work can be preempted.
    if (instruction.opcode == kDelay || instruction.opcode == kUse) return true;
    return image_.Uses(kInterrupt) || ConstantOf(program_, instruction.b) != kInfinity;
  }

  int32_t ReachHandler(int32_t call, int32_t index) {
    while (program_.info[index].handler < 0) {
      if (call == kOwnFunction) return kNoStep;
      index = calls_[call].index;
      call = calls_[call].caller;
    }
    const Handler& handler = program_.handlers[program_.info[index].handler];
    std::fill_n(&Register(call, handler.exception), 3, kUnknownTerm);
    return Reach(call, handler.entry);
  }

  // The first step from `id` on that matters or has a choice of ways.
  int32_t Shortcut(int32_t id) const {
    // The bound ends an empty loop, and keeps the time linear.
    for (int skipped = 0; id != kNoStep && skipped < 64; ++skipped) {
      const OutlineStep& step = steps_[id];
      if (step.matters || step.handler != kNoStep) break;
      if (step.next != kNoStep && step.jump != kNoStep) break;
      id = std::max(step.next, step.jump);
    }
    return id;
  }

  // Keeps the steps that the shortcuts reach, and numbers the inputs that those use.
  Outline Finish() const {
    Outline outline = {.steps = {steps_.front()}, .terms = table_.terms()};
    absl::flat_hash_map<int32_t, int32_t> new_ids = {{0, 0}, {kNoStep, kNoStep}};
    const auto use = [&](TermId id, const Term& term) {
      if (term.kind != Term::Kind::kInput) return;
      const auto found = std::ranges::find(outline.inputs, term.a);
      outline.terms[id].a = static_cast<int32_t>(found - outline.inputs.begin());
      if (found == outline.inputs.end()) outline.inputs.push_back(term.a);
    };
    for (size_t i = 0; i < outline.steps.size(); ++i) {
      for (const auto link : {&OutlineStep::next, &OutlineStep::jump, &OutlineStep::handler,
                              &OutlineStep::condition}) {
        const int32_t old_id = Shortcut(outline.steps[i].*link);
        const auto [found, is_new] = new_ids.try_emplace(old_id, outline.steps.size());
        outline.steps[i].*link = found->second;
        if (is_new) outline.steps.push_back(steps_[old_id]);
      }
      const OutlineStep& step = outline.steps[i];
      for (const TermId id : {step.a, step.b, step.c}) table_.ForEachPart(id, use);
      for (const TermId id : step.arguments) table_.ForEachPart(id, use);
    }
    return outline;
  }

  const ProgramImage& image_;
  const Program& program_;
  TermTable table_;
  std::vector<Call> calls_ = {{kOwnFunction, 0, 0}};
  absl::flat_hash_map<std::pair<int32_t, int32_t>, int32_t> call_ids_;
  std::vector<OutlineStep> steps_;
  std::vector<Entry> entries_;  // For each step.
  absl::flat_hash_map<std::pair<int32_t, int32_t>, int32_t> step_ids_;
  std::set<std::pair<int32_t, int32_t>> pending_;  // Instructions, with their steps.
  int32_t current_ = kNoStep;
  std::vector<TermId> registers_;
};

}  // namespace

Outline MakeOutline(const ProgramImage& image, std::span<const int32_t> place) {
  return Outliner(image).Make(place);
}

}  // namespace manyrun::vm::deadlock
