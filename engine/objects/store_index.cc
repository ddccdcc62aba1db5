#include "engine/objects/store_index.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace manyrun {
namespace {

// Costs, in items scanned.
constexpr int64_t kCostOfEntry = 24;  // Of adding it, evaluating it once, and removing it.
constexpr int64_t kCostOfTry = 4;     // Of trying one item for one get, outside a scan.

constexpr int64_t kMaxPatience = 16;
constexpr size_t kMaxIndexes = 32;
constexpr size_t kMaxOpenGroups = 32;
constexpr int64_t kBytesPerUngroupedGet = 40;

}  // namespace

void ChooseByScan(Evaluator& evaluator, Process& process, const StoreItems& items, double at_most,
                  std::vector<StoreItems::Item*>& chosen) {
  for (StoreItems::Item* item = items.begin();
       item != items.end() && static_cast<double>(chosen.size()) < at_most; item = item->next) {
    item = evaluator.Select(process, item, items.end());
    if (item == nullptr) break;
    chosen.push_back(item);
  }
}

// Savings are capped, so that an index is dropped soon after it stops paying.
void StoreIndex::Account::Add(int64_t saved, int64_t size) {
  const int64_t most = (is_open_ ? 2 : 1 + patience_) * kCostOfEntry * size;
  balance_ = std::min(balance_ + saved, std::max(balance_, most));
  if (!is_open_) balance_ = std::max<int64_t>(balance_, 0);
  profit_ += saved;
}

void StoreIndex::Account::Pay(int64_t entries) { Add(-kCostOfEntry * entries, 0); }

bool StoreIndex::Account::TryToOpen(int64_t size) {
  if (balance_ < (1 + patience_) * kCostOfEntry * size) return false;
  is_open_ = true;
  balance_ = 2 * kCostOfEntry * size;
  profit_ = 0;
  return true;
}

void StoreIndex::Account::Close() {
  patience_ = profit_ > 0 ? 1 : std::min(2 * patience_, kMaxPatience);
  is_open_ = false;
  balance_ = 0;
}

StoreIndex::StoreIndex(ProcessScheduler& scheduler, Subscriptions& subscriptions,
                       const StoreItems& items, const ClaimList& gets, int64_t item_count)
    : scheduler_(scheduler),
      subscriptions_(subscriptions),
      items_(items),
      gets_(gets),
      item_count_(item_count) {}

void StoreIndex::Clear() {
  for (Search& search : searches_) Drop(search);
  DropGets();
}

void StoreIndex::AddItem(Item& item) {
  ++item_count_;
  for (Search& search : searches_) {
    if (search.groups == nullptr) {
      search.account.Pay(1);
      continue;
    }
    search.groups->AddItem(item);
    PayUpkeep(search);
  }
  if (!has_gets_) return account_of_gets_.Pay(1);
  for (const auto& call : calls_) call->AddItem(item);
  PayUpkeepOfGets();
}

void StoreIndex::RemoveItem(const Item& item) {
  --item_count_;
  for (const Search& search : searches_) {
    if (search.groups != nullptr) search.groups->Remove(&item);
  }
  for (const auto& call : calls_) call->Remove(&item);
}

void StoreIndex::AddGet(Claim& get) {
  if (!has_gets_) return account_of_gets_.Pay(1);
  const bool is_selective =
      get.purpose == Claim::Purpose::kSelect ||
      (get.purpose == Claim::Purpose::kBatch && get.full().batch.is_selective);
  IndexPlan plan;
  if (is_selective && scheduler_.evaluator().PlanIndex(*get.process, plan) && plan.is_split) {
    for (const auto& call : calls_) {
      if (call->plan().call == plan.call) return call->AddGet(get);
    }
    if (calls_.size() < kMaxIndexes && HasRoomFor(item_count_)) {
      return calls_.emplace_back(Build(plan))->AddGet(get);
    }
  }
  scheduler_.budget().Charge(kBytesPerUngroupedGet);
  account_of_gets_.Pay(1);
  ungrouped_gets_.emplace_hint(ungrouped_gets_.end(), get.serial_of_get, &get);
}

void StoreIndex::RemoveGet(const Claim& get) {
  for (const auto& call : calls_) {
    if (call->Remove(&get)) return;
  }
  if (ungrouped_gets_.erase(get.serial_of_get) > 0)
    scheduler_.budget().Refund(kBytesPerUngroupedGet);
}

void StoreIndex::Choose(Process& process, double at_most, std::vector<Item*>& chosen) {
  ChooseWith(/*sorts=*/true, process, at_most, chosen);
}

// An index that sorts is best, one that only groups is next, and a scan is the last resort. What a
// worse way costs is credited to the better ones.
int64_t StoreIndex::ChooseWith(bool sorts, Process& process, double at_most,
                               std::vector<Item*>& chosen) {
  IndexPlan plan = {.sorts = sorts};
  const bool has_plan = scheduler_.evaluator().PlanIndex(process, plan);
  if (Search* const search = has_plan ? FindSearch(plan) : nullptr) {
    if (const auto cost = ChooseFromGroup(*search, process, at_most, chosen)) {
      // Where a scan would have stopped is not known.
      const bool scans_all = plan.has_key || static_cast<double>(chosen.size()) < at_most;
      search->account.Add((scans_all ? item_count_ : item_count_ / 2) - *cost, item_count_);
      return *cost;
    }
  }
  const int64_t cost = sorts ? ChooseWith(/*sorts=*/false, process, at_most, chosen)
                             : Scan(plan, process, at_most, chosen);
  if (!has_plan || cost <= kCostOfEntry) return cost;
  Search* search = FindSearch(plan);
  if (search == nullptr) search = AddSearch(plan);
  if (search == nullptr || search->groups != nullptr) return cost;
  search->account.Add(cost, item_count_);
  if (HasRoomFor(item_count_) && search->account.TryToOpen(item_count_))
    search->groups = Build(plan);
  return cost;
}

std::optional<int64_t> StoreIndex::ChooseFromGroup(Search& search, Process& process, double at_most,
                                                   std::vector<Item*>& chosen) {
  if (search.groups != nullptr) PayUpkeep(search);
  if (search.groups == nullptr || !search.groups->Refresh(process)) return std::nullopt;
  Evaluator& evaluator = scheduler_.evaluator();
  const IndexPlan& plan = search.plan;
  subscriptions_.StartRecording();
  const IndexLabel label = evaluator.LabelGet(process, plan);
  if (label.kind == IndexLabel::Kind::kUnknown) return std::nullopt;
  const ItemGroups::Group* const group =
      label.kind == IndexLabel::Kind::kGroup ? search.groups->Find(label.group) : nullptr;
  if (group == nullptr) return 0;

  if (plan.has_key && !plan.sorts) {
    // The evaluator scans a list of items, so the group's are copied into one.
    absl::InlinedVector<Item, 16> copies(group->items.size() + 1);
    Item* copy = copies.data();
    for (const ItemGroups::Place& place : group->items) {
      *copy = {.previous = place.entry->item, .next = copy + 1, .value = place.entry->item->value};
      ++copy;
    }
    const Item* const best = evaluator.Select(process, copies.data(), copy);
    if (best != nullptr) chosen.push_back(best->previous);
    return 2 * std::ssize(group->items);
  }
  int64_t cost = 0;
  for (const ItemGroups::Place& place : group->items) {
    if (static_cast<double>(chosen.size()) >= at_most) break;
    Item* const item = place.entry->item;
    cost += kCostOfTry;
    if (!plan.is_split || evaluator.Select(process, item, item->next)) chosen.push_back(item);
  }
  return cost;
}

int64_t StoreIndex::Scan(const IndexPlan& plan, Process& process, double at_most,
                         std::vector<Item*>& chosen) {
  ChooseByScan(scheduler_.evaluator(), process, items_, at_most, chosen);
  if (plan.has_key || static_cast<double>(chosen.size()) < at_most) return item_count_;
  int64_t passed = 0;
  for (const Item* item = items_.begin(); !chosen.empty() && item != chosen.back();
       item = item->next) {
    ++passed;
  }
  return passed;
}

StoreIndex::Search* StoreIndex::FindSearch(const IndexPlan& plan) {
  const auto found = std::ranges::find(searches_, plan, &Search::plan);
  return found != searches_.end() ? &*found : nullptr;
}

// If there are too many, it replaces the one that is furthest from being built.
StoreIndex::Search* StoreIndex::AddSearch(const IndexPlan& plan) {
  if (searches_.size() < kMaxIndexes) return &searches_.emplace_back(Search{plan});
  Search& poorest = *std::ranges::min_element(searches_, {}, [](const Search& search) {
    return std::pair(search.groups != nullptr, search.account.balance());
  });
  return poorest.groups == nullptr ? &(poorest = {plan}) : nullptr;
}

std::unique_ptr<ItemGroups> StoreIndex::Build(const IndexPlan& plan) {
  auto groups = std::make_unique<ItemGroups>(scheduler_, subscriptions_, plan);
  for (Item* item = items_.begin(); item != items_.end(); item = item->next) groups->AddItem(*item);
  return groups;
}

// An index must not take a model past its limit of memory. An entry also has a group, a key and
// subscriptions.
bool StoreIndex::HasRoomFor(int64_t entries) const {
  const MemoryBudget& budget = scheduler_.budget();
  return budget.left() - 4 * ItemGroups::kBytesPerEntry * entries > budget.limit() / 2;
}

void StoreIndex::PayUpkeep(Search& search) {
  search.account.Pay(search.groups->TakeChangeCount());
  if (search.account.balance() < 0 || !HasRoomFor(0)) Drop(search);
}

void StoreIndex::Drop(Search& search) {
  if (search.groups == nullptr) return;
  search.groups->Clear();
  search.groups.reset();
  search.account.Close();
}

Claim* StoreIndex::FirstCandidate(Claim& from) {
  if (has_gets_) PayUpkeepOfGets();
  if (!has_gets_) return &from;
  const auto ungrouped = ungrouped_gets_.lower_bound(from.serial_of_get);
  Claim* first = ungrouped != ungrouped_gets_.end() ? ungrouped->second : nullptr;
  for (const auto& call : calls_) {
    Process* const waiter = call->waiter();
    if (waiter == nullptr) continue;
    if (!call->Refresh(*waiter) || call->open_groups().size() > kMaxOpenGroups) return &from;
    for (const ItemGroups::Group* group : call->open_groups()) {
      const auto place = group->gets.lower_bound({from.serial_of_get, nullptr});
      if (place == group->gets.end()) continue;
      if (first == nullptr || place->first_word < first->serial_of_get) first = place->entry->get;
    }
  }
  return first;
}

void StoreIndex::EndOffer(int64_t tried, int64_t waiting, bool is_settled) {
  const int64_t size = waiting + item_count_;
  if (has_gets_) {
    // A get costs more to try when the index has had to find it.
    account_of_gets_.Add(kCostOfTry * (waiting / 2 - 4 * tried), size);
    for (const auto& call : calls_) {
      if (is_settled) call->CloseGroups();
    }
    return;
  }
  account_of_gets_.Add(kCostOfTry * tried, size);
  if (!HasRoomFor(size) || !account_of_gets_.TryToOpen(size)) return;
  has_gets_ = true;
  for (Claim* get = gets_.front(); get != nullptr; get = gets_.After(*get)) AddGet(*get);
}

void StoreIndex::PayUpkeepOfGets() {
  for (const auto& call : calls_) account_of_gets_.Pay(call->TakeChangeCount());
  if (account_of_gets_.balance() < 0 || !HasRoomFor(0)) DropGets();
}

void StoreIndex::DropGets() {
  if (!std::exchange(has_gets_, false)) return;
  for (const auto& call : calls_) call->Clear();
  calls_.clear();
  scheduler_.budget().Refund(kBytesPerUngroupedGet * std::ssize(ungrouped_gets_));
  ungrouped_gets_.clear();
  account_of_gets_.Close();
}

}  // namespace manyrun
