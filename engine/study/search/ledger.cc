#include "engine/study/search/ledger.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "engine/stats/moments.h"

namespace manyrun::search {
namespace {

// Larger values count as this, so that their cubes can be summed.
constexpr double kLargestValue = 1e90;

struct Pause : std::suspend_always {
  // NOLINTNEXTLINE(readability-identifier-naming): the language chooses this name.
  void await_suspend(std::coroutine_handle<> handle) const { *waiting = handle; }

  std::coroutine_handle<>* waiting;
};

}  // namespace

Ledger::Ledger(const Problem& problem)
    : width_(problem.constraints + 1),
      block_(problem.block),
      budget_(problem.budget / problem.block),
      columns_(width_) {}

int64_t Ledger::Enter(const Point& point) {
  const auto [entry, is_new] = ids_.try_emplace(point, std::ssize(trials_));
  if (is_new) trials_.push_back({.point = point});
  return entry->second;
}

std::vector<double> Ledger::MeansOf(const Order& order) const {
  std::vector<double> means(order.rows.empty() ? 0 : width_);
  for (size_t k = 0; k < order.rows.size(); ++k) means[k % width_] += order.rows[k];
  for (double& mean : means) mean /= static_cast<double>(order.count);
  return means;
}

void Ledger::MarkBest(int64_t id, double objective) {
  if (!milestones_.empty() && milestones_.back().replications == replications())
    milestones_.pop_back();
  milestones_.push_back({replications(), id, objective});
}

double Ledger::UnseenJump(size_t column) const {
  const Column& seen = columns_[column];
  // One that has been the same everywhere may be the chance of a rare event. One that differs only
  // between points is taken to be a function of them.
  return seen.low == seen.high && seen.low > -1 && seen.low < 0 ? 1 : seen.least_range;
}

Task Ledger::Run(std::vector<Order>& orders) {
  if (orders.empty()) co_return;
  for (const Order& order : orders) {
    batch_.push_back(
        {order.id, trials_[order.id].point, order.first * block_, order.count * block_});
  }
  const Pause pause{{}, &waiting_};
  co_await pause;
  for (const Order& order : orders) {
    spent_ += order.count;
    first_unused_ = std::max(first_unused_, order.first + order.count);
  }
  assert(left() >= 0);
  for (size_t i = 0; i < orders.size(); ++i) Record(responses_[i], orders[i]);
}

void Ledger::Resume(std::span<const Response> responses) {
  assert(responses.size() == batch_.size());
  if (batch_.empty()) return;
  batch_.clear();
  responses_ = responses;
  std::exchange(waiting_, {}).resume();
}

void Ledger::Record(const Response& response, Order& order) {
  Trial& trial = trials_[order.id];
  if (trial.replications == 0) trial.found_at = replications();
  trial.replications += order.count * block_;
  if (IsBad(order.id)) return;
  const std::vector<double>& values = response.values;
  const auto undefined = std::ranges::find_if(values, [](double x) { return !std::isfinite(x); });
  if (response.failed || undefined != values.end()) {
    trial.verdict = response.failed ? Verdict::kFailed : Verdict::kUndefined;
    trial.bad_replication = order.first * block_;
    if (!response.failed)
      trial.bad_replication += (undefined - values.begin()) / std::ssize(columns_);
    trial.means.clear();
    return;
  }
  assert(values.size() == order.count * block_ * width_);

  order.rows.resize(order.count * width_);
  trial.means.resize(width_);
  const double share = static_cast<double>(order.count * block_) / trial.replications;
  for (size_t column = 0; column < width_; ++column) {
    Moments all;
    for (int64_t row = 0; row < order.count; ++row) {
      Moments block;
      for (int64_t i = row * block_; i < (row + 1) * block_; ++i) {
        block.Add(std::clamp(values[i * width_ + column], -kLargestValue, kLargestValue));
      }
      all.Add(order.rows[row * width_ + column] = block.mean());
    }
    trial.means[column] += (all.mean() - trial.means[column]) * share;
    Column& seen = columns_[column];
    const double range = all.max() - all.min();
    if (range > 0 && (seen.least_range == 0 || range < seen.least_range)) seen.least_range = range;
    seen.low = std::min(seen.low, all.min());
    seen.high = std::max(seen.high, all.max());
  }
  if (width_ == 1) trial.verdict = Verdict::kFeasible;
}

}  // namespace manyrun::search
