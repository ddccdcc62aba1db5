#ifndef MANYRUN_ENGINE_VM_DEADLOCK_PLACES_H_
#define MANYRUN_ENGINE_VM_DEADLOCK_PLACES_H_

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
class Effort {
 public:
  void Reset(int64_t steps) { left_ = steps; }
  void Spend(int64_t steps) { left_ -= steps; }
  bool is_spent() const { return left_ < 0; }

 private:
  int64_t left_ = 0;
};

// What the text of the model says of a process that is at one instruction, by way of certain calls.
// Its round is the body of its outermost loop, or else its whole function.
struct Place {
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

// Whether the text of the function, or of one that it calls, has a put that may serve the `get`.
bool MaySupply(const Program& program, const Function& function, const Instruction& get);

// Makes each Place once. What it keeps only saves time.
class Places {
 public:
  // Both must outlive it.
  Places(const ProgramImage& image, Effort& effort) : image_(image), effort_(effort) {}

  // Ends the life of the places that it has given out.
  void StartSearch();

  // The instruction that the process is in, or its first if it has not started.
  const Place& Of(Process& process);
  const Place& AtEntry(const Function& function);

 private:
  using Path = absl::InlinedVector<int32_t, 4>;  // As MakeOutline takes it.

  struct Kept {
    Place place;
    uint64_t last_search = 0;
  };

  const Place& At(const Path& path);

  const ProgramImage& image_;
  Effort& effort_;
  absl::flat_hash_map<Path, std::unique_ptr<Kept>> kept_;
  size_t steps_kept_ = 0;
  uint64_t search_ = 0;
  // A long queue asks for one place again and again.
  const void* latest_resume_ = nullptr;
  const Place* latest_ = nullptr;
};

}  // namespace manyrun::vm::deadlock

#endif  // MANYRUN_ENGINE_VM_DEADLOCK_PLACES_H_
