#ifndef MANYRUN_ENGINE_OBJECTS_STOCK_H_
#define MANYRUN_ENGINE_OBJECTS_STOCK_H_

#include <memory>

#include "engine/metrics/builtin_meters.h"
#include "engine/metrics/get_queue_meter.h"
#include "engine/metrics/meter.h"
#include "engine/objects/shared_gets.h"
#include "engine/process/claim_list.h"
#include "engine/process/observable.h"
#include "engine/process/process.h"

namespace manyrun {

// The base class of Container and Store: a level, a queue of puts, a queue of gets, and metrics.
class Stock : public Meter, public Observable, public Waitable {
 public:
  double level() const { return level_.value(); }
  double capacity() const { return capacity_; }
  int64_t queue_length() const {  // Of gets.
    return own_queue_length() + (shared_ != nullptr ? shared_->size() : 0);
  }

  // Until this is called, a change of `queue_length` is not reported to those who watch the stock.
  void WatchQueue();

  // The heads of the two queues, or null where one is empty.
  const Claim* first_put() const { return puts_.front(); }
  const Claim* first_get() const { return gets_.front(); }

  void Withdraw(Claim& claim) override;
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
    Kind& claim =
        Join<Kind>(scheduler, process, purpose, purpose == Claim::Purpose::kPut ? puts_ : gets_);
    scheduler.Block(process, timeout, name);
    return claim;
  }

  // Makes a claim at the back of `queue`. The caller then blocks the process.
  template <typename Kind = Claim>
  [[gnu::always_inline]] Kind& Join(ProcessScheduler& scheduler, Process& process,
                                    Claim::Purpose purpose, ClaimList& queue) {
    Kind& claim = scheduler.NewClaim<Kind>(process, *this, purpose);
    claim.state = Actor::State::kQueued;
    process.since = scheduler.now();
    queue.Append(claim);
    if (purpose != Claim::Purpose::kPut && queue_.Add()) [[unlikely]] {
      NoteQueueChange(1);
    }
    return claim;
  }

  // Wakes the process of a claim that has been served.
  [[gnu::always_inline]] static void Wake(ProcessScheduler& scheduler, Claim& claim, bool is_full) {
    Process& process = *claim.process;
    ClaimList::Remove(claim);
    scheduler.FreeClaim(process.claims, claim, is_full);
    scheduler.Wake(process);
  }

  [[gnu::always_inline]] void WakeGet(ProcessScheduler& scheduler, Claim& get,
                                      bool is_full = false) {
    CountServed(scheduler, get);
    Wake(scheduler, get, is_full);
  }

  [[gnu::always_inline]] void CountServed(const ProcessScheduler& scheduler, const Claim& get) {
    waits_.Add(scheduler.now() - get.process->since);
    if (queue_.Remove()) [[unlikely]] {
      NoteQueueChange(-1);
    }
  }

  int64_t own_queue_length() const { return queue_.length(); }

  // The sum of the waits, until `now`, of the gets that are still waiting.
  virtual double WaitedSoFar(double now) const;
  static double WaitedIn(const ClaimList& queue, double now);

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
  Durations waits_;                     // Only gets are counted.
  std::shared_ptr<SharedGets> shared_;  // Null unless it is a store with a shared queue of gets.

 private:
  void WriteTrace(TraceKind kind, const Process& process, double amount);
  [[gnu::cold]] void NoteQueueChange(int change);
  void NotifyQueueReaders();

  friend struct FieldsForMachineCode;
  friend class SharedGets;
  TimeAverage level_;
  GetQueueMeter queue_;
  uint32_t place_in_shared_ = 0;
  bool is_queue_read_ = false;
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_STOCK_H_
