#ifndef MANYRUN_SERVER_EXPERIMENTS_LOAN_POLICY_H_
#define MANYRUN_SERVER_EXPERIMENTS_LOAN_POLICY_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

namespace manyrun::server {

// How large an experiment's loans should be, and when one is overdue, as learnt from repayments.
// It outlasts a borrower's stream, which a proxy may cut more often than a loan is repaid.
// Thread-safe.
class LoanPolicy {
 public:
  using Clock = std::chrono::steady_clock;

  // A worker stops early, and hands the rest back, when a loan takes this many times too long.
  static constexpr double kMaxOverrun = 4;

  // How many replications should take about `seconds`.
  int64_t RowsFor(double seconds) const;
  // A loan was out for `trip`, and a worker spent `seconds` on its `rows`.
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
