// A resource: a number of units, and a queue that is served strictly by priority and then by
// arrival. One that can take units back from their holders has an Evictor.
//
// The path that every request takes is inline here, so that it is compiled into the event loop. It
// is passed the scheduler, although the resource has a reference to it, because the caller already
// has it in a register. The slow paths are in resource.cc.

#ifndef MANYRUN_ENGINE_OBJECTS_RESOURCE_H_
#define MANYRUN_ENGINE_OBJECTS_RESOURCE_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/kernel/ordinal.h"
#include "engine/metrics/meter.h"
#include "engine/metrics/resource_meter.h"
#include "engine/objects/evictor.h"
#include "engine/objects/schedule.h"
#include "engine/process/observable.h"
#include "engine/process/process.h"
#include "engine/process/process_scheduler.h"
#include "engine/process/ranked_claims.h"
#include "engine/replication/model_error.h"

namespace manyrun {

class JointRequests;
struct Membership;

class Resource final : public Meter, public Observable, public Waitable {
 public:
  enum class Preemption : uint8_t { kNever, kResume, kRestart, kDrop };

  struct Options {
    double capacity = 1;           // Ignored if there is a schedule.
    Schedule* schedule = nullptr;  // May be null.
    Preemption preemption = Preemption::kNever;
    bool overtime = true;
    bool may_go_down = false;  // Whether the model calls `down` anywhere.
    bool may_grow = false;     // Whether the model calls `set_capacity` anywhere.
    // Every claim is a FullClaim, as SetPriority, HandOver, Waiting and JointRequests need.
    bool is_ranked = false;
    bool lists_holders = false;  // As Holders needs.
  };

  struct Request {
    double amount;  // Whole, and at least 1.
    double priority;
    double timeout;
    Value* result;  // Receives the time waited.
  };

  // One of the resources of a seize_any, and how long to wait before joining its queue.
  struct Option {
    Resource* resource;
    double after;
  };

  Resource(ProcessScheduler& scheduler, Conditions& conditions, const Options& options);

  double capacity() const { return capacity_; }
  double busy() const { return busy_; }
  double free() const { return std::max(0.0, capacity_ - busy_); }
  double queue_length() const { return static_cast<double>(QueueLength()); }
  double busy_time(double now) const { return meter().BusyTime(now, load()); }
  bool is_down() const { return downs_ > 0; }
  bool is_scheduled() const { return schedule_ != nullptr; }
  // May be null, or a claim on one of its shared queues.
  Claim* first_in_queue() const {
    return membership_ != nullptr ? FirstOfAllQueues() : queue_.front();
  }

  // The largest capacity that it will have from now on, assuming that it is up and that
  // `set_capacity` is not called.
  double PeakCapacity() const;

  bool preempts() const { return preemption_ != Preemption::kNever; }
  bool allows_overtime() const { return overtime_; }
  void set_cutoff(Preemption cutoff) { cutoff_ = cutoff; }
  size_t evictor_bytes() const { return evicts() ? sizeof(Evictor) : 0; }

  // Returns true if served at once. Otherwise the process is blocked. With kPlain, the caller
  // promises a plain request: one unit at priority 0.
  template <bool kPlain = false>
  [[gnu::always_inline]] bool Seize(ProcessScheduler& scheduler, Process& process,
                                    const Request& request) {
    return SubmitFastPath<kPlain>(scheduler, process, request, Claim::Purpose::kPlain, 0);
  }

  // Blocks the process until it has had the units for `duration`.
  template <bool kPlain = false>
  [[gnu::always_inline]] void Use(ProcessScheduler& scheduler, Process& process,
                                  const Request& request, double duration) {
    SubmitFastPath<kPlain>(scheduler, process, request, Claim::Purpose::kUse, duration);
  }

  // Seizes one unit of whichever resource serves first, and gives that resource as the result.
  // Returns as Seize does. No resource may be listed twice.
  static bool SeizeAny(Process& process, std::span<const Option> options, const Request& request);

  // Puts a claim in the state kLate into the queue, now that its `after` time has passed.
  void JoinLate(FullClaim& claim);

  // Releases the units that the process seized most recently. With `allow_for_loss`, it is no error
  // to hold fewer than `amount` because some were lost to eviction.
  [[gnu::always_inline]] void Release(ProcessScheduler& scheduler, Process& process, double amount,
                                      bool allow_for_loss) {
    Claim* const newest = process.claims;
    if (newest == nullptr || newest->target != this || AmountOf(*newest) != amount) [[unlikely]] {
      return ReleasePieces(process, amount, allow_for_loss);
    }
    ReleaseNewest(scheduler, process, *newest);
  }

  // Releases up to `amount` units for a `with`, of the claims whose serial is `first_serial` or
  // later. The caller must then call ServePending.
  void ReleaseRest(Process& process, double amount, uint64_t first_serial);

  // Makes `receiver` the holder of the units that `giver` seized most recently.
  void HandOver(Process& giver, Process& receiver, double amount);

  // These list each process once: in the order of the queue, and in the order of their grants.
  std::vector<Process*> Waiting() const;
  std::vector<Process*> Holders() const;

  // Releases the process's newest claim, which must be on this resource.
  [[gnu::always_inline]] void ReleaseNewest(ProcessScheduler& scheduler, Process& process,
                                            Claim& claim) {
    if (watched()) [[unlikely]] {
      return ReleaseWatched(process);
    }
    ReleaseIn<Mode::kPlain>(scheduler, process, claim);
  }

  // Each of these serves the queue, or evicts holders, before it returns.
  void SetCapacity(double capacity);
  void Down();
  void Up();

  // Sets the capacity at a step of the schedule. The queue is served only once every schedule has
  // taken its step for this instant.
  void FollowSchedule(double capacity);

  void OnFirstReadByLambda() override;
  void Withdraw(Claim& claim) override;
  void Serve() override;
  void SetPriority(Claim& claim, double priority) override;
  void OnHolderStartsWork(Process& holder) override;
  void CountTimeout() override { meter_.CountTimeout(); }
  Meter* AsObject() override { return this; }
  void TraceGauges() override;

  MetricInfo Identity() const override { return IdentityAs(MetricSource::kResource); }
  void Restart(double now) override {
    Activate();
    meter_.Restart(now, load());
  }
  void Report(const ReportWindow& window, MetricWriter& writer) const override {
    meter().Report(window, load(), writer);
  }
  void Sample(double now, MetricWriter& writer) const override {
    meter().Sample(now, load(), writer);
  }

 private:
  friend struct FieldsForMachineCode;
  friend class JointRequests;
  friend class SharedQueue;
  friend class SharedQueues;
  using State = Actor::State;

  // What the caller knows of the resource. One template serves all three cases, and the compiler
  // drops the branches that a mode rules out.
  enum class Mode {
    kPlain,   // Every request has been plain, and no trace, condition or evictor is watching.
    kRanked,  // Some request was not plain, so new claims are FullClaims. Nothing is watching.
    kAny,
  };

  bool evicts() const { return evictor_ != nullptr; }
  template <Mode kMode = Mode::kAny>
  [[gnu::always_inline]] int64_t QueueLength() const {
    return kMode == Mode::kAny ? queue_.size() + joint_count_ + SharedLength() : queue_.size();
  }
  ResourceMeter::Load load() const { return {capacity_, busy_, QueueLength()}; }
  [[gnu::always_inline]] bool Fits(double amount) const {
    return Ordinal(amount) == Ordinal(1) ? Ordinal(busy_) < Ordinal(capacity_)
                                         : busy_ + amount <= capacity_;
  }

  // To be called before `busy_` or `capacity_` changes.
  [[gnu::always_inline]] void AccumulateUse(const ProcessScheduler& scheduler) {
    meter_.AccumulateUse(scheduler.now(), capacity_, busy_);
  }

  // Whether released units can be handed straight to `next`, leaving the busy count unchanged.
  template <Mode kMode>
  [[gnu::always_inline]] bool HandsOver(double amount, const Claim& next) const {
    return Ordinal(busy_) == Ordinal(capacity_) &&
           (kMode == Mode::kPlain || Ordinal(amount) == Ordinal(AmountOf(next)));
  }

  template <bool kPlain>
  [[gnu::always_inline]] bool SubmitFastPath(ProcessScheduler& scheduler, Process& process,
                                             const Request& request, Claim::Purpose purpose,
                                             double duration) {
    const bool is_quick =
        kPlain ? !watched() && scheduler.has_free_claim<Claim>()
               : watchers() == kWatchedByRanking && scheduler.has_free_claim<FullClaim>();
    if (!is_quick) [[unlikely]] {
      if (!kPlain) AddWatcher(kWatchedByRanking);
      return SubmitSlowPath(process, request.amount, request.priority, request.timeout,
                            request.result, purpose, duration);
    }
    return Submit<kPlain ? Mode::kPlain : Mode::kRanked>(scheduler, process, request, purpose,
                                                         duration);
  }

  template <Mode kMode>
  [[gnu::always_inline]] bool Submit(ProcessScheduler& scheduler, Process& process,
                                     const Request& request, Claim::Purpose purpose,
                                     double duration) {
    constexpr bool kAny = kMode == Mode::kAny;
    const bool is_full = kAny ? (watchers() & kWatchedByRanking) != 0 : kMode == Mode::kRanked;
    const bool is_use = purpose == Claim::Purpose::kUse;
    Claim& claim = is_full
                       ? NewFullClaim(scheduler, process, request, purpose, scheduler.NextSerial())
                       : scheduler.NewClaim(process, *this, purpose);
    if (kAny) Trace(TraceKind::kRequest, claim, request.amount);
    const bool fits = Fits(request.amount);
    if (fits && queue_.empty()) {
      AccumulateUse(scheduler);
      busy_ += request.amount;
      meter_.CountGrantAtOnce();
      *request.result = Value(0.0);
      if (kAny) HoldWatched(claim);
      claim.state = State::kHeld;
      if (is_use && StartUse(scheduler, process, claim, duration)) scheduler.ServePending();
      return true;
    }
    if (is_full && request.amount > max_units_) [[unlikely]] {
      FailNeverGranted(request.amount);
    }
    claim.state = State::kQueued;
    claim.result_slot = process.SlotOf(request.result);
    if (is_use) claim.duration = duration;
    process.since = scheduler.now();
    meter_.AccumulateQueue(process.since, QueueLength<kMode>());
    is_full ? queue_.InsertLatest(claim.full()) : queue_.AppendPlain(claim);
    if (kAny) Changed();
    // An urgent claim may have gone to the front of the queue, where it may fit or may evict.
    if (is_full && (fits || (kAny && evicts())) && first_in_queue() == &claim) [[unlikely]] {
      if (ServeNewClaim(claim)) return true;
    }
    scheduler.BlockUntraced(process, request.timeout);
    if (kAny) scheduler.Trace(TraceKind::kWait, &process, name);
    return false;
  }

  [[gnu::always_inline]] FullClaim& NewFullClaim(ProcessScheduler& scheduler, Process& process,
                                                 const Request& request, Claim::Purpose purpose,
                                                 uint64_t serial) {
    auto& claim = scheduler.NewClaim<FullClaim>(process, *this, purpose);
    claim.priority = request.priority;
    claim.serial = serial;
    claim.amount = request.amount;
    return claim;
  }

  [[gnu::always_inline]] static bool StartUse(ProcessScheduler& scheduler, Process& process,
                                              Claim& claim, double duration) {
    process.duration = duration;
    return scheduler.StartUse(process, claim, duration);
  }

  template <Mode kMode>
  [[gnu::always_inline]] void ReleaseIn(ProcessScheduler& scheduler, Process& process,
                                        Claim& claim) {
    const bool is_full = kMode != Mode::kPlain && claim.is_full;
    const double amount = is_full ? claim.full().amount : 1;
    if (queue_.empty()) {
      AccumulateUse(scheduler);
      busy_ -= amount;
      return scheduler.FreeClaim(process.claims, claim, is_full);
    }
    Claim& next = kMode == Mode::kPlain ? queue_.first_plain() : queue_.first();
    if (!HandsOver<kMode>(amount, next)) [[unlikely]] {
      return ReleaseAndServe(process);
    }
    scheduler.FreeClaim(process.claims, claim, is_full);
    if (Grant<kMode>(scheduler, next)) scheduler.ServePending();
  }

  // Grants a queued claim that has not been granted before. Returns whether the caller must call
  // ServePending. In any mode but kAny this is a handover, so `busy_` does not change.
  template <Mode kMode = Mode::kAny>
  [[gnu::always_inline]] bool Grant(ProcessScheduler& scheduler, Claim& claim) {
    Process& process = *claim.process;
    const double waited = scheduler.now() - process.since;
    meter_.AccumulateQueue(scheduler.now(), QueueLength<kMode>());
    kMode == Mode::kPlain ? queue_.RemovePlain(claim) : queue_.Remove(claim);
    meter_.CountGrant(waited);
    claim.result() = Value(waited);
    if (kMode == Mode::kAny) {
      busy_ += AmountOf(claim);
      HoldWatched(claim);
    }
    claim.state = State::kHeld;
    const bool is_blocked = kMode != Mode::kAny || process.state == State::kWaiting;
    if (is_blocked) scheduler.CancelEvent(process);
    if (claim.purpose == Claim::Purpose::kUse) {
      return StartUse(scheduler, process, claim, claim.duration);
    }
    const bool had_options = kMode != Mode::kPlain && claim.purpose == Claim::Purpose::kAny;
    if (had_options) [[unlikely]] {
      LeaveOtherQueues(claim);
    }
    if (is_blocked) scheduler.MakeReady(process);
    return had_options;
  }

  [[gnu::always_inline]] void Trace(TraceKind kind, const Claim& claim, double amount) {
    if (scheduler_.tracing()) [[unlikely]] {
      WriteTrace(kind, claim, amount);
    }
  }
  [[gnu::noinline]] void WriteTrace(TraceKind kind, const Claim& claim, double amount);

  // For the slow paths, where it may be dormant. Call these just before the values change.
  void AccumulateUse();
  void AccumulateQueue();

  static void CheckCapacity(double capacity);
  bool SeizeIfFree(Process& process, const Request& request);
  bool SubmitSlowPath(Process& process, double amount, double priority, double timeout,
                      Value* result, Claim::Purpose purpose, double duration);
  void Enqueue(FullClaim& claim);
  void Dequeue(Claim& claim);
  void GiveBack(Claim& claim, double amount);
  void ReleaseWatched(Process& process);
  void ReleaseAndServe(Process& process);
  void ReleasePieces(Process& process, double amount, bool allow_for_loss);
  void GiveBackPieces(Process& process, double amount, bool allow_for_loss, uint64_t first_serial);
  void ServeQueue();
  void ApplyCapacity();
  void ServeNow();
  [[noreturn]] void FailNeverGranted(double amount) const;
  bool ServeNewClaim(const Claim& claim);
  void JoinQueue(FullClaim& option);
  void LeaveOtherQueues(Claim& granted);
  void HoldWatched(Claim& claim);
  void ListHolding(FullClaim& claim);
  void UnlistHolding(Claim& claim);
  void MoveHolding(Claim*& link, double amount, Claim*& to, Process& receiver);

  // For JointRequests.
  bool CanServeAt(Turn turn, double amount) const {
    if (!Fits(amount)) return false;
    const Claim* const first = first_in_queue();
    return first == nullptr || turn < TurnOf(first->full());
  }
  void CountJointRequest(JointRequests& requests, int change);
  void GrantPart(Claim& part, double waited);
  bool ServeFirst();

  // For shared queues: see shared_queue.h. A dormant resource must be activated before it changes.
  void Activate() {
    if (membership_ != nullptr) ActivateMember();
  }
  int64_t SharedLength() const { return membership_ != nullptr ? SharedLengthOfMember() : 0; }
  ResourceMeter meter() const { return membership_ != nullptr ? MeterOfMember() : meter_; }
  bool CanShareQueue() const;
  void ActivateMember();
  int64_t SharedLengthOfMember() const;
  ResourceMeter MeterOfMember() const;
  Claim* FirstOfAllQueues() const;
  void Adopt(Claim& claim);
  bool TryToGoDormant();
  const StepLog& LogOfServes() const;
  int64_t TakeLoggedSteps(ResourceMeter& meter, StepLog::Cache& cache) const;
  void CatchUp();

  // The queueing of a resource that can evict.
  bool MustCutOffWork() const { return busy_ > capacity_ && (downs_ > 0 || !overtime_); }
  void CutOffWork();
  bool GrantOrEvict();
  void EvictVictims(Preemption how);
  void GrantFirst();
  Resource* FindIdleAlternative(const Claim& claim);

  std::unique_ptr<Evictor> evictor_;  // Null if the resource can never evict.
  double capacity_ = 0;
  double busy_ = 0;
  double max_units_ = 0;  // The largest capacity that it can ever have.
  ResourceMeter meter_;
  WaitQueue queue_;

  double nominal_capacity_;   // The capacity when it is not down.
  int64_t downs_ = 0;         // Calls of `down`, minus calls of `up`.
  const Schedule* schedule_;  // May be null.
  Preemption preemption_;
  bool overtime_;
  Preemption cutoff_ = Preemption::kResume;
  int64_t joint_count_ = 0;  // How many joint requests are waiting for it.
  JointRequests* joint_requests_ = nullptr;
  Membership* membership_ = nullptr;  // Null unless it is in a shared queue.
  // Null unless it lists its holders. The claims that it has granted, including those that are
  // evicted, each with a number that orders the pieces of one grant.
  std::unique_ptr<absl::flat_hash_map<const FullClaim*, uint64_t>> holdings_;
  ResourceMeter::Load traced_{-1, -1, -1};
};

}  // namespace manyrun

#endif  // MANYRUN_ENGINE_OBJECTS_RESOURCE_H_
