#include "engine/vm/runtime/object_paths.h"

#include "absl/strings/str_cat.h"
#include "engine/vm/runtime/name_text.h"
#include "engine/vm/values/dict.h"

namespace manyrun::vm {
namespace {

// A node and its entry in the set, with the room that they need while they double.
constexpr int64_t kBytesPerNode = 128;
constexpr int64_t kStepsPerNode = 16;

}  // namespace

ObjectPaths::ObjectPaths(const Program& program, const Value* statics, ProcessScheduler& scheduler)
    : program_(program), scheduler_(scheduler) {
  for (uint32_t i = 0; i < program.path_roots.size(); ++i) {
    Visit(statics[program.path_roots[i].global], kNoParent, i);
  }
}

ObjectPaths::~ObjectPaths() { scheduler_.budget().Refund(kBytesPerNode * std::ssize(queue_)); }

const Meter* ObjectPaths::NextObject() {
  while (next_ < queue_.size()) {
    const Value value = queue_[next_++].value;
    if (value.Is(Value::Kind::kObject)) return value.pointer<Meter>();
    Expand(next_ - 1);
  }
  return nullptr;
}

void ObjectPaths::Visit(Value value, uint32_t parent, uint32_t index, Value key) {
  if (value.Is(Value::Kind::kCell)) {
    const Cell& cell = *value.pointer<Cell>();
    const bool is_internal = cell.shape >= kFirstRecordShape &&
                             program_.records[cell.shape - kFirstRecordShape].is_function();
    // A frozen cell is older than any object.
    if (is_internal || cell.shape == kSetShape || (cell.watchers & Cell::kFrozen) != 0) return;
    if (!visited_.insert(&cell).second) return;
  } else if (!value.Is(Value::Kind::kObject)) {
    return;
  }
  scheduler_.work().SpendWithoutPause(kStepsPerNode);
  scheduler_.budget().Charge(kBytesPerNode);
  const uint32_t depth = parent == kNoParent ? 0 : queue_[parent].depth + 1;
  const auto self = static_cast<uint32_t>(queue_.size());
  queue_.push_back({value, key, parent, index, depth,
                    depth <= kMaxNameLength ? self : queue_[parent].last_written});
}

void ObjectPaths::Expand(uint32_t node) {
  const Cell& cell = *queue_[node].value.pointer<Cell>();
  scheduler_.work().SpendWithoutPause(cell.size);
  if (cell.shape != kDictShape) {
    for (uint32_t i = 0; i < cell.size; ++i) Visit(cell.items[i], node, i);
    return;
  }
  for (const auto& [key, value, hash] : EntriesOf(cell)) {
    if (!value.Is(Value::Kind::kCell) && !value.Is(Value::Kind::kObject)) continue;
    key_text_.clear();
    const bool gives_path = AppendKey(program_, cell, key, key_text_);
    scheduler_.work().SpendWithoutPause(std::ssize(key_text_));
    if (gives_path) Visit(value, node, 0, key);
  }
}

void ObjectPaths::WritePath(std::string& path) const {
  path.clear();
  AppendPath(queue_[queue_[next_ - 1].last_written], path);
  scheduler_.work().SpendWithoutPause(std::ssize(path));
}

void ObjectPaths::AppendPath(const Node& node, std::string& path) const {
  if (node.parent == kNoParent) {
    path += program_.path_roots[node.index].name;
    return;
  }
  AppendPath(queue_[node.parent], path);
  if (path.size() > kMaxNameBytes) return;
  const Cell& cell = *queue_[node.parent].value.pointer<Cell>();
  if (cell.shape == kDictShape) {
    AppendKey(program_, cell, node.key, path);
  } else if (cell.shape >= kFirstRecordShape) {
    absl::StrAppend(&path, ".",
                    program_.records[cell.shape - kFirstRecordShape].fields[node.index]);
  } else {
    absl::StrAppend(&path, "[", node.index, "]");
  }
}

}  // namespace manyrun::vm
