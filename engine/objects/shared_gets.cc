#include "engine/objects/shared_gets.h"

#include <algorithm>
#include <memory>

#include "absl/container/flat_hash_set.h"
#include "engine/objects/store.h"

namespace manyrun {
namespace {

constexpr size_t kStepsLoggedPerStore = 4;
constexpr int64_t kBytesPerSharingStore =
    64 + 4 * kStepsLoggedPerStore * StepLog::kBytesPerStep + 2 * StepLog::Cache::kBytesPerBlock;
constexpr int64_t kStepsPerSharedGet = 64;

}  // namespace

SharedGets* SharedGets::For(std::span<Store* const> stores) {
  ProcessScheduler& scheduler = stores.front()->scheduler_;
  // A trace shows the queue of each store as it changes.
  if (scheduler.tracing()) return nullptr;
  if (SharedGets* const shared = stores.front()->shared_.get()) {
    return std::ranges::equal(shared->members_, stores, {}, &Member::store) ? shared : nullptr;
  }
  // One that was made during the run may be collected.
  const auto is_free = [](const Store* s) { return s->shared_ == nullptr && s->is_reached; };
  absl::flat_hash_set<const Store*> distinct;
  if (!std::ranges::all_of(stores, is_free) ||
      !std::ranges::all_of(stores, [&](const Store* s) { return distinct.insert(s).second; })) {
    return nullptr;
  }
  scheduler.budget().Charge(kBytesPerSharingStore * std::ssize(stores));
  const auto shared = std::make_shared<SharedGets>(scheduler, stores);
  for (uint32_t place = 0; place < stores.size(); ++place) {
    Store& store = *stores[place];
    store.shared_ = shared;
    store.place_in_shared_ = place;
    store.queue_.Watch();
    if (store.is_queue_read_) shared->NoteQueueRead(store);
    if (store.level() > 0) shared->NoteStocked(store);
  }
  return shared.get();
}

SharedGets::SharedGets(ProcessScheduler& scheduler, std::span<Store* const> members)
    : scheduler_(scheduler) {
  for (Store* store : members) members_.push_back({store});
  cache_.Reserve(2 * members.size());
}

bool SharedGets::Get(Process& process, Value* result, double timeout) {
  scheduler_.work().Spend(kStepsPerSharedGet);
  for (; !stocked_.empty(); stocked_.erase(stocked_.begin())) {
    if (member(*stocked_.begin()).TryGetWithStore(process, result)) return true;
  }
  Claim& get = scheduler_.NewClaim(process, *this, Claim::Purpose::kAny);
  get.state = Actor::State::kQueued;
  get.result_slot = process.SlotOf(result);
  get.serial_of_get = scheduler_.NextSerial();
  process.since = scheduler_.now();
  CountChange(1);
  gets_.Append(get);
  scheduler_.Block(process, timeout, member(0).name);
  return false;
}

void SharedGets::Withdraw(Claim& claim) {
  CountChange(-1);
  ClaimList::Remove(claim);
  waits_.Append({.length = scheduler_.now() - claim.process->since});
}

void SharedGets::ServeFirst(Store& store) {
  Claim& get = gets_.first();
  Process& process = *get.process;
  store.TakeWithStore(process, &get.result());
  store.waits_.Add(scheduler_.now() - process.since);
  // This store counts the wait as served, and so skips the step by which the others count it.
  CatchUp(store, store.queue_.length());
  Withdraw(get);
  members_[store.place_in_shared_].next_wait = waits_.size();
  scheduler_.FreeClaim(process.claims);
  scheduler_.Wake(process);
}

void SharedGets::NoteStocked(const Stock& store) { stocked_.insert(store.place_in_shared_); }

void SharedGets::CountChange(int change) {
  const size_t most = kStepsLoggedPerStore * members_.size();
  if (lengths_.size() == most) {
    for (Member& member : members_) {
      CatchUp(*member.store, member.store->queue_.length());
      member = {member.store};
    }
    lengths_.Clear(0);  // It needs no cache.
    waits_.Clear(next_log_id_ += 2 * most);
  }
  const double now = scheduler_.now();
  lengths_.Append({now, now - lengths_.last_time(), static_cast<double>(size_)});
  size_ += change;
  waited_.reset();
  scheduler_.work().Spend(std::ssize(read_));
  for (Stock* store : read_) store->NotifyQueueReaders();
}

void SharedGets::CatchUp(Stock& store, int64_t own_length) {
  store.queue_ = MeterOf(store, own_length);
  Member& member = members_[store.place_in_shared_];
  member.next_length = lengths_.size();
  member.next_wait = waits_.size();
}

GetQueueMeter SharedGets::MeterOf(const Stock& store, int64_t own_length) const {
  const Member& member = members_[store.place_in_shared_];
  GetQueueMeter meter = store.queue_;
  meter.NoteChanges(lengths_, member.next_length, own_length);
  meter.CountUnserved(waits_, member.next_wait, cache_);
  return meter;
}

double SharedGets::WaitedSoFar(double now) const {
  if (!waited_ || waited_->first != now) waited_ = {now, Stock::WaitedIn(gets_, now)};
  return waited_->second;
}

}  // namespace manyrun
