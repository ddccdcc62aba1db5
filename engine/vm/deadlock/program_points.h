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

// Bounds the search. It counts steps, not time, so every machine gives up at the same point.
class SearchBudget {
 public:
  void Reset(int64_t steps) { left_ = steps; }
  void Spend(int64_t steps) { left_ -= steps; }
  bool is_spent() const { return left_ < 0; }

 private:
  int64_t left_ = 0;
};

// An instruction together with the calls that lead to it, and what the code alone says of a process
// that is there. The process's round is the body of its outermost loop, or else its whole function.
struct ProgramPoint {
  Outline outline;
  const Instruction* instruction = nullptr;  // As the compiler wrote it.
  // No get, seize or other open-ended wait comes earlier in its round.
  bool is_first_wait = false;
  // It is the first wait, and is in exactly one loop, like a worker that waits for its next job.
  bool starts_round = false;
  // The process may already have taken some of what it waits for, and so be able to give that back.
  bool has_taken = false;
  // All the processes that wait here hold nothing, wait for the same thing, and have the same
  // future.
  bool waits_are_alike = false;
};

// Whether the function, or one that it calls, has a put that may serve the `get`.
bool MaySupply(const Program& program, const Function& function, const Instruction& get);

// A cache of ProgramPoints. It only saves time, and never affects a result.
class ProgramPoints {
 public:
  // Both must outlive it.
  ProgramPoints(const ProgramImage& image, SearchBudget& budget) : image_(image), budget_(budget) {}

  // Invalidates all the ProgramPoints that it has returned.
  void StartSearch();

  // The point where the process is, or its first instruction if it has not started.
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
  // The latest lookup, because a long queue asks for the same point again and again.
  const void* latest_resume_ = nullptr;
  const ProgramPoint* latest_ = nullptr;
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_PROGRAM_POINTS_H_
