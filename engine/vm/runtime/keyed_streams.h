#ifndef MANYRUN_ENGINE_VM_RUNTIME_KEYED_STREAMS_H_
#define MANYRUN_ENGINE_VM_RUNTIME_KEYED_STREAMS_H_

#include <cstddef>
#include <cstdint>
#include <deque>

#include "absl/container/flat_hash_map.h"
#include "engine/process/pool.h"
#include "engine/random/stream.h"

namespace manyrun::vm {

// The streams that a replication selects by a `stream=` that is worked out at the call.
//
// A Stream is large, as it holds a block of draws, so only the first keys get one each. The rest
// keep just a position, which is all the state that a stream has, and take turns in a spare Stream.
class KeyedStreams {
 public:
  struct Source {
    StreamAddress address;
    Stream* shared;  // The stream with that address, if one exists elsewhere. Else null.
  };

  struct Selected {
    Stream* stream;  // Valid until the next Select.
    uint64_t key;    // The `site` of its address.
  };

  explicit KeyedStreams(MemoryBudget& budget) : pool_(sizeof(Stream), budget), budget_(budget) {}

  void Reset() {
    if (!entries_.empty()) Clear();
  }

  // `find_source` returns a Source, and is called only the first time that `id` is given.
  template <typename FindSource>
  Selected Select(uint64_t id, const FindSource& find_source) {
    const auto found = entries_.find(id);
    const Entry entry = found != entries_.end() ? found->second : Add(id, find_source());
    return {entry.stream != nullptr ? entry.stream : &LoadSpare(entry), entry.key};
  }

 private:
  struct Entry {
    uint64_t key;
    // One of these is null.
    Stream* stream;
    uint64_t* position;
  };

  void Clear();
  Entry Add(uint64_t id, const Source& source);
  Stream& LoadSpare(const Entry& entry);

  absl::flat_hash_map<uint64_t, Entry> entries_;
  Pool pool_;
  std::deque<uint64_t> positions_;
  StreamAddress replication_;
  Stream spare_;
  uint64_t* position_of_spare_ = nullptr;  // Where to save it when the spare is next needed.
  MemoryBudget& budget_;
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_KEYED_STREAMS_H_
