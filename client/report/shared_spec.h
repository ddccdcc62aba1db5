#ifndef MANYRUN_CLIENT_REPORT_SHARED_SPEC_H_
#define MANYRUN_CLIENT_REPORT_SHARED_SPEC_H_

#include <string>

#include "manyrun/v1/results.pb.h"

namespace manyrun::client {

// Prepares a spec for a report that may be sent to others. It removes the sender's folders from
// paths, and replaces each long list that came from a file with that file's name.
void PrepareToShare(v1::ExperimentSpec& spec);
// Removes the folders from the names of its files.
void PrepareToShare(v1::Diagnostic& diagnostic);

std::string WithoutFolder(const std::string& path);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPORT_SHARED_SPEC_H_
