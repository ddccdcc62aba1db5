// Models written in C++. Such a model is a class, of which each replication gets a new object:
//
//   class Shop {
//    public:
//     static std::vector<native::Parameter> Parameters() {  // May be left out.
//       return {native::NumberParameter("gap", 4)};
//     }
//     // Makes the metrics, and schedules the first events.
//     explicit Shop(native::Simulation& sim);
//   };
//
//   std::shared_ptr<const Model> model = native::MakeModel<Shop>();
//
// Many replications run at once, so the objects must share nothing mutable. An exception from the
// constructor, an action or an output fails the replication.

#ifndef MANYRUN_ENGINE_EXPERIMENT_NATIVE_MODEL_H_
#define MANYRUN_ENGINE_EXPERIMENT_NATIVE_MODEL_H_

#include <memory>
#include <string>
#include <vector>

#include "engine/bytecode/parameter.h"
#include "engine/model/model.h"
#include "engine/model/native/native_simulation.h"  // IWYU pragma: export

namespace manyrun::native {

// Something that an experiment may set, and its default.
struct Parameter {
  ParameterInfo info;
  ParameterValue value;
};

Parameter NumberParameter(std::string name, double value);
Parameter ListParameter(std::string name, std::vector<double> values);
Parameter TableParameter(std::string name, const std::vector<std::vector<double>>& rows);

std::shared_ptr<const Model> MakeModel(std::vector<Parameter> parameters, Constructor constructor);

template <typename T>
std::shared_ptr<const Model> MakeModel() {
  const Constructor constructor = [](Simulation& sim) -> std::shared_ptr<void> {
    return std::make_shared<T>(sim);
  };
  if constexpr (requires { T::Parameters(); }) {
    return MakeModel(T::Parameters(), constructor);
  } else {
    return MakeModel({}, constructor);
  }
}

}  // namespace manyrun::native

#endif  // MANYRUN_ENGINE_EXPERIMENT_NATIVE_MODEL_H_
