// Reads a model's file, and those of the modules that it imports.

#ifndef MANYRUN_CLIENT_SPEC_MODEL_FILES_H_
#define MANYRUN_CLIENT_SPEC_MODEL_FILES_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/input/file_source.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::client {

bool HasModelExtension(const std::string& path);

// Sets the spec's model, and adds each file beside it that it imports, directly or through others,
// unless the spec already has a module of that name. A missing module is left for the compiler to
// report. Appends the paths to `files_read`.
absl::Status ReadModel(const std::string& path, const FileSource& files, v1::ExperimentSpec& spec,
                       std::vector<std::string>& files_read);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_MODEL_FILES_H_
