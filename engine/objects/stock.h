#ifndef MANYRUN_ENGINE_OBJECTS_STOCK_H_
#define MANYRUN_ENGINE_OBJECTS_STOCK_H_

#include "engine/metrics/builtin_meters.h"
#include "engine/metrics/meter.h"
#include "engine/process/claim_list.h"
#include "engine/process/observable.h"
#include "engine/process/process.h"

namespace manyrun {

// The base class of Container and Store: a level, a queue of puts, a queue of gets, and metrics.
class Stock : public Meter, public Observable, public Waitable {
 public:
  double level() const { return level_.value(); }
  double capacity() const { return capacity_; }

  // The heads of the two queues, or null where one is empty.
  const Claim* first_put() const { return puts_.front(); }
  const Claim* first_get() const { return gets_.front(); }

  void Withdraw(Claim& claim) override { ClaimList::Remove(claim); }
  Meter* AsObject() override { return this; }
  void TraceGauges() override;

  void Restart(double now) override;
  void Report(const ReportWindow& window, MetricWriter& writer) const override;
  void Sample(double now, MetricWriter& writer) const override { level_.Sample(now, writer); }

 protected:
  Stock(ProcessScheduler& scheduler, Conditions& conditions, double capacity, double initial)
      : Observable(scheduler, conditions), capacity_(capacity), level_(initial) {}

  // Blocks the process at the back of the queue of puts or of gets.
  template <typename Kind = Claim>
  [[gnu::always_inline]] Kind& Enqueue(ProcessScheduler& scheduler, Process& process,
                                       Claim::Purpose purpose, double timeout) {
    Kind& claim = scheduler.NewClaim<Kind>(process, *this, purpose);
    claim.state = Actor::State::kQueued;
    process.since = scheduler.now();
    (purpose == Claim::Purpose::kPut ? puts_ : gets_).Append(claim);
    scheduler.Block(process, timeout, name);
    return claim;
  }

  // Wakes the process of a claim that has been served.
  [[gnu::always_inline]] static void Wake(ProcessScheduler& scheduler, Claim& claim, bool is_full) {
    Process& process = *claim.process;
    ClaimList::Remove(claim);
    scheduler.FreeClaim(process.claims, claim, is_full);
    scheduler.Wake(process);
  }

  [[gnu::always_inline]] void WakeGet(ProcessScheduler& scheduler, Claim& get) {
    waits_.Add(scheduler.now() - get.process->since);
    Wake(scheduler, get, /*is_full=*/false);
  }

  // Records a completed put or get, which leaves the stock at `level`.
  [[gnu::always_inline]] void Count(const ProcessScheduler& scheduler, TraceKind kind,
                                    const Process& process, double amount, double level) {
    level_.Set(scheduler.now(), level);
    if (watched()) [[unlikely]] {
      WriteTrace(kind, process, amount);
    }
  }

  const double capacity_;
  ClaimList puts_;
  ClaimList gets_;
  Durations waits_;  // Only gets are counted.

 private:
  void WriteTrace(TraceKind kind, const Process& process, double amount);

  friend struct FieldsForMachineCode;
  TimeAverage level_;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_STOCK_H_
