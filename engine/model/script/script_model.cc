#include "engine/model/script/script_model.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <mutex>
#include <utility>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "engine/bytecode/datum.h"
#include "engine/bytecode/parameter_type.h"
#include "engine/objects/control_recorder.h"
#include "engine/vm/executable.h"
#include "engine/vm/machine.h"
#include "engine/vm/runtime/binding.h"

namespace manyrun {
namespace {

using SharedList = std::shared_ptr<const NumberList>;

struct BoundScript : BoundModel {
  vm::Binding binding;
};

class ScriptReplicator final : public Replicator {
 public:
  explicit ScriptReplicator(const vm::Executable& executable) : machine_(executable) {}

  void Start(const BoundModel& model, const RunSettings& settings, uint64_t replication,
             const TraceSink* trace) override {
    machine_.Start(static_cast<const BoundScript&>(model).binding, settings, replication, trace);
  }
  Progress Advance(const std::atomic<bool>& cancelled) override {
    return machine_.Advance(cancelled);
  }
  double now() const override { return machine_.now(); }
  int64_t memory_bytes() const override { return machine_.memory_bytes(); }
  const Outcome& outcome() const override { return machine_.outcome(); }
  const Diagnostic& error() const override { return machine_.error(); }
  WorkByLine Profile() const { return machine_.Profile(); }

 private:
  vm::Machine machine_;
};

// Deduplicates the lists and layouts that scenarios have in common, so that a large design holds
// each only once. Thread-safe.
class Interner {
 public:
  vm::BoundParameter Given(const ParameterValue& value) {
    const auto* const list = std::get_if<SharedList>(&value);
    if (list == nullptr) return vm::BoundParameter(value);
    const std::scoped_lock lock(mutex_);
    // A study's resamples come and go, so now and then drop the lists that only this holds.
    if (std::has_single_bit(given_.size())) {
      absl::erase_if(given_, [](const auto& entry) {
        return std::get<SharedList>(entry.second.given).use_count() == 1;
      });
    }
    return given_.try_emplace(list->get(), value).first->second;
  }

  std::shared_ptr<const vm::Layout> Layout(std::shared_ptr<const vm::Layout> found) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const vm::Layout>& latest = layouts_[found->metrics.size()];
    if (latest == nullptr || (latest != found && !vm::AreAlike(*latest, *found))) {
      latest = std::move(found);
    }
    return latest;
  }

 private:
  std::mutex mutex_;
  absl::flat_hash_map<const NumberList*, vm::BoundParameter> given_;
  absl::flat_hash_map<size_t, std::shared_ptr<const vm::Layout>> layouts_;  // By metric count.
};

class ScriptBinder {
 public:
  ScriptBinder(const vm::Executable& executable, Interner& interner, const RunSettings& settings)
      : machine_(executable),
        parameters_(executable.program().parameters),
        controls_(ControlShapeFor(executable.program().sites.size())),
        interner_(interner),
        settings_(settings) {}

  std::shared_ptr<const BoundModel> Advance(std::span<const std::optional<ParameterValue>> values,
                                            const std::atomic<bool>& cancelled) {
    if (bound_ == nullptr) Start(values);
    vm::Binding& binding = bound_->binding;
    std::optional<vm::Survey> survey = machine_.AdvanceSurvey(binding, settings_, cancelled);
    if (!survey) return nullptr;

    for (size_t i = 0; i < values.size(); ++i) {
      const std::optional<vm::BoundParameter>& parameter = binding.parameters[i];
      // A parameter has no value if the top level failed before reaching it.
      bound_->parameters.push_back(parameter ? parameter->given : ParameterValue(0.0));
      const Datum* const patch = values[i] ? AsDatum(*values[i], Datum::kPatched) : nullptr;
      for (size_t part = 0; patch != nullptr && part < patch->parts.size(); ++part) {
        bound_->parts.push_back(parameter ? parameter->parts[part] : ParameterValue(0.0));
      }
    }
    binding.settings = {};
    binding.layout = interner_.Layout(std::move(survey->layout));
    bound_->metrics = {binding.layout, &binding.layout->metrics};
    bound_->series = {binding.layout, &binding.layout->series};
    bound_->logs = {binding.layout, &binding.layout->logs};
    bound_->limits = std::move(survey->limits);
    bound_->controls = controls_;
    bound_->periods = std::move(survey->periods);
    bound_->refusal = std::move(survey->refusal);
    bound_->startup_error = std::move(survey->failure);
    return std::exchange(bound_, nullptr);
  }

 private:
  void Start(std::span<const std::optional<ParameterValue>> values) {
    bound_ = std::make_shared<BoundScript>();
    bound_->binding.settings.assign(values.begin(), values.end());
    for (size_t i = 0; i < values.size(); ++i) {
      // Numbers need nothing from the top level, so their defaults are not even worked out.
      const bool is_ready =
          values[i] && parameters_[i].type->is_plain() && !AsDatum(*values[i], Datum::kPatched);
      bound_->binding.parameters.push_back(is_ready ? std::optional(interner_.Given(*values[i]))
                                                    : std::nullopt);
    }
    machine_.Start(bound_->binding, settings_, 0, nullptr);
  }

  std::shared_ptr<BoundScript> bound_;  // Null unless a binding is in progress.
  vm::Machine machine_;
  const std::span<const ParameterInfo> parameters_;
  const ControlShape controls_;
  Interner& interner_;
  const RunSettings settings_;
};

// Finds only the draws that name a parameter's own variable, with no weights.
std::vector<int> DrawnParameters(const Program& program) {
  absl::flat_hash_map<Operand, int> parameter_in;
  std::optional<int> unstored;
  for (const Instruction& instruction : program.code) {
    if (instruction.opcode == Opcode::kDefaultParameter) {
      unstored = instruction.a;
    } else if (instruction.opcode == Opcode::kSetGlobal && unstored) {
      parameter_in[instruction.to] = *std::exchange(unstored, std::nullopt);
    }
  }
  std::vector<int> drawn;
  for (const Instruction& instruction : program.code) {
    const bool is_even_choice =
        instruction.opcode == Opcode::kChoice && instruction.c < 0 &&
        std::holds_alternative<NoneConstant>(program.statics[~instruction.c].value);
    if (instruction.opcode != Opcode::kEmpirical && !is_even_choice) continue;
    const auto found = parameter_in.find(instruction.b);
    if (found != parameter_in.end() && std::ranges::count(drawn, found->second) == 0)
      drawn.push_back(found->second);
  }
  return drawn;
}

class ScriptModel final : public Model {
 public:
  explicit ScriptModel(std::shared_ptr<const Program> program) : executable_(std::move(program)) {}
  ScriptModel(std::shared_ptr<const Program> program, vm::Profiling profiling)
      : executable_(std::move(program), profiling) {}

  std::span<const ParameterInfo> parameters() const override {
    return executable_.program().parameters;
  }

  Revisions revisions() const override { return executable_.program().revisions; }
  std::optional<ModelClock> clock() const override { return executable_.program().clock; }
  bool depends_on_warmup() const override {
    return executable_.program().processes_read_statistics;
  }

  std::vector<int> drawn_parameters() const override {
    return DrawnParameters(executable_.program());
  }

  Binder NewBinder(const RunSettings& settings) const override {
    return std::bind_front(&ScriptBinder::Advance,
                           std::make_shared<ScriptBinder>(executable_, interner_, settings));
  }

  std::unique_ptr<Replicator> NewReplicator() const override {
    return std::make_unique<ScriptReplicator>(executable_);
  }

 private:
  vm::Executable executable_;
  mutable Interner interner_;
};

}  // namespace

std::shared_ptr<const Model> NewScriptModel(std::shared_ptr<const Program> program) {
  return std::make_shared<ScriptModel>(std::move(program));
}

std::shared_ptr<const Model> NewProfiledModel(std::shared_ptr<const Program> program,
                                              int own_modules) {
  return std::make_shared<ScriptModel>(std::move(program), vm::Profiling{own_modules});
}

WorkByLine ProfileOf(const Replicator& replicator) {
  return dynamic_cast<const ScriptReplicator&>(replicator).Profile();
}

}  // namespace manyrun
