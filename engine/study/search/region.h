// The points that the ranges and the linear constraints allow.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_REGION_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_REGION_H_

#include <optional>
#include <span>
#include <vector>

#include "engine/random/stream.h"
#include "engine/study/search/optimizer.h"

namespace manyrun::search {

class Region {
 public:
  explicit Region(const Problem& problem);

  size_t size() const { return variables_.size(); }
  const Variable& operator[](size_t i) const { return variables_[i]; }

  const std::vector<LinearConstraint>& rows() const { return rows_; }

  // Whether a point whose values are on their ranges and levels meets the linear constraints.
  bool Allows(const Point& point) const;
  // The nearest point if values between levels were allowed, with each range counted as equally
  // long.
  Point Project(Point point) const;
  // An allowed point near `point`. It is a greedy search, so it may miss one.
  std::optional<Point> Repair(const Point& point) const;
  std::optional<Point> Draw(Stream& stream) const;

 private:
  void ProjectAlong(std::span<const double> reach, Point& point) const;
  double Excess(size_t row, double sum) const;
  bool StepTowardsConstraints(const Point& target, Point& point) const;

  std::vector<Variable> variables_;  // Those with choices have `low` and `high` too.
  std::vector<LinearConstraint> rows_;
  std::vector<double> reach_;             // The squared length of each range.
  std::vector<double> continuous_reach_;  // The same, but 0 for a variable with levels.
  std::vector<double> row_scales_;        // How far each row's sum can vary.
};

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_REGION_H_
