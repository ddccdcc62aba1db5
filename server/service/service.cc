#include "server/service/service.h"

#include <new>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/base/server_limits.h"
#include "server/calls/handlers.h"
#include "server/host/system_info.h"

namespace manyrun::server {

Service::StoredExperiments::StoredExperiments(const Job::Dependencies& dependencies,
                                              HeartbeatFile& heartbeat, Executor& executor)
    : store(dependencies.store),
      summarizer(store, dependencies.planner, dependencies.registry, executor),
      results(store, summarizer),
      lifecycle(dependencies, heartbeat) {}

Service::Service(const ServerOptions& options, std::vector<PluginModel> native_models,
                 std::unique_ptr<Executor> threads, Storage* storage, Log& log)
    : limits_(options.limits),
      storage_(storage),
      log_(log),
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
                              std::function<bool()> has_disconnected,
                              const std::function<absl::Status()>& handle) {
  absl::Status status;
  try {
    const auto registration = calls_.Register(kind, call, std::move(has_disconnected));
    status = registration.ok() ? handle() : MarkBusy(registration.status());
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
  return HandleStoredRun(planner_, stored_->lifecycle, stored_->store, stored_->results,
                         std::move(request), replies);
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

absl::Status Service::Handle(const v1::FitRequest& request, ReplyStream<v1::FitResponse>& replies) {
  return HandleFit(workers_.executor(), memory_, request, replies);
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
  return HandleBorrow(experiments_, planner_, limits_, log_, read, replies);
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
