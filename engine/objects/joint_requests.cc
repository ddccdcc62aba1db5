#include "engine/objects/joint_requests.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <ranges>

#include "engine/replication/model_error.h"

namespace manyrun {
namespace {

constexpr int64_t kBytesPerRequest = 64;
constexpr int64_t kMostStepsIfKnown = 8;

int64_t BytesOfGroup(const JointParts& parts) { return 256 + 192 * std::ssize(parts); }

bool IsWaitingPart(const Claim* claim) {
  return claim != nullptr && claim->purpose == Claim::Purpose::kAll;
}

}  // namespace

void JointRequests::Reset() {
  if (!groups_.empty()) groups_.clear();
  if (!queues_.empty()) queues_.clear();
  changed_.clear();
  ForgetServeLater();
}

bool JointRequests::Seize(Process& process, std::span<const JointPart> parts, double priority,
                          double timeout, Value* result) {
  JointParts sorted(parts.begin(), parts.end());
  std::ranges::sort(sorted);
  const auto is_repeated = [&](const Resource* resource) {
    return std::ranges::equal_range(sorted, resource, {}, &JointPart::first).size() > 1;
  };
  for (const auto& [resource, amount] : parts) {
    if (is_repeated(resource)) {
      FailWithHint("list it once, and say how many units in `amounts`",
                   "seize_all is given `{}` more than once", resource->name);
    }
    if (amount > resource->max_units_) resource->FailNeverGranted(amount);
  }

  // Process::claims is newest first, so the claims are made in reverse to leave them in order.
  const uint64_t serial = scheduler_.NextSerial();
  for (const auto& [resource, amount] : parts | std::views::reverse) {
    FullClaim& claim = resource->NewFullClaim(
        scheduler_, process, {amount, priority, timeout, result}, Claim::Purpose::kAll, serial);
    claim.state = Actor::State::kQueued;
    claim.result_slot = process.SlotOf(result);
    claim.group = nullptr;
  }
  for (Claim* part = process.claims; IsWaitingPart(part); part = part->older) {
    static_cast<Resource*>(part->target)->Trace(TraceKind::kRequest, *part, AmountOf(*part));
  }
  process.since = scheduler_.now();
  if (CanServe(parts, {priority, serial})) {
    Grant(process);
    return true;
  }

  const auto [entry, is_new] = groups_.try_emplace(std::move(sorted));
  if (is_new) scheduler_.budget().Charge(BytesOfGroup(entry->first));
  entry->second.parts = &entry->first;
  FullClaim& first = process.claims->full();
  first.group = &entry->second;
  Add(*first.group, first);
  for (const auto& [resource, amount] : parts) resource->CountJointRequest(*this, 1);
  scheduler_.Block(process, timeout, parts.front().first->name);
  return false;
}

void JointRequests::Withdraw(Claim& claim) {
  static_cast<Resource*>(claim.target)->CountJointRequest(*this, -1);
  JointGroup* const group = claim.full().group;
  if (group == nullptr) return;
  Remove(*group, claim.full());
  if (!group->waiting.empty()) return;
  scheduler_.budget().Refund(BytesOfGroup(*group->parts));
  groups_.erase(groups_.find(*group->parts));
}

void JointRequests::SetPriority(Claim& claim, double priority) {
  FullClaim& part = claim.full();
  if (part.group != nullptr) Remove(*part.group, part);
  part.priority = priority;
  if (part.group != nullptr) Add(*part.group, part);
}

void JointRequests::ServeLater(Resource& resource) {
  changed_.push_back(&resource);
  scheduler_.ServeLater(*this);
}

void JointRequests::Serve() {
  const auto offer = [this](size_t index, const std::optional<Candidate>& candidate) {
    if (!candidate) return;
    heap_.emplace_back(candidate->turn, index);
    std::ranges::push_heap(heap_, std::greater());
  };
  heap_.clear();
  ++round_;
  for (size_t i = 0; i < changed_.size(); ++i) offer(i, CandidateOf(*changed_[i]));
  while (!heap_.empty()) {
    std::ranges::pop_heap(heap_, std::greater());
    const auto [turn, index] = heap_.back();
    heap_.pop_back();
    Resource& resource = *changed_[index];
    const std::optional<Candidate> candidate = CandidateOf(resource);
    // Another resource may have served it since, or given away units that it needs.
    if (!candidate || candidate->turn != turn) {
      offer(index, candidate);
      continue;
    }
    ++round_;
    if (candidate->group != nullptr) {
      Process& process = *candidate->group->waiting.begin()->second;
      for (Claim* part = process.claims; IsWaitingPart(part); part = part->older) Withdraw(*part);
      Grant(process);
      scheduler_.Wake(process);
    } else if (!resource.ServeFirst()) {
      continue;
    }
    offer(index, CandidateOf(resource));
  }
  changed_.clear();
}

JointGroup* JointRequests::FindServable(const Resource& resource, uint64_t round) const {
  const auto found = queues_.find(&resource);
  if (found == queues_.end()) return nullptr;
  for (const auto& [turn, group] : found->second) {
    if (!resource.CanServeAt(turn, 1)) break;
    const int64_t parts = std::ssize(*group->parts);
    const bool is_known = std::exchange(group->checked_in, round) == round && round != 0;
    scheduler_.work().SpendWithoutPause(is_known ? std::min(parts, kMostStepsIfKnown) : parts);
    if (!is_known) group->can_be_served = CanServe(*group->parts, turn);
    if (group->can_be_served) return group;
  }
  return nullptr;
}

void JointRequests::ForEachWaiting(const Resource& resource,
                                   absl::FunctionRef<void(Turn, Process*)> visit) const {
  const auto found = queues_.find(&resource);
  if (found == queues_.end()) return;
  for (const auto& [first_turn, group] : found->second) {
    for (const auto& [turn, process] : group->waiting) visit(turn, process);
  }
}

bool JointRequests::CanServe(std::span<const JointPart> parts, Turn turn) {
  return std::ranges::all_of(
      parts, [turn](const JointPart& part) { return part.first->CanServeAt(turn, part.second); });
}

std::optional<JointRequests::Candidate> JointRequests::CandidateOf(const Resource& resource) const {
  if (JointGroup* const group = FindServable(resource, round_)) {
    return Candidate{group->waiting.begin()->first, group};
  }
  const Claim* const first = resource.first_in_queue();
  if (first == nullptr) return std::nullopt;
  return Candidate{TurnOf(first->full()), nullptr};
}

// The request must be in no group.
void JointRequests::Grant(Process& process) {
  const double waited = scheduler_.now() - process.since;
  process.claims->result() = Value(waited);
  for (Claim* part = process.claims; IsWaitingPart(part); part = part->older) {
    static_cast<Resource*>(part->target)->GrantPart(*part, waited);
  }
}

void JointRequests::Add(JointGroup& group, const FullClaim& claim) {
  scheduler_.budget().Charge(kBytesPerRequest);
  const bool leads = group.waiting.empty() || TurnOf(claim) < group.waiting.begin()->first;
  if (leads) Unlist(group);
  group.waiting.emplace(TurnOf(claim), claim.process);
  if (leads) List(group);
}

void JointRequests::Remove(JointGroup& group, const FullClaim& claim) {
  scheduler_.budget().Refund(kBytesPerRequest);
  const bool leads = TurnOf(claim) == group.waiting.begin()->first;
  if (leads) Unlist(group);
  group.waiting.erase(TurnOf(claim));
  if (leads) List(group);
}

// A group's first request decides its place, so it must be out of the queues while that changes.
void JointRequests::List(JointGroup& group) {
  if (group.waiting.empty()) return;
  for (const auto& [resource, amount] : *group.parts) {
    queues_[resource].emplace(group.waiting.begin()->first, &group);
  }
}

void JointRequests::Unlist(const JointGroup& group) {
  if (group.waiting.empty()) return;
  for (const auto& [resource, amount] : *group.parts) {
    const auto queue = queues_.find(resource);
    queue->second.erase(group.waiting.begin()->first);
    if (queue->second.empty()) queues_.erase(queue);
  }
}

}  // namespace manyrun
