#include "server/service/service.h"

#include <new>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "server/base/server_limits.h"
#include "server/calls/handlers.h"
#include "server/host/system_info.h"

namespace manyrun::server {
namespace {

template <typename Request, typename Response>
absl::Status ConvertDocument(DocumentConverter* documents, MemoryGuard& memory,
                             const Request& request, ReplyStream<Response>& replies) {
  if (documents == nullptr) return absl::UnimplementedError("this server converts no documents");
  const MemoryGuard::Registration registration = memory.Register(replies);
  const absl::StatusOr<Response> reply = documents->Convert(
      request, {.user = replies.caller().name, .abandoned = replies.abandoned()});
  if (absl::IsUnavailable(reply.status())) {
    return MarkBusy(absl::ResourceExhaustedError(reply.status().message()));
  }
  if (reply.ok()) replies.Send(*reply);
  return reply.status();
}

}  // namespace

Service::StoredExperiments::StoredExperiments(const Job::Dependencies& dependencies,
                                              HeartbeatFile& heartbeat, Executor& executor)
    : store(dependencies.store),
      summarizer(store, dependencies.planner, dependencies.registry, executor),
      results(store, summarizer),
      lifecycle(dependencies, heartbeat) {}

Service::Service(const ServerOptions& options, std::vector<PluginModel> native_models,
                 std::unique_ptr<Executor> threads, Storage* storage, TokenStore& tokens, Log& log,
                 std::shared_ptr<DocumentConverter> documents)
    : limits_(options.limits),
      storage_(storage),
      tokens_(tokens),
      log_(log),
      documents_(std::move(documents)),
      memory_(limits_),
      calls_(limits_),
      workers_(std::move(threads), memory_.for_replications(), /*low_priority=*/storage != nullptr),
      planner_(std::move(native_models), limits_, workers_.executor(), memory_),
      experiments_({.executor = workers_.executor(),
                    .memory = memory_,
                    .crash_log = storage != nullptr ? &storage->crash_log : nullptr,
                    .counters = options.metrics_listen.empty() ? nullptr : &counters_,
                    .local_work = options.local_work}),
      work_handler_(planner_, workers_.executor(), memory_) {
  if (storage == nullptr) return;
  const Job::Dependencies dependencies{.store = *storage->store,
                                       .planner = planner_,
                                       .registry = experiments_,
                                       .crash_log = storage->crash_log,
                                       .limits = limits_,
                                       .log = log_};
  stored_.emplace(dependencies, *storage->heartbeat, workers_.executor());
}

absl::Status Service::Recover() {
  return stored_ ? stored_->lifecycle.Recover(storage_->crash_log) : absl::OkStatus();
}

void Service::Shutdown() {
  if (storage_ != nullptr) storage_->heartbeat->Stop();
  calls_.Close();
}

absl::Status Service::RunCall(CallRegistry::CallKind kind, CallContext& call,
                              const std::optional<std::string>& token, CallRegistry::Peer peer,
                              const std::function<absl::Status()>& handle) {
  absl::Status status;
  try {
    MANYRUN_LET(caller, tokens_.Identify(token));
    call.set_caller(std::move(caller));
    const auto registration = calls_.Register(kind, call, std::move(peer));
    // A revocation since the first look at the token would not have found this call.
    status = registration.ok() ? tokens_.Identify(token).status() : MarkBusy(registration.status());
    if (status.ok()) status = handle();
  } catch (const std::bad_alloc&) {
    status = MarkBusy(absl::ResourceExhaustedError("the server ran out of memory"));
  } catch (const std::system_error& error) {
    status = MarkBusy(
        absl::ResourceExhaustedError(absl::StrCat("the server has run out: ", error.what())));
  }
  memory_.TrimSoon();
  return call.abandoned() ? call.reason() : status;
}

absl::Status Service::AdmitSpec() const { return MarkBusy(memory_.AdmitWork()); }

absl::Status Service::CheckRequestSize(size_t bytes) const {
  if (std::cmp_less_equal(bytes, limits_.max_request_mb * kMegabyte)) return absl::OkStatus();
  return LimitExceeded("the request is too large", limits_, &ServerLimits::max_request_mb);
}

absl::Status Service::Handle(v1::RunRequest request, ReplyStream<v1::RunResponse>& replies) {
  if (!stored_) return HandleUnstoredRun(planner_, experiments_, std::move(request), replies);
  if (!request.unstored() && !request.spec().has_external()) {
    return HandleStoredRun(planner_, stored_->lifecycle, stored_->store, stored_->results,
                           std::move(request), replies);
  }
  const absl::Cleanup count_out = [this] { --unstored_runs_; };
  if (++unstored_runs_ > limits_.max_running) {
    return MarkBusy(LimitExceeded("too many unstored experiments are running", limits_,
                                  &ServerLimits::max_running));
  }
  return HandleUnstoredRun(planner_, experiments_, std::move(request), replies);
}

absl::Status Service::Handle(v1::ValidateRequest request,
                             ReplyStream<v1::ValidateResponse>& replies) {
  return HandleValidate(planner_, std::move(request), replies);
}

absl::Status Service::Handle(v1::TraceRequest request, ReplyStream<v1::TraceResponse>& replies) {
  return HandleTrace(planner_, stored_ ? &stored_->store : nullptr, workers_.executor(), memory_,
                     std::move(request), replies);
}

absl::Status Service::Handle(v1::LogRequest request, ReplyStream<v1::LogResponse>& replies) {
  return HandleLog(planner_, stored_ ? &stored_->store : nullptr, workers_.executor(), memory_,
                   std::move(request), replies);
}

absl::Status Service::Handle(v1::ProfileRequest request,
                             ReplyStream<v1::ProfileResponse>& replies) {
  return HandleProfile(planner_, stored_ ? &stored_->store : nullptr, workers_.executor(), memory_,
                       std::move(request), replies);
}

absl::Status Service::Handle(const v1::FitRequest& request, ReplyStream<v1::FitResponse>& replies) {
  return HandleFit(workers_.executor(), memory_, request, replies);
}

absl::Status Service::Handle(const v1::ReadSpecRequest& request,
                             ReplyStream<v1::ReadSpecResponse>& replies) {
  return ConvertDocument(documents_.get(), memory_, request, replies);
}

absl::Status Service::Handle(const v1::ReportRequest& request,
                             ReplyStream<v1::ReportResponse>& replies) {
  return ConvertDocument(documents_.get(), memory_, request, replies);
}

absl::Status Service::Handle(v1::SubmitRequest request, UnaryReply<v1::ExperimentInfo>& reply) {
  if (!stored_) return NoStoreError();
  return HandleSubmit(planner_, stored_->lifecycle, std::move(request), reply);
}

absl::Status Service::Handle(const v1::WatchRequest& request,
                             ReplyStream<v1::RunResponse>& replies) {
  if (!stored_) return NoStoreError();
  return HandleWatch(stored_->lifecycle, stored_->store, stored_->results, request, replies);
}

absl::Status Service::Handle(const v1::GetRequest& request, ReplyStream<v1::GetResponse>& replies) {
  if (!stored_) return NoStoreError();
  return HandleGet(stored_->lifecycle, stored_->store, stored_->results, request, replies);
}

absl::Status Service::Handle(const v1::ListRequest& request, UnaryReply<v1::ListResponse>& reply) {
  if (!stored_) return NoStoreError();
  return HandleList(stored_->lifecycle, request, reply);
}

absl::Status Service::Handle(const v1::CancelRequest& request,
                             UnaryReply<v1::ExperimentInfo>& reply) {
  if (!stored_) return NoStoreError();
  return HandleCancel(stored_->lifecycle, request, reply);
}

absl::Status Service::Handle(const v1::DeleteRequest& request,
                             UnaryReply<v1::DeleteResponse>& reply) {
  if (!stored_) return NoStoreError();
  return HandleDelete(stored_->lifecycle, request, reply);
}

absl::Status Service::Handle(const v1::ExtendRequest& request,
                             UnaryReply<v1::ExperimentInfo>& reply) {
  if (!stored_) return NoStoreError();
  return HandleExtend(planner_, stored_->lifecycle, stored_->store, memory_, request, reply);
}

absl::Status Service::Handle(const v1::BackupRequest& /*request*/,
                             ReplyStream<v1::BackupResponse>& replies) {
  if (!stored_) return NoStoreError();
  return HandleBackup(stored_->store, replies);
}

absl::Status Service::Handle(const v1::WorkRequest& request,
                             ReplyStream<v1::WorkResponse>& replies) {
  return work_handler_.Handle(request, replies);
}

absl::Status Service::Handle(const BorrowRequestReader& read,
                             ReplyStream<v1::BorrowResponse>& replies) {
  absl::Status refusal;
  const auto read_allowed = [&](v1::BorrowRequest& request) {
    return read(request) && (refusal = CheckMayBorrow(replies.caller(), request)).ok();
  };
  MANYRUN_RETURN_IF_ERROR(
      HandleBorrow(experiments_, planner_, limits_, log_, read_allowed, replies));
  return refusal;
}

absl::Status Service::CheckMayBorrow(const Caller& caller, const v1::BorrowRequest& request) const {
  const std::string& id = request.demand().experiment();
  if (!stored_ || id.empty() || caller.role == Role::kAdmin) return absl::OkStatus();
  // An unknown id is no error: nothing is lent for it.
  const absl::StatusOr<CatalogEntry> entry = stored_->store.Find(id);
  return entry.ok() ? caller.CheckControls(entry->owner, entry->id, "borrow") : absl::OkStatus();
}

absl::Status Service::Handle(const v1::WhoAmIRequest& /*request*/,
                             UnaryReply<v1::TokenInfo>& reply) {
  reply.message.set_name(reply.caller().name);
  reply.message.set_role(static_cast<v1::Role>(reply.caller().role));
  return absl::OkStatus();
}

absl::Status Service::Handle(const v1::AddTokenRequest& request,
                             UnaryReply<v1::AddTokenResponse>& reply) {
  MANYRUN_LET(added, tokens_.Add(request));
  log_.Info("token added", {{"name", request.name()},
                            {"role", RoleName(static_cast<Role>(request.role()))},
                            {"by", reply.caller().name}});
  reply.message = std::move(added);
  return absl::OkStatus();
}

absl::Status Service::Handle(const v1::ListTokensRequest& /*request*/,
                             UnaryReply<v1::ListTokensResponse>& reply) {
  MANYRUN_LET(list, tokens_.List());
  reply.message = std::move(list);
  return absl::OkStatus();
}

absl::Status Service::Handle(const v1::RevokeTokenRequest& request,
                             UnaryReply<v1::TokenInfo>& reply) {
  const auto revoke = [&]() -> absl::Status {
    MANYRUN_LET(revoked, tokens_.Revoke(request.name()));
    calls_.Revoke(revoked.sha256(), reply);
    log_.Info("token revoked", {{"name", request.name()}, {"by", reply.caller().name}});
    reply.message = revoked.info();
    return absl::OkStatus();
  };
  // It may be the token's holder who has filled the disk.
  return storage_ != nullptr ? storage_->store->UsingReserve(revoke) : revoke();
}

ServiceStats Service::Stats() const {
  return {.replications = counters_.replications,
          .events = counters_.events,
          .running_experiments = std::ssize(experiments_.List()),
          .queued_experiments = stored_ ? stored_->lifecycle.queued() : 0,
          .threads = workers_.threads(),
          .busy_threads = workers_.busy_threads(),
          .streams = calls_.streams(),
          .memory_bytes = ResidentMemory()};
}

}  // namespace manyrun::server
