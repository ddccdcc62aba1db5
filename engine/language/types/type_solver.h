#ifndef MANYRUN_ENGINE_LANGUAGE_TYPES_TYPE_SOLVER_H_
#define MANYRUN_ENGINE_LANGUAGE_TYPES_TYPE_SOLVER_H_

// Type inference by flow of values.
//
// The checker says where values go: from an expression to a variable, from an argument to a
// parameter. The solver carries kinds, classes and None along those edges until nothing changes. It
// is an error if two kinds meet, so a type's kind never changes once it is known. Containers can be
// changed through any name for them, so when two meet, values flow both ways between their parts.
//
// A type may still be unknown when the checker first needs it: `waiting = []` gets its items from
// an `append` far below. Such a check is given to WhenKnown, so the order of the text does not
// matter.

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/language/syntax/reporter.h"
#include "engine/language/types/types.h"

namespace manyrun::language {

// What to say if a value does not fit: "`subject` must be ..., but this is ...".
struct Reason {
  SourceSpan span;
  std::string subject = "this";
  std::string_view hint;
};

// Thrown when a model outgrows the limits of inference.
struct InferenceLimit {
  Diagnostic error;
};

class TypeSolver {
 public:
  using Action = std::function<void()>;

  TypeSolver(TypeTable& types, Reporter& reporter) : types_(types), reporter_(reporter) {}

  // Every value of `from` may become one of `to`, which must have come from TypeTable::Unknown.
  void Flow(TypeId from, TypeId to, Reason reason);
  void FlowWithoutNone(TypeId from, TypeId to, Reason reason);

  // Reports an error if the two turn out to be of different kinds. Nothing flows.
  void Expect(TypeId found, TypeId wanted, const Reason& reason);

  // Each of these runs its action at once if it can, and else in a later Solve, or never.
  void WhenKnown(TypeId type, Action then);  // Never for kError.
  void WhenNone(TypeId type, Action then);
  void WhenSizeVaries(TypeId tuple, Action then);
  void ForEachClass(TypeId type, std::function<void(Class&)> visit);

  // Carries on until nothing changes.
  void Solve();

  // The nearest type of a known kind that `type` flows to, or else `type` itself.
  TypeId FindKnownUse(TypeId type);

  // Adds to the error the places by which the type got its kind.
  void Explain(TypeId type, Diagnostic& error);

 private:
  using Watcher = std::function<bool()>;  // It returns true when it has no more to do.

  struct Flowing {
    Reason reason;
    TypeId from;
    TypeId to;
  };

  struct Edge {
    TypeId to;
    int32_t flow;  // The edges between the parts of containers have that of the containers.
    uint32_t classes_sent = 0;
    bool carries_none = true;
    bool has_failed = false;
  };

  struct Node {
    std::vector<Edge> edges;
    std::vector<Watcher> watchers;
    TypeId source = kErrorType;  // Where its kind came from, by `source_flow`.
    int32_t source_flow = -1;
    bool is_queued = false;
  };

  struct Meeting {
    TypeId first;
    TypeId second;
    int32_t flow;
  };

  Node& node(TypeId type);
  void Watch(TypeId type, Watcher watcher);
  void Connect(TypeId from, Edge edge);
  int32_t AddFlow(Flowing flow);
  void Send(TypeId from, Edge& edge);
  void Update(TypeId type);
  void Unite(const Meeting& meeting);
  void LinkParts(TypeId a, TypeId b, int32_t flow);
  void ReportClash(const Flowing& flow, TypeId found, TypeId wanted);
  void CountStep(int32_t flow);

  TypeTable& types_;
  Reporter& reporter_;
  std::deque<Node> nodes_;  // By type.
  std::deque<Flowing> flows_;
  absl::flat_hash_set<std::pair<TypeId, const Class*>> memberships_;
  absl::flat_hash_map<int32_t, std::vector<Action>> size_watchers_;  // By set of structures.
  std::deque<TypeId> changed_;
  std::deque<Meeting> meetings_;
  int64_t steps_ = 0;
};

}  // namespace manyrun::language

#endif  // MANYRUN_ENGINE_LANGUAGE_TYPES_TYPE_SOLVER_H_
