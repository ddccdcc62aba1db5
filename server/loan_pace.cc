#include "server/loan_pace.h"

#include <algorithm>
#include <cmath>

namespace manyrun::server {
namespace {

constexpr double kWeightOfLatestCost = 0.25;
constexpr double kMostRowsPerLoan = 1e9;

}  // namespace

int64_t LoanPace::RowsFor(double seconds) const {
  const std::lock_guard lock(mutex_);
  return std::clamp(seconds / seconds_per_replication_.value_or(seconds), 1.0, kMostRowsPerLoan);
}

void LoanPace::NoteRepayment(Clock::duration trip, double seconds, size_t rows) {
  const std::lock_guard lock(mutex_);
  longest_trip_ = std::max(longest_trip_ - longest_trip_ / 64, trip);
  next_recall_ = {};
  if (const double cost = seconds / rows; cost > 0 && std::isfinite(cost)) {
    seconds_per_replication_ =
        std::lerp(seconds_per_replication_.value_or(cost), cost, kWeightOfLatestCost);
  }
}

// Replications may simply be long. So while nothing is repaid, recalls come ever more rarely.
bool LoanPace::DecideToRecall(Clock::time_point start, double seconds) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  const Clock::duration age = now - start;
  if (now < next_recall_ || age < 4 * longest_trip_ ||
      std::chrono::duration<double>(age).count() < 5 * kMostOverrun * seconds) {
    return false;
  }
  next_recall_ = now + 2 * age;
  return true;
}

}  // namespace manyrun::server
