// Chooses the size of an experiment's loans to a cluster, and decides when one is overdue, from the
// times of earlier loans.
//
// It belongs to the experiment and not to a borrower's stream, because a proxy may cut the stream
// more often than a loan is repaid.

#ifndef MANYRUN_SERVER_EXPERIMENTS_LOAN_POLICY_H_
#define MANYRUN_SERVER_EXPERIMENTS_LOAN_POLICY_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

namespace manyrun::server {

// Thread-safe.
class LoanPolicy {
 public:
  using Clock = std::chrono::steady_clock;

  // When a loan takes this many times its intended duration, the worker stops and returns the rest
  // undone.
  static constexpr double kMaxOverrun = 4;

  // How many replications should take about `seconds`.
  int64_t RowsFor(double seconds) const;
  // Records that a loan was out for `round_trip`, of which a worker spent `seconds` on `rows`
  // replications.
  void RecordRepayment(Clock::duration round_trip, double seconds, size_t rows);
  // Whether to recall a loan that was made at `start`, and was meant to take `seconds`.
  bool DecideToRecall(Clock::time_point start, double seconds);

 private:
  mutable std::mutex mutex_;  // Guards the rest.
  std::optional<double> seconds_per_replication_;
  Clock::duration longest_round_trip_{};
  Clock::time_point next_recall_;
};

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_EXPERIMENTS_LOAN_POLICY_H_
