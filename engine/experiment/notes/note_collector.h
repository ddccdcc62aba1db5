#ifndef MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTE_COLLECTOR_H_
#define MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTE_COLLECTOR_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "engine/experiment/plan/experiment_plan.h"
#include "engine/experiment/summary/result.h"

namespace manyrun {

// Gathers findings into one note of each kind, so that a large design stays readable.
class NoteCollector {
 public:
  explicit NoteCollector(const Plan& plan) : plan_(plan) {}

  // Add scenarios in order. `subject` may be empty, and must outlive the collector. `explain` is
  // called only for the first finding of each kind.
  void Add(NoteKind kind, int scenario, std::string_view subject,
           absl::FunctionRef<std::string()> explain);

  // Returns the notes in the order of NoteKind.
  std::vector<Note> Finish() &&;

 private:
  struct Entry {
    Note note;
    absl::flat_hash_set<std::string_view> subjects;
  };

  const Plan& plan_;
  std::map<NoteKind, Entry> entries_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_EXPERIMENT_NOTES_NOTE_COLLECTOR_H_
