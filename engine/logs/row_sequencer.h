// Puts rows in the order in which they began, though each is known only when it ends.
//
// Rows wait in a window until all earlier ones have ended. One that lasts long, such as that of an
// endless process, would make the window hold the whole replication. So when the window overflows,
// the rest of the replay only scouts: it writes nothing, and keeps just the rows that overflow. A
// second replay then knows those rows as soon as they begin.

#ifndef MANYRUN_ENGINE_LOGS_ROW_SEQUENCER_H_
#define MANYRUN_ENGINE_LOGS_ROW_SEQUENCER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace manyrun {

template <typename Row>
class RowSequencer {
 public:
  static constexpr size_t kSmallestWindow = 32'768;

  explicit RowSequencer(std::function<void(const Row&)> write) : write_(std::move(write)) {}

  void NextReplication() {
    written_ = 0;
    foreseen_.clear();
  }

  void StartReplay() {
    window_.clear();
    first_ = open_ = 0;
    is_scouting_ = false;
  }

  // Returns the row's number, for Close.
  uint64_t Open() {
    const uint64_t number = first_ + window_.size();
    window_.emplace_back();
    ++open_;
    if (const auto known = foreseen_.find(number); known != foreseen_.end()) {
      window_.back() = known->second;
      Drain();
    }
    // The window grows with the rows that are open, or a long queue would overflow it throughout.
    if (window_.size() > std::max<size_t>(kSmallestWindow, 4 * open_)) {
      is_scouting_ = true;
      window_.pop_front();
      ++first_;
      Drain();
    }
    return number;
  }

  void Close(uint64_t number, Row row) {
    --open_;
    if (number < first_) {
      if (is_scouting_) foreseen_.try_emplace(number, std::move(row));
      return;
    }
    window_[number - first_] = std::move(row);
    Drain();
  }

  // Whether this replay has left rows for another to write.
  bool is_scouting() const { return is_scouting_; }

 private:
  void Drain() {
    for (; !window_.empty() && window_.front(); window_.pop_front(), ++first_) {
      if (is_scouting_ || first_ < written_) continue;
      write_(*window_.front());
      ++written_;
    }
  }

  std::function<void(const Row&)> write_;
  uint64_t written_ = 0;  // By all the replays of this replication.
  absl::flat_hash_map<uint64_t, Row> foreseen_;

  std::deque<std::optional<Row>> window_;  // A row is empty until it is known.
  uint64_t first_ = 0;                     // The number of the window's first row.
  uint64_t open_ = 0;
  bool is_scouting_ = false;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_LOGS_ROW_SEQUENCER_H_
