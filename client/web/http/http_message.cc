#include "client/web/http/http_message.h"

#include <fmt/core.h>

#include <optional>

#include "absl/strings/str_join.h"
#include "client/format/json.h"
#include "client/input/file_diagnostics.h"

namespace manyrun::client {
namespace {

// The mapping of google/rpc/code.proto.
int HttpStatusOf(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kOutOfRange:
      return 400;
    case absl::StatusCode::kUnauthenticated:
      return 401;
    case absl::StatusCode::kPermissionDenied:
      return 403;
    case absl::StatusCode::kNotFound:
      return 404;
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kAborted:
      return 409;
    case absl::StatusCode::kResourceExhausted:
      return 429;
    case absl::StatusCode::kUnimplemented:
      return 501;
    case absl::StatusCode::kCancelled:  // A client that is still there sees it as a server stops.
    case absl::StatusCode::kUnavailable:
      return 503;
    case absl::StatusCode::kDeadlineExceeded:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

HttpResponse HttpResponse::Error(const absl::Status& error, int http_status) {
  HttpResponse response{.status = http_status != 0 ? http_status : HttpStatusOf(error.code()),
                        .body = ErrorJson(error)};
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

std::string ErrorJson(const absl::Status& error) {
  std::string places;
  if (const std::optional<Diagnostics> diagnostics = Diagnostics::Of(error)) {
    const auto append = [](std::string* json, const auto& each) { *json += JsonLine(each); };
    places = fmt::format(R"(, "file": {}, "diagnostics": [{}])", JsonString(diagnostics->file),
                         absl::StrJoin(diagnostics->list.diagnostics(), ", ", append));
  }
  return fmt::format(R"({{"error": {{"code": "{}", "message": {}{}}}}})",
                     absl::StatusCodeToString(error.code()),
                     JsonString(std::string(error.message())), places);
}

}  // namespace manyrun::client
