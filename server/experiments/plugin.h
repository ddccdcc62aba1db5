// Loads models written in C++ from a shared library.

#ifndef MANYRUN_SERVER_EXPERIMENTS_PLUGIN_H_
#define MANYRUN_SERVER_EXPERIMENTS_PLUGIN_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/model/model.h"

namespace manyrun::server {

struct PluginModel {
  std::string name;  // The value of a spec's `native` that selects it.
  std::shared_ptr<const Model> model;
  std::string file_hash;  // SHA-256 of the library, in hexadecimal.
};

// Runs the library's code with all the rights of this process, so `path` must come from whoever
// started the server, and never from a request. A path without a slash is a file in the working
// directory. The library is never unloaded. Thread-safe.
absl::StatusOr<std::vector<PluginModel>> LoadPlugin(const std::string& path);

// Loads each plugin in turn. Fails if two of their models have the same name.
absl::StatusOr<std::vector<PluginModel>> LoadPlugins(const std::vector<std::string>& paths);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_EXPERIMENTS_PLUGIN_H_
