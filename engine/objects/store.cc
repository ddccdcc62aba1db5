#include "engine/objects/store.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "engine/replication/model_error.h"

namespace manyrun {

Store::Store(ProcessScheduler& scheduler, Conditions& conditions, double capacity)
    : Stock(scheduler, conditions, capacity, 0), items_(scheduler.item_pool()) {
  if (!(capacity >= 1 && (IsWhole(capacity) || capacity == kInfinity))) {
    Fail("a store's capacity must be a whole number from 1 up, or inf, but is {}", capacity);
  }
}

// Null if there are too few items or gets to search by an index. A trace shows what lambdas print,
// so with one they are always evaluated.
StoreIndex* Store::IndexFor(double size) {
  if (size < StoreIndex::kMinSize || scheduler_.tracing()) return nullptr;
  if (index_ == nullptr) {
    scheduler_.budget().Charge(StoreIndex::kBytes);
    index_ = std::make_unique<StoreIndex>(scheduler_, conditions_.subscriptions(), items_, gets_,
                                          static_cast<int64_t>(level()));
  }
  return index_.get();
}

void Store::DiscardIndex() {
  index_->Clear();
  index_.reset();
  scheduler_.budget().Refund(StoreIndex::kBytes);
}

Store::Item* Store::Select(Process& process) {
  StoreIndex* const index = IndexFor(level());
  if (index == nullptr) return scheduler_.evaluator().Select(process, items_.begin(), items_.end());
  chosen_.clear();
  index->Choose(process, 1, chosen_);
  return chosen_.empty() ? nullptr : chosen_.front();
}

// Serves waiting puts while there is room. There must be room for one, and one waiting.
void Store::AdmitPuts(ProcessScheduler& scheduler) {
  do {
    Claim& put = puts_.first();
    Enter(scheduler, *put.process, put.item, PriorityOf(put), &put);
  } while (level() < capacity_ && !puts_.empty());
}

// Adds an item, and offers it to the waiting gets in order. Each has already refused all the older
// items, so it is shown those again only if something that its `where` read has changed.
void Store::OfferToGets(Value item, double priority) {
  Item* newest = &Insert(priority, item);
  const uint64_t refused_in = std::exchange(retried_in_, conditions_.filter_epoch());
  FullClaim* const filled = lanes_.empty() ? nullptr : FindFilledBatch();
  const double filled_level = level();
  const int64_t waiting = own_queue_length();
  const Claim* const shared = shared_ != nullptr ? shared_->gets().front() : nullptr;
  StoreIndex* const index = IndexFor(static_cast<double>(waiting));
  int64_t tried = 0;
  for (Claim *get = gets_.front(), *next; get != nullptr && !items_.empty(); get = next) {
    if (newest == nullptr && conditions_.filter_epoch() == refused_in) break;
    if (index != nullptr) get = index->FirstCandidate(*get);
    if (get == nullptr || (shared != nullptr && shared->serial_of_get < get->serial_of_get)) break;
    if (filled != nullptr && level() == filled_level &&
        filled->serial_of_get < get->serial_of_get) {
      break;
    }
    ++tried;
    next = gets_.After(*get);
    scheduler_.work().Spend(1);
    Item* chosen = items_.begin();
    if (get->purpose == Claim::Purpose::kSelect) {
      chosen = conditions_.filter_epoch() == refused_in
                   ? scheduler_.evaluator().Select(*get->process, newest, newest->next)
                   : Select(*get->process);
      if (chosen == nullptr) continue;
    } else if (get->purpose == Claim::Purpose::kBatch) {
      if (!OfferToBatch(get->full(), newest, conditions_.filter_epoch() == refused_in)) continue;
      if (std::ranges::count(chosen_, newest) > 0) newest = nullptr;
      ServeBatch(get->full());
      continue;
    }
    if (chosen == newest) newest = nullptr;
    if (get->purpose == Claim::Purpose::kAny) {
      ServeAny(*get);
      continue;
    }
    Take(scheduler_, *get->process, *chosen, &get->result());
    NoteLeaving(*get);
    WakeGet(scheduler_, *get);
  }
  if (index != nullptr) index->EndOffer(tried, waiting, conditions_.filter_epoch() == retried_in_);
  if (shared_ != nullptr && !items_.empty()) {
    shared != nullptr ? shared_->ServeFirst(*this) : shared_->NoteStocked(*this);
  }
  if (filled == nullptr || level() < filled_level) return;
  ChooseBatch(*filled->process, filled->amount, /*selective=*/false);
  ServeBatch(*filled);
}

// Returns whether the batch can be served, and if so chooses its items. The older items are
// looked at again only if the filter has changed, or once enough may pass.
bool Store::OfferToBatch(FullClaim& get, Item* newest, bool is_filter_unchanged) {
  auto& batch = get.batch;
  if (batch.is_selective && is_filter_unchanged) {
    if (!scheduler_.evaluator().Select(*get.process, newest, newest->next) ||
        ++batch.may_pass < batch.at_least) {
      return false;
    }
  }
  ChooseBatch(*get.process, get.amount, batch.is_selective);
  batch.may_pass = static_cast<double>(chosen_.size());
  return batch.may_pass >= batch.at_least;
}

// Items enter one at a time, so only a batch that needs just as many as there are can be served.
FullClaim* Store::FindFilledBatch() {
  const auto lane = lanes_.find(level());
  return lane != lanes_.end() ? &lane->second.first().full() : nullptr;
}

// Gives it the items that have been chosen.
void Store::ServeBatch(FullClaim& get) {
  const double at_least = get.batch.at_least;
  TakeBatch(*get.process, &get.result());
  NoteLeaving(get);
  WakeGet(scheduler_, get, /*is_full=*/true);
  DropLaneIfEmpty(at_least);
}

void Store::ServeAny(Claim& get) {
  Process& process = *get.process;
  TakeWithStore(process, &get.result());
  CountServed(scheduler_, get);
  NoteLeaving(get);
  ClaimList::Remove(get);
  Claim** link = &process.claims;
  while (*link != &get) link = &(*link)->older;
  scheduler_.FreeClaim(*link);
  scheduler_.LeaveQueues(process);
  scheduler_.Wake(process);
}

void Store::ChooseBatch(Process& process, double at_most, bool selective) {
  chosen_.clear();
  if (!selective) {
    for (Item* item = items_.begin();
         item != items_.end() && static_cast<double>(chosen_.size()) < at_most; item = item->next) {
      chosen_.push_back(item);
    }
  } else if (StoreIndex* const index = IndexFor(level())) {
    index->Choose(process, at_most, chosen_);
  } else {
    ChooseByScan(scheduler_.evaluator(), process, items_, at_most, chosen_);
  }
  scheduler_.work().Spend(std::ssize(chosen_));
}

// The list is made while its items are still in the store, where the garbage collector sees them.
void Store::TakeBatch(Process& process, Value* result) {
  absl::InlinedVector<Value, 16> values;
  for (const Item* item : chosen_) values.push_back(item->value);
  *result = scheduler_.evaluator().Gather(process, values);
  for (Item* item : chosen_) Erase(*item);
  const auto count = static_cast<double>(chosen_.size());
  if (count > 0) Count(scheduler_, TraceKind::kGet, process, count, level() - count);
}

void Store::TakeWithStore(Process& process, Value* result) {
  const std::array pair = {Value(Value::Kind::kObject, static_cast<Meter*>(this)),
                           items_.begin()->value};
  *result = scheduler_.evaluator().Gather(process, pair);
  Value item;
  Take(scheduler_, process, *items_.begin(), &item);
}

bool Store::TryGetWithStore(Process& process, Value* result) {
  if (items_.empty()) return false;
  TakeWithStore(process, result);
  waits_.AddZero();
  if (!puts_.empty()) AdmitPuts(scheduler_);
  return true;
}

bool Store::GetBatch(Process& process, BatchSize size, bool selective, Value* result,
                     double timeout) {
  if (size.at_least > capacity_) {
    Fail("this waits for {} items, but `{}` can hold only {}", size.at_least, name, capacity_);
  }
  chosen_.clear();
  if (selective || level() >= size.at_least) ChooseBatch(process, size.at_most, selective);
  const auto passing = static_cast<double>(chosen_.size());
  if (passing >= size.at_least) {
    TakeBatch(process, result);
    waits_.AddZero();
    if (!puts_.empty() && level() < capacity_) AdmitPuts(scheduler_);
    return true;
  }
  const bool has_lane = !selective && size.at_least > 1;
  auto& get = Join<FullClaim>(scheduler_, process, Claim::Purpose::kBatch,
                              has_lane ? lanes_[size.at_least] : gets_);
  get.result_slot = process.SlotOf(result);
  get.amount = size.at_most;
  get.batch = {.at_least = size.at_least, .may_pass = passing, .is_selective = selective};
  if (has_lane) {
    get.serial_of_get = scheduler_.NextSerial();
  } else {
    NoteWaiting(get);
  }
  scheduler_.Block(process, timeout, name);
  return false;
}

bool Store::GetAny(Process& process, std::span<Store* const> stores, Value* result,
                   double timeout) {
  ProcessScheduler& scheduler = stores.front()->scheduler_;
  for (Store* store : stores) {
    if (store->TryGetWithStore(process, result)) return true;
  }
  // Process::claims is newest first, so the claims are made in reverse to leave the first store's
  // first. The order of the others does not matter.
  const auto join = [&](Store& store) {
    if (!store.gets_.empty() && store.gets_.last().process == &process) return;  // Listed twice.
    Claim& get = store.Join(scheduler, process, Claim::Purpose::kAny, store.gets_);
    get.result_slot = process.SlotOf(result);
    store.NoteWaiting(get);
  };
  for (Store* store : stores | std::views::reverse) {
    if (store != stores.front()) join(*store);
  }
  join(*stores.front());
  scheduler.Block(process, timeout, stores.front()->name);
  return false;
}

void Store::Withdraw(Claim& claim) {
  if (claim.purpose != Claim::Purpose::kPut) NoteLeaving(claim);
  Stock::Withdraw(claim);
  if (claim.purpose == Claim::Purpose::kBatch) DropLaneIfEmpty(claim.full().batch.at_least);
}

void Store::DropLaneIfEmpty(double at_least) {
  const auto lane = lanes_.find(at_least);
  if (lane != lanes_.end() && lane->second.empty()) lanes_.erase(lane);
}

double Store::WaitedSoFar(double now) const {
  double waited = Stock::WaitedSoFar(now);
  for (const auto& [at_least, lane] : lanes_) waited += WaitedIn(lane, now);
  return waited;
}

}  // namespace manyrun
