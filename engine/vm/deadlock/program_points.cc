#include "engine/vm/deadlock/program_points.h"

#include <algorithm>
#include <span>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/process/process_handle.h"
#include "engine/vm/runtime/runtime.h"
#include "engine/vm/runtime/unwinding.h"

namespace manyrun::vm::deadlock {
namespace {

constexpr size_t kMaxCachedSteps = 200'000;

using Code = std::span<const Instruction>;

Code CodeOf(const Program& program, const Function& function) {
  return Code(program.code).subspan(function.entry, function.length);
}

// Whether two instructions may act on one object. Only different globals are known not to.
bool MayShareObject(const Instruction& a, const Instruction& b) {
  return a.a == b.a || a.a >= 0 || b.a >= 0;
}

// The bodies of the loops around an instruction, within its function, innermost first.
std::vector<Code> LoopsAround(const Program& program, int32_t index) {
  std::vector<Code> loops;
  for (int32_t i = program.info[index].loop; i >= 0; i = program.loops[i].outer) {
    const Code body(&program.code[program.loops[i].head], &program.code[program.loops[i].end]);
    // A loop that comes first in a `while True` only repeats the start of the same round.
    if (!loops.empty() && loops.back().data() == body.data()) loops.pop_back();
    loops.push_back(body);
  }
  return loops;
}

// A list of instructions, including those of the functions that they call.
class Listing {
 public:
  explicit Listing(const Program& program) : program_(&program) {}

  Listing& Add(Code code) {
    for (std::vector<Code> pending = {code}; !pending.empty();) {
      const Code next = pending.back();
      pending.pop_back();
      for (const Instruction& instruction : next) {
        instructions_.push_back(&instruction);
        if (!IsCall(instruction.opcode) || !called_.insert(instruction.a).second) continue;
        pending.push_back(CodeOf(*program_, program_->functions[instruction.a]));
      }
    }
    return *this;
  }

  template <typename Predicate>
  bool Has(Predicate predicate) const {
    return std::ranges::any_of(instructions_, [&](const Instruction* i) { return predicate(*i); });
  }

 private:
  const Program* program_;
  std::vector<const Instruction*> instructions_;
  absl::flat_hash_set<int32_t> called_;
};

// Sets the flags of `point` from the instructions that come earlier in its round.
void ClassifyWait(const Program& program, std::span<const int32_t> path, ProgramPoint& point) {
  using enum Opcode;
  Listing earlier(program);
  size_t loop_count = 0;
  Code innermost_loop;
  for (const int32_t index : path) {
    const std::vector<Code> loops = LoopsAround(program, index);
    if (!loops.empty()) innermost_loop = loops.front();
    if (loop_count == 0 && !loops.empty()) {
      earlier = Listing(program);
      earlier.Add({loops.back().data(), &program.code[index]});
    } else {
      const Function& function = program.functions[program.info[index].function];
      earlier.Add({&program.code[function.entry], &program.code[index]});
    }
    loop_count += loops.size();
  }

  point.is_first_wait = !earlier.Has([](const Instruction& i) {
    return IsGet(i.opcode) || IsSeize(i.opcode) || i.opcode == kWaitUntil;
  });
  point.starts_round = point.is_first_wait && loop_count == 1;

  const Instruction& wait = *point.instruction;
  if (IsGet(wait.opcode)) {
    const auto may_be_alike = [&](const Instruction& i) {
      return i.opcode == wait.opcode && MayShareObject(i, wait);
    };
    const auto is_put = [](const Instruction& i) { return IsPut(i.opcode); };
    const bool gathers = loop_count > 0 && !Listing(program).Add(innermost_loop).Has(is_put);
    point.has_taken = gathers || earlier.Has(may_be_alike);
  } else if (wait.opcode == kWaitUntil) {
    point.has_taken = earlier.Has([](const Instruction& i) { return i.opcode == kWaitUntil; }) &&
                      earlier.Has([](const Instruction& i) {
                        return SetsVariable(i.opcode) || ChangesList(i.opcode);
                      });
  }
}

// Computes ProgramPoint::waits_are_alike, for a wait in the process's own function.
bool AreWaitsAlike(const ProgramImage& image, int32_t index, const Outline& outline) {
  using enum Opcode;
  const Program& program = image.program();
  const Instruction& wait = program.code[index];
  const Opcode opcode = wait.opcode;
  const bool has_amount =
      opcode == kSeize || opcode == kUse || opcode == kContainerGet || opcode == kContainerPut;
  if (has_amount ? !ConstantOf(program, wait.c)
                 : opcode != kStoreGet && opcode != kStorePut && opcode != kSignalWait) {
    return false;
  }
  if (wait.a >= 0 || image.IsSetByFunctions(wait.a) || !outline.inputs.empty()) return false;
  Listing before(program);
  before.Add({&program.code[program.functions[program.info[index].function].entry], &wait});
  if (const std::vector<Code> loops = LoopsAround(program, index); !loops.empty()) {
    before.Add(loops.back());
  }
  return !before.Has([](const Instruction& i) { return IsSeize(i.opcode); });
}

}  // namespace

bool MaySupply(const Program& program, const Function& function, const Instruction& get) {
  return Listing(program).Add(CodeOf(program, function)).Has([&](const Instruction& i) {
    return IsPut(i.opcode) && MayShareObject(i, get);
  });
}

void ProgramPoints::StartSearch() {
  ++search_;
  latest_resume_ = nullptr;
  if (cached_steps_ <= kMaxCachedSteps) return;
  cache_.clear();
  cached_steps_ = 0;
}

const ProgramPoint& ProgramPoints::Of(Process& process) {
  const bool is_in_call = FrameOf(process) != process.registers();
  if (!is_in_call && process.resume == latest_resume_) return *latest_;
  const Instruction* const first = image_.code().data();
  Activation at = CurrentActivation(process);
  if (process.resume == TypeOf(process)->shape().entry) ++at.pc;
  Path path = {static_cast<int32_t>(at.pc - first)};
  while (at.frame != process.registers()) {
    // One call stands for the whole of a recursion, so that paths are few and short.
    if (const Activation caller = CallerOf(at); caller.saved != nullptr) {
      path.push_back(static_cast<int32_t>(caller.pc - first));
    }
    at = CallerOfCycle(at.frame);
    path.push_back(static_cast<int32_t>(at.pc - first));
  }
  std::ranges::reverse(path);
  latest_resume_ = is_in_call ? nullptr : process.resume;
  latest_ = &At(path);
  return *latest_;
}

const ProgramPoint& ProgramPoints::AtEntry(const Function& function) {
  return At({function.entry});
}

const ProgramPoint& ProgramPoints::At(const Path& path) {
  std::unique_ptr<CacheEntry>& entry = cache_[path];
  if (entry == nullptr) {
    const Program& program = image_.program();
    ProgramPoint point = {MakeOutline(image_, path), &program.code[path.back()]};
    ClassifyWait(program, path, point);
    point.waits_are_alike = path.size() == 1 && AreWaitsAlike(image_, path[0], point.outline);
    cached_steps_ += point.outline.steps.size() + point.outline.terms.size();
    entry = std::make_unique<CacheEntry>(CacheEntry{std::move(point)});
  }
  // A cached point is charged for too, so that the result does not depend on earlier searches.
  if (std::exchange(entry->last_search, search_) != search_) {
    const Outline& outline = entry->point.outline;
    budget_.Spend(outline.steps.empty() ? 20'000 : 100 + std::ssize(outline.terms));
  }
  return entry->point;
}

}  // namespace manyrun::vm::deadlock
