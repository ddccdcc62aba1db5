#include "server/experiments/plugin.h"

#include <dlfcn.h>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/experiment/native_plugin.h"
#include "proto/status_macros.h"
#include "server/base/digest.h"
#include "server/base/files.h"

namespace manyrun::server {
namespace {

using native::PluginManifest;

absl::StatusOr<std::string> HashFile(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    return absl::InvalidArgumentError(error ? error.message() : "it is not a file");
  }
  const absl::StatusOr<std::string> bytes = ReadWholeFile(path);
  if (!bytes.ok()) return absl::InvalidArgumentError("it cannot be read");
  return Digest(*bytes);
}

absl::StatusOr<const PluginManifest*> OpenManifest(const std::filesystem::path& path) {
  // Never closed: models, and whatever they have made, point into the library's code.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return absl::InvalidArgumentError(dlerror());
  const auto* manifest = static_cast<const PluginManifest*>(dlsym(library, native::kPluginSymbol));
  if (manifest == nullptr) {
    return absl::InvalidArgumentError("it is a shared library, but has no MANYRUN_PLUGIN");
  }
  constexpr PluginManifest kExpected;
  if (manifest->interface != kExpected.interface) {
    return absl::InvalidArgumentError(
        "it was built against another version of manyrun; rebuild it against this one");
  }
  if (manifest->sizes != kExpected.sizes) {
    return absl::InvalidArgumentError(
        "it was built with another version of manyrun, another C++ standard library, or a flag "
        "such as _GLIBCXX_DEBUG; rebuild it as this program was built");
  }
  return manifest;
}

absl::StatusOr<native::PluginModels> ListModels(const PluginManifest& manifest) {
  native::PluginModels models;
  try {
    manifest.add_models(models);
  } catch (const std::exception& error) {
    return absl::InvalidArgumentError(absl::StrCat("it threw an exception: ", error.what()));
  } catch (...) {
    return absl::InvalidArgumentError("it threw something that is not a std::exception");
  }
  if (models.entries().empty()) return absl::InvalidArgumentError("it adds no model");
  return models;
}

absl::StatusOr<std::vector<PluginModel>> Load(const std::filesystem::path& path) {
  MANYRUN_LET(hash, HashFile(path));
  MANYRUN_LET(manifest, OpenManifest(path));
  MANYRUN_LET(listed, ListModels(*manifest));

  std::vector<PluginModel> models;
  for (const auto& [name, model] : listed.entries()) {
    if (name.empty()) return absl::InvalidArgumentError("it adds a model with no name");
    if (std::ranges::count(models, name, &PluginModel::name) > 0) {
      return absl::InvalidArgumentError(absl::StrCat("it adds two models called `", name, "`"));
    }
    models.push_back({name, model, hash});
  }
  return models;
}

}  // namespace

absl::StatusOr<std::vector<PluginModel>> LoadPlugin(const std::string& path) {
  // Given a bare name, dlopen would search the system's folders instead.
  auto models = Load(path.find('/') == std::string::npos ? "./" + path : path);
  if (models.ok()) return models;
  return absl::InvalidArgumentError(
      absl::StrCat("cannot load the plugin ", path, ": ", models.status().message()));
}

absl::StatusOr<std::vector<PluginModel>> LoadPlugins(const std::vector<std::string>& paths) {
  std::vector<PluginModel> models;
  for (const std::string& path : paths) {
    MANYRUN_LET(loaded, LoadPlugin(path));
    for (PluginModel& model : loaded) {
      if (std::ranges::count(models, model.name, &PluginModel::name) > 0) {
        return absl::InvalidArgumentError(
            absl::StrCat(path, ": a model called '", model.name, "' is already loaded"));
      }
      models.push_back(std::move(model));
    }
  }
  return models;
}

}  // namespace manyrun::server
