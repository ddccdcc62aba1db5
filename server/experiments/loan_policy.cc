#include "server/experiments/loan_policy.h"

#include <algorithm>
#include <cmath>

namespace manyrun::server {
namespace {

constexpr double kCostSmoothing = 0.25;
constexpr double kMaxRowsPerLoan = 1e9;

}  // namespace

int64_t LoanPolicy::RowsFor(double seconds) const {
  const std::lock_guard lock(mutex_);
  return std::clamp(seconds / seconds_per_replication_.value_or(seconds), 1.0, kMaxRowsPerLoan);
}

void LoanPolicy::RecordRepayment(Clock::duration round_trip, double seconds, size_t rows) {
  const std::lock_guard lock(mutex_);
  longest_round_trip_ = std::max(longest_round_trip_ - longest_round_trip_ / 64, round_trip);
  next_recall_ = {};
  if (const double cost = seconds / rows; cost > 0 && std::isfinite(cost)) {
    seconds_per_replication_ =
        std::lerp(seconds_per_replication_.value_or(cost), cost, kCostSmoothing);
  }
}

// The replications may simply be long, so recalls back off exponentially while nothing is repaid.
bool LoanPolicy::DecideToRecall(Clock::time_point start, double seconds) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  const Clock::duration age = now - start;
  if (now < next_recall_ || age < 4 * longest_round_trip_ ||
      std::chrono::duration<double>(age).count() < 5 * kMaxOverrun * seconds) {
    return false;
  }
  next_recall_ = now + 2 * age;
  return true;
}

}  // namespace manyrun::server
