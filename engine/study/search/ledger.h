// The account of a search: its budget, the points that it tried, and the batch that it waits for.

#ifndef MANYRUN_ENGINE_STUDY_SEARCH_LEDGER_H_
#define MANYRUN_ENGINE_STUDY_SEARCH_LEDGER_H_

#include <cmath>
#include <coroutine>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "engine/study/search/optimizer.h"
#include "engine/study/search/task.h"

namespace manyrun::search {

// The methods count in observations, each the average of Problem::block replications. An
// observation is a row of width() columns: the objective, and then each constraint.
class Ledger {
 public:
  struct Order {
    int64_t id = 0;
    int64_t first = 0;
    int64_t count = 0;
    std::vector<double> rows;  // Filled in by Run, unless the point failed or was undefined.
  };

  explicit Ledger(const Problem& problem);

  // Runs the orders as one batch. They must be for different points, and within the budget.
  Task Run(std::vector<Order>& orders);
  // The id of a point. A new one must be in the next batch.
  int64_t Enter(const Point& point);
  // The average of each column. Empty if the order has no rows.
  std::vector<double> MeansOf(const Order& order) const;
  void MarkBest(int64_t id, double objective);

  size_t width() const { return width_; }
  int64_t spent() const { return spent_; }
  int64_t left() const { return budget_ - spent_; }
  int64_t first_unused() const { return first_unused_; }  // No point has run this or a later one.
  bool IsBad(int64_t id) const { return trials_[id].bad_replication >= 0; }
  // How far a column that has not varied at some point might yet jump there.
  double UnseenJump(size_t column) const;

  // For the Optimizer.
  const std::vector<Request>& batch() const { return batch_; }
  void Resume(std::span<const Response> responses);
  void set_budget(int64_t replications) { budget_ = replications / block_; }
  int64_t replications() const { return spent_ * block_; }
  std::vector<Trial>& trials() { return trials_; }
  const std::vector<Trial>& trials() const { return trials_; }
  const std::vector<Milestone>& milestones() const { return milestones_; }

 private:
  struct Column {
    double least_range = 0;  // Of the orders in which it varied.
    double low = INFINITY;
    double high = -INFINITY;
  };

  void Record(const Response& response, Order& order);

  size_t width_;
  int64_t block_;
  int64_t budget_;
  int64_t spent_ = 0;
  int64_t first_unused_ = 0;
  std::map<Point, int64_t> ids_;
  std::vector<Trial> trials_;
  std::vector<Milestone> milestones_;
  std::vector<Column> columns_;
  std::vector<Request> batch_;
  std::span<const Response> responses_;
  std::coroutine_handle<> waiting_;
};

}  // namespace manyrun::search

#endif  // MANYRUN_ENGINE_STUDY_SEARCH_LEDGER_H_
