#include "engine/experiment/native_model.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "engine/model/native/native_replicator.h"

namespace manyrun::native {
namespace {

class NativeModel final : public Model {
 public:
  NativeModel(std::vector<Parameter> parameters, Constructor constructor)
      : constructor_(constructor) {
    for (Parameter& parameter : parameters) {
      if (std::ranges::count(infos_, parameter.info.name, &ParameterInfo::name) > 0) {
        refusal_ = {.message = "two parameters are called `" + parameter.info.name + "`"};
      }
      infos_.push_back(std::move(parameter.info));
      defaults_.push_back(std::move(parameter.value));
    }
  }

  std::span<const ParameterInfo> parameters() const override { return infos_; }

  Binder NewBinder(const RunSettings& settings) const override {
    return [this, settings, last = std::shared_ptr<const BoundModel>()](
               auto values, const std::atomic<bool>& /*cancelled*/) mutable {
      auto bound = std::make_shared<BoundNativeModel>();
      for (size_t i = 0; i < defaults_.size(); ++i) {
        bound->parameters.push_back(values[i].value_or(defaults_[i]));
      }
      bound->refusal = refusal_;
      NativeReplicator(infos_, constructor_).Describe(*bound, settings);
      if (last != nullptr && *last->metrics == *bound->metrics && *last->series == *bound->series) {
        bound->metrics = last->metrics;
        bound->series = last->series;
      }
      return last = bound;
    };
  }

  std::unique_ptr<Replicator> NewReplicator() const override {
    return std::make_unique<NativeReplicator>(infos_, constructor_);
  }

 private:
  Constructor constructor_;
  std::vector<ParameterInfo> infos_;
  std::vector<ParameterValue> defaults_;
  std::optional<Diagnostic> refusal_;
};

}  // namespace

Parameter NumberParameter(std::string name, double value) { return {{std::move(name), 0}, value}; }

Parameter ListParameter(std::string name, std::vector<double> values) {
  return {{std::move(name), 1},
          std::make_shared<const NumberList>(NumberList{.numbers = std::move(values)})};
}

Parameter TableParameter(std::string name, const std::vector<std::vector<double>>& rows) {
  NumberList table;
  for (const std::vector<double>& row : rows) table.lists.push_back({.numbers = row});
  return {{std::move(name), 2}, std::make_shared<const NumberList>(std::move(table))};
}

std::shared_ptr<const Model> MakeModel(std::vector<Parameter> parameters, Constructor constructor) {
  return std::make_shared<NativeModel>(std::move(parameters), constructor);
}

}  // namespace manyrun::native
