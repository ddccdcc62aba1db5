#include "engine/bytecode/components.h"

#include <algorithm>
#include <cstddef>

namespace manyrun {

// Tarjan's algorithm, with a stack of its own, as a chain of calls may be long.
void ForEachStrongComponent(std::span<const std::vector<int32_t>> successors,
                            absl::FunctionRef<void(std::span<const int32_t>, bool)> visit) {
  struct Vertex {
    enum { kNew, kOpen, kPlaced } state = kNew;
    size_t position = 0;  // In `open`.
    size_t low_link = 0;  // The least position that it is known to lead to.
    size_t followed = 0;  // How many of its successors have been.
  };
  std::vector<Vertex> vertices(successors.size());
  std::vector<int32_t> open;  // Those that have been reached, but are in no component yet.
  std::vector<int32_t> path;
  const auto enter = [&](int32_t index) {
    vertices[index] = {Vertex::kOpen, open.size(), open.size()};
    open.push_back(index);
    path.push_back(index);
  };
  for (int32_t root = 0; root < std::ssize(successors); ++root) {
    if (vertices[root].state == Vertex::kNew) enter(root);
    while (!path.empty()) {
      const int32_t index = path.back();
      Vertex& vertex = vertices[index];
      if (vertex.followed < successors[index].size()) {
        const int32_t next = successors[index][vertex.followed];
        if (vertices[next].state == Vertex::kNew) {
          enter(next);
          continue;
        }
        if (vertices[next].state == Vertex::kOpen)
          vertex.low_link = std::min(vertex.low_link, vertices[next].low_link);
        ++vertex.followed;
        continue;
      }
      path.pop_back();
      if (vertex.low_link != vertex.position) continue;
      const std::span<const int32_t> members = std::span(open).subspan(vertex.position);
      for (const int32_t member : members) vertices[member].state = Vertex::kPlaced;
      visit(members, members.size() > 1 || std::ranges::count(successors[index], index) > 0);
      open.resize(vertex.position);
    }
  }
}

}  // namespace manyrun
