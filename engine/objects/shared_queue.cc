// Also the parts of Resource that concern its shared queues.

#include "engine/objects/shared_queue.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/hash/hash.h"

namespace manyrun {
namespace {

constexpr size_t kMaxQueuesOfMember = 32;
constexpr size_t kMaxListsSeen = 1024;
constexpr size_t kStepsLoggedPerMember = 4;
constexpr size_t kMinStepsLogged = 16;
constexpr size_t kBlocksCachedPerMember = 4;
constexpr int64_t kBytesPerPlace = 48;
// The logs' vectors may have twice the room that they need.
constexpr int64_t kBytesPerLoggedStep = 3 * 2 * StepLog::kBytesPerStep;
constexpr int64_t kBytesPerMember = sizeof(Membership) +
                                    kStepsLoggedPerMember * kBytesPerLoggedStep +
                                    2 * kBlocksCachedPerMember * StepLog::Cache::kBytesPerBlock;
constexpr int64_t kStepsPerRequest = 64;
constexpr int64_t kStepsPerMemberVisited = 4;

size_t MostStepsOf(const Cohort& cohort) {
  return kMinStepsLogged + kStepsLoggedPerMember * cohort.members.size();
}

}  // namespace

SharedQueue::SharedQueue(ProcessScheduler& scheduler, std::span<Resource* const> members)
    : scheduler_(scheduler), members_(members.begin(), members.end()), hash_(HashOfList(members)) {}

size_t SharedQueue::HashOfList(std::span<Resource* const> resources) {
  return absl::HashOf(
      std::string_view(reinterpret_cast<const char*>(resources.data()), resources.size_bytes()));
}

uint32_t SharedQueue::NextActive(uint32_t index) const {
  scheduler_.work().Spend(kStepsPerMemberVisited);
  const auto found = active_.lower_bound(index);
  return found != active_.end() ? *found : static_cast<uint32_t>(members_.size());
}

bool SharedQueue::Seize(Process& process, const Resource::Request& request) {
  scheduler_.work().Spend(kStepsPerRequest);
  for (uint32_t i = NextActive(0); i < members_.size(); i = NextActive(i + 1)) {
    if (members_[i]->SeizeIfFree(process, request)) return true;
    members_[i]->TryToGoDormant();
  }
  FullClaim& claim = members_.front()->NewFullClaim(scheduler_, process, request,
                                                    Claim::Purpose::kAny, scheduler_.NextSerial());
  claim.target = this;
  claim.state = Actor::State::kQueued;
  claim.result_slot = process.SlotOf(request.result);
  process.since = scheduler_.now();
  CountChange(1);
  claims_.InsertLatest(claim);
  Changed(nullptr);
  scheduler_.ServePending();
  if (claim.state == Actor::State::kHeld) return true;
  scheduler_.Block(process, request.timeout, members_.front()->name);
  return false;
}

void SharedQueue::Yield(Claim& claim, Resource& member) {
  CountChange(-1);
  claims_.Remove(claim);
  Changed(&member);
}

void SharedQueue::Withdraw(Claim& claim) {
  CountChange(-1);
  claims_.Remove(claim);
  Changed(nullptr);
}

void SharedQueue::SetPriority(Claim& claim, double priority) {
  claims_.Remove(claim);
  claim.full().priority = priority;
  claims_.Insert(claim.full());
  Changed(nullptr);
}

void SharedQueue::CountChange(int change) {
  // A second step at one instant would add nothing.
  const bool is_step = std::exchange(changed_at_, scheduler_.now()) != scheduler_.now();
  if (is_step) {
    for (const uint32_t index : active_) members_[index]->AccumulateQueue();
  }
  for (Cohort* cohort : cohorts_) {
    if (is_step) cohort->owner.Log(*cohort, cohort->lengths, cohort->waiting);
    cohort->waiting += change;
  }
}

void SharedQueue::Changed(Resource* server) {
  scheduler_.work().Spend(kStepsPerMemberVisited * (std::ssize(watched_) + std::ssize(cohorts_)));
  for (Resource* member : watched_) member->Changed();
  server_ = !is_to_be_served() || server_ == server ? server : nullptr;
  scheduler_.ServeLater(*this);
}

// Does what asking each member to serve, in the order of the list, would do.
void SharedQueue::Serve() {
  Resource* const server = server_;
  if (server != nullptr) server->Activate();
  uint32_t asked = 0;
  for (uint32_t i = NextActive(0); i < members_.size(); i = NextActive(i + 1)) {
    Resource& member = *members_[i];
    if (&member == server || member.TryToGoDormant()) continue;
    // A grant may empty the queues of the dormant members before it, so they are asked first.
    if (member.SharedLength() > 0 && member.capacity() > 0 && member.busy() != member.capacity()) {
      scheduler_.work().Spend(kStepsPerMemberVisited * (i - asked));
      for (; asked < i; ++asked) {
        if (members_[asked]->membership_->is_dormant) members_[asked]->Serve();
      }
    }
    member.Serve();
  }
  for (Cohort* cohort : cohorts_) {
    cohort->owner.Log(*cohort, cohort->serves, 0);
    if (cohort->waiting > 0) cohort->owner.Log(*cohort, cohort->serves_of_waiting, 0);
  }
}

void SharedQueues::Reset() {
  if (!seen_.empty()) seen_.clear();
  if (!remembered_.empty()) remembered_.clear();
  if (queues_.empty()) return;
  queues_.clear();
  cohorts_.clear();
  memberships_.clear();
  next_log_id_ = 0;
  cache_ = cache_for_reports_ = {};
}

SharedQueue* SharedQueues::Find(std::span<Resource* const> resources) {
  // A trace shows the queue of each resource as it changes.
  if (scheduler_.tracing()) return nullptr;
  if (const Membership* const first = resources.front()->membership_) {
    for (SharedQueue* queue : first->cohort->queues) {
      if (std::ranges::equal(queue->members_, resources)) return queue;
    }
  }
  if (!std::ranges::all_of(resources, &Resource::CanShareQueue)) return nullptr;
  if (seen_.size() == kMaxListsSeen) seen_.clear();
  const bool is_new = seen_.insert(SharedQueue::HashOfList(resources)).second;
  return !is_new && CanShare(resources) ? &Add(resources) : nullptr;
}

void SharedQueues::Remember(uint64_t list, Waitable& queue) {
  if (remembered_.size() == kMaxListsSeen) remembered_.clear();
  remembered_.emplace(list, &queue);
}

bool SharedQueues::CanShare(std::span<Resource* const> resources) {
  const auto has_room = [](const Resource* resource) {
    return resource->membership_ == nullptr ||
           resource->membership_->places.size() < kMaxQueuesOfMember;
  };
  absl::flat_hash_set<const Resource*> distinct;
  return std::ranges::all_of(resources, has_room) &&
         std::ranges::any_of(resources, [](const Resource* r) { return r->max_units_ >= 1; }) &&
         std::ranges::all_of(resources, [&](Resource* r) { return distinct.insert(r).second; });
}

// Each cohort that the list has members of is split in two. One half may be left with none.
SharedQueue& SharedQueues::Add(std::span<Resource* const> resources) {
  scheduler_.budget().Charge(int64_t{sizeof(SharedQueue)} + kBytesPerPlace * std::ssize(resources));
  SharedQueue& queue = *queues_.emplace_back(std::make_unique<SharedQueue>(scheduler_, resources));
  absl::flat_hash_map<Cohort*, Cohort*> halves;
  std::vector<Cohort*> parents;
  for (uint32_t place = 0; place < resources.size(); ++place) {
    Resource& resource = *resources[place];
    if (resource.membership_ == nullptr) {
      scheduler_.budget().Charge(kBytesPerMember);
      resource.membership_ = memberships_.emplace_back(std::make_unique<Membership>()).get();
      resource.AddWatcher(kWatchedByRanking);
      resource.AddWatcher(kWatchedByLists);
    }
    resource.Activate();
    Membership& membership = *resource.membership_;
    Cohort*& half = halves[membership.cohort];
    if (half == nullptr) {
      half = &AddCohort(membership.cohort, queue);
      if (membership.cohort != nullptr) parents.push_back(membership.cohort);
    }
    half->members.push_back(&resource);
    membership.cohort = half;
    membership.places.push_back(place);
    queue.active_.insert(queue.active_.end(), place);
    if (resource.is_read_by_lambda()) queue.watched_.push_back(&resource);
  }
  for (Cohort* parent : parents) {
    scheduler_.work().Spend(std::ssize(parent->members));
    std::erase_if(parent->members, [&](Resource* r) { return r->membership_->cohort != parent; });
    CatchUpAll(*parent);
    parent->lengths = parent->serves = parent->serves_of_waiting = {};  // Frees their memory.
    ClearLogs(*parent);
    if (!parent->members.empty()) continue;
    for (SharedQueue* other : parent->queues) std::erase(other->cohorts_, parent);
  }
  for (Cohort* cohort : queue.cohorts_) ClearLogs(*cohort);
  cache_.Reserve(kBlocksCachedPerMember * memberships_.size());
  cache_for_reports_.Reserve(kBlocksCachedPerMember * memberships_.size());
  return queue;
}

Cohort& SharedQueues::AddCohort(const Cohort* parent, SharedQueue& queue) {
  scheduler_.budget().Charge(sizeof(Cohort) + kMinStepsLogged * kBytesPerLoggedStep);
  Cohort& cohort = *cohorts_.emplace_back(std::make_unique<Cohort>(Cohort{.owner = *this}));
  if (parent != nullptr) {
    cohort.queues = parent->queues;
    cohort.waiting = parent->waiting;
  }
  cohort.queues.push_back(&queue);
  for (SharedQueue* each : cohort.queues) each->cohorts_.push_back(&cohort);
  return cohort;
}

void SharedQueues::Log(Cohort& cohort, StepLog& log, int64_t height) {
  if (log.size() >= MostStepsOf(cohort)) {
    CatchUpAll(cohort);
    ClearLogs(cohort);
  }
  const double now = scheduler_.now();
  log.Append({now, now - log.last_time(), static_cast<double>(height)});
}

void SharedQueues::CatchUpAll(const Cohort& cohort) {
  for (Resource* member : cohort.members) {
    Membership& membership = *member->membership_;
    if (!membership.is_dormant) continue;
    member->CatchUp();
    membership.next_length = membership.next_serve = 0;
  }
}

void SharedQueues::ClearLogs(Cohort& cohort) {
  for (StepLog* log : {&cohort.lengths, &cohort.serves, &cohort.serves_of_waiting}) {
    log->Clear(next_log_id_);
    next_log_id_ += 2 * MostStepsOf(cohort);
  }
}

// A seize_any at a resource that preempts looks at its other claims, and one that was made during
// the run may be collected.
bool Resource::CanShareQueue() const { return !preempts() && is_reached; }

int64_t Resource::SharedLengthOfMember() const { return membership_->cohort->waiting; }

Claim* Resource::FirstOfAllQueues() const {
  Claim* first = queue_.front();
  for (const SharedQueue* queue : membership_->cohort->queues) {
    Claim* const head = queue->claims_.front();
    if (head != nullptr && (first == nullptr || !WaitQueue::Precedes(*first, head->full()))) {
      first = head;
    }
  }
  return first;
}

void Resource::Adopt(Claim& claim) {
  static_cast<SharedQueue*>(claim.target)->Yield(claim, *this);
  claim.target = this;
  queue_.Insert(claim.full());
}

void Resource::OnFirstReadByLambda() {
  if (membership_ == nullptr) return;
  for (SharedQueue* queue : membership_->cohort->queues) queue->watched_.push_back(this);
}

// It must be so full that serving its queue would do nothing but take a step.
bool Resource::TryToGoDormant() {
  if (Fits(1) || joint_count_ > 0 || (evicts() && MustCutOffWork())) return false;
  const Cohort& cohort = *membership_->cohort;
  for (size_t i = 0; i < cohort.queues.size(); ++i) {
    cohort.queues[i]->active_.erase(membership_->places[i]);
  }
  membership_->is_dormant = true;
  membership_->next_length = cohort.lengths.size();
  membership_->next_serve = LogOfServes().size();
  return true;
}

void Resource::ActivateMember() {
  if (!std::exchange(membership_->is_dormant, false)) return;
  CatchUp();
  const Cohort& cohort = *membership_->cohort;
  for (size_t i = 0; i < cohort.queues.size(); ++i) {
    cohort.queues[i]->active_.insert(membership_->places[i]);
  }
}

const StepLog& Resource::LogOfServes() const {
  const Cohort& cohort = *membership_->cohort;
  return queue_.empty() && busy_ <= capacity_ ? cohort.serves_of_waiting : cohort.serves;
}

// Returns the work that it did.
int64_t Resource::TakeLoggedSteps(ResourceMeter& meter, StepLog::Cache& cache) const {
  return meter.AccumulateUse(LogOfServes(), membership_->next_serve, capacity_, busy_, cache) +
         meter.AccumulateQueue(membership_->cohort->lengths, membership_->next_length,
                               queue_.size(), cache);
}

void Resource::CatchUp() {
  scheduler_.work().Spend(TakeLoggedSteps(meter_, membership_->cohort->owner.cache_) / 2);
}

ResourceMeter Resource::MeterOfMember() const {
  ResourceMeter meter = meter_;
  if (membership_->is_dormant) {
    TakeLoggedSteps(meter, membership_->cohort->owner.cache_for_reports_);
  }
  return meter;
}

}  // namespace manyrun
