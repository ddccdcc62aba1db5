#ifndef MANYRUN_CLIENT_REPORT_SHARED_SPEC_H_
#define MANYRUN_CLIENT_REPORT_SHARED_SPEC_H_

#include <string>

#include "manyrun/v1/spec.pb.h"

namespace manyrun::client {

// Fits a spec for a page that is sent to others. It then names files without the sender's folders,
// and a long list that came from a file goes by that file's name alone.
void PrepareToShare(v1::ExperimentSpec& spec);

std::string WithoutFolder(const std::string& path);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_REPORT_SHARED_SPEC_H_
