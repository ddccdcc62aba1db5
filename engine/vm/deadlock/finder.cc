#include "engine/vm/deadlock/finder.h"

#include <algorithm>
#include <utility>

#include "engine/objects/container.h"
#include "engine/vm/deadlock/description.h"

namespace manyrun::vm::deadlock {
namespace {

// The search may take this many steps, and one more for each event of the replication.
constexpr int64_t kBaseBudget = 500'000;

// Whether the function has a loop and takes simulated time, as a source of work does.
bool RepeatsOverTime(const Program& program, const Function& function) {
  const auto code = std::span(program.code).subspan(function.entry, function.length);
  const auto may_take_time = [](Opcode opcode) {
    return Has(opcode, trait::kAlwaysBlocks) || IsCall(opcode);
  };
  return std::ranges::count(code, Opcode::kLoop, &Instruction::opcode) > 0 &&
         std::ranges::any_of(code, may_take_time, &Instruction::opcode);
}

// Whether the variable, object or list that the change acts on is now empty or 0.
bool IsEmpty(const Change& change) {
  if (change.address == nullptr) return false;
  if (change.kind == Change::Kind::kGlobal) {
    return static_cast<const Value*>(change.address)->number() == 0;
  }
  if (change.kind == Change::Kind::kObject) {
    const auto* const object = static_cast<const Observable*>(change.address);
    if (const auto* const stock = dynamic_cast<const Stock*>(object)) return stock->level() == 0;
    const auto* const level = dynamic_cast<const ObservableLevel*>(object);
    return level != nullptr && level->value() == 0;
  }
  const Cell& cell = *static_cast<const Cell*>(change.address);
  return change.part >= 0 && change.part < cell.size ? cell.items[change.part].number() == 0
                                                     : cell.size == 0;
}

}  // namespace

Finder::Finder(Runtime& vm)
    : vm_(vm),
      can_deadlock_(vm.image.UsesAny(IsOpenEndedWait)),
      points_(vm.image, budget_),
      forecaster_(vm, points_, budget_),
      census_(vm, points_, budget_),
      graph_(forecaster_, budget_),
      forecast_(budget_) {}

void Finder::NoteStart() {
  if (!can_deadlock_) return;
  stocked_at_start_.clear();
  for (const Container* container : vm_.world.containers()) {
    if (container->level() > 0) stocked_at_start_.push_back(container);
  }
  started_by_top_level_.clear();
  for (size_t i = 0; i < vm_.type_of_function.size(); ++i) {
    const ProcessType* const type = vm_.type_of_function[i];
    if (type != nullptr && type->alive() > 0) started_by_top_level_.push_back(i);
  }
}

std::optional<Deadlock> Finder::Find() {
  if (!can_deadlock_) return std::nullopt;
  budget_.Reset(kBaseBudget + static_cast<int64_t>(vm_.world.recorder().outcome().events));
  points_.StartSearch();
  census_.FindWaiters(waiters_);
  if (waiters_.empty()) return std::nullopt;
  graph_.Build(waiters_);

  // Most replications end with no cycle of waits, which can be seen from the waiters alone.
  StartWithAllStuck();
  FreeThoseThatMayWake();
  if (stuck_count_ == 0) return std::nullopt;

  census_.FindActive(runners_, forecast_.effects);
  AddSources();
  for (FreeThoseNotInKnots(); stuck_count_ > 0 && !budget_.is_spent(); FreeThoseNotInKnots()) {
    std::optional<Deadlock> earliest;
    for (const std::vector<int32_t>& knot : graph_.Knots(is_stuck_)) {
      if (IsOutOfWork(knot)) {
        for (const int32_t waiter : knot) is_stuck_[waiter] = false;
        stuck_count_ -= knot.size();
        continue;
      }
      Deadlock found = Describe(vm_.image, waiters_, knot);
      if (!earliest || found.time <= earliest->time) earliest = std::move(found);
    }
    if (earliest) return earliest;
  }
  return std::nullopt;
}

void Finder::StartWithAllStuck() {
  is_stuck_.assign(waiters_.size(), true);
  stuck_count_ = waiters_.size();
  runners_.clear();
  forecast_.effects.Clear();
  forecast_.stuck_units.clear();
  for (const Waiter& waiter : waiters_) {
    for (const auto [resource, amount] : waiter.holdings) {
      forecast_.stuck_units[resource] += amount * static_cast<double>(waiter.count);
    }
  }
}

// Adds what drives the model from outside: schedules, arrivals, and sources that have ended.
void Finder::AddSources() {
  const Program& program = vm_.program();
  for (const Schedule* schedule : vm_.world.schedules()) {
    forecast_.effects.Add({ChangeOf(Change::Kind::kObject, *schedule)});
    for (const Resource* resource : schedule->driven()) {
      forecast_.effects.Add({ChangeOf(Change::Kind::kObject, *resource)});
    }
  }
  // Outlines do not show where the VM calls a method, so each is taken to run at any time.
  for (const int32_t method : MethodsOf(program)) {
    runners_.push_back(forecaster_.AtStart(program.functions[method], {}));
  }
  const auto add_arrivals = [&](const void* origin, std::span<const Value> arguments) {
    const Function& function = program.functions[static_cast<const Instruction*>(origin)->a];
    runners_.push_back(forecaster_.AtStart(function, arguments));
  };
  for (const auto& source : vm_.world.sources())
    add_arrivals(source->origin(), source->arguments());
  for (const void* origin : vm_.world.origins_of_reused_sources()) add_arrivals(origin, {});
  for (const size_t function : started_by_top_level_) {
    const ProcessType* const type = vm_.type_of_function[function];
    const auto records = static_cast<int64_t>(type->pool().records());
    if (records == type->alive()) continue;
    if (records == 1 && !RepeatsOverTime(program, program.functions[function])) continue;
    budget_.Spend(std::ssize(waiters_));
    const auto is_of_type = [&](const Waiter& waiter) { return TypeOf(*waiter.example) == type; };
    if (std::ranges::any_of(waiters_, is_of_type)) continue;
    runners_.push_back(forecaster_.AtStart(program.functions[function], {}));
  }
}

void Finder::Free(size_t index) {
  const Waiter& waiter = waiters_[index];
  is_stuck_[index] = false;
  --stuck_count_;
  runners_.push_back(waiter.continuation);
  for (const auto [resource, amount] : waiter.holdings) {
    forecast_.stuck_units[resource] -= amount * static_cast<double>(waiter.count);
    forecast_.effects.Add({ChangeOf(Change::Kind::kObject, *resource)});
  }
}

// Frees each waiter that may wake, or that waits for no stuck process. Returns whether it freed
// any. It sweeps forwards and backwards in turn, so that a chain in either order takes few sweeps.
bool Finder::FreeThoseThatMayWake() {
  const size_t at_first = stuck_count_;
  const size_t size = waiters_.size();
  for (size_t sweep = 0, before = 0; stuck_count_ > 0 && stuck_count_ != before; ++sweep) {
    if (budget_.is_spent()) break;
    budget_.Spend(static_cast<int64_t>(size));
    before = stuck_count_;
    for (size_t i = 0; i < size; ++i) {
      const size_t waiter = sweep % 2 == 0 ? i : size - 1 - i;
      if (is_stuck_[waiter] && (!WaitsForStuck(waiter) || MayWake(waiters_[waiter]))) Free(waiter);
    }
  }
  return stuck_count_ < at_first;
}

bool Finder::MayWake(const Waiter& waiter) {
  const auto may_happen = [this](const Change& change) { return forecast_.effects.Has(change); };
  const auto may_grant = [this](Units units) {
    return forecast_.MayGrant(*units.resource, units.amount);
  };
  const ProcessHandle* const handle = waiter.continuation.handle;
  if (handle != nullptr && may_happen(ChangeOf(Change::Kind::kInterrupt, *handle))) return true;
  if (waiter.unless != nullptr && may_happen(ChangeOf(Change::Kind::kFire, *waiter.unless))) {
    return true;
  }
  if (waiter.needs_all()) return std::ranges::all_of(waiter.requests, may_grant);
  if (std::ranges::any_of(waiter.requests, may_grant)) return true;
  return std::ranges::any_of(waiter.awaited, may_happen) &&
         (waiter.opcode() != Opcode::kWaitUntil ||
          forecaster_.MayHold(waiter.continuation, may_happen));
}

bool Finder::WaitsForStuck(size_t waiter) const {
  return std::ranges::any_of(graph_.WakersOf(waiter), [&](int32_t i) { return is_stuck_[i]; });
}

// Each process that may run can wake others, which may wake more. This iterates to a fixed point.
void Finder::FreeThoseNotInKnots() {
  for (bool grew = true; grew && stuck_count_ > 0 && !budget_.is_spent();) {
    const size_t known = forecast_.effects.size();
    for (size_t i = 0; i < runners_.size() && !budget_.is_spent(); ++i) {
      forecaster_.AddPossible(runners_[i], forecast_);
    }
    grew = FreeThoseThatMayWake() || forecast_.effects.size() > known;
  }
}

// Whether the knot is only workers with nothing left to do. Workers that pass jobs back for rework
// wait for each other once all the jobs are done. Each is then at the start of its loop, holding
// nothing, and the initial supply of jobs is used up.
bool Finder::IsOutOfWork(std::span<const int32_t> knot) const {
  const auto is_idle = [this](int32_t index) {
    const Waiter& waiter = waiters_[index];
    if (!waiter.continuation.point->starts_round || !waiter.holdings.empty()) return false;
    if (IsGet(waiter.opcode())) return IsEmpty({Change::Kind::kObject, waiter.awaited[0].address});
    return waiter.opcode() == Opcode::kWaitUntil || waiter.opcode() == Opcode::kSignalWait;
  };
  return std::ranges::all_of(knot, is_idle) &&
         std::ranges::any_of(knot, [this](int32_t waiter) { return HasUsedUpSupply(waiter); });
}

bool Finder::HasUsedUpSupply(int32_t index) const {
  const Waiter& waiter = waiters_[index];
  if (!IsGet(waiter.opcode())) {
    return std::ranges::any_of(waiter.awaited, [&](const Change& read) {
      const Effect* const own = graph_.OwnEffectOn(index, read);
      return own != nullptr && own->result == Effect::kFalls && IsEmpty(own->change);
    });
  }
  const Program& program = vm_.program();
  const auto may_stock = [&](size_t function) {
    return MaySupply(program, program.functions[function], *waiter.continuation.point->instruction);
  };
  return std::ranges::count(stocked_at_start_, waiter.awaited[0].address) > 0 || may_stock(0) ||
         std::ranges::any_of(started_by_top_level_, [&](size_t function) {
           return vm_.type_of_function[function]->alive() == 0 && may_stock(function);
         });
}

}  // namespace manyrun::vm::deadlock
