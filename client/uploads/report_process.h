// Writes the report of a result that someone has uploaded.
//
// The report's code is written for results that a server made. An uploaded one may contradict
// itself, or be made so that its page is enormous. So `manyrun report` writes it, in a process with
// limits of its own, which can also be stopped at any moment.

#ifndef MANYRUN_CLIENT_UPLOADS_REPORT_PROCESS_H_
#define MANYRUN_CLIENT_UPLOADS_REPORT_PROCESS_H_

#include <atomic>
#include <string>

#include "absl/status/statusor.h"
#include "manyrun/v1/document.pb.h"

namespace manyrun::client {

absl::StatusOr<std::string> WriteReportInChild(const v1::ReportRequest& request,
                                               const std::atomic<bool>& abandoned);

}  // namespace manyrun::client

#endif  // MANYRUN_CLIENT_UPLOADS_REPORT_PROCESS_H_
