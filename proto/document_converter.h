// The work behind manyrun.v1.DocumentService. The readers and the report are the client's code, so
// client/uploads/ implements this, and the program hands it to the server.

#ifndef MANYRUN_PROTO_DOCUMENT_CONVERTER_H_
#define MANYRUN_PROTO_DOCUMENT_CONVERTER_H_

#include <atomic>
#include <string>

#include "absl/status/statusor.h"
#include "manyrun/v1/document.pb.h"

namespace manyrun {

// Thread-safe. UNAVAILABLE means that too much is in progress, and the call may be tried again.
class DocumentConverter {
 public:
  struct Call {
    const std::string& user;
    const std::atomic<bool>& abandoned;  // Once it is set, the answer no longer matters.
  };

  virtual ~DocumentConverter() = default;

  virtual absl::StatusOr<v1::ReadSpecResponse> Convert(const v1::ReadSpecRequest& request,
                                                       const Call& call) = 0;
  virtual absl::StatusOr<v1::ReportResponse> Convert(const v1::ReportRequest& request,
                                                     const Call& call) = 0;
};

}  // namespace manyrun

#endif  // MANYRUN_PROTO_DOCUMENT_CONVERTER_H_
