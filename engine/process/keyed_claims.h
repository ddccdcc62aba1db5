#ifndef MANYRUN_ENGINE_PROCESS_KEYED_CLAIMS_H_
#define MANYRUN_ENGINE_PROCESS_KEYED_CLAIMS_H_

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "engine/process/condition_signature.h"
#include "engine/process/process.h"

namespace manyrun {

// Claims in the order of their serials, each with a key. It finds the earliest whose key passes a
// test against any pivot, or fails it. Each operation takes O(log n) time, on average.
//
// The claims form a treap, in which each node has the least and the greatest key beneath it. That
// is enough to find a key outside a range, and so answers all but "equal". For that, the claims of
// each key form a treap of their own.
class KeyedClaims {
 public:
  struct Node {
    Node* left;
    Node* right;
    FullClaim* claim;
    uint64_t serial;
    uint64_t weight;  // No node is lighter than one beneath it.
    uint64_t key;
    uint64_t least;
    uint64_t greatest;
  };

  // A claim's place. It must not move, nor its key change, while it is inserted.
  struct Entry {
    SortKey key;
    Node among_all;
    Node among_equal;
  };

  bool empty() const { return root_ == nullptr; }

  // It must be empty.
  void set_test(KeyTest test) { test_ = test; }

  void Insert(FullClaim& claim, Entry& entry);
  void Erase(const Entry& entry);

  // These look at the serials from `from` on, and return null if there is no such claim.
  FullClaim* First(uint64_t from) const;
  FullClaim* First(uint64_t from, const SortKey& pivot, bool passes) const;

 private:
  struct Bucket {
    uint64_t id = 0;  // Stands for its key in the treap of all the claims.
    Node* root = nullptr;
  };

  KeyTest test_ = KeyTest::kNone;
  Node* root_ = nullptr;
  absl::flat_hash_map<SortKey, Bucket> buckets_;
  uint64_t last_id_ = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_PROCESS_KEYED_CLAIMS_H_
