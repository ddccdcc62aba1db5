#include "client/web/api.h"

#include <fmt/core.h>
#include <google/protobuf/struct.pb.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "client/format/json.h"
#include "client/input/source.h"
#include "client/replay/replay.h"
#include "client/spec/spec_file.h"
#include "client/spec/uploaded_files.h"
#include "client/text/display_text.h"
#include "client/web/catalogue.h"
#include "client/web/digest.h"
#include "client/web/downloads.h"
#include "client/web/embedded_files.h"
#include "client/web/http/listener.h"
#include "client/web/rpc_relay.h"
#include "common/text/utf8.h"
#include "proto/status_macros.h"

namespace manyrun::client {
namespace {

constexpr int kMaxCalls = 288;
static_assert(kMaxCalls < kMaxConnections);
constexpr uint64_t kLargeBodyBytes = uint64_t{1} << 20;
constexpr uint64_t kMaxSessionBytes = 1024;
constexpr uint64_t kMaxViewerBytes = 64 << 10;  // A viewer's requests only name what is stored.
// How long a call other than Watch waits for a lost server: enough for a restart.
constexpr std::chrono::seconds kShortPatience(10);
constexpr char kCloseATab[] = "close a tab, or try again soon";
// Browsers never show or run a file of this type.
constexpr char kBytesType[] = "application/octet-stream";

std::string BearerToken(const HttpRequest& request) {
  constexpr char kScheme[] = "Bearer ";
  const std::string header = request.Header("Authorization");
  return absl::StartsWithIgnoreCase(header, kScheme) ? header.substr(sizeof kScheme - 1) : "";
}

absl::Status Reserve(Quota& quota, const v1::TokenInfo& user, HttpRequest& request) {
  MANYRUN_LET(lease, quota.Take(user.name()));
  request.Hold(std::move(lease));
  return absl::OkStatus();
}

HttpResponse BodyTooLarge(const std::string& limit) {
  return HttpResponse::Error(absl::ResourceExhaustedError("the request is larger than " + limit),
                             413);
}

}  // namespace

WebApi::WebApi(Client client, Desk* desk)
    : client_(std::move(client)),
      desk_(desk),
      calls_("calls in progress", kMaxCalls, 96, kCloseATab),
      streams_("open streams", 192, 64, kCloseATab),
      large_bodies_("large uploads in progress", 12, 6),
      spec_readings_(Quota::OfSpecReadings()) {}

HttpResponse WebApi::Handle(const std::string& route, HttpRequest& request) {
  Answer answer = Dispatch(route, request);
  return answer.ok() ? *std::move(answer) : HttpResponse::Error(answer.status());
}

WebApi::Answer WebApi::Dispatch(const std::string& route, HttpRequest& request) {
  struct Route {
    std::string_view method;
    std::string_view name;  // One that ends with a slash is a prefix.
    Answer (WebApi::*answer)(Call&);
  };
  static constexpr Route kRoutes[] = {
      {"GET", "about", &WebApi::About},     {"GET", "examples/", &WebApi::Example},
      {"GET", "files", &WebApi::ListFiles}, {"GET", "files/", &WebApi::GetFile},
      {"PUT", "files/", &WebApi::PutFile},  {"POST", "spec", &WebApi::ReadSpec},
      {"POST", "rpc/", &WebApi::Rpc},       {"GET", "experiments/", &WebApi::Experiment},
      {"POST", "replay", &WebApi::Replay}};

  if (desk_ != nullptr && route == "session" && request.method == "POST")
    return OpenSession(request);
  MANYRUN_LET(call, Authenticate(request));
  if (request.body_size > kMaxRequestBytes) {
    return BodyTooLarge(fmt::format("{} MB", kMaxRequestBytes >> 20));
  }
  if (desk_ == nullptr && request.body_size > kMaxViewerBytes && call.user.role() < v1::RUN) {
    return absl::PermissionDeniedError("sending a spec needs a token with the role 'run'");
  }
  if (desk_ == nullptr && route.starts_with("files")) {
    return absl::NotFoundError("a shared page has no folder");
  }
  MANYRUN_RETURN_IF_ERROR(Reserve(calls_, call.user, request));
  if (request.body_size > kLargeBodyBytes) {
    MANYRUN_RETURN_IF_ERROR(Reserve(large_bodies_, call.user, request));
  }
  for (const Route& each : kRoutes) {
    const bool matches =
        each.name.ends_with('/') ? route.starts_with(each.name) : route == each.name;
    if (!matches || each.method != request.method) continue;
    call.rest = route.substr(each.name.size());
    return (this->*each.answer)(call);
  }
  return absl::NotFoundError(fmt::format("there is no call {} {}", request.method, request.path));
}

absl::StatusOr<WebApi::Call> WebApi::Authenticate(HttpRequest& request) const {
  const std::string token = BearerToken(request);
  if (desk_ != nullptr) {
    if (desk_->sign_in.Accepts(token)) return Call{request, client_, desk_->user};
    return absl::UnauthenticatedError(
        "this browser is not signed in; press Enter where 'manyrun ui' is running, and open the "
        "link that it prints");
  }
  absl::Status refusal = absl::UnauthenticatedError(
      token.empty() ? "the call has no token" : "the token is not one of this server's");
  if (!std::ranges::all_of(token, absl::ascii_isgraph)) return refusal;
  const Client client = client_.WithToken(token);
  const absl::StatusOr<v1::TokenInfo> user = client.WhoAmI(request.stop);
  if (user.ok()) return Call{request, client, *user};
  return absl::IsUnauthenticated(user.status()) ? refusal : user.status();
}

WebApi::Answer WebApi::OpenSession(HttpRequest& request) {
  if (request.body_size > kMaxSessionBytes) return BodyTooLarge("a code");
  MANYRUN_LET(body, request.ReadBody());
  google::protobuf::Struct fields;
  MANYRUN_RETURN_IF_ERROR(ParseJson(body, fields));
  MANYRUN_LET(token, desk_->sign_in.Redeem((*fields.mutable_fields())["code"].string_value()));
  return HttpResponse::Json(fmt::format(R"({{"token": "{}"}})", token));
}

WebApi::Answer WebApi::About(Call& call) {
  const std::filesystem::path folder = desk_ != nullptr ? desk_->folder->path() : "";
  return HttpResponse::Json(fmt::format(
      R"({{"shared": {}, "folder": {}, "folder_id": "{}", "open": {}, "version": "{}", "name": {}, )"
      R"("role": "{}", {}}})",
      desk_ == nullptr, JsonString(Printable(folder.filename().string())),
      desk_ != nullptr ? HexDigest(folder.string()) : "",
      JsonString(desk_ != nullptr ? desk_->open_file : ""), MANYRUN_VERSION,
      JsonString(call.user.name()), absl::AsciiStrToLower(v1::Role_Name(call.user.role())),
      CatalogueJson()));
}

WebApi::Answer WebApi::Example(Call& call) {
  const auto file = ExampleFiles().find(call.rest);
  if (file == ExampleFiles().end()) {
    return absl::NotFoundError(fmt::format("no example has a file '{}'", call.rest));
  }
  return HttpResponse{.content_type = kBytesType, .body = std::string(file->second)};
}

WebApi::Answer WebApi::ListFiles(Call& /*call*/) {
  const WorkFolder::Listing listing = desk_->folder->List();
  const auto append = [](std::string* json, const WorkFolder::Entry& file) {
    *json += fmt::format(R"({{"path": {}, "size": {}, "etag": {}}})", JsonString(file.path),
                         file.size, JsonString(file.etag));
  };
  return HttpResponse::Json(fmt::format(R"({{"files": [{}], "truncated": {}}})",
                                        absl::StrJoin(listing.files, ", ", append),
                                        listing.is_truncated));
}

WebApi::Answer WebApi::GetFile(Call& call) {
  MANYRUN_LET(file, desk_->folder->Load(call.rest, kMaxRequestBytes));
  return HttpResponse{
      .content_type = kBytesType, .headers = {{"ETag", file.etag}}, .body = std::move(file.bytes)};
}

WebApi::Answer WebApi::PutFile(Call& call) {
  const std::string etag = call.request.Header("If-Match");
  const bool is_new = call.request.Header("If-None-Match") == "*";
  if (is_new == !etag.empty()) {
    return HttpResponse::Error(
        absl::FailedPreconditionError(
            "give either 'If-Match: ETAG', or 'If-None-Match: *' for a new file"),
        428);
  }
  MANYRUN_LET(bytes, call.request.ReadBody());
  const absl::StatusOr<std::string> saved =
      desk_->folder->Save(call.rest, bytes, is_new ? std::nullopt : std::optional(etag));
  if (absl::IsFailedPrecondition(saved.status())) return HttpResponse::Error(saved.status(), 412);
  if (!saved.ok()) return saved.status();
  return HttpResponse{.headers = {{"ETag", *saved}},
                      .body = fmt::format(R"({{"etag": {}}})", JsonString(*saved))};
}

WebApi::Answer WebApi::ReadSpec(Call& call) {
  if (call.user.role() < v1::RUN) {
    return absl::PermissionDeniedError("reading a spec needs a token with the role 'run'");
  }
  MANYRUN_LET(parts, call.request.ReadForm());
  const absl::StatusOr<std::shared_ptr<void>> reading = spec_readings_.Take(call.user.name());
  if (!reading.ok()) return reading.status();
  UploadedFiles files(desk_ != nullptr ? desk_->folder.get() : nullptr);
  std::string entry;
  for (const FormPart& part : parts) {
    if (part.name == "entry") entry = part.bytes;
    if (part.name == "file") MANYRUN_RETURN_IF_ERROR(files.Add(part.file_name, part.bytes));
  }
  if (entry.empty() || ValidUtf8Bytes(entry) < entry.size()) {
    return absl::InvalidArgumentError(
        "expected a part 'entry', with the path of a spec or a model");
  }
  MANYRUN_LET(file, SpecFile::Load(entry, files));
  if (file.spec.ByteSizeLong() > kMaxRequestBytes) {
    return absl::InvalidArgumentError(fmt::format(
        "with its files, the spec is over {} MB, which is more than the page can send; use "
        "'manyrun submit' instead",
        kMaxRequestBytes >> 20));
  }
  return HttpResponse::Json(fmt::format(R"({{"spec": {}}})", JsonLine(file.spec)));
}

WebApi::Answer WebApi::Rpc(Call& call) {
  if (IsLongCall(call.rest)) MANYRUN_RETURN_IF_ERROR(Reserve(streams_, call.user, call.request));
  MANYRUN_LET(body, call.request.ReadBody());
  RelayedCall relayed{
      .client = call.rest == "Watch" ? call.client : call.client.WithPatience(kShortPatience),
      .method = call.rest,
      .request = std::move(body),
      .wants_report = call.request.Parameter("view") == "report",
      .stop = call.request.stop};
  // The header keeps nginx from holding back the lines.
  return HttpResponse{.content_type = "application/x-ndjson",
                      .headers = {{"X-Accel-Buffering", "no"}},
                      .stream = std::bind_front(Relay, std::move(relayed))};
}

WebApi::Answer WebApi::Experiment(Call& call) {
  MANYRUN_RETURN_IF_ERROR(Reserve(streams_, call.user, call.request));
  const size_t slash = call.rest.find('/');
  return Download(call.client.WithPatience(kShortPatience), call.rest.substr(0, slash),
                  slash == std::string::npos ? "" : call.rest.substr(slash + 1), call.request);
}

WebApi::Answer WebApi::Replay(Call& call) {
  MANYRUN_RETURN_IF_ERROR(Reserve(streams_, call.user, call.request));
  MANYRUN_LET(body, call.request.ReadBody());
  v1::TraceRequest trace;
  MANYRUN_RETURN_IF_ERROR(ParseJson(body, trace));
  MANYRUN_LET(json, ReplayJson(call.client.WithPatience(kShortPatience), trace, call.request.stop));
  return HttpResponse::Json(std::move(json));
}

}  // namespace manyrun::client
