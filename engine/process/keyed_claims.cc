#include "engine/process/keyed_claims.h"

#include <algorithm>
#include <limits>

#include "absl/hash/hash.h"

namespace manyrun {
namespace treap {
namespace {

using Node = KeyedClaims::Node;

constexpr uint64_t kGreatestKey = std::numeric_limits<uint64_t>::max();

Node* Summarize(Node* node) {
  node->least = node->greatest = node->key;
  for (const Node* child : {node->left, node->right}) {
    if (child == nullptr) continue;
    node->least = std::min(node->least, child->least);
    node->greatest = std::max(node->greatest, child->greatest);
  }
  return node;
}

// Divides a tree into the nodes before `serial` and those after it.
void Split(Node* tree, uint64_t serial, Node*& before, Node*& after) {
  if (tree == nullptr) {
    before = after = nullptr;
  } else if (tree->serial < serial) {
    Split(tree->right, serial, tree->right, after);
    before = Summarize(tree);
  } else {
    Split(tree->left, serial, before, tree->left);
    after = Summarize(tree);
  }
}

Node* Join(Node* before, Node* after) {
  if (before == nullptr || after == nullptr) return before != nullptr ? before : after;
  if (before->weight > after->weight) {
    before->right = Join(before->right, after);
    return Summarize(before);
  }
  after->left = Join(before, after->left);
  return Summarize(after);
}

void Insert(Node*& root, Node& node) {
  Node** link = &root;
  while (*link != nullptr && (*link)->weight > node.weight) {
    Node& above = **link;
    above.least = std::min(above.least, node.key);
    above.greatest = std::max(above.greatest, node.key);
    link = node.serial < above.serial ? &above.left : &above.right;
  }
  Split(*link, node.serial, node.left, node.right);
  *link = Summarize(&node);
}

Node* Erase(Node* tree, const Node& node) {
  if (tree == &node) return Join(node.left, node.right);
  Node*& child = node.serial < tree->serial ? tree->left : tree->right;
  child = Erase(child, node);
  return Summarize(tree);
}

// The first claim from `from` on whose key is below `low` or above `high`.
FullClaim* FirstOutside(const Node* tree, uint64_t from, uint64_t low, uint64_t high) {
  for (; tree != nullptr && (tree->least < low || tree->greatest > high); tree = tree->right) {
    if (tree->serial < from) continue;
    if (FullClaim* const earlier = FirstOutside(tree->left, from, low, high)) return earlier;
    if (tree->key < low || tree->key > high) return tree->claim;
  }
  return nullptr;
}

FullClaim* First(const Node* tree, uint64_t from) {
  FullClaim* first = nullptr;
  for (; tree != nullptr; tree = tree->serial < from ? tree->right : tree->left) {
    if (tree->serial >= from) first = tree->claim;
  }
  return first;
}

}  // namespace
}  // namespace treap

// The hash has a seed that a model cannot know, so no model can unbalance the trees.
void KeyedClaims::Insert(FullClaim& claim, Entry& entry) {
  Node& node = entry.among_all;
  node = {.claim = &claim,
          .serial = claim.serial,
          .weight = absl::HashOf(claim.serial, uint64_t{0}),
          .key = test_ == KeyTest::kAtMost ? entry.key[0] : 0};
  if (test_ == KeyTest::kEqual) {
    Bucket& bucket = buckets_[entry.key];
    if (bucket.root == nullptr) bucket.id = ++last_id_;
    entry.among_equal = node;
    treap::Insert(bucket.root, entry.among_equal);
    node.key = bucket.id;
  }
  treap::Insert(root_, node);
}

void KeyedClaims::Erase(const Entry& entry) {
  root_ = treap::Erase(root_, entry.among_all);
  if (test_ != KeyTest::kEqual) return;
  const auto bucket = buckets_.find(entry.key);
  bucket->second.root = treap::Erase(bucket->second.root, entry.among_equal);
  if (bucket->second.root == nullptr) buckets_.erase(bucket);
}

FullClaim* KeyedClaims::First(uint64_t from) const { return treap::First(root_, from); }

FullClaim* KeyedClaims::First(uint64_t from, const SortKey& pivot, bool passes) const {
  if (test_ == KeyTest::kAtMost) {
    return passes ? treap::FirstOutside(root_, from, pivot[0] + 1, treap::kGreatestKey)
                  : treap::FirstOutside(root_, from, 0, pivot[0]);
  }
  const auto found = buckets_.find(pivot);
  if (found == buckets_.end()) return passes ? nullptr : First(from);
  const Bucket& bucket = found->second;
  return passes ? treap::First(bucket.root, from)
                : treap::FirstOutside(root_, from, bucket.id, bucket.id);
}

}  // namespace manyrun
