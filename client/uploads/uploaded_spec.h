#ifndef MANYRUN_CLIENT_UPLOADS_UPLOADED_SPEC_H_
#define MANYRUN_CLIENT_UPLOADS_UPLOADED_SPEC_H_

#include <atomic>

#include "absl/status/statusor.h"
#include "manyrun/v1/document.pb.h"

namespace manyrun::client {

// The spec that the request's files make, or else the further files that it needs.
absl::StatusOr<v1::ReadSpecResponse> ReadUploadedSpec(const v1::ReadSpecRequest& request,
                                                      const std::atomic<bool>& abandoned);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_UPLOADS_UPLOADED_SPEC_H_
