#ifndef MANYRUN_ENGINE_OBJECTS_CONTAINER_H_
#define MANYRUN_ENGINE_OBJECTS_CONTAINER_H_

#include <algorithm>
#include <memory>

#include "engine/kernel/ordinal.h"
#include "engine/objects/queue_order.h"
#include "engine/objects/stock.h"

namespace manyrun {

// A model's `Container`: a continuous quantity. Puts and gets are each served in full, and strictly
// by priority and then by arrival.
class Container final : public Stock {
 public:
  // An amount is multiplied by this before it is compared with what is available, so that ten puts
  // of 0.1 serve a get of 1 despite rounding.
  static constexpr double kRoundingTolerance = 1 - 1e-9;

  Container(ProcessScheduler& scheduler, Conditions& conditions, double capacity, double initial);

  // These return true if served at once. Otherwise the process is blocked.
  [[gnu::always_inline]] bool Put(ProcessScheduler& scheduler, Process& process, double amount,
                                  double timeout) {
    CheckAmount(amount);
    if (puts_.empty() && TryPut(scheduler, process, amount)) {
      if (!gets_.empty()) Serve();
      return true;
    }
    if (orders_ != nullptr) [[unlikely]] {
      return Request(process, Claim::Purpose::kPut, amount, 0, timeout);
    }
    Enqueue(scheduler, process, Claim::Purpose::kPut, timeout).quantity = amount;
    return false;
  }

  [[gnu::always_inline]] bool Get(ProcessScheduler& scheduler, Process& process, double amount,
                                  double timeout) {
    CheckAmount(amount);
    if (gets_.empty() && TryGet(scheduler, process, amount)) {
      waits_.AddZero();
      if (!puts_.empty()) Serve();
      return true;
    }
    if (orders_ != nullptr) [[unlikely]] {
      return Request(process, Claim::Purpose::kPlain, amount, 0, timeout);
    }
    Enqueue(scheduler, process, Claim::Purpose::kPlain, timeout).quantity = amount;
    return false;
  }

  // As Put, if `purpose` is kPut, or else as Get, with a priority.
  bool Request(Process& process, Claim::Purpose purpose, double amount, double priority,
               double timeout);

  bool has_priorities() const { return orders_ != nullptr; }

  void Withdraw(Claim& claim) override;
  void SetPriority(Claim& claim, double priority) override;
  void Serve() override;
  MetricInfo Identity() const override { return IdentityAs(MetricSource::kContainer); }

 private:
  struct Orders {
    QueueOrder puts;
    QueueOrder gets;
  };

  QueueOrder& OrderOf(Claim::Purpose purpose);

  [[gnu::always_inline]] void CheckAmount(double amount) const {
    if (!IsFiniteFromZero(amount) || amount > capacity_) [[unlikely]] {
      CheckAmountSlowPath(amount);
    }
  }
  void CheckAmountSlowPath(double amount) const;

  [[gnu::always_inline]] bool TryPut(const ProcessScheduler& scheduler, const Process& process,
                                     double amount) {
    if (level() + amount * kRoundingTolerance > capacity_) return false;
    Count(scheduler, TraceKind::kPut, process, amount, std::min(capacity_, level() + amount));
    return true;
  }

  [[gnu::always_inline]] bool TryGet(const ProcessScheduler& scheduler, const Process& process,
                                     double amount) {
    if (amount * kRoundingTolerance > level()) return false;
    Count(scheduler, TraceKind::kGet, process, amount, std::max(0.0, level() - amount));
    return true;
  }

  std::unique_ptr<Orders> orders_;  // Null until it is first given a priority.
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_CONTAINER_H_
