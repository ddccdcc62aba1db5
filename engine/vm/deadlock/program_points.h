#ifndef MANYRUN_ENGINE_VM_DEADLOCK_PROGRAM_POINTS_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_PROGRAM_POINTS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "engine/process/process.h"
#include "engine/vm/deadlock/outline.h"
#include "engine/vm/runtime/program_image.h"

namespace manyrun::vm::deadlock {

// Bounds the search. It is counted, not timed, so every machine gives up at the same point.
class SearchBudget {
 public:
  void Reset(int64_t steps) { left_ = steps; }
  void Spend(int64_t steps) { left_ -= steps; }
  bool is_spent() const { return left_ < 0; }

 private:
  int64_t left_ = 0;
};

// What the text of the model says of a process that is at one instruction, by way of certain calls.
// Its round is the body of its outermost loop, or else its whole function.
struct ProgramPoint {
  Outline outline;
  const Instruction* instruction = nullptr;  // As the compiler wrote it.
  // No get, seize or other open-ended wait comes earlier in its round.
  bool is_first_wait = false;
  // And it is in one loop, as a worker is that waits for its next job.
  bool starts_round = false;
  // It may already have some of what it waits for, and so be able to give that back.
  bool has_taken = false;
  // Those that wait here hold nothing, all wait for the same, and would all go on to do the same.
  bool waits_are_alike = false;
};

// Whether the instruction repeats a loop.
inline bool JumpsBack(const Instruction& instruction) {
  return SignatureOf(instruction.opcode).starts_with('j') && instruction.to <= 0;
}

// Whether the text of the function, or of one that it calls, has a put that may serve the `get`.
bool MaySupply(const Program& program, const Function& function, const Instruction& get);

// Makes each ProgramPoint once. What it keeps only saves time.
class ProgramPoints {
 public:
  // Both must outlive it.
  ProgramPoints(const ProgramImage& image, SearchBudget& budget) : image_(image), budget_(budget) {}

  // Ends the life of the places that it has given out.
  void StartSearch();

  // The instruction that the process is in, or its first if it has not started.
  const ProgramPoint& Of(Process& process);
  const ProgramPoint& AtEntry(const Function& function);

 private:
  using Path = absl::InlinedVector<int32_t, 4>;  // As MakeOutline takes it.

  struct CacheEntry {
    ProgramPoint point;
    uint64_t last_search = 0;
  };

  const ProgramPoint& At(const Path& path);

  const ProgramImage& image_;
  SearchBudget& budget_;
  absl::flat_hash_map<Path, std::unique_ptr<CacheEntry>> cache_;
  size_t cached_steps_ = 0;
  uint64_t search_ = 0;
  // A long queue asks for one place again and again.
  const void* latest_resume_ = nullptr;
  const ProgramPoint* latest_ = nullptr;
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_PROGRAM_POINTS_H_
