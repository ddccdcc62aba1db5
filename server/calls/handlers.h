// What each RPC of ExperimentService does, independently of gRPC. Their contracts are in
// proto/manyrun/v1/service.proto.
//
// A handler takes the parts of the server that it needs, then the request, then the destination of
// its replies. It blocks its thread until the call is over, and returns soon after the call is
// abandoned. A request that holds a spec is passed by value, so that the spec can be moved. Any
// number of handlers may run at once.

#ifndef MANYRUN_SERVER_CALLS_HANDLERS_H_
#define MANYRUN_SERVER_CALLS_HANDLERS_H_

#include <string>

#include "absl/status/status.h"
#include "engine/experiment/executor.h"
#include "manyrun/v1/service.pb.h"
#include "server/base/reply_stream.h"
#include "server/experiments/experiment_registry.h"
#include "server/experiments/planner.h"
#include "server/host/memory_guard.h"
#include "server/jobs/lifecycle.h"
#include "server/results/result_reader.h"
#include "server/store/experiment_store.h"

namespace manyrun::server {

// run_call.cc
absl::Status HandleUnstoredRun(const Planner& planner, ExperimentRegistry& registry,
                               v1::RunRequest request, ReplyStream<v1::RunResponse>& replies);
absl::Status HandleStoredRun(const Planner& planner, Lifecycle& lifecycle,
                             const ExperimentStore& store, ResultReader& results,
                             v1::RunRequest request, ReplyStream<v1::RunResponse>& replies);
absl::Status HandleWatch(const Lifecycle& lifecycle, const ExperimentStore& store,
                         ResultReader& results, const v1::WatchRequest& request,
                         ReplyStream<v1::RunResponse>& replies);

// validate_call.cc
absl::Status HandleValidate(const Planner& planner, v1::ValidateRequest request,
                            ReplyStream<v1::ValidateResponse>& replies);

// trace_call.cc. `store` is null if the server has none.
absl::Status HandleTrace(const Planner& planner, const ExperimentStore* store, Executor& executor,
                         MemoryGuard& memory, v1::TraceRequest request,
                         ReplyStream<v1::TraceResponse>& replies);

// log_call.cc. `store` is null if the server has none.
absl::Status HandleLog(const Planner& planner, const ExperimentStore* store, Executor& executor,
                       MemoryGuard& memory, v1::LogRequest request,
                       ReplyStream<v1::LogResponse>& replies);

// profile_call.cc. `store` is null if the server has none.
absl::Status HandleProfile(const Planner& planner, const ExperimentStore* store, Executor& executor,
                           MemoryGuard& memory, v1::ProfileRequest request,
                           ReplyStream<v1::ProfileResponse>& replies);

// fit_call.cc
absl::Status HandleFit(Executor& executor, MemoryGuard& memory, const v1::FitRequest& request,
                       ReplyStream<v1::FitResponse>& replies);

// extend_call.cc
absl::Status HandleExtend(const Planner& planner, Lifecycle& lifecycle,
                          const ExperimentStore& store, const MemoryGuard& memory,
                          const v1::ExtendRequest& request, UnaryReply<v1::ExperimentInfo>& reply);

// stored_calls.cc
absl::Status HandleSubmit(const Planner& planner, Lifecycle& lifecycle, v1::SubmitRequest request,
                          UnaryReply<v1::ExperimentInfo>& reply);
absl::Status HandleGet(const Lifecycle& lifecycle, const ExperimentStore& store,
                       ResultReader& results, const v1::GetRequest& request,
                       ReplyStream<v1::GetResponse>& replies);
absl::Status HandleList(const Lifecycle& lifecycle, const v1::ListRequest& request,
                        UnaryReply<v1::ListResponse>& reply);
absl::Status HandleCancel(Lifecycle& lifecycle, const v1::CancelRequest& request,
                          UnaryReply<v1::ExperimentInfo>& reply);
absl::Status HandleDelete(Lifecycle& lifecycle, const v1::DeleteRequest& request,
                          UnaryReply<v1::DeleteResponse>& reply);
absl::Status HandleBackup(const ExperimentStore& store, ReplyStream<v1::BackupResponse>& replies);

// The error for a request that needs a store, on a server that has none.
absl::Status NoStoreError();
// Sets the reply to the current state of the experiment `id`.
absl::Status ReplyWithInfo(const Lifecycle& lifecycle, const std::string& id,
                           UnaryReply<v1::ExperimentInfo>& reply);

}  // namespace manyrun::server

#endif  // MANYRUN_SERVER_CALLS_HANDLERS_H_
