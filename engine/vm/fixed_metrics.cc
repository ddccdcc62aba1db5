#include "engine/vm/fixed_metrics.h"

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/vm/runtime/runtime.h"

namespace manyrun::vm {
namespace {

// What can happen to a resource.
struct ResourceFacts {
  const Resource& resource;
  bool times_out;
  bool goes_down;
  bool is_resized;  // By a call or a schedule.
};

bool IsFixedFor(const ResourceFacts& facts, std::string_view statistic) {
  const Resource& resource = facts.resource;
  const bool is_steady = !facts.goes_down && !facts.is_resized;
  if (statistic == ".capacity.mean") return is_steady;
  if (statistic == ".overtime") return !facts.is_resized || !resource.allows_overtime();
  if (is_steady && resource.capacity() == kInfinity) {
    return statistic != ".busy.mean" && statistic != ".granted";
  }
  if (statistic == ".timed_out") return !facts.times_out;
  return statistic == ".preempted" && !resource.preempts() && !facts.goes_down &&
         (!facts.is_resized || resource.allows_overtime());
}

}  // namespace

class FixedMetrics::ReachedObjects {
 public:
  ReachedObjects(const Reach& reach, Runtime& vm) : is_unknown_(reach.is_unknown) {
    for (const Operand global : reach.globals) {
      const Value value = vm.statics()[global];
      if (value.Is(Value::Kind::kObject)) objects_.insert(value.pointer<Meter>());
    }
  }

  void Add(const Meter* object) { objects_.insert(object); }
  bool Has(const Meter* object) const { return is_unknown_ || objects_.contains(object); }

 private:
  bool is_unknown_;
  absl::flat_hash_set<const Meter*> objects_;
};

FixedMetrics::FixedMetrics(const Program& program)
    : draws_(!program.sites.empty() || program.opcodes[static_cast<size_t>(Opcode::kReplication)]) {
  const std::vector<bool> is_reassigned = FindGlobalsThatFunctionsSet(program);
  for (size_t i = 0; i < program.code.size(); ++i) {
    const Instruction& call = program.code[i];
    const auto note = [&](Reach& reach) {
      // The top level may act on a variable and then give it another object.
      const bool is_known = call.a < 0 && !is_reassigned[~call.a] &&
                            program.info[i].function != 0 && SignatureOf(call.opcode)[1] == 'o';
      reach.is_unknown |= !is_known;
      if (is_known) reach.globals.push_back(call.a);
    };
    if (Has(call.opcode, trait::kRequests) && ConstantOf(program, call.b) != kInfinity) {
      note(timeouts_);
    }
    if (call.opcode == Opcode::kDown) note(downs_);
    if (call.opcode == Opcode::kSetCapacity) note(resizes_);
    if (call.opcode == Opcode::kCounterAdd) note(additions_);
  }
}

void FixedMetrics::Mark(Runtime& vm, std::span<MetricInfo> metrics) const {
  if (!draws_) {
    for (MetricInfo& metric : metrics) metric.is_fixed = true;
    return;
  }
  const ReachedObjects timeouts(timeouts_, vm);
  const ReachedObjects downs(downs_, vm);
  const ReachedObjects additions(additions_, vm);
  ReachedObjects resizes(resizes_, vm);
  for (const Schedule* schedule : vm.world.schedules()) {
    for (const Resource* resource : schedule->driven()) resizes.Add(resource);
  }
  // Objects come after processes, and so replace any that have the same name.
  absl::flat_hash_map<std::string_view, const Meter*> named;
  for (const Meter* meter : vm.world.recorder().meters()) named[meter->name] = meter;

  for (MetricInfo& metric : metrics) {
    if (metric.source == MetricSource::kCounter) {
      metric.is_fixed = !additions.Has(named.at(metric.owner));
    } else if (metric.source == MetricSource::kResource) {
      // After a failure, objects of several kinds may have no name yet.
      const auto* const resource = dynamic_cast<const Resource*>(named.at(metric.owner));
      metric.is_fixed = resource != nullptr && IsFixedFor({.resource = *resource,
                                                           .times_out = timeouts.Has(resource),
                                                           .goes_down = downs.Has(resource),
                                                           .is_resized = resizes.Has(resource)},
                                                          metric.statistic());
    }
  }
}

}  // namespace manyrun::vm
