// Offers models from a shared library, for `manyrun run --plugin FILE.so`. One file of the library
// has:
//
//   MANYRUN_PLUGIN(models) { models.Add<Shop>("shop"); }

#ifndef MANYRUN_ENGINE_EXPERIMENT_NATIVE_PLUGIN_H_
#define MANYRUN_ENGINE_EXPERIMENT_NATIVE_PLUGIN_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "engine/experiment/native_model.h"  // IWYU pragma: export
#include "engine/model/model.h"

namespace manyrun::native {

class PluginModels {
 public:
  using Entry = std::pair<std::string, std::shared_ptr<const Model>>;

  // `name` is what a spec gives as `native`.
  template <typename T>
  void Add(std::string name) {
    entries_.emplace_back(std::move(name), MakeModel<T>());
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

// Increment this when model.h, or a type that it uses, changes in a way that the sizes below do not
// detect.
inline constexpr uint64_t kPluginInterface = 5;

// What a plugin exports. `interface` stays first, so that any program can read any plugin's.
struct PluginManifest {
  // Plugin and program must agree on these types, and on how the standard library lays them out.
  uint64_t interface = kPluginInterface;
  std::array<uint64_t, 8> sizes = {
      sizeof(std::string), sizeof(std::vector<double>), sizeof(BoundModel), sizeof(RunSettings),
      sizeof(Outcome),     sizeof(MetricInfo),          sizeof(TraceEvent), sizeof(TraceSink)};
  void (*add_models)(PluginModels&) = nullptr;
};

inline constexpr const char* kPluginSymbol = "manyrun_plugin_manifest";

}  // namespace manyrun::native

#define MANYRUN_PLUGIN(models)                                                         \
  static void ManyrunAddModels(::manyrun::native::PluginModels&);                      \
  extern "C" [[gnu::visibility(                                                        \
      "default")]] const ::manyrun::native::PluginManifest manyrun_plugin_manifest = { \
      .add_models = ManyrunAddModels};                                                 \
  static void ManyrunAddModels(::manyrun::native::PluginModels& models)

#endif  // MANYRUN_ENGINE_EXPERIMENT_NATIVE_PLUGIN_H_
