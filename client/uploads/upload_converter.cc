#include "client/uploads/upload_converter.h"

#include <utility>

#include "client/uploads/quota.h"
#include "client/uploads/report_process.h"
#include "client/uploads/uploaded_spec.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

class UploadConverter final : public DocumentConverter {
 public:
  absl::StatusOr<v1::ReadSpecResponse> Convert(const v1::ReadSpecRequest& request,
                                               const Call& call) override {
    const auto place = readings_.Take(call.user);
    if (!place.ok()) return place.status();
    return ReadUploadedSpec(request, call.abandoned);
  }

  absl::StatusOr<v1::ReportResponse> Convert(const v1::ReportRequest& request,
                                             const Call& call) override {
    const auto place = reports_.Take(call.user);
    if (!place.ok()) return place.status();
    MANYRUN_LET(page, WriteReportInChild(request, call.abandoned));
    v1::ReportResponse reply;
    reply.set_page(std::move(page));
    return reply;
  }

 private:
  Quota readings_ = Quota::OfSpecReadings();
  Quota reports_{"reports being written", 4, 2};
};

}  // namespace

std::shared_ptr<DocumentConverter> NewUploadConverter() {
  return std::make_shared<UploadConverter>();
}

}  // namespace manyrun::client
