// Reads a document into a spec, guided by the spec's descriptor.

#ifndef MANYRUN_CLIENT_SPEC_SPEC_READER_H_
#define MANYRUN_CLIENT_SPEC_SPEC_READER_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/input/document.h"
#include "client/input/source.h"
#include "google/protobuf/message.h"
#include "google/protobuf/struct.pb.h"
#include "manyrun/v1/spec.pb.h"

namespace manyrun::client {

// Where fields were written, by paths such as "scenarios[1].parameters.doctors".
struct FieldPlace {
  size_t offset = 0;
  std::string row;  // Of a scenario that came from a file: "design.csv: row 3".
};
using FieldOffsets = std::map<std::string, FieldPlace>;

// Fills `spec` from `root`. Each field's type decides what a scalar means, so a name such as `123`
// or `no` stays text. Whole numbers cannot be negative, and the values of maps are read as by
// ReadValue. This and ReadValue add the files that they read to `files_read`.
absl::StatusOr<FieldOffsets> ReadSpec(const Source& source, const DocumentNode& root,
                                      v1::ExperimentSpec& spec,
                                      std::vector<std::string>& files_read);

// Reads a parameter's value, or an entry of `sweep`. True is 1, and {csv: FILE, column: NAME} is a
// list. A table, or a long list from a file, is stored in the `tables` of `spec`.
absl::StatusOr<google::protobuf::Value> ReadValue(const Source& source, const DocumentNode& node,
                                                  bool is_sweep, v1::ExperimentSpec& spec,
                                                  std::vector<std::string>& files_read);

// Sets a singular field that is not itself a message, or is a Value, from its text.
absl::Status SetScalar(google::protobuf::Message& message,
                       const google::protobuf::FieldDescriptor& field, const std::string& text);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_SPEC_SPEC_READER_H_
