// Removes the check that an attribute has been assigned, where the whole model shows that it has.
//
// An object starts with no attributes, and its constructor usually sets them all. So this follows
// the code from where each object is made until its last field is set. A field is *exposed* if, in
// that stretch, the same attribute of any object is read, or other code may run. Nothing unassigns
// a field, so one that is never exposed needs no checks. It does not matter who has the object.

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/language/ir/substitution.h"
#include "engine/language/passes/passes.h"

namespace manyrun::ir {
namespace {

// These keep the time linear. When either runs out, the fields that are left are exposed.
constexpr int64_t kStepsPerNode = 8;
constexpr int kDeepestConstructors = 8;

// A name and a field's number. Classes that share both are not told apart.
using Attribute = std::pair<std::string_view, int32_t>;

// Some of the first 64 fields of a record.
using FieldSet = uint64_t;
constexpr FieldSet BitOfField(int32_t field) { return field < 64 ? FieldSet{1} << field : 0; }

// The attribute of the object itself that the node checks, if any.
std::optional<Attribute> AttributeCheckedBy(const Module& module, const Graph& graph,
                                            const Node& node) {
  if (!node.Is(Opcode::kCheckAttribute) || node.immediates[1] == 0) return std::nullopt;
  return Attribute(module.program().texts[node.immediates[1] - 1],
                   graph.nodes[node.operands[0]].immediates[0]);
}

class ExposureFinder {
 public:
  explicit ExposureFinder(const Module& module) : module_(module), program_(module.program()) {}

  absl::flat_hash_set<Attribute> Run() && {
    // The VM makes these records itself.
    for (const RecordType& record : program_.records) {
      if (record.kind == RecordType::Kind::kEnum) Expose(record, ~FieldSet{0});
    }
    for (const ParameterInfo& parameter : program_.parameters) {
      if (parameter.type != nullptr) ExposeRecordsIn(*parameter.type);
    }
    // An output that fails leaves its objects half made, and the next output still runs.
    absl::flat_hash_set<const Body*> outputs;
    for (const int32_t output : program_.outputs) outputs.insert(&module_.body(output));
    const std::vector<bool> is_run_by_outputs = module_.FindReachable(
        [&](const Body& body) { return outputs.contains(&body) || body.has_unknown_callers; },
        &Node::has_opcode);
    for (const int32_t function : module_.functions()) {
      steps_left_ += kStepsPerNode * std::ssize(module_.graph(function).nodes);
    }
    for (const int32_t function : module_.functions()) {
      FollowNewObjects(module_.graph(function), is_run_by_outputs[function]);
    }
    return std::move(exposed_);
  }

 private:
  void Expose(const RecordType& record, FieldSet fields) {
    FieldSet& done = exposed_of_record_[&record - program_.records.data()];
    fields &= ~std::exchange(done, done | fields);
    for (; fields != 0; fields &= fields - 1) {
      const int field = std::countr_zero(fields);
      if (field < std::ssize(record.fields)) exposed_.emplace(record.fields[field], field);
    }
  }

  void ExposeRecordsIn(const ParameterType& type) {
    if (type.record >= 0) Expose(program_.records[type.record], ~FieldSet{0});
    for (const ParameterType& part : type.parts) ExposeRecordsIn(part);
  }

  void FollowNewObjects(const Graph& graph, bool is_run_by_outputs) {
    for (BlockId block = 0; block < graph.block_count(); ++block) {
      for (size_t index = 0; const ValueId id : graph.blocks[block].nodes) {
        const Node& node = graph.nodes[id];
        ++index;
        if (!node.Is(Opcode::kNewCell) || node.immediates[1] < kFirstRecordShape) continue;
        const RecordType& record = program_.records[node.immediates[1] - kFirstRecordShape];
        // Any other first value may turn out to be Unassigned.
        FieldSet unset = 0;
        for (int32_t field = 0; const ValueId value : node.operands) {
          if (value == module_.unassigned() && !is_run_by_outputs) unset |= BitOfField(field);
          ++field;
        }
        Expose(record, ~unset);
        Follow({graph, id, record}, block, index, unset);
      }
    }
  }

  // An object that is being made, as one function sees it.
  struct NewObject {
    const Graph& graph;
    ValueId value;
    const RecordType& record;
    int depth = 0;
  };

  // Follows every path from a place in a block, for as long as it leaves some field unset.
  void Follow(const NewObject& object, BlockId start, size_t index, FieldSet unset_at_start) {
    absl::btree_map<BlockId, FieldSet> pending = {{start, unset_at_start}};
    for (; !pending.empty(); index = 0) {
      auto [block, unset] = *pending.begin();
      pending.erase(pending.begin());
      for (const ValueId id : std::span(object.graph.blocks[block].nodes).subspan(index)) {
        if (unset == 0) break;
        unset = UnsetAfter(object, object.graph.nodes[id], unset);
      }
      if (unset == 0) continue;
      for (const Edge& edge : object.graph.blocks[block].edges) {
        // A loop within the stretch has been followed already, with at least these fields unset.
        if (edge.target > block) pending[edge.target] |= unset;
        if (edge.target <= start) Expose(object.record, unset);
      }
    }
  }

  // Whether other code may run during the node, or next. Waking a process may evaluate a `where=`.
  bool MayPassControl(const Node& node) const {
    if (!node.has_opcode()) return node.op == Op::kReturn;
    const Opcode opcode = node.opcode;
    return Has(opcode, trait::kRaises) || OpensFrame(opcode) || Has(opcode, trait::kWakes) ||
           opcode == Opcode::kStop || (module_.has_methods() && Has(opcode, trait::kCallsMethods));
  }

  FieldSet UnsetAfter(const NewObject& object, const Node& node, FieldSet unset) {
    const bool is_on_object = !node.operands.empty() && node.operands[0] == object.value;
    if (node.Is(Opcode::kSetField) && is_on_object) return unset & ~BitOfField(node.immediates[0]);
    if (const auto attribute = AttributeCheckedBy(module_, object.graph, node)) {
      const auto [name, field] = *attribute;
      if ((unset & BitOfField(field)) != 0 && object.record.fields[field] == name) {
        Expose(object.record, BitOfField(field));
      }
    }
    const bool can_go_on = --steps_left_ >= 0;
    if (can_go_on && node.Is(Opcode::kCall) && is_on_object &&
        object.depth < kDeepestConstructors) {
      const Graph& callee = module_.graph(node.immediates[0]);
      // What the callee leaves unset is exposed where it returns or raises.
      Follow({callee, callee.blocks[0].parameters[0], object.record, object.depth + 1}, 0, 0,
             unset);
      return 0;
    }
    if (can_go_on && !MayPassControl(node)) return unset;
    Expose(object.record, unset);
    return 0;
  }

  const Module& module_;
  const Program& program_;
  int64_t steps_left_ = 0;
  std::vector<FieldSet> exposed_of_record_ = std::vector<FieldSet>(program_.records.size());
  absl::flat_hash_set<Attribute> exposed_;
};

}  // namespace

void RemoveAttributeChecks(Module& module) {
  const absl::flat_hash_set<Attribute> exposed = ExposureFinder(module).Run();
  for (const int32_t function : module.functions()) {
    Graph& graph = module.graph(function);
    Substitution substitution(graph);
    for (const BasicBlock& block : graph.blocks) {
      for (const ValueId id : block.nodes) {
        const std::optional<Attribute> checked = AttributeCheckedBy(module, graph, graph.nodes[id]);
        if (checked && BitOfField(checked->second) != 0 && !exposed.contains(*checked)) {
          substitution.Delete(id);
        }
      }
    }
    substitution.Apply();
  }
}

}  // namespace manyrun::ir
