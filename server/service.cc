#include "server/service.h"

#include <new>
#include <string>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "manyrun/v1/cluster.grpc.pb.h"
#include "manyrun/v1/service.grpc.pb.h"
#include "proto/status_macros.h"
#include "server/calls.h"
#include "server/limits.h"
#include "server/reply_stream.h"
#include "server/text.h"

namespace manyrun::server {
namespace {

using grpc::ServerContext;
using grpc::ServerSplitStreamer;
using grpc::ServerUnaryStreamer;

// Clients accept 8 kB of metadata, in which a byte of the message may take three.
constexpr size_t kMaxStatusBytes = 2000;
constexpr char kMillisecondsToRetry[] = "1000";

// What is done around every call.
template <typename Work>
grpc::Status Attend(Host& host, ServerContext& context, Switchboard::Kind kind, Call& call,
                    Work work) {
  absl::Status status;
  try {
    const auto line = host.switchboard.Connect(kind, call, [&] { return context.IsCancelled(); });
    status = line.ok() ? work() : MarkBusy(line.status());
  } catch (const std::bad_alloc&) {
    status = MarkBusy(absl::ResourceExhaustedError("the server ran out of memory"));
  } catch (const std::system_error& error) {
    status = MarkBusy(
        absl::ResourceExhaustedError(absl::StrCat("the server has run out: ", error.what())));
  }
  host.memory.TrimSoon();
  if (call.abandoned()) status = call.reason();
  if (IsBusy(status)) context.AddTrailingMetadata("grpc-retry-pushback-ms", kMillisecondsToRetry);
  if (!status.ok() && !absl::IsCancelled(status)) {
    host.log.Info("refused",
                  {{"peer", context.peer()},
                   {"error", status.ToString(absl::StatusToStringMode::kWithNoExtraData)}});
  }
  return {static_cast<grpc::StatusCode>(status.code()),
          Abridge(std::string(status.message()), kMaxStatusBytes)};
}

// The streamed forms of the methods leave reading the request to us. So a call that is refused
// costs no memory, and a request that does not parse gets more than INTERNAL and no message.
template <typename Request, typename Stream, typename Replies>
absl::Status ReadAndHandle(Host& host, Stream& stream, Replies& replies) {
  Request request;
  if constexpr (requires { request.spec(); }) {
    MANYRUN_RETURN_IF_ERROR(MarkBusy(host.memory.AdmitWork()));
  }
  if (!stream.Read(&request)) {
    return absl::InvalidArgumentError(
        "the request does not parse: its text must be UTF-8, and its lists nested at most 40 deep");
  }
  if (std::cmp_greater(request.ByteSizeLong(), host.limits.max_request_mb * kMegabyte)) {
    return PastLimit("the request is too large", host.limits, &ServerLimits::max_request_mb);
  }
  return Handle(host, std::move(request), replies);
}

template <typename Request, typename Response>
grpc::Status Serve(Host& host, ServerContext& context,
                   ServerSplitStreamer<Request, Response>& stream,
                   Switchboard::Kind kind = Switchboard::kStream) {
  ReplyStream<Response> replies([&](const Response& reply) { return stream.Write(reply); });
  return Attend(host, context, kind, replies,
                [&] { return ReadAndHandle<Request>(host, stream, replies); });
}

template <typename Request, typename Response>
grpc::Status Serve(Host& host, ServerContext& context,
                   ServerUnaryStreamer<Request, Response>& stream) {
  Reply<Response> reply;
  grpc::Status status = Attend(host, context, Switchboard::kBrief, reply,
                               [&] { return ReadAndHandle<Request>(host, stream, reply); });
  if (status.ok()) stream.Write(reply.message, {});
  return status;
}

class ExperimentService final : public v1::ExperimentService::StreamedService {
 public:
  explicit ExperimentService(Host& host) : host_(host) {}

  grpc::Status StreamedRun(ServerContext* context,
                           ServerSplitStreamer<v1::RunRequest, v1::RunResponse>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedSubmit(
      ServerContext* context,
      ServerUnaryStreamer<v1::SubmitRequest, v1::ExperimentInfo>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedWatch(
      ServerContext* context,
      ServerSplitStreamer<v1::WatchRequest, v1::RunResponse>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedGet(ServerContext* context,
                           ServerSplitStreamer<v1::GetRequest, v1::GetResponse>* stream) override {
    return Serve(host_, *context, *stream, Switchboard::kBrief);
  }

  grpc::Status StreamedList(
      ServerContext* context,
      ServerUnaryStreamer<v1::ListRequest, v1::ListResponse>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedCancel(
      ServerContext* context,
      ServerUnaryStreamer<v1::CancelRequest, v1::ExperimentInfo>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedDelete(
      ServerContext* context,
      ServerUnaryStreamer<v1::DeleteRequest, v1::DeleteResponse>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedExtend(
      ServerContext* context,
      ServerUnaryStreamer<v1::ExtendRequest, v1::ExperimentInfo>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedBackup(
      ServerContext* context,
      ServerSplitStreamer<v1::BackupRequest, v1::BackupResponse>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedValidate(
      ServerContext* context,
      ServerSplitStreamer<v1::ValidateRequest, v1::ValidateResponse>* stream) override {
    return Serve(host_, *context, *stream);
  }

  grpc::Status StreamedTrace(
      ServerContext* context,
      ServerSplitStreamer<v1::TraceRequest, v1::TraceResponse>* stream) override {
    return Serve(host_, *context, *stream);
  }

 private:
  Host& host_;
};

class ClusterService final : public v1::ClusterService::StreamedService {
 public:
  explicit ClusterService(Host& host) : host_(host) {}

  grpc::Status Borrow(
      ServerContext* context,
      grpc::ServerReaderWriter<v1::BorrowResponse, v1::BorrowRequest>* stream) override {
    ReplyStream<v1::BorrowResponse> replies(
        [&](const v1::BorrowResponse& reply) { return stream->Write(reply); });
    const auto read = [&](v1::BorrowRequest& request) { return stream->Read(&request); };
    return Attend(host_, *context, Switchboard::kStream, replies,
                  [&] { return HandleBorrow(host_, read, replies); });
  }

  grpc::Status StreamedWork(
      ServerContext* context,
      ServerSplitStreamer<v1::WorkRequest, v1::WorkResponse>* stream) override {
    return Serve(host_, *context, *stream);
  }

 private:
  Host& host_;
};

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> NewServices(Host& host) {
  std::vector<std::unique_ptr<grpc::Service>> services;
  services.push_back(std::make_unique<ExperimentService>(host));
  services.push_back(std::make_unique<ClusterService>(host));
  return services;
}

}  // namespace manyrun::server
