#include "engine/objects/item_groups.h"

#include <iterator>

namespace manyrun {
namespace {

constexpr int64_t kBytesPerItemGroup = 256;
constexpr int64_t kStepsPerEntry = 64;

// Allows for the spare room of a vector that has grown.
int64_t BytesOf(const SortKey& key) { return 2 * int64_t{sizeof(uint64_t)} * std::ssize(key); }

}  // namespace

void ItemGroups::Clear() {
  while (!items_.empty()) Remove(items_.back().item);
  while (!gets_.empty()) Remove(gets_.back().get);
}

void ItemGroups::AddItem(Item& item) {
  Entry& entry = NewEntry(items_, &item);
  entry.item = &item;
  entry.serial = items_added_++;
}

void ItemGroups::AddGet(Claim& get) {
  Entry& entry = NewEntry(gets_, &get);
  entry.get = &get;
  entry.serial = get.serial_of_get;
}

ItemGroups::Entry& ItemGroups::NewEntry(std::list<Entry>& list, const void* item_or_get) {
  scheduler_.budget().Charge(kBytesPerEntry);
  scheduler_.work().Spend(kStepsPerEntry);
  Entry& entry = list.emplace_back();
  entry.owner = this;
  entry.self = std::prev(list.end());
  entries_.emplace(item_or_get, &entry);
  MakeStale(entry);
  return entry;
}

bool ItemGroups::Remove(const void* item_or_get) {
  const auto found = entries_.find(item_or_get);
  if (found == entries_.end()) return false;
  Entry& entry = *found->second;
  entries_.erase(found);
  subscriptions_.Unsubscribe(entry);
  Leave(entry);
  if (entry.state == Entry::State::kUnknown) --unknown_;
  if (entry.state == Entry::State::kStale) {
    stale_.back()->place_in_stale = entry.place_in_stale;
    stale_[entry.place_in_stale] = stale_.back();
    stale_.pop_back();
  }
  (entry.item != nullptr ? items_ : gets_).erase(entry.self);
  scheduler_.budget().Refund(kBytesPerEntry);
  return true;
}

// It stays in its group for now, as a caller may be going through that.
void ItemGroups::MakeStale(Entry& entry) {
  if (entry.state == Entry::State::kUnknown) --unknown_;
  entry.state = Entry::State::kStale;
  entry.place_in_stale = stale_.size();
  stale_.push_back(&entry);
  ++changes_;
}

bool ItemGroups::Refresh(Process& process) {
  // An evaluation can make another entry stale, by reusing the address of a list that it read.
  // One unknown entry makes the index useless, and each may have cost a slice of work.
  for (size_t left = stale_.size(); left > 0 && unknown_ == 0; --left) {
    Entry& entry = *stale_.back();
    stale_.pop_back();
    Leave(entry);
    Classify(entry, process);
  }
  return stale_.empty() && unknown_ == 0;
}

void ItemGroups::Classify(Entry& entry, Process& process) {
  Evaluator& evaluator = scheduler_.evaluator();
  subscriptions_.StartRecording();
  IndexLabel label = entry.item != nullptr ? evaluator.LabelItem(process, plan_, entry.item->value)
                                           : evaluator.LabelGet(*entry.get->process, plan_);
  subscriptions_.Subscribe(entry, subscriptions_.reads());
  if (label.kind == IndexLabel::Kind::kGroup && !key_form_) key_form_ = label.key_form;
  const bool is_known = label.kind == IndexLabel::Kind::kNoGroup ||
                        (label.kind == IndexLabel::Kind::kGroup && label.key_form == key_form_);
  entry.state = is_known ? Entry::State::kKnown : Entry::State::kUnknown;
  if (!is_known) ++unknown_;
  if (!is_known || label.kind == IndexLabel::Kind::kNoGroup) return;
  entry.order = std::move(label.key);
  if (entry.item != nullptr) entry.order.push_back(SortWordOf(entry.item->priority));
  entry.order.push_back(entry.serial);
  Join(entry, label.group);
}

void ItemGroups::Join(Entry& entry, const SortKey& name) {
  const auto [found, is_new] = groups_.try_emplace(name);
  Group& group = found->second;
  group.name = &found->first;
  scheduler_.budget().Charge(BytesOf(entry.order) +
                             (is_new ? kBytesPerItemGroup + BytesOf(name) : 0));
  absl::btree_set<Place>& places = entry.item != nullptr ? group.items : group.gets;
  places.insert(places.end(), {entry.order.front(), &entry});
  entry.group = &group;
  if (group.items.empty() || group.gets.empty() || group.place_in_open) return;
  group.place_in_open = open_.size();
  open_.push_back(&group);
}

void ItemGroups::Leave(Entry& entry) {
  if (entry.group == nullptr) return;
  Group& group = *std::exchange(entry.group, nullptr);
  absl::btree_set<Place>& places = entry.item != nullptr ? group.items : group.gets;
  const auto first = places.begin();
  places.erase(first->entry == &entry ? first : places.find({entry.order.front(), &entry}));
  scheduler_.budget().Refund(BytesOf(entry.order));
  if (!places.empty()) return;
  if (group.place_in_open) Close(group);
  if (!group.items.empty() || !group.gets.empty()) return;
  scheduler_.budget().Refund(kBytesPerItemGroup + BytesOf(*group.name));
  groups_.erase(groups_.find(*group.name));
}

const ItemGroups::Group* ItemGroups::Find(const SortKey& name) const {
  const auto found = groups_.find(name);
  return found != groups_.end() ? &found->second : nullptr;
}

// If the filter has more to it than the groups, it may yet pass with no change to them.
void ItemGroups::CloseGroups() {
  while (plan_.is_exact && !open_.empty()) Close(*open_.back());
}

void ItemGroups::Close(Group& group) {
  open_.back()->place_in_open = group.place_in_open;
  open_[*group.place_in_open] = open_.back();
  open_.pop_back();
  group.place_in_open.reset();
}

}  // namespace manyrun
