#include "engine/vm/execute/profiler.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <utility>

namespace manyrun::vm {
namespace {

SourceLine LineAt(const SourceSpan& span) {
  return span.line > 0 && span.file >= 0 ? SourceLine{span.file, span.line} : SourceLine();
}

// Which of a line's counts says best how often it ran. The best comes first.
enum Evidence { kPlainRun, kRunInOwnLoop, kRunInCallee, kEventAtLine, kRunOfJump, kEvidenceCount };

Evidence EvidenceOfRuns(const Program& program, size_t index, SourceLine line) {
  const InstructionInfo& info = program.info[index];
  // Where paths join, these have the place of whichever path comes last in the text.
  const Opcode opcode = program.code[index].opcode;
  if (opcode == Opcode::kJump || opcode == Opcode::kMove) return kRunOfJump;
  const int32_t function =
      info.inlined_call >= 0 ? program.inlined_calls[info.inlined_call].function : info.function;
  if (program.functions[function].is_lambda || LineAt(info.span) != line) return kRunInCallee;
  const bool is_in_own_loop =
      info.loop >= 0 && LineAt(program.info[program.loops[info.loop].end].span) == line;
  return is_in_own_loop ? kRunInOwnLoop : kPlainRun;
}

}  // namespace

Profiler::CallbackScope::CallbackScope(Profiler& profiler, const Instruction* first)
    : profiler_(profiler), outer_payer_(profiler.payer_) {
  const ProgramImage& image = profiler.image_;
  const Function& callback = image.program().functions[image.InfoOf(first).function];
  if (first != image.EntryOf(callback)) return;
  profiler.settled_ = std::min(profiler.settled_ + callback.work, profiler.work_.spent());
}

Profiler::CallbackScope::~CallbackScope() {
  profiler_.Settle();
  profiler_.payer_ = outer_payer_;
}

Profiler::Profiler(const ProgramImage& image, const WorkCounter& work, int own_modules)
    : image_(image), work_(work) {
  const Program& program = image.program();
  const auto is_own = [&](const SourceSpan& span) {
    return span.file >= 0 && span.file <= own_modules;
  };
  for (const InstructionInfo& info : program.info) {
    SourceSpan span = info.span;
    for (int32_t call = info.inlined_call; call >= 0 && !is_own(span);) {
      span = program.inlined_calls[call].span;
      call = program.inlined_calls[call].outer;
    }
    // What a part does as it is imported has no caller.
    const bool is_import = info.function == 0 && !is_own(span);
    places_.push_back({is_import ? SourceLine() : LineAt(span), is_own(span)});
  }
  for (const Function& function : program.functions) places_.push_back({LineAt(function.span)});
}

void Profiler::Reset() {
  for (Place& place : places_) place = {place.line, place.is_own};
  payer_ = nullptr;
  settled_ = lump_sums_ = unplaced_ = 0;
}

void Profiler::Step(Process& process, const Instruction* pc, Value* frame) {
  if (payer_ == nullptr) {
    const int32_t function = image_.InfoOf(pc).function;
    const bool is_start = pc == image_.EntryOf(image_.program().functions[function]);
    Place& waited = is_start ? places_[image_.code().size() + function]
                             : PlaceToCharge(process, {WaitBefore(pc), frame});
    ++waited.events;
    payer_ = &waited.steps;
  }
  Settle();
  Place& place = PlaceToCharge(process, {pc, frame});
  ++place.steps;
  if (&place == &PlaceOf(pc)) ++place.runs;
  payer_ = pc->opcode == Opcode::kLoop || IsCall(pc->opcode) ? &lump_sums_ : &place.steps;
}

void Profiler::EndTurn() {
  Settle();
  payer_ = nullptr;
}

void Profiler::SetAside() {
  payer_ = &unplaced_;
  EndTurn();
}

void Profiler::Settle() {
  if (payer_ != nullptr) *payer_ += work_.spent() - std::exchange(settled_, work_.spent());
}

// A process that the library started has no caller in the model, so it keeps its own lines.
Profiler::Place& Profiler::PlaceToCharge(Process& process, Activation at) {
  for (Activation call = at;; call = CallerOf(call)) {
    if (PlaceOf(call.pc).is_own) return PlaceOf(call.pc);
    if (call.frame == process.registers()) return PlaceOf(at.pc);
  }
}

// The call that a process waited in, given where it carries on. For a handler, that is `pc` itself.
const Instruction* Profiler::WaitBefore(const Instruction* pc) const {
  if (MayBlock(pc[-1].opcode)) return pc - 1;
  return pc - 1 != image_.At(0) && pc[-2].opcode == Opcode::kDelayAndRelease ? pc - 2 : pc;
}

// A line has a copy of its code for each call that was inlined, and for each set of argument types.
// A copy ran as often as its commonest instruction, and the line as often as all its copies.
WorkByLine Profiler::Lines() const {
  using Copy = std::pair<int32_t, int32_t>;
  const Program& program = image_.program();
  WorkByLine lines;
  std::map<SourceLine, std::array<std::map<Copy, int64_t>, kEvidenceCount>> counts;
  const auto note = [&](SourceLine line, Evidence evidence, Copy copy, int64_t count) {
    if (count == 0) return;
    int64_t& most = counts[line][evidence][copy];
    most = std::max(most, count);
  };
  for (size_t i = 0; i < places_.size(); ++i) {
    const Place& place = places_[i];
    if (place.steps == 0) continue;
    lines[place.line].steps += place.steps;
    note(place.line, kEventAtLine, {static_cast<int32_t>(i), 0}, place.events);
    if (i >= program.info.size()) continue;
    const Copy copy = {program.info[i].function, program.info[i].inlined_call};
    note(place.line, EvidenceOfRuns(program, i, place.line), copy, place.runs);
  }
  for (const auto& [line, by_evidence] : counts) {
    if (line.line == 0) continue;
    const auto& best = *std::ranges::find_if(by_evidence, [](auto& each) { return !each.empty(); });
    for (const auto& [copy, count] : best) lines[line].times += count;
  }
  // An instruction that fails the model, such as a scan that meets a limit, is never settled.
  int64_t unplaced = unplaced_;
  const int64_t unsettled = payer_ == &lump_sums_ ? 0 : work_.spent() - settled_;
  const auto payer = std::ranges::find(places_, payer_, [](const Place& at) { return &at.steps; });
  if (unsettled > 0) (payer != places_.end() ? lines[payer->line].steps : unplaced) += unsettled;
  if (unplaced > 0) lines[SourceLine()].steps += unplaced;
  return lines;
}

}  // namespace manyrun::vm
