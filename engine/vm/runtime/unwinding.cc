#include "engine/vm/runtime/unwinding.h"

#include <cstddef>
#include <utility>

#include "engine/objects/arrivals.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {
namespace {

const Function& FunctionOf(const ProgramImage& image, const Instruction* pc) {
  return image.program().functions[image.InfoOf(pc).function];
}

// Lists the calls that are under way, innermost first. A lambda does not show as a call: a place in
// it counts as a place in the function around it. A long list loses its middle.
class CallSites {
 public:
  explicit CallSites(const ProgramImage& image) : image_(image) {}

  // Adds the place of an instruction, and those of the inlined calls around it.
  void Add(const Instruction* pc) {
    const InstructionInfo& info = image_.InfoOf(pc);
    SourceSpan span = info.span;
    for (int32_t index = info.inlined_call; index >= 0;) {
      const InlinedCall& call = image_.program().inlined_calls[index];
      Add(call.function, std::exchange(span, call.span));
      index = call.outer;
    }
    Add(info.function, span);
  }

  std::vector<CallSite> Take() { return std::move(sites_); }

 private:
  static constexpr size_t kKeptAtEachEnd = 10;

  void Add(int32_t index, SourceSpan span) {
    const Function& function = image_.program().functions[index];
    if (function.is_wrapper && !sites_.empty()) return;
    if (!in_lambda_) sites_.push_back({.span = span});
    if (sites_.size() > 2 * kKeptAtEachEnd) {
      const int omitted = sites_[kKeptAtEachEnd].omitted_calls + 1;
      sites_.erase(sites_.begin() + kKeptAtEachEnd)->omitted_calls = omitted;
    }
    sites_.back().function = function.name;
    in_lambda_ = function.is_lambda;
  }

  const ProgramImage& image_;
  std::vector<CallSite> sites_;
  bool in_lambda_ = false;
};

const Handler* HandlerOf(const ProgramImage& image, const Instruction* pc) {
  const int32_t handler = image.InfoOf(pc).handler;
  return handler >= 0 ? &image.program().handlers[handler] : nullptr;
}

[[noreturn]] void FailUncaught(int kind) {
  if (kind == kTimeoutRaised) {
    FailWithHint("wrap the call in `try:` and `except Timeout:`",
                 "this timed out, and nothing catches the Timeout");
  }
  if (kind == kInterruptRaised) {
    FailWithHint("wrap the call in `try:` and `except Interrupt:`",
                 "the process was interrupted here, and nothing catches the Interrupt");
  }
  FailWithHint(
      "wrap the call in `try:` and `except Preempted:`, or use \"resume\" in place of \"drop\"",
      "the process was evicted here, and nothing catches the Preempted");
}

// The end of the innermost `while` around `pc`, or null.
const Instruction* WhileAround(const ProgramImage& image, const Instruction* pc) {
  const std::vector<Loop>& loops = image.program().loops;
  for (int32_t loop = image.InfoOf(pc).loop; loop >= 0; loop = loops[loop].outer) {
    if (loops[loop].is_while) return image.At(loops[loop].end);
  }
  return nullptr;
}

// The innermost `while` that is running, or else `at` itself.
Activation LoopToBlame(const ProgramImage& image, Process& process, Activation at) {
  for (Activation call = at;; call = CallerOf(call)) {
    if (const Instruction* loop = WhileAround(image, call.pc))
      return {loop, call.frame, call.saved};
    if (call.frame == process.registers()) return at;
  }
}

LocatedError ErrorAt(std::vector<CallSite> calls, ModelError error) {
  const SourceSpan span = calls.empty() ? SourceSpan() : calls.front().span;
  return {{span, std::move(error.message), std::move(error.hint), std::move(calls)}, error.kind};
}

}  // namespace

Activation CurrentActivation(Process& process) {
  return {ResumePoint(process) - 1, FrameOf(process)};
}

Activation Unwind(Runtime& vm, Process& process, Activation from, const Exception& exception) {
  const ProgramImage& image = vm.image;
  const auto kind = static_cast<int>(exception.kind);
  Activation landing{nullptr, nullptr};
  for (Activation call = from;; call = CallerOf(call)) {
    if (const Handler* const handler = HandlerOf(image, call.pc)) {
      if (landing.pc == nullptr) landing = call;
      if ((handler->catches & kind) != 0) break;
    }
    if (call.frame == process.registers()) FailUncaught(kind);
    // Each `with` of a deep recursion repeats this search.
    if (call.saved != nullptr) vm.work().SpendWithoutPause(1);
  }
  RestoreFrame(landing);
  const Handler& handler = *HandlerOf(image, landing.pc);
  Value* const registers = landing.frame + handler.exception;
  registers[0] = Value(exception.kind);
  registers[1] = Value(exception.cause);
  registers[2] = Value(exception.remaining);
  return {image.At(handler.entry), landing.frame};
}

LocatedError Locate(const ProgramImage& image, Process& process, Activation at, ModelError error) {
  if (error.kind == ModelError::kEndless) at = LoopToBlame(image, process, at);
  CallSites sites(image);
  for (;; at = CallerOf(at)) {
    sites.Add(at.pc);
    if (at.frame == process.registers()) break;
  }
  std::vector<CallSite> calls = sites.Take();
  if (error.kind == ModelError::kOfFunction) calls.front().span = FunctionOf(image, at.pc).span;
  return ErrorAt(std::move(calls), std::move(error));
}

LocatedError Locate(const ProgramImage& image, Actor& actor, ModelError error) {
  if (actor.state == Actor::State::kArrivalSource) {
    const auto* call = static_cast<const Instruction*>(static_cast<ArrivalSource&>(actor).origin());
    CallSites sites(image);
    sites.Add(call);
    return ErrorAt(sites.Take(), std::move(error));
  }
  if (actor.state <= Actor::State::kPaused) {
    auto& process = static_cast<Process&>(actor);
    return Locate(image, process, CurrentActivation(process), std::move(error));
  }
  return ErrorAt({}, std::move(error));
}

SourceSpan SpanOf(const ProgramImage& image, const Process& process) {
  const Instruction* const resume = ResumePoint(process);
  const ProcessType* const type = TypeOf(process);
  const bool is_new = type != nullptr && resume == type->shape().entry;
  return is_new ? FunctionOf(image, resume).span : image.InfoOf(resume - 1).span;
}

}  // namespace manyrun::vm
