#ifndef MANYRUN_ENGINE_VM_RUNTIME_OBJECT_PATHS_H_
#define MANYRUN_ENGINE_VM_RUNTIME_OBJECT_PATHS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/program.h"
#include "engine/metrics/meter.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/value.h"
#include "engine/vm/values/cell.h"

namespace manyrun::vm {

// A breadth-first search for objects, from the top-level variables through fields, items and keys.
// So it meets each object first by its shortest path, and of equal ones by the leftmost. The heap
// must not change while it exists. It counts its work and memory, and so may fail the model.
class ObjectPaths {
 public:
  // `statics` is indexed by operand.
  ObjectPaths(const Program& program, const Value* statics, ProcessScheduler& scheduler);
  ObjectPaths(const ObjectPaths&) = delete;
  ObjectPaths& operator=(const ObjectPaths&) = delete;
  ~ObjectPaths();

  // Null once there are no more. An object comes once for each reference to it.
  const Meter* NextObject();

  // Sets `path` to that of the latest object, such as `wards[North].beds`. One that is too long for
  // a name may be cut short, but is still too long.
  void WritePath(std::string& path) const;

 private:
  static constexpr uint32_t kNoParent = UINT32_MAX;

  // A cell or an object, and the last step of the path to it.
  struct Node {
    Value value;
    Value key;  // If the parent is a dict.
    uint32_t parent;
    uint32_t index;  // Of a field, an item, or else one of Program::path_roots.
    uint32_t depth;
    // The node, on the path to this one, past which that path is sure to be too long to write.
    uint32_t last_written;
  };

  void Visit(Value value, uint32_t parent, uint32_t index, Value key = Value::None());
  void Expand(uint32_t node);
  void AppendPath(const Node& node, std::string& path) const;

  const Program& program_;
  ProcessScheduler& scheduler_;
  std::vector<Node> queue_;
  uint32_t next_ = 0;
  absl::flat_hash_set<const Cell*> visited_;
  std::string key_text_;  // Scratch space.
};

}  // namespace manyrun::vm

#endif  // MANYRUN_ENGINE_VM_RUNTIME_OBJECT_PATHS_H_
