#include "engine/experiment/notes/note_collector.h"

#include <span>
#include <utility>

#include "engine/experiment/plan/message_text.h"

namespace manyrun {

void NoteCollector::Add(NoteKind kind, int scenario, std::string_view subject,
                        absl::FunctionRef<std::string()> explain) {
  constexpr size_t kMostSubjects = 100;
  const auto [found, is_new] = entries_.try_emplace(kind);
  auto& [note, subjects] = found->second;
  if (is_new) note = {.kind = kind, .message = explain()};
  if (note.scenarios.empty() || note.scenarios.back() != scenario) {
    note.scenarios.push_back(scenario);
  }
  if (!subject.empty() && subjects.insert(subject).second && subjects.size() <= kMostSubjects) {
    note.subjects.emplace_back(subject);
  }
}

std::vector<Note> NoteCollector::Finish() && {
  std::vector<Note> notes;
  for (auto& [kind, entry] : entries_) {
    Note& note = notes.emplace_back(std::move(entry.note));
    if (plan_.scenarios.size() > 1) {
      note.message = fmt::format("In scenario {}, {}",
                                 Quoted(plan_.scenarios[note.scenarios[0]].name), note.message);
    }
    if (entry.subjects.size() > 1) {
      note.message += fmt::format(" Likewise {}.", ListNames(std::span(note.subjects).subspan(1),
                                                             entry.subjects.size() - 1));
    }
    if (note.scenarios.size() > 1) {
      note.message += fmt::format(" This applies to {} of the {} scenarios.", note.scenarios.size(),
                                  plan_.scenarios.size());
    }
  }
  return notes;
}

}  // namespace manyrun
