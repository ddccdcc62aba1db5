#include "server/transport/grpc_services.h"

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "manyrun/v1/access.grpc.pb.h"
#include "manyrun/v1/cluster.grpc.pb.h"
#include "manyrun/v1/document.grpc.pb.h"
#include "manyrun/v1/service.grpc.pb.h"
#include "proto/status_macros.h"
#include "server/base/log.h"
#include "server/base/reply_stream.h"
#include "server/base/server_limits.h"
#include "server/base/valid_utf8.h"
#include "server/service/permissions.h"
#include "server/service/service.h"
#include "server/transport/access.h"

namespace manyrun::server {
namespace {

using grpc::ServerContext;
using grpc::ServerSplitStreamer;
using grpc::ServerUnaryStreamer;

// Clients accept 8 kB of metadata, and percent-encoding can triple the size of a status message.
constexpr size_t kMaxStatusBytes = 2000;
constexpr char kMillisecondsToRetry[] = "1000";

// The first that the call carries.
std::optional<std::string> TokenOf(const ServerContext& context) {
  for (const auto& [key, value] : context.client_metadata()) {
    if (key != "authorization") continue;
    if (auto token = BearerToken({value.data(), value.size()})) return token;
  }
  return std::nullopt;
}

// Passes a gRPC call to the service, and its outcome back to gRPC.
class CallAdapter {
 public:
  CallAdapter(Service& service, Log& log) : service_(service), log_(log) {}

  // One request, and a stream of replies.
  template <typename Request, typename Response>
  grpc::Status Serve(ServerContext& context, ServerSplitStreamer<Request, Response>& stream,
                     CallRegistry::CallKind kind = CallRegistry::kStream) {
    ReplyStream<Response> replies([&](const Response& reply) { return stream.Write(reply); });
    return Run<Request>(context, kind, replies,
                        [&] { return ReadAndHandle<Request>(stream, replies); });
  }

  // One request, and one reply.
  template <typename Request, typename Response>
  grpc::Status Serve(ServerContext& context, ServerUnaryStreamer<Request, Response>& stream) {
    UnaryReply<Response> reply;
    grpc::Status status = Run<Request>(context, CallRegistry::kShort, reply,
                                       [&] { return ReadAndHandle<Request>(stream, reply); });
    if (status.ok()) stream.Write(reply.message, {});
    return status;
  }

  // A stream in each direction.
  template <typename Request, typename Response>
  grpc::Status Serve(ServerContext& context, grpc::ServerReaderWriter<Response, Request>& stream) {
    ReplyStream<Response> replies([&](const Response& reply) { return stream.Write(reply); });
    const auto read = [&](Request& request) { return stream.Read(&request); };
    return Run<Request>(context, CallRegistry::kStream, replies,
                        [&] { return service_.Handle(read, replies); });
  }

 private:
  template <typename Request>
  grpc::Status Run(ServerContext& context, CallRegistry::CallKind kind, CallContext& call,
                   const std::function<absl::Status()>& handle) {
    const CallRegistry::Peer peer{.has_disconnected = [&] { return context.IsCancelled(); },
                                  .disconnect = [&] { context.TryCancel(); }};
    return Finish(context, call, service_.RunCall(kind, call, TokenOf(context), peer, [&] {
      MANYRUN_RETURN_IF_ERROR(AuthorizeMethod<Request>(call.caller()));
      return handle();
    }));
  }

  grpc::Status Finish(ServerContext& context, const CallContext& call, const absl::Status& status) {
    if (IsBusy(status)) context.AddTrailingMetadata("grpc-retry-pushback-ms", kMillisecondsToRetry);
    if (!status.ok() && !absl::IsCancelled(status)) {
      log_.Info("refused",
                {{"peer", context.peer()},
                 {"by", call.caller().name},
                 {"error", status.ToString(absl::StatusToStringMode::kWithNoExtraData)}});
    }
    return {static_cast<grpc::StatusCode>(status.code()),
            Abridge(std::string(status.message()), kMaxStatusBytes)};
  }

  // The services use gRPC's "streamed" form of each method, which leaves it to us to read the
  // request. A call that is refused then costs no memory, and a request that does not parse gets a
  // useful error instead of INTERNAL with no message.
  template <typename Request, typename Stream, typename Replies>
  absl::Status ReadAndHandle(Stream& stream, Replies& replies) {
    Request request;
    if constexpr (
        requires { request.spec(); } || requires { request.data(); } ||
        requires { request.files(); } || requires { request.result(); }) {
      MANYRUN_RETURN_IF_ERROR(service_.AdmitSpec());
    }
    if (!stream.Read(&request)) {
      return absl::InvalidArgumentError(
          "the request does not parse: its text must be UTF-8, and its lists nested at most 40 "
          "deep");
    }
    // The token may have been revoked while the client held back its request.
    MANYRUN_RETURN_IF_ERROR(replies.reason());
    MANYRUN_RETURN_IF_ERROR(AuthorizeRequest(replies.caller(), request));
    MANYRUN_RETURN_IF_ERROR(service_.CheckRequestSize(request.ByteSizeLong()));
    return service_.Handle(std::move(request), replies);
  }

  Service& service_;
  Log& log_;
};

class GrpcExperimentService final : public v1::ExperimentService::StreamedService {
 public:
  explicit GrpcExperimentService(CallAdapter adapter) : adapter_(adapter) {}

  grpc::Status StreamedRun(ServerContext* context,
                           ServerSplitStreamer<v1::RunRequest, v1::RunResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedSubmit(
      ServerContext* context,
      ServerUnaryStreamer<v1::SubmitRequest, v1::ExperimentInfo>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedWatch(
      ServerContext* context,
      ServerSplitStreamer<v1::WatchRequest, v1::RunResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedGet(ServerContext* context,
                           ServerSplitStreamer<v1::GetRequest, v1::GetResponse>* stream) override {
    return adapter_.Serve(*context, *stream, CallRegistry::kShort);
  }

  grpc::Status StreamedList(
      ServerContext* context,
      ServerUnaryStreamer<v1::ListRequest, v1::ListResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedCancel(
      ServerContext* context,
      ServerUnaryStreamer<v1::CancelRequest, v1::ExperimentInfo>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedDelete(
      ServerContext* context,
      ServerUnaryStreamer<v1::DeleteRequest, v1::DeleteResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedExtend(
      ServerContext* context,
      ServerUnaryStreamer<v1::ExtendRequest, v1::ExperimentInfo>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedBackup(
      ServerContext* context,
      ServerSplitStreamer<v1::BackupRequest, v1::BackupResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedValidate(
      ServerContext* context,
      ServerSplitStreamer<v1::ValidateRequest, v1::ValidateResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedLog(ServerContext* context,
                           ServerSplitStreamer<v1::LogRequest, v1::LogResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedProfile(
      ServerContext* context,
      ServerSplitStreamer<v1::ProfileRequest, v1::ProfileResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedFit(ServerContext* context,
                           ServerSplitStreamer<v1::FitRequest, v1::FitResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedTrace(
      ServerContext* context,
      ServerSplitStreamer<v1::TraceRequest, v1::TraceResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

 private:
  CallAdapter adapter_;
};

class GrpcClusterService final : public v1::ClusterService::StreamedService {
 public:
  explicit GrpcClusterService(CallAdapter adapter) : adapter_(adapter) {}

  grpc::Status Borrow(
      ServerContext* context,
      grpc::ServerReaderWriter<v1::BorrowResponse, v1::BorrowRequest>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedWork(
      ServerContext* context,
      ServerSplitStreamer<v1::WorkRequest, v1::WorkResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

 private:
  CallAdapter adapter_;
};

class GrpcAccessService final : public v1::AccessService::StreamedService {
 public:
  explicit GrpcAccessService(CallAdapter adapter) : adapter_(adapter) {}

  grpc::Status StreamedWhoAmI(
      ServerContext* context,
      ServerUnaryStreamer<v1::WhoAmIRequest, v1::TokenInfo>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedAddToken(
      ServerContext* context,
      ServerUnaryStreamer<v1::AddTokenRequest, v1::AddTokenResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedListTokens(
      ServerContext* context,
      ServerUnaryStreamer<v1::ListTokensRequest, v1::ListTokensResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedRevokeToken(
      ServerContext* context,
      ServerUnaryStreamer<v1::RevokeTokenRequest, v1::TokenInfo>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

 private:
  CallAdapter adapter_;
};

class GrpcDocumentService final : public v1::DocumentService::StreamedService {
 public:
  explicit GrpcDocumentService(CallAdapter adapter) : adapter_(adapter) {}

  grpc::Status StreamedReadSpec(
      ServerContext* context,
      ServerSplitStreamer<v1::ReadSpecRequest, v1::ReadSpecResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

  grpc::Status StreamedReport(
      ServerContext* context,
      ServerSplitStreamer<v1::ReportRequest, v1::ReportResponse>* stream) override {
    return adapter_.Serve(*context, *stream);
  }

 private:
  CallAdapter adapter_;
};

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> NewGrpcServices(Service& service, Log& log) {
  std::vector<std::unique_ptr<grpc::Service>> services;
  services.push_back(std::make_unique<GrpcExperimentService>(CallAdapter(service, log)));
  services.push_back(std::make_unique<GrpcClusterService>(CallAdapter(service, log)));
  services.push_back(std::make_unique<GrpcAccessService>(CallAdapter(service, log)));
  services.push_back(std::make_unique<GrpcDocumentService>(CallAdapter(service, log)));
  return services;
}

}  // namespace manyrun::server
