// Looks for the point with the least mean objective, among those that meet the constraints.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_OPTIMIZER_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_OPTIMIZER_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/study/search/variable.h"

namespace manyrun::search {

// The search uses only replications below this one, so those from it on are fresh.
inline constexpr int64_t kFirstFreshReplication = int64_t{1} << 30;

// low <= the sum of coefficient * value <= high. Either bound may be infinite, and they may be
// equal.
struct LinearConstraint {
  std::vector<double> coefficients;  // One for each variable.
  double low = 0;
  double high = 0;
};

struct Problem {
  std::vector<Variable> variables;
  // Point 0 is this, moved if need be to a point near it that the ranges and `linear` allow.
  Point start;
  std::vector<LinearConstraint> linear;
  // Each replication gives the objective, and then this many values whose means must be at most 0.
  int constraints = 0;
  int64_t budget = 0;  // The most replications that it may ask for in all.
  // No request is for fewer replications, and each `first` and `count` is a multiple of it. It is
  // for values that mean something only in bulk, as those of a pooled figure do.
  int64_t block = 1;
  double confidence = 0.95;
  uint64_t seed = 0;
};

int64_t DefaultBudget(int variables);
// Anything less is refused.
int64_t LeastBudget(int64_t block = 1);

enum class Verdict : uint8_t {
  kUntested,    // The search passed through it. Its constraints' means are only estimates.
  kFeasible,    // Shown at the confidence. Without constraints, so is every point that has a mean.
  kTooClose,    // Tested, and shown neither to meet the constraints nor to break one.
  kInfeasible,  // Tested, and shown to break one.
  kUndefined,   // A value was undefined in some replication.
  kFailed,
};

// A point that was tried.
struct Trial {
  Point point;
  Verdict verdict = Verdict::kUntested;
  int64_t replications = 0;
  int64_t found_at = 0;  // The replications spent in all by the end of the batch that first had it.
  // The objective and then each constraint, over all its replications. Points ran different
  // replications, so these flatter the lucky. Empty if it failed or was undefined.
  std::vector<double> means;
  int64_t bad_replication = -1;  // The one that was undefined, or the first of a failed request.
};

// The point that the search thought best, from when `replications` had been spent.
struct Milestone {
  int64_t replications = 0;
  int64_t id = 0;
  double objective = 0;  // As it was then estimated.
};

// Points, by id.
struct Answer {
  std::optional<int64_t> winner;  // The best that was shown feasible.
  std::optional<int64_t>
      too_close;  // The best that looks better than it, but is too close to call.
  // With no winner: the one that came nearest to the constraints, unless no point had means.
  std::optional<int64_t> nearest;
  std::vector<int64_t> runners_up;  // At most three, best first. Each was shown feasible.
};

// Call Ask, run what it asks for, call Tell, and repeat until Ask gives nothing. What it asks
// depends only on the problem and what it was told, to the bit and on any machine. Not thread-safe.
class Optimizer {
 public:
  // Fails with InvalidArgument if the problem is malformed, and with FailedPrecondition if it finds
  // no point that the ranges and the linear constraints allow.
  static absl::StatusOr<std::unique_ptr<Optimizer>> Create(Problem problem);

  virtual ~Optimizer() = default;

  // The next batch, which stays the same until Tell. The first is for point 0 alone. A batch has no
  // point twice, and no replication of a point is ever asked for twice.
  virtual const std::vector<Request>& Ask() const = 0;
  // Takes a response to each request, in order. A row has 1 + `constraints` values.
  virtual void Tell(std::span<const Response> responses) = 0;
  // Once Ask gives nothing, raises the budget to this total, and searches on from the answer.
  virtual void Extend(int64_t budget) = 0;

  // It may end with some of the budget left, if more could not change the answer.
  virtual int64_t replications() const = 0;
  virtual const std::vector<Trial>& trials() const = 0;  // By id.
  virtual const std::vector<Milestone>& milestones() const = 0;
  virtual const Answer& answer() const = 0;  // Once Ask gives nothing.
};

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_OPTIMIZER_H_
