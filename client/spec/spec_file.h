#ifndef MANYRUN_CLIENT_SPEC_SPEC_FILE_H_
#define MANYRUN_CLIENT_SPEC_SPEC_FILE_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/input/source.h"
#include "client/spec/spec_reader.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::client {

// A spec ready to send, and where its fields came from.
struct SpecFile {
  // Reads a spec (.yaml, .yml, .json) and the model that it names, or a bare model (.sim, .py).
  // Every file comes from `files`.
  static absl::StatusOr<SpecFile> Load(const std::string& path,
                                       const FileSource& files = FileSource::Disk());

  // Adds the line and column to a server's error about a field, such as "sweep.gap: ...". Any other
  // status is returned unchanged.
  absl::Status Locate(const absl::Status& status) const;

  v1::ExperimentSpec spec;
  std::vector<std::string> files_read;  // The paths of the spec, its model, modules and data.
  bool is_bare_model = false;
  Source source;  // Empty for a bare model.
  FieldOffsets offsets;
};

bool HasSpecExtension(const std::string& path);

// Whether a server's error is about the field at `path`, or something inside it.
bool IsAboutField(const absl::Status& status, const std::string& path);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_SPEC_FILE_H_
