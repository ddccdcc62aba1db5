#include "client/client.h"

#include <fmt/core.h>
#include <grpcpp/channel.h>

#include <optional>
#include <random>
#include <utility>

#include "client/input/file_diagnostics.h"
#include "client/rpc/backoff.h"
#include "client/rpc/connection.h"
#include "client/rpc/reply_reader.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "manyrun/v1/access.grpc.pb.h"
#include "manyrun/v1/service.grpc.pb.h"
#include "proto/status_macros.h"
#include "proto/trace_words.h"

namespace manyrun::client {
namespace {

using Stub = v1::ExperimentService::Stub;
using AccessStub = v1::AccessService::Stub;
using ChannelPointer = std::shared_ptr<grpc::Channel>;

// Deadlines for a server that is alive but stuck. Keepalive pings detect a dead one sooner.
constexpr std::chrono::minutes kUnaryDeadline(5);
constexpr std::chrono::seconds kHealthDeadline(5);
// Limits the retries of Submit, so that a spec whose plugin crashes the server does not crash it
// again after every restart.
constexpr int kMaxSubmissions = 5;

template <typename Reply>
absl::Status Notify(const Callback<Reply>& callback, const Reply& reply) {
  return callback ? callback(reply) : absl::OkStatus();
}

template <typename Reply>
absl::StatusOr<Reply> LastReply(const absl::Status& status, std::optional<Reply>& reply) {
  if (reply) return *std::move(reply);
  return status.ok() ? absl::DataLossError("the server ended the call without an answer") : status;
}

absl::Status Rejected(const v1::ExperimentSpec& spec, const v1::Rejection& rejection) {
  return Diagnostics{spec.model_name().empty() ? "model" : spec.model_name(), rejection}.ToStatus();
}

std::string NewRequestId() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

template <typename AnyStub, typename Request, typename Response>
Connection::CallResult CallUnary(Connection& connection,
                                 grpc::Status (AnyStub::*method)(grpc::ClientContext*,
                                                                 const Request&, Response*),
                                 const Request& request, Response& response,
                                 const std::stop_token& stop) {
  const auto rpc = [&](const ChannelPointer& channel, grpc::ClientContext& context) {
    context.set_deadline(std::chrono::system_clock::now() + kUnaryDeadline);
    AnyStub stub(channel);
    return (stub.*method)(&context, request, &response);
  };
  return connection.Call(rpc, stop);
}

// Makes a streaming call, and passes each reassembled reply to `handle` until that returns an
// error.
template <typename Request, typename Response, typename Handler>
absl::Status CallStreaming(Connection& connection,
                           std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(
                               grpc::ClientContext*, const Request&),
                           const Request& request, const std::stop_token& stop,
                           const Handler& handle) {
  absl::Status status;
  const auto rpc = [&](const ChannelPointer& channel, grpc::ClientContext& context) {
    Stub stub(channel);
    const auto reader = (stub.*method)(&context, request);
    bool has_result = false;
    for (ReplyReader<Response> replies(*reader); status.ok() && !has_result;) {
      const absl::StatusOr<std::shared_ptr<Response>> reply = replies.Next();
      if (reply.ok() && *reply == nullptr) break;
      status = reply.ok() ? handle(*reply) : reply.status();
      if constexpr (requires { (*reply)->has_result(); }) {
        has_result = reply.ok() && (*reply)->has_result();
      }
    }
    // A result is the last reply, so cancel the call without waiting while the server frees it.
    const bool ends_early = !status.ok() || has_result;
    if (ends_early) {
      context.TryCancel();
      for (Response unwanted; reader->Read(&unwanted);) {
      }
    }
    const grpc::Status end = reader->Finish();
    return ends_early ? grpc::Status::OK : end;
  };
  status.Update(connection.Call(rpc, stop).status);
  return status;
}

// Follows one experiment through the replies of one stream, or of several in turn.
struct Follower {
  absl::Status HandleReply(const std::shared_ptr<v1::RunResponse>& response) {
    switch (response->reply_case()) {
      case v1::RunResponse::kHeader:
        if (id) return absl::OkStatus();
        id = response->header().id();
        return Notify(callbacks.on_header, response->header());
      case v1::RunResponse::kOutcomes:
        if (response->outcomes().position() != cursor) {
          return absl::DataLossError(fmt::format("the server sent outcome {} when {} was due",
                                                 response->outcomes().position(), cursor));
        }
        cursor += response->outcomes().scenario_size();
        return Notify(callbacks.on_outcomes, response->outcomes());
      case v1::RunResponse::kProgress:
        return Notify(callbacks.on_progress, response->progress());
      case v1::RunResponse::kSnapshot:
        snapshot = ResultPointer(response, response->mutable_snapshot());
        return Notify(callbacks.on_snapshot, *snapshot);
      case v1::RunResponse::kResult:
        result = ResultPointer(response, response->mutable_result());
        if (head) (*result)->MergeFrom(*head);
        return absl::OkStatus();
      case v1::RunResponse::kFragment:
        if (!head) head.emplace(response->fragment()).clear_scenarios();
        snapshot = nullptr;
        return Notify(callbacks.on_fragment, ResultPointer(response, response->mutable_fragment()));
      default:
        return absl::OkStatus();
    }
  }

  const RunCallbacks& callbacks;
  uint64_t cursor = 0;
  std::optional<std::string> id;
  ResultPointer snapshot;
  std::optional<v1::Result> head;  // The first fragment, without its scenarios.
  std::optional<ResultPointer> result;
};

}  // namespace

absl::StatusOr<Client> Client::Connect(ConnectOptions options) {
  MANYRUN_LET(connection, Connection::Make(std::move(options)));
  return Client(std::move(connection));
}

Client::Client(ChannelPointer in_process)
    : Client(std::make_shared<Connection>(std::move(in_process))) {}

Client::Client(std::shared_ptr<Connection> connection)
    : connection_(std::move(connection)), patience_(connection_->options().patience) {}

Client Client::WithPatience(std::chrono::duration<double> patience) const {
  Client copy = *this;
  copy.patience_ = patience;
  return copy;
}

Client Client::WithToken(std::string token) const {
  Client copy = *this;
  copy.connection_ = connection_->WithToken(std::move(token));
  return copy;
}

absl::Status Client::Retry(const std::function<absl::Status(Backoff&)>& attempt,
                           const std::stop_token& stop) const {
  Backoff backoff(patience_);
  while (true) {
    absl::Status status = attempt(backoff);
    if (!absl::IsUnavailable(status) || !connection_->has_reached()) return status;
    if (!backoff.Wait(stop)) return stop.stop_requested() ? absl::CancelledError() : status;
  }
}

template <typename Response, typename Method, typename Request>
absl::StatusOr<Response> Client::RetryUnary(Method method, const Request& request,
                                            const std::stop_token& stop) const {
  Response response;
  const auto attempt = [&](Backoff&) {
    return CallUnary(*connection_, method, request, response, stop).status;
  };
  MANYRUN_RETURN_IF_ERROR(Retry(attempt, stop));
  return response;
}

absl::StatusOr<ResultPointer> Client::Run(const v1::ExperimentSpec& spec,
                                          const RunCallbacks& callbacks,
                                          const std::stop_token& stop) const {
  v1::RunRequest request;
  *request.mutable_spec() = spec;
  request.set_statistics_only(!callbacks.on_outcomes);
  if (callbacks.spread_limit) request.set_spread_limit(*callbacks.spread_limit);
  request.set_in_fragments(callbacks.on_fragment != nullptr);
  request.set_unstored(callbacks.unstored);
  Follower follower{callbacks};
  // Half a result is useless, so `stop` cancels the call only until the first fragment arrives.
  std::stop_source call;
  std::optional<std::stop_callback<std::function<void()>>> relay;
  relay.emplace(stop, [&call] { call.request_stop(); });
  const absl::Status status =
      CallStreaming(*connection_, &Stub::Run, request, call.get_token(), [&](const auto& response) {
        if (response->has_rejection()) return Rejected(spec, response->rejection());
        if (response->has_fragment()) {
          relay.reset();
          if (call.stop_requested()) return absl::CancelledError();
        }
        return follower.HandleReply(response);
      });
  if (!follower.result && follower.snapshot && stop.stop_requested()) {
    follower.snapshot->set_state(v1::Result::CANCELLED);
    *follower.snapshot->mutable_provenance()->mutable_spec() = spec;
    return follower.snapshot;
  }
  return LastReply(status, follower.result);
}

absl::StatusOr<v1::Validation> Client::Validate(const v1::ExperimentSpec& spec,
                                                const std::stop_token& stop) const {
  v1::ValidateRequest request;
  *request.mutable_spec() = spec;
  return Validate(request, stop);
}

absl::StatusOr<v1::Validation> Client::Validate(const v1::ValidateRequest& request,
                                                const std::stop_token& stop) const {
  std::optional<v1::Validation> validation;
  const absl::Status status =
      CallStreaming(*connection_, &Stub::Validate, request, stop, [&](const auto& response) {
        if (response->has_rejection()) return Rejected(request.spec(), response->rejection());
        if (response->has_validation()) validation = std::move(*response->mutable_validation());
        return absl::OkStatus();
      });
  return LastReply(status, validation);
}

absl::StatusOr<v1::FitResult> Client::Fit(const v1::FitRequest& request,
                                          const std::stop_token& stop) const {
  std::optional<v1::FitResult> result;
  const absl::Status status =
      CallStreaming(*connection_, &Stub::Fit, request, stop, [&](const auto& response) {
        if (response->has_result()) result = response->result();
        return absl::OkStatus();
      });
  return LastReply(status, result);
}

absl::StatusOr<v1::TraceEnd> Client::Trace(const v1::TraceRequest& request,
                                           const Callback<v1::TraceBatch>& on_batch,
                                           const std::stop_token& stop) const {
  std::optional<v1::TraceEnd> end;
  const absl::Status status =
      CallStreaming(*connection_, &Stub::Trace, request, stop, [&](const auto& response) {
        if (response->has_rejection()) return Rejected(request.spec(), response->rejection());
        if (response->has_end()) end = std::move(*response->mutable_end());
        if (!response->has_batch()) return absl::OkStatus();
        for (v1::TraceEvent& event : *response->mutable_batch()->mutable_events()) AddWords(event);
        return Notify(on_batch, response->batch());
      });
  return LastReply(status, end);
}

absl::StatusOr<v1::LogEnd> Client::Log(const v1::LogRequest& request,
                                       const Callback<v1::LogHeader>& on_header,
                                       const Callback<v1::LogBatch>& on_batch,
                                       const std::stop_token& stop) const {
  std::optional<v1::LogEnd> end;
  const absl::Status status =
      CallStreaming(*connection_, &Stub::Log, request, stop, [&](const auto& response) {
        if (response->has_rejection()) return Rejected(request.spec(), response->rejection());
        if (response->has_header()) return Notify(on_header, response->header());
        if (response->has_end()) end = std::move(*response->mutable_end());
        return response->has_batch() ? Notify(on_batch, response->batch()) : absl::OkStatus();
      });
  return LastReply(status, end);
}

absl::StatusOr<v1::WorkProfile> Client::Profile(const v1::ProfileRequest& request,
                                                const Callback<v1::WorkProfile>& on_snapshot,
                                                const std::stop_token& stop) const {
  std::optional<v1::WorkProfile> profile;
  const absl::Status status =
      CallStreaming(*connection_, &Stub::Profile, request, stop, [&](const auto& response) {
        if (response->has_rejection()) return Rejected(request.spec(), response->rejection());
        if (response->has_snapshot()) return Notify(on_snapshot, response->snapshot());
        if (response->has_profile()) profile = std::move(*response->mutable_profile());
        return absl::OkStatus();
      });
  return LastReply(status, profile);
}

absl::StatusOr<v1::ExperimentInfo> Client::Submit(const v1::ExperimentSpec& spec,
                                                  const std::string& request_id,
                                                  const std::stop_token& stop) const {
  v1::SubmitRequest request;
  *request.mutable_spec() = spec;
  request.set_request_id(request_id.empty() ? NewRequestId() : request_id);
  v1::ExperimentInfo info;
  int submissions = 0;
  const auto attempt = [&](Backoff&) {
    const auto [status, was_sent] = CallUnary(*connection_, &Stub::Submit, request, info, {});
    if (!absl::IsUnavailable(status) || !was_sent || ++submissions < kMaxSubmissions) return status;
    return absl::AbortedError(
        fmt::format("{}, each time that it was sent this spec", std::string(status.message())));
  };
  absl::Status status = Retry(attempt, stop);
  if (status.ok()) return info;
  if (!absl::IsInvalidArgument(status)) return status;
  // Submit's status has only the model's first error. Validate lists them all.
  absl::Status all_errors = Validate(spec, stop).status();
  if (Diagnostics::Of(all_errors)) return all_errors;
  return status;
}

absl::StatusOr<ResultPointer> Client::Watch(const std::string& id, const RunCallbacks& callbacks,
                                            const std::stop_token& stop, uint64_t cursor,
                                            uint32_t revision) const {
  Follower follower{callbacks, cursor};
  absl::Status callback_error;  // Kept apart, so that it is not mistaken for a lost server.
  const auto attempt = [&](Backoff& backoff) {
    v1::WatchRequest request;
    request.set_id(follower.id.value_or(id));  // A prefix may have become ambiguous.
    request.set_cursor(follower.cursor);
    request.set_revision(revision);
    request.set_statistics_only(!callbacks.on_outcomes);
    if (callbacks.spread_limit) request.set_spread_limit(*callbacks.spread_limit);
    bool has_replied = false;
    absl::Status status =
        CallStreaming(*connection_, &Stub::Watch, request, stop, [&](const auto& response) {
          has_replied = true;
          backoff.Reset();
          return callback_error = follower.HandleReply(response);
        });
    // The server has no room for another stream just now.
    if (absl::IsResourceExhausted(status) && !has_replied) {
      status = absl::UnavailableError(status.message());
    }
    if (callback_error.ok() && !follower.result && absl::IsUnavailable(status) &&
        connection_->has_reached() && !backoff.is_waiting()) {
      callback_error = Notify(callbacks.on_outage, status);
    }
    return callback_error.ok() && !follower.result ? status : absl::OkStatus();
  };
  const absl::Status status = Retry(attempt, stop);
  return LastReply(callback_error.ok() ? status : callback_error, follower.result);
}

absl::StatusOr<StoredExperiment> Client::Get(const std::string& id, const std::stop_token& stop,
                                             SpreadLimit spread_limit, uint32_t revision) const {
  v1::GetRequest request;
  request.set_id(id);
  request.set_revision(revision);
  if (spread_limit) request.set_spread_limit(*spread_limit);
  v1::ExperimentInfo info;
  std::optional<StoredExperiment> stored;
  const auto attempt = [&](Backoff&) {
    return CallStreaming(*connection_, &Stub::Get, request, stop, [&](const auto& response) {
      if (response->has_info()) info = response->info();
      if (response->has_result()) stored = {info, {response, response->mutable_result()}};
      return absl::OkStatus();
    });
  };
  return LastReply(Retry(attempt, stop), stored);
}

absl::StatusOr<v1::ListResponse> Client::List(const v1::ListRequest& request,
                                              const std::stop_token& stop) const {
  return RetryUnary<v1::ListResponse>(&Stub::List, request, stop);
}

absl::StatusOr<v1::ExperimentInfo> Client::Cancel(const std::string& id,
                                                  const std::stop_token& stop) const {
  v1::CancelRequest request;
  request.set_id(id);
  return RetryUnary<v1::ExperimentInfo>(&Stub::Cancel, request, stop);
}

absl::StatusOr<v1::ExperimentInfo> Client::Extend(const v1::ExtendRequest& request,
                                                  const std::stop_token& stop) const {
  return RetryUnary<v1::ExperimentInfo>(&Stub::Extend, request, stop);
}

absl::StatusOr<std::string> Client::Delete(const std::string& id,
                                           const std::stop_token& stop) const {
  MANYRUN_LET(ids, DeleteAll({&id, 1}, stop));
  return ids.empty() ? id : ids.front();
}

absl::StatusOr<std::vector<std::string>> Client::DeleteAll(std::span<const std::string> ids,
                                                           const std::stop_token& stop) const {
  v1::DeleteRequest request;
  for (const std::string& id : ids) request.add_ids(id);
  v1::DeleteResponse response;
  MANYRUN_RETURN_IF_ERROR(CallUnary(*connection_, &Stub::Delete, request, response, stop).status);
  return std::vector<std::string>(response.ids().begin(), response.ids().end());
}

absl::Status Client::Backup(const Callback<std::string>& on_bytes,
                            const std::stop_token& stop) const {
  return CallStreaming(*connection_, &Stub::Backup, v1::BackupRequest(), stop,
                       [&](const auto& response) { return on_bytes(response->data()); });
}

absl::StatusOr<v1::TokenInfo> Client::WhoAmI(const std::stop_token& stop) const {
  return RetryUnary<v1::TokenInfo>(&AccessStub::WhoAmI, v1::WhoAmIRequest(), stop);
}

absl::StatusOr<v1::AddTokenResponse> Client::AddToken(const v1::AddTokenRequest& request,
                                                      const std::stop_token& stop) const {
  v1::AddTokenResponse response;
  MANYRUN_RETURN_IF_ERROR(
      CallUnary(*connection_, &AccessStub::AddToken, request, response, stop).status);
  return response;
}

absl::StatusOr<v1::ListTokensResponse> Client::ListTokens(const std::stop_token& stop) const {
  return RetryUnary<v1::ListTokensResponse>(&AccessStub::ListTokens, v1::ListTokensRequest(), stop);
}

absl::StatusOr<v1::TokenInfo> Client::RevokeToken(const std::string& name,
                                                  const std::stop_token& stop) const {
  v1::RevokeTokenRequest request;
  request.set_name(name);
  v1::TokenInfo info;
  MANYRUN_RETURN_IF_ERROR(
      CallUnary(*connection_, &AccessStub::RevokeToken, request, info, stop).status);
  return info;
}

absl::Status Client::CheckHealth(const std::stop_token& stop) const {
  namespace health = grpc::health::v1;
  health::HealthCheckResponse response;
  const auto rpc = [&](const ChannelPointer& channel, grpc::ClientContext& context) {
    context.set_deadline(std::chrono::system_clock::now() + kHealthDeadline);
    health::HealthCheckRequest request;
    request.set_service(v1::ExperimentService::service_full_name());
    return health::Health::Stub(channel).Check(&context, request, &response);
  };
  MANYRUN_RETURN_IF_ERROR(connection_->Call(rpc, stop).status);
  return response.status() == health::HealthCheckResponse::SERVING
             ? absl::OkStatus()
             : absl::UnavailableError("the server says that it is not serving");
}

}  // namespace manyrun::client
