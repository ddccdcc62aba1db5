#include "engine/vm/deadlock/census.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "engine/objects/container.h"
#include "engine/objects/shared_queue.h"
#include "engine/objects/signal.h"

namespace manyrun::vm::deadlock {
namespace {

using State = Actor::State;

// Past this many groups, processes are no longer told apart by their variables.
constexpr size_t kMaxGroupsByVariables = 1024;
constexpr int64_t kCostOfGroup = 20;
constexpr size_t kShortQueue = 8;

uint64_t WordOf(const void* address) { return reinterpret_cast<uint64_t>(address); }

const SharedQueue* SharedQueueOf(const Claim& claim) {
  return claim.purpose == Claim::Purpose::kAny ? dynamic_cast<const SharedQueue*>(claim.target)
                                               : nullptr;
}

// Stands for the resources of a seize_any, whether or not they share a queue. Moves `claim` past
// the claims of that request.
uint64_t WordOfAlternatives(const Claim*& claim) {
  if (const SharedQueue* const queue = SharedQueueOf(*claim)) {
    claim = claim->older;
    return queue->hash();
  }
  absl::InlinedVector<Resource*, SharedQueues::kMinMembers> resources;
  for (; claim != nullptr && claim->state != State::kHeld; claim = claim->older) {
    resources.push_back(static_cast<Resource*>(claim->target));
  }
  return SharedQueue::HashOfList(resources);
}

// How many units must be free for the claim to be served. It cannot overtake a larger request at
// the head of the queue, unless that request may give up.
double UnitsNeededBy(Runtime& vm, const Claim& claim, const Resource& resource) {
  const Claim* const head = resource.first_in_queue();
  const bool is_ahead = head != nullptr && claim.purpose == Claim::Purpose::kAll &&
                        TurnOf(claim.full()) < TurnOf(head->full());
  const bool head_stays = head != nullptr && !is_ahead && !MayMakeWay(vm, *head->process);
  return std::max(AmountOf(claim), head_stays ? AmountOf(*head) : 0);
}

// Whether a claim on a container is held up only by the head of its queue, which may give up.
bool MayBeLetIn(Runtime& vm, const Claim& claim) {
  const auto& container = *static_cast<const Container*>(claim.target);
  const bool is_put = claim.purpose == Claim::Purpose::kPut;
  const double available = is_put ? container.capacity() - container.level() : container.level();
  return claim.quantity * Container::kRoundingTolerance <= available &&
         MayMakeWay(vm, *(is_put ? container.first_put() : container.first_get())->process);
}

// Whether, in a model that has this instruction, something other than a release may end a wait.
bool WakesWithoutRelease(Opcode opcode) {
  // `fire` wakes no one unless the model also waits for a signal, and `down` only takes units away.
  if (opcode == Opcode::kFire || opcode == Opcode::kDown) return false;
  return Has(opcode, trait::kWakes) || (IsOpenEndedWait(opcode) && !IsRequest(opcode));
}

}  // namespace

Census::Census(Runtime& vm, ProgramPoints& points, SearchBudget& budget)
    : vm_(vm),
      points_(points),
      budget_(budget),
      only_holders_matter_(!vm.image.UsesAny(WakesWithoutRelease)) {}

template <typename Visit>
void Census::ForEachProcess(const Visit& visit) {
  groups_.clear();
  for (const ProcessType* type : vm_.type_of_function) {
    if (type == nullptr || type->alive() == 0) continue;
    type->pool().ForEach<Process>([&](Process& process) {
      if (process.state != State::kFree && !budget_.is_spent()) visit(process);
    });
  }
}

bool Census::IsBlocked(Process& process) const {
  if (process.state != State::kWaiting) return process.state == State::kPaused;
  if (process.event()) return false;
  switch (vm_.image.OpcodeOf(ResumePoint(process) - 1)) {
    case Opcode::kContainerGet:
    case Opcode::kContainerPut:
      return !MayBeLetIn(vm_, *process.claims);
    case Opcode::kWaitUntil:
      return !vm_.world.conditions().ReadBy(*process.claims).empty();
    default:
      return true;
  }
}

void Census::FindWaiters(std::vector<Waiter>& waiters) {
  waiters.clear();
  // A long queue is mostly processes at the same instruction, so the last one's group is
  // remembered.
  const void* resume_of_alike = nullptr;
  Waiter* alike = nullptr;  // That group, or null if its processes do not matter.
  size_t blocked = 0;
  ForEachProcess([&](Process& process) {
    const bool is_plain = process.state == State::kWaiting && !process.event() &&
                          (process.flags & Process::kHasHandle) == 0 &&
                          vm_.world.unless_calls().EventOf(process) == nullptr;
    if (!is_plain || process.resume != resume_of_alike) {
      if (!IsBlocked(process)) return;
      const bool matters = !only_holders_matter_ || process.claims->older != nullptr ||
                           SharedQueueOf(*process.claims) != nullptr;
      alike = matters ? &GroupOf(process, waiters) : nullptr;
      const bool may_repeat =
          ++blocked > kShortQueue && is_plain && points_.Of(process).waits_are_alike;
      resume_of_alike = may_repeat ? process.resume : nullptr;
    }
    if (alike == nullptr) return;
    // The time of an eviction is not recorded, so the time of birth stands in for it.
    const double since = process.state == State::kPaused ? process.born : process.since;
    if (alike->count++ == 0 || (since > alike->since) == alike->has_stake()) alike->since = since;
  });
}

Waiter& Census::GroupOf(Process& process, std::vector<Waiter>& waiters) {
  StartKey(process);
  if (const OneShotEvent* const unless = vm_.world.unless_calls().EventOf(process)) {
    key_.push_back(WordOf(unless));
  }
  const Claim* claim = process.claims;
  const bool is_any = vm_.image.OpcodeOf(ResumePoint(process) - 1) == Opcode::kSeizeAny;
  if (is_any) key_.push_back(WordOfAlternatives(claim));
  for (; claim != nullptr; claim = claim->older) {
    key_.push_back(WordOf(claim->target) + (claim->state == State::kHeld));
    if (claim->target != &vm_.world.conditions()) {
      const bool is_of_units = claim->is_full && claim->purpose != Claim::Purpose::kPut;
      key_.push_back(std::bit_cast<uint64_t>(is_of_units ? AmountOf(*claim) : 1));
      continue;
    }
    for (const auto [address, part] : vm_.world.conditions().ReadBy(*claim)) {
      key_.insert(key_.end(), {WordOf(address), static_cast<uint64_t>(part)});
    }
  }
  const auto [group, is_new] = GroupOfKey();
  if (is_new) waiters.push_back(WaiterOf(process));
  // The key has one word for all the resources of a seize_any.
  if (is_new && is_any) budget_.Spend(2 * std::ssize(waiters.back().requests) - 1);
  return waiters[group];
}

void Census::FindActive(std::vector<Continuation>& continuations, Effects& effects) {
  if (only_holders_matter_) return;
  const bool has_conditions = vm_.image.Uses(Opcode::kWaitUntil);
  ForEachProcess([&](Process& process) {
    if (IsBlocked(process)) return;
    for (const Claim* claim = process.claims; has_conditions && claim; claim = claim->older) {
      if (claim->state != State::kHeld) continue;
      key_ = {WordOf(claim->target)};
      if (!GroupOfKey().second) continue;
      effects.Add({ChangeOf(Change::Kind::kObject, *static_cast<Resource*>(claim->target))});
    }
    StartKey(process);
    if (GroupOfKey().second) continuations.push_back(ContinuationOf(process));
  });
}

// Starts the key of a process's group with everything that its Continuation depends on.
void Census::StartKey(Process& process) {
  const ProgramPoint& point = points_.Of(process);
  key_.clear();
  key_.push_back(WordOf(&point) + (process.resume == TypeOf(process)->shape().entry));
  key_.push_back(WordOf(HandleThatMatters(process)));
  for (const int32_t input : point.outline.inputs) {
    key_.push_back(std::bit_cast<uint64_t>(InputOf(process, input)));
  }
}

// Returns the number of the group whose key is `key_`, from 0, and whether that group is new.
std::pair<size_t, bool> Census::GroupOfKey() {
  const auto [found, is_new] = groups_.try_emplace(key_, groups_.size());
  if (is_new) budget_.Spend(kCostOfGroup + std::ssize(key_));
  return {found->second, is_new};
}

const ProcessHandle* Census::HandleThatMatters(const Process& process) const {
  if ((process.flags & Process::kHasHandle) == 0) return nullptr;
  const ProcessHandle& handle = *process.handle;
  const bool matters = handle.waiting() > 0 || (handle.watchers() & kWatchedByCondition) != 0 ||
                       vm_.image.Uses(Opcode::kInterrupt);
  return matters ? &handle : nullptr;
}

// Only a small whole number can be an index that selects an object. Any other number is treated as
// unknown, since it would only split a group.
Value Census::InputOf(Process& process, int32_t input) const {
  const Value value = process.registers()[input];
  const bool distinguishes =
      !value.is_number() || (IsWhole(value.number()) && std::abs(value.number()) < 1e6);
  return distinguishes && groups_.size() < kMaxGroupsByVariables ? value : Value::Unassigned();
}

Continuation Census::ContinuationOf(Process& process) {
  Continuation continuation = {.point = &points_.Of(process),
                               .handle = HandleThatMatters(process),
                               .has_started = process.resume != TypeOf(process)->shape().entry};
  for (const int32_t input : continuation.point->outline.inputs) {
    continuation.inputs.push_back(InputOf(process, input));
  }
  return continuation;
}

Waiter Census::WaiterOf(Process& process) {
  using Kind = Change::Kind;
  Waiter waiter = {.continuation = ContinuationOf(process),
                   .unless = vm_.world.unless_calls().EventOf(process),
                   .example = &process};
  const Opcode opcode = waiter.opcode();
  for (const Claim* claim = process.claims; claim != nullptr; claim = claim->older) {
    if (claim->state == State::kSuspended) continue;
    if (claim->state == State::kHeld) {
      waiter.holdings.push_back({static_cast<Resource*>(claim->target), AmountOf(*claim)});
    } else if (const SharedQueue* const queue = SharedQueueOf(*claim)) {
      for (Resource* member : queue->members()) {
        waiter.requests.push_back({member, UnitsNeededBy(vm_, *claim, *member)});
      }
    } else if (IsRequest(opcode) || claim->state == State::kRequeued) {
      auto* const resource = static_cast<Resource*>(claim->target);
      waiter.requests.push_back({resource, UnitsNeededBy(vm_, *claim, *resource)});
    } else if (const auto* const gets = dynamic_cast<const SharedGets*>(claim->target)) {
      budget_.Spend(2 * (static_cast<int64_t>(gets->member_count()) - 1));
      for (size_t i = 0; i < gets->member_count(); ++i) {
        waiter.awaited.push_back(ChangeOf(Kind::kPut, static_cast<Stock&>(gets->member(i))));
      }
    } else if (IsGet(opcode) || IsPut(opcode)) {
      waiter.awaited.push_back(
          ChangeOf(IsGet(opcode) ? Kind::kPut : Kind::kGet, *static_cast<Stock*>(claim->target)));
    } else if (opcode != Opcode::kWaitUntil) {
      waiter.awaited.push_back(ChangeOf(IsJoin(opcode) ? Kind::kEnd : Kind::kFire,
                                        *static_cast<Broadcast*>(claim->target)));
    } else {
      const Value* const statics = vm_.statics();
      for (const auto [address, part] : vm_.world.conditions().ReadBy(*claim)) {
        const bool is_global =
            !std::less<const void*>()(address, statics - vm_.program().statics.size()) &&
            std::less<const void*>()(address, statics);
        waiter.awaited.push_back({is_global ? Kind::kGlobal : Kind::kNotGlobal, address, part});
      }
    }
  }
  return waiter;
}

}  // namespace manyrun::vm::deadlock
